package tui

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
)

const (
	progressEvery = 50 * time.Millisecond
	// notesAlike keeps one jittery meter from filling the log. The warnings file has them all.
	notesAlike = 3
)

// backgroundRun is a run of the pipeline. The run never waits for the screen:
// it overwrites its progress, which the explorer collects when it can.
type backgroundRun struct {
	cancel context.CancelFunc
	done   chan struct{}

	mu       sync.Mutex
	progress transform.Progress
	notes    []transform.Note // not yet collected

	// These are set before done is closed.
	report *transform.Report
	err    error
}

func startBackgroundRun(ctx context.Context, options transform.Options) *backgroundRun {
	r := &backgroundRun{done: make(chan struct{})}
	ctx, r.cancel = context.WithCancel(ctx)
	options.OnProgress = func(p transform.Progress) {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.progress = p
	}
	counts := map[transform.Note]int{}
	options.OnNote = func(n transform.Note) {
		r.mu.Lock()
		defer r.mu.Unlock()
		alike := transform.Note{Kind: n.Kind, Household: n.Household, Column: n.Column}
		if counts[alike]++; counts[alike] <= notesAlike || n.Household == transform.NoHousehold {
			r.notes = append(r.notes, n)
		}
	}
	go func() {
		defer close(r.done)
		defer r.cancel()
		r.report, r.err = transform.Run(ctx, options)
	}()
	return r
}

// watch collects the run's news after a moment, or at once when it ends.
func (m *model) watch(r *backgroundRun) {
	m.background(func() change {
		ended := false
		select {
		case <-r.done:
			ended = true
		case <-time.After(progressEvery):
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		progress, notes := r.progress, r.notes
		r.notes = nil
		return func(m *model) {
			m.pipeline.record(m, progress, notes)
			if ended {
				m.runEnded(r)
			} else {
				m.watch(r)
			}
		}
	})
}

func (m *model) runOutdated() {
	stages := m.audit.Status.Stages[:]
	first := slices.IndexFunc(stages, func(f transform.Freshness) bool { return f != transform.UpToDate })
	switch {
	case m.audit.Index == nil:
		m.tell(themes.Warning, "there is no mapped folder to run on; on the Pipeline screen, R reruns a later stage")
	case first < 0 && !m.opened.pending:
		m.tell(themes.Good, "everything is up to date; on the Pipeline screen, R runs again")
	case m.opened.pending:
		m.askToRun(transform.Stages(), false) // the status is about to change
	default:
		m.askToRun(transform.Stages()[first:], false)
	}
}

func (m *model) askToRun(stages []transform.Stage, again bool) {
	start := func(m *model) {
		m.open(&m.pipeline)
		m.startRun(stages, again)
	}
	switch {
	case m.pipeline.running():
		m.tell(themes.Warning, "a run is in progress; x cancels it")
	case m.audit.Status.HasForeign:
		m.popup = &question{text: "Another program wrote files in " + m.config.Options.Folders.Aggregate + ". Replace them with this run's?", yes: start}
	default:
		start(m)
	}
}

// startRun passes over what is up to date, unless again is set.
func (m *model) startRun(stages []transform.Stage, again bool) {
	options, s := m.config.Options, &m.pipeline
	options.Stages, options.Rerun = stages, again
	s.run, s.started, s.finished, s.progress = startBackgroundRun(m.ctx, options), m.now(), [transform.NumStages]time.Duration{}, transform.Progress{}
	names := make([]string, len(stages))
	for i, stage := range stages {
		names[i], s.progress.Stages[stage].Selected = stage.String(), true
	}
	s.entries = nil
	s.log(m, themes.Text, "running "+strings.Join(names, ", "))
	m.watch(s.run)
}

// switchMethod makes the outputs out of date, so every screen previews the other method at once.
func (m *model) switchMethod() {
	if m.pipeline.running() {
		m.tell(themes.Warning, "a run is in progress; x cancels it")
		return
	}
	method := &m.config.Options.Method
	*method = map[bool]transform.Method{true: transform.ETD, false: transform.Analog}[*method == transform.Analog]
	m.reload()
	m.tell(themes.Good, "method: %s; r runs the pipeline with it, and M switches back", *method)
}

func (m *model) cancelRun() {
	if !m.pipeline.running() {
		m.tell(themes.Muted, "no run to cancel")
		return
	}
	m.pipeline.run.cancel()
	m.tell(themes.Warning, "cancelling…")
}

func (m *model) runEnded(r *backgroundRun) {
	s := &m.pipeline
	s.run = nil
	m.reload()
	if r.err != nil {
		s.progress = transform.Progress{}
	}
	switch {
	case errors.Is(r.err, context.Canceled):
		m.tell(themes.Warning, "the run was cancelled; earlier outputs are as they were")
		s.log(m, themes.Warning, m.notice.text)
	case r.err != nil:
		for line := range strings.SplitSeq(r.err.Error(), "\n") {
			s.log(m, themes.Error, line)
		}
		if m.tell(themes.Error, "the run failed; the Pipeline screen says why"); m.popup == nil {
			m.showError("The run failed; earlier outputs are as they were", r.err)
		}
	default:
		for _, line := range r.report.Summary() {
			s.log(m, themes.Good, line)
		}
		if r.report.Warnings() > 0 {
			s.log(m, themes.Text, fmt.Sprintf("%s, listed in %s", data.Count(r.report.Warnings(), "warning"), r.report.WarningsPath))
		}
		m.tell(themes.Good, "the run is done: %s, %s; 1 browses, 2 plots", data.Count(r.report.Households, "household"), data.Count(r.report.Warnings(), "warning"))
	}
}
