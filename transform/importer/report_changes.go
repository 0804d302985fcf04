package importer

import (
	"slices"

	"github.com/etd-explorer/etd/transform/runs"
)

// homeChange is a change with the supplier's id of its home, which a record may not have.
type homeChange struct {
	Name string `json:"name"`
	runs.Change
}

func (r *Report) addChanges(name string, changes ...runs.Change) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, change := range changes {
		r.Changes = append(r.Changes, homeChange{Name: name, Change: change})
	}
}

func (r *Report) sortChanges() {
	slices.SortFunc(r.Changes, func(a, b homeChange) int { return runs.CompareChanges(a.Change, b.Change) })
}

func (r *Report) anonymousChanges() (changes []runs.Change) {
	for _, c := range r.Changes {
		changes = append(changes, c.Change)
	}
	return changes
}

// changeLines is empty for a delivery that only adds homes, since the totals tell all of that.
func (r *Report) changeLines() []string {
	names := map[int64]string{}
	isNews := false
	for _, c := range r.Changes {
		names[c.Household] = c.Name
		isNews = isNews || c.Kind != runs.Fresh || !slices.Contains(r.Added, c.Household)
	}
	if !isNews {
		return nil
	}
	return runs.ChangeLines(r.anonymousChanges(), names)
}

// refused returns what is still true of a report when a conflict has stopped its import.
func (r *Report) refused() *Report {
	r.sortChanges()
	refused := newReport(r.DryRun)
	refused.Refused = true
	refused.Files = r.Files
	refused.period = r.period
	refused.Changes = r.Changes
	return refused
}
