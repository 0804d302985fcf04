package impute

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// Rows is the rows from From up to To.
type Rows struct{ From, To int }

// Len is the number of rows.
func (r Rows) Len() int { return r.To - r.From }

// Diffs sets each row of diffs to the rise of the readings, and the first to 0.
func Diffs(diffs, readings []float64) {
	if len(diffs) > 0 {
		diffs[0] = 0
	}
	for row := 1; row < len(diffs); row++ {
		diffs[row] = data.Round10(readings[row] - readings[row-1])
		if data.IsNull(readings[row]) {
			nulls := data.Repeats(readings[row:len(diffs)])
			data.Fill(diffs[row:row+nulls], data.Null())
			row += nulls - 1
		}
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

// Absent reports whether a home has no such meter: no reading, and no Diff after the first row.
func Absent(readings, diffs []float64) bool {
	hasReadings := len(data.SkipNulls(readings)) > 0
	return !hasReadings && (len(diffs) == 0 || len(data.SkipNulls(diffs[1:])) == 0)
}

// Rose reports whether a meter ever counted anything, which tells it from a column that a supplier fills with 0.
// Readings show that for a meter whose Diffs are all null, as when it reports in every third row.
// Either slice may be nil.
func Rose(readings, diffs []float64) bool {
	previous := data.Null()
	for _, reading := range data.SkipNulls(readings) {
		if reading > previous {
			return true
		}
		if !data.IsNull(reading) {
			previous = reading
		}
	}
	return anyPositive(diffs)
}

func anyPositive(diffs []float64) bool {
	return slices.ContainsFunc(data.TrimNulls(diffs), func(diff float64) bool { return diff > 0 })
}

// EndOfGap returns the end of the gap that starts at a row: that of the null Diffs, or the row after a reading.
func EndOfGap(readings, diffs []float64, row int) int {
	row++
	for row < len(diffs) && data.IsNull(diffs[row]) && data.IsNull(readings[row-1]) {
		row++
	}
	return row
}

// NextImplausible returns the first row from one on whose Diff is null, negative or over a limit,
// or else the number of rows.
func NextImplausible(diffs []float64, from int, limit float64) int {
	if from < len(diffs) && data.IsNull(diffs[from]) {
		return from // as it is after each report of a device that reports seldom
	}
	return len(diffs) - len(data.SkipWithin(diffs[from:], 0, limit+data.Epsilon))
}
