package parquet

import (
	"math"

	spec "github.com/apache/arrow/go/v17/parquet"

	"github.com/etd-explorer/etd/data"
)

// EncodeWithTail encodes a series, and the same without its first row, for little more than the work of one.
// The first row gets a page of its own, and the two chunks share the dictionary and the page of the other rows.
func EncodeWithTail(values []float64) (whole, tail *Chunk) {
	rest := Floats(values[1:])
	var firstPage []byte
	tail = encodeWith(Float, rest.Len(), func(e *encoder) {
		cells := e.dropNulls(rest)
		if data.IsNull(values[0]) || len(cells) == 0 || !e.dictionary.build(cells, maxDistinct(len(cells))) {
			e.addValues(rest, cells, false)
			return
		}
		e.meta.nulls = int64(rest.Len() - len(cells))
		e.meta.setBounds(Float, e.dictionary.values)
		first := e.dictionary.add(math.Float64bits(values[0]))
		width := e.dictionary.indexBits()
		firstPage = append(appendSameLevels(nil, 1, 1), byte(width))
		firstPage = appendRepeat(firstPage, 1, first, width)

		e.page = appendLevels(e.page, &e.present)
		encoding := e.useDictionary(view[byte](e.dictionary.values), Float)
		e.addPage(dataPage, rest.Len(), encoding, e.page)
	})
	if firstPage == nil {
		return encode(Floats(values), false), tail
	}

	whole = encodeWith(Float, len(values), func(e *encoder) {
		e.meta = tail.chunkMeta
		e.meta.values++
		e.meta.setBounds(Float, []uint64{math.Float64bits(values[0]), tail.low, tail.high})
		e.out = append(e.out, tail.bytes[:tail.dictionarySize]...)
		e.addPage(dataPage, 1, spec.Encodings.RLEDict, firstPage)
		e.out = append(e.out, tail.bytes[tail.dictionarySize:]...)
	})
	return whole, tail
}
