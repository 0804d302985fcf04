package analysis

import (
	"cmp"
	"iter"
	"math"
	"math/bits"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// reading is one home while its columns are being read.
type reading struct {
	*home
	job   *job
	frame *store.Frame
	err   error
	flags [data.NumMeters][]uint64 // a bit per row
	held  []*store.Column          // the memory of the series that were read
	tally
}

// tally counts the rows of the series that were read, and those of them that are imputed.
type tally struct{ rows, imputedRows int }

// eachHome reads some homes on all cores, and gathers what is made of them in order. Gather must not keep a series.
func eachHome[T any](j *job, homes []*home, read func(*reading) T, gather func(*home, T)) error {
	batch := 4 * runtime.GOMAXPROCS(0)
	for start := 0; start < len(homes); start += batch {
		some := homes[start:min(start+batch, len(homes))]
		readings := make([]reading, len(some))
		made := make([]T, len(some))
		err := parallel.Each(j.ctx, len(some), func(i int) (err error) {
			r := &readings[i]
			*r = (reading{home: some[i], job: j})
			if r.open() {
				defer r.frame.Close()
				made[i] = read(r)
			}
			return r.err
		})
		if err != nil {
			return err
		}
		for i, r := range readings {
			if before := j.used[r.ID]; r.rows > 0 {
				j.used[r.ID] = tally{before.rows + r.rows, before.imputedRows + r.imputedRows}
			}
			gather(r.home, made[i])
			r.release()
		}
		if j.onProgress != nil {
			j.onProgress(transform.Progress{Fraction: float64(start+len(some)) / float64(len(homes)), Activity: "reading homes"})
		}
	}
	return nil
}

func (r *reading) open() bool {
	r.frame, r.err = r.Open()
	return r.err == nil
}

var spareColumns = sync.Pool{New: func() any { return new(store.Column) }}

// stored returns a column on the home's own grid, or nil after an error.
func (r *reading) stored(name string) []float64 {
	column := spareColumns.Get().(*store.Column)
	values, err := r.frame.ReadSeries(name, column)
	r.held = append(r.held, column)
	r.err = cmp.Or(r.err, err)
	return values
}

// release ends the life of the series read so far, so that the next ones use memory that is still in the cache.
func (r *reading) release() {
	for _, column := range r.held {
		spareColumns.Put(column)
	}
	r.held = r.held[:0]
}

// flagged has a bit for each row in which a meter is imputed, or is nil if there is none.
func (r *reading) flagged(m data.Meter) []uint64 {
	if r.flags[m] == nil && !r.frame.AllNull(m.ImputeType()) {
		var err error
		r.flags[m], err = r.frame.ReadBits(m.IsImputed())
		r.err = cmp.Or(r.err, err)
	}
	return r.flags[m]
}

// imputed has a bit for each row in which a meter that a variable rests on is imputed.
func (r *reading) imputed(v data.Variable) []uint64 {
	if v.Role != data.RoleDerived {
		return r.flagged(v.Meter)
	}
	var flags [data.NumMeters][]uint64
	for _, m := range derive.Meters(v.Derived) {
		flags[m] = r.flagged(m)
	}
	for _, registers := range derive.Directions {
		if slices.Contains(derive.Meters(v.Derived), registers.Single) && !r.frame.AllNull(registers.Single.Diff()) {
			r.flagOnce(&flags, registers)
		}
	}
	rows := make([]uint64, (r.Grid.Len+63)/64)
	for _, words := range flags {
		for i, word := range words {
			rows[i] |= word
		}
	}
	return rows
}

// flagOnce keeps the flags of the registers that a total was taken from, as [derive.CountOnce] chose them.
func (r *reading) flagOnce(flags *[data.NumMeters][]uint64, registers derive.Registers) {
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
	once := make([]uint64, (r.Grid.Len+63)/64)
	for row, value := range r.stored(total.String()) {
		singleMeasured := !isSet(ofSingle, row) && math.Abs(value-single[row]) < data.Epsilon
		tariffsMeasured := !isSet(ofHigh, row) && !isSet(ofLow, row) && !data.IsNull(high[row]+low[row])
		if !singleMeasured && !tariffsMeasured && !data.IsNull(value) {
			once[row/64] |= 1 << (row % 64)
		}
	}
	flags[registers.Single] = once
}

func isSet(words []uint64, row int) bool { return words != nil && words[row/64]>>(row%64)&1 != 0 }

// inPeriod returns the home's own rows that are in the period and on the job's grid.
func (r *reading) inPeriod() (from, to int) {
	span := r.job.span(r.Grid).Within(resample.SpanOf(r.job.grid))
	if span.Length() == 0 {
		return 1, 1
	}
	from, to = data.Period{First: span.From, Last: span.To - 1}.Rows(r.starts())
	return from + 1, to + 1
}

// amounts is a variable in all of a home's own rows.
type amounts struct {
	all   []float64 // nil if the home lacks the variable
	flags []uint64  // a bit for each that is imputed, or nil
}

// flaggedRows yields the imputed rows from from up to to.
func (a amounts) flaggedRows(from, to int) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i := from / 64; i < len(a.flags) && 64*i < to; i++ {
			for word := a.flags[i]; word != 0; word &= word - 1 {
				if row := 64*i + bits.TrailingZeros64(word); row >= from && row < to && !yield(row) {
					return
				}
			}
		}
	}
}

