package series

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform/appliances"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/internal/decision"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/pins"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
	"github.com/etd-explorer/etd/tui/internal/selection"
	"github.com/etd-explorer/etd/tui/internal/timeline"
)

// Plot is the screen that plots one variable against time.
type Plot struct {
	*source
	show, showRows func()
	// axis hides that of the source, which stops at the series' step.
	axis timeline.Axis
	fine fineView

	appliances load.Latest[appliancesKey, *appliances.Home]

	decisions *decision.Log
	anchor    anchor

	statistic plot.Statistic
	hasBand   bool
	inPower   bool // kW, and not kWh per step

	delivered, average, weather overlay
	pins                        *pins.Pins
	// stretch is one that a backtest hid, and fill counts through its methods, from analog to all three.
	stretch *backtest.Example
	fill    int
}

// Name implements [screen.Screen].
func (*Plot) Name() string { return "Series" }

// Request implements [screen.Screen].
func (p *Plot) Request(screen.Size) {
	p.loader.Request()
	if loaded, ok := p.loader.Current(); ok {
		p.requestOverlays(loaded)
		p.requestFine(loaded)
		p.requestAppliances(loaded)
	}
}

// Bindings implements [screen.Screen].
func (p *Plot) Bindings() []screen.Binding {
	withScale := p.axis.WithScale
	return slices.Concat(
		p.axis.CursorKeys(),
		p.gapKeys(func(scale plot.Scale) data.WallGrid { return scale.Periods }),
		[]screen.Binding{
			{Keys: "y", Hint: "y why", Help: "why this value?", Do: withScale(p.explainCursor)},
			{Keys: "v", Hint: "v variable", Help: "choose a variable", Do: p.ChooseVariable},
			p.at.NextKey(),
		},
		p.pinKeys(),
		p.axis.ViewKeys(),
		[]screen.Binding{
			{Keys: "g home", Help: "go to the start", Do: withScale(p.goToStart)},
			{Keys: "G end", Help: "go to the end", Do: withScale(p.goToEnd)},
			{Keys: "P", Help: "go to the peak of what is in view, or its minimum if that is drawn", Do: withScale(p.goToPeak)},
			{Keys: "p", Hint: "p average", Help: "overlay the project average", Do: p.average.toggle},
			{Keys: "O", Hint: "O delivered", Help: "overlay the values as delivered", Do: p.delivered.toggle},
			{Keys: "w", Hint: "w weather", Help: "overlay the outdoor temperature", Do: p.weather.toggle},
			{Keys: "K", Hint: "K unit", Help: "switch between kWh and kW", Do: func() { p.inPower = !p.inPower }},
			{Keys: "i", Help: "show the home's appliances and their advice in full", Do: p.showAppliances},
			{Keys: "space", Help: "start to mark a stretch, or drop the mark", Do: withScale(p.toggleMark)},
			{Keys: "x", Hint: "x correct", Help: "correct the marked stretch, or the whole meter", Do: withScale(p.correct)},
			{Keys: "enter", Hint: "enter rows", Help: "show the rows at the cursor", Do: p.enter},
			screen.Option("draw the mean, peak or minimum of each column", p.statistic.String(), p.nextStatistic),
			screen.Switch("draw a band from the lowest value to the peak", &p.hasBand),
			screen.Option("on a backtest's stretch, draw the next method's fill, or all three", "", p.nextFill),
		},
	)
}

// Show goes to the plot of the selection.
func (p *Plot) Show() { p.show() }

// ShowMoment goes to the plot of a home's variable, at the step of its meters.
func (p *Plot) ShowMoment(moment selection.Moment) {
	p.at.OfProject = false
	p.at.SetTable(data.Calculated)
	p.at.Variable = cmp.Or(moment.Variable, p.at.Variable)
	p.at.SelectHome(moment.Home)
	switch {
	case moment.AllTime:
		p.window.ShowAll()
	case moment.Length > 0:
		p.window.Show(moment.Start, moment.Length, p.window.PlotWidth())
	}
	p.show()
}

// ShowStretch plots what a backtest hid, with the fills of its methods.
func (p *Plot) ShowStretch(stretch *backtest.Example) {
	p.stretch = stretch
	// A moment has as much again on either side, so the middle third of the stretch makes it fill the view.
	third := time.Duration(max(stretch.Grid.Len/3, 1)) * stretch.Grid.Step
	p.ShowMoment(selection.Moment{
		Home:     stretch.Household,
		Variable: stretch.Variable,
		Start:    selection.StepStart(stretch.Grid.Start.Add(third)),
		Length:   third,
	})
}

func (p *Plot) enter() {
	if loaded := p.shown(); loaded != nil && loaded.Steps.Grid.Len > 0 {
		p.window.Cursor = loaded.Steps.Grid.At(p.stepAtCursor(p.axis.Scale()))
	}
	p.showRows()
}

func (p *Plot) explainCursor(scale plot.Scale) {
	p.Explain(p.stepAtCursor(scale) + p.shown().Skipped())
}

func (p *Plot) goToStart(scale plot.Scale) { p.window.GoTo(p.shown().Steps.Grid.Start, scale) }

func (p *Plot) goToEnd(scale plot.Scale) { p.window.GoTo(p.shown().Steps.Grid.Last(), scale) }

func (p *Plot) goToPeak(scale plot.Scale) {
	steps := p.shown().Steps
	if seconds, found := p.fineInView(scale); found {
		steps = seconds
	}
	step := stepOfValue(steps, scale.AsOne(), p.extreme(), steps.Grid.Row(p.window.Cursor))
	p.window.GoTo(steps.Grid.At(step), scale)
}

func (p *Plot) nextStatistic() { p.statistic = (p.statistic + 1) % plot.NumStatistics }

// drawnStatistic starts a check's flags at their minimum, since a failure is a 0.
func (p *Plot) drawnStatistic() plot.Statistic {
	if strings.HasPrefix(p.shown().Variable.Name, data.CheckPrefix) {
		return (p.statistic + plot.Minimum) % plot.NumStatistics
	}
	return p.statistic
}

// extreme is the statistic that picks one step out of many. No step need have the mean, so that has the peak.
func (p *Plot) extreme() plot.Statistic {
	if p.drawnStatistic() == plot.Minimum {
		return plot.Minimum
	}
	return plot.Peak
}

// stepAtCursor picks one of the steps in the cursor's column: the one that a jump
// put the cursor on, or else its extreme.
func (p *Plot) stepAtCursor(scale plot.Scale) int {
	steps := p.shown().Steps
	under := steps.Grid.Row(p.window.Cursor)
	if p.window.OnPoint {
		return under
	}
	return stepOfValue(steps, scale.PeriodAt(p.window.Cursor), p.extreme(), under)
}

// stepOfValue returns the step that has a period's statistic.
// It is the preferred one if that has it, or if none does.
func stepOfValue(steps frame.Series, period data.Grid, statistic plot.Statistic, preferred int) int {
	bucket := plot.Buckets(steps.Values, steps.Grid, period)[0]
	value := statistic.Of(bucket)
	if preferred >= bucket.From && preferred < bucket.To && steps.Values[preferred] == value {
		return preferred
	}
	if at := slices.Index(steps.Values[bucket.From:bucket.To], value); at >= 0 {
		return bucket.From + at
	}
	return preferred
}
