// Package importing brings in files and weather, and puts the questions about them to the user.
package importing

import (
	"cmp"
	"context"
	"errors"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// Importer starts imports.
type Importer struct {
	workspace *pipeline.Workspace
	jobs      *job.Runner
	dialogs   *dialog.Host
	showLog   func()
	last      string // what was typed for the last import
}

// New returns an importer that calls showLog when an import starts.
func New(ws *pipeline.Workspace, jobs *job.Runner, dialogs *dialog.Host, showLog func()) *Importer {
	return &Importer{workspace: ws, jobs: jobs, dialogs: dialogs, showLog: showLog}
}

// Key asks what to import.
func (i *Importer) Key() screen.Binding {
	return screen.Binding{Keys: "I", Help: "import files", Do: i.askFiles}
}

func (i *Importer) askFiles() {
	if i.jobs.TellIfBusy() {
		return
	}
	hint := "A file, a folder, an archive, or a pattern such as exports/*.csv."
	hint += " It goes into " + i.workspace.Options.Folders.Mapped + "."
	if i.last != "" {
		hint += " Enter alone imports " + i.last + " again."
	}
	i.dialogs.Ask(dialog.Prompt{
		Title:    "Import",
		Hint:     hint,
		Complete: completePath,
		Accept: func(text string) error {
			text = cmp.Or(text, i.last)
			files, err := findFiles(text)
			if err != nil {
				return err
			}
			i.last = text
			i.start(files, importer.Answers{})
			return nil
		},
	})
}

// start takes the files and the answers to earlier questions, and the other options from the workspace.
func (i *Importer) start(files []string, answers importer.Answers) {
	ws := *i.workspace
	work := func(ctx context.Context, reporter *job.Reporter) (load.Change, error) {
		ws, err := ws.Resolve()
		if err != nil {
			return nil, err
		}
		options := ws.ImportOptions(files...)
		options.Answers = answers
		options.AsksWhose = true
		options.OnProgress = reporter.Advance
		report, err := importer.Run(ctx, options)
		if errors.Is(err, importer.ErrNoImport) {
			return i.draft(ctx, ws.File, err, files, answers)
		}
		if err != nil {
			return func() { i.askAbout(err, report, files, answers) }, err
		}
		return func() { i.finished(report) }, nil
	}
	i.showLog()
	i.jobs.Start("import", "importing "+data.Some(files), work)
}

func (i *Importer) finished(report *importer.Report) {
	i.jobs.Log(themes.Good, report.Summary()...)
	const format = "the import is done: %d added, %d extended; r runs the pipeline, 1 browses"
	i.dialogs.Tell(themes.Good, format, len(report.Added), len(report.Changed))
	if len(report.CorrectionsToCheck) == 0 {
		return
	}
	lines := []dialog.Line{
		{Text: "These corrections lie over newly delivered values. If those are sound, take the correction out: " +
			"x on the home's Series screen lists it."},
		{},
	}
	for _, correction := range report.CorrectionsToCheck {
		lines = append(lines, dialog.Line{Text: correction, Role: themes.Key})
	}
	i.dialogs.Show("Imported", lines...)
}

// askAbout lets the user settle what stopped an import, if an answer can, and then tries again.
func (i *Importer) askAbout(err error, report *importer.Report, files []string, answers importer.Answers) {
	question, isQuestion := errors.AsType[*importer.Question](err)
	switch {
	case isQuestion && question.KnownHome != "":
		i.askWhose(question.KnownHome, files, answers)
	case isQuestion:
		i.askFlag(question.Flag, question.Doubt+". Nothing was imported. Answer "+question.Answers+".", files, answers)
	case errors.Is(err, importer.ErrConflict) && answers.OnConflict != importer.Replace:
		i.askConflict(err, report, files, answers)
	default:
		return
	}
	i.dialogs.Tell(themes.Warning, "the import needs an answer")
}

// askFlag asks for what a flag of 'etd import' takes, and imports with that.
func (i *Importer) askFlag(flag, hint string, files []string, answers importer.Answers) {
	i.dialogs.Ask(dialog.Prompt{
		Title: "Import: " + flag,
		Hint:  hint,
		Accept: func(text string) error {
			if err := answers.Answer(flag, text); err != nil {
				return err
			}
			i.start(files, answers)
			return nil
		},
	})
}

func (i *Importer) askWhose(known string, files []string, answers importer.Answers) {
	join := func() {
		answers.Home = known
		i.start(files, answers)
	}
	askName := func() { i.askFlag(importer.HomeFlag, "A name for the other home.", files, answers) }
	i.dialogs.Pick("The files do not say whose they are", []dialog.Choice{
		{Label: "the same home", Detail: "add them to " + strconv.Quote(known), Do: join},
		{Label: "another home", Detail: "give it a name", Do: askName},
	}, "")
}
