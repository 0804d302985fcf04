package tui

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
)

// drawShownBox draws the frame of the Series and Rows screens. It returns no series if there is none to show.
func (m *model) drawShownBox(area canvas.Area) (inside canvas.Area, loaded *loadedSeries, provenance *audit.Provenance) {
	loaded, provenance = m.shown.get()
	if loaded == nil {
		inside = area.Box(m.subjectName(m.at.ofProject), true)
		if err := m.shown.series.err; err != nil && !m.shown.series.pending {
			drawMessage(inside, themes.Error, err.Error())
		} else {
			drawMessage(inside, themes.Muted, "loading…")
		}
		return inside, nil, nil
	}
	inside = area.Box(loaded.subject+" › "+loaded.variable.Name, true)
	source := tableName(loaded.table)
	role := themes.Muted
	switch {
	case m.shown.series.pending:
		source += " · loading…"
	case loaded.view.Preview:
		source = source + " · preview"
		role = themes.Warning
	case m.audit.Status.Tables[loaded.table] == transform.OutOfDate:
		source = source + " · out of date"
		role = themes.Warning
	}
	area.Caption(role, source+" · "+data.FormatDuration(loaded.Grid.Step)+" steps · "+m.audit.Clock.String())
	return inside, loaded, provenance
}

// points returns the value to draw for each period.
func (s *seriesScreen) points(series audit.Series, v data.Variable, statistic plot.Statistic, periods data.Grid) []float64 {
	_, factor := v.UnitAt(series.Grid.Step, s.inPower)
	points := make([]float64, periods.Len)
	for i, bucket := range plot.Buckets(series.Values, series.Grid, periods) {
		points[i] = statistic.Of(bucket) * factor
	}
	return points
}

func (s *seriesScreen) draw(m *model, area canvas.Area) {
	inside, loaded, provenance := m.drawShownBox(area)
	if loaded == nil {
		return
	}
	if m.shown.series.pending {
		// The series on its way out must not pull the cursor into its own time.
		defer func(window plot.Window) { m.window = window }(m.window)
	}
	t := seriesTimeline(m)
	scale := m.window.Scale(t.extent, t.width)
	chart := plot.Chart{Scale: scale, Values: s.points(loaded.steps, loaded.variable, s.statisticOf(loaded),
		scale.Periods), FromZero: loaded.variable.PerStep(), Cursor: m.window.Cursor}
	if provenance != nil {
		chart.Cells = provenance.Cells(scale.Periods)
	}
	legends := s.addOverlays(&chart, loaded)

	heading, rest := inside.SplitAtRow(2)
	s.drawHeading(heading.Pad(), loaded, provenance, &chart)
	field, below := rest.SplitAtRow(rest.H - 4 - len(legends))
	chart.Draw(field)
	if len(data.SkipNulls(chart.Values)) == 0 || provenance != nil && len(provenance.Homes) == 0 {
		drawMessage(field.From(plot.Gutter), themes.Warning, emptyReason(loaded, provenance))
	}
	m.onTimeMouse(rest.Sub(plot.Gutter, 0, scale.Columns(), field.H+1), t, scale, nil)

	strip := func(y int, label string) canvas.Area {
		below.Row(y).Sub(0, 0, plot.Gutter-1, 1).PrintRight(themes.Muted, label)
		return below.Row(y).From(plot.Gutter)
	}
	if flags := strip(0, "flags"); provenance != nil {
		plot.DrawStrip(flags, chart.Cells, scale.Stretch)
	} else if err := m.shown.provenance.err; err != nil && !m.shown.provenance.pending {
		flags.Print(themes.Error, err.Error())
	} else {
		flags.Print(themes.Muted, "tracing the imputed rows…")
	}
	when, what := s.readout(m, loaded, provenance, &chart)
	drawReadout(below.Row(1), plot.Gutter+scale.Column(m.window.Cursor), when, what)
	if provenance != nil && !scale.Whole {
		drawOverview(strip(2, "all"), provenance, t, scale)
	}
	legend := below.Row(3).Pad()
	plot.DrawLegend(legend.Print(themes.Imputed, "━").Print(themes.Muted, " has imputed  "))
	for i, line := range legends {
		below.Row(4+i).Pad().Print(themes.Overlay, line.label+" ").Print(line.role, line.text)
	}
}

