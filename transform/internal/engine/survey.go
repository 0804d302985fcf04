package engine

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
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/fill"
)

// survey is what the homes' footers and stamps tell. A plan is made from one that has found no fault.
type survey struct {
	homes    []*surveyedHome // bad and empty ones too
	projects []*surveyedProject
	fields   []store.Field // of all homes, united by name
	problems []error       // other than the homes' own
}

// surveyedHome does not keep a mapped table's footer, which would take 25 kB for each home.
type surveyedHome struct {
	Home
	project int64
	path    string
	columns []surveyedColumn
	// rows reads the footer again.
	rows func() (store.Rows, error)
	err  error
}

func (h *surveyedHome) isUsable() bool { return h.err == nil && h.Grid.Len > 0 }

type surveyedProject struct {
	id    int64
	grid  data.Grid
	homes []*surveyedHome
}

// surveyMapped looks at homes' tables in the mapped folder. The homes are in order of project.
func surveyMapped(ctx context.Context, workers int, folders store.Folders, listed []data.Household) (*survey, error) {
	homes := make([]*surveyedHome, len(listed))
	var shapes shapes
	err := parallel.ForEach(ctx, workers, len(listed), func(_, i int) error {
		h := &surveyedHome{Home: Home{ID: listed[i].ID, Corrections: listed[i].Corrections}, project: listed[i].Project}
		h.err = h.placeMapped(folders.For(listed[i]), &shapes)
		homes[i] = h
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newSurvey(homes), nil
}

// surveyStored looks at the homes in an output. With a step of zero, each home's is found from its stamps.
func surveyStored(ctx context.Context, workers int, units []store.Unit, step time.Duration) (*survey, error) {
	homes := make([]*surveyedHome, len(units))
	var shapes shapes
	err := parallel.ForEach(ctx, workers, len(units), func(_, i int) error {
		h := &surveyedHome{Home: Home{ID: units[i].Household}, project: units[i].Project}
		h.rows = func() (store.Rows, error) { return units[i].Rows, nil }
		h.err = h.place(units[i].Rows, step, &shapes)
		homes[i] = h
		return nil
	})
	if err != nil {
		return nil, err
	}
	return newSurvey(homes), nil
}

func (h *surveyedHome) placeMapped(folders store.Folders, shapes *shapes) error {
	h.Files = folders.HouseholdFiles(h.ID)
	h.rows = func() (store.Rows, error) { return store.OpenFiles(h.Files) }
	rows, err := h.rows()
	if err != nil {
		return err
	}
	if err := folders.CheckBatchSteps(h.ID); err != nil {
		return err
	}
	h.RemovedAtImport = rows.Removed()
	if err := h.place(rows, 0, shapes); err != nil {
		return err
	}
	h.Grid, err = correct.Grid(h.Stored, h.Corrections)
	return err
}

func (h *surveyedHome) place(rows store.Rows, step time.Duration, shapes *shapes) error {
	h.path = rows.Path()
	h.columns = shapes.of(rows)
	table, err := rows.OpenGrid(step)
	if err != nil {
		return err
	}
	defer table.Close()
	h.Grid = table.Grid
	h.Stored = table.Grid
	h.OnGrid = table.Source == nil
	return nil
}

func newSurvey(homes []*surveyedHome) *survey {
	s := &survey{homes: homes}
	var current *surveyedProject
	for _, h := range homes {
		if !h.isUsable() {
			continue
		}
		if current == nil || current.id != h.project {
			current = &surveyedProject{id: h.project}
			s.projects = append(s.projects, current)
		}
		current.homes = append(current.homes, h)
	}
	for _, project := range s.projects {
		project.findGrid()
	}
	s.uniteFields()
	return s
}

// findGrid takes the step that most homes have, and marks the others as bad.
func (p *surveyedProject) findGrid() {
	example := p.homeWithUsualStep()
	step := example.Grid.Step

	// From the middle out, so that it is the stray home that makes the span too long.
	byStart := slices.SortedFunc(slices.Values(p.homes), func(a, b *surveyedHome) int {
		return cmp.Compare(a.Grid.Start, b.Grid.Start)
	})
	middle := byStart[len(byStart)/2]
	for _, h := range slices.Concat([]*surveyedHome{middle}, p.homes) {
		if h.Grid.Len == 1 && h.Grid.Start.Floor(step) == h.Grid.Start {
			h.Grid.Step = step
			h.Stored.Step = step
		}
		if h.Grid.Step != step {
			h.err = fmt.Errorf("%s: its rows from %v on are %s apart, "+
				"but those of household %d in project %d are %s apart; a project has one step, "+
				"so give this home another %s in a review", h.path, h.Grid.Start, data.FormatDuration(h.Grid.Step),
				example.ID, p.id, data.FormatDuration(step), data.ProjectID)
			continue
		}
		wider, err := p.grid.Union(h.Grid)
		if err != nil {
			h.err = fmt.Errorf("%s: together with the rest of project %d, %w", h.path, p.id, err)
			continue
		}
		p.grid = wider
	}
}

func (p *surveyedProject) homeWithUsualStep() *surveyedHome {
	votes := map[time.Duration]int{}
	example := p.homes[0]
	for _, h := range p.homes {
		if h.Grid.Len == 1 {
			continue // a single row has no step of its own
		}
		votes[h.Grid.Step]++
		if example.Grid.Len == 1 || votes[h.Grid.Step] > votes[example.Grid.Step] {
			example = h
		}
	}
	return example
}

// meters returns those that the outputs have: the published thirteen, and an
// optional one if some home has it, or can get it by a swap.
func (s *survey) meters() []data.Meter {
	isStored := func(m data.Meter) bool {
		return slices.ContainsFunc(s.fields, func(f store.Field) bool { return f.Name == m.String() || f.Name == m.Diff() })
	}
	return slices.DeleteFunc(data.Meters(), func(m data.Meter) bool {
		swapsTo := func(c data.Correction) bool {
			at := slices.Index(c.Meters, m)
			return c.Verb == data.Swap && at >= 0 && isStored(c.Meters[at^1])
		}
		isSwappedTo := func(h *surveyedHome) bool { return slices.ContainsFunc(h.Corrections, swapsTo) }
		mayBeRepaired := m == data.ImportSingle && isStored(data.ExportSingle)
		return m.IsOptional() && !isStored(m) && !mayBeRepaired && !slices.ContainsFunc(s.homes, isSwappedTo)
	})
}

func (s *survey) isSound() bool {
	isBad := func(h *surveyedHome) bool { return h.err != nil }
	return len(s.problems) == 0 && !slices.ContainsFunc(s.homes, isBad)
}

// diagnose reads every table to its end, so that all bad ones are reported at once.
func (s *survey) diagnose(ctx context.Context, workers int) error {
	buffers := make([]store.Column, workers)
	faults := make([]error, len(s.homes))
	err := parallel.ForEach(ctx, workers, len(s.homes), func(worker, i int) error {
		h := s.homes[i]
		fault := h.err
		if fault == nil {
			fault = s.readAll(h, &buffers[worker])
		}
		faults[i] = fill.Blame(h.ID, fault)
		return nil
	})
	if err != nil {
		return err
	}
	return errors.Join(slices.Concat(faults, s.problems)...)
}

func (s *survey) readAll(h *surveyedHome, buffer *store.Column) error {
	rows, err := h.rows()
	if err != nil {
		return err
	}
	table, err := h.open(rows)
	if err != nil {
		return err
	}
	defer table.Close()
	for _, field := range s.fields {
		if data.IsKey(field.Name) || !table.Has(field.Name) {
			continue
		}
		if data.Describe(field.Name).OfMeter() && field.Kind == store.Float {
			_, err = table.ReadSeries(field.Name, buffer)
		} else {
			err = table.Read(field, buffer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
