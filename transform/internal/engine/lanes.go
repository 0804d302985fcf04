package engine

import (
	"context"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// mostRowsInLanes is eight years of 5-minute rows, which take about 1.5 GB with every meter.
const mostRowsInLanes = 850_000

// lane is the memory for one home at a time. The home's columns are tasks for its crew.
type lane struct {
	crew    crew
	filling fill.Home
	diffs   [data.NumMeters][]float64 // those read from a source that is filled already
	derived [data.NumDerived][]float64
}

// lanesFor returns as many as a project can keep busy, and memory allows.
func (w *Worker) lanesFor(project Project) []*lane {
	cores := len(w.crew)
	count := max(min(cores, len(project.Homes), mostRowsInLanes/project.Grid.Len), 1)
	// A lane may use twice its share of the cores, while others wait for it.
	goroutines := min(2*((cores+count-1)/count), cores)
	for len(w.lanes) < count {
		w.lanes = append(w.lanes, &lane{})
	}
	w.lanes = w.lanes[:count:count]
	for _, l := range w.lanes {
		l.crew = data.Resize(l.crew, goroutines)
	}
	return w.lanes
}

// crew has the memory of each of some goroutines.
type crew []scratch

// scratch is a goroutine's memory, which holds nothing between tasks.
type scratch struct {
	delivered     fill.Delivered
	gaps          []impute.Gap
	column, other store.Column
	values        []float64
	ladder        resample.Ladder
	flags         flags
}

// task is a part of the work that can run beside others, in its goroutine's memory.
type task func(*scratch) error

func (c crew) run(ctx context.Context, tasks []task) error {
	return parallel.ForEach(ctx, len(c), len(tasks), func(goroutine, i int) error { return tasks[i](&c[goroutine]) })
}
