package series

import (
	"context"
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/backtest"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// fillMarks tell a backtest's fills apart without colour.
var fillMarks = [backtest.NumMethods]rune{'-', 'o', 'x'}

// overlay is a series that follows the one shown, while it is on.
type overlay struct {
	on bool
	load.Latest[*viewed.Series, frame.Series]
}

func (o *overlay) toggle() { o.on = !o.on }

func (p *Plot) requestOverlays(loaded *viewed.Series) {
	name := loaded.Variable.Name
	p.pins.Request(name)
	if p.delivered.on {
		p.delivered.Need(p.loop, loaded, func(ctx context.Context) (frame.Series, error) {
			return loaded.View.Delivered(ctx, name)
		})
	}
	if p.average.on {
		p.average.Need(p.loop, loaded, func(ctx context.Context) (frame.Series, error) {
			return loaded.View.ProjectMean(ctx, name)
		})
	}
	if p.weather.on {
		a := p.dataset.Audit
		home := p.at.Home()
		p.weather.Need(p.loop, loaded, func(context.Context) (frame.Series, error) {
			weather, err := a.WeatherOf(home)
			if err != nil {
				return frame.Series{}, err
			}
			return frame.Series{Values: weather.Columns[data.Temperature], Grid: weather.Grid}, nil
		})
	}
}

func (p *Plot) nextFill() {
	if p.stretch == nil {
		p.dialogs.Tell(themes.Muted, "no stretch is chosen; 4 and then B runs a backtest")
		return
	}
	p.fill = (p.fill + 1) % (backtest.NumMethods + 1)
}

// showsStretch reports whether the backtest's stretch is of the series shown.
func (p *Plot) showsStretch() bool {
	loaded := p.shown()
	if p.stretch == nil || loaded.View.OfProject || !loaded.Variable.PerStep() {
		return false
	}
	return loaded.View.ID == p.stretch.Household &&
		loaded.Grid.Step == p.stretch.Grid.Step &&
		backtest.VariableFor(loaded.Variable.Name) == p.stretch.Variable
}

// layer is a series to draw behind the main line.
type layer struct {
	mark      rune
	label     string
	series    frame.Series
	variable  data.Variable
	statistic plot.Statistic
	ownScale  bool
	role      themes.Role
}

// legend explains a mark.
type legend struct {
	mark     rune
	markRole themes.Role
	text     string
	role     themes.Role
	// value is that at the cursor. The readout has it too if it is a pin's.
	value string
	isPin bool
}

// addOverlays adds the overlays that are on to a chart, and returns a legend for each.
func (p *Plot) addOverlays(chart *plot.Chart) (legends []legend) {
	loaded := p.shown()
	like := func(mark rune, label string) layer {
		return layer{mark: mark, label: label, variable: loaded.Variable, statistic: p.drawnStatistic()}
	}

	if p.delivered.on {
		delivered := like('•', "as delivered")
		// The running sum starts at 0, and the readings wherever the meter stood.
		delivered.ownScale = loaded.Variable.Role == data.RoleReading
		legends = append(legends, p.addLoaded(chart, &p.delivered, delivered))
	}
	if p.average.on {
		legends = append(legends, p.addLoaded(chart, &p.average, like('=', "project average")))
	}
	legends = append(legends, p.addPins(chart)...)
	if p.showsStretch() {
		legends = append(legends, p.addFills(chart)...)
	}
	if p.hidesDips(chart.Scale) {
		minimum := like('_', "minimum")
		minimum.series = loaded.Steps
		minimum.statistic = plot.Minimum
		legends = append(legends, p.addLayer(chart, minimum))
	}
	if p.weather.on {
		outdoors := layer{mark: '+', label: "mean outdoors", statistic: plot.Mean, ownScale: true}
		outdoors.variable.Unit = "°C"
		legends = append(legends, p.addLoaded(chart, &p.weather, outdoors))
	}
	return legends
}

// hidesDips reports whether the line of peaks would hide the spikes of a series that goes below zero.
func (p *Plot) hidesDips(scale plot.Scale) bool {
	loaded := p.shown()
	if p.drawnStatistic() != plot.Peak || scale.Periods.Step <= loaded.Grid.Step {
		return false
	}
	low, _ := data.Extremes(loaded.Values)
	return low < -data.Epsilon
}

func (p *Plot) addFills(chart *plot.Chart) (legends []legend) {
	stretch := p.stretch
	starts := data.Grid{Start: stretch.Grid.At(-1), Step: stretch.Grid.Step, Len: stretch.Grid.Len}
	for method, name := range backtest.MethodNames {
		if p.fill != backtest.Analog-method && p.fill != backtest.NumMethods {
			continue
		}
		values := make([]float64, starts.Len)
		for i, value := range stretch.Filled[method] {
			values[i] = float64(value)
		}
		entry := p.addLayer(chart, layer{
			mark:      fillMarks[method],
			series:    frame.Series{Values: values, Grid: starts},
			variable:  p.shown().Variable,
			statistic: p.drawnStatistic(),
		})
		entry.text = name + " fill: " + describeScores(stretch, method) + " · o has the next"
		legends = append(legends, entry)
	}
	return legends
}

// describeScores gives the measures that mean something for one fill by itself.
func describeScores(stretch *backtest.Example, method int) string {
	var scores []string
	for _, measure := range stretch.Measures {
		if !measure.Relative && !measure.OfProject {
			scores = append(scores, strings.ToLower(measure.Title)+" "+measure.Short[method]+measure.Unit)
		}
	}
	return data.List(scores)
}

// addLoaded adds a layer with an overlay's series, or says in its legend why that is not there.
func (p *Plot) addLoaded(chart *plot.Chart, from *overlay, l layer) legend {
	if query.LacksWeather(from.Err()) {
		return legend{mark: l.mark, text: "no weather; press : and choose 'download the weather'", role: themes.Warning}
	}
	if err := from.Err(); err != nil {
		return legend{mark: l.mark, text: err.Error(), role: themes.Warning}
	}
	series, ok := from.Current()
	if !ok || from.Key() != p.shown() {
		return legend{mark: l.mark, text: l.label + "…", role: themes.Muted}
	}
	l.series = series
	return p.addLayer(chart, l)
}

// addLayer puts a series in the unit of the main line on that line's scale, also if it has another step.
func (p *Plot) addLayer(chart *plot.Chart, l layer) legend {
	shown := p.shown()
	per := shown.Grid.Step
	unit, factor := l.variable.UnitAt(per, p.showsPower())
	if l.variable.PerStep() {
		factor *= float64(per) / float64(l.series.Grid.Step)
	}
	drawn := plot.Overlay{
		Values:   l.statistic.OfEach(chart.Scale.Buckets(l.series), factor),
		Mark:     l.mark,
		Role:     l.role,
		OwnScale: l.ownScale || unit != p.unit(),
	}
	chart.Overlays = append(chart.Overlays, drawn)

	entry := legend{mark: l.mark, markRole: l.role, role: themes.Muted}
	entry.value = data.Amount(drawn.Values[chart.Scale.Periods.Row(chart.Cursor)])
	entry.text = fmt.Sprintf("%s: %s %s at the cursor", l.label, entry.value, unit)
	if drawn.OwnScale {
		low, high := data.Extremes(drawn.Values)
		entry.text += fmt.Sprintf("; own scale, %s to %s", data.Amount(low), data.Amount(high))
	}
	return entry
}
