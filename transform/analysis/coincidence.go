package analysis

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// steadyShare is how much of the period a home must run in to join the small
// groups. In a pair, one that starts in May would take the other's winter away.
const steadyShare = 0.9

// ownPeak is a home's highest step.
type ownPeak struct {
	household      int64
	value, imputed float64
	// present has the start and the end of each run of the job's rows in which the home has values.
	present []int
}

func ownPeakOf(s placed) ownPeak {
	row := highest(s.values)
	peak := ownPeak{value: s.values[row], imputed: s.imputedAt(row)}
	end := s.offset + len(s.values)
	for rest := data.SkipNulls(s.values); len(rest) > 0; rest = data.SkipNulls(rest) {
		peak.present = append(peak.present, end-len(rest))
		rest = data.SkipValues(rest)
		peak.present = append(peak.present, end-len(rest))
	}
	return peak
}

func (p ownPeak) isPresent(row int) bool {
	passed, _ := slices.BinarySearch(p.present, row+1)
	return passed%2 == 1
}

// sharedPeak is a group's highest step. Its amounts are per home.
type sharedPeak struct {
	value, imputed float64
	// own is the mean of the own peaks of the homes that have a value in that step.
	own, ownImputed float64
	// row is the step, and homes counts those that have a value in it.
	row, homes int
}

func sharedPeakOf(mean groupMean, members []ownPeak) (peak sharedPeak, found bool) {
	row := highest(mean.values)
	if row < 0 {
		return peak, false
	}
	peak = sharedPeak{value: mean.values[row], imputed: mean.imputed[row], row: row}
	present := slices.DeleteFunc(slices.Clone(members), func(p ownPeak) bool { return !p.isPresent(row) })
	peak.homes = len(present)
	for _, p := range present {
		peak.own += p.value / float64(len(present))
		peak.ownImputed += p.imputed / float64(len(present))
	}
	return peak, peak.own > 0
}

func (p sharedPeak) factor() float64 { return p.value / p.own }

func (p *sharedPeak) scale(factor float64) {
	p.value *= factor
	p.imputed *= factor
	p.own *= factor
	p.ownImputed *= factor
}

// groupsOfSize cuts consecutive homes into groups, and keeps their peaks.
type groupsOfSize struct {
	size    int
	peaks   []sharedPeak
	current group
	members []ownPeak
	memory  []float64
	// incomplete counts the groups that are passed over, since one of their homes has no value at their peak.
	incomplete int
}

func (g *groupsOfSize) add(s placed, own ownPeak, rows int) {
	if g.size == 1 {
		if own.value > 0 {
			alone := sharedPeak{value: own.value, imputed: own.imputed, own: own.value, ownImputed: own.imputed}
			g.peaks = append(g.peaks, alone)
		}
		return
	}
	if len(g.members) == 0 {
		g.current.reset(rows)
	}
	g.current.add(s)
	g.members = append(g.members, own)
	if len(g.members) < g.size {
		return
	}
	mean := g.current.mean(g.memory, resample.Quorum(float64(g.size)))
	switch peak, found := sharedPeakOf(mean, g.members); {
	case found && peak.homes == g.size:
		g.peaks = append(g.peaks, peak)
	case found:
		g.incomplete++
	}
	g.memory = mean.values
	g.members = g.members[:0]
}

// coincide finds the peak of all the homes, and states its facts with the factor under a name.
// With smaller set, it also returns those of groups of 1, 2, 5, 10 and so on, before the whole.
func (j *job) coincide(factName string, smaller bool) (groupMean, []*groupsOfSize, error) {
	v, err := j.variable(data.ImportTotal)
	if err != nil {
		return groupMean{}, nil, err
	}
	if err := j.chooseHomes(v, j.Step); err != nil {
		return groupMean{}, nil, err
	}
	var sizes []*groupsOfSize
	for decade := 1; smaller && decade < len(j.homes); decade *= 10 {
		for _, size := range []int{decade, 2 * decade, 5 * decade} {
			if size < len(j.homes) {
				sizes = append(sizes, &groupsOfSize{size: size})
			}
		}
	}
	period := j.roster.CountedOf(j.roster.Whole()).Hours()
	var members []ownPeak
	var unsteady []int64
	mean, err := j.mean(v, func(h *home, s placed) {
		own := ownPeakOf(s)
		own.household = h.ID
		members = append(members, own)
		if j.roster.CountedOf(j.span(h.Grid)).Hours() < steadyShare*period {
			unsteady = append(unsteady, h.ID)
			return
		}
		for _, groups := range sizes {
			groups.add(s, own, j.grid.Len)
		}
	})
	if err != nil {
		return mean, nil, err
	}
	peak, found := sharedPeakOf(mean, members)
	if !found {
		return mean, nil, fmt.Errorf("%w above 0 of %s for these homes", errNoValues, v.Name)
	}
	if len(unsteady) > 0 && len(sizes) > 0 {
		j.note("in none of the smaller groups, for lack of part of the period: %s", nameHomes(unsteady))
	}
	j.noteAbsent(peak, members, sizes)
	sizes = slices.DeleteFunc(sizes, func(g *groupsOfSize) bool { return len(g.peaks) == 0 || g.size >= peak.homes })
	sizes = append(sizes, &groupsOfSize{size: peak.homes, peaks: []sharedPeak{peak}})

	inUnit := j.unit(v, j.grid.Step)
	mean.scale(inUnit)
	for _, groups := range sizes {
		for i := range groups.peaks {
			groups.peaks[i].scale(inUnit)
		}
	}
	j.fact(factName, peak.factor(), "%s %s for %s", j.Title, data.Amount(peak.factor()),
		someOf(peak.homes, len(members)))
	j.peakFact("peak_per_home", peak.value*inUnit, shareOf(peak.imputed, peak.value), "together %s %s a home",
		data.Amount(peak.value*inUnit), j.Units)
	j.peakFact("own_peak", peak.own*inUnit, shareOf(peak.ownImputed, peak.own), "each alone %s",
		data.Amount(peak.own*inUnit))
	return mean, sizes, nil
}

