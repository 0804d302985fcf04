package parquet

import spec "github.com/apache/arrow/go/v17/parquet"

// EncodeSparse encodes an Int column from a bit per row, which is set if that has a value, and those values.
func EncodeSparse(present []uint64, values []int64, rows int) *Chunk {
	return encodeWith(Int, rows, func(e *encoder) {
		e.present = bitmap{words: append(e.present.words[:0], present...), len: rows}
		e.addValues(&Column{Kind: Int}, view[uint64](values), true)
	})
}

// EncodeBits encodes a Bool column without nulls, from words such as [GridReader.ReadBits] gives.
func EncodeBits(words []uint64, rows int) *Chunk {
	return encodeWith(Bool, rows, func(e *encoder) {
		e.present.setAll(1, rows)
		e.addBits(&bitmap{words: words, len: rows})
	})
}

// addBits adds a Bool chunk's only page. The values are those of the rows in e.present.
func (e *encoder) addBits(values *bitmap) {
	e.meta.nulls = int64(e.present.len - values.len)
	e.meta.falses = values.len - values.ones()
	e.page = appendLevels(e.page, &e.present)
	e.page = append(e.page, values.bytes()...)
	e.addPage(dataPage, e.present.len, spec.Encodings.Plain, e.page)
}
