package parquet

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"math/big"

	"github.com/apache/arrow/go/v17/arrow/float16"
	spec "github.com/apache/arrow/go/v17/parquet"
)

// pageValues is the part of a page that holds its count non-null values, of
// which the wanted ones start after skip.
type pageValues struct {
	bytes       []byte
	encoding    spec.Encoding
	count, skip int
}

// Encodings with prefixes can unfold a few bytes into any amount of text.
const (
	maxTextBytes    = 256 << 20
	maxDecimalBytes = 32
)

var booleans = []uint64{0, 1}

// decodeValues fills out with cells of the column's kind.
func (d *decoder) decodeValues(out []uint64, page pageValues, l *leaf, column *Column) error {
	if len(out) == 0 {
		return nil
	}
	var err error
	switch {
	case page.encoding == spec.Encodings.RLEDict || page.encoding == spec.Encodings.PlainDict:
		if len(page.bytes) == 0 {
			return errShortPage
		}
		return decodeIndexed(out, page.bytes[1:], int(page.bytes[0]), page.skip, d.dictionary)
	case l.physical == spec.Types.Boolean:
		err = decodeBooleans(out, page)
	case l.isStoredAsBytes():
		err = decodeBytes(out, page, l, column)
	default:
		if err := d.decodeNumbers(out, page, l); err != nil {
			return err
		}
		if l.spelledFrom != Empty {
			l.spellNumbers(out, column)
		} else {
			err = l.normalise(out)
		}
	}
	if err != nil {
		return err
	}
	if l.Kind == Float && column.Kind == Float && !column.nonFinite {
		column.nonFinite = anyNonFinite(out)
	}
	column.widen(out, l.Kind)
	return nil
}

func (l *leaf) isStoredAsBytes() bool {
	types := &spec.Types
	return l.physical == types.ByteArray || l.physical == types.FixedLenByteArray || l.physical == types.Int96
}

func decodeBytes(out []uint64, page pageValues, l *leaf, column *Column) error {
	return eachByteArray(page, l, func(i int, value []byte) (err error) {
		if column.wordBytes > maxTextBytes || l.Kind == Float && len(value) > maxDecimalBytes {
			return errors.New("it is over the limit of 256 MiB of text in a home, or 32 bytes in a decimal")
		}
		if row := i - page.skip; row >= 0 && row < len(out) {
			out[row], err = l.cellOfBytes(value, column)
		}
		return err
	})
}

func anyNonFinite(cells []uint64) bool {
	const exponent = 0x7ff << 52 // All its bits are set in NaN and in infinity.
	for _, cell := range cells {
		if cell&exponent == exponent {
			return true
		}
	}
	return false
}

func unsupported(encoding spec.Encoding) error {
	return fmt.Errorf("etd does not read encoding %v for this type", encoding)
}

// eachBooleanRun visits a page of booleans as runs of at most its count in all.
func eachBooleanRun(page pageValues, visit func(hybridRun)) error {
	switch {
	case page.count == 0:
		return nil
	case page.encoding == spec.Encodings.Plain && len(page.bytes)*8 >= page.count:
		visit(hybridRun{count: page.count, packed: page.bytes})
		return nil
	case page.encoding == spec.Encodings.Plain || len(page.bytes) < lengthBytes:
		return errShortPage
	case page.encoding != spec.Encodings.RLE:
		return unsupported(page.encoding)
	}
	b := page.bytes[lengthBytes:]
	for left := page.count; left > 0; {
		run, rest, err := nextRun(b, 1)
		if err != nil || run.value > 1 {
			return errShortPage
		}
		run.count = min(run.count, left)
		visit(run)
		b = rest
		left -= run.count
	}
	return nil
}

func decodeBooleans(out []uint64, page pageValues) error {
	skip := page.skip
	return eachBooleanRun(page, func(run hybridRun) {
		if n := min(run.count-skip, len(out)); n > 0 {
			run.lookUp(out[:n], 1, skip, booleans)
			out = out[n:]
		}
		skip = max(skip-run.count, 0)
	})
}

// decodeNumbers leaves 4-byte values in the low half of their cells.
func (d *decoder) decodeNumbers(out []uint64, page pageValues, l *leaf) error {
	size := l.physical.ByteSize()
	switch page.encoding {
	case spec.Encodings.Plain:
		if len(page.bytes) < page.count*size {
			return errShortPage
		}
		wanted := page.bytes[page.skip*size:]
		if size == cellBytes {
			copy(view[byte](out), wanted)
		} else {
			for i := range out {
				out[i] = uint64(binary.LittleEndian.Uint32(wanted[4*i:]))
			}
		}
	case byteStreamSplit:
		if len(page.bytes) != page.count*size {
			return errShortPage
		}
		clear(out)
		for stream := range size {
			for i, b := range page.bytes[stream*page.count+page.skip:][:len(out)] {
				out[i] |= uint64(b) << (8 * stream)
			}
		}
	case spec.Encodings.DeltaBinaryPacked:
		_, err := decodeDeltas(out, page.bytes, page.count, page.skip)
		return err
	default:
		return unsupported(page.encoding)
	}
	return nil
}

