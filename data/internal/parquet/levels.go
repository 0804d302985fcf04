package parquet

import (
	"encoding/binary"

	"github.com/etd-explorer/etd/data"
)

// A page stores only the values of its rows. Its definition levels, a bit per row, say which rows have one.

// decodeLevels appends the levels of some of a page's rows. It counts the values before those, and of all rows.
func decodeLevels(present *bitmap, b []byte, rows int, want span) (before, all int, err error) {
	for row := 0; row < rows; {
		run, rest, err := nextRun(b, 1)
		if err != nil {
			return 0, 0, err
		}
		if run.value > 1 {
			return 0, 0, damaged("a page has an impossible null marker")
		}
		n := min(run.count, rows-row)
		wanted := span{min(max(want.from-row, 0), n), min(max(want.to-row, 0), n)}
		present.addRun(run, wanted)
		before += run.ones(wanted.from)
		all += run.ones(n)
		b = rest
		row += n
	}
	return before, all, nil
}

// appendLevels appends those of a version 1 page: as runs while nulls come in stretches,
// and as bits once they are scattered.
func appendLevels(dst []byte, present *bitmap) []byte {
	const rowsPerStretch = 32 // A stretch and its gap take about four bytes as runs, as do this many bits.
	start := len(dst)
	dst = extend(dst, lengthBytes)
	if present.stretches() <= present.len/rowsPerStretch+1 {
		for row := 0; row < present.len; {
			bit, count := present.repeatAt(row)
			dst = appendRepeat(dst, count, uint32(bit), 1)
			row += count
		}
	} else {
		dst = binary.AppendUvarint(dst, uint64(len(present.bytes()))<<1|1)
		dst = append(dst, present.bytes()...)
	}
	binary.LittleEndian.PutUint32(dst[start:], uint32(len(dst)-start-lengthBytes))
	return dst
}

// appendSameLevels is appendLevels for rows that all have a value (1), or none (0).
func appendSameLevels(dst []byte, bit uint32, rows int) []byte {
	var run []byte
	if rows > 0 {
		run = appendRepeat(nil, rows, bit, 1)
	}
	return append(binary.LittleEndian.AppendUint32(dst, uint32(len(run))), run...)
}

// dropNulls sets e.present and returns the cells of those rows.
func (e *encoder) dropNulls(c *Column) []uint64 {
	if c.leading(0, false) == c.Len() {
		e.present.setAll(1, c.Len())
		return c.cells
	}
	e.present.reset()
	dense := data.Resize(e.dense, c.Len())[:0]
	for row := 0; row < c.Len(); row = e.present.len {
		if n := c.leading(row, false); n >= wordBits {
			e.present.addRepeat(1, n)
			dense = append(dense, c.cells[row:row+n]...)
		} else if n := c.leading(row, true); n > 0 {
			e.present.addRepeat(0, n)
		} else {
			dense = e.gather(dense, c, span{row, min(row+wordBits, c.Len())})
		}
	}
	e.dense = dense
	return dense
}

// gather is dropNulls for a word's worth of rows. Dense has room for them all.
func (e *encoder) gather(dense []uint64, c *Column, rows span) []uint64 {
	// Each cell is written, and kept only if it is a value. Which are cannot be foreseen, so a branch would be slow.
	count := len(dense)
	dense = dense[:cap(dense)]
	var word uint64
	for i, cell := range c.cells[rows.from:rows.to] {
		isValue := data.OneIf(!c.IsNull(rows.from + i))
		dense[count] = cell
		count += isValue
		word |= uint64(isValue) << (i & (wordBits - 1))
	}
	e.present.add(word, rows.len())
	return dense[:count]
}

// leading counts the rows from one on that are all null, or all not null.
func (c *Column) leading(from int, null bool) int {
	if c.Kind == Float {
		values := c.Floats()[from:]
		if null {
			return len(values) - len(data.SkipNulls(values))
		}
		return len(values) - len(data.SkipValues(values))
	}
	for i, cell := range c.Ints()[from:] {
		if (cell == NullInt) != null {
			return i
		}
	}
	return c.Len() - from
}
