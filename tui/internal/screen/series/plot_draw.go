package series

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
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

	heading, rest := inside.SplitAtRow(headingLines)
	field, below := rest.SplitAtRow(rest.H - linesBelow - len(legends))
	p.drawHeading(heading.Pad(), chart)
	chart.Draw(field)
	if reason := p.whyEmpty(chart); reason != "" {
		field.From(plot.Gutter).Message(themes.Warning, reason)
	}
	if remark, role := p.drawMarks(field.Row(field.H-2).From(plot.Gutter), scale); remark != "" {
		area.LeftCaption(role, remark)
	} else if remark := p.fineRemark(scale); remark != "" {
		area.LeftCaption(themes.Key, remark)
	}
	p.axis.OnMouse(rest.Sub(plot.Gutter, 0, scale.Columns(), field.H+1), scale, timeline.Pointing{
		Clicked: func(int) { p.anchor = anchor{} },
		Dragging: func() {
			if _, _, isMarked := p.marked(scale); !isMarked {
				p.markFrom(scale)
			}
		},
	})
	p.drawBelow(below, chart, legends)
}

func (p *Plot) chart(scale plot.Scale) *plot.Chart {
	if seconds, found := p.fineInView(scale); found {
		return p.fineChart(seconds, scale)
	}
	loaded := p.shown()
	chart := &plot.Chart{
		Scale:    scale,
		Values:   p.points(loaded.Steps, loaded.Variable, p.drawnStatistic(), scale),
		FromZero: loaded.Variable.PerStep(),
		Cursor:   p.window.Cursor,
	}
	if provenance := p.loader.Provenance(); provenance != nil {
		chart.Cells = data.PerPeriod(scale.Periods, provenance.Cells)
	}
	return chart
}

// showsPower is also true past the step, where an amount per step would mean nothing.
func (p *Plot) showsPower() bool { return p.inPower || isFine(p.axis.Scale()) }

// points returns the value to draw for each period.
func (p *Plot) points(series frame.Series, v data.Variable, statistic plot.Statistic, scale plot.Scale) []float64 {
	_, factor := v.UnitAt(series.Grid.Step, p.showsPower())
	return statistic.OfEach(scale.Buckets(series), factor)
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
	provenance := p.loader.Provenance()
	switch {
	case provenance != nil && len(provenance.Homes) == 0:
		return fmt.Sprintf("%s has no meter for %s. v chooses another variable.", loaded.Subject, loaded.Variable.Label)
	case len(data.SkipNulls(chart.Values)) > 0:
		return ""
	case loaded.View.OfProject:
		return "No values in this period, or too few homes for a mean."
	}
	return "No values in this period."
}

func (p *Plot) drawHeading(area canvas.Area, chart *plot.Chart) {
	if seconds, found := p.fineInView(chart.Scale); found {
		p.drawFineHeading(area, seconds, chart.Scale)
		return
	}
	loaded := p.shown()
	periods := chart.Scale.Periods
	line := area.Print(themes.Heading, labelOf(loaded.Variable))
	if unit := p.unit(); unit != "" {
		line = line.Print(themes.Text, " · "+unit)
	}
	if steps := int(periods.Step / loaded.Grid.Step); steps > 1 {
		length := data.FormatDuration(periods.Step)
		line.Print(themes.Text, fmt.Sprintf(" · %v per %s (%s)", p.drawnStatistic(), length, data.Count(steps, "step")))
	}
	area.Row(1).Print(themes.Muted, strings.Join(p.factsInView(chart), " · "))
}

// factsInView are the period, its total, and how much of that was measured.
func (p *Plot) factsInView(chart *plot.Chart) []string {
	loaded := p.shown()
	periods := chart.Scale.Periods
	starts := loaded.Steps.Grid
	from := max(periods.Start, starts.Start)
	to := min(periods.At(periods.Len), starts.At(starts.Len))
	facts := []string{plot.DescribePeriod(chart.Scale.Wall, from, to)}
	if loaded.Variable.PerStep() {
		if all := plot.Buckets(loaded.Steps.Values, starts, chart.Scale.AsOne())[0]; all.Count > 0 {
			facts = append(facts, data.Amount(all.Sum)+" "+loaded.Variable.Unit)
		}
	}

	provenance := p.loader.Provenance()
	if provenance == nil {
		return facts
	}
	var total audit.Cell
	for _, cell := range chart.Cells {
		total.Add(cell)
	}
	rows := float64(total.Rows())
	if provenance.Imputes && loaded.View.OfProject {
		facts = append(facts, describeHomes(provenance))
	}
	if provenance.Imputes && rows > 0 {
		facts = append(facts, data.Percent(float64(total.Filled())/rows)+" imputed")
	}
	if total[audit.Missing] > 0 {
		facts = append(facts, data.Percent(float64(total[audit.Missing])/rows)+" missing")
	}
	return facts
}