// noteAbsent names the homes that the factor is not of, and counts the smaller groups that were passed over.
func (j *job) noteAbsent(peak sharedPeak, members []ownPeak, sizes []*groupsOfSize) {
	var absent []int64
	for _, own := range members {
		if !own.isPresent(peak.row) {
			absent = append(absent, own.household)
		}
	}
	if len(absent) > 0 {
		j.note("not in the factor, for lack of a value at the peak of %s: %s; choose a period in which all have values "+
			"to take them in", j.localText(j.grid.At(peak.row)), nameHomes(absent))
	}
	incomplete := 0
	for _, groups := range sizes {
		incomplete += groups.incomplete
	}
	if incomplete > 0 {
		j.note("left out for a home without a value at the group's peak: %s", data.Count(incomplete, "smaller group"))
	}
}

// sizesTable also returns the factor by size.
func (j *job) sizesTable(sizes []*groupsOfSize) Line {
	table := j.table("sizes", "homes", "groups", "factor", "lowest", "highest", "peak_per_home", ImputedColumn)
	line := Line{Name: "coincidence factor"}
	for _, g := range sizes {
		var factors []float64
		var peaks, imputed float64
		for _, peak := range g.peaks {
			factors = append(factors, peak.factor())
			peaks += peak.value
			imputed += peak.imputed
		}
		sum, n := data.Sum(factors)
		low, high := data.Extremes(factors)
		table.Add(g.size, n, sum/float64(n), low, high, peaks/float64(n), 100*shareOf(imputed, peaks))
		line.add(float64(g.size), sum/float64(n))
	}
	return line
}

// coincidence cuts the homes, in order of project and id, into groups of each size.
func (j *job) coincidence() error {
	_, sizes, err := j.coincide("factor", true)
	if err != nil {
		return err
	}
	j.Figures = append(j.Figures, Figure{XLabel: "homes in the group", YLabel: "factor",
		Lines: []Line{j.sizesTable(sizes)}})
	return nil
}

// simultaneity is the coincidence factor, which is what grid engineers mean by
// Gelijktijdigheid. Beside it are the ratios that etdtransform gives that name.
func (j *job) simultaneity() error {
	mean, sizes, err := j.coincide("gelijktijdigheid", false)
	if err != nil {
		return err
	}
	j.sizesTable(sizes)
	top := func(values []float64) float64 {
		_, high := data.Extremes(values)
		return high
	}
	daily := scaled(j.sum(mean.values, j.grid, data.Day), float64(j.grid.Step)/float64(data.Day))
	ofSteps, _ := j.trailing(mean.values, j.grid.Step)
	ofDays, _ := j.trailing(daily, data.Day)
	table := j.table("ratios", "highest", "of_days", "of_steps", "ratio")
	table.Add("mean over "+data.Count(j.Days, "day"), top(ofDays), top(ofSteps), top(ofDays)/top(ofSteps))
	table.Add("single value", top(daily), top(mean.values), top(daily)/top(mean.values))
	j.fact("rolling_days_over_steps", top(ofDays)/top(ofSteps), "")
	j.fact("day_over_step", top(daily)/top(mean.values), "")

	days := j.intervals(data.Day)
	x := daySeconds(days)
	dayPeaks := make([]float64, days.Len)
	for day := range dayPeaks {
		from, to := data.Period{First: days.At(day), Last: days.At(day+1) - 1}.Rows(j.grid)
		dayPeaks[day] = top(mean.values[from:to])
	}
	own := sizes[0].peaks[0].own
	j.Figures = append(j.Figures, Figure{Axis: WallTime, YLabel: j.Units, Lines: []Line{
		{Name: "the day's peak together", X: x, Y: dayPeaks},
		{Name: "a home's own peak", X: []float64{x[0], x[len(x)-1]}, Y: []float64{own, own}, Style: Light},
	}})
	return nil
}
