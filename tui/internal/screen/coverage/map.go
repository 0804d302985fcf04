package coverage

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// meterMap is the coverage of one meter. It fills in as homes are read.
type meterMap struct {
	audit *audit.Audit
	meter data.Meter
	homes map[int64]homeCoverage
	days  map[int64]map[data.Stamp]audit.Cell // of each project's included homes

	loop   *load.Loop
	ctx    context.Context
	cancel context.CancelFunc
	busy   bool // a batch is being read
}

type homeCoverage struct {
	*audit.Coverage // labelled by the start of each step
	total           audit.Cell
	err             error
}

func newMeterMap(loop *load.Loop, a *audit.Audit, meter data.Meter) *meterMap {
	m := &meterMap{audit: a, meter: meter, loop: loop}
	m.homes = map[int64]homeCoverage{}
	m.days = map[int64]map[data.Stamp]audit.Cell{}
	m.ctx, m.cancel = context.WithCancel(loop.Context())
	return m
}

func (m *meterMap) has(home data.Household) bool {
	_, read := m.homes[home.ID]
	return read
}

// readMore starts on the first of some homes that have not been read.
func (m *meterMap) readMore(wanted []data.Household) {
	wanted = slices.DeleteFunc(wanted, m.has)
	if len(wanted) == 0 {
		return
	}
	m.busy = true
	m.loop.Go(func(context.Context) load.Change {
		read := load.Batch(wanted, m.readHome)
		return func() {
			for i, coverage := range read {
				m.add(wanted[i], coverage)
				m.loop.Report(coverage.err)
			}
			m.busy = false
		}
	})
}

func (m *meterMap) readHome(home data.Household) homeCoverage {
	coverage, err := m.audit.Coverage(m.ctx, home.ID, m.meter, audit.Current)
	if err != nil {
		return homeCoverage{err: err}
	}
	return homeCoverage{Coverage: audit.ByStart(coverage)}
}

// cells gives a period that is shorter than the home's step the state of the step that it lies in.
func (h homeCoverage) cells(periods data.Grid) []audit.Cell {
	cells := h.Cells(periods)
	if periods.Step >= h.Grid.Step {
		return cells
	}
	for i, cell := range cells {
		if cell.Rows() == 0 {
			step := data.Grid{Start: periods.At(i).Floor(h.Grid.Step), Step: h.Grid.Step, Len: 1}
			cells[i] = h.Cells(step)[0]
		}
	}
	return cells
}

func (m *meterMap) add(h data.Household, home homeCoverage) {
	if m.has(h) {
		return
	}
	if home.err == nil && !home.Absent {
		if m.days[h.Project] == nil {
			m.days[h.Project] = map[data.Stamp]audit.Cell{}
		}
		days := data.Grid{Start: home.Grid.Start.Floor(data.Day), Step: data.Day}
		days.Len = days.Row(home.Grid.Last()) + 1
		for i, cell := range home.Cells(days) {
			home.total.Add(cell)
			if h.Status == data.Included {
				cell.Add(m.days[h.Project][days.At(i)])
				m.days[h.Project][days.At(i)] = cell
			}
		}
	}
	m.homes[h.ID] = home
}

// isComplete reports whether all of a project's included homes have been read.
func (m *meterMap) isComplete(project int64) bool {
	return !slices.ContainsFunc(m.audit.Included(project), func(home data.Household) bool { return !m.has(home) })
}

// gapShare is the share of rows imputed in gaps. Coarser reporting is no gap.
func gapShare(cell audit.Cell) float64 {
	return float64(cell[audit.Imputed]+cell[audit.Outage]) / float64(cell.Rows())
}

// worstDay returns the project's day with the largest share imputed in a period, or a null share.
func (m *meterMap) worstDay(project int64, from, to data.Stamp) (worst data.Stamp, share float64) {
	share = data.Null()
	for day := from.Floor(data.Day); day < to; day = day.Add(data.Day) {
		if s := gapShare(m.days[project][day]); s > share || data.IsNull(share) {
			worst = day
			share = s
		}
	}
	return worst, share
}

func (m *meterMap) heavyDays(project int64) (days []data.Stamp) {
	for day, cell := range m.days[project] {
		if gapShare(cell) > audit.HeavyShare {
			days = append(days, day)
		}
	}
	slices.Sort(days)
	return days
}
