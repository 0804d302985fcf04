package transform

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// home is a household's place in the table that a pass reads.
type home struct {
	store.Unit
	// listed is its row of the index, if the table is the mapped folder's.
	listed data.Household
	grid   data.Grid
	// onGrid says that the stored rows are the grid's, so the stamps need not be read again.
	onGrid bool
	err    error
}

func (h *home) open() (*store.Frame, error) {
	if h.onGrid {
		return h.OpenPlaced(data.Placement{Grid: h.grid})
	}
	return h.OpenFrame(h.grid.Step)
}

func (h *home) blame(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return &homeError{home: h, err: err}
}

// homeError is a fault in one household's table.
type homeError struct {
	home *home
	err  error
}

func (e *homeError) Error() string { return fmt.Sprintf("household %d: %v", e.home.Household, e.err) }

func (e *homeError) Unwrap() error { return e.err }

type project struct {
	id    int64
	homes []*home
	grid  data.Grid // spans all homes
	// hidden, if set, returns the rows that a backtest hides.
	hidden func(household int64, m data.Meter) []impute.Rows
}

func (p *project) hiddenRows(household int64, m data.Meter) []impute.Rows {
	if p.hidden == nil {
		return nil
	}
	return p.hidden(household, m)
}

// plan is what a pass knows from footers and stamps, before it reads any values.
type plan struct {
	homes    []*home // bad and empty ones too
	projects []*project
	fields   []store.Field // of all homes, united by name
	problems []error       // other than the homes' own
}

// mappedHomes returns a home for each household, to be found in the mapped folder by makePlan.
func mappedHomes(households []data.Household) []*home {
	homes := make([]*home, len(households))
	for i, h := range households {
		homes[i] = &home{Unit: store.Unit{Project: h.Project, Household: h.ID}, listed: h}
	}
	return homes
}

// makePlan places the homes, which are in order, on their grids. If mapped is
// not nil, it first opens their tables there. A zero step is found per home.
func makePlan(ctx context.Context, workers int, homes []*home, mapped *store.Folders, step time.Duration) (*plan, error) {
	err := parallel.ForEach(ctx, workers, len(homes), func(_, i int) error {
		homes[i].err = homes[i].place(mapped, step)
		return nil
	})
	if err != nil {
		return nil, err
	}
	p := &plan{homes: homes}
	for _, h := range homes {
		if h.err != nil || h.grid.Len == 0 {
			continue
		}
		if n := len(p.projects); n == 0 || p.projects[n-1].id != h.Project {
			p.projects = append(p.projects, &project{id: h.Project})
		}
		last := p.projects[len(p.projects)-1]
		last.homes = append(last.homes, h)
	}
	for _, project := range p.projects {
		project.findGrid()
	}
	p.uniteFields()
	return p, nil
}

func (h *home) place(mapped *store.Folders, step time.Duration) (err error) {
	if mapped != nil {
		folders := mapped.For(h.listed)
		if h.Rows, err = folders.MappedRows(h.Household); err != nil {
			return err
		}
		if err := folders.CheckBatchSteps(h.Household); err != nil {
			return err
		}
	}
	frame, err := h.OpenFrame(step)
	if err != nil {
		return err
	}
	defer frame.Close()
	h.grid = frame.Grid
	h.onGrid = frame.Source == nil
	return nil
}

// findGrid takes the step that most homes have, and marks the others as bad.
func (p *project) findGrid() {
	votes := map[time.Duration]int{}
	example := p.homes[0]
	for _, h := range p.homes {
		// A single row has no step of its own.
		if h.grid.Len > 1 {
			votes[h.grid.Step]++
			if example.grid.Len == 1 || votes[h.grid.Step] > votes[example.grid.Step] {
				example = h
			}
		}
	}
	step := example.grid.Step
	// From the middle out, so that it is the stray home that makes the span too long.
	middle := slices.SortedFunc(slices.Values(p.homes), func(a, b *home) int { return cmp.Compare(a.grid.Start, b.grid.Start) })[len(p.homes)/2]
	for _, h := range slices.Concat([]*home{middle}, p.homes) {
		if h.grid.Len == 1 && h.grid.Start.Floor(step) == h.grid.Start {
			h.grid.Step = step
		}
		if h.grid.Step != step {
			h.err = fmt.Errorf("%s: its rows from %v on are %s apart, but those of household %d in project %d are %s apart; a project has one step",
				h.Path(), h.grid.Start, data.FormatDuration(h.grid.Step), example.Household, p.id, data.FormatDuration(step))
		} else if wider, err := p.grid.Union(h.grid); err != nil {
			h.err = fmt.Errorf("%s: together with the rest of project %d, %w", h.Path(), p.id, err)
		} else {
			p.grid = wider
		}
	}
}

