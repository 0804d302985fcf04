package engine

import (
	"context"
	"errors"
	"runtime"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/settings"
)

// Preview fills a project's homes in memory, exactly as a run would, and writes nothing.
// It is safe for concurrent use.
type Preview struct {
	rules   fill.Rules
	project fill.Project
	meters  []data.Meter
}

// NewPreview plans one project from its included homes, whose corrections have their repairs. Those with a bad
// table are passed over here, and give their error when they are opened.
func NewPreview(
	ctx context.Context, folders store.Folders, chosen settings.Settings, included []data.Household,
) (*Preview, error) {
	p := &Preview{rules: chosen.Rules(runtime.GOMAXPROCS(0))}
	survey, err := surveyMapped(ctx, p.rules.Workers, folders, included)
	if err != nil || len(survey.projects) == 0 {
		return p, err
	}
	project := survey.projects[0]
	p.meters = survey.meters()
	p.project.Grid = project.grid
	for _, h := range project.homes {
		if h.err != nil {
			continue
		}
		rows, err := h.rows()
		if err != nil {
			return nil, err
		}
		open := func() (correct.Table, error) { return h.open(rows) }
		p.project.Homes = append(p.project.Homes, fill.Member{ID: h.ID, Open: open})
	}
	return p, nil
}

// Grid spans the project's included homes. It is empty if there are none.
func (p *Preview) Grid() data.Grid { return p.project.Grid }

// Meters returns those that the project's outputs would have.
func (p *Preview) Meters() []data.Meter { return p.meters }

// Hiding returns the preview with gaps in some rows of the homes' own
// grids. Neither the averages nor the fills see what was there.
func (p *Preview) Hiding(rows fill.Hidden) *Preview {
	hiding := *p
	hiding.project.Hidden = rows
	return &hiding
}

// Average reads one meter of every home, on one core. A home whose table turns out to be bad is passed over.
func (p *Preview) Average(ctx context.Context, m data.Meter) (*fill.Average, error) {
	project := p.project
	rules := p.rules
	rules.Workers = 1
	var averager fill.Averager
	for {
		averages, err := averager.Average(ctx, project, []data.Meter{m}, rules, nil)
		if err == nil {
			return averages[m], nil
		}
		bad, isBadTable := errors.AsType[*fill.HomeError](err)
		if !isBadTable || errors.Is(err, store.ErrChanged) {
			return nil, err
		}
		project.Homes = slices.DeleteFunc(slices.Clone(project.Homes), func(h fill.Member) bool { return h.ID == bad.ID })
	}
}

// Load reads some meters of a home's table in the mapped folder. The home need not be included.
func (p *Preview) Load(
	ctx context.Context, home *fill.Home, id int64, table correct.Table, meters []data.Meter,
) error {
	home.Open(id, table, meters, p.rules)
	return home.Read(ctx)
}

// Fill imputes the meters that were loaded. A meter that the settings leave out keeps its Diffs.
func (p *Preview) Fill(ctx context.Context, home *fill.Home, method fill.Method, averages *fill.Averages) error {
	return home.Fill(ctx, fill.Request{Method: method, Averages: averages, Hidden: p.project.Hidden})
}
