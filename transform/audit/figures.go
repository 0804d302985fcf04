package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// Figures are a project's headline numbers, as the analyses would give them.
type Figures struct {
	Homes int
	// Peak is the highest mean import of a home, in kW, in the step from PeakAt on. Totals sum the
	// means, in kWh per home. Each is null if no row has a value.
	Peak   float64
	PeakAt data.Stamp
	Totals [data.NumDerived]float64
	// PeakImputed is the share of the peak that is.
	PeakImputed float64
	// Counted is how many of the homes each total is of.
	Counted [data.NumDerived]int
}

// Figures previews a project that is made of some households, included or not.
func (a *Audit) Figures(ctx context.Context, households []data.Household) (Figures, error) {
	figures := Figures{Homes: len(households), Peak: data.Null(), PeakImputed: data.Null()}
	data.Fill(figures.Totals[:], data.Null())
	planned, err := transform.NewPreview(ctx, a.Options, households)
	grid := planned.Grid()
	if err != nil || grid.Len == 0 {
		return figures, err
	}
	p := preview{planned, a.Options.Method, query.NewCache(previewBytes + averagesBytes*grid.Len), query.NewCache(0)}
	imputed := make([]float64, grid.Len) // kWh of import, over all homes
	gathered, err := a.gather(p, households, derivedVariables(), func(h *home) ([][]float64, error) {
		columns, err := h.derived(ctx)
		if err != nil {
			return nil, err
		}
		return columns[:], h.addImputedImport(ctx, imputed[grid.Row(h.frame.Grid.Start):], columns[data.ImportTotal])
	})
	if err != nil {
		return figures, err
	}
	for d, g := range gathered {
		mean := g.mean()
		sum, count := data.Sum(mean.values)
		if count == 0 {
			continue
		}
		figures.Totals[d] = sum
		figures.Counted[d] = len(mean.homes)
		if data.Derived(d) == data.ImportTotal {
			_, high := data.Extremes(mean.values)
			row := slices.Index(mean.values, high)
			figures.Peak = high / grid.Step.Hours()
			figures.PeakAt = grid.At(row - 1)
			figures.PeakImputed = imputed[row] / (high * float64(g.group.Counts()[row]))
		}
	}
	return figures, nil
}

func (h *home) addImputedImport(ctx context.Context, sums, imported []float64) error {
	covered, err := coverOnce(derive.Meters(data.ImportTotal), func(m data.Meter) (*coverage.Coverage, error) {
		if !h.frame.Has(m.String()) && !h.frame.Has(m.Diff()) {
			return &coverage.Coverage{Absent: true}, nil
		}
		filled, err := h.meter(ctx, m)
		if err != nil {
			return nil, err
		}
		return new(coverage.Cover(filled.Series, filled.Gaps, filled.Grid, false)), nil
	})
	if err != nil {
		return err
	}
	for _, stretch := range covered.Stretches {
		for row := stretch.From; row < stretch.To; row++ {
			if !data.IsNull(imported[row]) {
				sums[row] += imported[row]
			}
		}
	}
	return nil
}

func derivedVariables() (variables []data.Variable) {
	for d := range data.Derived(data.NumDerived) {
		variables = append(variables, data.Describe(d.String()))
	}
	return variables
}

// gather previews some households, of which columnsOf gives a column for each variable.
func (a *Audit) gather(p preview, households []data.Household, variables []data.Variable,
	columnsOf func(*home) ([][]float64, error)) ([]*gathering, error) {
	grid := p.Grid()
	meters := data.Meters()
	if len(variables) == 1 {
		meters = metersToKnow(variables[0])
	}
	var ids []int64
	var tables []*query.Selection
	var group []equipment
	for _, household := range households {
		table, err := a.Select(query.Mapped, household.ID)
		if err != nil {
			return nil, err
		}
		if table.Grid.Step != grid.Step || table.Grid.Start < grid.Start || table.Grid.Last() > grid.Last() {
			continue // a run would refuse this table
		}
		own, err := equipmentOf(table, meters)
		if err != nil {
			return nil, err
		}
		ids = append(ids, household.ID)
		tables = append(tables, table)
		group = append(group, own)
	}
	gathered := make([]*gathering, len(variables))
	metered := make([][]bool, len(variables))
	for i, variable := range variables {
		gathered[i] = newGathering(grid)
		metered[i] = meteredAmong(variable, group)
	}
	for at, table := range tables {
		frame, err := table.Open()
		if err != nil {
			return nil, err
		}
		columns, err := columnsOf(&home{id: ids[at], frame: frame, preview: p})
		frame.Close()
		if err != nil {
			return nil, err
		}
		for i, column := range columns {
			if metered[i][at] {
				gathered[i].add(ids[at], Series{column, table.Grid}, 1)
			}
		}
	}
	return gathered, nil
}

// previewProject is the mean of the filled Diffs, and of the derived columns too.
func (a *Audit) previewProject(ctx context.Context, project int64) (*View, error) {
	p, err := a.preview(ctx, project)
	if err != nil {
		return nil, err
	}
	if p.Grid().Len == 0 {
		return nil, fmt.Errorf("project %d has no included household that can be read", project)
	}
	v := &View{Table: data.AggregatedDiff, ID: project, OfProject: true, Preview: true, Grid: p.Grid(), audit: a}
	for _, m := range p.Meters() {
		v.Fields = append(v.Fields, store.Field{Name: m.Diff(), Kind: store.Float})
	}
	for d := range data.Derived(data.NumDerived) {
		v.Fields = append(v.Fields, store.Field{Name: d.String(), Kind: store.Float})
	}
	return v, nil
}

// previewMean works out all derived columns at once, since each needs most of the meters filled.
func (v *View) previewMean(ctx context.Context, variable data.Variable) (projectMean, error) {
	type meanKey struct {
		project int64
		derived bool
		meter   data.Meter
	}
	a := v.audit
	derived := variable.Role == data.RoleDerived
	means, err := query.Cached(a.Cache, meanKey{v.ID, derived, variable.Meter}, func() ([]projectMean, int, error) {
		p, err := a.preview(ctx, v.ID)
		if err != nil {
			return nil, 0, err
		}
		variables := []data.Variable{variable}
		if derived {
			variables = derivedVariables()
		}
		gathered, err := a.gather(p, a.included[v.ID], variables, func(h *home) ([][]float64, error) {
			if derived {
				columns, err := h.derived(ctx)
				return columns[:], err
			}
			filled, err := h.meter(ctx, variable.Meter)
			if err != nil {
				return nil, err
			}
			return [][]float64{filled.Filled}, nil
		})
		var means []projectMean
		for _, g := range gathered {
			means = append(means, g.mean())
		}
		return means, 8 * len(means) * v.Grid.Len, err
	})
	if err != nil {
		return projectMean{}, err
	}
	return means[variable.Derived], nil
}
