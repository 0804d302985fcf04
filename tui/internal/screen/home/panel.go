package home

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/tui/internal/canvas"
	"github.com/etd-explorer/etd/tui/internal/plot"
)

// The widths of the panel beside the rows, and the width of terminal from which it has the larger.
const (
	narrowPanel = 25
	widePanel   = 36
	roomy       = 130
)

func (s *Screen) panelWidth() int {
	switch {
	case s.isWide:
		return 0
	case s.window.Columns < roomy:
		return narrowPanel
	}
	return widePanel
}

// drawPanel has the balance, and below it the marks if there is room.
func (s *Screen) drawPanel(area canvas.Area, scale plot.Scale, marks []mark) {
	const (
		borders       = 2
		linesPerEntry = 2
		// The period and the net.
		otherLines = 2
	)
	if area.W == 0 {
		return
	}
	shown := s.shown()
	b := balanceOf(shown.rows, s.traces(), yearAt(s.window.Cursor, shown.extent, scale.Wall))
	remarks := s.remarksOn(b)
	lines := borders + otherLines + linesPerEntry*len(b.entries)
	for _, remark := range remarks {
		lines += len(canvas.Wrap(remark, area.Pad().Pad().W))
	}
	if area.H-lines <= borders {
		lines = area.H
	}
	upper, lower := area.SplitAtRow(lines)

	inside := upper.Box(titleOf(b), false).Pad()
	inside.Print(themes.Muted, describeDays(scale.Wall, b.period.Start, b.period.At(1), inside.W))
	_, below := inside.SplitAtRow(1)
	below = drawEntries(below, b)
	for _, remark := range remarks {
		below = below.Paragraph(themes.Warning, remark)
	}
	if pinned, found := s.pins.Latest(shown.rows[0].variable.Name); found {
		upper.LeftCaption(themes.Heading, plot.AgainstMark+" "+pinned.Describe())
	}
	if lower.H > 0 {
		s.drawMarkList(lower.Box("Findings", false).Pad(), scale, marks)
	}
}

func titleOf(b balance) string {
	switch {
	case b.isYear():
		return "Balance of a year"
	case b.period.Step < 2*data.Day:
		return "Balance of " + data.FormatDuration(b.period.Step)
	}
	return "Balance of " + data.Count(int(b.period.Step.Round(data.Day)/data.Day), "day")
}

// describeDays shortens the years if the width calls for that.
func describeDays(wall data.WallClock, from, to data.Stamp, width int) string {
	if text := plot.DescribePeriod(wall, from, to); canvas.Width(text) <= width {
		return text
	}
	const short = "2 Jan 06"
	first := wall.Time(from)
	last := wall.Time(to - 1)
	if first.Year() == last.Year() {
		return first.Format("2 Jan") + " - " + last.Format(short)
	}
	return first.Format(short) + " - " + last.Format(short)
}

// remarksOn says what a reader could wrongly take from the sums.
func (s *Screen) remarksOn(b balance) (remarks []string) {
	if err := s.traced.Err(); err != nil {
		remarks = append(remarks, err.Error())
	}
	if s.shown().view.OfProject {
		remarks = append(remarks, "Mean per home.")
	}
	if !b.isYear() {
		remarks = append(remarks, "Not a whole year.")
	}
	if slices.ContainsFunc(within(s.marks(), b.period), func(m mark) bool { return m.Mark == plot.OpenMark }) {
		remarks = append(remarks, "Has open findings.")
	}
	if slices.ContainsFunc(b.entries, entry.isDoubtful) {
		remarks = append(remarks, "~ Partly unmeasured.")
	}
	_, hasHousehold := b.find(household)
	_, hasHeatPump := b.find(heatPump)
	if hasHousehold && !hasHeatPump {
		remarks = append(remarks, "Any heat pump counts as household use.")
	}
	if hasHeatPump && s.at.Subject().Meters[data.Booster].Present {
		remarks = append(remarks, "Booster counts as heat pump.")
	}
	return remarks
}

// drawEntries gives each sum a bar, on one scale for all that are in kWh.
func drawEntries(area canvas.Area, b balance) (below canvas.Area) {
	imputed := " imputed"
	missing := " missing"
	if area.W < narrowPanel {
		imputed = " imp."
		missing = " mis."
	}
	shareWidth := len(" 99.9%") + len(imputed)
	largest := 0.0
	for _, e := range b.entries {
		if e.variable.Unit == data.KWh && e.sum > largest {
			largest = e.sum
		}
	}
	var line canvas.Area
	for _, e := range b.entries {
		role := themes.Text
		if e.isDoubtful() {
			role = themes.Warning
		}
		line, area = area.SplitAtRow(1)
		line.PrintRight(themes.Muted, " "+e.variable.Unit).PrintRight(role, " "+e.text()).Print(themes.Text, e.label)

		line, area = area.SplitAtRow(1)
		bar, share := line.SplitAtColumn(line.W - shareWidth)
		if e.variable.Unit == data.KWh && e.sum > 0 {
			bar.Sub(0, 0, max(int(math.Round(e.sum/largest*float64(bar.W))), 1), 1).Fill(e.role, '■')
		}
		switch {
		case !b.isTraced:
			share.PrintRight(themes.Muted, "tracing…")
		case e.missing > 0 && !(e.imputed > e.missing):
			share.PrintRight(themes.Muted, data.Percent(e.missing)+missing)
		case !data.IsNull(e.imputed):
			share.PrintRight(themes.Muted, data.Percent(e.imputed)+imputed)
		}
	}
	if net, isKnown := b.net(); isKnown {
		label := "net import"
		if net < 0 {
			label = "net export"
		}
		line, area = area.SplitAtRow(1)
		amount := entry{sum: math.Abs(net)}.text()
		line.PrintRight(themes.Muted, " "+data.KWh).PrintRight(themes.Heading, " "+amount).Print(themes.Heading, label)
	}
	return area
}

// drawMarkList gives each mark its dates too, if all fit that way.
func (s *Screen) drawMarkList(area canvas.Area, scale plot.Scale, marks []mark) {
	switch {
	case len(marks) == 0 && s.dataset.Unassessed() > 0 && s.at.Subject().Assessed == 0:
		area.Print(themes.Muted, "looking…")
	case len(marks) == 0 && s.shown().view.OfProject:
		area.Print(themes.Muted, "none shared by homes")
	case len(marks) == 0:
		area.Print(themes.Muted, "none")
	}
	height := 2
	if height*len(marks) > area.H {
		height = 1
	}
	for i, m := range marks {
		own := area.Sub(0, i*height, area.W, height)
		if i == area.H-1 && len(marks) > area.H {
			own.Print(themes.Muted, fmt.Sprintf("%d more; n walks", len(marks)-i))
			return
		}
		own.Print(m.Role, string(m.Glyph)+" ").Print(themes.Text, m.text)
		own.Row(1).From(2).Print(themes.Muted, describeDays(scale.Wall, m.from, m.to, own.W-2))
		own.OnMouse(canvas.Hotspot{Click: func(int, int) { s.goToMark(m, scale) }})
	}
}
