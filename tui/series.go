package tui

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/plot"
)

// pinMarks tell pinned series apart without colour.
var pinMarks = []rune{'*', '^', '%'}

// seriesScreen plots one variable.
type seriesScreen struct {
	statistic plot.Statistic
	inPower   bool // kW and not kWh per step
	delivered overlay
	average   overlay
	weather   overlay
	pins      []*loadedSeries
	// hidden is a backtest's stretch. hiddenStep counts through its methods, from analog to all three.
	hidden     *backtest.Example
	hiddenStep int
}

// overlay is a series that follows the one shown, while it is on.
type overlay struct {
	on bool
	loader[*loadedSeries, audit.Series]
}

func (o *overlay) request(m *model, of *loadedSeries, load func(*audit.View, context.Context, string) (audit.Series, error)) {
	if o.on {
		o.need(m, of, func(ctx context.Context) (audit.Series, error) { return load(of.view, ctx, of.variable.Name) })
	}
}

func (*seriesScreen) name() string { return "Series" }

func (s *seriesScreen) request(m *model) {
	m.shown.request(m)
	if loaded, ok := m.shown.series.current(); ok {
		s.delivered.request(m, loaded, (*audit.View).Delivered)
		s.average.request(m, loaded, (*audit.View).ProjectMean)
		a := m.audit
		home := m.household()
		s.weather.request(m, loaded, func(*audit.View, context.Context, string) (audit.Series, error) {
			weather, err := a.WeatherOf(home)
			if err != nil {
				return audit.Series{}, err
			}
			return audit.Series{Values: weather.Columns[data.Temperature], Grid: weather.Grid}, nil
		})
	}
}

func (m *model) plotWidth() int { return m.width - plot.Gutter - 3 }

func seriesTimeline(m *model) timeline {
	if loaded, _ := m.shown.get(); loaded != nil {
		return timeline{loaded.steps.Grid, m.plotWidth()}
	}
	return timeline{}
}

func (s *seriesScreen) bindings() []binding {
	moves := timeBindings(seriesTimeline)
	goTo := func(at func(data.Grid) data.Stamp) func(*model) {
		return onTimeline(seriesTimeline, func(m *model, t timeline, scale plot.Scale) { m.window.GoTo(at(t.extent), scale) })
	}
	return slices.Concat(moves[:4], gapBindings(), []binding{
		{"y", "why this value?", "y why", onTimeline(seriesTimeline, func(m *model, _ timeline, scale plot.Scale) {
			loaded, _ := m.shown.get()
			m.explain(s.stepAtCursor(m, scale) + loaded.skipped())
		})},
		{"v", "choose a variable", "v variable", (*model).chooseVariable},
		{"]", "next household or project", "[/] home", func(m *model) { m.stepUnit(1, m.at.ofProject) }},
	}, moves[4:], []binding{
		{"g home", "go to the start", "", goTo(func(g data.Grid) data.Stamp { return g.Start })},
		{"G end", "go to the end", "", goTo(data.Grid.Last)},
		{"P", "go to the peak of what is in view, or its minimum if that is drawn", "", onTimeline(seriesTimeline, s.goToPeak)},
		{"p", "overlay the project average", "p average", func(*model) { s.average.on = !s.average.on }},
		{"o", "overlay the values as delivered", "o delivered", func(*model) { s.delivered.on = !s.delivered.on }},
		{"w", "overlay the outdoor temperature", "w weather", func(*model) { s.weather.on = !s.weather.on }},
		{"c", "pin this series, to compare other homes or variables with it", "c compare", s.pin},
		{"C", "remove the pinned series, and a backtest's fills", "", func(*model) {
			s.pins = nil
			s.hidden = nil
		}},
		{"f", "on a backtest's stretch, draw the next method's fill, or all three", "", s.nextFill},
		{"K", "switch between kWh and kW", "K kW", func(*model) { s.inPower = !s.inPower }},
		{"a", "draw the peak, mean or minimum of each column", "a statistic", func(*model) { s.statistic = (s.statistic + 1) % plot.NumStatistics }},
		{"enter", "show the rows at the cursor", "enter rows", func(m *model) {
			onTimeline(seriesTimeline, func(m *model, t timeline, scale plot.Scale) {
				m.window.Cursor = t.extent.At(s.stepAtCursor(m, scale))
			})(m)
			m.open(&m.rows)
		}},
	})
}

func (s *seriesScreen) nextFill(m *model) {
	if s.hidden == nil {
		m.tell(themes.Muted, "no stretch is chosen; 4 and then B runs a backtest")
		return
	}
	s.hiddenStep = (s.hiddenStep + 1) % (backtest.NumMethods + 1)
}

