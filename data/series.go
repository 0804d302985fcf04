package data

import (
	"bytes"
	"math"
	"slices"
	"unsafe"
)

// Epsilon is the amount below which a difference between meter values is noise.
const Epsilon = 1e-8

// Null returns the value of a row that has none.
func Null() float64 { return math.NaN() }

// IsNull reports whether a row has no value.
func IsNull(v float64) bool { return math.IsNaN(v) }

// IsFinite reports whether a value is neither null nor infinite.
func IsFinite(v float64) bool { return math.Abs(v) <= math.MaxFloat64 }

// Round10 rounds to 10 decimals as NumPy does, which removes the noise of subtracting readings.
func Round10(v float64) float64 { return roundToEven(v*1e10) / 1e10 }

// Round12 removes the noise of adding Diffs, as in 0.30000000000000004, and
// nothing that a meter or a fill can tell. Equal sums then share one value in a file.
func Round12(v float64) float64 { return roundToEven(v*1e12) / 1e12 }

// roundToEven is three times as fast in a loop as that of package math, and never gives -0.
func roundToEven(v float64) float64 {
	// From this size on a float has no fraction, so adding it rounds.
	const whole = 1 << 52
	shift := math.Copysign(whole, v)
	if math.Abs(v) >= whole {
		return v
	}
	return float64(v) + shift - shift // the conversion keeps the caller's product from being fused with the sum
}

// Fill sets every element of s to v.
func Fill[T any](s []T, v T) {
	// Doubling copies overtake a loop at about this length.
	const seed = 32
	for i := range s[:min(len(s), seed)] {
		s[i] = v
	}
	for done := seed; done < len(s); done *= 2 {
		copy(s[done:], s[:done])
	}
}

// Resize returns n elements of unspecified value, in s's memory if they fit.
func Resize[T any](s []T, n int) []T {
	if cap(s) < n {
		return make([]T, n)
	}
	return s[:n]
}

// Nulls returns a series of n nulls.
func Nulls(n int) []float64 {
	s := make([]float64, n)
	Fill(s, Null())
	return s
}

// SkipNulls returns s from its first value on.
func SkipNulls(s []float64) []float64 {
	for len(s) > 0 && IsNull(s[0]) {
		s = s[Repeats(s):]
	}
	return s
}

// TrimNulls returns s up to and including its last value.
func TrimNulls(s []float64) []float64 {
	const block = 128
	for n := len(s); n > 0 && IsNull(s[n-1]); n = len(s) {
		s = s[:n-1]
		if n > block && SameBits(s[n-1-block:], s[n-block:n]) {
			s = s[:n-1-block]
		}
	}
	return s
}

// Repeats counts the elements at the start of s that have the very bits of the first.
func Repeats[T ~float64 | ~int64 | ~uint64](s []T) int {
	// Most runs are short. A long one is compared with itself, a row further on, in blocks.
	const (
		short = 16
		block = 128
	)
	cells := unsafe.Slice((*int64)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
	n := 0
	for n < len(cells) && cells[n] == cells[0] {
		n++
		for n%block == short && n+block <= len(cells) && SameBits(s[n:n+block], s[n-1:n+block-1]) {
			n += block
		}
	}
	return n
}

// SameBits reports whether two series are alike in every bit, so that also their nulls are equal.
func SameBits[T ~float64 | ~int64 | ~uint64](a, b []T) bool {
	return bytes.Equal(bytesOf(a), bytesOf(b))
}

func bytesOf[T ~float64 | ~int64 | ~uint64](s []T) []byte {
	const cellBytes = 8
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cellBytes*len(s))
}

// SkipValues returns s from its first null on.
func SkipValues(s []float64) []float64 {
	// A sum is null if any of its terms is, which tests four rows with one branch.
	for len(s) >= 4 && !IsNull((s[0]+s[1])+(s[2]+s[3])) {
		s = s[4:]
	}
	for i, v := range s {
		if IsNull(v) {
			return s[i:]
		}
	}
	return nil
}

// Extremes returns the least and the greatest value of s, or nulls if it has none.
func Extremes(s []float64) (low, high float64) {
	s = TrimNulls(SkipNulls(s))
	if len(s) == 0 {
		return Null(), Null()
	}
	// Readings mostly end at their highest. Starting from there spares the processor a guess at each row.
	low = s[0]
	high = s[len(s)-1]
	for _, v := range s {
		if v < low {
			low = v
		}
		if v > high {
			high = v
		}
	}
	return low, high
}

// Sum returns the sum and the number of the values of s.
func Sum(s []float64) (sum float64, count int) {
	for _, v := range s {
		if !IsNull(v) {
			sum += v
			count++
		}
	}
	return sum, count
}

// TrailingMean returns the mean of each row and those before it in a window.
// It is null where under half the window has a value.
func TrailingMean(s []float64, window int) []float64 {
	means := make([]float64, len(s))
	sum := 0.0
	count := 0
	for row, v := range s {
		if !IsNull(v) {
			sum += v
			count++
		}
		if row >= window && !IsNull(s[row-window]) {
			sum -= s[row-window]
			count--
		}
		means[row] = Null()
		if 2*count >= window {
			means[row] = sum / float64(count)
		}
	}
	return means
}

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

// Median is that of the values of s, or null without any.
func Median(s []float64) float64 { return Quantile(Sorted(s), 0.5) }

// Mean is that of the values of s, or null without any.
func Mean(s []float64) float64 {
	sum, count := Sum(s)
	return sum / float64(count)
}

// Sorted returns the values of s in ascending order, without its nulls.
func Sorted(s []float64) []float64 {
	values := slices.DeleteFunc(slices.Clone(s), IsNull)
	slices.Sort(values)
	return values
}
