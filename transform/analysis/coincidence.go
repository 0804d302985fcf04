package analysis

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
)

// steadyShare is how much of the period a home must run in to join the small
// groups. In a pair, one that starts in May would take the other's winter away.
const steadyShare = 0.9

// coincidence gives the factor of all the homes, and of smaller groups drawn from them at random.
func (j *job) coincidence() error {
	v, err := j.chooseHomesToCoincide()
	if err != nil {
		return err
	}
	_, sizes, err := j.coincide(v, "factor", true)
	if err != nil {
		return err
	}
	line := j.listSizes(sizes)
	j.figure(Figure{XLabel: "homes in the group", YLabel: "factor", Lines: []Line{line}})
	return nil
}

// simultaneity is the coincidence factor, which is what grid engineers mean by
// Gelijktijdigheid. Beside it are the ratios that etdtransform gives that name.
func (j *job) simultaneity() error {
	v, err := j.chooseHomesToCoincide()
	if err != nil {
		return err
	}
	mean, sizes, err := j.coincide(v, "gelijktijdigheid", false)
	if err != nil {
		return err
	}
	j.listSizes(sizes)

	daily := scaled(j.days.per24Hours(j.days.sums(mean.values, j.grid)), float64(j.grid.Step)/float64(data.Day))
	table := j.table("ratios", "highest", "of_days", "of_steps", "ratio")
	addRatio := func(fact, label string, days, steps []float64) {
		ofDays := peakOf(days)
		ofSteps := peakOf(steps)
		table.Add(label, ofDays, ofSteps, ofDays/ofSteps)
		j.Facts[fact] = ofDays / ofSteps
	}
	addRatio("rolling_days_over_steps", "mean over "+data.Count(j.Days, "day"),
		j.trailing(daily, data.Day), j.trailing(mean.values, j.grid.Step))
	addRatio("day_over_step", "single value", daily, mean.values)

	days := j.days
	together := Line{Name: "the day's peak together"}
	for day := range days.count() {
		from, to := days.span(day).Rows(j.grid)
		together.add(days.seconds(day), peakOf(mean.values[from:to]))
	}
	alone := level("a home's own peak", sizes[0].peaks[0].own, days.seconds(0), days.seconds(days.count()-1))
	j.figure(Figure{Axis: WallTime, YLabel: j.Units, Lines: []Line{together, alone}})
	return nil
}

func (j *job) chooseHomesToCoincide() (data.Variable, error) {
	v, err := j.variable(data.ImportTotal)
	if err != nil {
		return v, err
	}
	return v, j.chooseHomes(v, j.Step)
}

// smallerGroups has the sizes 1, 2, 5, 10 and so on below a number of homes.
func smallerGroups(homes int) (sizes []int) {
	for decade := 1; decade < homes; decade *= 10 {
		for _, size := range []int{decade, 2 * decade, 5 * decade} {
			if size < homes {
				sizes = append(sizes, size)
			}
		}
	}
	return sizes
}

// coincide finds the peak of all the homes, and states its facts with the factor under a name.
// It returns their mean, and the smaller groups that could be made followed by the whole, in the result's unit.
func (j *job) coincide(v data.Variable, factName string, withSmaller bool) (groupMean, []*groupsOfSize, error) {
	period := j.roster.CountedOf(j.roster.Whole()).Hours()
	var members []ownPeak
	var steady []sampledHome
	var unsteady []int64
	mean, err := j.mean(v, func(h *home, s placed) {
		own := ownPeakOf(h.ID, s)
		members = append(members, own)
		switch {
		case !withSmaller:
		case j.roster.CountedOf(j.span(h.Grid)).Hours() < steadyShare*period:
			unsteady = append(unsteady, h.ID)
		default:
			steady = append(steady, j.sampledHomeOf(own, s))
		}
	})
	if err != nil {
		return mean, nil, err
	}
	peak, found := sharedPeakOf(mean, members)
	if !found {
		return mean, nil, fmt.Errorf("%w above 0 of %s for these homes", errNoValues, v.Name)
	}
	smaller, err := j.drawSmaller(steady, mean, peak.homes)
	if err != nil {
		return mean, nil, err
	}
	if len(unsteady) > 0 {
		j.note("in none of the smaller groups, for lack of part of the period: %s", nameHomes(unsteady))
	}
	j.noteAbsent(peak, members, smaller)

	var sizes []*groupsOfSize
	for _, groups := range smaller {
		if len(groups.peaks) > 0 {
			sizes = append(sizes, groups)
		}
	}
	sizes = append(sizes, &groupsOfSize{size: peak.homes, peaks: []sharedPeak{peak}})
	inUnit := j.unit(v, j.grid.Step)
	mean.scale(inUnit)
	for _, groups := range sizes {
		groups.scale(inUnit)
	}

	together := peak.value * inUnit
	alone := peak.own * inUnit
	j.fact(factName, peak.factor(), "%s %s for %s", j.title, data.Amount(peak.factor()), someOf(peak.homes, len(members)))
	j.peakFact("peak_per_home", together, shareOf(peak.imputed, peak.value),
		"together %s %s a home", data.Amount(together), j.Units)
	j.peakFact("own_peak", alone, shareOf(peak.ownImputed, peak.own), "each alone %s", data.Amount(alone))
	return mean, sizes, nil
}

// drawSmaller draws the groups that design-peak does, in the sizes below that of the whole.
func (j *job) drawSmaller(homes []sampledHome, mean groupMean, whole int) (smaller []*groupsOfSize, err error) {
	sizes := smallerGroups(min(whole, len(homes)+1))
	if len(sizes) == 0 {
		return nil, nil
	}
	s := j.sampleOf(homes, mean)
	groups, err := s.Groups(j.ctx, sizes)
	for _, size := range sizes {
		smaller = append(smaller, s.coincidenceOf(size, groups[size]))
	}
	return smaller, err
}

// noteAbsent names the homes that the factor is not of, and counts the smaller groups that were passed over.
func (j *job) noteAbsent(peak sharedPeak, members []ownPeak, sizes []*groupsOfSize) {
	var absent []int64
	for _, own := range members {
		if !own.isPresent(peak.row) {
			absent = append(absent, own.home)
		}
	}
	if len(absent) > 0 {
		j.note("not in the factor, for lack of a value at the peak of %s: %s; "+
			"choose a period in which all have values to take them in",
			j.localText(j.grid.At(peak.row)), nameHomes(absent))
	}
	incomplete := 0
	for _, groups := range sizes {
		incomplete += groups.incomplete
	}
	if incomplete > 0 {
		j.note("left out for a home without a value at the group's peak: %s", data.Count(incomplete, "smaller group"))
	}
}

// listSizes adds the table of sizes, and returns the mean factor by size.
func (j *job) listSizes(sizes []*groupsOfSize) Line {
	table := j.table("sizes", "homes", "groups", "factor", "lowest", "highest", "peak_per_home", ImputedColumn)
	line := Line{Name: "coincidence factor"}
	for _, groups := range sizes {
		var factors []float64
		var peaks, imputed float64
		for _, peak := range groups.peaks {
			factors = append(factors, peak.factor())
			peaks += peak.value
			imputed += peak.imputed
		}
		n := len(factors)
		low, high := data.Extremes(factors)
		table.Add(groups.size, n, data.Mean(factors), low, high, peaks/float64(n), 100*shareOf(imputed, peaks))
		line.add(float64(groups.size), data.Mean(factors))
	}
	return line
}
