package series

import (
	"context"
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/timeline"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// fineView has the home's fine data of the series shown: whether there is any, and the seconds around the view.
type fineView struct {
	selection load.Latest[*viewed.Series, fineSelection]
	seconds   load.Latest[fineKey, fineSeconds]
}

type fineSelection struct {
	query.FineSelection
	found bool
}

type fineKey struct {
	of      *viewed.Series
	seconds data.Grid
}

type fineSeconds struct {
	of *viewed.Series
	frame.Series
}

func (p *Plot) requestFine(loaded *viewed.Series) {
	if loaded.View.OfProject {
		return
	}
	a := p.dataset.Audit
	p.fine.selection.Need(p.loop, loaded, func(context.Context) (fineSelection, error) {
		selection, found, err := a.SelectFine(loaded.View.ID, loaded.Variable.Name)
		return fineSelection{FineSelection: selection, found: found}, err
	})
	selection := p.fineSelection()
	if !selection.found || loaded.Steps.Grid.Len == 0 {
		return
	}
	scale := p.axis.Scale()
	if !isFine(scale) {
		return
	}
	// With some hours on either side, most keys need no new load.
	const margin = 3 * time.Hour
	seconds := data.Grid{Start: scale.Periods.Start.Floor(margin).Add(-margin), Step: time.Second}
	seconds.Len = seconds.Row(scale.AsOne().At(1).Floor(margin).Add(2 * margin))
	p.fine.seconds.Need(p.loop, fineKey{of: loaded, seconds: seconds}, func(context.Context) (fineSeconds, error) {
		means, err := selection.Means(seconds)
		return fineSeconds{of: loaded, Series: frame.Series{Values: means, Grid: seconds}}, err
	})
}

// fineSelection is that of the series on screen.
func (p *Plot) fineSelection() fineSelection {
	if p.fine.selection.Key() != p.shown() {
		return fineSelection{}
	}
	selection, _ := p.fine.selection.Current()
	return selection
}

// fineSpan lets the axis go past the series' step, if there is fine data.
func (p *Plot) fineSpan() timeline.Span {
	span := p.span()
	span.Fills = true
	span.HasFine = p.fineSelection().found
	return span
}

// isFine reports a scale that is closer than any table's step.
func isFine(scale plot.Scale) bool { return scale.Periods.Step < data.BaseStep }

// fineInView returns the fine data as a series of seconds, if the view is that close and holds any.
func (p *Plot) fineInView(scale plot.Scale) (seconds frame.Series, found bool) {
	last := p.fine.seconds.Last()
	if !isFine(scale) || last.of != p.shown() {
		return frame.Series{}, false
	}
	return last.Series, plot.Buckets(last.Values, last.Grid, scale.AsOne())[0].Count > 0
}

// fineChart draws the fine data, in which nothing is imputed.
func (p *Plot) fineChart(seconds frame.Series, scale plot.Scale) *plot.Chart {
	chart := &plot.Chart{Scale: scale, FromZero: p.shown().Variable.PerStep(), Cursor: p.window.Cursor}
	buckets := scale.Buckets(seconds)
	p.setValues(chart, buckets, 1)
	for _, bucket := range buckets {
		var cell audit.Cell
		cell[audit.Measured] = int32(bucket.Count)
		cell[audit.Missing] = int32(bucket.To - bucket.From - bucket.Count)
		chart.Cells = append(chart.Cells, cell)
	}
	return chart
}

func (p *Plot) drawFineHeading(area canvas.Area, seconds frame.Series, scale plot.Scale) (rest canvas.Area) {
	variable := p.shown().Variable
	line := area.Print(themes.Heading, labelOf(variable))
	if unit := p.unit(); unit != "" {
		line = line.Print(themes.Text, " · "+unit)
	}
	length := data.FormatDuration(scale.Periods.Step)
	line = line.Print(themes.Text, fmt.Sprintf(" · %v per %s · ", p.drawnStatistic(), length))
	line = line.Print(themes.Key, "fine data, as delivered")

	view := scale.AsOne()
	all := plot.Buckets(seconds.Values, seconds.Grid, view)[0]
	facts := scale.Describe(view)
	if variable.PerStep() {
		facts += " · " + data.Amount(all.Sum*time.Second.Hours()) + " " + variable.Unit
	}
	if rows := all.To - all.From; all.Count < rows {
		facts += " · " + data.Percent(float64(rows-all.Count)/float64(rows)) + " missing"
	}
	area.Row(1).Print(themes.Muted, facts)
	return line
}

// fineRemark tells that zooming in leads to fine data, or why a view that close has the steps instead.
func (p *Plot) fineRemark(scale plot.Scale) string {
	_, isShown := p.fineInView(scale)
	switch {
	case isShown || !p.fineSelection().found:
		return ""
	case !isFine(scale):
		return "has fine data; + zooms in"
	case p.fine.seconds.Pending():
		return "loading fine data…"
	}
	return "no fine data here"
}
