package tui

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/qc"
	"github.com/etd-explorer/etd/tui/canvas"
	"github.com/etd-explorer/etd/tui/plot"
	"github.com/etd-explorer/etd/tui/table"
)

// coverageLabels is the width of the map's columns before the strips.
const coverageLabels = 18

// coverageScreen maps one meter over households and time.
type coverageScreen struct {
	table table.Table
	state *coverageState
}

// coverageState fills in as households are read.
type coverageState struct {
	audit  *audit.Audit
	meter  data.Meter
	homes  map[int64]homeCoverage
	days   map[int64]map[data.Stamp]qc.Cell // of each project's included homes
	ctx    context.Context
	cancel context.CancelFunc
	busy   bool
}

type homeCoverage struct {
	*qc.Coverage
	total qc.Cell
	err   error
}

func (*coverageScreen) name() string { return "Coverage" }

func coverageTimeline(m *model) timeline {
	return timeline{m.browse.extent, m.width - coverageLabels - 3}
}

func (s *coverageScreen) bindings() []binding {
	return slices.Concat([]binding{
		{"enter", "plot the series at the cursor", "enter plot", s.enter},
	}, timeBindings(coverageTimeline)[:4], []binding{
		{"n", "go to the project's next day over 40% imputed", "n/N bad day", s.nextHeavyDay(1)},
		{"N", "go to the previous such day", "", s.nextHeavyDay(-1)},
		{"v", "choose a meter", "v meter", (*model).chooseVariable},
		{"u", "switch between households and projects", "u projects", (*model).toggleScope},
	}, timeBindings(coverageTimeline)[4:], rowBindings(func() *table.Table { return &s.table }, func(m *model, by int) { s.choose(m, s.cursorRow(m)+by) }))
}

// rows are those of the Browse screen, in its order.
func (s *coverageScreen) rows(m *model) []*audit.Triage {
	if m.at.ofProject {
		return m.browse.projects.rows
	}
	return m.browse.households.rows
}

func (s *coverageScreen) cursorRow(m *model) int {
	return max(slices.IndexFunc(s.rows(m), func(t *audit.Triage) bool {
		return m.at.ofProject && t.Project == m.household().Project || !m.at.ofProject && t.ID == m.at.household
	}), 0)
}

func (s *coverageScreen) choose(m *model, row int) {
	rows := s.rows(m)
	if len(rows) == 0 {
		return
	}
	// Without a chosen variable, the meter would change with the household.
	m.at.variable = cmp.Or(m.at.variable, m.meter().Diff())
	if t := rows[min(max(row, 0), len(rows)-1)]; m.at.ofProject {
		m.selectProject(t.Project)
	} else {
		m.selectHousehold(t.ID)
	}
}

func (s *coverageScreen) enter(m *model) {
	m.at.variable = m.meter().Diff()
	onTimeline(coverageTimeline, func(m *model, _ timeline, scale plot.Scale) {
		if period := scale.PeriodAt(m.window.Cursor); scale.Whole {
			m.window.Focus(period.Start, period.Step, m.plotWidth())
		}
	})(m)
	m.open(&m.series)
}

func (s *coverageScreen) request(m *model) {
	if meter := m.meter(); s.state == nil || s.state.audit != m.audit || s.state.meter != meter {
		if s.state != nil {
			s.state.cancel()
		}
		s.state = &coverageState{audit: m.audit, meter: meter, homes: map[int64]homeCoverage{}, days: map[int64]map[data.Stamp]qc.Cell{}}
		s.state.ctx, s.state.cancel = context.WithCancel(m.ctx)
	}
	if !s.state.busy {
		s.state.loadMore(m, s.wanted(m))
	}
}

// wanted lists the households still to be read: those on screen, and then those of the projects on screen.
func (s *coverageScreen) wanted(m *model) (households []data.Household) {
	rows, projects := s.rows(m), []int64{m.household().Project}
	cursor := s.cursorRow(m)
	for _, t := range rows[max(cursor-m.height, 0):min(cursor+m.height, len(rows))] {
		if m.at.ofProject {
			projects = append(projects, t.Project)
		} else {
			households = append(households, t.Household)
		}
	}
	for _, project := range projects {
		households = append(households, m.audit.Included(project)...)
	}
	return slices.DeleteFunc(households, func(h data.Household) bool {
		_, read := s.state.homes[h.ID]
		return read
	})
}

