package faults

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
)

// nearestUnit rounds a factor to a power of ten, and leans to a thousand. It is for a meter beside its own past.
func nearestUnit(factor float64) float64 { return unitWithin(factor, 0.62) }

// likeliestUnit leans further, for a meter beside other homes, which differ more.
func likeliestUnit(factor float64) float64 { return unitWithin(factor, 0.9) }

// unitWithin takes a power of a thousand if it is within some powers of ten.
func unitWithin(factor, nearThousand float64) float64 {
	powers := factor / math.Ln10
	if thousands := 3 * math.Round(powers/3); thousands != 0 && math.Abs(powers-thousands) < nearThousand {
		return thousands * math.Ln10
	}
	return math.Round(powers) * math.Ln10
}

// nearestUsual rounds an estimated factor to one that mistakes give: of units, of transformers and of steps.
func nearestUsual(factor float64) float64 {
	size := math.Abs(factor)
	if size > math.Log(6) {
		return nearestUnit(factor)
	}
	return math.Copysign(nearest([]float64{math.Log(2), math.Log(3), math.Log(4)}, size), factor)
}

func nearest(values []float64, to float64) float64 {
	return slices.MinFunc(values, func(a, b float64) int { return cmp.Compare(math.Abs(a-to), math.Abs(b-to)) })
}

// plain gives a factor as a number of four digits.
func plain(factor float64) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(math.Exp(factor), 'g', 4, 64), 64) // it has just been written
	return v
}

func describeFactor(factor float64) string {
	if factor < 0 {
		return data.Amount(plain(-factor)) + " times too little"
	}
	return data.Amount(plain(factor)) + " times too much"
}
