package series

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// drawHeading returns what is left of its first line.
func (p *Plot) drawHeading(area canvas.Area, chart *plot.Chart) (rest canvas.Area) {
	if seconds, found := p.fineInView(chart.Scale); found {
		return p.drawFineHeading(area, seconds, chart.Scale)
	}
	loaded := p.shown()
	periods := chart.Scale.Periods
	line := area.Print(themes.Heading, labelOf(loaded.Variable))
	if unit := p.unit(); unit != "" {
		line = line.Print(themes.Text, " · "+unit)
	}
	if steps := int(periods.Step / loaded.Grid.Step); steps > 1 {
		length := data.FormatDuration(periods.Step)
		line = line.Print(themes.Text, fmt.Sprintf(" · %v per %s", p.drawnStatistic(), length))
	}
	if chart.Highs != nil {
		line = line.Print(themes.Text, " · ").Print(themes.Band, "⠡⠡").Print(themes.Text, " lowest to peak")
	}
	area.Row(1).Print(themes.Muted, strings.Join(p.factsInView(chart), " · "))
	return line
}

// drawRemark writes beside the title if there is room, and else in the bottom border.
func drawRemark(box, besideTitle canvas.Area, role themes.Role, remark string) {
	if canvas.Width(remark) < besideTitle.W {
		besideTitle.PrintRight(role, remark)
		return
	}
	box.LeftCaption(role, remark)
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