// normalise turns numbers as stored into cells of the leaf's kind.
func (l *leaf) normalise(cells []uint64) error {
	switch {
	case l.physical == spec.Types.Float:
		for i, cell := range cells {
			cells[i] = math.Float64bits(float64(math.Float32frombits(uint32(cell))))
		}
	case l.physical == spec.Types.Int32 && l.unsigned:
		for i, cell := range cells {
			cells[i] = uint64(uint32(cell))
		}
	case l.physical == spec.Types.Int32:
		for i, cell := range cells {
			cells[i] = uint64(int32(cell))
		}
	case l.unsigned:
		for _, cell := range cells {
			if cell > math.MaxInt64 {
				return fmt.Errorf("%w: %d is too large for a signed 64-bit integer", errOversized, cell)
			}
		}
	}
	if l.divisor != 0 {
		for i, cell := range cells {
			cells[i] = math.Float64bits(float64(int64(cell)) / l.divisor)
		}
	}
	if tick := int64(l.tick); tick > 1 {
		furthest := math.MaxInt64 / tick
		for i, ticks := range view[int64](cells) {
			if ticks > furthest || ticks < -furthest {
				return errFarDate
			}
			cells[i] = uint64(ticks * tick)
		}
	}
	return nil
}

func (l *leaf) cellOfBytes(value []byte, column *Column) (uint64, error) {
	switch {
	case l.physical == spec.Types.Int96:
		return l.cellOfInt96(value, column)
	case l.Kind == Float && l.divisor == 0 && len(value) == 2:
		return math.Float64bits(float64(float16.FromLEBytes(value).Float32())), nil
	case l.Kind == Float:
		// A decimal, in big-endian two's complement.
		n := new(big.Int).SetBytes(value)
		if len(value) > 0 && value[0] >= 0x80 {
			n.Sub(n, new(big.Int).Lsh(big.NewInt(1), uint(8*len(value))))
		}
		unscaled, _ := n.Float64()
		return math.Float64bits(unscaled / l.divisor), nil
	case l.uuid && len(value) == 16:
		text := fmt.Appendf(nil, "%x-%x-%x-%x-%x", value[:4], value[4:6], value[6:8], value[8:10], value[10:])
		return column.addWord(text), nil
	default:
		return column.addWord(value), nil
	}
}

// joinStreams undoes BYTE_STREAM_SPLIT, which stores the first bytes of all values, then the second ones, and so on.
func joinStreams(streams []byte, count int) []byte {
	plain := make([]byte, len(streams))
	size := len(streams) / count
	for i, b := range streams {
		plain[i%count*size+i/count] = b
	}
	return plain
}

// eachByteArray visits all of a page's values. A value's memory is reused after the visit.
func eachByteArray(page pageValues, l *leaf, visit func(i int, value []byte) error) error {
	b := page.bytes
	var prefixes, lengths []uint64
	var err error
	switch {
	case page.encoding == spec.Encodings.Plain:
	case page.encoding == byteStreamSplit && l.physical == spec.Types.FixedLenByteArray:
		if len(b) != page.count*l.length {
			return errShortPage
		}
		b = joinStreams(b, page.count)
	case l.physical == spec.Types.Int96:
		return unsupported(page.encoding)
	case page.count > MaxTableRows:
		return fmt.Errorf("a page of %d texts is over the limit of %d", page.count, MaxTableRows)
	case page.encoding == spec.Encodings.DeltaByteArray:
		prefixes = make([]uint64, page.count)
		if b, err = decodeDeltas(prefixes, b, page.count, 0); err != nil {
			return err
		}
		fallthrough
	case page.encoding == spec.Encodings.DeltaLengthByteArray:
		lengths = make([]uint64, page.count)
		if b, err = decodeDeltas(lengths, b, page.count, 0); err != nil {
			return err
		}
	default:
		return unsupported(page.encoding)
	}
	var value []byte
	for i := range page.count {
		length := uint32(l.length)
		prefix := uint32(0)
		switch {
		case lengths != nil:
			length = uint32(lengths[i])
		case l.physical == spec.Types.Int96:
			length = uint32(spec.Int96SizeBytes)
		case l.physical == spec.Types.ByteArray:
			if len(b) < lengthBytes {
				return errShortPage
			}
			length = binary.LittleEndian.Uint32(b)
			b = b[lengthBytes:]
		}
		if prefixes != nil {
			prefix = uint32(prefixes[i])
		}
		if int(length) > len(b) || int(prefix) > len(value) {
			return errShortPage
		}
		value = append(value[:prefix], b[:length]...)
		b = b[length:]
		if err := visit(i, value); err != nil {
			return err
		}
	}
	return nil
}
