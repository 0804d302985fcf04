package series

import (
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// readout gives the values at the cursor, and how much of its column was measured.
func (p *Plot) readout(chart *plot.Chart, legends []legend) string {
	at := chart.Scale.Periods.Row(chart.Cursor)
	ofPins := ""
	for _, entry := range legends {
		if entry.isPin {
			ofPins += fmt.Sprintf("  %c %s", entry.mark, entry.value)
		}
	}
	if _, found := p.fineInView(chart.Scale); found {
		if data.IsNull(chart.Values[at]) {
			return "missing"
		}
		return p.describeValues(chart, true) + ofPins
	}

	loaded := p.shown()
	starts := loaded.Steps.Grid
	period := chart.Scale.PeriodAt(chart.Cursor)
	text := p.describeValues(chart, period.Step > starts.Step)
	provenance := p.loader.Provenance()
	if provenance == nil || chart.Cells[at].Rows() == 0 {
		return text + ofPins
	}

	// A column that is mostly measured may owe its peak to a fill, and the other way round.
	step := stepOfValue(loaded.Steps, period, p.extreme(), starts.Row(chart.Cursor))
	drawn := loaded.View.StepOf(step + loaded.Skipped())
	ofColumn := audit.DescribeCell(chart.Cells[at])
	atStep := provenance.Cells(drawn)[0]
	ofStep := audit.DescribeCell(atStep)
	namesExtreme := p.drawnStatistic() != plot.Mean || chart.Highs != nil
	// Beside a few fills, a peak that is measured goes without saying.
	isPlain := atStep.Filled() == 0 && plot.HasFewFills(chart.Cells[at])
	if ofStep != ofColumn && namesExtreme && !isPlain && !data.IsNull(chart.Values[at]) {
		text += " (" + ofStep + ")"
	}
	text += ofPins
	homes := provenance.HomesIn(drawn)
	if loaded.View.OfProject && provenance.Imputes && homes < len(provenance.Homes) {
		text += "  " + data.Count(homes, "home")
	}
	return text + "  " + ofColumn
}

// describeValues gives the line's value at the cursor, and the edges of its band. The lower one is seldom
// of interest for an amount, unless it is below zero.
func (p *Plot) describeValues(chart *plot.Chart, isOfSeveral bool) string {
	at := chart.Scale.Periods.Row(chart.Cursor)
	shown := p.shown()
	text := data.Amount(chart.Values[at])
	if isOfSeveral {
		text = p.drawnStatistic().String() + " " + text
	}
	if chart.Highs != nil && !data.IsNull(chart.Values[at]) {
		if !shown.Variable.PerStep() || chart.Lows[at] < 0 {
			text += ", lowest " + data.Amount(chart.Lows[at])
		}
		text += ", peak " + data.Amount(chart.Highs[at])
	}
	unit, _, _ := strings.Cut(p.unit(), "/"+data.FormatDuration(shown.Grid.Step))
	return strings.TrimSpace(text + " " + unit)
}
