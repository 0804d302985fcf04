package data

import (
	"math"
	"math/bits"
	"slices"
)

// Quantile interpolates linearly in sorted values, as NumPy does. It is null without values.
func Quantile(sorted []float64, share float64) float64 {
	if len(sorted) == 0 {
		return Null()
	}
	rank, fraction := math.Modf(share * float64(len(sorted)-1))
	below := sorted[int(rank)]
	above := sorted[min(int(rank)+1, len(sorted)-1)]
	return below + (above-below)*fraction
}

// QuantileOf is [Quantile] for the values of s in any order. It takes a part of the time of sorting them.
func QuantileOf(s []float64, share float64) float64 {
	var memory [128]float64 // which is on the stack, and enough for most
	values := appendValues(memory[:0], s)
	if len(values) == 0 {
		return Null()
	}
	rank := int(share * float64(len(values)-1))
	settle(values, rank)
	if above := values[rank+1:]; len(above) > 0 {
		above[0] = slices.Min(above)
	}
	return Quantile(values, share)
}

// appendValues passes over the nulls of s.
func appendValues(values, s []float64) []float64 {
	count := len(values)
	values = slices.Grow(values, len(s))[:count+len(s)]
	for _, v := range s {
		values[count] = v
		count += OneIf(!IsNull(v))
	}
	return values[:count]
}

// settle gives one rank its value in ascending order, with no higher one before it and no lower one after.
func settle(values []float64, rank int) {
	// Few values are sorted. So are those that will not be halved, which bounds the time.
	const few = 12
	for tries := 2 * bits.Len(uint(len(values))); len(values) > few && tries > 0; tries-- {
		first := values[0]
		middle := values[len(values)/2]
		last := values[len(values)-1]
		pivot := max(min(first, middle), min(max(first, middle), last))
		lower := moveToFront(values, pivot)
		if rank < lower {
			values = values[:lower]
			continue
		}
		notHigher := lower + moveToFront(values[lower:], math.Nextafter(pivot, math.Inf(1)))
		if rank < notHigher {
			return
		}
		values = values[notHigher:]
		rank -= notHigher
	}
	slices.Sort(values)
}

// moveToFront puts the values that are under a bound first, and counts them.
func moveToFront(values []float64, bound float64) (count int) {
	for i, v := range values {
		// Every value is swapped, since a branch on a comparison that cannot be foreseen would be slow.
		values[i] = values[count]
		values[count] = v
		count += OneIf(v < bound)
	}
	return count
}

// Median is that of the values of s, or null without any.
func Median(s []float64) float64 { return QuantileOf(s, 0.5) }

// Sorted returns the values of s in ascending order, without its nulls.
func Sorted(s []float64) []float64 {
	values := appendValues(nil, s)
	slices.Sort(values)
	return values
}

// UpperMedian is the middle value of s, or the higher of two. It is null without any.
func UpperMedian(s []float64) float64 {
	values := appendValues(nil, s)
	if len(values) == 0 {
		return Null()
	}
	settle(values, len(values)/2)
	return values[len(values)/2]
}
