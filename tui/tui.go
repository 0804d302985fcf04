// Package tui is the terminal explorer.
//
// This package is its root: it routes keys, draws the frame, and gives each screen under
// internal/screen the few things that it needs. After every message the visible screen says
// what data it wants; loads run in the background, and one that a later key made stale is
// cancelled. Drawing does no I/O.
package tui

import (
	"context"
	"io"
	"os"
	"runtime/debug"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/lipgloss"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/noprobe"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen/welcome"
)

func init() { noprobe.Restore() }

// DemoFolder is where the demo goes unless the user names a folder.
const DemoFolder = welcome.DemoFolder

// Config is what the explorer opens, and how it looks.
type Config struct {
	// Options are what the user has given. They lie over the pipeline file, as flags do.
	Options transform.Options
	// Pipeline is the workspace's file. Nil stands for the one beside the mapped folder.
	Pipeline *pipeline.File
	Theme    themes.Theme
	// ASCII draws with ASCII characters only.
	ASCII bool
}

// Run shows the explorer until the user quits or the context ends.
func Run(ctx context.Context, config Config) error {
	// What opening a large dataset allocates stays, and collecting sooner would only slow that down.
	const opening = 3 * time.Second
	defer collectSooner(opening)()
	// However the explorer ends, a run on a cluster goes on.
	working, leave := context.WithCancelCause(context.WithoutCancel(ctx))
	m := newModel(working, config, lipgloss.DefaultRenderer())
	program := tea.NewProgram(m,
		// Signals are the caller's, through the context.
		tea.WithoutSignalHandler(),
		tea.WithAltScreen(),
		tea.WithMouseCellMotion(),
	)
	// Given the context, Bubble Tea would close its input while it is still reading that.
	context.AfterFunc(ctx, program.Quit)
	go m.keepLooking(working, program.Send)
	_, err := program.Run()

	leave(transform.ErrLeft)
	m.jobs.Wait()
	m.exporter.Wait()
	return err
}

// collectSooner keeps the heap from doubling before its garbage goes, after a delay and unless the user has set GOGC.
// That costs little, since the heap is mostly series, which the collector need not look into.
func collectSooner(delay time.Duration) (restore func()) {
	const growthPercent = 25
	if os.Getenv("GOGC") != "" {
		return func() {}
	}
	before := make(chan int, 1)
	timer := time.AfterFunc(delay, func() { before <- debug.SetGCPercent(growthPercent) })
	return func() {
		if !timer.Stop() {
			debug.SetGCPercent(<-before)
		}
	}
}

// Figure draws a figure of an analysis as the explorer does, in lines of text with the colours that out can show.
// Of the config it uses only how the explorer looks.
func Figure(out io.Writer, config Config, figure *analysis.Figure, width, height int) string {
	frame := canvas.New(width, height)
	plot.DrawFigure(frame.Area(), figure)
	return frame.Render(canvas.NewPalette(config.Theme, lipgloss.NewRenderer(out)), config.ASCII)
}
