package analysis

import (
	"cmp"
	"runtime"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// reader has one home open while its columns are being read. It keeps the first error, so that an analysis
// need not check each column: after one, the series are nil, and eachHome reports it.
type reader struct {
	*home
	job   *job
	table *store.GridReader
	err   error
	flags [data.NumMeters]rowSet // of the imputed rows
	held  []*store.Column        // the memory of the series that were read
	tally
}

// tally counts the rows of the series that were read, and those of them that are imputed.
type tally struct {
	rows, imputedRows int
	// meters are those behind the series, and byTariff says that one was of a single tariff.
	meters   meterSet
	byTariff bool
}

func (t tally) plus(other tally) tally {
	t.rows += other.rows
	t.imputedRows += other.imputedRows
	t.meters |= other.meters
	t.byTariff = t.byTariff || other.byTariff
	return t
}

// readError is a failure to read, as opposed to homes that cannot give an answer.
type readError struct{ error }

func (e readError) Unwrap() error { return e.error }

// eachHome reads some homes on all cores, and gathers what is made of them in order. Gather must not keep a series.
func eachHome[T any](j *job, homes []*home, read func(*reader) T, gather func(*home, T)) error {
	const homesPerCore = 4 // enough to even out their sizes, and few enough for their series to stay in memory
	done := 0
	for batch := range slices.Chunk(homes, homesPerCore*runtime.GOMAXPROCS(0)) {
		readers := make([]reader, len(batch))
		made := make([]T, len(batch))
		err := parallel.Each(j.ctx, len(batch), func(i int) error {
			table, err := batch[i].Open()
			if err != nil {
				return err
			}
			defer table.Close()
			readers[i] = reader{home: batch[i], job: j, table: table}
			made[i] = read(&readers[i])
			return readers[i].err
		})
		if err != nil {
			return readError{err}
		}

		for i, r := range readers {
			if r.rows > 0 {
				j.used[r.ID] = j.used[r.ID].plus(r.tally)
			}
			gather(r.home, made[i])
			r.release()
		}
		done += len(batch)
		if j.onProgress != nil {
			j.onProgress(transform.Progress{Fraction: float64(done) / float64(len(homes)), Activity: "reading homes"})
		}
	}
	return nil
}

var spareColumns = sync.Pool{New: func() any { return new(store.Column) }}

// stored returns a column on the home's own grid, or nil after an error.
func (r *reader) stored(name string) []float64 {
	column := spareColumns.Get().(*store.Column)
	values, err := r.table.ReadSeries(name, column)
	r.held = append(r.held, column)
	r.meters |= metersBehind(name)
	if v := data.Describe(name); v.Role == data.RoleDiff && slices.Contains(data.TariffPairs(), v.Meter) {
		r.byTariff = true
	}
	r.err = cmp.Or(r.err, err)
	return values
}

// release ends the life of the series read so far, so that the next ones use memory that is still in the cache.
func (r *reader) release() {
	for _, column := range r.held {
		spareColumns.Put(column)
	}
	r.held = r.held[:0]
}

// chosenRows yields, as from and to, each run of the home's own rows that is in the period and in the chosen times.
func (r *reader) chosenRows(yield func(from, to int) bool) {
	first, end := r.inPeriod()
	for from, to := range r.job.timesOf(r.home).rows(r.starts()) {
		from = max(from+1, first)
		to = min(to+1, end)
		if from < to && !yield(from, to) {
			return
		}
	}
}

// inPeriod returns the home's own rows that are in the period and on the job's grid.
func (r *reader) inPeriod() (from, to int) {
	span := r.job.span(r.Grid).Within(group.SpanOf(r.job.grid))
	if span.Length() == 0 {
		return 1, 1
	}
	from, to = span.Rows(r.starts())
	return from + 1, to + 1 // the starts leave out the first row
}
