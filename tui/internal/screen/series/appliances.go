package series

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/appliances"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/plot"
	"github.com/etd-explorer/etd/tui/internal/viewed"
)

// cycleLines are the marks, and their legend.
const cycleLines = 2

// cycleMarks tell the kinds apart without colour.
var cycleMarks = map[appliances.Kind]rune{
	appliances.WashingMachine: 'W',
	appliances.Dishwasher:     'D',
	appliances.TumbleDryer:    'T',
	appliances.Fridge:         'f',
	appliances.Car:            'C',
}

type appliancesKey struct {
	audit *audit.Audit
	home  int64
}

// hasAppliancesIn reports a series that a home's appliances are a part of.
func hasAppliancesIn(loaded *viewed.Series) bool {
	totals := []data.Derived{data.ImportTotal, data.NetExchange, data.DomesticTotal, data.GrossTotal}
	v := loaded.Variable
	isImport := v.Role == data.RoleDiff && v.Meter.IsImport()
	isTotal := v.Role == data.RoleDerived && slices.Contains(totals, v.Derived)
	return !loaded.View.OfProject && (isImport || isTotal || v.Name == data.Power)
}

func (p *Plot) requestAppliances(loaded *viewed.Series) {
	if !hasAppliancesIn(loaded) {
		return
	}
	key := appliancesKey{audit: p.dataset.Audit, home: loaded.View.ID}
	p.appliances.Need(p.loop, key, func(ctx context.Context) (*appliances.Home, error) {
		return appliances.Find(ctx, key.audit, key.home)
	})
}

// shownAppliances are those of the series on screen, or nil. They stay while the same home is looked at anew.
func (p *Plot) shownAppliances() *appliances.Home {
	home := p.appliances.Last()
	if loaded := p.shown(); home == nil || loaded == nil || !hasAppliancesIn(loaded) || home.ID != loaded.View.ID {
		return nil
	}
	return home
}

func (p *Plot) hasCycles() bool {
	home := p.shownAppliances()
	return home != nil && len(home.Cycles) > 0
}

// cyclesByColumn has for each column the cycle in it that took most, or nil.
// A fridge shows only where its runs are a column or more, since it would else fill the line.
func cyclesByColumn(cycles []appliances.Cycle, periods data.WallGrid) []*appliances.Cycle {
	columns := make([]*appliances.Cycle, periods.Len)
	from := periods.At(0)
	to := periods.At(periods.Len)
	for i := range cycles {
		c := &cycles[i]
		if c.To <= from || c.From >= to || c.Kind == appliances.Fridge && c.From.Add(periods.Step) > c.To {
			continue
		}
		for column := max(periods.Row(c.From), 0); column <= min(periods.Row(c.To-1), periods.Len-1); column++ {
			if columns[column] == nil || c.KWh > columns[column].KWh {
				columns[column] = c
			}
		}
	}
	return columns
}

// drawCycles marks the cycles on one line. The other tells of the one at the cursor, or what the marks are.
func (p *Plot) drawCycles(marks, legend canvas.Area, scale plot.Scale) {
	home := p.shownAppliances()
	columns := cyclesByColumn(home.Cycles, scale.Periods)
	marks.Sub(0, 0, plot.Gutter-1, 1).PrintRight(themes.Muted, "cycles")
	for column, c := range columns {
		if c == nil {
			continue
		}
		role := themes.Overlay
		if c.Kind == appliances.Fridge {
			role = themes.Muted
		}
		scale.Over(marks.From(plot.Gutter), column, column).Fill(role, cycleMarks[c.Kind])
	}

	legend = legend.Pad()
	if column := scale.Periods.Row(p.window.Cursor); column >= 0 && column < len(columns) && columns[column] != nil {
		c := columns[column]
		minutes := time.Duration(c.To - c.From).Minutes()
		text := fmt.Sprintf(" %s, %.0f minutes, %.2f kWh, %.0f%% sure  ",
			appliances.Words(c.Kind), minutes, c.KWh, 100*c.Sure)
		legend = legend.Print(themes.Overlay, string(cycleMarks[c.Kind])).Print(themes.Text, text)
	} else {
		legend = drawKinds(legend, home)
	}
	legend.Print(themes.Key, "i").Print(themes.Muted, " summary")
}

// drawKinds explains the marks that a home has, and returns what is left of the line.
func drawKinds(legend canvas.Area, home *appliances.Home) (rest canvas.Area) {
	for _, kind := range appliances.Kinds() {
		if slices.ContainsFunc(home.Cycles, func(c appliances.Cycle) bool { return c.Kind == kind }) {
			legend = legend.Print(themes.Overlay, string(cycleMarks[kind]))
			legend = legend.Print(themes.Muted, " "+appliances.Words(kind)+"  ")
		}
	}
	return legend
}

// showAppliances opens the summary of all of the home's fine data.
func (p *Plot) showAppliances() {
	home := p.shownAppliances()
	switch {
	case home == nil && p.appliances.Pending():
		p.dialogs.Tell(themes.Muted, "still looking for appliances…")
		return
	case home == nil:
		p.dialogs.Tell(themes.Muted, "appliances show on one home's import or household use")
		return
	case home.Lacks != "":
		p.dialogs.Tell(themes.Muted, "%s", home.Notes()[0])
		return
	}
	const row = "%-16s %6s  %11s  %10s  %s"
	basis := fmt.Sprintf("%.0f days of fine data, in steps of %s", home.Days(), data.FormatDuration(home.Step))
	lines := []dialog.Line{
		{Text: basis, Role: themes.Muted},
		{},
		{Text: fmt.Sprintf(row, "Appliance", "A week", "kWh a cycle", "kWh a year", "Confidence"), Role: themes.Heading},
	}
	for _, s := range home.Summaries() {
		perWeek := fmt.Sprintf("%.1f", s.PerWeek)
		perCycle := fmt.Sprintf("%.2f", s.KWhPerCycle)
		text := fmt.Sprintf(row, appliances.Words(s.Kind), perWeek, perCycle, data.Amount(s.KWhPerYear), s.Confidence)
		lines = append(lines, dialog.Line{Text: text})
	}
	for _, advice := range home.Advice() {
		heading := fmt.Sprintf("%s: about %s kWh a year", advice.Check, data.Amount(advice.KWhPerYear))
		lines = append(lines, dialog.Line{}, dialog.Line{Text: heading, Role: themes.Heading})
		lines = append(lines, dialog.Line{Text: advice.Words})
	}
	for _, note := range home.Notes() {
		lines = append(lines, dialog.Line{}, dialog.Line{Text: note, Role: themes.Warning})
	}
	p.dialogs.Show("Appliances", lines...)
}
