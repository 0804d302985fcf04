package audit

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/analog"
	"github.com/etd-explorer/etd/transform/internal/counter"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// explainMeter is for a column of a home's imputed meter.
func (v *View) explainMeter(ctx context.Context, e *Explanation, variable data.Variable, row int) error {
	filled, err := v.meter(ctx, variable.Meter)
	if err != nil {
		return err
	}
	row = filled.grid.Row(v.Grid.At(row))
	gap, inGap := filled.gapAt(row)
	switch {
	case row < 0 || row >= filled.grid.Len:
		e.Rule = "The imputed table has no such row."
	case impute.Absent(filled.Readings, filled.Original):
		e.Rule = "This home has no such meter. Formulas count it as 0."
	case inGap:
		filled.explainGap(e, gap, row)
	default:
		e.Rule = measuredRule(filled.Methods[row], filled.Filled[row])
		filled.explainReading(e, "reading before", row-1)
		filled.explainReading(e, "reading", row)
		e.amount("project average", filled.Average[row], variable.Meter.Unit())
	}
	if inGap {
		v.explainBlanking(e, filled, gap)
	}
	if variable.Role == data.RoleReading {
		e.Rule = "The running sum of the filled Diffs, from 0. This step: " + e.Rule
	}
	return nil
}

func (f *filledMeter) explainReading(e *Explanation, name string, row int) {
	if row >= 0 {
		e.fact(name, "%s at %v", withUnit(f.Readings[row], f.meter.Unit()), e.wall.Text(f.grid.At(row)))
	}
}

func (f *filledMeter) explainGap(e *Explanation, gap impute.Gap, row int) {
	unit := f.meter.Unit()
	method := f.Methods[row]
	e.Rule = f.gapRule(gap, row)
	if method&data.Untrue != 0 && f.IsImputed(row) {
		e.Rule = "The readings here cannot be true, so these rows count as a gap. " + e.Rule
	}
	if method != 0 {
		e.fact("method", "%v", method)
	}
	e.amount("Diff before", f.Original[row], unit)
	if gap.IsSpread() {
		return
	}

	from := e.wall.Text(f.grid.At(gap.From))
	e.fact("gap", "%s (%s) from %s", f.lengthOf(gap.Rows()), data.Count(gap.Rows(), "row"), from)
	f.explainReading(e, "reading before", gap.From-1)
	f.explainReading(e, "reading after", gap.To-1)
	e.fact("meter jump", "%s; filled in %s", withUnit(gap.Jump, unit), withUnit(gap.Filled, unit))
	e.fact("project average", "%s here, %s over the gap", withUnit(f.Average[row], unit), withUnit(gap.Expected, unit))
	if scale := gap.Scale(); !data.IsNull(scale) {
		e.fact("scale", "%s × the average", data.Amount(scale))
	}
	e.fact("limit", "%s per step", withUnit(f.Limit, unit))
}

func (f *filledMeter) lengthOf(rows int) string {
	return data.FormatDuration(time.Duration(rows) * f.grid.Step)
}

func measuredRule(method data.Method, diff float64) string {
	switch {
	case method&data.Standby != 0:
		return "Measured just below zero, as a device on standby can be, which counts as 0."
	case method&data.Converted != 0:
		return "Measured, and converted: the readings are in another unit here, or the counter passed its highest value."
	case diff < 0:
		return "Measured: the meter ran back, as it does when a heat pump takes heat to defrost."
	}
	return "Measured: the rise of the meter since the row before."
}

// publishedRules tells how the published method fills each kind of gap.
var publishedRules = map[data.Method]string{
	data.NegativeJump: "The meter reads lower after the gap than before it, as when it is replaced. " +
		"What was used meanwhile is unknown, and the gap gets zeros.",
	data.ZeroJump:     "The meter reads the same after the gap as before it, so nothing was used.",
	data.LinearFill:   "The meter's jump is spread evenly, because the project's average gives no shape for this gap.",
	data.ScaledFill:   "The meter's jump is spread over the gap in the shape of the project's average.",
	data.ZeroStart:    "There is no reading before the gap, and the one after it is 0, so nothing was used.",
	data.AverageStart: "There is no reading before the gap, so it takes the project's average.",
	data.AverageEnd: "No reading closes the gap, so it takes the project's average, " +
		"scaled by how this home compares with its project.",
}

