package analysis

import (
	"cmp"
	"math/bits"
	"runtime"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/derive"
	"github.com/etd-explorer/etd/transform/impute"
	"github.com/etd-explorer/etd/transform/resample"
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

// placed is a home's series on the job's grid, from a row on.
type placed struct {
	values []float64
	offset int
}

// eachHome reads some homes on all cores, and gathers what is made of them in order. Gather must not keep a series.
func eachHome[T any](j *job, homes []*home, read func(*reading) T, gather func(*home, T)) error {
	batch := 4 * runtime.GOMAXPROCS(0)
	for start := 0; start < len(homes); start += batch {
		some := homes[start:min(start+batch, len(homes))]
		readings, made := make([]reading, len(some)), make([]T, len(some))
		err := parallel.Each(j.ctx, len(some), func(i int) (err error) {
			r := &readings[i]
			if *r = (reading{home: some[i], job: j}); r.open() {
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
			j.onProgress(float64(start+len(some)) / float64(len(homes)))
		}
	}
	return nil
}

// uncounted runs a further pass over the same rows, which must not add to the share imputed.
func (j *job) uncounted(pass func() error) error {
	used := j.used
	j.used = map[int64]tally{}
	defer func() { j.used = used }()
	return pass()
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
	r.held, r.err = append(r.held, column), cmp.Or(r.err, err)
	return values
}

// release ends the life of the series read so far, so that the next ones use memory that is still in the cache.
func (r *reading) release() {
	for _, column := range r.held {
		spareColumns.Put(column)
	}
	r.held = r.held[:0]
}

// imputed has a bit for each row in which a meter that a variable rests on is imputed.
func (r *reading) imputed(v data.Variable) []uint64 {
	meters := []data.Meter{v.Meter}
	if v.Role == data.RoleDerived {
		meters = derive.Meters(v.Derived)
	}
	rows := make([]uint64, (r.Grid.Len+63)/64)
	for _, m := range meters {
		if r.flags[m] == nil && !r.frame.AllNull(m.ImputeType()) {
			var err error
			r.flags[m], err = r.frame.ReadBits(m.IsImputed())
			r.err = cmp.Or(r.err, err)
		}
		for i, word := range r.flags[m] {
			rows[i] |= word
		}
	}
	return rows
}

// inPeriod returns the home's own rows that the job's grid covers.
func (r *reading) inPeriod() (from, to int) {
	from, to = data.Period{First: r.job.grid.Start, Last: r.job.grid.At(r.job.grid.Len) - 1}.Rows(r.starts())
	return from + 1, to + 1
}

// amounts returns a variable on the home's own grid, or nil if the home lacks it.
func (r *reading) amounts(v data.Variable, measuredOnly bool) []float64 {
	if r.frame.AllNull(v.Name) {
		return nil
	}
	values := r.stored(v.Name)
	if r.err != nil || impute.Absent(nil, values) {
		return nil
	}
	from, to := r.inPeriod()
	r.rows += to - from
	for i, word := range r.imputed(v) {
		for ; word != 0; word &= word - 1 {
			if row := 64*i + bits.TrailingZeros64(word); row >= from && row < to {
				if r.imputedRows++; measuredOnly {
					values[row] = data.Null()
				}
			}
		}
	}
	for row := 0; r.scale != 1 && row < len(values); row++ {
		values[row] *= r.scale
	}
	return values
}

// series returns a variable's amounts per step of the job's grid. It has no values if the home lacks it.
func (r *reading) series(v data.Variable, measuredOnly bool) placed {
	values := r.amounts(v, measuredOnly)
	if values == nil {
		return placed{}
	}
	own := r.starts()
	if step := r.job.grid.Step; step == own.Step {
		values = values[1:]
	} else {
		values, own = resample.Stamped(nil, values, r.Grid, data.ExactBins, step)
	}
	from, to := data.Period{First: r.job.grid.Start, Last: r.job.grid.Last()}.Rows(own)
	if from == to {
		return placed{}
	}
	return placed{values[from:to], r.job.grid.Row(own.At(from))}
}

func (r *reading) meter(m data.Meter) placed {
	return r.series(data.Describe(m.CalculatedDiff()), r.job.MeasuredOnly)
}

func (r *reading) derived(d data.Derived) placed {
	return r.series(data.Describe(d.String()), r.job.MeasuredOnly)
}
