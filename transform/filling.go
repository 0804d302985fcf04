package transform

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/analog"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Filling is a household's meters, all in memory at once. It reuses its memory for the next household.
type Filling struct {
	Household int64
	Grid      data.Grid
	// Series has no Original for a meter that is not loaded.
	Series [data.NumMeters]impute.Series

	delivered [data.NumMeters]delivered
	loaded    []data.Meter
	filler    analog.Filler
}

// borrow applies the analog method to meters that the ETD's has filled.
func (f *Filling) borrow(ctx context.Context, options Options, averages *ProjectAverages) error {
	var meters [data.NumMeters]analog.Meter
	for m, average := range averages {
		if f.Series[m].Original == nil {
			continue
		}
		meter := analog.Meter{Series: &f.Series[m], Impute: slices.Contains(options.Meters, data.Meter(m))}
		if d := &f.delivered[m]; meter.Impute {
			meter.Series = &d.counted
			meter.Spread = d.count.Spread
		}
		if average != nil && meter.Impute && average.grid.Len > 0 {
			meter.Homes = average.homes
			meter.Offset = average.grid.Row(f.Grid.Start)
			meter.Counted = average.counted[f.Household]
		}
		meters[m] = meter
	}
	if err := f.filler.Fill(ctx, options.Workers, f.Grid, meters); err != nil {
		return err
	}
	for m, meter := range meters {
		if meter.Impute {
			f.Series[m].Reread = f.delivered[m].count.Flag(meter.Series)
		}
	}
	return nil
}

// Doubt says why a meter that the analog method has filled cannot be understood without the user, or is nil.
func (f *Filling) Doubt(m data.Meter) error {
	if f.Series[m].Original == nil {
		return nil
	}
	return f.delivered[m].count.Doubt
}
