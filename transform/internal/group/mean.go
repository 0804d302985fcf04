// Package group averages homes, and decides when enough of them have a value to speak for all.
//
// Every mean over homes is a [Mean]: the average that imputation borrows from, the project
// tables, and what the analyses and the explorer show. They differ only in their [Quorum].
package group

import (
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/etd-explorer/etd/data"
)

// Mean averages homes per row of a grid. Adding them in the same order gives the same bits.
// The zero Mean has no rows; Reset gives it some.
type Mean struct {
	grid data.Grid
	sums []float64
	// A row's number of homes is its count and common together. Common has those with a value in most rows,
	// which are quicker to take off the rows that they lack.
	counts []int32
	common int32
	// members are the homes that Add has counted in, in that order.
	members []member
	// imputed sums what AddImputed was told. It is empty until then.
	imputed []float64
}

// member is a home that runs in the rows from from up to to.
type member struct {
	home     int64
	from, to int
}

// NewMean returns a mean of no homes yet.
func NewMean(grid data.Grid) *Mean {
	m := &Mean{}
	m.Reset(grid)
	return m
}

// Reset empties the mean and puts it on a grid. It keeps its memory.
func (m *Mean) Reset(grid data.Grid) {
	m.grid = grid
	m.sums = data.Resize(m.sums, grid.Len)
	m.counts = data.Resize(m.counts, grid.Len)
	clear(m.sums)
	clear(m.counts)
	m.common = 0
	m.members = m.members[:0]
	m.imputed = m.imputed[:0]
}

// Add counts in a home's values, which have the grid's step and of which the first is at start.
// Those outside the grid are passed over. A home without any value is no member, and gives false.
func (m *Mean) Add(home int64, start data.Stamp, values []float64) bool {
	from, values := m.place(start, values)
	valued := data.SkipNulls(values)
	if len(valued) == 0 {
		return false
	}
	to := from + len(values)
	m.members = append(m.members, member{home: home, from: from, to: to})

	isCommon := 2*len(data.TrimNulls(valued)) > m.grid.Len
	end := 0 // of the last run of values
	for len(valued) > 0 {
		rest := data.SkipValues(valued)
		start := to - len(valued)
		run := valued[:len(valued)-len(rest)]
		floats.Add(m.sums[start:][:len(run)], run)
		if isCommon {
			addToAll(m.counts[end:start], -1)
		} else {
			addToAll(m.counts[start:][:len(run)], 1)
		}
		end = start + len(run)
		valued = data.SkipNulls(rest)
	}
	if isCommon {
		addToAll(m.counts[end:], -1)
		m.common++
	}
	return true
}

func addToAll(counts []int32, homes int32) {
	for i := range counts {
		counts[i] += homes
	}
}

// homesIn counts those that have a value in a row.
func (m *Mean) homesIn(row int) int { return int(m.counts[row] + m.common) }

// AddPlausible counts in only the values from 0 to limit, as imputation's average does.
// It makes the home no member, so it goes with the quorum [Anyone].
func (m *Mean) AddPlausible(start data.Stamp, values []float64, limit float64) {
	from, values := m.place(start, data.TrimNulls(values))
	sums := m.sums[from:][:len(values)]
	counts := m.counts[from:][:len(values)]
	for i, v := range values {
		if v >= 0 && v <= limit {
			sums[i] += v
			counts[i]++
		}
	}
}

// place returns those of some values that lie on the grid, and the row of the first.
func (m *Mean) place(start data.Stamp, values []float64) (row int, onGrid []float64) {
	if len(values) == 0 || m.grid.Len == 0 {
		return 0, nil
	}
	offset := m.grid.Row(start)
	from := max(offset, 0)
	to := min(offset+len(values), m.grid.Len)
	if from >= to {
		return 0, nil
	}
	return from, values[from-offset : to-offset]
}

// AddImputed notes that an amount in a row of a member's values was imputed.
func (m *Mean) AddImputed(row int, amount float64) {
	if len(m.imputed) == 0 {
		m.imputed = data.Resize(m.imputed, m.grid.Len)
		clear(m.imputed)
	}
	m.imputed[row] += amount
}

// Values returns the mean of each row, in out's memory. It is null where the quorum is not met.
func (m *Mean) Values(out []float64, quorum Quorum) []float64 {
	out = data.Resize(out, len(m.sums))
	for row, sum := range m.sums {
		out[row] = sum / float64(m.homesIn(row)) // 0/0 is null
	}
	quorum.enforce(m, out)
	return out
}

// Imputed returns the part of a row's mean that comes from imputed amounts.
func (m *Mean) Imputed(row int) float64 {
	if len(m.imputed) == 0 || m.imputed[row] == 0 {
		return 0
	}
	return m.imputed[row] / float64(m.homesIn(row))
}

// Counts returns how many homes have a value in each row. It holds until the next Reset.
func (m *Mean) Counts() []int32 {
	if m.common == 0 {
		return m.counts
	}
	counts := slices.Clone(m.counts)
	addToAll(counts, m.common)
	return counts
}

// Roster says when enough of the members run.
func (m *Mean) Roster() Roster {
	spans := make([]Span, len(m.members))
	for i, member := range m.members {
		spans[i] = m.spanOf(member)
	}
	return NewRoster(spans)
}

// Homes lists the members that run at some time that counts for a roster.
func (m *Mean) Homes(roster Roster) []int64 {
	var homes []int64
	for _, member := range m.members {
		if roster.CountedOf(m.spanOf(member)) > 0 {
			homes = append(homes, member.home)
		}
	}
	return homes
}

func (m *Mean) spanOf(home member) Span {
	return Span{From: m.grid.At(home.from), To: m.grid.At(home.to)}
}
