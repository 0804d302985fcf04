package audit

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
)

// FindingList is some of a dataset's findings, for people, programs or the supplier.
type FindingList struct {
	Findings []transform.Finding
	// Unread joins the errors of the included homes that could not be looked at.
	Unread error
	audit  *Audit
}

// FindingsOf lists those that touch a cohort, of some kinds. No kinds means all.
func (a *Audit) FindingsOf(ctx context.Context, cohort Cohort, kinds ...data.Fault) (FindingList, error) {
	if a.Index == nil && len(a.stored().ByProject) == 0 {
		return FindingList{}, errors.New("faults are found in the mapped folder, which is not there")
	}
	homes, err := a.Cohort(cohort.Condition())
	if err != nil {
		return FindingList{}, err
	}
	found, err := a.find(ctx)
	if err != nil {
		return FindingList{}, err
	}
	list := FindingList{audit: a}
	isChosen := map[int64]bool{}
	for _, h := range homes {
		isChosen[h.ID] = true
		list.Unread = errors.Join(list.Unread, found.unread[h.ID])
	}
	list.Findings = slices.DeleteFunc(slices.Clone(found.all), func(f transform.Finding) bool {
		isOfKind := len(kinds) == 0 || slices.Contains(kinds, f.Kind)
		// Either of two homes with the same data may be the copy.
		isOfTwin := f.Kind == data.Duplicate && isChosen[f.Twin]
		return !isOfKind || !isOfTwin && !slices.ContainsFunc(f.Homes, func(id int64) bool { return isChosen[id] })
	})
	return list, nil
}

// jsonFinding has pointers for what may be null.
type jsonFinding struct {
	Project    int64        `json:"project"`
	Household  *int64       `json:"household"`
	Meter      *data.Meter  `json:"meter"`
	From       string       `json:"from"`
	To         string       `json:"to"`
	Kind       data.Fault   `json:"kind"`
	Proven     bool         `json:"proven"`
	KWh        float64      `json:"kwh"`
	Why        string       `json:"why"`
	Correction *string      `json:"correction"`
	State      string       `json:"state"`
	Households []int64      `json:"households"`
	Meters     []data.Meter `json:"meters"`
}

// MarshalJSON gives an object with the list under "findings".
func (l FindingList) MarshalJSON() ([]byte, error) {
	list := make([]jsonFinding, len(l.Findings))
	for i, f := range l.Findings {
		list[i] = jsonFinding{
			Project:    f.Project,
			From:       f.Period.First.String(),
			To:         f.Period.Last.String(),
			Kind:       f.Kind,
			Proven:     f.Proven,
			KWh:        inWh(f.KWh),
			Why:        f.Why,
			State:      string(f.State),
			Households: f.Homes,
			Meters:     append([]data.Meter{}, f.Meters...),
		}
		if !f.IsOfProject() {
			list[i].Household = &f.Homes[0]
		}
		if len(f.Meters) == 1 {
			list[i].Meter = &f.Meters[0]
		}
		if f.Fix != nil {
			list[i].Correction = new(f.Line())
		}
	}
	return json.Marshal(map[string]any{"findings": list})
}

// inWh rounds kWh to that.
func inWh(kWh float64) float64 { return math.Round(1000*kWh) / 1000 }

// Table has a row for each finding, with the ids that etd gives.
func (l FindingList) Table() *export.ResultTable {
	table := newTable("findings", "Faults, most at stake first",
		"project", "household", "kind", "state", "from", "to", "kwh", "why")
	for _, f := range l.Findings {
		var home any = "all"
		if !f.IsOfProject() {
			home = f.Homes[0]
		}
		table.Add(f.Project, home, f.Title(), f.Standing(), f.Period.First, f.Period.Last, amountCell(inWh(f.KWh)), f.Why)
	}
	return table
}

// ForSupplier has a row for each home of each finding, and for each single gap and spike, in order of home and time.
// It has the supplier's own ids only on request.
func (l FindingList) ForSupplier(withIDs bool) *export.ResultTable {
	columns := []string{"project", "household"}
	if withIDs {
		columns = append(columns, data.SupplierProjectID, data.SupplierHouseholdID)
	}
	table := newTable("faults", "", append(columns, "meter", "from", "to", "clock", "kind", "proven", "kwh", "why")...)
	for _, f := range l.oneByOne() {
		h := l.audit.byID[f.Homes[0]]
		cells := []any{f.Project, h.ID}
		if withIDs {
			cells = append(cells, h.Metadata[data.SupplierProjectID], h.Metadata[data.SupplierHouseholdID])
			f.Why = l.withSupplierTwin(f)
		}
		table.Add(append(cells, data.Texts(f.Meters), f.Period.First, f.Period.Last, l.audit.Clock,
			string(f.Kind), f.Proven, inWh(f.KWh), f.Why)...)
	}
	return table
}

func (l FindingList) withSupplierTwin(f transform.Finding) string {
	if theirs := l.audit.byID[f.Twin].Metadata[data.SupplierHouseholdID]; f.Kind == data.Duplicate && theirs != "" {
		return f.Why + " The other is " + theirs + "."
	}
	return f.Why
}

func (l FindingList) oneByOne() (single []transform.Finding) {
	for _, f := range l.Findings {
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

// CorrectionsTable lists the corrections of some homes that a run applies: the user's, and the repairs.
func (l FindingList) CorrectionsTable(homes []data.Household) *export.ResultTable {
	table := newTable("corrections", "Corrections", "household", "correction", "by", "note")
	for _, h := range homes {
		for _, c := range h.Corrections {
			table.Add(h.ID, c.String(), "user", c.Note)
		}
		for _, f := range l.Findings {
			if f.State == transform.Repaired && slices.Contains(f.Homes, h.ID) {
				table.Add(h.ID, f.Fix.For(h.ID), "repair", strings.TrimSuffix(f.Why, "."))
			}
		}
	}
	return table
}