func emptyReason(loaded *loadedSeries, provenance *audit.Provenance) string {
	if provenance != nil && len(provenance.Homes) == 0 {
		return fmt.Sprintf("%s has no meter for %s. v chooses another variable.", loaded.subject, loaded.variable.Label)
	}
	if loaded.view.OfProject {
		return "No values in this period, or too few homes for a mean."
	}
	return "No values in this period."
}

// addOverlays returns a line of legend for each overlay that is on.
func (s *seriesScreen) addOverlays(chart *plot.Chart, loaded *loadedSeries) (legends []textLine) {
	mainUnit, _ := loaded.variable.UnitAt(loaded.Grid.Step, s.inPower)
	statistic := s.statisticOf(loaded)
	add := func(mark rune, label string, series audit.Series, v data.Variable, ownScale bool) {
		unit, _ := v.UnitAt(series.Grid.Step, s.inPower)
		overlay := plot.Overlay{Values: s.points(series, v, statistic, chart.Scale.Periods), Mark: mark, OwnScale: ownScale || unit != mainUnit}
		label += fmt.Sprintf(": %s %s at the cursor", data.Amount(overlay.Values[chart.Scale.Periods.Row(chart.Cursor)]), unit)
		if low, high := data.Extremes(overlay.Values); overlay.OwnScale {
			label += fmt.Sprintf("; own scale, %s to %s", data.Amount(low), data.Amount(high))
		}
		chart.Overlays = append(chart.Overlays, overlay)
		legends = append(legends, textLine{label: string(mark), text: label, role: themes.Muted})
	}
	follow := func(o *overlay, mark rune, label string, v data.Variable, ownScale bool) {
		switch series, ok := o.current(); {
		case ok && o.on && o.key == loaded:
			add(mark, label, series, v, ownScale)
		case o.on && o.err != nil && !o.pending:
			legends = append(legends, textLine{label: string(mark), text: o.err.Error(), role: themes.Warning})
		case o.on:
			legends = append(legends, textLine{label: string(mark), text: label + "…", role: themes.Muted})
		}
	}
	// The running sum starts at 0, and the readings wherever the meter stood.
	follow(&s.delivered, '•', "as delivered", loaded.variable, loaded.variable.Role == data.RoleReading)
	follow(&s.average, '=', "project average", loaded.variable, false)
	for i, pinned := range s.pins {
		if !pinned.sameAs(loaded) {
			add(pinMarks[i], pinned.subject+" › "+labelOrName(pinned.variable), pinned.steps, pinned.variable, false)
		}
	}
	for _, method := range s.fillsFor(loaded) {
		e := s.hidden
		values := make([]float64, s.hidden.Grid.Len)
		for i, v := range e.Filled[method] {
			values[i] = float64(v)
		}
		starts := data.Grid{Start: e.Grid.At(-1), Step: e.Grid.Step, Len: e.Grid.Len}
		add([...]rune{'-', 'o', 'x'}[method], method.String(), audit.Series{Values: values, Grid: starts},
			loaded.variable, false)
		legends[len(legends)-1].text = fmt.Sprintf("%v fill: %s · f next", method, e.Scores.Describe(method))
	}
	// A series that goes below zero has spikes both ways.
	if low, _ := data.Extremes(loaded.Values); low < -data.Epsilon && statistic == plot.Peak && chart.Scale.Periods.Step > loaded.Grid.Step {
		statistic = plot.Minimum
		add('_', "minimum", loaded.steps, loaded.variable, false)
	}
	statistic = plot.Mean
	follow(&s.weather, '+', "mean outdoors", data.Variable{Unit: "°C"}, true)
	return legends
}

// fillsFor lists the methods to draw, if the backtest's stretch is of the series shown.
func (s *seriesScreen) fillsFor(loaded *loadedSeries) (methods []backtest.Method) {
	e := s.hidden
	view := loaded.view
	if e == nil || view.OfProject || view.ID != e.Household || view.Grid.Step != e.Grid.Step || backtest.VariableFor(loaded.variable.Name) != e.Variable || !loaded.variable.PerStep() {
		return nil
	}
	for method := range backtest.Method(backtest.NumMethods) {
		if step := int(backtest.Analog - method); s.hiddenStep == step || s.hiddenStep == backtest.NumMethods {
			methods = append(methods, method)
		}
	}
	return methods
}

func labelOrName(v data.Variable) string {
	if v.Label == "" {
		return v.Name
	}
	return v.Label
}

