// Package stages has the Pipeline screen, and starts the runs that it shows.
package stages

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// Runner starts runs of the pipeline, and changes the settings for the next.
type Runner struct {
	workspace *pipeline.Workspace
	dataset   *opened.Dataset
	jobs      *job.Runner
	dialogs   *dialog.Host
	showLog   func()
}

// NewRunner returns a runner that calls showLog when a run starts.
func NewRunner(
	ws *pipeline.Workspace, dataset *opened.Dataset, jobs *job.Runner, dialogs *dialog.Host, showLog func(),
) *Runner {
	return &Runner{workspace: ws, dataset: dataset, jobs: jobs, dialogs: dialogs, showLog: showLog}
}

// RunKey brings the outputs up to date.
func (r *Runner) RunKey() screen.Binding {
	return screen.Binding{Keys: "r", Hint: "r run", Help: "run the stages that are out of date", Do: r.runOutdated}
}

// MethodKey switches between the two methods.
func (r *Runner) MethodKey() screen.Binding {
	const help = "switch the method of previews and runs between analog and etd"
	return screen.Binding{Keys: "M", Help: help, Do: r.switchMethod}
}

func (r *Runner) runOutdated() {
	a := r.dataset.Audit
	first := slices.IndexFunc(a.Status.Stages[:], func(f transform.Freshness) bool { return f != transform.UpToDate })
	switch {
	case a.Index == nil:
		r.dialogs.Tell(themes.Warning, "there is no mapped folder to run on; on the Pipeline screen, R reruns a later stage")
	case a.Status.HasLeftRun && a.Options.Cluster != nil && first < 0:
		r.ask(transform.Stages(), true) // only a run that was asked for again can be left while all is up to date
	case r.dataset.IsOpening():
		r.ask(transform.Stages(), false) // the status is about to change
	case first < 0:
		r.dialogs.Tell(themes.Good, "everything is up to date; on the Pipeline screen, R runs again")
	case r.workspace.Options.Cluster != nil || len(r.workspace.Options.Tables) > 0:
		r.ask(transform.Stages(), false) // neither can go on from the files of an earlier stage
	default:
		r.ask(transform.Stages()[first:], false)
	}
}

// ask starts a run, after a question if that would replace another program's files.
func (r *Runner) ask(stages []transform.Stage, again bool) {
	if r.jobs.TellIfBusy() {
		return
	}
	if !r.dataset.Audit.Status.HasForeign {
		r.start(stages, again)
		return
	}
	folder := r.workspace.Options.Folders.Aggregate
	question := "Another program wrote files in " + folder + ". Replace them with this run's?"
	r.dialogs.Confirm(question, func() { r.start(stages, again) })
}

// RunAll runs every stage, without asking.
func (r *Runner) RunAll() { r.start(transform.Stages(), true) }

// start passes over what is up to date, unless again is set.
func (r *Runner) start(stages []transform.Stage, again bool) {
	ws := *r.workspace
	work := func(ctx context.Context, reporter *job.Reporter) (load.Change, error) {
		ws, err := ws.Resolve()
		if err != nil {
			return nil, err
		}
		options := ws.Options
		options.Stages = stages
		options.Rerun = again
		if stages[0] != transform.Combine {
			options.Cluster = nil // a later stage reads the outputs, which this machine does alone
		}
		options.OnProgress = reporter.Advance
		options.OnNote = reporter.Note
		report, err := transform.Run(ctx, options)
		if err != nil {
			return nil, err
		}
		return func() { r.finished(report) }, nil
	}
	r.showLog()
	started := r.jobs.Start("run", "running "+data.List(stages), work)
	started.GoesOn = ws.Options.Cluster != nil && stages[0] == transform.Combine
	for _, stage := range stages {
		started.Progress.Stages[stage].Selected = true
	}
}

func (r *Runner) finished(report *transform.Report) {
	// The outputs have the settings now. If they stayed given, a later change of the pipeline file would not count.
	forgetSettings(&r.workspace.Given)

	r.jobs.Log(themes.Good, report.Summary()...)
	r.jobs.Log(themes.Warning, report.MainFindings()...)
	if report.Warnings() > 0 {
		r.jobs.Log(themes.Text, "every warning is listed in "+report.WarningsPath)
	}
	homes := data.Count(report.Households, "home")
	r.dialogs.Tell(themes.Good, "the run is done: %s; 1 browses, 2 plots, 8 lists the faults", homes)
}

