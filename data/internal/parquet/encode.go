package parquet

import (
	"encoding/binary"
	"math"
	"slices"
	"sync"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/klauspost/compress/s2"

	"github.com/etd-explorer/etd/data"
)

// Chunk is an encoded column of one row group. It can be appended to any
// number of files, from several goroutines.
type Chunk struct {
	kind  Kind
	rows  int
	bytes []byte
	chunkMeta
	isRecycled bool
}

// Rows is the number of rows.
func (c *Chunk) Rows() int { return c.rows }

// Falses counts the rows of a Bool chunk that are false.
func (c *Chunk) Falses() int { return c.falses }

// chunkMeta is what a footer says of a chunk.
type chunkMeta struct {
	values         int64
	rawSize        int64
	dictionarySize int64 // bytes before the first data page
	nulls          int64 // -1 if unknown
	falses         int
	low, high      uint64
	codec          compress.Compression
	encodings      encodingSet
	bounded        bool // low and high are the least and greatest cell
}

// encodingSet has a bit for each encoding. Those that are newer than we know share the highest.
type encodingSet uint16

func encodingsOf(encodings ...spec.Encoding) (set encodingSet) {
	for _, e := range encodings {
		set |= 1 << min(uint(e), 15)
	}
	return set
}

// encoder holds the buffers for writing one chunk at a time.
type encoder struct {
	present    bitmap
	booleans   bitmap
	dense      []uint64
	dictionary dictionary
	page       []byte
	compressed []byte
	out        []byte
	meta       chunkMeta
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

// encodeWith runs write, which adds pages, and returns the chunk.
func encodeWith(kind Kind, rows int, write func(e *encoder)) *Chunk {
	e := encoders.Get().(*encoder)
	defer encoders.Put(e)
	e.out = e.out[:0]
	e.page = e.page[:0]
	e.meta = chunkMeta{values: int64(rows), codec: compress.Codecs.Snappy}
	e.meta.encodings = encodingsOf(spec.Encodings.RLE) // of the levels
	write(e)
	return &Chunk{kind: kind, rows: rows, bytes: append(roomFor(len(e.out)), e.out...), chunkMeta: e.meta}
}

// Encode encodes a column, with a dictionary if its values repeat.
func Encode(c *Column) *Chunk { return encode(c, true) }

// EncodeCumulative encodes a series that seldom returns to an earlier value,
// on which a dictionary would be wasted.
func EncodeCumulative(values []float64) *Chunk { return encode(Floats(values), false) }

// EncodeNamed is Encode or EncodeCumulative, whichever suits a column's name.
func EncodeNamed(name string, c *Column) *Chunk {
	return encode(c, name != data.ReadingDate && data.Describe(name).Role != data.RoleReading)
}

func encode(c *Column, tryDictionary bool) *Chunk {
	return encodeWith(c.Kind, c.Len(), func(e *encoder) { e.addValues(c, e.dropNulls(c), tryDictionary) })
}

// addValues adds all pages of a chunk. The values are those of the rows in e.present, and c has their kind and words.
func (e *encoder) addValues(c *Column, values []uint64, tryDictionary bool) {
	rows := int(e.meta.values)
	if c.Kind == Bool {
		e.booleans = bitmap{words: packBits(e.booleans.words, values), len: len(values)}
		e.addBits(&e.booleans)
		return
	}
	e.meta.nulls = int64(rows - len(values))
	e.page = appendLevels(e.page, &e.present)
	encoding := spec.Encodings.Plain
	switch {
	case len(values) == 0:
	case c.Kind == Date:
		for _, cell := range view[int64](values) {
			e.page = binary.LittleEndian.AppendUint32(e.page, uint32(cell/int64(data.Day)))
		}
	case c.Kind.hasWords():
		e.dictionary.build(values, len(values))
		encoding = e.useDictionary(plainWords(c.words, e.dictionary.values), c.Kind)
	case tryDictionary && e.dictionary.build(values, maxDistinct(len(values))):
		e.meta.setBounds(c.Kind, e.dictionary.values)
		encoding = e.useDictionary(view[byte](e.dictionary.values), c.Kind)
	case c.Kind == Time:
		e.meta.setBounds(Time, values)
		e.addStampPage(rows, values)
		return
	default:
		e.meta.setBounds(c.Kind, values)
		e.page = append(e.page, view[byte](values)...)
	}
	e.addPage(dataPage, rows, encoding, e.page)
}

// maxDistinct is where a dictionary with its indices stops being smaller than plain values.
func maxDistinct(values int) int { return values/2 + 1 }

// EncodeConstant encodes one Int value, or a null of any kind, for a number of rows.
func EncodeConstant(kind Kind, value int64, rows int) *Chunk {
	return encodeWith(kind, rows, func(e *encoder) {
		if value == NullInt {
			e.meta.nulls = int64(rows)
			e.addPage(dataPage, rows, spec.Encodings.Plain, appendSameLevels(e.page, 0, rows))
			return
		}
		cell := []uint64{uint64(value)}
		e.meta.setBounds(kind, cell)
		e.addPage(dictionaryPage, 1, spec.Encodings.Plain, view[byte](cell))
		const indexBits = 1
		e.page = appendSameLevels(e.page, 1, rows)
		e.page = append(e.page, indexBits)
		e.addPage(dataPage, rows, spec.Encodings.RLEDict, appendRepeat(e.page, rows, 0, indexBits))
	})
}

// EncodeGrid encodes a grid's stamps.
func EncodeGrid(g data.Grid) *Chunk {
	return encodeWith(Time, g.Len, func(e *encoder) {
		e.meta.setBounds(Time, []uint64{uint64(g.Start), uint64(g.Last())})
		e.page = appendSameLevels(e.page, 1, g.Len)
		e.dense = data.Resize(e.dense, g.Len)
		for row := range e.dense {
			e.dense[row] = uint64(g.At(row))
		}
		e.addStampPage(g.Len, e.dense)
	})
}

// EncodeLists encodes a list of integers per row.
func EncodeLists[T ~int64](lists [][]T) *Chunk {
	return encodeWith(List, len(lists), func(e *encoder) {
		// Each element, and each empty list, has a slot with two one-bit
		// levels: whether it continues a list, and whether it holds a value.
		var continued, filled bitmap
		for _, list := range lists {
			continued.addRepeat(0, 1)
			continued.addRepeat(1, len(list)-1)
			filled.addRepeat(uint64(min(len(list), 1)), max(len(list), 1))
		}
		slots := filled.len
		e.page = appendLevels(e.page, &continued)
		e.page = appendLevels(e.page, &filled)
		e.page = append(e.page, view[byte](slices.Concat(lists...))...)
		e.meta.values = int64(slots)
		e.meta.nulls = -1
		e.addPage(dataPage, slots, spec.Encodings.Plain, e.page)
	})
}

// useDictionary adds the dictionary's page, and puts its indices in e.page.
func (e *encoder) useDictionary(plain []byte, kind Kind) spec.Encoding {
	e.page = e.dictionary.appendIndices(e.page)
	if !kind.hasWords() && !e.isWorthCompressing(e.page) {
		e.meta.codec = compress.Codecs.Uncompressed
	}
	e.addPage(dictionaryPage, len(e.dictionary.values), spec.Encodings.Plain, plain)
	return spec.Encodings.RLEDict
}

// isWorthCompressing goes by the middle of a page. Packed indices mostly shrink little, at a cost to each reader too.
func (e *encoder) isWorthCompressing(page []byte) bool {
	const sampleBytes = 2 << 10
	if len(page) <= sampleBytes {
		return true
	}
	sample := page[(len(page)-sampleBytes)/2:][:sampleBytes]
	return 2*len(e.compress(sample)) < sampleBytes
}

// compress returns bytes that hold until the next call.
func (e *encoder) compress(raw []byte) []byte {
	e.compressed = s2.EncodeSnappy(data.Resize(e.compressed, s2.MaxEncodedLen(len(raw))), raw)
	return e.compressed
}

func (e *encoder) addPage(kind, values int, encoding spec.Encoding, raw []byte) {
	body := raw
	if e.meta.codec == compress.Codecs.Snappy {
		body = e.compress(raw)
	}
	header := pageHeader{kind: kind, rawSize: len(raw), values: values, encoding: encoding}
	e.out = e.meta.appendPage(e.out, header, body)
}

// addStampPage adds a chunk's only page, whose levels are in e.page.
func (e *encoder) addStampPage(rows int, stamps []uint64) {
	levelBytes := len(e.page)
	e.page = append(e.page, view[byte](stamps)...)
	e.compressed = appendStampFrame(e.compressed[:0], e.page, levelBytes)
	e.meta.codec = compress.Codecs.Zstd
	header := pageHeader{kind: dataPage, rawSize: len(e.page), values: rows, encoding: spec.Encodings.Plain}
	e.out = e.meta.appendPage(e.out, header, e.compressed)
}

// setBounds records the least and the greatest of a numeric column's cells, ignoring nulls.
func (m *chunkMeta) setBounds(kind Kind, cells []uint64) {
	if kind != Float {
		low := int64(math.MaxInt64)
		high := int64(NullInt)
		for _, v := range view[int64](cells) {
			if v != NullInt {
				low = min(low, v)
				high = max(high, v)
			}
		}
		m.low = uint64(low)
		m.high = uint64(high)
		m.bounded = low <= high
		return
	}
	low, high := data.Extremes(view[float64](cells))
	// Parquet asks for -0 as a lower bound and +0 as an upper one.
	if low == 0 {
		low = math.Copysign(0, -1)
	}
	if high == 0 {
		high = 0
	}
	m.low = math.Float64bits(low)
	m.high = math.Float64bits(high)
	m.bounded = !data.IsNull(low)
}

// packBits returns cells of 0 and 1 as bits, in the memory of words.
func packBits(words, cells []uint64) []uint64 {
	words = data.Resize(words, (len(cells)+63)/64)
	for i := range words {
		var word uint64
		for bit, cell := range cells[64*i : min(64*i+64, len(cells))] {
			word |= (cell & 1) << (bit & 63)
		}
		words[i] = word
	}
	return words
}

func plainWords(words []string, cells []uint64) (plain []byte) {
	for _, cell := range cells {
		plain = binary.LittleEndian.AppendUint32(plain, uint32(len(words[cell])))
		plain = append(plain, words[cell]...)
	}
	return plain
}

// extend lengthens s by n elements of unspecified value.
func extend[T any](s []T, n int) []T { return slices.Grow(s, n)[:len(s)+n] }
