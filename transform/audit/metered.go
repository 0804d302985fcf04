package audit

import (
	"context"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/metered"
)

// Measures reports whether the view has the meters for a column. The formulas take an absent
// meter as 0, so a column may have values that say nothing, as that of a heat pump in a home without one.
func (v *View) Measures(ctx context.Context, name string) (bool, error) {
	if !v.Has(name) {
		return false, nil
	}
	// The values come first, since a preview of them assesses the home on the way.
	values, err := v.Series(ctx, name)
	if err != nil || len(data.SkipNulls(values)) == 0 {
		return false, err
	}
	variable := data.Describe(name)
	if !v.OfProject && (variable.OfMeter() || variable.Role == data.RoleDerived) {
		quality, err := v.audit.assess(ctx, v.ID)
		if ctx.Err() != nil {
			return false, ctx.Err()
		}
		// A folder without imputed homes cannot be assessed, and there the values have to tell.
		if err == nil && !metered.Alone(quality, variable) {
			return false, nil
		}
	}
	return true, nil
}
