package parquet

import (
	"encoding/binary"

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
