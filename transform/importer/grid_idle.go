package importer

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

// This file gives 0 to the tariff that does not run.

// idleFeed returns the feed of the other tariff's amounts, if the files have one.
func (g *placed) idleFeed() *feed {
	other, paired := otherTariff[g.meter]
	if !paired || !g.isAmounts() {
		return nil
	}
	feeds := g.parts[0].feeds
	has := func(m data.Meter) bool {
		isOfMeter := func(f feed) bool { return f.isAmounts() && f.meter == m && f.home == g.feed.home }
		return slices.ContainsFunc(feeds, isOfMeter)
	}
	if !has(g.meter) || !has(other) {
		return nil
	}
	return g.as(other)
}

// blankMeansIdle tells from the amounts of two tariffs when a blank in the second is 0: if the first
// counted something, or whenever the first has a value. Neither holds if both run at once.
func blankMeansIdle(running, other []float64) (ifCounted, always bool) {
	var steps, both, onlyOther, runs, runsWithBoth int
	for row, v := range running {
		switch {
		case !data.IsNull(v) && !data.IsNull(other[row]):
			both++
		case !data.IsNull(other[row]):
			onlyOther++
		}
		if !data.IsNull(v) {
			steps++
		}
		if v > 0 && !data.IsNull(other[row]) {
			runs++
			if other[row] > 0 {
				runsWithBoth++
			}
		}
	}
	// The step in which the tariff switches has both.
	takeTurns := 4*both <= steps+onlyOther
	return takeTurns || 2*runsWithBoth <= runs, takeTurns && onlyOther > 0
}

// restTariffs returns zeros for the tariff that does not run, where a file has no row for it or leaves it blank.
func (j *job) restTariffs(all []*placed, grid data.Grid) (added []*placed) {
	for _, g := range all {
		idle := g.idleFeed()
		if idle == nil {
			continue
		}
		given := frame.Series{Grid: grid, Values: data.Nulls(grid.Len)}
		isIdle := func(other *placed) bool { return other.name == idle.name && other.from == g.from }
		if at := slices.IndexFunc(all, isIdle); at >= 0 {
			given.Values = all[at].on(grid)
		}
		cells := g.zerosBeside(given)
		_, zeros := data.Sum(cells)
		if zeros == 0 {
			continue
		}
		added = append(added, &placed{points: &points{feed: idle, from: g.from}, grid: g.grid, cells: cells})
		if g.When == nil {
			first := g.grid.At(slices.Index(cells, 0))
			j.report.adjustCells(idleTariff, nil, zeros, 0, fmt.Sprintf("%s, %v", idle.name, first))
		}
	}
	return added
}

// zerosBeside returns 0 for each of a tariff's cells in which a blank of the other means that, and else null.
func (g *placed) zerosBeside(other frame.Series) []float64 {
	ifCounted, always := blankMeansIdle(g.on(other.Grid), other.Values)
	// Many homes export nothing for days, so a 0 there says as much as an amount.
	always = always || g.When != nil || g.meter.IsExport() && len(data.SkipNulls(other.Values)) == 0
	zeros := data.Nulls(g.grid.Len)
	for row, given := range other.On(g.grid) {
		amount := g.cells[row]
		if data.IsNull(given) && (always && !data.IsNull(amount) || ifCounted && amount > 0) {
			zeros[row] = 0
		}
	}
	return zeros
}
