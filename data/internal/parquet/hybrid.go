package parquet

import (
	"encoding/binary"
	"math/bits"

	"github.com/etd-explorer/etd/data"
)

// Parquet's RLE/bit-packing hybrid carries definition levels, dictionary
// indices and booleans as runs: one repeated value, or packed groups of eight.
// A run's header has its number of repeats or groups, and below that a bit which is set if it is packed.

// slack is the spare capacity behind every page buffer, which lets a packed
// value be read with one 8-byte load.
const slack = 16

var errShortPage = damaged("a page holds fewer values than its header says")

type hybridRun struct {
	count  int
	value  uint64 // when packed is nil
	packed []byte
}

// nextRun cuts the first run off b. The run's count is never zero.
func nextRun(b []byte, width int) (hybridRun, []byte, error) {
	header, n := binary.Uvarint(b)
	if n <= 0 || header>>1 == 0 || header > 1<<32 {
		return hybridRun{}, nil, errShortPage
	}
	b = b[n:]
	count := int(header >> 1)
	if header&1 == 0 {
		size := (width + 7) / 8
		if len(b) < size {
			return hybridRun{}, nil, errShortPage
		}
		var value [8]byte
		copy(value[:], b[:size])
		return hybridRun{count: count, value: binary.LittleEndian.Uint64(value[:])}, b[size:], nil
	}
	if width == 0 {
		return hybridRun{count: count * 8}, b, nil
	}
	// Some writers leave out the padding of the last group.
	size := min(count*width, len(b))
	if size*8 < width {
		return hybridRun{}, nil, errShortPage
	}
	return hybridRun{count: size * 8 / width, packed: b[:size]}, b[size:], nil
}

// decodeIndexed skips some values of the hybrid stream b, then looks the next ones up in dictionary.
func decodeIndexed(out []uint64, b []byte, width, skip int, dictionary []uint64) error {
	if width > 32 {
		return damaged("a page claims indices of %d bits", width)
	}
	for len(out) > 0 {
		run, rest, err := nextRun(b, width)
		if err != nil {
			return err
		}
		b = rest
		if run.count <= skip {
			skip -= run.count
			continue
		}
		n := min(run.count-skip, len(out))
		if !run.lookUp(out[:n], width, skip, dictionary) {
			return damaged("a page points outside its dictionary")
		}
		out = out[n:]
		skip = 0
	}
	return nil
}

// lookUp reports whether the dictionary has every index.
func (run hybridRun) lookUp(out []uint64, width, skip int, dictionary []uint64) bool {
	if run.packed == nil {
		if run.value >= uint64(len(dictionary)) {
			return false
		}
		data.Fill(out, dictionary[run.value])
		return true
	}
	packed := run.packed[:len(run.packed)+8]
	mask := uint64(1)<<width - 1
	bit := uint(skip * width)
	// One load holds four indices of the usual widths, also after the 7 bits that may come before them.
	const widestOfFour = (64 - 7) / 4
	size := uint64(len(dictionary))
	for w := uint(width) & 63; width <= widestOfFour && len(out) >= 4; out = out[4:] {
		at := bit >> 3
		word := binary.LittleEndian.Uint64(packed[at:at+8]) >> (bit & 7)
		first := word & mask
		second := word >> w & mask
		third := word >> w >> w & mask
		fourth := word >> w >> w >> w & mask
		if first >= size || second >= size || third >= size || fourth >= size {
			return false
		}
		out[0] = dictionary[first]
		out[1] = dictionary[second]
		out[2] = dictionary[third]
		out[3] = dictionary[fourth]
		bit += 4 * w
	}
	for i := range out {
		at := bit >> 3
		index := binary.LittleEndian.Uint64(packed[at:at+8]) >> (bit & 7) & mask
		if index >= size {
			return false
		}
		out[i] = dictionary[index]
		bit += uint(width)
	}
	return true
}

