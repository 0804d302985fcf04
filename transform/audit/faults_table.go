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

	audit    *Audit
	isChosen map[int64]bool
	kinds    []data.Fault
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
	list := FindingList{audit: a, isChosen: map[int64]bool{}, kinds: kinds}
	for _, h := range homes {
		list.isChosen[h.ID] = true
		list.Unread = errors.Join(list.Unread, found.unread[h.ID])
	}
	list.Findings = list.choose(found.all)
	return list, nil
}

// choose returns the findings that are of the list's homes and kinds.
func (l FindingList) choose(all []transform.Finding) []transform.Finding {
	return slices.DeleteFunc(slices.Clone(all), func(f transform.Finding) bool {
		isOfKind := len(l.kinds) == 0 || slices.Contains(l.kinds, f.Kind)
		// Either of two homes with the same data may be the copy.
		isOfTwin := f.Kind == data.Duplicate && l.isChosen[f.Twin]
		return !isOfKind || !isOfTwin && !slices.ContainsFunc(f.Homes, func(id int64) bool { return l.isChosen[id] })
	})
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
	Outdated   *string      `json:"outdated"`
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
		if f.Outdated != nil {
			list[i].Outdated = new(f.OutdatedLine())
		}
	}
	return json.Marshal(map[string]any{"findings": list})
}

// inWh rounds kWh to that.
func inWh(kWh float64) float64 { return math.Round(1000*kWh) / 1000 }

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
