package data

import "math"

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

// roundToEven is several times as fast in a loop as that of package math, and never gives -0.
func roundToEven(v float64) float64 {
	// From 2^52 to 2^53 a float has no fraction, so moving a value there rounds it.
	const (
		shift   = 3 << 51
		largest = 1 << 51
	)
	if v*v >= largest*largest {
		return math.RoundToEven(v)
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

// Mean is that of the values of s, or null without any.
func Mean(s []float64) float64 {
	sum, count := Sum(s)
	return sum / float64(count)
}
