package series

import (
	"cmp"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

const headingLines = 2

// The lines below the chart. The legends of the overlays follow them.
const (
	flagsLine = iota
	readoutLine
	overviewLine
	legendLine

	linesBelow
)

// Draw implements [screen.Screen].
func (p *Plot) Draw(area canvas.Area) {
	inside := p.loader.DrawBox(area)
	loaded := p.shown()
	if loaded == nil {
		return
	}
	if p.loader.Pending() {
		// The series on its way out must not pull the cursor into its own time.
		before := *p.window
		defer func() { *p.window = before }()
	}

	scale := p.axis.Scale()
	chart := p.chart(scale)
	legends := p.addOverlays(chart)
	if len(legends) > 0 || !p.hasBand {
		// A band would hide the other lines, and press them all to the bottom.
		chart.Lows = nil
		chart.Highs = nil
	}

	heading, rest := inside.SplitAtRow(headingLines)
	ofCycles := 0
	if p.hasCycles() {
		ofCycles = cycleLines
	}
	field, below := rest.SplitAtRow(rest.H - linesBelow - len(legends) - ofCycles)
	besideTitle := p.drawHeading(heading.Pad(), chart)
	chart.Draw(field)
	if reason := p.whyEmpty(chart); reason != "" {
		field.From(plot.Gutter).Message(themes.Warning, reason)
	}
	if remark, role := p.drawMarks(field.Row(field.H-2).From(plot.Gutter), scale); remark != "" {
		drawRemark(area, besideTitle, role, remark)
	} else if remark := p.fineRemark(scale); remark != "" {
		drawRemark(area, besideTitle, themes.Key, remark)
	}
	_, _, isMarked := p.marked(scale)
	p.axis.OnMouse(rest.Sub(plot.Gutter, 0, scale.Columns(), field.H+1), scale, timeline.Pointing{KeepsZoom: isMarked})
	if p.hasCycles() {
		p.drawCycles(below.Row(0), below.Row(below.H-1), scale)
		_, below = below.SplitAtRow(1)
	}
	p.drawBelow(below, chart, legends)
}

func (p *Plot) chart(scale plot.Scale) *plot.Chart {
	if seconds, found := p.fineInView(scale); found {
		return p.fineChart(seconds, scale)
	}
	loaded := p.shown()
	chart := &plot.Chart{
		Scale:    scale,
		FromZero: loaded.Variable.PerStep(),
		Cursor:   p.window.Cursor,
	}
	_, factor := loaded.Variable.UnitAt(loaded.Grid.Step, p.showsPower())
	p.setValues(chart, scale.Buckets(loaded.Steps), factor)
	if provenance := p.loader.Provenance(); provenance != nil {
		chart.Cells = data.PerPeriod(scale.Periods, provenance.Cells)
	}
	return chart
}

// showsPower is also true past the step, where an amount per step would mean nothing.
func (p *Plot) showsPower() bool { return p.inPower || isFine(p.axis.Scale()) }

// setValues draws a statistic of each bucket. Only the mean has a band.
func (p *Plot) setValues(chart *plot.Chart, buckets []plot.Bucket, factor float64) {
	if p.drawnStatistic() == plot.Mean {
		chart.SetMeans(buckets, factor)
		return
	}
	chart.Values = p.drawnStatistic().OfEach(buckets, factor)
}

// unit is that of the main line.
func (p *Plot) unit() string {
	if _, found := p.fineInView(p.axis.Scale()); found {
		return p.fineSelection().Unit
	}
	loaded := p.shown()
	unit, _ := loaded.Variable.UnitAt(loaded.Grid.Step, p.showsPower())
	return unit
}

func labelOf(v data.Variable) string { return cmp.Or(v.Label, v.Name) }

// whyEmpty returns "" for a chart that has something to show.
func (p *Plot) whyEmpty(chart *plot.Chart) string {
	loaded := p.shown()
	switch reason := p.loader.LacksMeter(); {
	case reason != "":
		return reason
	case len(data.SkipNulls(chart.Values)) > 0:
		return ""
	case loaded.View.OfProject:
		return "No values in this period, or too few homes for a mean."
	}
	return "No values in this period."
}

func (p *Plot) drawBelow(area canvas.Area, chart *plot.Chart, legends []legend) {
	scale := chart.Scale
	provenance := p.loader.Provenance()
	labelled := func(y int, label string) canvas.Area {
		area.Row(y).Sub(0, 0, plot.Gutter-1, 1).PrintRight(themes.Muted, label)
		return area.Row(y).From(plot.Gutter)
	}

	flags := labelled(flagsLine, "flags")
	switch {
	case provenance != nil:
		plot.DrawStrip(flags, chart.Cells, scale)
	case p.loader.ProvenanceErr() != nil:
		flags.Print(themes.Error, p.loader.ProvenanceErr().Error())
	default:
		flags.Print(themes.Muted, "tracing the imputed rows…")
	}

	when := p.describeStep(scale.PeriodAt(chart.Cursor), provenance)
	if isFine(scale) {
		when = p.describeStep(scale.PeriodAt(chart.Cursor), nil) // no bins move these
	}
	plot.DrawReadout(area.Row(readoutLine), plot.Gutter+scale.Column(chart.Cursor), when, p.readout(chart, legends))
	if provenance != nil && !scale.Whole {
		drawOverview(labelled(overviewLine, "all"), provenance, p.fineSpan(), scale)
	}

	line := area.Row(legendLine).Pad()
	plot.DrawLegend(line.Print(themes.Imputed, "━").Print(themes.Muted, " part imputed  "))
	for i, entry := range legends {
		line := area.Row(linesBelow+i).Pad().Print(cmp.Or(entry.markRole, themes.Overlay), string(entry.mark)+" ")
		line.Print(entry.role, entry.text)
	}
}

// drawOverview shows the whole series' coverage, with brackets around what is in view.
func drawOverview(line canvas.Area, provenance *audit.Provenance, span timeline.Span, view plot.Scale) {
	span.Width -= len("[]")
	whole := plot.Fit(span)
	plot.DrawStrip(line.From(1), data.PerPeriod(whole.Periods, provenance.Cells), whole)
	first := max(whole.Periods.Row(view.Periods.Start), 0)
	last := min(whole.Periods.Row(view.Periods.Last()), whole.Periods.Len-1)
	line.Set(whole.Left(first), 0, themes.Key, '[')
	line.Set(whole.Left(last+1)+1, 0, themes.Key, ']')
}