// describeHomes says how many homes a project's mean is of.
func describeHomes(provenance *audit.Provenance) string {
	homes := provenance.Homes
	text := "mean of "
	if slices.ContainsFunc(homes, func(home *audit.Coverage) bool { return home.Grid != homes[0].Grid }) {
		text += "up to "
	}
	if len(homes) < provenance.Members {
		text += fmt.Sprintf("%d of ", len(homes))
	}
	return text + data.Count(provenance.Members, "home")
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
		plot.DrawStrip(flags, chart.Cells, scale.Stretch)
	case p.loader.ProvenanceErr() != nil:
		flags.Print(themes.Error, p.loader.ProvenanceErr().Error())
	default:
		flags.Print(themes.Muted, "tracing the imputed rows…")
	}

	when := p.describeStep(scale.PeriodAt(chart.Cursor), provenance)
	if isFine(scale) {
		when = p.describeStep(scale.PeriodAt(chart.Cursor), nil) // no bins move these
	}
	plot.DrawReadout(area.Row(readoutLine), plot.Gutter+scale.Column(chart.Cursor), when, p.readout(chart))
	if provenance != nil && !scale.Whole {
		drawOverview(labelled(overviewLine, "all"), provenance, p.span(), scale)
	}

	line := area.Row(legendLine).Pad()
	plot.DrawLegend(line.Print(themes.Imputed, "━").Print(themes.Muted, " has imputed  "))
	for i, entry := range legends {
		area.Row(linesBelow+i).Pad().Print(themes.Overlay, string(entry.mark)+" ").Print(entry.role, entry.text)
	}
}

// readout gives the value at the cursor, and how much of its column was measured.
func (p *Plot) readout(chart *plot.Chart) string {
	if _, found := p.fineInView(chart.Scale); found {
		return p.fineReadout(chart)
	}
	loaded := p.shown()
	starts := loaded.Steps.Grid
	period := chart.Scale.PeriodAt(chart.Cursor)
	at := chart.Scale.Periods.Row(chart.Cursor)
	statistic := p.drawnStatistic()

	unit, _, _ := strings.Cut(p.unit(), "/"+data.FormatDuration(starts.Step))
	text := strings.TrimSpace(data.Amount(chart.Values[at]) + " " + unit)
	if period.Step > starts.Step {
		text = statistic.String() + " " + text
	}
	provenance := p.loader.Provenance()
	if provenance == nil || chart.Cells[at].Rows() == 0 {
		return text
	}

	// A column that is mostly measured may owe its peak to a fill, and the other way round.
	step := stepOfValue(loaded.Steps, period, statistic, starts.Row(chart.Cursor))
	drawn := loaded.View.StepOf(step + loaded.Skipped())
	ofColumn := audit.DescribeCell(chart.Cells[at])
	ofStep := audit.DescribeCell(provenance.Cells(drawn)[0])
	if ofStep != ofColumn && statistic != plot.Mean && !data.IsNull(chart.Values[at]) {
		text += " (" + ofStep + ")"
	}
	homes := provenance.HomesIn(drawn)
	if loaded.View.OfProject && provenance.Imputes && homes < len(provenance.Homes) {
		text += "  " + data.Count(homes, "home")
	}
	return text + "  " + ofColumn
}

// drawOverview shows the whole series' coverage, with brackets around what is in view.
func drawOverview(line canvas.Area, provenance *audit.Provenance, span timeline.Span, view plot.Scale) {
	span.Width -= len("[]")
	whole := plot.Fit(span)
	plot.DrawStrip(line.From(1), data.PerPeriod(whole.Periods, provenance.Cells), whole.Stretch)
	first := max(whole.Periods.Row(view.Periods.Start), 0)
	last := min(whole.Periods.Row(view.Periods.Last()), whole.Periods.Len-1)
	line.Set(first*whole.Stretch, 0, themes.Key, '[')
	line.Set((last+1)*whole.Stretch+1, 0, themes.Key, ']')
}