func (c *coverageState) loadMore(m *model, wanted []data.Household) {
	if c.busy = len(wanted) > 0; !c.busy {
		return
	}
	m.background(func() change {
		var read []homeCoverage
		for start := time.Now(); len(read) < len(wanted) && time.Since(start) < assessBatch; {
			coverage, err := c.audit.Coverage(c.ctx, wanted[len(read)].ID, c.meter, audit.Current)
			read = append(read, homeCoverage{Coverage: coverage, err: err})
		}
		return func(m *model) {
			for i, home := range read {
				c.add(wanted[i], home)
				m.loadFailed(home.err)
			}
			c.busy = false
		}
	})
}

func (c *coverageState) add(h data.Household, home homeCoverage) {
	if _, known := c.homes[h.ID]; known {
		return
	}
	if home.err == nil && !home.Absent {
		if c.days[h.Project] == nil {
			c.days[h.Project] = map[data.Stamp]qc.Cell{}
		}
		days := data.Grid{Start: home.Grid.Start.Floor(data.Day), Step: data.Day}
		days.Len = days.Row(home.Grid.Last()) + 1
		for i, cell := range home.Cells(days) {
			if home.total.Add(cell); h.Status == data.Included {
				cell.Add(c.days[h.Project][days.At(i)])
				c.days[h.Project][days.At(i)] = cell
			}
		}
	}
	c.homes[h.ID] = home
}

// isComplete reports whether all of a project's included homes are counted.
func (c *coverageState) isComplete(project int64) bool {
	return !slices.ContainsFunc(c.audit.Included(project), func(h data.Household) bool {
		_, read := c.homes[h.ID]
		return !read
	})
}

// gapShare is the share of rows imputed in gaps. Coarser reporting is no gap.
func gapShare(cell qc.Cell) float64 {
	return float64(cell[qc.Imputed]+cell[qc.Outage]) / float64(cell.Rows())
}

// worstDay returns the project's day with the largest share imputed in a period, or a null share.
func (c *coverageState) worstDay(project int64, from, to data.Stamp) (worst data.Stamp, share float64) {
	share = data.Null()
	for day := from.Floor(data.Day); day < to; day = day.Add(data.Day) {
		if s := gapShare(c.days[project][day]); s > share || data.IsNull(share) {
			worst, share = day, s
		}
	}
	return worst, share
}

