package audit

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/correct"
)

// correctionRules say what each verb has done to a row.
var correctionRules = map[data.Verb]string{
	data.Blank:    "A correction makes this a gap, whose readings vouch for nothing.",
	data.LeaveOut: "A correction leaves this row out, and it is not filled.",
	data.Replaced: "A correction says that a new meter starts here.",
	data.Swap:     "A correction takes this row from another meter.",
	data.Shift:    "A correction has moved this row from another stamp.",
	data.Scale:    "A correction has multiplied this row.",
	data.Trust:    "A correction says that this row is true, so no rule changes it.",
}

// explainCorrections adds the corrections and the open findings that touch a home's row.
func (v *View) explainCorrections(ctx context.Context, e *Explanation, name string, row int) error {
	meters := v.metersBehind(name)
	if v.OfProject || v.audit.Index == nil || meters == nil {
		return nil
	}
	corrected, corrections, err := v.audit.Corrected(ctx, v.ID)
	if err != nil {
		return ctx.Err() // the outputs can be explained without their inputs
	}
	from, to := v.rowsBehind(row, corrected.Grid)
	// Outputs that are out of date do not have today's corrections.
	if v.Preview || !v.audit.Status.CorrectedHomes[v.ID] {
		v.explainMarks(e, corrections, meters, corrected.Grid, from, to)
	}

	findings, err := v.audit.find(ctx)
	if err != nil {
		return err
	}
	period := data.Period{First: corrected.Grid.At(from), Last: corrected.Grid.At(to - 1)}
	for _, f := range findings.byHome[v.ID] {
		if f.State != transform.Mended && f.Overlaps(period) && slices.ContainsFunc(meters, f.IsAbout) {
			e.fact(f.Standing()+" fault", "%s", f.Why)
		}
	}
	return nil
}

func (v *View) explainMarks(
	e *Explanation, corrections []data.Correction, meters []data.Meter, grid data.Grid, from, to int,
) {
	var told []*data.Correction
	for _, m := range meters {
		for _, mark := range correct.Marks(corrections, m, grid) {
			if mark.From >= to || mark.To <= from || slices.Contains(told, mark.Correction) {
				continue
			}
			told = append(told, mark.Correction)
			e.Rule = correctionRules[mark.Verb] + " " + e.Rule
			switch {
			case mark.IsRepair:
				e.fact("repair", "%v", mark.Correction)
			case mark.Note != "":
				e.fact("correction", "%v # %s", mark.Correction, mark.Note)
			default:
				e.fact("correction", "%v", mark.Correction)
			}
		}
	}
	if len(told) > 0 && len(meters) == 1 && to == from+1 {
		delivered := v.audit.deliveredDiffs(v.ID, meters[0])
		e.amount("as delivered", delivered.On(data.Grid{Start: grid.At(from), Step: grid.Step, Len: 1})[0], meters[0].Unit())
	}
}

// deliveredDiffs returns a meter's as the mapped folder has them, by their stamps. It is empty without that folder.
func (a *Audit) deliveredDiffs(id int64, m data.Meter) frame.Series {
	mapped, err := a.openView(query.Mapped, id)
	if err != nil {
		return frame.Series{}
	}
	diffs, err := mapped.Series(context.Background(), m.Diff())
	if err != nil {
		return frame.Series{}
	}
	return frame.Series{Values: diffs, Grid: mapped.Grid}
}
