package analog

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// sorter puts rows in the order of a value, in single precision. Equal ones keep the order that they had.
type sorter struct{ keys, spare []uint64 }

func (s *sorter) sort(rows []int, values []float64) {
	// Sorting plain numbers is several times faster: the value goes in the high half, and the place in the low.
	s.keys = data.Resize(s.keys, len(rows))
	for place, row := range rows {
		bits := math.Float32bits(float32(values[row]))
		bits ^= uint32(int32(bits)>>31) | 1<<31 // now they order as the floats do
		s.keys[place] = uint64(bits)<<32 | uint64(place)
	}
	const fewestForRadix = 64
	if len(rows) < fewestForRadix {
		slices.Sort(s.keys)
	} else {
		s.sortByHighHalf()
	}

	for place, key := range s.keys {
		s.keys[place] = uint64(rows[uint32(key)])
	}
	for place, row := range s.keys {
		rows[place] = int(row)
	}
}

// sortByHighHalf is a radix sort, which for a week's rows takes under half the time of comparing them.
func (s *sorter) sortByHighHalf() {
	var next [4][256]int32 // for each byte and its value: first how many keys have that, and then where they go
	for _, key := range s.keys {
		next[0][uint8(key>>32)]++
		next[1][uint8(key>>40)]++
		next[2][uint8(key>>48)]++
		next[3][uint8(key>>56)]++
	}
	for digit := range next {
		places := &next[digit]
		place := int32(0)
		for value, count := range places {
			places[value] = place
			place += count
		}
		sorted := data.Resize(s.spare, len(s.keys))
		shift := (32 + 8*digit) & 63
		for _, key := range s.keys {
			value := uint8(key >> shift)
			sorted[places[value]] = key
			places[value]++
		}
		s.spare = s.keys
		s.keys = sorted
	}
}
