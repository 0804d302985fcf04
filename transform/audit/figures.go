package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/resample"
)

// Figures are a project's headline numbers, as its table at its own step would give them.
type Figures struct {
	Homes int
	// Peak is the highest mean import of a home, in kW. Totals sum the means, in kWh per home.
	// Each is null if no row has a value.
	Peak   float64
	PeakAt data.Stamp
	Totals [data.NumDerived]float64
}

// Figures previews a project that is made of some households, included or not.
func (a *Audit) Figures(ctx context.Context, households []data.Household) (Figures, error) {
	figures := Figures{Homes: len(households), Peak: data.Null()}
	data.Fill(figures.Totals[:], data.Null())
	planned, err := transform.NewPreview(ctx, a.Options, households)
	grid := planned.Grid()
	if err != nil || grid.Len == 0 {
		return figures, err
	}
	means, err := a.projectMeans(preview{planned, a.Options.Method, query.NewCache(previewBytes + data.NumMeters*(12+filledBytes)*grid.Len)}, households, true, func(h *home) ([][]float64, error) {
		columns, err := h.derived(ctx)
		return columns[:], err
	})
	for d, values := range means {
		if sum, count := data.Sum(values); count > 0 {
			figures.Totals[d] = sum
		}
		if _, high := data.Extremes(values); data.Derived(d) == data.ImportTotal {
			figures.Peak, figures.PeakAt = high/grid.Step.Hours(), grid.At(slices.Index(values, high)-1)
		}
	}
	return figures, err
}

// projectMeans averages some columns of previewed households on the project's
// grid. With quorate set, a row needs 60% of its households, as in the project tables.
func (a *Audit) projectMeans(p preview, households []data.Household, quorate bool, columnsOf func(*home) ([][]float64, error)) ([][]float64, error) {
	grid := p.Grid()
	var means []resample.Mean
	present := make([]int64, grid.Len)
	for _, household := range households {
		selection, err := a.Select(query.Mapped, household.ID)
		if err != nil {
			return nil, err
		}
		offset, h := grid.Row(selection.Grid.Start), &home{id: household.ID, preview: p}
		if selection.Grid.Step != grid.Step || offset < 0 || offset+selection.Grid.Len > grid.Len {
			continue // a run would refuse this table
		}
		if h.frame, err = selection.Open(); err != nil {
			return nil, err
		}
		columns, err := columnsOf(h)
		if h.frame.Close(); err != nil {
			return nil, err
		}
		for i, column := range columns {
			if i == len(means) {
				means = append(means, resample.Mean{})
				means[i].Reset(grid.Len)
			}
			means[i].Add(offset, column)
		}
		for row := 0; row < selection.Grid.Len && quorate; row++ {
			present[offset+row]++
		}
	}
	values := make([][]float64, len(means))
	for i := range means {
		values[i] = means[i].Quorate(nil, present)
	}
	return values, nil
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

func (v *View) previewMean(ctx context.Context, variable data.Variable) ([]float64, error) {
	type meanKey struct {
		project int64
		derived bool
		meter   data.Meter
	}
	a, derived := v.audit, variable.Role == data.RoleDerived
	means, err := query.Cached(a.Cache, meanKey{v.ID, derived, variable.Meter}, func() ([][]float64, int, error) {
		p, err := a.preview(ctx, v.ID)
		if err != nil {
			return nil, 0, err
		}
		means, err := a.projectMeans(p, a.included[v.ID], derived, func(h *home) ([][]float64, error) {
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
		return means, 8 * len(means) * v.Grid.Len, err
	})
	if err != nil || len(means) == 0 {
		return data.Nulls(v.Grid.Len), err
	}
	return means[variable.Derived], nil
}
