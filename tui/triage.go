package tui

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
)

// assessBatch is how long households are assessed before the screen is updated.
const assessBatch = 60 * time.Millisecond

// triage is the judgement of all households, which fills in as they are assessed.
type triage struct {
	households map[int64]*audit.Triage
	projects   []*audit.Triage
	whole      *audit.Triage
	waiting    []data.Household

	busy   bool // a batch is being assessed
	cancel context.CancelFunc
}

// reset keeps a household's earlier measures on screen until it is assessed again.
func (t *triage) reset(a *audit.Audit) {
	earlier := t.households
	t.households = map[int64]*audit.Triage{}
	t.waiting = nil
	t.busy = false
	for _, h := range a.Households {
		quality := a.KnownQuality(h.ID)
		if quality == nil {
			t.waiting = append(t.waiting, h)
			if earlier[h.ID] != nil {
				quality = earlier[h.ID].Quality
			}
		}
		t.households[h.ID] = audit.TriageHousehold(h, quality, nil)
	}
	t.sumUp()
}

func (t *triage) sumUp() {
	all := slices.SortedFunc(maps.Values(t.households), audit.WorstFirst)
	t.projects = audit.TriageProjects(all)
	t.whole = audit.TriageProject(data.NoProject, all)
}

func (t *triage) project(id int64) *audit.Triage {
	if at := slices.IndexFunc(t.projects, func(p *audit.Triage) bool { return p.Project == id }); at >= 0 {
		return t.projects[at]
	}
	return &audit.Triage{}
}

// assessMore works through the waiting households on one core, those in view
// first. A run makes the work needless, so it pauses then.
func (t *triage) assessMore(m *model) {
	if _, settled := m.opened.current(); t.busy || len(t.waiting) == 0 || m.pipeline.running() || !settled {
		return
	}
	a := m.audit
	focus := m.household()
	distance := func(h data.Household) int {
		return slices.Index([]bool{h.ID == focus.ID, h.Project == focus.Project, true}, true)
	}
	queue := slices.SortedStableFunc(slices.Values(t.waiting), func(a, b data.Household) int { return cmp.Compare(distance(a), distance(b)) })
	if t.cancel != nil {
		t.cancel()
	}
	ctx, cancel := context.WithCancel(m.ctx)
	t.busy = true
	t.cancel = cancel
	m.background(func() change {
		var done []*audit.Triage
		var lastErr error
		for start := time.Now(); len(done) < len(queue) && time.Since(start) < assessBatch; {
			h := queue[len(done)]
			quality, err := a.Quality(ctx, h.ID)
			done = append(done, audit.TriageHousehold(h, quality, err))
			lastErr = cmp.Or(err, lastErr)
		}
		return func(m *model) {
			if m.audit != a {
				return
			}
			for _, h := range done {
				t.households[h.ID] = h
			}
			t.waiting = queue[len(done):]
			t.busy = false
			t.sumUp()
			m.browse.refresh(m)
			m.loadFailed(lastErr)
		}
	})
}
