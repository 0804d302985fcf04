package analysis

import (
	"cmp"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/peak"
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
	own := ownPeak{home: home, value: s.values[row], imputed: s.imputedAt(row)}
	end := s.offset + len(s.values)
	for rest := data.SkipNulls(s.values); len(rest) > 0; rest = data.SkipNulls(rest) {
		own.present = append(own.present, end-len(rest))
		rest = data.SkipValues(rest)
		own.present = append(own.present, end-len(rest))
	}
	return own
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
func sharedPeakOf(mean groupMean, members []ownPeak) (shared sharedPeak, found bool) {
	row := peakRow(mean.values)
	if row < 0 {
		return shared, false
	}
	shared = sharedPeak{value: mean.values[row], imputed: mean.imputed(row), row: row}
	shared.compareWith(members)
	return shared, shared.own > 0
}

// compareWith takes in the own peaks of the members that have a value in the peak's step.
func (p *sharedPeak) compareWith(members []ownPeak) {
	present := slices.DeleteFunc(slices.Clone(members), func(own ownPeak) bool { return !own.isPresent(p.row) })
	p.homes = len(present)
	for _, own := range present {
		p.own += own.value / float64(len(present))
		p.ownImputed += own.imputed / float64(len(present))
	}
}

func (p sharedPeak) factor() float64 { return p.value / p.own }

// groupsOfSize has the peaks of some groups.
type groupsOfSize struct {
	size  int
	peaks []sharedPeak
	// incomplete counts the groups that are passed over, since one of their homes has no value at their peak.
	incomplete int
}

func (g *groupsOfSize) scale(factor float64) {
	for i := range g.peaks {
		shared := &g.peaks[i]
		shared.value *= factor
		shared.imputed *= factor
		shared.own *= factor
		shared.ownImputed *= factor
	}
}

// sampledHome is a home that is kept in memory, to be drawn into groups.
type sampledHome struct {
	ownPeak
	// values are on the job's grid, until a sample takes them over.
	values []float32
	filled []filledStep
}

// filledStep is the imputed amount in a row of the job's grid.
type filledStep struct {
	row    int32
	amount float32
}

func (j *job) sampledHomeOf(own ownPeak, s placed) sampledHome {
	h := sampledHome{ownPeak: own, values: make([]float32, j.grid.Len)}
	data.Fill(h.values, float32(data.Null()))
	for row := max(-s.offset, 0); row < min(len(s.values), j.grid.Len-s.offset); row++ {
		h.values[s.offset+row] = float32(s.values[row])
	}
	for row, amount := range s.imputed {
		at := int32(s.offset + row)
		if len(h.filled) == 0 || h.filled[len(h.filled)-1].row != at {
			h.filled = append(h.filled, filledStep{row: at})
		}
		h.filled[len(h.filled)-1].amount += float32(amount)
	}
	return h
}

func valuesOf(homes []sampledHome) (values [][]float32) {
	for _, h := range homes {
		values = append(values, h.values)
	}
	return values
}

// sample is the homes from which coincidence and design-peak draw their groups.
type sample struct {
	*peak.Sample
	homes []sampledHome
}

func (j *job) sampleOf(homes []sampledHome, mean groupMean) sample {
	stepsPerDay := int(data.Day / j.grid.Step)
	return sample{Sample: peak.NewSample(valuesOf(homes), mean.values, stepsPerDay), homes: homes}
}

// imputedIn is the part of a group's peak that was not measured, per home.
func (s sample) imputedIn(g peak.Group) (amount float64) {
	byRow := func(step filledStep, row int) int { return cmp.Compare(int(step.row), row) }
	for _, member := range g.Members {
		h := s.homes[member]
		at, isFilled := slices.BinarySearchFunc(h.filled, g.Row, byRow)
		switch {
		case !h.isPresent(g.Row):
			amount += s.Value(g, member)
		case isFilled:
			amount += float64(h.filled[at].amount)
		}
	}
	return amount / float64(len(g.Members))
}

// coincidenceOf compares the peaks of groups of one size with those of their homes.
func (s sample) coincidenceOf(size int, groups []peak.Group) *groupsOfSize {
	all := &groupsOfSize{size: size}
	members := make([]ownPeak, size)
	for _, g := range groups {
		for i, member := range g.Members {
			members[i] = s.homes[member].ownPeak
		}
		shared := sharedPeak{value: g.Peak, imputed: s.imputedIn(g), row: g.Row}
		if size == 1 {
			shared = sharedPeak{value: members[0].value, imputed: members[0].imputed, row: members[0].present[0]}
		}
		shared.compareWith(members)
		switch {
		case shared.homes < size:
			all.incomplete++
		case shared.own > 0:
			all.peaks = append(all.peaks, shared)
		}
	}
	return all
}
