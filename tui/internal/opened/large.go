package opened

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// A home's triage takes 30 kB. So of a large dataset only one project's homes are
// kept, and of the other projects their sums, which are made in the background.

// resetLarge starts with projects that have no measures.
func (t *triage) resetLarge(a *audit.Audit) {
	t.isListed = false
	t.unsummed = a.ProjectIDs
	t.projects = make([]*audit.Triage, len(a.ProjectIDs))
	for i, project := range a.ProjectIDs {
		t.projects[i] = a.UnassessedProject(project)
	}
	t.whole = audit.SumProjects(t.projects)
}

// List makes a project of a large dataset the one whose homes are assessed and kept.
func (d *Dataset) List(project int64) {
	t := &d.triage
	if !t.isListed || t.listed != project {
		t.isListed = true
		t.listed = project
		t.takeHomes(d.Audit, d.Audit.HomesOf(project))
	}
}

// sumMore starts on the next batch of projects.
func (d *Dataset) sumMore(ctx context.Context) {
	t := &d.triage
	a := d.Audit
	queue := t.unsummed
	d.loop.Go(func(context.Context) load.Change {
		summed := load.Batch(queue, func(project int64) *audit.Triage { return a.ProjectTriage(ctx, project) })
		return func() {
			if d.Audit != a {
				return
			}
			t.projects = slices.Clone(t.projects)
			copy(t.projects[len(t.projects)-len(queue):], summed)
			t.unsummed = queue[len(summed):]
			t.whole = audit.SumProjects(t.projects)
			t.busy = false
			d.changed()
		}
	})
}
