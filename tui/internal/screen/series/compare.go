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

// sharedTotals sums two amounts over the part of a period in which both have a value, so that a gap is no saving.
func sharedTotals(own, pinned frame.Series, period data.Grid) (ownTotal, pinnedTotal float64) {
	if own.Grid.Step > pinned.Grid.Step {
		pinnedTotal, ownTotal = sharedTotals(pinned, own, period)
		return ownTotal, pinnedTotal
	}
	share := float64(own.Grid.Step) / float64(pinned.Grid.Step)
	from, to := data.Period{First: period.Start, Last: period.At(1) - 1}.Rows(own.Grid)
	for row := from; row < to; row++ {
		since := own.Grid.At(row) - pinned.Grid.Start
		other := int(since / data.Stamp(pinned.Grid.Step))
		if since < 0 || other >= pinned.Grid.Len || data.IsNull(own.Values[row]+pinned.Values[other]) {
			continue
		}
		ownTotal += own.Values[row]
		pinnedTotal += share * pinned.Values[other]
	}
	return ownTotal, pinnedTotal
}

// compareTotals gives the pin's total, and then that of the line. A share means nothing unless both are positive.
func (p *Plot) compareTotals(pin frame.Series, period data.Grid) string {
	shown := p.shown()
	own, pinned := sharedTotals(shown.Steps, pin, period)
	unit := shown.Variable.Unit
	text := fmt.Sprintf("%s %s  ─ %s %s", data.Amount(pinned), unit, data.Amount(own), unit)
	switch {
	case own <= 0 || pinned <= 0:
	case own < pinned:
		text += ", " + data.Percent(1-own/pinned) + " less"
	default:
		text += ", " + data.Percent(own/pinned-1) + " more"
	}
	if all := plot.Buckets(shown.Steps.Values, shown.Steps.Grid, period)[0]; data.Amount(all.Sum) != data.Amount(own) {
		text += ", where both have values"
	}
	return text
}
