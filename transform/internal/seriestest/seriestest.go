// Package seriestest lets tests write a series as text.
package seriestest

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// Parse reads numbers that are separated by spaces, and panics at anything else. An empty text gives nil.
//
//	_       is a null
//	0x3     is 0 0 0
//	5+.1x3  is 5 5.1 5.2
func Parse(text string) (values []float64) {
	for word := range strings.FieldsSeq(text) {
		run, times, _ := strings.Cut(word, "x")
		first, rise, _ := strings.Cut(run, "+")
		for i := range int(number(times, 1)) {
			values = append(values, data.Round10(number(first, 0)+float64(i)*number(rise, 0)))
		}
	}
	return values
}

func number(text string, ifEmpty float64) float64 {
	switch text {
	case "":
		return ifEmpty
	case "_":
		return data.Null()
	}
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		panic(err)
	}
	return value
}

// Equal reports whether two series have nulls in the same rows, and the same values but for rounding.
func Equal(a, b []float64) bool {
	const rounding = 1e-9
	return slices.EqualFunc(a, b, func(x, y float64) bool {
		return math.Abs(x-y) < rounding || data.IsNull(x) && data.IsNull(y)
	})
}
