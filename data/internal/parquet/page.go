package parquet

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/thrift/lib/go/thrift"

	"github.com/etd-explorer/etd/data"
)

// Values from parquet.thrift.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3

	lz4Raw          compress.Compression = 7
	byteStreamSplit spec.Encoding        = 9
)

// The fields of a PageHeader in parquet.thrift.
const (
	kindField             = 1
	rawSizeField          = 2
	sizeField             = 3
	checksumField         = 4
	dataHeaderField       = 5
	dictionaryHeaderField = 7
)

// The fields of the header inside it, which depend on the kind of page.
const (
	valuesField        = 1
	encodingField      = 2
	levelEncodingField = 3

	encodingFieldV2       = 4
	definitionSizeFieldV2 = 5
	repetitionSizeFieldV2 = 6
	compressedFieldV2     = 7
)

// lengthBytes is the size of the length before a page's levels, and before a plain text.
const lengthBytes = 4

// maxPageBytes is well above the 100 MB that DuckDB allows itself.
const maxPageBytes = 256 << 20

// pageHeader is Parquet's PageHeader. Arrow's page reader and writer ignore its checksum.
type pageHeader struct {
	kind          int
	rawSize, size int
	checksum      uint32
	hasChecksum   bool
	values        int
	encoding      spec.Encoding
	levelEncoding spec.Encoding
	// In version 2 the levels come first and are never compressed. Some writers give flat columns repetition levels.
	levelSize, repetitionSize int
	compressed                bool
}

// thriftFields holds a struct's integer and boolean fields by id.
type thriftFields [9]optionalInt

type optionalInt struct {
	value int
	set   bool
}

// parsePageHeader returns the header at the start of b and its length.
func parsePageHeader(b []byte) (pageHeader, int, error) {
	buffer := bytes.NewBuffer(b)
	var outer, inner thriftFields
	in := structReader{in: compactProtocol(buffer)}
	outer.read(&in, &inner)
	if in.err != nil {
		return pageHeader{}, 0, damaged("a page header cannot be read")
	}
	h := pageHeader{
		kind:          outer[kindField].value,
		rawSize:       outer[rawSizeField].value,
		size:          outer[sizeField].value,
		checksum:      uint32(outer[checksumField].value),
		hasChecksum:   outer[checksumField].set,
		values:        inner[valuesField].value,
		encoding:      spec.Encoding(inner[encodingField].value),
		levelEncoding: spec.Encoding(inner[levelEncodingField].value),
		compressed:    true,
	}
	if h.kind == dataPageV2 {
		h.encoding = spec.Encoding(inner[encodingFieldV2].value)
		h.levelEncoding = spec.Encodings.RLE
		h.repetitionSize = inner[repetitionSizeFieldV2].value
		h.levelSize = h.repetitionSize + inner[definitionSizeFieldV2].value
		h.compressed = !inner[compressedFieldV2].set || inner[compressedFieldV2].value != 0
	}

	definitionSize := h.levelSize - h.repetitionSize
	if min(h.size, h.rawSize, h.values, h.repetitionSize, definitionSize) < 0 || h.levelSize > min(h.size, h.rawSize) {
		return pageHeader{}, 0, damaged("a page header gives impossible sizes")
	}
	if h.rawSize > maxPageBytes {
		return pageHeader{}, 0, fmt.Errorf("a page is over the limit of %d MiB; save the file in smaller row groups",
			maxPageBytes>>20)
	}
	return h, len(b) - buffer.Len(), nil
}

// read takes one struct, and puts the struct that is nested in it in nested.
func (fields *thriftFields) read(in *structReader, nested *thriftFields) {
	for field := in.first(); field.kind != thrift.STOP; field = in.next() {
		isKnown := field.id >= 0 && int(field.id) < len(fields)
		switch {
		case isKnown && field.kind == thrift.I32:
			fields[field.id] = optionalInt{value: int(in.int32()), set: true}
		case isKnown && field.kind == thrift.BOOL:
			fields[field.id] = optionalInt{value: data.OneIf(in.boolean()), set: true}
		case isKnown && field.kind == thrift.STRUCT && nested != nil:
			nested.read(in, nil)
		default:
			in.skip(field)
		}
	}
}

// appendPage appends a version 1 data page or a dictionary page to a chunk's
// bytes, with its checksum, and counts it in.
func (m *chunkMeta) appendPage(dst []byte, h pageHeader, body []byte) []byte {
	if !h.hasChecksum {
		h.checksum = crc32.ChecksumIEEE(body)
	}
	ctx := context.Background()
	buffer := bytes.NewBuffer(dst)
	out := compactProtocol(buffer)
	// Writes to a memory buffer cannot fail.
	begin := func(values ...int) {
		_ = out.WriteStructBegin(ctx, "")
		for i, v := range values {
			_ = out.WriteFieldBegin(ctx, "", thrift.I32, int16(i+1))
			_ = out.WriteI32(ctx, int32(v))
		}
	}
	begin(h.kind, h.rawSize, len(body), int(h.checksum))
	if h.kind == dataPage {
		levels := int(spec.Encodings.RLE)
		_ = out.WriteFieldBegin(ctx, "", thrift.STRUCT, dataHeaderField)
		begin(h.values, int(h.encoding), levels, levels)
	} else {
		_ = out.WriteFieldBegin(ctx, "", thrift.STRUCT, dictionaryHeaderField)
		begin(h.values, int(h.encoding))
	}
	for range 2 { // the inner header, and then the page's
		_ = out.WriteFieldStop(ctx)
		_ = out.WriteStructEnd(ctx)
	}
	m.rawSize += int64(buffer.Len() - len(dst) + h.rawSize)
	m.encodings |= encodingsOf(h.encoding)
	if h.kind == dictionaryPage {
		m.dictionarySize = int64(buffer.Len() + len(body))
	}
	return append(buffer.Bytes(), body...)
}

func (h *pageHeader) verify(body []byte) error {
	if h.hasChecksum && crc32.ChecksumIEEE(body) != h.checksum {
		return damaged("a page does not match its checksum")
	}
	return nil
}
