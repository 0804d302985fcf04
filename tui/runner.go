package tui

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
)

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
	case m.isBusy():
	case m.audit.Status.HasForeign:
		m.popup = &question{text: "Another program wrote files in " + m.config.Options.Folders.Aggregate + ". Replace them with this run's?", yes: start}
	default:
		start(m)
	}
}

// startRun passes over what is up to date, unless again is set.
func (m *model) startRun(stages []transform.Stage, again bool) {
	options := m.config.Options
	options.Stages, options.Rerun = stages, again
	m.startTask("run", "running "+data.List(stages), func(ctx context.Context, t *task) (change, error) {
		options.OnProgress, options.OnNote = t.advance, t.note
		report, err := transform.Run(ctx, options)
		if err != nil {
			return nil, err
		}
		return func(m *model) {
			if m.pipeline.log(m, themes.Good, report.Summary()...); report.Warnings() > 0 {
				m.pipeline.log(m, themes.Text, fmt.Sprintf("%s, listed in %s", data.Count(report.Warnings(), "warning"), report.WarningsPath))
			}
			m.tell(themes.Good, "the run is done: %s, %s; 1 browses, 2 plots", data.Count(report.Households, "household"), data.Count(report.Warnings(), "warning"))
		}, nil
	})
	for _, stage := range stages {
		m.pipeline.progress.Stages[stage].Selected = true
	}
}

// switchMethod makes the outputs out of date, so every screen previews the other method at once.
func (m *model) switchMethod() {
	if m.isBusy() {
		return
	}
	method := &m.config.Options.Method
	*method = map[bool]transform.Method{true: transform.ETD, false: transform.Analog}[*method == transform.Analog]
	m.reload()
	m.tell(themes.Good, "method: %s; r runs the pipeline with it, and M switches back", *method)
}
