package analog

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// shortestUnlit keeps snow and a dull fortnight from looking like a roof without panels.
const shortestUnlit = 28 * data.Day

// leastKnown is the share of some rows in which the grid's meter must be known to tell of them.
const leastKnown = 0.9

// Connection gives what a home imported and exported in a row. Either is null where it is not known.
type Connection func(row int) (imported, exported float64)

// haltCount has the rows in which the connection is known, and those of them in which PV brought import to a halt.
type haltCount struct{ known, halts float64 }

// seasons cuts the time from midwinter to midsummer into parts of a month. Spring and autumn share them.
const seasons = 6

func seasonOf(day data.Stamp) int {
	const (
		midwinter = 355 // as a day of the year
		year      = 366
	)
	since := (day.Time().YearDay() - midwinter + year) % year
	return min(min(since, year-since)*2*seasons/year, seasons-1)
}

// HadNoPanels reports rows in which the grid's meter shows that the home made nothing, as before its panels were laid.
// The home then imports in every step, whereas at other times with no more sun its PV brings import to a halt.
func HadNoPanels(grid data.Grid, rows impute.Rows, connection Connection) bool {
	const (
		// A few halts may be power cuts. This is a share of those that panels would give.
		mostHalts = 0.02
		// Panels must give halts for this long, since a dark winter or a small roof has next to none.
		leastExpected = 48 * time.Hour
	)
	if time.Duration(rows.Len())*grid.Step < shortestUnlit {
		return false
	}
	inside, outside := countHalts(grid, rows, connection)
	var all haltCount
	var expected, usualShare float64
	for season := range seasons {
		// A season that the other rows lack has at least the halts of a darker one.
		if outside[season].known*float64(grid.Step) >= float64(7*data.Day) {
			usualShare = outside[season].halts / outside[season].known
		}
		expected += usualShare * inside[season].known
		all.known += inside[season].known
		all.halts += inside[season].halts
	}
	return all.known >= leastKnown*float64(rows.Len()) && all.halts <= math.Ceil(mostHalts*expected) &&
		expected*float64(grid.Step) >= float64(leastExpected)
}

func countHalts(grid data.Grid, rows impute.Rows, connection Connection) (inside, outside [seasons]haltCount) {
	rowsPerDay := int(data.Day / grid.Step)
	// Export tells of a halt only if it can do so on both sides.
	withExport := 0
	for row := rows.From; row < rows.To; row++ {
		if _, exported := connection(row); !data.IsNull(exported) {
			withExport++
		}
	}
	knowsExport := float64(withExport) >= leastKnown*float64(rows.Len())

	season := 0
	for row := 1; row < grid.Len; row++ {
		if (row-1)%rowsPerDay == 0 {
			season = seasonOf(grid.At(row))
		}
		imported, exported := connection(row)
		if !knowsExport {
			exported = data.Null()
		}
		if data.IsNull(imported) && data.IsNull(exported) {
			continue
		}
		count := &outside[season]
		if rows.From <= row && row < rows.To {
			count = &inside[season]
		}
		count.known++
		if imported == 0 || exported > 0 {
			count.halts++
		}
	}
	return inside, outside
}

// fillUnlit gives zeros to a gap of PV or export in which the home had no panels, and reports whether it did.
func (f *Filler) fillUnlit(id data.Meter, gap *impute.Gap) bool {
	measured := func(flow *flow, row int) float64 {
		isUnsure := func(id data.Meter) bool { return f.meters[id].Series != nil && f.meters[id].unsure[row] }
		if len(flow.meters) == 0 || flow.index == importFlow && slices.ContainsFunc(flowMeters[importFlow], isUnsure) {
			return data.Null()
		}
		return flow.root(row)
	}
	connection := func(row int) (imported, exported float64) {
		return measured(&f.flows[importFlow], row), measured(&f.flows[exportFlow], row)
	}
	if !needsSun(id) || gap.Closed() || !HadNoPanels(f.grid, impute.Rows{From: gap.From, To: gap.To}, connection) {
		return false
	}
	m := &f.meters[id]
	clear(m.mayRise[gap.From:gap.To])
	clear(m.Filled[gap.From:gap.To])
	data.Fill(m.Methods[gap.From:gap.To], data.NoPanels)
	return true
}
