package featuretable

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

// Panel browses the feature table that was built last, one key at a time.
type Panel struct {
	builder *Builder
	window  *timeline.Window
	axis    timeline.Axis
	loop    *load.Loop
	dialogs *dialog.Host
	router  screen.Router

	report *features.Report // nil until a table is built
	key    int
	column int
	rows   table.Table
	loaded load.Latest[frameKey, *keyFrame]
}

type frameKey struct {
	report *features.Report
	index  int
}

// keyFrame is a key's rows, with a grid that is fine enough to plot them.
type keyFrame struct {
	*frame.Frame
	stored []*store.Column
	grid   data.Grid
}

// NewPanel returns the panel, which opens by itself when the builder has built a table.
func NewPanel(builder *Builder, window *timeline.Window, loop *load.Loop, router screen.Router) *Panel {
	p := &Panel{builder: builder, window: window, loop: loop, dialogs: builder.dialogs, router: router}
	p.rows.Frozen = 1
	p.axis = timeline.NewAxis(window, p.dialogs, p.span)
	builder.built = p.show
	return p
}

// Key asks what to build, unless there is a table to go back to.
func (p *Panel) Key() screen.Binding {
	open := func() {
		if p.report == nil {
			p.builder.ask()
			return
		}
		p.router.Open(p)
	}
	return screen.Binding{Keys: "F", Help: "build the feature table, and browse it", Do: open}
}

func (p *Panel) show(report *features.Report) {
	p.report = report
	p.key = min(p.key, len(report.Keys)-1)
	p.router.Open(p)
}

// Name implements [screen.Screen].
func (*Panel) Name() string { return "Features" }

// Bindings implements [screen.Screen].
func (p *Panel) Bindings() []screen.Binding {
	return slices.Concat(
		[]screen.Binding{
			{Keys: "v", Hint: "v column", Help: "choose a column", Do: p.chooseColumn},
			{Keys: "tab", Help: "next column", Do: func() { p.column++ }},
			{Keys: "shift+tab", Help: "previous column", Do: func() { p.column-- }},
			{Keys: "]", Hint: "[/] key", Help: "next home, project or other key", Do: func() { p.turn(1) }},
			{Keys: "[", Help: "previous home, project or other key", Do: func() { p.turn(-1) }},
			{Keys: "i", Hint: "i report", Help: "show the notes, and what the validators found", Do: p.showReport},
			{Keys: "F", Hint: "F build", Help: "build the table again", Do: p.builder.ask},
			{Keys: "e", Help: "write the table to a file", Do: p.builder.ask},
			{Keys: "esc", Help: "go back", Do: p.router.Back},
		},
		p.axis.CursorKeys(),
		p.axis.ViewKeys(),
		screen.RowKeys(&p.rows, p.move),
	)
}

// Request implements [screen.Screen].
func (p *Panel) Request(screen.Size) {
	key := frameKey{report: p.report, index: p.key}
	p.loaded.Need(p.loop, key, key.read)
}

// read returns nil for a key without rows.
func (k frameKey) read(ctx context.Context) (*keyFrame, error) {
	f, err := k.report.Frame(ctx, k.index)
	if f == nil || err != nil {
		return nil, err
	}
	loaded := &keyFrame{Frame: f, grid: gridFor(f.Rows)}
	for _, column := range f.Columns {
		loaded.stored = append(loaded.stored, f.Stored(column))
	}
	return loaded, nil
}

// gridFor returns a grid from the first of some stamps to the last, with their usual step if that can be plotted.
func gridFor(stamps []data.Stamp) data.Grid {
	const mostSteps = 1 << 21 // four years of minutes
	first := stamps[0]
	last := stamps[len(stamps)-1]
	// Days of 23 and 25 hours lie on a grid of hours too.
	usual := min(cmp.Or(data.CommonestSpacing(stamps), time.Hour), time.Hour)
	shortest := (time.Duration(last-first) / mostSteps).Round(time.Minute)
	step := max(usual, shortest, time.Minute)

	grid := data.Grid{Start: first.Floor(step), Step: step}
	grid.Len = grid.Row(last) + 1
	return grid
}

// current is nil while the key's rows load, and if it has none.
func (p *Panel) current() *keyFrame {
	loaded, _ := p.loaded.Current()
	return loaded
}

// wall has the dataset's zone. The stamps of a feature table are in UTC, whatever the dataset's clock.
func (p *Panel) wall() data.WallClock {
	options := p.builder.workspace.Options
	stamps := cmp.Or(options.Clock, new(data.Clock))
	return data.WallClock{Zone: data.NewWallClock(*stamps, options.Zone).Zone}
}

func (p *Panel) span() timeline.Span {
	span := timeline.Span{Width: p.window.PlotWidth(), Wall: p.wall()}
	if loaded := p.current(); loaded != nil {
		span.Extent = loaded.grid
	}
	return span
}

// wrap counts round a number of things, in either direction.
func wrap(index, count int) int { return (index%count + count) % count }

func (p *Panel) turn(by int) { p.key = wrap(p.key+by, len(p.report.Keys)) }

func (p *Panel) move(by int) {
	if loaded := p.current(); loaded != nil {
		p.rows.Move(by, len(loaded.Rows))
		p.window.GoTo(loaded.Rows[p.rows.Cursor], p.axis.Scale())
	}
}

func (p *Panel) chooseColumn() {
	loaded := p.current()
	if loaded == nil || len(loaded.Columns) == 0 {
		return
	}
	var choices []dialog.Choice
	for i, column := range loaded.Columns {
		choose := func() { p.column = i }
		choices = append(choices, dialog.Choice{Label: column.Name, Detail: column.Kind.String(), Do: choose})
	}
	p.dialogs.Pick("Column", choices, choices[wrap(p.column, len(choices))].Label)
}

func (p *Panel) showReport() {
	p.dialogs.Show("Feature table", dialog.Line{Text: strings.Join(p.report.Summary(), "\n")})
}
