package analysis

import (
	"fmt"
	"math"
	"os"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// runFirst ends an error about outputs that cannot give the answer.
const runFirst = "run the pipeline first ('etd run' with the same settings, or r in the explorer)"

// CheckSettings reports outputs that were made with other settings than someone has chosen.
// A default that has changed is nobody's choice, so earlier outputs still answer.
func CheckSettings(a *audit.Audit) error {
	if !a.Has(data.Calculated) {
		return nil
	}
	if stored := a.Status.Methods[data.Calculated]; a.Options.ChoosesMethod() && stored != a.Options.Method {
		return fmt.Errorf("the outputs were filled by %s, and method %s is chosen; %s",
			DescribeMethod(stored), a.Options.Method, runFirst)
	}
	if isOutOfDate(a) && a.Status.Superseded != "" {
		return fmt.Errorf("%s since the outputs were made; %s", a.Status.Superseded, runFirst)
	}
	return nil
}

// DescribeMethod names the method behind an output, which is empty if it is not one of ours.
func DescribeMethod(method transform.Method) string {
	if method == "" {
		return "another program's method"
	}
	return "method " + string(method)
}

func isOutOfDate(a *audit.Audit) bool { return a.Status.Tables[data.Calculated] == transform.OutOfDate }

// checkComplete reports included households whose rows the outputs lack, which are nil among the homes,
// and those whose data has changed since. An answer without that data would be to another question.
func (j *job) checkComplete(households []data.Household, homes []*home) error {
	differs := make([]bool, len(homes))
	err := parallel.Each(j.ctx, len(homes), func(i int) error {
		h := homes[i]
		if h != nil && h.Status == data.Included && j.OutOfDate && j.audit.Status.ChangedProjects[h.Project] {
			differs[i] = j.differsFromMapped(h)
		}
		return nil
	})
	if err != nil {
		return err
	}
	var lacking, changed []int64
	for i, h := range households {
		if h.Status == data.Included && homes[i] == nil {
			lacking = append(lacking, h.ID)
		}
		if differs[i] {
			changed = append(changed, h.ID)
		}
	}
	switch {
	case len(changed) > 0:
		return fmt.Errorf("the mapped folder has other data than the outputs for %s; %s", nameHomes(changed), runFirst)
	case len(lacking) > 0 && j.OutOfDate:
		return fmt.Errorf("the outputs lack %s, now included; %s", nameHomes(lacking), runFirst)
	case len(lacking) > 0:
		j.note("included, but not in the outputs: %s", nameHomes(lacking))
	}
	return nil
}

// differsFromMapped compares the dates and the values in the period, since a folder that was only
// copied is out of date too. The outputs can do without a table that is gone or damaged.
func (j *job) differsFromMapped(h *home) bool {
	mapped, err := j.audit.Select(query.Mapped, h.ID)
	if err != nil {
		return false
	}
	if j.span(mapped.Grid) != j.span(h.Grid) || mapped.Grid.Step != h.Grid.Step {
		return true
	}
	isNewer := func(path string) bool {
		info, err := os.Stat(path)
		return err == nil && !info.ModTime().Before(j.audit.Status.Written[transform.Combine])
	}
	if !slices.ContainsFunc(j.audit.Folders.HouseholdFiles(h.ID), isNewer) {
		return false
	}
	from, to := j.Period.Rows(h.Grid)
	for _, m := range data.Meters() {
		delivered := m.String()
		kept := m.Original()
		if mapped.AllNull(delivered) {
			delivered = m.Diff()
			kept = m.OldDiff()
		}
		if mapped.AllNull(delivered) || !h.Has(kept) {
			continue
		}
		now, nowErr := mapped.Series(delivered)
		before, beforeErr := h.Series(kept)
		if nowErr != nil || beforeErr != nil {
			continue
		}
		// A run may have blanked a value, so only those that both have are compared.
		now = data.Regrid(now, mapped.Grid, h.Grid)
		for row := from; row < to; row++ {
			if math.Abs(now[row]-before[row]) > data.Epsilon {
				return true
			}
		}
	}
	return false
}
