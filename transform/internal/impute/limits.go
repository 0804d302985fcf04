package impute

import (
	"slices"

	"github.com/etd-explorer/etd/data"
)

// LargestConnection is the multiple of the table's limit up to which a home's amounts can be true.
// The limits suit a connection of 3×25 A, and a home with a 22 kW car charger has a larger one.
const LargestConnection = 3

// OwnLimit returns a home's limit per step: the table's, or its largest sustained Diff if that is higher.
// A Diff is sustained if one next to it is at least half its size, since a load lasts and a spike does not.
func OwnLimit(diffs []float64, tableLimit float64) float64 {
	limit := tableLimit
	ceiling := LargestConnection * tableLimit
	for row, diff := range data.TrimNulls(diffs) {
		if diff > limit && diff <= ceiling {
			sustains := func(other int) bool {
				return other >= 0 && other < len(diffs) && diffs[other] >= diff/2 && diffs[other] <= ceiling
			}
			if sustains(row-1) || sustains(row+1) {
				limit = diff
			}
		}
	}
	return limit
}

// UpperBound takes each home's largest Diff, and returns the bound below which a home counts in the project's
// average. Meters that never moved are left out, and the bound is null if none did.
func UpperBound(maxima []float64) float64 {
	// The published rule for outliers is twice the 95th percentile.
	const (
		percentile = 0.95
		margin     = 2
	)
	neverMoved := func(largest float64) bool { return data.IsNull(largest) || largest <= data.Epsilon }
	moved := slices.DeleteFunc(slices.Clone(maxima), neverMoved)
	slices.Sort(moved)
	return margin * data.Quantile(moved, percentile)
}