func gapBindings() []binding {
	next := func(backward bool) func(*model) {
		return onTimeline(seriesTimeline, func(m *model, t timeline, scale plot.Scale) {
			_, provenance := m.shown.get()
			if provenance == nil {
				return
			}
			// The search starts past the cursor's column, or each key would find a gap that looks the same.
			period := scale.Periods
			if m.screen == &m.rows {
				period = t.extent
			}
			from := period.At(period.Row(m.window.Cursor))
			if !backward {
				from = from.Add(period.Step - 1)
			}
			if at, found := provenance.NextGap(from, backward); found {
				m.window.GoTo(at, scale)
			} else {
				m.tell(themes.Muted, "no more gaps in that direction")
			}
		})
	}
	return []binding{{"n", "go to the next gap", "n/N gap", next(false)}, {"N", "go to the previous gap", "", next(true)}}
}

// statisticOf starts a check's flags at their minimum, since a failure is a 0.
func (s *seriesScreen) statisticOf(loaded *loadedSeries) plot.Statistic {
	if strings.HasPrefix(loaded.variable.Name, data.CheckPrefix) {
		return (s.statistic + plot.Minimum) % plot.NumStatistics
	}
	return s.statistic
}

// stepAtCursor picks one of the steps in the cursor's column: the one that a jump
// put the cursor on, or else the one whose value is drawn.
func (s *seriesScreen) stepAtCursor(m *model, scale plot.Scale) int {
	loaded, _ := m.shown.get()
	under := loaded.steps.Grid.Row(m.window.Cursor)
	if m.window.OnPoint {
		return under
	}
	return stepOfValue(loaded.steps, scale.PeriodAt(m.window.Cursor), s.statisticOf(loaded), under)
}

// stepOfValue returns the step that has a period's statistic. It is the preferred one if that has it, or if none does.
func stepOfValue(steps audit.Series, period data.Grid, statistic plot.Statistic, preferred int) int {
	bucket := plot.Buckets(steps.Values, steps.Grid, period)[0]
	if preferred >= bucket.From && preferred < bucket.To && steps.Values[preferred] == statistic.Of(bucket) {
		return preferred
	}
	if at := slices.Index(steps.Values[bucket.From:bucket.To], statistic.Of(bucket)); at >= 0 {
		return bucket.From + at
	}
	return preferred
}

func (s *seriesScreen) goToPeak(m *model, t timeline, scale plot.Scale) {
	loaded, _ := m.shown.get()
	extreme := s.statisticOf(loaded)
	if extreme == plot.Mean {
		extreme = plot.Peak
	}
	m.window.GoTo(t.extent.At(stepOfValue(loaded.steps, scale.AsOne(), extreme, t.extent.Row(m.window.Cursor))), scale)
}

func (s *seriesScreen) pin(m *model) {
	loaded, _ := m.shown.get()
	if loaded == nil {
		return
	}
	// Only what is drawn is kept: the view would hold on to a dataset that has been reopened since.
	pinned := *loaded
	pinned.view = nil
	s.pins = slices.DeleteFunc(s.pins, func(old *loadedSeries) bool { return old.sameAs(loaded) })
	s.pins = append(s.pins[max(len(s.pins)-len(pinMarks)+1, 0):], &pinned)
	m.tell(themes.Good, "pinned; now go to another home or variable to compare, and C removes it")
}

func (l *loadedSeries) sameAs(other *loadedSeries) bool {
	return l.subject == other.subject && l.variable == other.variable && l.Grid == other.Grid && l.table == other.table
}

// explain tells why a row of the series shown has its value.
func (m *model) explain(row int) {
	loaded, provenance := m.shown.get()
	column := loaded.variable.Name
	when := describeStep(loaded.view.StepOf(row), provenance)
	if row < loaded.skipped() {
		when = loaded.Grid.At(row).String()
	}
	p := &textPopup{title: fmt.Sprintf("%s · %s %v", loaded.subject, when, m.audit.Clock),
		lines: []textLine{{text: "tracing…", role: themes.Muted}}}
	m.popup = p
	ctx := m.ctx
	m.background(func() change {
		explanation, err := loaded.view.Explain(ctx, column, row)
		return func(m *model) {
			m.loadFailed(err)
			if err != nil {
				p.lines = []textLine{{text: err.Error(), role: themes.Error}}
				return
			}
			heading := strings.TrimSuffix(column+" · "+data.Describe(column).Label, " · ")
			p.lines = []textLine{{text: heading, role: themes.Heading}, {text: explanation.Rule}, {}}
			for _, fact := range explanation.Facts {
				p.lines = append(p.lines, textLine{label: fact.Name, text: fact.Value})
			}
			for i, home := range explanation.Homes {
				p.lines = append(p.lines, textLine{label: fmt.Sprintf("%d: house %d", i+1, home.Household), text: data.Exact(home.Value) + " " + loaded.variable.Unit})
				p.links = append(p.links, func(m *model) {
					m.at.ofProject = false
					m.selectHousehold(home.Household)
					if interval, resampled := query.IntervalOf(loaded.table); resampled {
						m.at.householdTable = interval.Households()
					}
					m.window.Show(loaded.startOf(row), 12*loaded.Grid.Step, m.plotWidth())
				})
			}
		}
	})
}
