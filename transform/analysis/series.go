package analysis

import (
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/plausible"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// amounts is a variable in all of a home's own rows.
type amounts struct {
	all   []float64 // nil if the home lacks the variable
	flags rowSet    // of the imputed rows
}

// amounts reads a variable, scales it to the home's area if that was asked, and counts its rows in the period.
// It is null outside the chosen times.
func (r *reader) amounts(v data.Variable, measuredOnly bool) amounts {
	if r.table.AllNull(v.Name) {
		return amounts{}
	}
	values := r.stored(v.Name)
	if r.err != nil || impute.Absent(nil, values) {
		return amounts{}
	}
	a := amounts{all: values, flags: r.imputed(v)}
	for from, to := range r.chosenRows {
		r.rows += to - from
		for row := range a.flags.between(from, to) {
			r.imputedRows++
			if measuredOnly {
				values[row] = data.Null()
			}
		}
	}
	if r.job.choosesTimes() {
		r.job.timesOf(r.home).keep(values[1:], r.starts())
	}
	if r.scale != 1 {
		for row := range values {
			values[row] *= r.scale
		}
	}
	return a
}

// placed is a home's series in the job's period. It has no values if the home lacks the variable.
type placed struct {
	values []float64
	starts data.Grid
	// offset is the job's row in which the values begin.
	offset int

	own amounts
	// Each value sums ownRows of the home's own rows, and the first does from row ownFirst on.
	ownFirst, ownRows int
}

// imputed yields the size of each imputed amount, with the row of the values that it is in.
func (s placed) imputed(yield func(row int, amount float64) bool) {
	for own := range s.own.flags.between(max(s.ownFirst, 0), s.ownFirst+len(s.values)*s.ownRows) {
		row := (own - s.ownFirst) / s.ownRows
		if !data.IsNull(s.values[row]) && !yield(row, math.Abs(s.own.all[own])) {
			return
		}
	}
}

// imputedAt is the imputed amount in a row that has a value.
func (s placed) imputedAt(row int) (amount float64) {
	first := s.ownFirst + row*s.ownRows
	for own := range s.own.flags.between(first, first+s.ownRows) {
		amount += math.Abs(s.own.all[own])
	}
	return amount
}

// place returns a variable's amounts per step, which is a multiple of the home's own.
func (r *reader) place(v data.Variable, step time.Duration, measuredOnly bool) placed {
	return r.placeAmounts(r.amounts(v, measuredOnly), step)
}

func (r *reader) placeAmounts(own amounts, step time.Duration) placed {
	from, to := r.inPeriod()
	if own.all == nil || from == to {
		return placed{}
	}
	s := placed{values: own.all[from:to], own: own, ownRows: int(step / r.Grid.Step)}
	s.starts = data.Grid{Start: r.Grid.At(from - 1), Step: r.Grid.Step, Len: to - from}
	if step != r.Grid.Step {
		s.values = resample.Sum(nil, s.values, s.starts, step)
		s.starts = resample.Grid(s.starts, step)
	}
	s.offset = r.job.grid.Row(s.starts.Start)
	s.ownFirst = r.Grid.Row(s.starts.Start) + 1
	return s
}

// series is on the job's grid.
func (r *reader) series(v data.Variable) placed {
	return r.place(v, r.job.grid.Step, r.job.MeasuredOnly)
}

// step is the one for a home by itself: its own, unless a longer one was asked for.
func (r *reader) step() time.Duration { return max(r.Grid.Step, r.job.Step) }

// meter is at the reader's step.
func (r *reader) meter(m data.Meter) placed {
	return r.place(amountOf(m), r.step(), r.job.MeasuredOnly)
}

// derived is at the reader's step.
func (r *reader) derived(d data.Derived, measuredOnly bool) placed {
	return r.place(totalOf(d), r.step(), measuredOnly)
}

// inService is a meter from its first row that readings tell of to its last. What is
// filled in before and after is made from other homes, and says nothing about this one. Nor does a long estimate
// in between.
func (r *reader) inService(m data.Meter) placed {
	own := r.amounts(amountOf(m), r.job.MeasuredOnly)
	if own.flags == nil {
		return r.placeAmounts(own, r.step())
	}
	// The readings tell of more rows, for a meter that reports less often than the step.
	readings := r.stored(m.Columns().Original)
	if r.err != nil {
		return placed{}
	}
	all := own.all
	isUnmeasured := func(row int) bool { return own.flags.has(row) || data.IsNull(all[row]) }
	for row := 1; row < len(all) && isUnmeasured(row) && data.IsNull(readings[row-1]); row++ {
		all[row] = data.Null()
	}
	for row := len(all) - 1; row > 0 && isUnmeasured(row) && data.IsNull(readings[row]); row-- {
		all[row] = data.Null()
	}
	r.dropEstimates(amountOf(m), own, data.Day)
	return r.placeAmounts(own, r.step())
}

// dropEstimates makes the fills null that no readings vouch for, where they last for some time on end.
func (r *reader) dropEstimates(v data.Variable, own amounts, shortest time.Duration) {
	kinds := r.kinds(v, own)
	for from := 0; from < len(kinds); {
		to := from + 1
		for to < len(kinds) && kinds[to] == kinds[from] {
			to++
		}
		if kinds[from] == plausible.Open && time.Duration(to-from)*r.Grid.Step >= shortest {
			data.Fill(own.all[from:to], data.Null())
		}
		from = to
	}
}
