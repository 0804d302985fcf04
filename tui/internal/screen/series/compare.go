package series

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/pins"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// pinKeys have the key that removes the pins take a backtest's fills away too.
func (p *Plot) pinKeys() []screen.Binding {
	keys := p.pins.Keys()
	for i, key := range keys {
		if key.Keys == "C" {
			keys[i].Help += ", and a backtest's fills"
			keys[i].Do = func() {
				key.Do()
				p.stretch = nil
			}
		}
	}
	return keys
}

func (p *Plot) addPins(chart *plot.Chart) (legends []legend) {
	for _, line := range p.pins.Lines(p.shown().Variable.Name) {
		entry := legend{mark: line.Mark, markRole: line.Role, text: line.Name + "…", role: themes.Muted}
		switch {
		case line.Err != nil:
			entry.text = line.Name + ": " + line.Err.Error()
			entry.role = themes.Warning
		case line.IsLoaded():
			entry = p.addPin(chart, line)
		}
		legends = append(legends, entry)
	}
	return legends
}

func (p *Plot) addPin(chart *plot.Chart, line pins.Line) legend {
	shown := p.shown()
	name := line.Name
	if labelOf(line.Variable) != labelOf(shown.Variable) {
		name += " › " + labelOf(line.Variable)
	}
	statistic := p.drawnStatistic()
	if line.Steps.Grid.Step != shown.Grid.Step && statistic != plot.Mean {
		name += ", " + data.FormatDuration(line.Steps.Grid.Step) + " steps" // a longer step has lower peaks
	}
	entry := p.addLayer(chart, layer{
		mark:      line.Mark,
		role:      line.Role,
		label:     name,
		series:    line.Steps,
		variable:  line.Variable,
		statistic: statistic,
	})
	drawn := chart.Overlays[len(chart.Overlays)-1]
	entry.isPin = !drawn.OwnScale
	switch {
	case len(data.SkipNulls(drawn.Values)) == 0:
		entry.text = name + ": no values in this period"
		entry.role = themes.Warning
	case !drawn.OwnScale && shown.Variable.PerStep():
		entry.text = name + ": " + p.compareTotals(line.Steps, chart.Scale.AsOne())
	}
	return entry
}

// totals are those of two amounts over the steps in which both have a value, so that a gap is no saving.
type totals struct {
	own, pinned float64
	// isPartial says that a step was left out in which only one has a value.
	isPartial bool
}

func sharedTotals(own, pinned frame.Series, period data.Grid) totals {
	if own.Grid.Step > pinned.Grid.Step {
		swapped := sharedTotals(pinned, own, period)
		return totals{own: swapped.pinned, pinned: swapped.own, isPartial: swapped.isPartial}
	}
	var sums totals
	share := float64(own.Grid.Step) / float64(pinned.Grid.Step)
	from, to := data.Period{First: period.Start, Last: period.At(1) - 1}.Rows(own.Grid)
	other := pinned.Grid.Row(own.Grid.At(from))
	for row := from; row < to; row++ {
		if own.Grid.At(row) >= pinned.Grid.At(other+1) {
			other++
		}
		value := data.Null()
		if other >= 0 && other < pinned.Grid.Len {
			value = pinned.Values[other]
		}
		if data.IsNull(own.Values[row]) || data.IsNull(value) {
			sums.isPartial = sums.isPartial || data.IsNull(own.Values[row]) != data.IsNull(value)
			continue
		}
		sums.own += own.Values[row]
		sums.pinned += share * value
	}
	return sums
}

// compareTotals gives the pin's total, and then that of the line. A share means nothing unless both are positive.
func (p *Plot) compareTotals(pin frame.Series, period data.Grid) string {
	shown := p.shown()
	sums := sharedTotals(shown.Steps, pin, period)
	unit := shown.Variable.Unit
	text := fmt.Sprintf("%s %s  ─ %s %s", data.Amount(sums.pinned), unit, data.Amount(sums.own), unit)
	switch {
	case sums.own <= 0 || sums.pinned <= 0:
	case data.Amount(sums.own) == data.Amount(sums.pinned):
	case sums.own < sums.pinned:
		text += ", " + data.Percent(1-sums.own/sums.pinned) + " less"
	default:
		text += ", " + data.Percent(sums.own/sums.pinned-1) + " more"
	}
	if sums.isPartial {
		text += ", where both have values"
	}
	return text
}
