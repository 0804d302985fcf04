package tui

import (
	"cmp"
	"fmt"
	"path/filepath"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui/canvas"
)

// DemoFolder is where the demo goes unless the user names a folder.
const DemoFolder = "etd-demo"

// welcomeScreen shows until a dataset is open.
type welcomeScreen struct{ makingDemo bool }

func (*welcomeScreen) name() string { return "Without data" }

func (*welcomeScreen) request(*model) {}

func (s *welcomeScreen) bindings() []binding {
	return []binding{
		{"I", "import files", "I import", (*model).askImport},
		{"d", "make the synthetic demo and open it", "d demo", s.makeDemo},
		{"F", "build the feature table, and browse it", "F features", (*model).openFeatures},
		{"x", "cancel the import or the build", "", (*model).cancelTask},
	}
}

func (s *welcomeScreen) makeDemo(m *model) {
	if s.makingDemo || m.opened.pending || m.isBusy() {
		return
	}
	s.makingDemo = true
	ctx := m.ctx
	options := transform.Options{Folders: store.Workspace(DemoFolder)}
	m.background(func() change {
		err := synth.Write(ctx, options.Folders, synth.DefaultSize)
		return func(m *model) {
			s.makingDemo = false
			if err != nil {
				m.showError("The demo could not be made", err)
				return
			}
			m.config.Options = options
			m.config.Pipeline = nil
			m.options = options
			m.screen = &m.pipeline
			m.reload()
			m.startRun(transform.Stages(), true)
		}
	})
}

func (s *welcomeScreen) draw(m *model, area canvas.Area) {
	inside := area.Box("", false)
	inside = inside.Sub(2, 1, inside.W-4, inside.H)
	switch folders := m.options.Folders; {
	case s.makingDemo:
		inside.Paragraph(themes.Text, "Making synthetic data in "+DemoFolder+"…")
	case m.pipeline.running():
		inside.Paragraph(themes.Text, "Working: "+cmp.Or(m.pipeline.progress.Activity, "starting")+"…")
	case m.opened.pending:
		inside.Paragraph(themes.Muted, "Opening…")
	case !m.hasNoData():
		inside.Paragraph(themes.Heading, "This dataset cannot be opened\n").Paragraph(themes.Error, fmt.Sprint(m.opened.err)).
			Paragraph(themes.Text, "\nMend the file, and press ctrl+r to try again.")
	default:
		inside.Paragraph(themes.Heading, "There is no ETD data here\n").
			Paragraph(themes.Text, "etd needs a mapped folder as etdmap writes it, with index.parquet and a household_<id>_table.parquet per home, "+
				"or an aggregate folder with the pipeline's outputs. It looked in:\n").
			Paragraph(themes.Muted, "  "+filepath.ToSlash(folders.Mapped)+"\n  "+filepath.ToSlash(folders.Aggregate)+"\n").
			Paragraph(themes.Text, "To open your data:  etd DIR\n               or:  etd --mapped FOLDER --aggregate FOLDER\n").
			Paragraph(themes.Text, "Or press I to import a meter's export, or d to make a synthetic dataset in "+DemoFolder+" and explore that.")
	}
}
