package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/peak"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// design is what a sample says about groups of any size.
type design struct {
	sample
	peak.Curve
	// sizes are those that were asked for, and inUnit takes an amount per step to the result's unit.
	sizes  []int
	inUnit float64
	// filled is the range that imputation gives the sample's own peak, as shares of that peak.
	filled plausible.Range
}

// designOf reads the homes that can stand for others, and draws their groups.
func (j *job) designOf(v data.Variable) (design, error) {
	sizes, err := parseSizes(j.Sizes)
	if err != nil {
		return design{}, err
	}
	if err := j.chooseDesignHomes(v); err != nil {
		return design{}, err
	}
	var homes []sampledHome
	mean, err := j.mean(v, func(h *home, s placed) { homes = append(homes, j.sampledHomeOf(ownPeakOf(h.ID, s), s)) })
	if err != nil {
		return design{}, err
	}
	homes = j.keepWitnesses(homes, mean)
	if len(homes) < peak.FewestHomes {
		return design{}, j.tooLittle("a design peak needs %d homes with values of %s at the same time, and has %d; "+
			"choose more (u in the explorer) or a period in which more run, or ask 'peaks' what these drew",
			peak.FewestHomes, v.Label, len(homes))
	}

	d := design{sample: j.sampleOf(homes, mean), sizes: sizes, inUnit: j.unit(v, j.grid.Step)}
	if length := time.Duration(d.Steps()) * j.grid.Step; length < shortestDesignPeriod-time.Hour {
		return design{}, j.tooLittle("a design peak needs a week in which most homes have values of %s, and has %s hours",
			v.Label, data.Amount(length.Hours()))
	}
	if peakOf(d.Mean) <= 0 {
		return design{}, fmt.Errorf("%w above 0 of %s for these homes", errNoValues, v.Name)
	}
	j.noteSeason(v, d)
	d.Curve, err = d.Sample.Curve(j.ctx, d.plotted())
	return d, err
}

// filledRange reads the homes with gaps again, which is why the export beside an import goes without it.
func (j *job) filledRange(v data.Variable, d design) (plausible.Range, error) {
	ranges, err := j.rangesOf(v, d.Mean, func(int) float64 { return 1 / float64(len(d.homes)) })
	if err != nil {
		return unknownRange, err
	}
	filled := ranges.peak()
	return plausible.Range{Low: filled.Low / peakOf(d.Mean), High: filled.High / peakOf(d.Mean)}, nil
}

// errTooLittle starts an error about data that cannot carry a design peak.
var errTooLittle = errors.New("too little data")

// tooLittle has the notes too, since those say where the other homes went.
func (j *job) tooLittle(format string, args ...any) error {
	reasons := []string{fmt.Sprintf(format, args...)}
	for _, note := range j.Notes {
		if strings.HasPrefix(note, "left out") {
			reasons = append(reasons, note)
		}
	}
	return fmt.Errorf("%w: %s", errTooLittle, strings.Join(reasons, "; "))
}

// chooseDesignHomes goes by quarters of an hour, unless a step was asked for or most homes have a longer one.
func (j *job) chooseDesignHomes(v data.Variable) error {
	step := j.Step
	if step == usualStep {
		step = max(designStep, j.stepOfMost(), j.stepOfGroups)
		if step > designStep {
			j.note("the peaks are per %s, as the homes' steps require; a peak per quarter of an hour is higher",
				data.FormatDuration(step))
		}
	}
	return j.chooseHomes(v, step)
}

// keepWitnesses leaves out the homes that lack the times in which the others are heaviest.
func (j *job) keepWitnesses(homes []sampledHome, mean groupMean) (kept []sampledHome) {
	absent := map[int64]bool{}
	witnesses, top := peak.Witnesses(valuesOf(homes), mean.values)
	for i, isWitness := range witnesses {
		if isWitness {
			kept = append(kept, homes[i])
		} else {
			absent[homes[i].home] = true
			delete(j.used, homes[i].home)
		}
	}
	why := "for lack of values when the others draw most, such as at " + j.localText(j.grid.At(top))
	j.homes = j.leaveOut(j.homes, why, func(h *home) bool { return absent[h.ID] })
	j.noteDates()
	return kept
}

// noteSeason warns of a period that lacks the months in which a year has its peak.
func (j *job) noteSeason(v data.Variable, d design) {
	const enough = 60 * data.Day // of the three months
	season := "December to February"
	months := []time.Month{time.December, time.January, time.February}
	if v.Name == data.ExportTotal.String() || v.OfMeter() && (v.Meter.IsExport() || v.Meter == data.Solar) {
		season = "May to July"
		months = []time.Month{time.May, time.June, time.July}
	}
	var inSeason time.Duration
	for row, value := range d.Mean {
		if !data.IsNull(value) && slices.Contains(months, j.grid.At(row).Time().Month()) {
			inSeason += j.grid.Step
		}
	}
	if inSeason < enough {
		j.note("the peak of %s is that of this period, which has %s from %s; a whole year's can be higher",
			v.Label, data.Count(int(inSeason/data.Day), "day"), season)
	}
}

func (d design) plotted() []int {
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(plottedSizes, d.sizes))))
}

// estimate is in the result's unit.
func (d design) estimate(size int) peak.Estimate {
	e := d.At(size)
	// The doubt of the fills is independent of that of the sample.
	if d.filled.Width() > 0 {
		e.Low = max(e.Median-math.Hypot(e.Median-e.Low, e.Median*(1-d.filled.Low)), 0)
		e.High = e.Median + math.Hypot(e.High-e.Median, e.Median*(d.filled.High-1))
	}
	e.Median *= d.inUnit
	e.P95 *= d.inUnit
	e.Low *= d.inUnit
	e.High *= d.inUnit
	return e
}

// imputedShare is how much of the peaks of some groups was not measured.
func (d design) imputedShare(groups []peak.Group) float64 {
	var imputed, all float64
	for _, g := range groups {
		imputed += d.imputedIn(g)
		all += g.Peak
	}
	return shareOf(imputed, all)
}