func (c *coverageState) heavyDays(project int64) (days []data.Stamp) {
	for day, cell := range c.days[project] {
		if gapShare(cell) > qc.HeavyShare {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return days
}

func (s *coverageScreen) nextHeavyDay(direction int) func(*model) {
	return onTimeline(coverageTimeline, func(m *model, _ timeline, scale plot.Scale) {
		if s.state == nil {
			return
		}
		days, today := s.state.heavyDays(m.household().Project), m.window.Cursor.Floor(data.Day)
		if direction < 0 {
			slices.Reverse(days)
		}
		if at := slices.IndexFunc(days, func(day data.Stamp) bool { return cmp.Compare(day, today) == direction }); at >= 0 {
			m.window.GoTo(days[at], scale)
		} else {
			m.tell(themes.Muted, "no more days over 40%% in that direction")
		}
	})
}

// drawDays draws a project's share imputed per day: a period of several days shows its worst.
func (c *coverageState) drawDays(line canvas.Area, project int64, scale plot.Scale) {
	if !c.isComplete(project) {
		line.Print(themes.Muted, "…")
		return
	}
	for i := range scale.Periods.Len {
		glyph, role := ' ', themes.Imputed
		switch _, share := c.worstDay(project, scale.Periods.At(i), scale.Periods.At(i+1)); {
		case share > qc.HeavyShare:
			glyph, role = '!', themes.Error
		case share > 0:
			glyph = []rune("▁▂▃▃")[int(share/qc.HeavyShare*3)]
		case share == 0:
			glyph, role = '·', themes.Muted
		}
		line.Sub(i*scale.Stretch, 0, scale.Stretch, 1).Fill(role, glyph)
	}
}

func (c *coverageState) drawHome(line canvas.Area, id int64, scale plot.Scale) {
	switch home, read := c.homes[id]; {
	case !read:
		line.Print(themes.Muted, "…")
	case home.err != nil:
		line.Print(themes.Error, home.err.Error())
	case home.Absent:
		line.Sub(0, 0, scale.Columns(), 1).Fill(themes.Muted, plot.Absent)
	default:
		cells := home.Cells(scale.Periods)
		// With a step longer than the columns, a row also stands for the time up to its stamp.
		for i := len(cells) - 2; i >= 0; i-- {
			if at := scale.Periods.At(i); cells[i].Rows() == 0 && at > home.Grid.Start {
				cells[i] = cells[i+1]
			}
		}
		plot.DrawStrip(line, cells, scale.Stretch)
	}
}

func (s *coverageScreen) draw(m *model, area canvas.Area) {
	c, t, rows, project := s.state, coverageTimeline(m), s.rows(m), m.household().Project
	inside := area.Box(m.browse.listName()+" · "+m.meter().String()+" · "+m.meter().Label(), true)
	if c == nil || t.extent.Len == 0 || len(rows) == 0 {
		drawMessage(inside, themes.Muted, "No assessed household to map yet.")
		return
	}
	scale := m.window.Scale(t.extent, t.width)
	area.Caption(themes.Muted, fmt.Sprintf("%s · %s per column · %v", plot.DescribePeriod(scale.Periods.Start, scale.AsOne().At(1)), data.FormatDuration(scale.Periods.Step), m.config.Clock))
	const linesBelow = 5
	upper, below := inside.SplitAtRow(min(inside.H-linesBelow, len(rows)+1))
	s.table.Cursor = s.cursorRow(m)
	s.table.Draw(upper, s.columns(m, rows, scale, t.width), len(rows), true)
	cursor := coverageLabels + scale.Column(m.window.Cursor)
	upper.Sub(cursor, 1+s.table.Cursor-s.table.Top(), 1, 1).Paint(themes.Selected)
	m.onTableMouse(upper, &s.table, len(rows), func(row int) { s.choose(m, row) }, s.enter)
	m.onTimeMouse(upper.Sub(coverageLabels, 0, scale.Columns(), upper.H), t, scale, func(y int) {
		if row, ok := s.table.RowAt(y); ok {
			s.choose(m, row)
		}
	})

	period := scale.PeriodAt(m.window.Cursor)
	readout := ""
	if home := c.homes[m.at.household]; home.Coverage != nil && !m.at.ofProject {
		readout = audit.DescribeCell(home.Cells(period)[0])
	}
	if !m.at.ofProject {
		below.Row(0).Sub(0, 0, coverageLabels-1, 1).PrintRight(themes.Heading, projectName(project))
		c.drawDays(below.Row(0).From(coverageLabels), project, scale)
	}
	drawReadout(below.Row(1), cursor, plot.DescribePeriod(period.Start, period.At(1)), readout)
	if day, share := c.worstDay(project, period.Start, period.At(1)); c.isComplete(project) && !data.IsNull(share) {
		below.Row(2).Pad().Print(themes.Text, fmt.Sprintf("%s: %s imputed on %s; %s over 40%% in all",
			projectName(project), data.Percent(share), day.Time().Format("2 Jan 2006"), data.Count(len(c.heavyDays(project)), "day")))
	}
	plot.DrawLegend(inside.Row(inside.H-2).Pad()).Print(themes.Muted, string(plot.Absent)+" absent")
	inside.Row(inside.H-1).Pad().Print(themes.Muted, "project, worst day:  ").Print(themes.Imputed, "▁▂▃").Print(themes.Muted, " share imputed  ").
		Print(themes.Error, "!").Print(themes.Muted, " over 40%")
}

func (s *coverageScreen) columns(m *model, rows []*audit.Triage, scale plot.Scale, width int) []table.Column {
	c := s.state
	id := table.Column{Title: "House", Width: 7, Right: true, Text: func(row int) (string, themes.Role) {
		if rows[row].Status != data.Included {
			return "(" + strconv.FormatInt(rows[row].ID, 10) + ")", themes.Muted
		}
		return strconv.FormatInt(rows[row].ID, 10), themes.Text
	}}
	share := table.Column{Title: "Imputed", Width: 7, Right: true, Text: func(row int) (string, themes.Role) {
		total := c.homes[rows[row].ID].total
		return data.Percent(float64(total.Filled()) / float64(total.Rows())), themes.Text
	}}
	strip := table.Column{
		Width:   width,
		Heading: func(cell canvas.Area) { plot.DrawLabels(cell, scale) },
		Draw:    func(row int, cell canvas.Area) { c.drawHome(cell, rows[row].ID, scale) },
	}
	if m.at.ofProject {
		id.Title, id.Text = "Project", func(row int) (string, themes.Role) {
			return cmp.Or(m.browse.projects.attributes.Find("project").Text(rows[row]), "none"), themes.Text
		}
		share.Text = func(row int) (string, themes.Role) {
			return data.Percent(rows[row].Meters[c.meter].Share()), themes.Text
		}
		strip.Draw = func(row int, cell canvas.Area) { c.drawDays(cell, rows[row].Project, scale) }
	}
	return []table.Column{id, share, strip}
}