func (s *seriesScreen) drawHeading(area canvas.Area, loaded *loadedSeries, provenance *audit.Provenance, chart *plot.Chart) {
	v := loaded.variable
	periods := chart.Scale.Periods
	unit, _ := v.UnitAt(loaded.Grid.Step, s.inPower)
	what := []string{"", unit}
	if steps := int(periods.Step / loaded.Grid.Step); steps > 1 {
		what = append(what, fmt.Sprintf("%v per %s (%s)", s.statisticOf(loaded), data.FormatDuration(periods.Step), data.Count(steps, "step")))
	}
	area.Print(themes.Heading, labelOrName(v)).Print(themes.Text, strings.ReplaceAll(strings.Join(what, " · "), " ·  · ", " · "))

	starts := loaded.steps.Grid
	facts := []string{plot.DescribePeriod(max(periods.Start, starts.Start),
		min(periods.At(periods.Len), starts.At(starts.Len)))}
	if all := plot.Buckets(loaded.steps.Values, starts, chart.Scale.AsOne())[0]; v.PerStep() && all.Count > 0 {
		facts = append(facts, data.Amount(all.Sum)+" "+v.Unit)
	}
	if provenance != nil {
		var total audit.Cell
		for _, cell := range chart.Cells {
			total.Add(cell)
		}
		if loaded.view.OfProject && provenance.Imputes {
			facts = append(facts, describeHomes(provenance))
		}
		if rows := float64(total.Rows()); provenance.Imputes && rows > 0 {
			facts = append(facts, data.Percent(float64(total.Filled())/rows)+" imputed")
		}
		if total[audit.Missing] > 0 {
			facts = append(facts, data.Percent(float64(total[audit.Missing])/float64(total.Rows()))+" missing")
		}
	}
	area.Row(1).Print(themes.Muted, strings.Join(facts, " · "))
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

// describeStep names the time that a step truly holds, which floor bins start before their label.
// The provenance may be nil.
func describeStep(step data.Grid, provenance *audit.Provenance) string {
	if provenance != nil {
		step.Start = step.Start.Add(-provenance.Early)
	}
	return plot.DescribePeriod(step.Start, step.At(1))
}

func (s *seriesScreen) readout(m *model, loaded *loadedSeries, provenance *audit.Provenance,
	chart *plot.Chart) (when, text string) {
	period := chart.Scale.PeriodAt(m.window.Cursor)
	at := chart.Scale.Periods.Row(m.window.Cursor)
	starts := loaded.steps.Grid
	unit, _ := loaded.variable.UnitAt(starts.Step, s.inPower)
	unit, _, _ = strings.Cut(unit, "/"+data.FormatDuration(starts.Step))
	text = strings.TrimSpace(data.Amount(chart.Values[at]) + " " + unit)
	statistic := s.statisticOf(loaded)
	if period.Step > starts.Step {
		text = statistic.String() + " " + text
	}
	when = describeStep(period, provenance)
	if provenance == nil || chart.Cells[at].Rows() == 0 {
		return when, text
	}
	step := stepOfValue(loaded.steps, period, statistic, starts.Row(m.window.Cursor))
	drawn := loaded.view.StepOf(step + loaded.skipped())
	column := audit.DescribeCell(chart.Cells[at])
	// A column that is mostly measured may owe its peak to a fill, and the other way round.
	own := audit.DescribeCell(provenance.Cells(drawn)[0])
	if own != column && statistic != plot.Mean && !data.IsNull(chart.Values[at]) {
		text += " (" + own + ")"
	}
	homes := provenance.HomesIn(drawn)
	if loaded.view.OfProject && provenance.Imputes && homes < len(provenance.Homes) {
		text += "  " + data.Count(homes, "home")
	}
	return when, text + "  " + column
}

// drawOverview shows the whole series' coverage, with brackets around what is in view.
func drawOverview(line canvas.Area, provenance *audit.Provenance, t timeline, view plot.Scale) {
	whole := plot.Fit(t.extent, t.width-2)
	plot.DrawStrip(line.From(1), provenance.Cells(whole.Periods), whole.Stretch)
	first := max(whole.Periods.Row(view.Periods.Start), 0) * whole.Stretch
	last := (min(whole.Periods.Row(view.Periods.Last()), whole.Periods.Len-1) + 1) * whole.Stretch
	line.Set(first, 0, themes.Key, '[')
	line.Set(last+1, 0, themes.Key, ']')
}
