package correct

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// meter has a meter's columns. Its diffs are nil if the table has none, and are then made from the readings later.
type meter struct{ readings, diffs []float64 }

func (m *meter) clone() *meter {
	return &meter{readings: slices.Clone(m.readings), diffs: slices.Clone(m.diffs)}
}

func (m *meter) needDiffs() {
	if m.diffs == nil {
		m.diffs = make([]float64, len(m.readings))
		impute.Diffs(m.diffs, m.readings)
	}
}

// hide takes out the steps of some rows. The last reading stays, for the step after them.
func (m *meter) hide(from, to int) {
	if m.diffs != nil {
		data.Fill(m.diffs[max(from, 1):to], data.Null())
	}
	if to < len(m.readings) {
		to--
	}
	data.Fill(m.readings[from:to], data.Null())
}

// around returns the last reading before a row and the first from it on. Either is null if there is none.
func (m *meter) around(row int) (before, after float64) {
	before = data.Null()
	for earlier := row - 1; earlier >= 0 && data.IsNull(before); earlier-- {
		before = m.readings[earlier]
	}
	if rest := data.SkipNulls(m.readings[row:]); len(rest) > 0 {
		return before, rest[0]
	}
	return before, data.Null()
}

// restart lets the readings of a new meter go on from the old one's, so that no rule takes them for a fault.
func (m *meter) restart(row int) {
	before, after := m.around(row)
	if data.IsNull(before + after) {
		return
	}
	for later := row; later < len(m.readings); later++ {
		m.readings[later] = data.Round10(m.readings[later] + before - after)
	}
}

// splice puts another meter's amounts, times a factor, in some rows. The readings run on without a break.
func (m *meter) splice(other *meter, factor float64, from, to int) {
	rest := m.clone()
	m.continueWith(other, factor, from, to)
	m.continueWith(rest, 1, to, len(m.readings))
}

// continueWith replaces some rows, and joins their readings to those before them.
//
// At the join, either the amounts changed and the readings went on, or the readings jumped, as when
// two columns change places. Each gives a rise for that step, and the one that can be true is the smaller.
func (m *meter) continueWith(other *meter, factor float64, from, to int) {
	if from == to {
		return
	}
	ours, _ := m.around(from)
	theirs, first := other.around(from)
	ifAmounts := factor * (first - theirs)
	ifReadings := factor*first - ours
	readingsJumped := ifReadings >= 0 && (ifAmounts < 0 || ifReadings < ifAmounts-data.Epsilon)

	offset := ours - factor*theirs
	if readingsJumped || data.IsNull(offset) {
		offset = 0
	}
	for row := from; row < to; row++ {
		m.readings[row] = data.Round10(factor*other.readings[row] + offset)
		if m.diffs != nil {
			m.diffs[row] = data.Round10(factor * other.diffs[row])
		}
	}
	if readingsJumped && m.diffs != nil {
		m.diffs[from] = data.Round10(m.readings[from] - m.readings[from-1])
	}
}

// move gives each row the values of its source, which is another row or -1. Nil moves nothing.
// Where rows no longer follow each other, the readings on both sides tell the amount.
func (m *meter) move(sources []int32) {
	if sources == nil {
		return
	}
	was := *m
	m.readings = gather(was.readings, sources)
	if m.diffs != nil {
		m.diffs = gather(was.diffs, sources)
		m.diffs[0] = 0
	}
	for row := 1; row < len(sources); row++ {
		source := sources[row]
		if source < 0 || source == sources[row-1]+1 || data.IsNull(m.readings[row]) {
			continue
		}
		// What the meter counted in rows that have been dropped is spread over as many, so that it makes no peak.
		from := row
		if sources[row-1] >= 0 && was.readings[source-1] > m.readings[row-1] {
			from = max(row-int(source-1-sources[row-1]), 1)
		}
		m.hide(from, row+1)
	}
}

func gather(values []float64, sources []int32) []float64 {
	moved := data.Nulls(len(sources))
	for row, source := range sources {
		if source >= 0 {
			moved[row] = values[source]
		}
	}
	return moved
}
