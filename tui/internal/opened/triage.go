package opened

import (
	"context"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// triage is the judgement of all homes, which fills in as they are assessed.
type triage struct {
	homes    map[int64]*audit.Triage
	projects []*audit.Triage
	whole    *audit.Triage
	waiting  []data.Household

	// In a large dataset, homes has only those of the listed project, and unsummed are the projects still to be assessed.
	listed   int64
	isListed bool
	unsummed []int64

	busy   bool // a batch is being assessed
	cancel context.CancelFunc
}

func (t *triage) reset(a *audit.Audit) {
	t.busy = false
	t.unsummed = nil
	if a.IsLarge() {
		t.resetLarge(a)
		return
	}
	t.takeHomes(a, a.Households)
	t.sumUp()
}

// takeHomes keeps a home's earlier measures on screen until it is assessed again.
func (t *triage) takeHomes(a *audit.Audit, homes []data.Household) {
	earlier := t.homes
	t.homes = map[int64]*audit.Triage{}
	t.waiting = nil
	for _, home := range homes {
		judged, known := a.KnownTriage(home, earlier[home.ID])
		t.homes[home.ID] = judged
		if !known {
			t.waiting = append(t.waiting, home)
		}
	}
}

func (t *triage) sumUp() {
	all := slices.SortedFunc(maps.Values(t.homes), audit.WorstFirst)
	t.projects, t.whole = audit.SumUp(all)
}

// Home returns a home's triage, or nil if the dataset has no such home.
func (d *Dataset) Home(id int64) *audit.Triage {
	if kept := d.triage.homes[id]; kept != nil || d.Audit == nil {
		return kept
	}
	home, found := d.Audit.Household(id)
	if !found {
		return nil
	}
	judged, _ := d.Audit.KnownTriage(home, nil)
	return judged
}

// Project returns a project's triage, which is empty if the dataset has no such project.
func (d *Dataset) Project(id int64) *audit.Triage {
	for _, project := range d.triage.projects {
		if project.Project == id {
			return project
		}
	}
	return &audit.Triage{}
}

// Projects returns the triage of each project.
func (d *Dataset) Projects() []*audit.Triage { return d.triage.projects }

// Whole returns the triage of all included homes together.
func (d *Dataset) Whole() *audit.Triage { return d.triage.whole }

// Unassessed is the number of homes that are still to be assessed.
func (d *Dataset) Unassessed() int {
	homes := 0
	for _, project := range d.triage.unsummed {
		homes += len(d.Audit.Included(project))
	}
	return max(homes, len(d.triage.waiting))
}

// AssessMore starts on the next batch of homes, on one core. The home in view goes first, and then its project.
func (d *Dataset) AssessMore(inView func() data.Household) {
	t := &d.triage
	if t.busy || len(t.waiting)+len(t.unsummed) == 0 || !d.isSettled() {
		return
	}
	if t.cancel != nil {
		t.cancel()
	}
	ctx, cancel := context.WithCancel(d.loop.Context())
	t.cancel = cancel
	t.busy = true
	if len(t.waiting) == 0 {
		d.sumMore(ctx)
		return
	}

	a := d.Audit
	queue := nearestFirst(t.waiting, inView())
	d.loop.Go(func(context.Context) load.Change {
		assessed := load.Batch(queue, func(home data.Household) *audit.Triage { return a.Triage(ctx, home) })
		return func() {
			if d.Audit != a {
				return
			}
			t.enter(assessed)
			for _, home := range assessed {
				d.loop.Report(home.Err)
			}
			t.busy = false
			if !a.IsLarge() {
				t.sumUp()
			}
			d.changed()
		}
	})
}

// enter passes over the homes that are no longer listed.
func (t *triage) enter(assessed []*audit.Triage) {
	isAssessed := map[int64]bool{}
	for _, home := range assessed {
		isAssessed[home.ID] = true
		if t.homes[home.ID] != nil {
			t.homes[home.ID] = home
		}
	}
	t.waiting = slices.DeleteFunc(t.waiting, func(home data.Household) bool { return isAssessed[home.ID] })
}

func nearestFirst(homes []data.Household, inView data.Household) []data.Household {
	distance := func(home data.Household) int {
		switch {
		case home.ID == inView.ID:
			return 0
		case home.Project == inView.Project:
			return 1
		}
		return 2
	}
	nearer := func(a, b data.Household) int { return distance(a) - distance(b) }
	return slices.SortedStableFunc(slices.Values(homes), nearer)
}
