// Package impute turns a meter's readings into Diffs, and fills their gaps by
// the ETD's method. It works on slices and does no I/O.
package impute

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Fault is why readings cannot be true.
type Fault int

// The faults of readings. [Blank] finds the first four.
const (
	Dip        Fault = iota // below the last good reading, and then back
	Spike                   // far above it, and then back
	Replaced                // below it, and counting on from there
	Dead                    // below it, and never changing again
	ErrorValue              // one number that stands for no reading, and is not followed by the old count

	NumFaults = 5
)

func (f Fault) String() string {
	return [...]string{"dipped and came back", "spiked and came back", "fell and counted on, as a new meter does", "fell and never moved again", "showed an error value"}[f]
}

// Blanked is the rows from From up to To, whose readings were made null.
type Blanked struct {
	From, To int
	Fault    Fault
}

// Blank makes readings null that cannot be true by the published rules. The limit is per step.
func Blank(readings []float64, limit float64, step time.Duration) []Blanked {
	var stretches []Blanked
	day := int(data.Day / step)
	good := -1 // the row of the last good reading
	for row := 0; row < len(readings); row++ {
		r := readings[row]
		if data.IsNull(r) {
			continue
		}
		end := row
		fault := Dip
		switch {
		case good < 0:
		case r < readings[good]:
			end, fault = endOfFall(readings, row, readings[good], day)
		case r-readings[good] > limit*float64(row-good)+data.Epsilon:
			ahead := readings[row:min(row+day+1, len(readings))]
			floor := readings[good]
			end = row + max(slices.IndexFunc(ahead, func(v float64) bool { return v >= floor && v < r }), 0)
			fault = Spike
		}
		good = row
		if end > row {
			data.Fill(readings[row:end], data.Null())
			stretches = append(stretches, Blanked{From: row, To: end, Fault: fault})
			good = -1
			row = end - 1
		}
	}
	return stretches
}

// endOfFall returns the row up to which to blank after a reading below the last good one.
func endOfFall(readings []float64, row int, good float64, day int) (int, Fault) {
	frozen := true
	for later := row + 1; later < len(readings) && (frozen || later-row <= day); later++ {
		if r := readings[later]; r >= good {
			return later, Dip
		} else if !data.IsNull(r) && r != readings[row] {
			frozen = false
		}
	}
	if frozen {
		return len(readings), Dead
	}
	return row + 1, Replaced
}

// Diffs sets each row of diffs to the rise of the readings, and the first to 0.
func Diffs(diffs, readings []float64) {
	if len(diffs) > 0 {
		diffs[0] = 0
	}
	for row := 1; row < len(diffs); row++ {
		diffs[row] = data.Round10(readings[row] - readings[row-1])
	}
}

// ReopenBridges handles delivered Diffs of a table that skips stamps, where
// inserted reports the rows that were added for those. A Diff that is the rise
// over all the skipped rows becomes null, so that they and it form one gap with
// that jump. Left alone, the energy would be counted there and filled in too.
func ReopenBridges(diffs, readings []float64, inserted func(row int) bool) {
	previous := 0 // the last row that the table had
	for row := 1; row < len(diffs); row++ {
		if inserted(row) {
			continue
		}
		if row-previous > 1 && math.Abs(readings[row]-readings[previous]-diffs[row]) < data.Epsilon {
			diffs[row] = data.Null()
		}
		previous = row
	}
}

// Hide makes a gap of each of some rows, as a lost connection would. The readings may be nil.
func Hide(readings, diffs []float64, hidden []Rows) {
	for _, rows := range hidden {
		data.Fill(diffs[rows.From:rows.To], data.Null())
		if readings != nil {
			data.Fill(readings[rows.From:rows.To-1], data.Null())
		}
	}
}

// Absent reports whether a household has no such meter: no reading, and no Diff after the first row.
func Absent(readings, diffs []float64) bool {
	return len(data.SkipNulls(readings)) == 0 && (len(diffs) == 0 || len(data.SkipNulls(diffs[1:])) == 0)
}

// OwnLimit returns a household's limit per step: the table's, or its largest
// sustained Diff if that is higher, as with a 22 kW car charger.
func OwnLimit(diffs []float64, tableLimit float64) float64 {
	limit := tableLimit
	ceiling := 3 * tableLimit
	for row, d := range diffs {
		if d > limit && d <= ceiling {
			sustains := func(other int) bool {
				return other >= 0 && other < len(diffs) && diffs[other] >= d/2 && diffs[other] <= ceiling
			}
			if sustains(row-1) || sustains(row+1) {
				limit = d
			}
		}
	}
	return limit
}

// UpperBound returns twice the 95th percentile of the households' largest
// Diffs, leaving out meters that never moved. Only households whose largest is
// below it count toward the project's average. It is null if no meter moved.
func UpperBound(maxima []float64) float64 {
	moved := slices.DeleteFunc(slices.Clone(maxima), func(v float64) bool { return data.IsNull(v) || v <= data.Epsilon })
	slices.Sort(moved)
	return 2 * data.Quantile(moved, 0.95)
}