func (f *filledMeter) gapRule(gap impute.Gap, row int) string {
	method := f.Methods[row] &^ data.ByCorrection
	rule, known := publishedRules[method&^(data.LimitAdjusted|data.Mended)]
	switch {
	case data.IsNull(f.Filled[row]) && method&data.Untrue != 0:
		return "Missing: the readings cannot be true, and there is no project average to take."
	case data.IsNull(f.Filled[row]) && data.IsNull(f.Original[row]):
		return "Missing: no readings vouch for this row, and there is no project average to take."
	case data.IsNull(f.Filled[row]):
		return "Missing: the delivered Diff cannot be true, and there is no project average to replace it."
	case method == 0:
		return "Filled by another program, which recorded no method."
	case method&^data.Reread == data.CaughtUp:
		return "One rise held more than its own step could, so it is shared evenly with the steps before it."
	case method&data.Analog != 0 && analog.IsInterpolated(f.gaps, row, f.grid):
		return interpolatedRule(method)
	case method&(data.Analog|data.Spread) != 0:
		return analogRule(gap, method)
	case method&^data.Mended == data.LimitAdjusted && gap.Jump < 0:
		return "The meter fell, which cannot be true. The project's average takes the Diff's place."
	case method&^data.Mended == data.LimitAdjusted:
		return "The meter rose by more than the limit allows. The project's average takes the jump's place."
	case !known:
		return fmt.Sprintf("Imputed by another version of etdtransform (%v).", method)
	case gap.Stuck:
		return "The meter repeated its reading and then caught up, so those rows count as one gap. " + rule
	case method&data.LimitAdjusted != 0:
		return rule + " Rows that would pass the limit are capped."
	}
	return rule
}

func interpolatedRule(method data.Method) string {
	shape := "a shape that joins the levels on either side"
	if method&data.ScaledFill != 0 {
		shape = "the neighbours' shape"
	}
	return "This meter often loses a reading, and too little is whole here to borrow from. " +
		"The gap keeps the meter's jump, in " + shape + ", as far as the home's other meters allow. " +
		"In which step the energy was used is a guess."
}

func analogRule(gap impute.Gap, method data.Method) string {
	const borrowed = "The values are borrowed from this home's own history at like times, " +
		"and fitted to its other meters and its neighbours. How high they go is realistic; in which step is a guess."
	const estimated = " The amount is estimated from the home's nearest days, its other meters and its neighbours. "
	switch {
	case method&data.NoPanels == data.NoPanels:
		return "The home imports all through this gap, as it does not while its panels work, so it made nothing."
	case gap.IsSpread():
		return "The meter updates seldom or counts in large units, " +
			"so each rise is spread over the time that it is for: " +
			"evenly, unless the dark or the home's other meters rule that out."
	case method&data.Analog == 0:
		return "The meter repeats its reading between updates, and some were lost. Their jump is spread over that time."
	case gap.Stuck:
		return "The meter showed no rise and then caught up, so those rows count as one gap, " +
			"which keeps that jump. " + borrowed
	case gap.Closed():
		return "The gap keeps the meter's jump. " + borrowed
	case gap.Jump < 0:
		return "The meter reads lower after the gap than before it, as when it is replaced." + estimated + borrowed
	case gap.Rejected():
		return "The meter rose by more than the limit allows, so that jump is dropped." + estimated + borrowed
	}
	return "No two readings enclose the gap." + estimated + borrowed
}

// explainBlanking adds the cause of a gap that blanking made.
func (v *View) explainBlanking(e *Explanation, f *filledMeter, gap impute.Gap) {
	readings, stretches := v.audit.blanked(v.ID, f)
	at := slices.IndexFunc(stretches, func(s impute.Blanked) bool { return s.From < gap.To && s.To > gap.From })
	if at < 0 {
		return
	}
	s := stretches[at]
	e.Rule = fmt.Sprintf("The meter %v, so its readings were blanked. %s", s.Fault, e.Rule)
	e.fact("blanked", "%s from %v, where it read %s",
		f.lengthOf(s.To-s.From), e.wall.Text(f.grid.At(s.From)), withUnit(readings[s.From], f.meter.Unit()))
}

// blanked returns a meter's readings as the mapped folder has them, and those
// that combine blanks. The outputs keep no trace of them, so without that folder there are none.
func (a *Audit) blanked(id int64, f *filledMeter) (readings []float64, stretches []impute.Blanked) {
	mapped, err := a.Select(query.Mapped, id)
	if err != nil || mapped.Has(f.meter.Diff()) || mapped.Grid != f.grid {
		return nil, nil
	}
	if readings, err = mapped.Series(f.meter.String()); err != nil {
		return nil, nil
	}
	method := transform.ETD
	if f.IsCounted {
		method = transform.Analog
	}
	meter := counter.Meter{Meter: f.meter, Grid: f.grid, Limit: a.Options.Limits.PerStep(f.meter, f.grid.Step)}
	return readings, method.Blank(meter, slices.Clone(readings), make([]float64, len(readings)))
}
