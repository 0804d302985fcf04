package tui

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/audit"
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
	days   map[int64]map[data.Stamp]audit.Cell // of each project's included homes
	ctx    context.Context
	cancel context.CancelFunc
	busy   bool
}

type homeCoverage struct {
	*audit.Coverage // labelled by the start of each step
	total           audit.Cell
	err             error
}

// cells gives a period that is shorter than the home's step the state of the step that it lies in.
func (h homeCoverage) cells(periods data.Grid) []audit.Cell {
	cells := h.Cells(periods)
	for i, cell := range cells {
		if cell.Rows() == 0 && periods.Step < h.Grid.Step {
			cells[i] = h.Cells(data.Grid{Start: periods.At(i).Floor(h.Grid.Step), Step: h.Grid.Step, Len: 1})[0]
		}
	}
	return cells
}

func (*coverageScreen) name() string { return "Coverage" }

func coverageTimeline(m *model) timeline {
	extent := m.browse.extent
	if extent.Len > 1 {
		extent, _ = data.ExactBins.Starts(extent)
	}
	return timeline{extent, m.width - coverageLabels - 3}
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
			m.window.Show(period.Start, period.Step, m.plotWidth())
		}
	})(m)
	m.open(&m.series)
}

func (s *coverageScreen) request(m *model) {
	if meter := m.meter(); s.state == nil || s.state.audit != m.audit || s.state.meter != meter {
		if s.state != nil {
			s.state.cancel()
		}
		s.state = &coverageState{audit: m.audit, meter: meter, homes: map[int64]homeCoverage{}, days: map[int64]map[data.Stamp]audit.Cell{}}
		s.state.ctx, s.state.cancel = context.WithCancel(m.ctx)
	}
	if !s.state.busy {
		s.state.loadMore(m, s.wanted(m))
	}
}

// wanted lists the households still to be read: those on screen, and then those of the projects on screen.
func (s *coverageScreen) wanted(m *model) (households []data.Household) {
	rows := s.rows(m)
	projects := []int64{m.household().Project}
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
	c.busy = len(wanted) > 0
	if !c.busy {
		return
	}
	m.background(func() change {
		var read []homeCoverage
		for start := time.Now(); len(read) < len(wanted) && time.Since(start) < assessBatch; {
			coverage, err := c.audit.Coverage(c.ctx, wanted[len(read)].ID, c.meter, audit.Current)
			if err == nil {
				coverage = audit.ByStart(coverage)
			}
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
			c.days[h.Project] = map[data.Stamp]audit.Cell{}
		}
		days := data.Grid{Start: home.Grid.Start.Floor(data.Day), Step: data.Day}
		days.Len = days.Row(home.Grid.Last()) + 1
		for i, cell := range home.Cells(days) {
			home.total.Add(cell)
			if h.Status == data.Included {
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
func gapShare(cell audit.Cell) float64 {
	return float64(cell[audit.Imputed]+cell[audit.Outage]) / float64(cell.Rows())
}

// worstDay returns the project's day with the largest share imputed in a period, or a null share.
func (c *coverageState) worstDay(project int64, from, to data.Stamp) (worst data.Stamp, share float64) {
	share = data.Null()
	for day := from.Floor(data.Day); day < to; day = day.Add(data.Day) {
		if s := gapShare(c.days[project][day]); s > share || data.IsNull(share) {
			worst = day
			share = s
		}
	}
	return worst, share
}

func (c *coverageState) heavyDays(project int64) (days []data.Stamp) {
	for day, cell := range c.days[project] {
		if gapShare(cell) > audit.HeavyShare {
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
		days := s.state.heavyDays(m.household().Project)
		today := m.window.Cursor.Floor(data.Day)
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
