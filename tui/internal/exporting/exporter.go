package exporting

import (
	"context"
	"errors"
	"os"
	"sync"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/report"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// ErrNeedsFile refuses standard output, which the explorer draws on.
var ErrNeedsFile = errors.New("name a file")

// Exporter asks where a view should go, and writes it there.
type Exporter struct {
	workspace *pipeline.Workspace
	loop      *load.Loop
	dialogs   *dialog.Host
	writing   sync.RWMutex // held for reading by each export
}

// New returns an exporter that spares the files of a workspace.
func New(ws *pipeline.Workspace, loop *load.Loop, dialogs *dialog.Host) *Exporter {
	return &Exporter{workspace: ws, loop: loop, dialogs: dialogs}
}

// Ask asks for a file, and exports a screen to it. Given a folder, it publishes the screen's dataset,
// and given a web page, it writes the report of all homes.
func (e *Exporter) Ask(source Source, a *audit.Audit) {
	plan, err := source.PlanExport()
	if err != nil {
		e.dialogs.Tell(themes.Warning, "%v", err)
		return
	}
	e.dialogs.Ask(dialog.Prompt{
		Title: "Export",
		Value: plan.Name + ".csv",
		Hint: "Writes " + plan.What + ". The extension sets the format: .csv, .parquet, .jsonl or .xlsx. " +
			"Instead, report.html gets the dataset's report, and a new folder, as in public/, its publication.",
		Accept: func(path string) error {
			switch {
			case namesFolder(path):
				return e.publish(a, path)
			case report.CheckPagePath(path) == nil:
				return e.export(planReport(a, audit.Cohort{}), path)
			}
			return e.export(plan, path)
		},
	})
}

func (e *Exporter) export(plan Plan, path string) error {
	if err := e.checkName(plan, path); err != nil {
		return err
	}
	e.IfMayWrite(path, func() { e.write(plan, path) })
	return nil
}

// checkName refuses what it can while the name can still be changed.
func (e *Exporter) checkName(plan Plan, path string) error {
	if path == export.Stdout {
		return ErrNeedsFile
	}
	checkFormat := plan.CheckPath
	if checkFormat == nil {
		checkFormat = export.CheckPath
	}
	if err := checkFormat(path); err != nil {
		return err
	}
	options := e.workspace.Options
	return options.Folders.CheckExport(path, options.Review)
}

// IfMayWrite calls write, unless the path belongs to the workspace. If a file is there, it asks first.
func (e *Exporter) IfMayWrite(path string, write func()) {
	ws := *e.workspace
	e.loop.Go(func(context.Context) load.Change {
		if err := checkOut(ws, path); err != nil {
			return func() { e.dialogs.ShowError("Nothing was written", err) }
		}
		if _, err := os.Lstat(path); err != nil {
			return write
		}
		question := path + " exists. Replace it?"
		if err := export.CheckReplace(path, nil); err != nil {
			question += " It is not an unchanged export of etd's, so it may be the only copy."
		}
		return func() { e.dialogs.Confirm(question, write) }
	})
}

// checkOut goes by the pipeline file as it is now.
func checkOut(ws pipeline.Workspace, path string) error {
	ws, err := ws.Resolve()
	if err != nil {
		return err
	}
	return ws.CheckOut(path)
}

func (e *Exporter) write(plan Plan, path string) {
	e.dialogs.Tell(themes.Focus, "writing %s…", path)
	command := plan.commandLine(e.workspace, path)
	e.loop.Go(func(ctx context.Context) load.Change {
		e.writing.RLock()
		defer e.writing.RUnlock()
		notes, err := plan.Write(ctx, path)
		return func() {
			e.dialogs.ClearNotice()
			if err != nil {
				e.loop.Report(err)
				e.dialogs.ShowError("Nothing was written", err)
				return
			}
			e.showWritten(path, command, notes)
		}
	})
}

func (e *Exporter) showWritten(path string, command, notes []string) {
	lines := []dialog.Line{
		{Text: "Wrote " + path + ". This command repeats it:"},
		{},
		{Command: command, Role: themes.Key},
	}
	for _, note := range notes {
		lines = append(lines, dialog.Line{}, dialog.Line{Text: note, Role: themes.Warning})
	}
	e.dialogs.Show("Exported", lines...)
}

// Wait lets a cancelled export remove its partial file before the program ends.
func (e *Exporter) Wait() {
	e.writing.Lock()
	defer e.writing.Unlock()
}
