package report

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

const (
	mapColumns      = 96 // as many as a home's quality keeps
	lastTickPercent = 97 // of the width; a label further to the right would stick out of the page
)

// coverageMap shows all meters of each home over time.
type coverageMap struct {
	Ticks []mapTick
	Rows  []mapRow
}

type mapTick struct {
	Percent float64
	Label   string
}

type mapRow struct {
	Household int64
	Included  bool
	Runs      []mapRun
}

// mapRun is periods side by side that look the same.
type mapRun struct {
	Class   string
	Periods int
}

// coverageOf has the worst home first. It is empty if none could be assessed.
func coverageOf(homes []*audit.Triage) coverageMap {
	var m coverageMap
	extent := audit.Extent(homes)
	if extent.Len == 0 {
		return m
	}
	// The rows are stamped at the end of their steps, and the axis tells the time that they hold.
	periods := coverage.Periods(extent, mapColumns)
	periods.Start = extent.At(-1)

	from := float64(periods.Start.Time().Unix())
	to := float64(periods.At(periods.Len).Time().Unix())
	axis := analysis.Figure{Axis: analysis.WallTime}
	for _, tick := range axis.Ticks(from, to, mostTicks) {
		if percent := 100 * (tick.X - from) / (to - from); percent < lastTickPercent {
			m.Ticks = append(m.Ticks, mapTick{Percent: percent, Label: tick.Label})
		}
	}
	for _, t := range slices.SortedFunc(slices.Values(homes), audit.WorstFirst) {
		runs := runsOf(cellsOf(t.Quality, periods))
		m.Rows = append(m.Rows, mapRow{Household: t.ID, Included: t.Status == data.Included, Runs: runs})
	}
	return m
}

// cellsOf counts the rows of all a home's meters in periods that are labelled by their start. Quality may be nil.
func cellsOf(quality *coverage.Household, periods data.Grid) []coverage.Cell {
	cells := make([]coverage.Cell, periods.Len)
	if quality == nil {
		return cells
	}
	stamps := periods
	stamps.Start = periods.Start.Add(quality.Grid.Step)
	for _, m := range data.Meters() {
		quality.AddStrip(cells, stamps, m)
	}
	return cells
}

func runsOf(cells []coverage.Cell) []mapRun {
	var runs []mapRun
	for _, cell := range cells {
		class := classOf(cell)
		if last := len(runs) - 1; last >= 0 && runs[last].Class == class {
			runs[last].Periods++
		} else {
			runs = append(runs, mapRun{Class: class, Periods: 1})
		}
	}
	return runs
}

// classOf names one of the style sheet's classes.
func classOf(cell coverage.Cell) string {
	if cell.Rows() == 0 {
		return "none"
	}
	state, shade := cell.Look()
	return fmt.Sprintf("s%d-%d", state, shade)
}
