package analysis

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// runFirst ends an error about outputs that cannot give the answer.
const runFirst = "run the pipeline first ('etd run' with the same settings, or r in the explorer)"

// ErrOtherSettings is in the error of every analysis if the outputs were made with other settings than are chosen.
var ErrOtherSettings = errors.New(runFirst)

// checkSettings reports outputs that were made with other settings than someone has chosen.
// A default that has changed is nobody's choice, so earlier outputs still answer.
func checkSettings(a *audit.Audit) error {
	if !a.Has(data.Calculated) {
		return nil
	}
	if stored := a.Status.Methods[data.Calculated]; a.Options.ChoosesMethod() && stored != a.Options.Method {
		return fmt.Errorf("the outputs were filled by %s, and method %s is chosen; %w",
			stored.Describe(), a.Options.Method, ErrOtherSettings)
	}
	if isOutOfDate(a) && a.Status.Superseded != "" {
		return fmt.Errorf("%s since the outputs were made; %w", a.Status.Superseded, ErrOtherSettings)
	}
	return nil
}

func isOutOfDate(a *audit.Audit) bool { return a.Status.Tables[data.Calculated] == transform.OutOfDate }

// checkComplete reports included homes whose rows the outputs lack, which are nil among the homes,
// and those whose data has changed since. An answer without that data would be to another question.
func (j *job) checkComplete(cohort []data.Household, homes []*home) error {
	differs := make([]bool, len(homes))
	err := parallel.Each(j.ctx, len(homes), func(i int) error {
		h := homes[i]
		if h != nil && h.Status == data.Included && j.OutOfDate && j.audit.Status.ChangedHomes[h.ID] {
			differs[i] = j.differsFromMapped(h)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var lacking, changed, corrected []int64
	for i, h := range cohort {
		if h.Status == data.Included && homes[i] == nil {
			lacking = append(lacking, h.ID)
		}
		if homes[i] != nil && j.audit.Status.CorrectedHomes[h.ID] && j.OutOfDate {
			corrected = append(corrected, h.ID)
		}
		if differs[i] {
			changed = append(changed, h.ID)
		}
	}
	switch {
	case len(changed) > 0:
		return fmt.Errorf("the mapped folder has other data than the outputs for %s; %s", nameHomes(changed), runFirst)
	case len(corrected) > 0:
		return fmt.Errorf("the outputs lack the latest corrections of %s; %s", nameHomes(corrected), runFirst)
	case len(lacking) > 0 && j.OutOfDate:
		return fmt.Errorf("the outputs lack %s, now included; %s", nameHomes(lacking), runFirst)
	case len(lacking) > 0:
		j.note("included, but not in the outputs: %s", nameHomes(lacking))
	}
	return nil
}

// differsFromMapped compares the dates and the values in the period, since a table that has changed
// elsewhere leaves the answer as it is. The outputs can do without a table that is gone or damaged.
func (j *job) differsFromMapped(h *home) bool {
	mapped, _, err := j.audit.Corrected(j.ctx, h.ID)
	if err != nil {
		return false
	}
	if j.span(mapped.Grid) != j.span(h.Grid) || mapped.Grid.Step != h.Grid.Step {
		return true
	}
	return slices.ContainsFunc(data.Meters(), func(m data.Meter) bool { return j.meterDiffers(h, mapped, m) })
}

// meterDiffers compares what a meter delivers now with what the outputs kept of its delivery.
func (j *job) meterDiffers(h *home, mapped *query.Selection, m data.Meter) bool {
	delivered := m.String()
	kept := m.Columns().Original
	if mapped.Rows.AllNull(delivered) {
		delivered = m.Diff()
		kept = m.Columns().OldDiff
	}
	if mapped.AllNull(delivered) || !h.Has(kept) {
		return false
	}
	now, nowErr := mapped.Series(delivered)
	before, beforeErr := h.Series(kept)
	if nowErr != nil || beforeErr != nil {
		return false
	}
	now = frame.Series{Values: now, Grid: mapped.Grid}.On(h.Grid)
	from, to := j.Period.Rows(h.Grid)
	for row := from; row < to; row++ {
		// A run may have blanked a value, and a null differs from nothing.
		if math.Abs(now[row]-before[row]) > data.Epsilon {
			return true
		}
	}
	return false
}
