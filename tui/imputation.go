package tui

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/table"
)

// The panes of the Imputation screen that take the focus.
const (
	summaryPane = iota
	gapsPane

	numImputationPanes = 2
)

// imputationScreen sums up what was filled in for a household or a project.
type imputationScreen struct {
	focus             int
	summary, gapTable table.Table
	gaps              loader[gapsKey, []audit.Gap]
}

type gapsKey struct {
	audit     *audit.Audit
	id        int64
	ofProject bool
	meter     data.Meter
}

func (*imputationScreen) name() string { return "Imputation" }

func (s *imputationScreen) bindings() []binding {
	focused := func() *table.Table { return [...]*table.Table{&s.summary, &s.gapTable}[s.focus] }
	return slices.Concat([]binding{
		{"enter", "go to the meter's gaps; on a gap, plot it", "enter open", s.enter},
		{"B", "backtest: score the methods on data that is hidden for it", "B backtest", func(m *model) { m.open(&m.backtest) }},
		{"u", "switch between the household and its project", "u project/house", (*model).toggleScope},
	}, paneBindings(&s.focus, numImputationPanes), columnBindings(focused), rowBindings(focused, func(m *model, by int) {
		s.choose(m, s.focus, focused().Cursor+by)
	}))
}

func (s *imputationScreen) request(m *model) {
	key := gapsKey{m.audit, m.at.household, m.at.ofProject, m.meter()}
	households := []int64{m.at.household}
	if key.ofProject {
		key.id = m.household().Project
		households = nil
		for _, h := range m.audit.Included(key.id) {
			households = append(households, h.ID)
		}
	}
	if key != s.gaps.key {
		s.gapTable.Cursor = 0
	}
	s.gaps.need(m, key, func(ctx context.Context) ([]audit.Gap, error) { return key.audit.Gaps(ctx, households, key.meter) })
}

func (s *imputationScreen) choose(m *model, pane, row int) {
	s.focus = pane
	if gaps, _ := s.gaps.current(); pane == gapsPane {
		s.gapTable.Move(row-s.gapTable.Cursor, len(gaps))
	} else if meters := presentMeters(m.subject()); len(meters) > 0 {
		m.at.variable = meters[min(max(row, 0), len(meters)-1)].Diff()
	}
}

func (s *imputationScreen) enter(m *model) {
	gaps, _ := s.gaps.current()
	if s.focus == summaryPane || s.gapTable.Cursor >= len(gaps) {
		s.focus = gapsPane
		return
	}
	gap := gaps[s.gapTable.Cursor]
	m.showMoment(gap.Household, s.gaps.key.meter.Diff())
	m.window.Focus(gap.Start, gap.Length, m.plotWidth())
}

// showMoment opens the plot of a household's variable at the step of its meters.
func (m *model) showMoment(household int64, variable string) {
	m.at.ofProject = false
	m.at.householdTable = data.Calculated
	m.at.variable = variable
	m.selectHousehold(household)
	m.open(&m.series)
}

func (s *imputationScreen) draw(m *model, area canvas.Area) {
	t := m.subject()
	meter := m.meter()
	tallyHeight := min(len(audit.GapLengths)+3, area.H*2/5)
	top, rest := area.SplitAtRow(min(max(len(presentMeters(t)), 2)+3, (area.H-tallyHeight)/2))
	middle, bottom := rest.SplitAtRow(tallyHeight)
	s.drawSummary(m, top, t)

	q := &t.Meters[meter]
	var byMethod, byLength []labelledTally
	for _, tally := range q.ByMethod {
		byMethod = append(byMethod, labelledTally{audit.MethodLabel(tally.Method), tally})
	}
	slices.SortStableFunc(byMethod, func(a, b labelledTally) int { return b.Rows - a.Rows })
	for class, tally := range q.ByLength {
		if tally.Gaps > 0 {
			byLength = append(byLength, labelledTally{audit.LengthLabel(class), tally})
		}
	}
	left, right := middle.SplitAtColumn(middle.W * 11 / 20)
	drawTallies(left, "By method", byMethod)
	drawTallies(right, "By gap length", byLength)
	s.drawGaps(m, bottom, meter, q)
}

func (s *imputationScreen) drawSummary(m *model, area canvas.Area, t *audit.Triage) {
	title := m.subjectName(m.at.ofProject)
	if m.at.ofProject {
		title += fmt.Sprintf(" · summed over %d of %s", t.Assessed, data.Count(t.Homes, "included home"))
	}
	if m.at.ofProject && m.audit.PreviewsProject(t.Project) || !m.at.ofProject && m.audit.Previews(m.at.household) {
		title += " · preview"
	}
	inside := area.Box(title, s.focus == summaryPane)
	meters := presentMeters(t)
	if len(meters) == 0 {
		drawMessage(inside, themes.Muted, append(slices.Clone(t.Reasons), "assessing…")[0])
		return
	}
	count := func(title string, n func(*audit.MeterQuality) int) table.Column {
		return meterColumn(title, max(len(title), 9), t, meters, func(q *audit.MeterQuality) string { return data.Thousands(int64(n(q))) })
	}
	amount := func(title string, v func(*audit.MeterQuality) float64) table.Column {
		return meterColumn(title, max(len(title), 8), t, meters, func(q *audit.MeterQuality) string { return data.Amount(v(q)) })
	}
	columns := append(meterNameColumns(meters, inside.W >= 150),
		meterColumn("Imputed", 7, t, meters, func(q *audit.MeterQuality) string { return data.Percent(q.Share()) }),
		meterColumn("Missing", 7, t, meters, missingShare),
		amount("Total", func(q *audit.MeterQuality) float64 { return q.Total }),
		amount("Added", func(q *audit.MeterQuality) float64 { return q.Added }),
		amount("Removed", func(q *audit.MeterQuality) float64 { return q.Removed }),
		unitColumn(meters),
		amount("Meter range", func(q *audit.MeterQuality) float64 { return q.Range }),
		amount("Deviation", func(q *audit.MeterQuality) float64 { return q.Total - q.Range }),
		count("Rows", func(q *audit.MeterQuality) int { return q.Rows }),
		count("Null before", func(q *audit.MeterQuality) int { return q.Missing }),
		count("Filled", func(q *audit.MeterQuality) int { return q.Imputed }),
		count("Null after", func(q *audit.MeterQuality) int { return q.StillMissing }))
	s.summary.Frozen = 1
	s.summary.Cursor = max(slices.Index(meters, m.meter()), 0)
	s.summary.Draw(inside, columns, len(meters), s.focus == summaryPane)
	area.Caption(themes.Muted, "added: no readings vouch for it · removed: too much to be true")
	m.onTableMouse(area, &s.summary, len(meters), func(row int) { s.choose(m, summaryPane, row) }, nil)
}

