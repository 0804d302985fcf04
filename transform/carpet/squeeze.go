package carpet

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

const daysPerWeek = 7

// Squeeze makes columns of some whole days each from a carpet of single days. They may reach outside it.
// A cell of several days keeps its highest weekly run.
func (c *Carpet) Squeeze(columns data.Grid) *Carpet {
	squeezed := *c
	squeezed.Days = columns
	squeezed.cells = make([]Cell, columns.Len*c.Slots())
	squeezed.Changes = slices.DeleteFunc(slices.Clone(c.Changes), func(change Change) bool {
		return change.Day < columns.Start || change.Day >= columns.At(columns.Len)
	})

	first := max(c.Days.Row(columns.Start), 0)
	end := min(c.Days.Row(columns.At(columns.Len)), c.Days.Len)
	for slot := range c.Slots() {
		var runs []bool
		if columns.Step > data.Day {
			runs = weeklyRuns(c.meansAt(slot))
		}
		for day := first; day < end; day++ {
			own := c.Column(day)[slot]
			cell := &squeezed.Column(columns.Row(c.Days.At(day)))[slot]
			cell.Add(own)
			if runs != nil && runs[day] && (cell.RunDay == 0 || own.Mean() > cell.Run) {
				cell.Run = own.Mean()
				cell.RunDay = c.Days.At(day)
			}
		}
	}
	return &squeezed
}

func (c *Carpet) meansAt(slot int) []float64 {
	means := make([]float64, c.Days.Len)
	for day := range means {
		means[day] = c.Column(day)[slot].Mean()
	}
	return means
}

// weeklyRuns finds the days that stand out from their week, on a weekday that does so in the weeks around it too.
func weeklyRuns(means []float64) []bool {
	// A day of ordinary use stands out about once in fifteen, so four weeks of five are hardly ever chance.
	const (
		weeks       = 5
		fewestWeeks = 4
	)
	outstanding := make([]bool, len(means))
	for day := range means {
		outstanding[day] = standsOut(means, day)
	}
	runs := make([]bool, len(means))
	for day := range means {
		if !outstanding[day] {
			continue
		}
		// Near either end of the series, the weeks lie more to one side.
		weeksAfter := (len(means) - 1 - day) / daysPerWeek
		weeksBefore := min(max(weeks/2, weeks-1-weeksAfter), day/daysPerWeek)
		count := 0
		for week := range weeks {
			if other := day + (week-weeksBefore)*daysPerWeek; other < len(means) && outstanding[other] {
				count++
			}
		}
		runs[day] = count >= fewestWeeks
	}
	return runs
}

// standsOut compares a day with the three on either side. It is Dixon's ratio
// of the gap to the range, which works for a temperature as it does for a power.
func standsOut(means []float64, day int) bool {
	const leastGap = 1.0 / 3 // of the range
	nearLow, nearHigh := extremesAt(means, day-1, day+1)
	farLow, farHigh := extremesAt(means, day-3, day-2, day+2, day+3)
	gap := means[day] - max(nearHigh, farHigh)
	if !data.IsFinite(gap) || gap < data.Epsilon || gap < leastGap*(means[day]-min(nearLow, farLow)) {
		return false
	}
	// Where the day beside it stands out too, this is the busier day of a weekend, as on the low tariff.
	const negligible = 0.05 // of the gap
	return nearHigh-farHigh <= max(farHigh-farLow, negligible*gap)
}

// extremesAt passes over the days that there are not, or that have no value. Without any, low is above high.
func extremesAt(means []float64, days ...int) (low, high float64) {
	low = math.Inf(1)
	high = math.Inf(-1)
	for _, day := range days {
		if day >= 0 && day < len(means) && !data.IsNull(means[day]) {
			low = min(low, means[day])
			high = max(high, means[day])
		}
	}
	return low, high
}

// Fit returns at most some number of columns that hold all of some days.
// From five days on, a column is whole weeks. Else it would have now one weekend and now none, and flicker.
func Fit(days data.Grid, most int) data.Grid {
	const fewestForWeeks = 5
	most = max(most, 1)
	each := max((days.Len+most-1)/most, 1)
	if each >= fewestForWeeks {
		each = (each + daysPerWeek - 1) / daysPerWeek * daysPerWeek
	}
	return data.Grid{Start: days.Start, Step: time.Duration(each) * data.Day, Len: (days.Len + each - 1) / each}
}
