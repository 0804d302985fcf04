package engine

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/resample"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// labelsOf returns the rows that a grid has at an interval. A source that is resampled has those already.
func (p *Pass) labelsOf(grid data.Grid, interval data.Interval) data.Grid {
	if p.First == stage.Aggregate {
		return grid
	}
	starts, _ := p.Settings.Bins.Starts(grid)
	return resample.Grid(starts, interval.Step())
}

// fits reports whether a project has any rows at an interval.
func (p *Pass) fits(project Project, interval data.Interval) bool {
	hasRows := func(h Home) bool { return p.labelsOf(h.Grid, interval).Len > 0 }
	return resample.Fits(project.Grid.Step, interval.Step()) && slices.ContainsFunc(project.Homes, hasRows)
}

// resampleTasks finishes each of the columns that the resampled tables have.
func (h *homeRun) resampleTasks() (tasks []task) {
	if h.pass.Last < stage.Calculate {
		return nil
	}
	h.startIntervals()
	// Backwards, because the derived columns take longest.
	for _, alike := range slices.Backward(h.alikeColumns()) {
		tasks = append(tasks, func(s *scratch) error {
			if !h.pass.has(stage.Calculate) {
				return h.resampleStored(alike[0], s)
			}
			values := h.computed(alike[0])
			h.resampleColumns(alike, values, h.encodeComputed(alike, values), s)
			return nil
		})
	}
	return tasks
}

// alikeColumns groups the places of the resampled columns that have the same values, and so need the work only once.
// In a home with a single meter, all but three are like another.
func (h *homeRun) alikeColumns() (groups [][]int) {
	for column := range h.resampled {
		isAlike := func(group []int) bool {
			return h.pass.has(stage.Calculate) && data.SameBits(h.computed(group[0]), h.computed(column))
		}
		if at := slices.IndexFunc(groups, isAlike); at >= 0 {
			groups[at] = append(groups[at], column)
		} else {
			groups = append(groups, []int{column})
		}
	}
	return groups
}

// computed returns one of the resampled columns as the calculate stage leaves it.
func (h *homeRun) computed(column int) []float64 {
	v := data.Describe(h.resampled[column])
	if v.Role == data.RoleDerived {
		return h.derived[v.Derived]
	}
	return h.meters[v.Meter].diffs
}

// startIntervals begins the home's row group at each interval, and counts it in for the project's.
func (h *homeRun) startIntervals() {
	// In a stored table, a row that a home lacks is one that it was not there for.
	var stored []int32
	if h.pass.First == stage.Aggregate {
		stored = h.table.Source
	}
	h.atInterval = map[data.Interval]*chunkSet{}
	for _, totals := range h.totals.intervals {
		labels := h.pass.labelsOf(h.home.Grid, totals.interval)
		if labels.Len == 0 {
			continue // the home's only row measures nothing
		}
		set := &chunkSet{under: h.made}
		set.putKeys(h.project.ID, h.home.ID, h.labels.Of(labels))
		h.atInterval[totals.interval] = set
		h.turn.Do(totals.projectRows, func() { totals.attend(labels, stored) })
	}
}

// encodeComputed makes the chunks that some columns that are alike still need.
// If it makes any, it also returns their chunk without the first row.
func (h *homeRun) encodeComputed(alike []int, values []float64) (tail *store.Chunk) {
	var names []string
	for _, column := range alike {
		switch v := data.Describe(h.resampled[column]); {
		case v.Role == data.RoleDerived:
			names = append(names, v.Name)
		case h.meters[v.Meter].needsChunk:
			names = append(names, v.Meter.Diff())
		}
	}
	isAtOwnStep := func(t intervalTotals) bool {
		return t.interval.Step() == h.home.Grid.Step && h.pass.writes(t.interval.Households())
	}
	isWritten := h.pass.writes(data.Imputed) || h.pass.writes(data.Calculated) ||
		slices.ContainsFunc(h.totals.intervals, isAtOwnStep)
	if len(names) == 0 || !isWritten {
		return nil
	}
	whole, tail := store.EncodeWithTail(values)
	for _, name := range names {
		h.made.put(name, whole)
	}
	return tail
}

// resampleStored is for a pass that starts after the calculate stage.
func (h *homeRun) resampleStored(column int, s *scratch) error {
	name := h.resampled[column]
	values, err := h.table.ReadSeries(name, &s.column)
	if err != nil {
		return err
	}
	h.resampleColumns([]int{column}, values, nil, s)
	if h.pass.First != stage.Resample {
		return nil
	}
	return h.carry(store.Field{Name: name, Kind: store.Float}, &s.column)
}

// resampleColumns is the resample and aggregate stages for some columns that are alike.
// Tail is their chunk without the first row, or nil.
func (h *homeRun) resampleColumns(alike []int, values []float64, tail *store.Chunk, s *scratch) {
	grid := h.home.Grid
	s.ladder.Start(values, grid, h.pass.Settings.Bins)
	for _, totals := range h.totals.intervals {
		labels := h.pass.labelsOf(grid, totals.interval)
		if labels.Len == 0 {
			continue
		}
		var sums []float64
		if labels.Step == grid.Step {
			sums = values[len(values)-labels.Len:]
		} else {
			sums = s.ladder.Sum(totals.interval)
		}
		// With all the rows, the calculated table's chunk serves.
		if h.pass.writes(totals.interval.Households()) && (labels.Step != grid.Step || labels.Len != grid.Len) {
			chunk := tail
			if labels.Step != grid.Step {
				chunk = store.Encode(store.Floats(sums))
			} else if tail == nil {
				_, chunk = store.EncodeWithTail(values)
			}
			for _, column := range alike {
				h.atInterval[totals.interval].put(h.resampled[column], chunk)
			}
		}
		if h.pass.has(stage.Aggregate) {
			for _, column := range alike {
				h.addTo(&totals.means[column], labels.Start, sums)
			}
		}
	}
}
