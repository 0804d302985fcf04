package analysis

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/signature"
)

// The verdicts.
const (
	met        = "met"
	notMet     = "not met"
	cannotTell = "cannot tell"
)

// ruling is a home's normal year beside its guarantee. What is not known is null.
type ruling struct {
	year                         *homeYear
	normal, low, high, guarantee float64
	// total is the year as it was.
	total float64
	// verdict is empty for a year with a figure if no guarantee was asked for.
	verdict string
	// why is the reason that there is no figure or no guarantee.
	why string
}

// guaranteeColumn returns the index's own name for the one that was asked for, or nothing if none was.
func (j *job) guaranteeColumn() (string, error) {
	isThere := map[string]bool{}
	for _, h := range j.audit.Households {
		for name := range h.Metadata {
			isThere[name] = true
		}
	}
	names := slices.Sorted(maps.Keys(isThere))
	if j.Against != "" {
		name, err := data.Resolve(j.Against, names)
		if err != nil {
			return "", fmt.Errorf("the guarantee must be a column of the index, and %w", err)
		}
		return name, nil
	}
	for _, name := range names {
		if lower := strings.ToLower(name); strings.Contains(lower, "garantie") || strings.Contains(lower, "guarantee") {
			j.note("for a verdict, hold this against a guarantee: --against %s, or o in the explorer", name)
		}
	}
	return "", nil
}

// smallestGuarantee is the size under which a number in a column may be in another unit than kWh a year.
func (j *job) smallestGuarantee(column string) float64 {
	const (
		// A spreadsheet in Dutch writes 2500 as 2.500, among cells such as 950.
		mostThousands = 20
		// A column without any larger number may also be in kWh per m², as the EPV's limits are.
		mostPerArea = 100
	)
	for _, h := range j.audit.Households {
		if math.Abs(metadataNumber(h, column)) >= mostPerArea {
			return mostThousands
		}
	}
	return mostPerArea
}

// seemsInOtherUnit reports a small guarantee for a far larger figure. A guarantee of 0 is the same in any unit.
func (r ruling) seemsInOtherUnit(smallest float64) bool {
	const timesLarger = 10
	size := math.Abs(r.guarantee)
	return size > 0 && size < smallest && math.Abs(r.normal) > timesLarger*size
}

// rule gives a verdict only if the whole interval is on one side of the guarantee.
// The entry is nil if the home lacks the quantity. Smallest is what [smallestGuarantee] gives.
func rule(y *homeYear, e *entry, q quantity, column string, smallest float64) ruling {
	r := ruling{year: y, normal: data.Null(), low: data.Null(), high: data.Null(), guarantee: data.Null()}
	r.total = data.Null()
	if guarantee := y.home.number(column); data.IsFinite(guarantee) {
		r.guarantee = guarantee
	}
	r.verdict = cannotTell
	if e == nil {
		r.why = "no meters for " + q.Label
		return r
	}
	r.total = e.Total.Value
	if e.Lack != "" {
		r.why = e.remark()
		return r
	}
	r.normal = e.Normal.Value
	r.low, r.high = e.normalInterval(q)
	isMet := r.high <= r.guarantee
	isMissed := r.low > r.guarantee
	if q.kind == signature.Yield {
		isMet = r.low >= r.guarantee
		isMissed = r.high < r.guarantee
	}
	switch {
	case column == "":
		r.verdict = ""
	case data.IsNull(r.guarantee):
		r.why = "no number in " + column
	case r.seemsInOtherUnit(smallest):
		r.why = "too small a number in " + column + " to be kWh a year (write 2500, and not 2.500, MWh or kWh per m²)"
	case isMet:
		r.verdict = met
	case isMissed:
		r.verdict = notMet
	}
	return r
}

// plotRulings has a line for each year.
func (j *job) plotRulings(q quantity, rulings []ruling) {
	byYear := map[string]*Line{}
	guarantees := Line{Name: "guarantee", Style: Points}
	for _, r := range rulings {
		if data.IsNull(r.normal) {
			continue
		}
		name := r.year.name()
		if byYear[name] == nil {
			byYear[name] = &Line{Name: name + " in normal weather", Style: Points, RangeName: "90% interval"}
		}
		line := byYear[name]
		line.add(float64(r.year.home.ID), r.normal)
		line.Low = append(line.Low, r.low)
		line.High = append(line.High, r.high)
		if !data.IsNull(r.guarantee) {
			guarantees.add(float64(r.year.home.ID), r.guarantee)
		}
	}
	figure := Figure{XLabel: data.HouseholdID, YLabel: q.Label + ", " + j.Units}
	for _, name := range slices.Sorted(maps.Keys(byYear)) {
		figure.Lines = append(figure.Lines, *byYear[name])
	}
	if len(guarantees.X) > 0 {
		figure.Lines = append(figure.Lines, guarantees)
	}
	if len(figure.Lines) == 0 {
		figure.Lines = []Line{plotTotals(rulings)}
	}
	j.figure(figure)
}

// plotTotals is for years of which none could be corrected to normal weather.
func plotTotals(rulings []ruling) Line {
	line := Line{Name: "no year has a number", Style: Points}
	for _, r := range rulings {
		if !data.IsNull(r.total) {
			line.Name = "the years as they were"
			line.add(float64(r.year.home.ID), r.total)
		}
	}
	return line
}

func (j *job) sumUpRulings(q quantity, rulings []ruling, column string) {
	var normals, totals []float64
	verdicts := map[string]int{}
	unjudged := map[string][]int64{}
	for _, r := range rulings {
		normals = append(normals, r.normal)
		totals = append(totals, r.total)
		verdicts[r.verdict]++
		if r.why != "" {
			key := r.year.name() + ", which has " + r.why
			unjudged[key] = append(unjudged[key], r.year.home.ID)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(unjudged)) {
		j.note("%s for %s: %s", cannotTell, key, nameHomes(unjudged[key]))
	}

	if column != "" {
		side := "at most"
		if q.kind == signature.Yield {
			side = "at least"
		}
		j.fact("met", float64(verdicts[met]), "%s %s: %d %s", side, column, verdicts[met], met)
		j.fact("not_met", float64(verdicts[notMet]), "%d %s", verdicts[notMet], notMet)
		j.fact("cannot_tell", float64(verdicts[cannotTell]), "%d %s", verdicts[cannotTell], cannotTell)
	}
	median := data.Median(normals)
	_, count := data.Sum(normals)
	if _, whole := data.Sum(totals); count == 0 && whole > 0 {
		j.fact("total", data.Median(totals), "%s kWh in the year as it was, as the median of %s",
			data.Amount(data.Median(totals)), data.Count(whole, "home-year"))
	}
	switch {
	case count == 0:
		j.fact("normal", median, "%s what a normal year takes", cannotTell)
	case len(rulings) == 1:
		j.fact("normal", median, "%s kWh in a normal year (90%% interval %s to %s)",
			data.Amount(median), data.Amount(rulings[0].low), data.Amount(rulings[0].high))
	default:
		j.fact("normal", median, "%s kWh in a normal year, as the median of %s",
			data.Amount(median), data.Count(count, "home-year"))
	}
}
