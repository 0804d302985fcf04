package audit

import (
	"context"
	"maps"
	"path/filepath"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/faults"
)

// ForSupplier lists what is wrong with the data as it was delivered, so also what the user has since corrected or
// left out. It has a row for each home of each finding, and for each single gap and spike, in order of home and time.
// It has the supplier's own ids only on request.
func (l FindingList) ForSupplier(ctx context.Context, withIDs bool) (*export.ResultTable, error) {
	delivered, err := l.audit.findAsDelivered(ctx)
	if err != nil {
		return nil, err
	}
	columns := []string{"project", "household"}
	if withIDs {
		columns = append(columns, data.SupplierProjectID, data.SupplierHouseholdID)
	}
	table := newTable("faults", "", append(columns, "meter", "from", "to", "clock", "kind", "proven", "kwh", "why")...)
	for _, f := range l.choose(oneByOne(delivered)) {
		h := l.audit.byID[f.Homes[0]]
		cells := []any{f.Project, h.ID}
		if withIDs {
			cells = append(cells, h.Metadata[data.SupplierProjectID], h.Metadata[data.SupplierHouseholdID])
			f.Why = l.withSupplierTwin(f)
		}
		table.Add(append(cells, data.Texts(f.Meters), f.Period.First, f.Period.Last, l.audit.Clock,
			string(f.Kind), f.Proven, inWh(f.KWh), f.Why)...)
	}
	return table, nil
}

// findAsDelivered judges the homes without the user's corrections. A trust still closes a finding.
func (a *Audit) findAsDelivered(ctx context.Context) ([]transform.Finding, error) {
	byProject := map[int64][]data.Household{}
	var homes []data.Household
	decisions := filepath.Base(a.Folders.DecisionsPath())
	changesValues := func(c data.Correction) bool { return c.Verb != data.Trust }
	isChanged := false
	for _, h := range a.Households {
		isLeftOutByUser := h.Status == data.LeftOut && h.DecidedIn == decisions && h.Project != data.NoProject
		if h.Status != data.Included && !isLeftOutByUser {
			continue
		}
		trusts := slices.DeleteFunc(slices.Clone(h.Corrections), changesValues)
		isChanged = isChanged || isLeftOutByUser || len(trusts) < len(h.Corrections)
		h.Corrections = trusts
		homes = append(homes, h)
		byProject[h.Project] = append(byProject[h.Project], h)
	}
	if !isChanged || a.Index == nil {
		return a.Findings(ctx)
	}

	var all engine.Inspection
	for _, project := range slices.Sorted(maps.Keys(byProject)) {
		own, _, err := a.inspect(ctx, project, byProject[project]) // the list's Unread names the homes that fail
		if err != nil {
			return nil, err
		}
		all.Findings = append(all.Findings, own.Findings...)
		all.Prints = append(all.Prints, own.Prints...)
	}
	return faults.Unclosed(append(all.Findings, faults.Duplicates(all.Prints)...), homes), nil
}

func (l FindingList) withSupplierTwin(f transform.Finding) string {
	if theirs := l.audit.byID[f.Twin].Metadata[data.SupplierHouseholdID]; f.Kind == data.Duplicate && theirs != "" {
		return f.Why + " The other is " + theirs + "."
	}
	return f.Why
}

func oneByOne(findings []transform.Finding) (single []transform.Finding) {
	for _, f := range findings {
		single = append(single, f.Split()...)
	}
	slices.SortStableFunc(single, func(a, b transform.Finding) int {
		return slices.Compare(
			[]int64{a.Project, a.Homes[0], int64(a.Period.First)},
			[]int64{b.Project, b.Homes[0], int64(b.Period.First)},
		)
	})
	return single
}
