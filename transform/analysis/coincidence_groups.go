package analysis

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// ownPeak is a home's highest step.
type ownPeak struct {
	home           int64
	value, imputed float64
	// present has the start and the end of each run of the job's rows in which the home has values.
	present []int
}

func ownPeakOf(home int64, s placed) ownPeak {
	row := peakRow(s.values)
	peak := ownPeak{home: home, value: s.values[row], imputed: s.imputedAt(row)}
	end := s.offset + len(s.values)
	for rest := data.SkipNulls(s.values); len(rest) > 0; rest = data.SkipNulls(rest) {
		peak.present = append(peak.present, end-len(rest))
		rest = data.SkipValues(rest)
		peak.present = append(peak.present, end-len(rest))
	}
	return peak
}

func (p ownPeak) isPresent(row int) bool {
	edgesPassed, _ := slices.BinarySearch(p.present, row+1)
	return edgesPassed%2 == 1
}

// sharedPeak is a group's highest step. Its amounts are per home.
type sharedPeak struct {
	value, imputed float64
	// own is the mean of the own peaks of the homes that have a value in that step.
	own, ownImputed float64
	// row is the step, and homes counts those that have a value in it.
	row, homes int
}

// sharedPeakOf finds none unless some home rises above 0.
func sharedPeakOf(mean groupMean, members []ownPeak) (peak sharedPeak, found bool) {
	row := peakRow(mean.values)
	if row < 0 {
		return peak, false
	}
	present := slices.DeleteFunc(slices.Clone(members), func(p ownPeak) bool { return !p.isPresent(row) })
	peak = sharedPeak{value: mean.values[row], imputed: mean.imputed(row), row: row, homes: len(present)}
	for _, p := range present {
		peak.own += p.value / float64(len(present))
		peak.ownImputed += p.imputed / float64(len(present))
	}
	return peak, peak.own > 0
}

func (p sharedPeak) factor() float64 { return p.value / p.own }

// groupsOfSize cuts consecutive homes into groups, and keeps their peaks.
type groupsOfSize struct {
	size  int
	peaks []sharedPeak
	// incomplete counts the groups that are passed over, since one of their homes has no value at their peak.
	incomplete int

	// These are of the group that is being filled.
	members []ownPeak
	sums    group.Mean
	memory  []float64
}

func (g *groupsOfSize) add(s placed, own ownPeak, grid data.Grid) {
	if g.size == 1 {
		if own.value > 0 {
			alone := sharedPeak{value: own.value, imputed: own.imputed, own: own.value, ownImputed: own.imputed}
			g.peaks = append(g.peaks, alone)
		}
		return
	}
	if len(g.members) == 0 {
		g.sums.Reset(grid)
	}
	s.addTo(&g.sums, own.home)
	g.members = append(g.members, own)
	if len(g.members) == g.size {
		g.finishGroup()
	}
}

func (g *groupsOfSize) finishGroup() {
	mean := meanFrom(&g.sums, group.Running{Fewest: group.Enough(float64(g.size))}, g.memory)
	peak, found := sharedPeakOf(mean, g.members)
	switch {
	case found && peak.homes == g.size:
		g.peaks = append(g.peaks, peak)
	case found:
		g.incomplete++
	}
	g.memory = mean.values
	g.members = g.members[:0]
}

func (g *groupsOfSize) scale(factor float64) {
	for i := range g.peaks {
		peak := &g.peaks[i]
		peak.value *= factor
		peak.imputed *= factor
		peak.own *= factor
		peak.ownImputed *= factor
	}
}
