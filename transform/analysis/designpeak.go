package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/peak"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

const (
	// DefaultSizes run from one connection, by a cable, to a transformer.
	DefaultSizes = "1,10,50,100,250"
	// largestSize is more than any one substation feeds, and mostSizes more than anyone reads.
	largestSize = 1_000_000
	mostSizes   = 50

	// designStep is the one in which grid operators measure and plan.
	designStep = 15 * time.Minute
	// shortestDesignPeriod has each day of the week.
	shortestDesignPeriod = 7 * data.Day
)

var (
	// plottedSizes are about evenly apart on a logarithmic axis.
	plottedSizes = []int{1, 2, 5, 10, 20, 50, 100, 200, 500, 1000}
	// fittedSizes leave out the groups whose peak is that of a single appliance, which a + b/√N does not describe.
	fittedSizes = plottedSizes[3:]
)

// parseSizes reads "10,50,250", and puts the sizes in order. Empty gives the default.
func parseSizes(text string) (sizes []int, err error) {
	fields := strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ' ' })
	if len(fields) == 0 {
		return parseSizes(DefaultSizes)
	}
	if len(fields) > mostSizes {
		return nil, fmt.Errorf("give at most %d sizes of groups", mostSizes)
	}
	for _, field := range fields {
		size, err := strconv.Atoi(field)
		if err != nil || size < 1 || size > largestSize {
			return nil, fmt.Errorf("the sizes of groups must be whole numbers of homes from 1 to %d, "+
				"as in 10,50,250, not %q", largestSize, field)
		}
		sizes = append(sizes, size)
	}
	return slices.Compact(slices.Sorted(slices.Values(sizes))), nil
}

func (r Request) checkDesign() error {
	if t := r.DesignTemperature; t != nil && !(coldestDesign <= *t && *t <= warmestDesign) {
		return fmt.Errorf("the design temperature must be from %d to %d %s", coldestDesign, warmestDesign, celsius)
	}
	_, err := parseSizes(r.Sizes)
	return err
}

// designPeak gives the peak per home of groups of some sizes. Unless a variable is named, export follows import.
func (j *job) designPeak() error {
	v, err := j.variable(data.ImportTotal)
	if err != nil {
		return err
	}
	homes := j.homes
	d, err := j.designOf(v)
	if err != nil {
		return err
	}
	if d.filled, err = j.filledRange(v, d); err != nil {
		return err
	}
	largest := d.sizes[len(d.sizes)-1]
	e := d.estimate(largest)
	j.peakFact("peak_per_home", e.Median, d.imputedShare(e.Groups), "%s: %s %s a home, 90%% interval %s to %s",
		data.Count(largest, "home"), data.Amount(e.Median), j.Units, data.Amount(e.Low), data.Amount(e.High))
	j.rangeFacts("peak_per_home", plausible.Range{Low: e.Low, High: e.High})
	j.fact("peak_of_group", e.Median*float64(largest), "together %s", data.Amount(e.Median*float64(largest)))

	j.listDesign("sizes", d)
	figure := Figure{Axis: Category, XLabel: "homes in the group", YLabel: j.Units + " a home"}
	for _, size := range d.plotted() {
		figure.Categories = append(figure.Categories, strconv.Itoa(size))
	}
	figure.Lines = []Line{d.line(v.Label, d.estimate)}
	j.designForCold(v, d, &figure)
	if j.Variable == "" {
		if err := j.designForExport(homes); err != nil {
			return err
		}
	}
	j.stateSample(d)
	j.stateVelander(d)
	j.figure(figure)
	return nil
}

func (d design) line(name string, at func(size int) peak.Estimate) Line {
	line := Line{Name: name, RangeName: "90% interval"}
	for place, size := range d.plotted() {
		e := at(size)
		line.add(float64(place), e.Median)
		line.Low = append(line.Low, e.Low)
		line.High = append(line.High, e.High)
	}
	return line
}

func (j *job) listDesign(name string, d design) {
	table := j.table(name, "homes", "peak_per_home", "p95", "low", "high", ImputedColumn, "extrapolated")
	for _, size := range d.sizes {
		e := d.estimate(size)
		table.Add(size, e.Median, e.P95, e.Low, e.High, 100*d.imputedShare(e.Groups), yesOrNo(size > len(d.homes)))
	}
}

// designForExport has homes and dates of its own, since not every home exports.
func (j *job) designForExport(homes []*home) error {
	other := j.aside()
	other.homes = homes
	other.Result = &Result{}
	j.Facts["export_peak_per_home"] = data.Null()
	d, err := other.designOf(totalOf(data.ExportTotal))
	switch {
	case errors.Is(err, errNoValues):
		return nil
	case errors.Is(err, errTooLittle):
		j.note("export: %v", err)
		return nil
	case err != nil:
		return err
	}
	for _, note := range other.Notes {
		if !slices.Contains(j.Notes, note) {
			j.note("export: %s", note)
		}
	}
	e := d.estimate(d.sizes[len(d.sizes)-1])
	j.peakFact("export_peak_per_home", e.Median, d.imputedShare(e.Groups), "export %s a home", data.Amount(e.Median))
	j.listDesign("export", d)
	return nil
}

// stateSample tells what was seen, beside what is estimated.
func (j *job) stateSample(d design) {
	whole := d.Whole()
	seen := whole.Peak * d.inUnit
	j.peakFact("sample_peak", seen, d.imputedShare([]peak.Group{whole}), "these %s drew %s each at %s",
		data.Count(len(whole.Members), "home"), data.Amount(seen), j.localText(j.grid.At(whole.Row)))
	j.withRange("sample_peak", plausible.Range{Low: seen * d.filled.Low, High: seen * d.filled.High})

	// Five homes' worth in one is a business, a charging station or a broken meter more often than a household.
	const outsized = 5
	const decisiveShare = 0.15 // less than this lies within the usual interval
	for _, member := range whole.Members {
		share := d.Value(whole, member) / whole.Peak / float64(len(whole.Members))
		if share > max(outsized/float64(len(whole.Members)), decisiveShare) {
			j.note("home %d alone makes %s of that peak; leave it out if the homes to design for have none like it",
				d.homes[member].home, data.Percent(share))
		}
	}
}

// stateVelander gives a + b/√N, and the same curve in the terms of Velander and of Rusck.
func (j *job) stateVelander(d design) {
	const (
		year      = 365 * data.Day
		wholeYear = 0.95 // of one, so that the seasons have about their weights
	)
	a, b := d.Velander(fittedSizes)
	a *= d.inUnit
	b *= d.inUnit
	yearly := data.Null()
	if float64(d.Steps())*float64(j.grid.Step) >= wholeYear*float64(year) {
		yearly = data.Mean(d.Mean) * float64(year/j.grid.Step)
	}
	table := j.table("coefficients", "name", "value", "formula")
	add := func(name string, value float64, formula string) {
		j.Facts[name] = value
		table.Add(name, value, formula)
	}
	const (
		perHome  = "peak per home = a + b/√N"
		velander = "peak of the group = k1·E + k2·√E, with E its use in a year"
		rusck    = "peak per home = peak × (g + (1 - g)/√N)"
	)
	add("a", a, perHome)
	add("b", b, perHome)
	add("velander_k1", a/yearly, velander)
	add("velander_k2", b/math.Sqrt(yearly), velander)
	add("rusck_peak", a+b, rusck)
	add("rusck_g", a/(a+b), rusck)
	j.fact("a", a, "a + b/√N = %s + %s/√N", data.Amount(a), data.Amount(b))
}
