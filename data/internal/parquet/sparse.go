package parquet

import (
	"math/bits"

	spec "github.com/apache/arrow/go/v17/parquet"
)

// Sparse collects the few rows of an Int column that are not null. Its time does not grow with the other rows.
type Sparse struct {
	present []span
	cells   []uint64
}

// Reset makes all rows null, and keeps the memory.
func (s *Sparse) Reset() {
	s.present = s.present[:0]
	s.cells = s.cells[:0]
}

// Set takes rows in ascending order.
func (s *Sparse) Set(row int, value int64) {
	s.present = addSpan(s.present, row, row+1)
	s.cells = append(s.cells, uint64(value))
}

// Encode encodes the column, which has a number of rows.
func (s *Sparse) Encode(rows int) *Chunk {
	return encodeWith(Int, rows, func(e *encoder) {
		e.present = append(e.present[:0], s.present...)
		e.addValues(&Column{Kind: Int}, s.cells, true)
	})
}

// EncodeBits encodes a Bool column without nulls, from words such as [GridReader.ReadBits] gives.
func EncodeBits(words []uint64, rows int) *Chunk {
	return encodeWith(Bool, rows, func(e *encoder) {
		e.present = append(e.present[:0], span{0, rows})
		e.addBits(words, rows)
	})
}

// addBits adds a Bool chunk's only page. The bits are those of the rows in e.present.
func (e *encoder) addBits(words []uint64, count int) {
	rows := int(e.meta.values)
	e.meta.nulls = int64(rows - count)
	e.meta.falses = count
	for _, word := range words {
		e.meta.falses -= bits.OnesCount64(word)
	}
	e.page = appendLevels(e.page, e.present, rows)
	e.page = append(e.page, view[byte](words)[:(count+7)/8]...)
	e.addPage(dataPage, rows, spec.Encodings.Plain, e.page)
}
