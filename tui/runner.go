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
		m.popup = &question{text: "Another program wrote files in " + m.options.Folders.Aggregate + ". Replace them with this run's?", yes: start}
	default:
		start(m)
	}
}

// startRun passes over what is up to date, unless again is set.
func (m *model) startRun(stages []transform.Stage, again bool) {
	config := m.config
	m.startTask("run", "running "+data.List(stages), func(ctx context.Context, t *task) (change, error) {
		options, err := config.resolve()
		if err != nil {
			return nil, err
		}
		options.Stages = stages
		options.Rerun = again
		options.OnProgress = t.advance
		options.OnNote = t.note
		report, err := transform.Run(ctx, options)
		if err != nil {
			return nil, err
		}
		return func(m *model) {
			forgetSettings(&m.config.Options)
			m.pipeline.log(m, themes.Good, report.Summary()...)
			if report.Warnings() > 0 {
				m.pipeline.log(m, themes.Text, fmt.Sprintf("%s, listed in %s", data.Count(report.Warnings(), "warning"), report.WarningsPath))
			}
			m.tell(themes.Good, "the run is done: %s, %s; 1 browses, 2 plots", data.Count(report.Households, "household"), data.Count(report.Warnings(), "warning"))
		}, nil
	})
	for _, stage := range stages {
		m.pipeline.progress.Stages[stage].Selected = true
	}
}
