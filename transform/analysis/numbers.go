package analysis

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// ratio is null unless there is something to divide by.
func ratio(part, whole float64) float64 {
	if whole < data.Epsilon {
		return data.Null()
	}
	return part / whole
}

// shareOf is how much of a value is imputed. It is at most 1, which import and export that cancel out could pass.
func shareOf(imputed, value float64) float64 {
	if imputed == 0 {
		return 0
	}
	return min(imputed/math.Abs(value), 1)
}

func scaled(values []float64, factor float64) []float64 {
	out := make([]float64, len(values))
	for i, v := range values {
		out[i] = v * factor
	}
	return out
}

func hasValues(values []float64) bool { return len(data.SkipNulls(values)) > 0 }

// peakOf is null without values.
func peakOf(values []float64) float64 {
	_, high := data.Extremes(values)
	return high
}

// lowestOf is null without values.
func lowestOf(values []float64) float64 {
	low, _ := data.Extremes(values)
	return low
}

// peakRow is the first row with the highest value, or -1 without values.
func peakRow(values []float64) int { return slices.Index(values, peakOf(values)) }

// valuedRows runs from the first row with a value up to and with the last.
func valuedRows(values []float64) (from, to int) {
	from = len(values) - len(data.SkipNulls(values))
	to = len(values)
	for to > from && data.IsNull(values[to-1]) {
		to--
	}
	return from, to
}

// yesOrNo is for a cell. A table has no booleans, and a script would take the text "false" for one.
func yesOrNo(holds bool) string {
	if holds {
		return "yes"
	}
	return "no"
}