// choose changes a setting. That makes the outputs out of date, so every screen previews it at once.
func (r *Runner) choose(set func(*transform.Options), notice string) {
	if r.jobs.TellIfBusy() {
		return
	}
	set(&r.workspace.Given)
	set(&r.workspace.Options) // for a second key that comes before the dataset is open again
	r.dataset.Reload()
	r.dialogs.Tell(themes.Good, "%s", notice)
}

func (r *Runner) switchMethod() {
	method := transform.Analog
	if r.workspace.Options.Method == transform.Analog {
		method = transform.ETD
	}
	notice := fmt.Sprintf("method: %s; r runs the pipeline with it, and M switches back", method)
	r.choose(func(options *transform.Options) { options.Method = method }, notice)
}

func (r *Runner) switchBins() {
	bins := data.FloorBins
	if r.workspace.Options.Bins == data.FloorBins {
		bins = data.ExactBins
	}
	notice := fmt.Sprintf("bins: %s; r runs the pipeline with them", bins)
	r.choose(func(options *transform.Options) { options.Bins = bins }, notice)
}

func (r *Runner) switchLayout() {
	layout := data.Parts
	if r.workspace.Options.Layout == data.Parts {
		layout = data.SingleFiles
	}
	notice := fmt.Sprintf("layout: %s; r writes the tables in it", layout)
	r.choose(func(options *transform.Options) { options.Layout = layout }, notice)
}

func (r *Runner) askTables() {
	accept := func(text string) error {
		tables, err := transform.FindTables(strings.Split(text, ",")...)
		if err == nil {
			notice := data.Count(len(tables), "table") + " from the next run on"
			r.choose(func(options *transform.Options) { options.Tables = tables }, notice)
		}
		return err
	}
	const hint = "As in household_calculated, project_*, or all."
	r.dialogs.Ask(dialog.Prompt{Title: "Tables to write", Hint: hint, Accept: accept})
}

func (r *Runner) askSample() {
	accept := func(text string) error {
		trial, err := r.workspace.WithSample(strings.TrimSpace(text))
		if err != nil {
			return err
		}
		if _, err := transform.OpenDataset(trial.Options); err != nil {
			return err
		}
		sample := func(options *transform.Options) {
			options.Sample = trial.Options.Sample
			options.Folders.Aggregate = trial.Options.Folders.Aggregate
		}
		r.choose(sample, "the outputs are now those in "+trial.Options.Folders.Aggregate)
		return nil
	}
	const hint = "As in ProjectIdBSV == 3 && Oppervlakte > 100. It gets a folder of its own. Empty is all homes."
	r.dialogs.Ask(dialog.Prompt{Title: "Sample of homes", Value: r.workspace.Options.Sample, Hint: hint, Accept: accept})
}

// options are the settings of the next run that have no key.
func (r *Runner) options() []screen.Binding {
	now := r.workspace.Options
	return []screen.Binding{
		screen.Option("bins, exact or floor", string(now.Bins), r.switchBins),
		screen.Option("tables to write", cmp.Or(data.Some(now.Tables), "all"), r.askTables),
		screen.Option("layout, files or parts", string(cmp.Or(now.Layout, data.SingleFiles)), r.switchLayout),
		screen.Option("sample of homes", cmp.Or(now.Sample, "all"), r.askSample),
		screen.Option("forget the settings that earlier runs were given", "", r.restoreDefaults),
	}
}

func (r *Runner) restoreDefaults() {
	restore := func(options *transform.Options) {
		forgetSettings(options)
		options.Defaults = true
	}
	r.choose(restore, "the settings are the pipeline file's and the defaults; r runs the pipeline with them")
}

func forgetSettings(options *transform.Options) {
	*options = options.WithSettings(transform.Settings{Sample: options.Sample}) // which stays with its folder
	options.Defaults = false
}
