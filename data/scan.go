package data

import (
	"bytes"
	"math"
	"unsafe"

	"gonum.org/v1/gonum/floats"
)

// Most rows of a series need no attention. These functions pass over them several at a time.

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
	cells := bitsOf(s)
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

func bitsOf[T ~float64 | ~int64 | ~uint64](s []T) []uint64 {
	return unsafe.Slice((*uint64)(unsafe.Pointer(unsafe.SliceData(s))), len(s))
}

func bytesOf[T ~float64 | ~int64 | ~uint64](s []T) []byte {
	const cellBytes = 8
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(s))), cellBytes*len(s))
}

// SkipValues returns s from its first null on.
func SkipValues(s []float64) []float64 {
	// A sum is null if any of its terms is, which tests many rows with one branch.
	const block = 64
	for fours := 1; len(s) >= 4 && !IsNull((s[0]+s[1])+(s[2]+s[3])); fours++ {
		s = s[4:]
		for fours == 4 && len(s) >= block && !IsNull(floats.Sum(s[:block])) {
			s = s[block:]
		}
	}
	for i, v := range s {
		if IsNull(v) {
			return s[i:]
		}
	}
	return nil
}

// SkipWithin returns s from its first row that is null, under low or over high.
func SkipWithin(s []float64, low, high float64) []float64 {
	// From 0 up, the bits of numbers order as the numbers do, and those of all other rows are higher.
	isOrdered := 0 <= low && low <= high
	least := math.Float64bits(math.Abs(low))
	width := math.Float64bits(math.Abs(high)) - least
	for {
		cells := bitsOf(s)
		for isOrdered && len(cells) > 4 && max(cells[0]-least, cells[1]-least, cells[2]-least, cells[3]-least) <= width {
			cells = cells[4:]
		}
		s = s[len(s)-len(cells):]

		const singly = 32
		for i, v := range s[:min(len(s), singly)] {
			if !(v >= low && v <= high) {
				return s[i:]
			}
		}
		if len(s) <= singly {
			return nil
		}
		s = s[singly:]
	}
}

// Extremes returns the least and the greatest value of s, or nulls if it has none.
func Extremes(s []float64) (low, high float64) {
	if len(s) == 0 || IsNull(s[0]+s[len(s)-1]) {
		s = TrimNulls(SkipNulls(s))
	}
	if len(s) == 0 {
		return Null(), Null()
	}
	// Readings mostly end at their highest, and then all rows lie between these.
	low = s[0]
	high = s[len(s)-1]
	for {
		// Where one row is a record or null, more are.
		const singly = 64
		for _, v := range s[:min(len(s), singly)] {
			if v < low {
				low = v
			}
			if v > high {
				high = v
			}
		}
		if len(s) <= singly {
			return low, high
		}
		s = SkipNulls(SkipWithin(s[singly:], low, high))
	}
}

// OneIf compiles without a branch, for conditions that a processor cannot foresee.
func OneIf(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
