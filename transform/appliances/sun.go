package appliances

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// surplusOf reports the rows in which a home exported, or took nothing at all, as one without an export meter shows it.
func surplusOf(imports, exports [][]float64, rows data.Grid) []bool {
	const longestSun = 20 * time.Hour // an import that stands still for longer is a dead meter
	surplus := make([]bool, rows.Len)
	from := 0 // of the rows without import
	for row := 0; row <= rows.Len && len(imports) > 0; row++ {
		if row < rows.Len && tookNothing(imports, row) {
			continue
		}
		if time.Duration(row-from)*rows.Step < longestSun {
			data.Fill(surplus[from:row], true)
		}
		from = row + 1
	}
	for _, kW := range exports {
		for row, v := range kW {
			surplus[row] = surplus[row] || v > 0
		}
	}
	return surplus
}

func tookNothing(imports [][]float64, row int) bool {
	return !slices.ContainsFunc(imports, func(kW []float64) bool { return kW[row] != 0 })
}

// sunnyRows are those at a time of day at which the home had a surplus, on that day or on two that are near.
// At other times its PV stays under its base load. That holds anywhere on earth, and whatever the home's clock.
func sunnyRows(surplus []bool, step time.Duration) []bool {
	const (
		nearDays   = 10
		fewestDays = 2 // one may be a power cut
		margin     = 30 * time.Minute
	)
	rows := len(surplus)
	around := int((margin + step - 1) / step)
	widened := make([]bool, rows)
	for row, has := range surplus {
		if has {
			data.Fill(widened[max(row-around, 0):min(row+around+1, rows)], true)
		}
	}
	sunny := slices.Clone(widened)
	perDay := int(data.Day / step)
	for row := range sunny {
		days := 0
		for other := row - nearDays*perDay; other <= row+nearDays*perDay; other += perDay {
			if other >= 0 && other < rows && widened[other] {
				days++
			}
		}
		sunny[row] = sunny[row] || days >= fewestDays
	}
	return sunny
}

// addClearSky adds PV that is known only per row to the steps of a row, if the rows around it lie on a smooth curve.
// Under clouds it reports false: their edges are as high and as steep as a heating element's.
func addClearSky(kW []float64, pv *device, row int, rowLength time.Duration) bool {
	const (
		mostBendKW = 0.05
		longestRow = 15 * time.Minute // in a longer one, clouds even out
	)
	mean := pv.at(row)
	for near := row - 1; near <= row+1 && mean > idleKW; near++ {
		bend := pv.at(near) - (pv.at(near-1)+pv.at(near+1))/2
		if data.IsNull(bend) || math.Abs(bend) > mostBendKW || rowLength > longestRow {
			return false
		}
	}
	slope := (pv.at(row+1) - pv.at(row-1)) / 2
	if mean <= idleKW {
		slope = 0
	}
	for i := range kW {
		fromMiddle := (float64(i)+0.5)/float64(len(kW)) - 0.5
		kW[i] += mean + slope*fromMiddle
	}
	return true
}