// meters returns those that the outputs have: the published thirteen, and a single-tariff one if some home has it.
func (p *plan) meters() []data.Meter {
	return slices.DeleteFunc(data.Meters(), func(m data.Meter) bool {
		isOfMeter := func(f store.Field) bool { return f.Name == m.String() || f.Name == m.Diff() }
		return m.IsSingleTariff() && !slices.ContainsFunc(p.fields, isOfMeter)
	})
}

// offset returns the project's row for a home's first row.
func (p *project) offset(h *home) int { return p.grid.Row(h.grid.Start) }

// fixedKind returns the kind that a known column has in every table.
func fixedKind(name string) (store.Kind, bool) {
	switch v := data.Describe(name); {
	case v.Name != name:
		return store.Empty, false
	case name == data.ReadingDate:
		return store.Time, true
	case name == data.HouseholdID || name == data.ProjectID:
		return store.Int, true
	default:
		return store.Float, v.Role != data.RoleOther && v.Role != data.RoleFlag
	}
}

// uniteFields gives each column the kind that holds all its values. A column
// without values has no say, since pandas stores those as whatever it likes.
func (p *plan) uniteFields() {
	type vote struct {
		at    int
		voter *home // nil while the kind stems from a column without values
	}
	votes := map[string]*vote{}
	disputed := p.disputedFields()
	unreadable := p.unreadableFields()
	for _, h := range p.homes {
		if h.err != nil || h.grid.Len == 0 {
			continue
		}
		for _, field := range h.Fields() {
			fixed, isFixed := fixedKind(field.Name)
			if data.IsScratch(field.Name) || !isFixed && unreadable[field.Name] != nil {
				continue
			}
			v := votes[field.Name]
			if v == nil {
				v = &vote{at: len(p.fields)}
				votes[field.Name] = v
				p.fields = append(p.fields, field)
			}
			kind := &p.fields[v.at].Kind
			united, ok := kind.Unite(field.Kind)
			switch {
			case isFixed:
				*kind = fixed // reading checks it
			case h.AllNull(field.Name) || disputed[field.Name] && h.ReadsAsNull(field):
				*kind = cmp.Or(*kind, field.Kind)
			case v.voter == nil:
				*kind = field.Kind
				v.voter = h
			case ok:
				*kind = united
			default:
				h.err = cmp.Or(h.err, fmt.Errorf("%s: column %s holds %v, but household %d has %v there", h.Path(), field.Name, field.Kind, v.voter.Household, *kind))
			}
		}
	}
	if len(p.fields) > store.MaxColumns/2 {
		p.problems = append(p.problems, fmt.Errorf("the tables have %d different columns, which is over the limit of %d", len(p.fields), store.MaxColumns/2))
	}
}

// unreadableFields has the reason for each column that some home stores in a way that we cannot read.
// Unless the pipeline needs such a column, the outputs go without it.
func (p *plan) unreadableFields() map[string]error {
	reasons := map[string]error{}
	for _, h := range p.homes {
		for _, field := range h.Fields() {
			if err := h.Unreadable(field.Name); err != nil && reasons[field.Name] == nil {
				reasons[field.Name] = err
			}
		}
	}
	return reasons
}

// disputedFields names the columns whose kind is not the same in all homes.
func (p *plan) disputedFields() map[string]bool {
	kinds := map[string]store.Kind{}
	disputed := map[string]bool{}
	for _, h := range p.homes {
		for _, field := range h.Fields() {
			if kind, seen := kinds[field.Name]; seen && kind != field.Kind {
				disputed[field.Name] = true
			}
			kinds[field.Name] = field.Kind
		}
	}
	return disputed
}

func (p *plan) isSound() bool {
	return len(p.problems) == 0 && !slices.ContainsFunc(p.homes, func(h *home) bool { return h.err != nil })
}

// diagnose reads every table to its end, so that all bad ones are reported at once.
func (p *plan) diagnose(ctx context.Context, workers int) error {
	buffers := make([]store.Column, workers)
	errs := make([]error, len(p.homes))
	err := parallel.ForEach(ctx, workers, len(p.homes), func(worker, i int) error {
		h := p.homes[i]
		errs[i] = h.blame(h.err)
		if h.err == nil {
			errs[i] = h.blame(p.readAll(h, &buffers[worker]))
		}
		return nil
	})
	return cmp.Or(err, errors.Join(append(errs, p.problems...)...))
}

func (p *plan) readAll(h *home, buffer *store.Column) error {
	frame, err := h.open()
	if err != nil {
		return err
	}
	defer frame.Close()
	for _, field := range p.fields {
		switch {
		case data.IsKey(field.Name) || !frame.Has(field.Name):
		case data.Describe(field.Name).OfMeter() && field.Kind == store.Float:
			_, err = frame.ReadSeries(field.Name, buffer)
		default:
			err = frame.Read(field, buffer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
