package engine

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// homeRun is the home that a lane has in memory.
type homeRun struct {
	*projectRun
	*lane
	turn  parallel.Turn
	home  Home
	table correct.Table

	// carried has the columns as they were read, and made those that the stages add or replace.
	carried, made *chunkSet
	// atInterval has the row groups of the resampled tables.
	atInterval map[data.Interval]*chunkSet

	quality *coverage.Household
	notes   [data.NumMeters][]Note
	meters  [data.NumMeters]filledMeter
}

// filledMeter is what the later stages need of a meter.
type filledMeter struct {
	diffs     []float64
	isPresent bool
	// needsChunk says that the diffs are not those that were read.
	needsChunk bool
	// methods is kept only for a meter that may count twice.
	methods []data.Method
}

// runHome takes one home through the pass's stages, except average.
func (p *projectRun) runHome(ctx context.Context, turn parallel.Turn) (_ Piece, err error) {
	home := p.project.Homes[turn.Task]
	defer func() { err = fill.Blame(home.ID, err) }()
	table, err := p.open(&home)
	if err != nil {
		return Piece{}, err
	}
	defer table.Close()
	h := &homeRun{projectRun: p, lane: p.lanes[turn.Lane], turn: turn, home: home, table: table, carried: &chunkSet{}}
	h.made = &chunkSet{under: h.carried}
	h.carried.putKeys(p.project.ID, home.ID, h.stamps.Of(home.Grid))
	h.quality = coverage.NewHousehold(home.ID, home.Grid)

	if err := h.readMeters(ctx); err != nil {
		return Piece{}, err
	}
	if p.pass.has(stage.Calculate) {
		if err := h.calculate(ctx); err != nil {
			return Piece{}, err
		}
	}
	// The tasks that wait for their turn go last.
	if err := h.crew.run(ctx, slices.Concat(h.carryTasks(), h.resampleTasks(), h.totalTasks())); err != nil {
		return Piece{}, err
	}
	return h.piece(), nil
}

// readMeters is the combine and impute stages, or takes their results from the source.
func (h *homeRun) readMeters(ctx context.Context) error {
	if h.pass.has(stage.Impute) {
		return h.impute(ctx)
	}
	var tasks []task
	for _, m := range h.pass.Meters {
		switch h.pass.First {
		case stage.Combine:
			tasks = append(tasks, func(s *scratch) error { return h.combine(m, s) })
		case stage.Calculate:
			tasks = append(tasks, func(s *scratch) error { return h.readFilled(m, s) })
		}
	}
	return h.crew.run(ctx, tasks)
}

// carryTasks passes on the columns of the source that are no key, reading or Diff.
func (h *homeRun) carryTasks() (tasks []task) {
	if h.pass.First > stage.Calculate {
		return nil
	}
	for _, field := range h.pass.Fields {
		v := data.Describe(field.Name)
		isOfMeter := v.OfMeter() && (field.Name == v.Meter.String() || field.Name == v.Meter.Diff())
		if !isOfMeter && !data.IsKey(field.Name) {
			tasks = append(tasks, func(*scratch) error { return h.carry(field, nil) })
		}
	}
	return tasks
}

// totalTasks adds the filled meters to the project's.
func (h *homeRun) totalTasks() (tasks []task) {
	if !h.pass.has(stage.Impute) {
		return nil
	}
	for _, m := range h.pass.Meters {
		tasks = append(tasks, func(*scratch) error {
			h.addTo(&h.totals.diffs[m], h.home.Grid.Start, h.meters[m].diffs)
			return nil
		})
	}
	return tasks
}

// carry passes a column on as it is. Read is its values if they have been read, and else nil.
func (h *homeRun) carry(field store.Field, read *store.Column) error {
	chunk, err := h.table.Carry(field, read)
	h.carried.put(field.Name, chunk)
	return err
}

// calculate is the calculate stage.
func (h *homeRun) calculate(ctx context.Context) error {
	// This many rows of all the columns stay in a core's cache.
	const blockRows = 4096

	var diffs [data.NumMeters][]float64
	var methods [data.NumMeters][]data.Method
	for m, meter := range h.meters {
		methods[m] = meter.methods
		if meter.isPresent {
			diffs[m] = meter.diffs
		}
	}
	rows := h.home.Grid.Len
	for d := range h.derived {
		h.derived[d] = data.Resize(h.derived[d], rows)
	}
	formulas := derive.Bind(derive.CountOnce(diffs, methods), h.derived)
	blocks := (rows + blockRows - 1) / blockRows
	return parallel.ForEach(ctx, len(h.crew), blocks, func(_, block int) error {
		from := block * blockRows
		formulas.Compute(from, min(from+blockRows, rows))
		return nil
	})
}

// piece gathers the home's results.
func (h *homeRun) piece() Piece {
	piece := Piece{Notes: slices.Concat(h.notes[:]...)}
	if h.pass.has(stage.Calculate) {
		h.made.put(data.Solar.CalculatedDiff(), h.made.get(data.Solar.Diff()))
	}
	h.addGroup(&piece, data.Default, h.carried)
	h.addGroup(&piece, data.Imputed, h.made)
	h.addGroup(&piece, data.Calculated, h.made)
	for _, interval := range h.pass.Intervals {
		if set := h.atInterval[interval]; set != nil {
			h.addGroup(&piece, interval.Households(), set)
		}
	}
	if !h.pass.has(stage.Impute) {
		return piece
	}

	h.quality.AddRemovedAtImport(h.home.RemovedAtImport)
	for _, field := range h.pass.Fields {
		if field.IsCheck() {
			h.quality.FailedChecks[field.Name] = h.carried.get(field.Name).Falses()
		}
	}
	piece.Quality = h.quality
	return piece
}

// addTo counts the home in a mean over its project.
func (h *homeRun) addTo(mean *group.Mean, start data.Stamp, values []float64) {
	h.turn.Do(mean, func() { mean.Add(h.home.ID, start, values) })
}
