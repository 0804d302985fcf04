// Package series has the two screens that show one variable of the selection: as a plot, and as rows.
package series

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/decision"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/pins"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/timeline"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// New returns the two screens, which share what they load. Open goes from the one to the other.
func New(
	dataset *opened.Dataset, at *selection.Selection, window *timeline.Window, pinned *pins.Pins,
	loader *viewed.Loader,
	decisions *decision.Log, loop *load.Loop, dialogs *dialog.Host, open func(screen.Screen),
) (*Plot, *Rows) {
	shared := &source{dataset: dataset, at: at, window: window, loader: loader, loop: loop, dialogs: dialogs}
	shared.axis = timeline.NewAxis(window, dialogs, shared.span)

	p := &Plot{source: shared, decisions: decisions, pins: pinned, hasBand: true, inPower: true}
	p.axis = timeline.NewAxis(window, dialogs, p.fineSpan)
	r := &Rows{source: shared, table: table.Table{Frozen: 1}}
	p.show = func() { open(p) }
	p.showRows = func() { open(r) }
	r.showPlot = p.show
	return p, r
}

// source is what the two screens have in common.
type source struct {
	dataset *opened.Dataset
	at      *selection.Selection
	window  *timeline.Window
	axis    timeline.Axis
	loop    *load.Loop
	dialogs *dialog.Host
	loader  *viewed.Loader
}

// shown returns the series on screen. It may be nil.
func (s *source) shown() *viewed.Series { return s.loader.Shown() }

func (s *source) span() timeline.Span {
	loaded := s.shown()
	if loaded == nil {
		return timeline.Span{}
	}
	return timeline.Span{Extent: loaded.Steps.Grid, Width: s.window.PlotWidth(), Wall: s.dataset.Audit.WallClock()}
}

// gapKeys go from gap to gap. A search starts past the period that the cursor
// is in, or each key would find a gap that looks the same.
func (s *source) gapKeys(periodsOf func(plot.Scale) data.WallGrid) []screen.Binding {
	next := func(backward bool) func() {
		return s.axis.WithScale(func(scale plot.Scale) {
			provenance := s.loader.Provenance()
			if provenance == nil {
				return
			}
			periods := periodsOf(scale)
			from := periods.At(periods.Row(s.window.Cursor))
			if !backward {
				from = periods.At(periods.Row(from)+1) - 1
			}
			at, found := provenance.NextGap(from, backward)
			if !found {
				s.dialogs.Tell(themes.Muted, "no more gaps in that direction")
				return
			}
			s.window.GoTo(at, scale)
		})
	}
	return []screen.Binding{
		{Keys: "n", Hint: "n/N gap", Help: "go to the next gap", Do: next(false)},
		{Keys: "N", Help: "go to the previous gap", Do: next(true)},
	}
}

// ChooseVariable asks for a variable, and plots it.
func (p *Plot) ChooseVariable() { p.loader.Choose(p.show) }

// ChooseVariable asks for the variable whose columns come first.
func (r *Rows) ChooseVariable() { r.loader.Choose(func() {}) }