func (r *reading) amounts(v data.Variable, measuredOnly bool) amounts {
	if r.frame.AllNull(v.Name) {
		return amounts{}
	}
	values := r.stored(v.Name)
	if r.err != nil || impute.Absent(nil, values) {
		return amounts{}
	}
	a := amounts{values, r.imputed(v)}
	from, to := r.inPeriod()
	r.rows += to - from
	for row := range a.flaggedRows(from, to) {
		r.imputedRows++
		if measuredOnly {
			values[row] = data.Null()
		}
	}
	for row := 0; r.scale != 1 && row < len(values); row++ {
		values[row] *= r.scale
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
	for own := range s.own.flaggedRows(max(s.ownFirst, 0), s.ownFirst+len(s.values)*s.ownRows) {
		row := (own - s.ownFirst) / s.ownRows
		if !data.IsNull(s.values[row]) && !yield(row, math.Abs(s.own.all[own])) {
			return
		}
	}
}

// imputedAt is the imputed amount in a row that has a value.
func (s placed) imputedAt(row int) (amount float64) {
	first := s.ownFirst + row*s.ownRows
	for own := range s.own.flaggedRows(first, first+s.ownRows) {
		amount += math.Abs(s.own.all[own])
	}
	return amount
}

// place returns a variable's amounts per step, which is a multiple of the home's own.
func (r *reading) place(v data.Variable, step time.Duration, measuredOnly bool) placed {
	own := r.amounts(v, measuredOnly)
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
func (r *reading) series(v data.Variable) placed {
	return r.place(v, r.job.grid.Step, r.job.MeasuredOnly)
}

// meter is at the home's own step.
func (r *reading) meter(m data.Meter) placed {
	return r.place(data.Describe(m.CalculatedDiff()), r.Grid.Step, r.job.MeasuredOnly)
}

// derived is at the home's own step.
func (r *reading) derived(d data.Derived, measuredOnly bool) placed {
	return r.place(data.Describe(d.String()), r.Grid.Step, measuredOnly)
}

// inService is a meter from its first row that readings tell of to its last. What is
// filled in before and after is made from other homes, and says nothing about this one.
func (r *reading) inService(m data.Meter) placed {
	s := r.meter(m)
	if s.values == nil || s.own.flags == nil {
		return s
	}
	// The readings tell of more rows, for a meter that reports less often than the step.
	readings := r.stored(m.Original())
	if r.err != nil {
		return placed{}
	}
	all := s.own.all
	isUnmeasured := func(row int) bool { return isSet(s.own.flags, row) || data.IsNull(all[row]) }
	for row := 1; row < len(all) && isUnmeasured(row) && data.IsNull(readings[row-1]); row++ {
		all[row] = data.Null()
	}
	for row := len(all) - 1; row > 0 && isUnmeasured(row) && data.IsNull(readings[row]); row-- {
		all[row] = data.Null()
	}
	return s
}
