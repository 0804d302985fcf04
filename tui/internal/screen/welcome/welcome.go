// Package welcome is the screen that shows until a dataset is open.
package welcome

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/job"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// DemoFolder is where the demo goes unless the user names a folder.
const DemoFolder = "etd-demo"

// Screen says why there is no dataset, and offers ways to get one.
type Screen struct {
	workspace *pipeline.Workspace
	dataset   *opened.Dataset
	jobs      *job.Runner
	loop      *load.Loop
	dialogs   *dialog.Host
	run       func()
	// Import and Features are the keys that work without a dataset.
	Import, Features screen.Binding

	makingDemo bool
}

// New returns the screen. Run runs the pipeline, once the demo has been made.
func New(
	ws *pipeline.Workspace, dataset *opened.Dataset, jobs *job.Runner, loop *load.Loop, dialogs *dialog.Host, run func(),
) *Screen {
	return &Screen{workspace: ws, dataset: dataset, jobs: jobs, loop: loop, dialogs: dialogs, run: run}
}

// Name implements [screen.Screen].
func (*Screen) Name() string { return "Without data" }

// Request implements [screen.Screen].
func (*Screen) Request(screen.Size) {}

// Bindings implements [screen.Screen].
func (s *Screen) Bindings() []screen.Binding {
	return []screen.Binding{
		s.Import,
		{Keys: "enter", Hint: "enter demo", Help: "make the synthetic demo and open it", Do: s.makeDemo},
		s.Features,
		s.jobs.CancelKey(),
	}
}

func (s *Screen) makeDemo() {
	if s.makingDemo || s.dataset.IsOpening() || s.jobs.TellIfBusy() {
		return
	}
	s.makingDemo = true
	demo := transform.Options{Folders: store.Workspace(DemoFolder)}
	s.loop.Go(func(ctx context.Context) load.Change {
		err := synth.Write(ctx, demo.Folders, synth.DefaultSize)
		return func() {
			s.makingDemo = false
			if err != nil {
				s.dialogs.ShowError("The demo could not be made", err)
				return
			}
			*s.workspace = pipeline.Workspace{Given: demo, Options: demo}
			s.dataset.Reload()
			s.run()
		}
	})
}

// Draw implements [screen.Screen].
func (s *Screen) Draw(area canvas.Area) {
	inside := area.Box("", false)
	inside = inside.Sub(2, 1, inside.W-4, inside.H)
	switch {
	case s.makingDemo:
		inside.Paragraph(themes.Text, "Making synthetic data in "+DemoFolder+"…")
	case s.jobs.IsRunning():
		inside.Paragraph(themes.Text, "Working: "+cmp.Or(s.jobs.Last().Progress.Activity, "starting")+"…")
	case s.dataset.Err() == nil:
		inside.Paragraph(themes.Muted, "Opening…")
	case errors.Is(s.dataset.Err(), query.ErrNoData):
		s.drawNoData(inside)
	default:
		inside.Paragraph(themes.Heading, "This dataset cannot be opened\n").
			Paragraph(themes.Error, s.dataset.Err().Error()).
			Paragraph(themes.Text, "\nMend the file, and press ctrl+r to try again.")
	}
}

func (s *Screen) drawNoData(area canvas.Area) {
	const (
		needs = "etd also opens a mapped folder as etdmap writes it, with index.parquet and a household_<id>_table.parquet " +
			"per home, or an aggregate folder with the pipeline's outputs. It looked in:\n"
		commands = "To open another:  etd DIR\n" +
			"             or:  etd --mapped FOLDER --aggregate FOLDER\n"
		keys = "To start, press I to import a meter's export, or enter to make a synthetic dataset in " + DemoFolder +
			" and explore that.\n"
	)
	folders := s.workspace.Options.Folders
	looked := fmt.Sprintf("  %s\n  %s\n", filepath.ToSlash(folders.Mapped), filepath.ToSlash(folders.Aggregate))
	area.Paragraph(themes.Heading, "There is no ETD data here\n").
		Paragraph(themes.Text, keys).
		Paragraph(themes.Text, needs).
		Paragraph(themes.Muted, looked).
		Paragraph(themes.Text, commands)
}
