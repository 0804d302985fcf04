package analysis

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// rowSet has a bit for each row. The nil set is empty.
type rowSet []uint64

const rowsPerWord = 64

func newRowSet(rows int) rowSet { return make(rowSet, (rows+rowsPerWord-1)/rowsPerWord) }

func (s rowSet) has(row int) bool { return s != nil && s[row/rowsPerWord]>>(row%rowsPerWord)&1 != 0 }

func (s rowSet) add(row int) { s[row/rowsPerWord] |= 1 << (row % rowsPerWord) }

func (s rowSet) addAll(other rowSet) {
	for i, word := range other {
		s[i] |= word
	}
}

// between yields the set's rows from from up to to.
func (s rowSet) between(from, to int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := from / rowsPerWord; i < len(s) && rowsPerWord*i < to; i++ {
			for word := s[i]; word != 0; word &= word - 1 {
				row := rowsPerWord*i + bits.TrailingZeros64(word)
				if row >= from && row < to && !yield(row) {
					return
				}
			}
		}
	}
}

// flagged has the rows in which a meter is imputed, or is nil if there are none.
func (r *reader) flagged(m data.Meter) rowSet {
	if r.flags[m] == nil && !r.table.AllNull(m.Columns().ImputeType) {
		var err error
		r.flags[m], err = r.table.ReadBits(m.Columns().IsImputed)
		r.err = cmp.Or(r.err, err)
	}
	return r.flags[m]
}

// imputed has the rows in which a meter that a variable rests on is imputed.
func (r *reader) imputed(v data.Variable) rowSet {
	if v.Role != data.RoleDerived {
		return r.flagged(v.Meter)
	}
	var flags [data.NumMeters]rowSet
	for _, m := range derive.Meters(v.Derived) {
		flags[m] = r.flagged(m)
	}
	for _, registers := range derive.Directions {
		if slices.Contains(derive.Meters(v.Derived), registers.Single) && !r.table.AllNull(registers.Single.Diff()) {
			r.flagOnce(&flags, registers)
		}
	}
	rows := newRowSet(r.Grid.Len)
	for _, own := range flags {
		rows.addAll(own)
	}
	return rows
}

// flagOnce keeps the flags of the registers that a total was taken from, as [derive.CountOnce] chose them.
func (r *reader) flagOnce(flags *[data.NumMeters]rowSet, registers derive.Registers) {
	single := r.stored(registers.Single.Diff())
	high := r.stored(registers.High.Diff())
	low := r.stored(registers.Low.Diff())
	if r.err != nil || impute.Absent(nil, single) {
		return
	}
	ofSingle := flags[registers.Single]
	ofHigh := flags[registers.High]
	ofLow := flags[registers.Low]
	flags[registers.High] = nil
	flags[registers.Low] = nil
	if impute.Absent(nil, high) || impute.Absent(nil, low) {
		return
	}
	total := data.ImportTotal
	if registers.Single.IsExport() {
		total = data.ExportTotal
	}
	once := newRowSet(r.Grid.Len)
	for row, value := range r.stored(total.String()) {
		singleMeasured := !ofSingle.has(row) && math.Abs(value-single[row]) < data.Epsilon
		tariffsMeasured := !ofHigh.has(row) && !ofLow.has(row) && !data.IsNull(high[row]+low[row])
		if !singleMeasured && !tariffsMeasured && !data.IsNull(value) {
			once.add(row)
		}
	}
	flags[registers.Single] = once
}