type labelledTally struct {
	label string
	audit.Tally
}

// drawTallies has its headings in the top border, to fit six classes on a small screen.
func drawTallies(area canvas.Area, title string, tallies []labelledTally) {
	const gapsWidth, shareWidth = 8, 7
	inside := area.Box(title, false).Pad()
	all := 0
	labelWidth := len(title) + 1
	for _, t := range tallies {
		all = all + t.Rows
		labelWidth = max(labelWidth, len(t.label))
	}
	labelWidth = min(labelWidth, inside.W-gapsWidth-shareWidth)
	border := area.Row(0).From(2 + labelWidth)
	border.Sub(0, 0, gapsWidth, 1).PrintRight(themes.Muted, " gaps")
	border.Sub(gapsWidth, 0, shareWidth, 1).PrintRight(themes.Muted, " rows")
	if len(tallies) > inside.H {
		area.Caption(themes.Muted, fmt.Sprintf("and %d more", len(tallies)-inside.H))
	}
	for y, t := range tallies {
		line := inside.Row(y)
		share := float64(t.Rows) / float64(all)
		line.Sub(0, 0, labelWidth, 1).Print(themes.Text, t.label)
		line.Sub(labelWidth, 0, gapsWidth, 1).PrintRight(themes.Text, data.Thousands(int64(t.Gaps)))
		line.Sub(labelWidth+gapsWidth, 0, shareWidth, 1).PrintRight(themes.Text, data.Percent(share))
		line.From(labelWidth+gapsWidth+shareWidth+1).Bar(themes.Imputed, share)
	}
}

func (s *imputationScreen) drawGaps(m *model, area canvas.Area, meter data.Meter, q *audit.MeterQuality) {
	inside := area.Box("Gaps · "+meter.String()+" · "+meter.Label(), s.focus == gapsPane)
	gaps, ok := s.gaps.current()
	switch {
	case !ok && !s.gaps.pending && s.gaps.err != nil:
		drawMessage(inside, themes.Error, s.gaps.err.Error())
		return
	case !ok:
		drawMessage(inside, themes.Muted, "loading…")
		return
	case len(gaps) == 0 && !q.Present:
		drawMessage(inside, themes.Muted, "There is no such meter here.")
		return
	case len(gaps) == 0:
		drawMessage(inside, themes.Good, "No gaps.")
		return
	}
	column := func(title string, width int, text func(audit.Gap) string) table.Column {
		return table.Column{Title: title, Width: width, Right: true, Text: func(row int) (string, themes.Role) { return text(gaps[row]), themes.Text }}
	}
	columns := []table.Column{
		column("Start ("+m.audit.Clock.String()+")", 16, func(g audit.Gap) string { return g.Start.String() }),
		column("Length", 9, func(g audit.Gap) string { return data.FormatDuration(g.Length) }),
		column("Jump "+meter.Unit(), 8, func(g audit.Gap) string { return data.Amount(g.Jump) }),
		column("Filled", 7, func(g audit.Gap) string { return data.Amount(g.Filled) }),
		column("Scale", 6, func(g audit.Gap) string { return data.Amount(audit.Scale(g.Gap)) }),
	}
	columns[0].Right = false
	if m.at.ofProject {
		columns = slices.Insert(columns, 0, column("House", 5, func(g audit.Gap) string { return strconv.FormatInt(g.Household, 10) }))
	}
	columns = append(columns, table.Column{Title: " Method", Width: table.Room(columns, inside.W), Text: func(row int) (string, themes.Role) {
		if g := gaps[row]; g.Stuck && !(g.Excess > 0) {
			return " stuck meter, " + (g.Method &^ data.LimitAdjusted).String(), themes.Warning
		} else if g.Jump < 0 || g.Rejected() {
			return " " + audit.MethodLabel(g.Method), themes.Warning
		}
		return " " + audit.MethodLabel(gaps[row].Method), themes.Text
	}})
	s.gapTable.Draw(inside, columns, len(gaps), s.focus == gapsPane)
	caption := fmt.Sprintf("%d of %s, meter faults first, then longest", s.gapTable.Cursor+1, data.Count(len(gaps), "gap"))
	if len(gaps) == audit.MaxListedGaps {
		caption += "; shorter ones are not listed"
	}
	area.Caption(themes.Muted, caption)
	m.onTableMouse(area, &s.gapTable, len(gaps), func(row int) { s.choose(m, gapsPane, row) }, s.enter)
}
