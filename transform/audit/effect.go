package audit

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// Figures are a project's headline numbers, as the analyses would give them. A number is null if no row has a value.
type Figures struct {
	Homes int
	// Peak is the highest mean import of a home, in kW, in the step from PeakAt on.
	// PeakImputed is the share of it that comes from imputed values.
	Peak        float64
	PeakAt      data.Stamp
	PeakImputed float64
	// Totals sum the means, in kWh per home, and Counted is how many of the homes each is of.
	Totals  [data.NumDerived]float64
	Counted [data.NumDerived]int
}

// Effect previews a home's project as it is now, and as it would be if the home's status were reversed.
func (a *Audit) Effect(ctx context.Context, h data.Household) (before, after Figures, err error) {
	now := a.included[h.Project]
	reversed := slices.DeleteFunc(slices.Clone(now), func(other data.Household) bool { return other.ID == h.ID })
	if h.Status != data.Included {
		reversed = append(reversed, h)
	}
	if before, err = a.figures(ctx, now); err != nil {
		return before, after, err
	}
	after, err = a.figures(ctx, reversed)
	return before, after, err
}

// figures previews a project that is made of some homes, included or not.
func (a *Audit) figures(ctx context.Context, homes []data.Household) (Figures, error) {
	figures := Figures{Homes: len(homes), Peak: data.Null(), PeakImputed: data.Null()}
	data.Fill(figures.Totals[:], data.Null())
	p, err := a.previewOf(ctx, homes)
	if err != nil {
		return figures, err
	}
	grid := p.Grid()
	if grid.Len == 0 {
		return figures, nil
	}

	means := make([]*group.Mean, data.NumDerived)
	for d := range means {
		means[d] = group.NewMean(grid)
	}
	imports := means[data.ImportTotal]
	err = a.gather(ctx, p, homes, derivedVariables(), means, func(h *home) ([][]float64, error) {
		columns, err := h.derived(ctx)
		if err != nil {
			return nil, err
		}
		return columns, h.addImputedImport(ctx, imports, grid, columns[data.ImportTotal])
	})
	if err != nil {
		return figures, err
	}

	for d, sums := range means {
		mean := projectMeanOf(sums)
		total, count := data.Sum(mean.values)
		if count == 0 {
			continue
		}
		figures.Totals[d] = total
		figures.Counted[d] = len(mean.homes)
		if sums == imports {
			_, high := data.Extremes(mean.values)
			row := slices.Index(mean.values, high)
			figures.Peak = high / grid.Step.Hours()
			figures.PeakAt = grid.At(row - 1)
			figures.PeakImputed = imports.Imputed(row) / high
		}
	}
	return figures, nil
}

// addImputedImport tells a mean, which is on a grid, which part of the home's import was not measured.
func (h *home) addImputedImport(ctx context.Context, mean *group.Mean, grid data.Grid, imported []float64) error {
	covered, err := coverOnce(derive.Meters(data.ImportTotal), func(m data.Meter) (*Coverage, error) {
		if !h.has(m) {
			return &Coverage{Absent: true}, nil
		}
		filled, err := h.meter(ctx, m)
		if err != nil {
			return nil, err
		}
		return new(coverage.Cover(filled.Series, filled.gaps, filled.grid, false)), nil
	})
	if err != nil {
		return err
	}
	offset := grid.Row(h.table.Grid.Start)
	for _, stretch := range covered.Stretches {
		for row := int(stretch.From); row < int(stretch.To); row++ {
			if !data.IsNull(imported[row]) {
				mean.AddImputed(offset+row, imported[row])
			}
		}
	}
	return nil
}
