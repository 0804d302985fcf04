package analysis

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// fills draws the plausible fills of a variable that was just placed, on the rows of its values. They outlive the
// series. There are none if nothing is imputed, or if the imputed values were left out.
func (r *reader) fills(v data.Variable, s placed) plausible.Fills {
	if s.values == nil {
		return plausible.Fills{}
	}
	own := r.toFill(v, s.own).Draw(s.ownFirst, s.ownFirst+len(s.values)*s.ownRows)
	return own.Resampled(s.values, s.ownFirst, s.ownRows)
}

// totalRange is that of the sum of a variable's amounts in the period.
func (r *reader) totalRange(v data.Variable, own amounts) plausible.Range {
	from, to := r.inPeriod()
	total, unjudged := r.toFill(v, own).Total(own.all, from, to)
	if unjudged > 0 {
		return unknownRange
	}
	return total
}

// toFill is the series that plausible fills are drawn from.
func (r *reader) toFill(v data.Variable, own amounts) plausible.Series {
	// The counter fixes the total of a whole gap, and not of its part in the chosen times. So this has all times.
	if r.job.choosesTimes() && own.flags != nil {
		own.all = r.stored(v.Name)
		if r.err != nil {
			return plausible.Series{}
		}
		own.all = scaled(own.all, r.scale)
	}
	return plausible.Series{Grid: r.Grid, Values: own.all, Kinds: r.kinds(v, own), Seed: r.ID}
}

// kinds tells for each of the home's own rows how much is known of it. It is nil if no value is imputed.
func (r *reader) kinds(v data.Variable, own amounts) (kinds []plausible.Kind) {
	for row := range own.flags.between(0, r.Grid.Len) {
		if data.IsNull(own.all[row]) {
			continue
		}
		if kinds == nil {
			kinds = make([]plausible.Kind, r.Grid.Len)
		}
		kinds[row] = plausible.Closed
	}
	if kinds == nil {
		return nil
	}

	meters := []data.Meter{v.Meter}
	if v.Role == data.RoleDerived {
		meters = derive.Meters(v.Derived)
	}
	for _, m := range meters {
		if r.flagged(m) == nil {
			continue
		}
		types := r.stored(m.Columns().ImputeType)
		if r.err != nil {
			return nil
		}
		// The oldest codes do not tell whether readings vouch for a fill.
		hasOlderCodes := r.table.IsByteWide(m.Columns().ImputeType)
		for row := range r.flagged(m).between(0, r.Grid.Len) {
			if kinds[row] == plausible.Closed && (hasOlderCodes || data.Method(types[row]).IsEstimate()) {
				kinds[row] = plausible.Open
			}
		}
	}
	return kinds
}
