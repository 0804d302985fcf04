// Package featuretable builds a feature table, and has the panel that browses it. Neither needs a dataset.
package featuretable

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/exporting"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// Builder asks for a period, and builds the table that the pipeline file describes.
type Builder struct {
	workspace *pipeline.Workspace
	jobs      *job.Runner
	exporter  *exporting.Exporter
	dialogs   *dialog.Host
	inView    func() data.Grid

	asked string                 // what was typed last
	built func(*features.Report) // set by the panel
}

// NewBuilder returns a builder. InView gives the period to offer, or an empty one if there is none.
func NewBuilder(
	ws *pipeline.Workspace, jobs *job.Runner, exporter *exporting.Exporter, dialogs *dialog.Host, inView func() data.Grid,
) *Builder {
	return &Builder{workspace: ws, jobs: jobs, exporter: exporter, dialogs: dialogs, inView: inView}
}

func (b *Builder) ask() {
	if b.jobs.TellIfBusy() {
		return
	}
	ws, err := b.workspace.Resolve()
	if err == nil && len(ws.File.Sources) == 0 {
		err = features.ErrNoSources
	}
	if err != nil {
		b.dialogs.ShowError("Cannot build a feature table", err)
		return
	}
	b.dialogs.Ask(dialog.Prompt{
		Title: "Build the feature table",
		Value: cmp.Or(b.asked, b.usualPeriod()),
		Hint: "The first and the last date, and to write it also a file such as features.parquet. " +
			"The sources and transformers are those in the pipeline file.",
		Accept: b.accept,
	})
}

func (b *Builder) usualPeriod() string {
	grid := b.inView()
	if grid.Len == 0 {
		return "today_d-7 today"
	}
	return grid.Start.Time().Format(time.DateOnly) + " " + grid.Last().Time().Format(time.DateOnly)
}

// accept takes two dates, and then perhaps a path, which may have spaces in it.
func (b *Builder) accept(text string) error {
	b.asked = text
	from, rest, _ := strings.Cut(strings.Join(strings.Fields(text), " "), " ")
	to, out, _ := strings.Cut(rest, " ")
	if out == export.Stdout {
		return exporting.ErrNeedsFile
	}
	given := features.Options{From: from, To: to, Out: out}
	if err := given.Validate(); err != nil {
		return err
	}
	if out == "" {
		b.start(given)
	} else {
		b.exporter.IfMayWrite(out, func() { b.start(given) })
	}
	return nil
}

func (b *Builder) start(given features.Options) {
	if b.jobs.TellIfBusy() {
		return
	}
	ws := *b.workspace
	work := func(ctx context.Context, reporter *job.Reporter) (load.Change, error) {
		ws, err := ws.Resolve()
		if err != nil {
			return nil, err
		}
		options, err := ws.File.FeatureOptions(ws.Options)
		if err != nil {
			return nil, err
		}
		options.From = given.From
		options.To = given.To
		options.Out = given.Out
		options.OnProgress = reporter.Advance
		report, err := features.Run(ctx, options)
		if err != nil {
			return nil, err
		}
		return func() { b.finished(report) }, nil
	}
	b.jobs.Start("build", "building the feature table from "+given.From+" to "+given.To, work)
}

func (b *Builder) finished(report *features.Report) {
	lines := report.Summary()
	notice := lines[len(lines)-1]
	role := themes.Good
	if report.Failed() {
		notice = "a validator failed (y); " + notice
		role = themes.Warning
	}
	b.jobs.Log(role, lines...)
	b.dialogs.Tell(role, "%s", notice)
	b.built(report)
}
