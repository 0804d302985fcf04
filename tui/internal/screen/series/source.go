// Package series has the two screens that show one variable of the selection: as a plot, and as rows.
package series

import (
	"context"
	"errors"
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/decision"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/table"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

// New returns the two screens, which share what they load. Open goes from the one to the other.
func New(
	dataset *opened.Dataset, at *selection.Selection, window *timeline.Window,
	decisions *decision.Log, loop *load.Loop, dialogs *dialog.Host, open func(screen.Screen),
) (*Plot, *Rows) {
	shared := &source{dataset: dataset, at: at, window: window, loop: loop, dialogs: dialogs}
	shared.axis = timeline.NewAxis(window, dialogs, shared.span)

	p := &Plot{source: shared, decisions: decisions}
	p.axis = timeline.NewAxis(window, dialogs, p.fineSpan)
	r := &Rows{source: shared, table: table.Table{Frozen: 1}}
	p.show = func() { open(p) }
	p.showRows = func() { open(r) }
	r.showPlot = p.show
	return p, r
}

// source loads the series of the selection, and tells where its values come from.
type source struct {
	dataset *opened.Dataset
	at      *selection.Selection
	window  *timeline.Window
	axis    timeline.Axis
	loop    *load.Loop
	dialogs *dialog.Host

	values load.Latest[seriesKey, *loadedSeries]
	traced load.Latest[*loadedSeries, *audit.Provenance]
}

// viewKey names a table of one home or project.
type viewKey struct {
	audit *audit.Audit
	table data.Table
	id    int64
}

func (s *source) viewKey() viewKey {
	return viewKey{audit: s.dataset.Audit, table: s.at.Table(), id: s.at.SubjectID()}
}

func (k viewKey) open(ctx context.Context) (*audit.View, error) {
	switch {
	case len(k.audit.Households) == 0:
		return nil, errors.New("the index lists no homes")
	case k.table == "":
		return nil, selection.ErrNoTable
	}
	return k.audit.View(ctx, k.table, k.id)
}

type seriesKey struct {
	viewKey
	variable string
}

type loadedSeries struct {
	// Series has the table's rows and stamps. Steps has those that measure something, labelled
	// by their start, which is how plots and the cursor tell time.
	frame.Series
	steps    frame.Series
	view     *audit.View
	variable data.Variable
	subject  string
	table    data.Table
}

func (k seriesKey) read(ctx context.Context, subject string) (*loadedSeries, error) {
	view, err := k.open(ctx)
	if err != nil {
		return nil, err
	}
	name := view.Nearest(k.variable)
	if name == "" {
		return nil, fmt.Errorf("%s has no numbers to show", k.table)
	}
	values, err := view.Series(ctx, name)
	if err != nil {
		return nil, err
	}
	variable := data.Describe(name)
	variable.Name = name
	return &loadedSeries{
		Series:   frame.Series{Values: values, Grid: view.Grid},
		steps:    view.Steps(values),
		view:     view,
		variable: variable,
		subject:  subject,
		table:    k.table,
	}, nil
}

// skipped is how many of the table's rows come before the steps.
func (l *loadedSeries) skipped() int { return l.Grid.Len - l.steps.Grid.Len }

// rowAt returns the table's row whose step holds a moment.
func (l *loadedSeries) rowAt(at data.Stamp) int { return l.steps.Grid.Row(at) + l.skipped() }

// startOf returns the moment at which a row's step starts.
func (l *loadedSeries) startOf(row int) data.Stamp { return l.steps.Grid.At(row - l.skipped()) }

func (l *loadedSeries) sameAs(other *loadedSeries) bool {
	return l.subject == other.subject && l.variable == other.variable && l.Grid == other.Grid && l.table == other.table
}

// hasFlag reports whether the table says which of the variable's rows are imputed.
func (l *loadedSeries) hasFlag() bool {
	return l.variable.OfMeter() && l.view.Has(l.variable.Meter.Columns().IsImputed)
}

// request loads the values first, since tracing a project's takes much longer.
func (s *source) request() {
	key := seriesKey{viewKey: s.viewKey(), variable: s.at.VariableName()}
	subject := s.at.Title(s.at.OfProject)
	s.values.Need(s.loop, key, func(ctx context.Context) (*loadedSeries, error) { return key.read(ctx, subject) })

	if loaded, ok := s.values.Current(); ok {
		s.traced.Need(s.loop, loaded, func(ctx context.Context) (*audit.Provenance, error) {
			return loaded.view.Provenance(ctx, loaded.variable.Name)
		})
	}
}

// shown returns the series on screen, which is the previous one while the next loads. It may be nil.
func (s *source) shown() *loadedSeries { return s.values.Last() }

// provenance is that of the series on screen, or nil until it has been traced.
func (s *source) provenance() *audit.Provenance {
	if s.traced.Key() != s.shown() {
		return nil
	}
	provenance, _ := s.traced.Current()
	return provenance
}

func (s *source) span() timeline.Span {
	loaded := s.shown()
	if loaded == nil {
		return timeline.Span{}
	}
	return timeline.Span{Extent: loaded.steps.Grid, Width: s.window.PlotWidth(), Clock: s.dataset.Audit.Clock}
}

// gapKeys go from gap to gap. A search starts past the period that the cursor
// is in, or each key would find a gap that looks the same.
func (s *source) gapKeys(periodsOf func(plot.Scale) data.Grid) []screen.Binding {
	next := func(backward bool) func() {
		return s.axis.WithScale(func(scale plot.Scale) {
			provenance := s.provenance()
			if provenance == nil {
				return
			}
			periods := periodsOf(scale)
			from := periods.At(periods.Row(s.window.Cursor))
			if !backward {
				from = from.Add(periods.Step - 1)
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

// drawBox draws the frame of either screen. If there is no series to draw in it, it says why.
func (s *source) drawBox(area canvas.Area) (inside canvas.Area) {
	loaded := s.shown()
	if loaded == nil {
		inside = area.Box(s.at.Title(s.at.OfProject), true)
		if err := s.values.Err(); err != nil {
			inside.Message(themes.Error, err.Error())
		} else {
			inside.Message(themes.Muted, "loading…")
		}
		return inside
	}

	a := s.dataset.Audit
	origin := selection.TableName(loaded.table)
	role := themes.Muted
	switch {
	case s.values.Pending():
		origin += " · loading…"
	case loaded.view.Preview:
		origin += " · preview"
		role = themes.Warning
	case a.Status.Tables[loaded.table] == transform.OutOfDate:
		origin += " · out of date"
		role = themes.Warning
	}
	inside = area.Box(loaded.subject+" › "+loaded.variable.Name, true)
	area.Caption(role, origin+" · "+data.FormatDuration(loaded.Grid.Step)+" steps · "+a.Clock.String())
	return inside
}
