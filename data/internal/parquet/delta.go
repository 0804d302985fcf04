package parquet

import "encoding/binary"

// Parquet's DELTA_BINARY_PACKED stores a first value, then blocks of
// differences. Each block has a least difference and miniblocks of packed
// amounts above it.

// varints reads numbers off b, and remembers whether it ran out.
type varints struct {
	b   []byte
	bad bool
}

func (v *varints) unsigned() uint64 {
	value, n := binary.Uvarint(v.b)
	v.b = v.b[max(n, 0):]
	v.bad = v.bad || n <= 0
	return value
}

func (v *varints) signed() uint64 {
	zigzag := v.unsigned()
	return zigzag>>1 ^ -(zigzag & 1)
}

func (v *varints) bytes(n int) []byte {
	v.bad = v.bad || n > len(v.b)
	if v.bad {
		return nil
	}
	taken := v.b[:n]
	v.b = v.b[n:]
	return taken
}

// decodeDeltas reads count values, keeps those after the first skip that fit
// in out, and returns the bytes that follow.
func decodeDeltas(out []uint64, b []byte, count, skip int) ([]byte, error) {
	in := varints{b: b}
	blockSize := in.unsigned()
	miniblocks := in.unsigned()
	total := in.unsigned()
	value := in.signed()
	const largestBlock = 1 << 20 // values; writers use 128 to 1,024
	soundBlocks := miniblocks > 0 && blockSize > 0 && blockSize <= largestBlock && blockSize%miniblocks == 0
	if in.bad || total != uint64(count) || !soundBlocks {
		return nil, errShortPage
	}
	size := int(blockSize / miniblocks)
	if skip == 0 && len(out) > 0 {
		out[0] = value
	}
	for done := 1; done < count; {
		least := in.signed()
		widths := in.bytes(int(miniblocks))
		for _, width := range widths {
			if done == count {
				break
			}
			packed := in.bytes(size * int(width) / 8)
			if in.bad || width > 64 {
				return nil, errShortPage
			}
			for i := range min(size, count-done) {
				value += least
				if width > 0 {
					value += packedValue(packed, i, uint(width))
				}
				if at := uint(done - skip); at < uint(len(out)) {
					out[at] = value
				}
				done++
			}
		}
		if in.bad {
			return nil, errShortPage
		}
	}
	return in.b, nil
}

func packedValue(packed []byte, i int, width uint) uint64 {
	bit := uint(i) * width
	window := packed[bit>>3 : bit>>3+9] // may reach into the slack
	value := binary.LittleEndian.Uint64(window)>>(bit&7) | uint64(window[8])<<(64-bit&7)
	return value & (1<<width - 1)
}