// span is the rows from, up to but not including, to.
type span struct{ from, to int }

func (s span) len() int { return s.to - s.from }

func addSpan(spans []span, from, to int) []span {
	if n := len(spans); n > 0 && spans[n-1].to == from {
		spans[n-1].to = to
		return spans
	}
	return append(spans, span{from, to})
}

// decodeLevels appends the stretches of a page's rows that are not null.
func decodeLevels(present []span, b []byte, rows int) ([]span, error) {
	for row := 0; row < rows; {
		run, rest, err := nextRun(b, 1)
		if err != nil {
			return nil, err
		}
		n := min(run.count, rows-row)
		switch {
		case run.packed != nil:
			present = addSetBits(present, run.packed, row, n)
		case run.value == 1:
			present = addSpan(present, row, row+n)
		case run.value != 0:
			return nil, damaged("a page has an impossible null marker")
		}
		b = rest
		row += n
	}
	return present, nil
}

// addSetBits appends the stretches of ones among the first n bits, which stand for the rows from first on.
func addSetBits(spans []span, packed []byte, first, n int) []span {
	for base := 0; base < n; base += 64 {
		for word := bitsFrom(packed, base, n); word != 0; {
			from := bits.TrailingZeros64(word)
			to := from + bits.TrailingZeros64(^(word >> from))
			spans = addSpan(spans, first+base+from, first+base+to)
			word &^= 1<<to - 1
		}
	}
	return spans
}

// bitsFrom returns up to 64 of the first n bits, from a multiple of eight on.
func bitsFrom(packed []byte, base, n int) uint64 {
	return binary.LittleEndian.Uint64(packed[base/8:base/8+8]) & (1<<min(n-base, 64) - 1)
}

func appendRepeat(dst []byte, count int, value uint32, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(count)<<1)
	return binary.LittleEndian.AppendUint32(dst, value)[:len(dst)+(width+7)/8]
}

// appendPacked appends whole groups of eight values as one run.
func appendPacked(dst []byte, values []uint32, width int) []byte {
	dst = binary.AppendUvarint(dst, uint64(len(values)/8)<<1|1)
	start := len(dst)
	size := len(values) / 8 * width
	dst = extend(dst, size+8)
	out := dst[start:]
	w := uint(width)
	// Two values at a time fit one store, since a dictionary never needs more than 28 bits.
	var pending uint64
	var used, at uint
	for ; len(values) >= 2; values = values[2:] {
		pending |= (uint64(values[0]) | uint64(values[1])<<(w&63)) << (used & 63)
		used += 2 * w
		binary.LittleEndian.PutUint64(out[at:at+8], pending)
		at += used >> 3
		pending >>= used &^ 7 & 63
		used &= 7
	}
	return dst[:start+size]
}

// appendLevels appends the definition levels of a version 1 page: as runs
// while nulls come in stretches, and as a bitmap once they are scattered.
func appendLevels(dst []byte, present []span, rows int) []byte {
	start := len(dst)
	dst = extend(dst, lengthBytes)
	const rowsPerStretch = 32 // A stretch and its gap take about four bytes as runs, as do this many bits.
	if len(present) <= rows/rowsPerStretch+1 {
		row := 0
		for _, s := range present {
			if s.from > row {
				dst = appendRepeat(dst, s.from-row, 0, 1)
			}
			dst = appendRepeat(dst, s.len(), 1, 1)
			row = s.to
		}
		if rows > row {
			dst = appendRepeat(dst, rows-row, 0, 1)
		}
	} else {
		size := (rows + 7) / 8
		dst = binary.AppendUvarint(dst, uint64(size)<<1|1)
		dst = extend(dst, size)
		bitmap := dst[len(dst)-size:]
		clear(bitmap)
		for _, s := range present {
			for row := s.from; row < s.to; row++ {
				bitmap[row>>3] |= 1 << (row & 7)
			}
		}
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-lengthBytes))
	return dst
}
