package coverage

import (
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// meterMap is the coverage of one meter. It fills in as homes are read.
type meterMap struct {
	audit *audit.Audit
	meter data.Meter
	homes map[int64]homeCoverage
	days  map[int64]audit.DayShares // the share imputed per day, of each project whose homes have all been read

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
	m.days = map[int64]audit.DayShares{}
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
				m.homes[wanted[i].ID] = coverage
				m.loop.Report(coverage.err)
			}
			m.busy = false
		}
	})
}

func (m *meterMap) readHome(home data.Household) homeCoverage {
	coverage, err := m.audit.CoverageOf(m.ctx, home.ID, m.meter)
	if err != nil {
		return homeCoverage{err: err}
	}
	read := homeCoverage{Coverage: coverage}
	if grid := coverage.Grid; !coverage.Absent && grid.Len > 0 {
		allTime := data.Grid{Start: grid.Start, Step: grid.Step * time.Duration(grid.Len), Len: 1}
		read.total = coverage.Cells(allTime)[0]
	}
	return read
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

// daysOf returns the share that is imputed on each day of a project, once all its included homes have been read.
func (m *meterMap) daysOf(project int64) (days audit.DayShares, complete bool) {
	if days, known := m.days[project]; known {
		return days, true
	}
	var homes []*audit.Coverage
	for _, home := range m.audit.Included(project) {
		read, found := m.homes[home.ID]
		if !found {
			return audit.DayShares{}, false
		}
		if read.err == nil {
			homes = append(homes, read.Coverage)
		}
	}
	m.days[project] = audit.ImputedPerDay(homes, m.audit.WallClock())
	return m.days[project], true
}

// worstDay returns the day with the largest share among those that a period touches, or a null share.
func worstDay(days audit.DayShares, from, to data.Stamp) (worst data.Stamp, share float64) {
	share = data.Null()
	first := max(days.Days.Row(from), 0)
	last := min(days.Days.Row(to-1), days.Days.Len-1)
	for day := first; day <= last; day++ {
		if days.Values[day] > share || data.IsNull(share) {
			worst = days.Days.At(day)
			share = days.Values[day]
		}
	}
	return worst, share
}

func heavyDays(days audit.DayShares) (heavy []data.Stamp) {
	for day, share := range days.Values {
		if share > audit.HeavyShare {
			heavy = append(heavy, days.Days.At(day))
		}
	}
	return heavy
}
