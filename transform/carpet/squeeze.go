package carpet

import (
	"math"
	"slices"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
)

const daysPerWeek = 7

// Squeeze makes columns of some whole days each from a carpet of single days. They may reach outside it.
// A cell of several days keeps its highest weekly run.
func (c *Carpet) Squeeze(columns data.Grid) *Carpet {
	squeezed := *c
	squeezed.Days = columns
	squeezed.runs = sync.OnceValue(squeezed.findRuns)
	squeezed.cells = make([]Cell, columns.Len*c.Slots())
	squeezed.Changes = slices.DeleteFunc(slices.Clone(c.Changes), func(change Change) bool {
		return change.Day < columns.Start || change.Day >= columns.At(columns.Len)
	})

	first := max(c.Days.Row(columns.Start), 0)
	end := min(c.Days.Row(columns.At(columns.Len)), c.Days.Len)
	for slot := range c.Slots() {
		var runs []bool
		if columns.Step > data.Day {
			runs = c.runs()[slot]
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

// findRuns tells for each slot which days have a weekly run.
func (c *Carpet) findRuns() [][]bool {
	noticeable := c.noticeable()
	runs := make([][]bool, c.Slots())
	for slot := range runs {
		runs[slot] = weeklyRuns(c.meansAt(slot), noticeable)
	}
	return runs
}

// noticeable is the least by which a weekly run must stand out. Smaller habits would only speckle the picture.
func (c *Carpet) noticeable() float64 {
	const (
		shareOfRange = 0.25
		stride       = 13 // a sample will do, and this one passes every slot and weekday
	)
	var sample []float64
	for i := 0; i < len(c.cells); i += stride {
		sample = append(sample, c.cells[i].Mean())
	}
	low, high := usualRange(data.Sorted(sample))
	return max(shareOfRange*(high-low), data.Epsilon)
}

func (c *Carpet) meansAt(slot int) []float64 {
	means := make([]float64, c.Days.Len)
	for day := range means {
		means[day] = c.Column(day)[slot].Mean()
	}
	return means
}

// weeksCompared are those around a day by which its weekday is judged. Five outvote two odd ones.
const weeksCompared = 5

// weeklyRuns finds the days whose weekday stands out from the other six, week after week. The test is Dixon's
// ratio of the gap to the range, which works for a temperature as for a power. A weekend fails it, having two days.
func weeklyRuns(means []float64, noticeable float64) []bool {
	const leastGap = 0.5 // of the range
	usual := make([]float64, len(means))
	nearlyAlways := make([]float64, len(means))
	for day := range means {
		usual[day], nearlyAlways[day] = levelsOfWeekday(means, day)
	}
	runs := make([]bool, len(means))
	for day, level := range nearlyAlways {
		low := math.Inf(1)
		high := math.Inf(-1)
		first := max(min(day-daysPerWeek/2, len(means)-daysPerWeek), 0)
		for other := first; other < min(first+daysPerWeek, len(means)); other++ {
			if other != day && usual[other] < low {
				low = usual[other]
			}
			if other != day && usual[other] > high {
				high = usual[other]
			}
		}
		gap := level - high
		hasRun := means[day] > high+gap/2 // in this week too
		runs[day] = hasRun && gap > noticeable && gap > leastGap*(level-low)
	}
	return runs
}

// levelsOfWeekday returns the median of a day's weekday in the weeks around it, and what all but one of those reach.
// The second is null unless three weeks have a value, and the first unless one has.
func levelsOfWeekday(means []float64, day int) (usual, nearlyAlways float64) {
	const fewestWeeks = 3
	// Near either end of the series, the weeks lie more to one side.
	weeksAfter := (len(means) - 1 - day) / daysPerWeek
	weeksBefore := min(max(weeksCompared/2, weeksCompared-1-weeksAfter), day/daysPerWeek)
	values := make([]float64, 0, weeksCompared)
	for week := range weeksCompared {
		if other := day + (week-weeksBefore)*daysPerWeek; other < len(means) && !data.IsNull(means[other]) {
			values = append(values, means[other])
		}
	}
	slices.Sort(values)
	usual = data.Quantile(values, 0.5)
	switch {
	case len(values) < fewestWeeks:
		return usual, data.Null()
	case len(values) == fewestWeeks:
		return usual, values[0]
	}
	return usual, values[1]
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
