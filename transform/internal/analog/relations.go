package analog

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
)

// relations are the covariances of the sources, in the rows where one flow is known. They are taken from
// the changes since the day before, so that the course of the day, which all share, is no relation.
type relations [numSources][numSources]float64

// strideFor spreads about a number of samples over all dates and times of day of some rows.
func strideFor(samples, rows int) int {
	stride := max(rows/samples, 1)
	for stride > 1 && (stride%2 == 0 || stride%3 == 0 || stride%7 == 0) {
		stride++ // it must share no factor with a week
	}
	return stride
}

// A sample keeps the cost of learning the same for a series of any length. Too small a one shows relations by chance.
const (
	wantedSamples = 2000
	fewestSamples = 200
)

// sample is some rows, with how each source has changed in them since the day before.
type sample struct {
	rows []int
	// changes is empty for a source that the home lacks.
	changes [numSources][]float64
}

// learnRelations sets the relations of each flow. Those of a flow that is seldom known stay 0, so that it has no clues.
func (f *Filler) learnRelations(ctx context.Context) error {
	shared := &f.sample
	shared.rows = shared.rows[:0]
	stride := strideFor(wantedSamples, f.grid.Len)
	for row := f.rowsPerDay; row < f.grid.Len; row += stride {
		shared.rows = append(shared.rows, row)
	}
	f.takeChanges(shared)

	return parallel.ForEach(ctx, len(f.workers), numFlows, func(at, i int) error {
		w := &f.workers[at]
		flow := &f.flows[i]
		flow.relations = relations{}
		if len(flow.meters) > 0 && !w.learnFrom(shared, flow) && flow.highest > 0 {
			w.learnFrom(f.sampleOf(flow), flow)
		}
		return nil
	})
}

// takeChanges sets those of the flows, or null where they are not known.
func (f *Filler) takeChanges(s *sample) {
	for i := range f.flows {
		flow := &f.flows[i]
		s.changes[i] = data.Resize(s.changes[i], len(s.rows)*min(len(flow.meters), 1))
		for at := range s.changes[i] {
			s.changes[i][at] = f.changeOf(flow, s.rows[at])
		}
	}
}

func (f *Filler) changeOf(flow *flow, row int) float64 {
	return flow.past(row) - flow.past(row-f.rowsPerDay)
}

// sampleOf is for a flow that is known in so small a part of the series, such as a month of a year, that a sample
// of the whole has too little of it.
func (f *Filler) sampleOf(flow *flow) *sample {
	var known []int
	for row := f.rowsPerDay; row < f.grid.Len; row++ {
		if !data.IsNull(f.changeOf(flow, row)) {
			known = append(known, row)
		}
	}
	s := &sample{}
	stride := strideFor(wantedSamples, len(known))
	for i := 0; i < len(known); i += stride {
		s.rows = append(s.rows, known[i])
	}
	f.takeChanges(s)
	return s
}

// learnFrom sets a flow's relations if it is known in enough of a sample, and reports whether it is.
func (w *worker) learnFrom(all *sample, flow *flow) bool {
	own := &w.flowSample
	own.keepKnown(all, flow.index)
	if len(own.rows) < fewestSamples {
		return false
	}

	// The rows lie far apart in memory. In a loop of their own, the processor waits for many of them at once.
	for _, m := range flow.meters {
		for _, row := range own.rows {
			for _, at := range [...]int{row, row - w.rowsPerDay} {
				w.cached.touched += math.Float64bits(m.Average[at]) + math.Float64bits(m.Original[at]) + uint64(m.homes(at))
			}
		}
	}
	own.changes[neighbours] = data.Resize(own.changes[neighbours], len(own.rows))
	for i, row := range own.rows {
		own.changes[neighbours][i] = orZero(flow.neighbours(row) - flow.neighbours(row-w.rowsPerDay))
	}

	for a, x := range own.changes {
		for b, y := range own.changes[:a+1] {
			if len(x) > 0 && len(y) > 0 {
				flow.relations[a][b] = floats.Dot(x, y)
				flow.relations[b][a] = flow.relations[a][b]
			}
		}
	}
	return true
}

// keepKnown makes it the rows of another in which a flow's change is known. That of the others then counts as 0 if not.
func (s *sample) keepKnown(all *sample, flow int) {
	s.rows = s.rows[:0]
	for i, change := range all.changes[flow] {
		if !data.IsNull(change) {
			s.rows = append(s.rows, all.rows[i])
		}
	}
	for source, changes := range all.changes {
		kept := s.changes[source][:0]
		for i, change := range changes {
			if !data.IsNull(all.changes[flow][i]) {
				kept = append(kept, orZero(change))
			}
		}
		s.changes[source] = kept
	}
}
