package audit

import (
	"context"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/derive"
	"github.com/etd-explorer/etd/transform/impute"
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
	var means [data.NumDerived]resample.Mean
	for d := range means {
		means[d].Reset(grid.Len)
	}
	averages := query.NewCache(math.MaxInt)
	present := make([]int64, grid.Len)
	for _, household := range households {
		selection, err := a.Select(query.Mapped, household.ID)
		if err != nil {
			return figures, err
		}
		offset, h := grid.Row(selection.Grid.Start), &home{preview: preview{planned, averages}}
		if selection.Grid.Step != grid.Step || offset < 0 || offset+selection.Grid.Len > grid.Len {
			continue // a run would refuse this table
		}
		if h.frame, err = selection.Open(); err != nil {
			return figures, err
		}
		columns, err := h.derived(ctx)
		if h.frame.Close(); err != nil {
			return figures, err
		}
		for d, column := range columns {
			means[d].Add(offset, column)
		}
		for row := range selection.Grid.Len {
			present[offset+row]++
		}
	}
	for d := range means {
		values := means[d].Quorate(nil, present)
		if sum, count := data.Sum(values); count > 0 {
			figures.Totals[d] = sum
		}
		if _, high := data.Extremes(values); data.Derived(d) == data.ImportTotal {
			figures.Peak, figures.PeakAt = high/grid.Step.Hours(), grid.At(slices.Index(values, high))
		}
	}
	return figures, nil
}

// derived computes the eight derived columns from the household's meters.
func (h *home) derived(ctx context.Context) (columns [data.NumDerived][]float64, err error) {
	var diffs [data.NumMeters][]float64
	for _, m := range data.ElectricMeters() {
		filled, err := h.meter(ctx, m)
		if err != nil {
			return columns, err
		}
		if !impute.Absent(filled.Readings, filled.Original) {
			diffs[m] = filled.Filled
		}
	}
	for d := range columns {
		columns[d] = make([]float64, h.frame.Grid.Len)
	}
	derive.Bind(diffs, columns).Compute(0, h.frame.Grid.Len)
	return columns, nil
}
