package counter

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// usualRests returns how long the meter stood still at most, in the same rows of the nearest other days.
// The lengths are in rows, and in rising order.
func (c *Count) usualRests(rows impute.Rows) (rests []int) {
	const (
		daysEitherSide = 6
		week           = 7
		fewestWeeks    = 3 // to have one on either side
	)
	stride := c.meter.rows(data.Day)
	if stride == 0 {
		return nil
	}
	// A tariff's meter rests by the day of the week.
	hasTariff := c.meter.isOfGrid() && !c.meter.IsSingleTariff()
	if hasTariff && len(c.Diffs) > fewestWeeks*week*stride {
		stride *= week
	}

	nearest := (rows.Len() + stride - 1) / stride // that does not overlap the rows
	for away := nearest; away < nearest+daysEitherSide; away++ {
		for _, from := range [...]int{rows.From - away*stride, rows.From + away*stride} {
			if from < 1 || from+rows.Len() > len(c.Diffs) {
				continue
			}
			if rest, known := longestRest(c.Diffs[from : from+rows.Len()]); known {
				rests = append(rests, rest)
			}
		}
	}
	slices.Sort(rests)
	return rests
}

// longestRest counts the most zeros on end. It is not known if a quarter of the Diffs are null.
func longestRest(diffs []float64) (longest int, known bool) {
	var rest, nulls int
	for _, diff := range diffs {
		switch {
		case data.IsNull(diff):
			nulls++
		case diff == 0:
			rest++
			longest = max(longest, rest)
		default:
			rest = 0
		}
	}
	return longest, 4*nulls < len(diffs)
}

// outlasts reports a pause that is twice as long as a rest, or a night longer.
func (m Meter) outlasts(pause impute.Rows, rest int) bool {
	const night = 8 * time.Hour
	return pause.Len() > rest+min(rest, m.rows(night))
}

// isSeldomSeen reports a pause that the meter does not make at that time on most days.
func (c *Count) isSeldomSeen(pause impute.Rows) bool {
	rests := c.usualRests(pause)
	if len(rests) == 0 {
		return false
	}
	upperQuartile := rests[(len(rests)-1)*3/4]
	return c.meter.outlasts(pause, upperQuartile)
}

// isOutage reports a pause that the meter makes on none of the days around it.
// That is asked where no later reading tells what was used in it.
func (c *Count) isOutage(pause impute.Rows) bool {
	// After this long any meter but import may be resting for the season, which the days around it do not show.
	const season = 14 * data.Day
	shortest := time.Hour
	if c.meter.isOfDevice() {
		shortest = data.Day // it may rest at any hour
	}
	isBrief := pause.Len() < max(c.meter.rows(shortest), shortestPause)
	isSeasonal := pause.Len() > c.meter.rows(season) && !c.meter.IsImport()
	if isBrief || isSeasonal {
		return false
	}
	rests := c.usualRests(pause)
	return len(rests) > 1 && c.meter.outlasts(pause, rests[len(rests)-1])
}

// blankOutage blanks what a logger showed while its meter was being replaced: the old meter's last
// reading before a fall, or one value after it. It returns the first row of the new count.
func (c *Count) blankOutage(good, row int) (start int) {
	if since, _ := c.lastChange(good, 0); c.isOutage(impute.Rows{From: since + 1, To: good + 1}) {
		c.blank(impute.Blanked{From: since + 1, To: good + 1, Fault: impute.ErrorValue})
	}

	next := c.nextChange(row)
	if next == len(c.Readings) || !c.isOutage(impute.Rows{From: row + 1, To: next}) {
		return row
	}
	// After a larger rise the new meter has counted all along, and catches up.
	if rise := c.Readings[next] - c.Readings[row]; rise < 0 || rise > c.meter.Limit {
		return row
	}
	c.blank(impute.Blanked{From: row, To: next, Fault: impute.ErrorValue})
	return next
}
