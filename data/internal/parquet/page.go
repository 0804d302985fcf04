package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"sync"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
	"github.com/apache/thrift/lib/go/thrift"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	"github.com/pierrec/lz4/v4"
)

// Values from parquet.thrift.
const (
	dataPage       = 0
	dictionaryPage = 2
	dataPageV2     = 3

	lz4Raw          compress.Compression = 7
	byteStreamSplit spec.Encoding        = 9
)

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
type thriftFields [9]struct {
	value int
	set   bool
}

// parsePageHeader returns the header at the start of b and its length.
func parsePageHeader(b []byte) (pageHeader, int, error) {
	buffer := bytes.NewBuffer(b)
	var outer, inner thriftFields
	if err := readFields(compactProtocol(buffer), &outer, &inner); err != nil {
		return pageHeader{}, 0, damaged("a page header cannot be read")
	}
	h := pageHeader{
		kind: outer[1].value, rawSize: outer[2].value, size: outer[3].value,
		checksum: uint32(outer[4].value), hasChecksum: outer[4].set,
		values: inner[1].value, encoding: spec.Encoding(inner[2].value), levelEncoding: spec.Encoding(inner[3].value),
		compressed: true,
	}
	if h.kind == dataPageV2 {
		h.encoding = spec.Encoding(inner[4].value)
		h.levelEncoding = spec.Encodings.RLE
		h.repetitionSize = inner[6].value
		h.levelSize = h.repetitionSize + inner[5].value
		h.compressed = !inner[7].set || inner[7].value != 0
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

// readFields reads one struct into fields, and the struct nested in it into nested.
func readFields(in *thrift.TCompactProtocol, fields, nested *thriftFields) error {
	ctx := context.Background()
	if _, err := in.ReadStructBegin(ctx); err != nil {
		return err
	}
	for {
		_, kind, id, err := in.ReadFieldBegin(ctx)
		if err != nil {
			return err
		}
		switch known := id >= 0 && int(id) < len(fields); {
		case kind == thrift.STOP:
			return in.ReadStructEnd(ctx)
		case known && kind == thrift.I32:
			var v int32
			v, err = in.ReadI32(ctx)
			fields[id].value = int(v)
			fields[id].set = true
		case known && kind == thrift.BOOL:
			var v bool
			if v, err = in.ReadBool(ctx); v {
				fields[id].value = 1
			}
			fields[id].set = true
		case known && kind == thrift.STRUCT && nested != nil:
			err = readFields(in, nested, nil)
		default:
			err = in.Skip(ctx, kind)
		}
		if err != nil {
			return err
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
	if rle := int(spec.Encodings.RLE); h.kind == dataPage {
		_ = out.WriteFieldBegin(ctx, "", thrift.STRUCT, 5)
		begin(h.values, int(h.encoding), rle, rle)
	} else {
		_ = out.WriteFieldBegin(ctx, "", thrift.STRUCT, 7)
		begin(h.values, int(h.encoding))
	}
	for range 2 {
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

var zstdDecoder = sync.OnceValues(func() (*zstd.Decoder, error) {
	return zstd.NewReader(nil, zstd.WithDecodeAllCapLimit(true), zstd.WithDecoderConcurrency(0))
})

// decompress fills dst exactly, whatever length src claims for itself.
func decompress(codec compress.Compression, dst, src []byte) error {
	var n int
	var err error
	switch codec {
	case compress.Codecs.Snappy:
		if n, err = s2.DecodedLen(src); err == nil && n == len(dst) {
			_, err = s2.Decode(dst, src)
		}
	case compress.Codecs.Zstd:
		var decoder *zstd.Decoder
		if decoder, err = zstdDecoder(); err == nil {
			var out []byte
			out, err = decoder.DecodeAll(src, dst[:0])
			n = len(out)
		}
	case lz4Raw:
		n, err = lz4.UncompressBlock(src, dst)
	case compress.Codecs.Lz4:
		// Writers disagree on what this codec is, which is why the format replaced it.
		if n, err = uncompressHadoopLZ4(dst, src); err != nil || n != len(dst) {
			n, err = lz4.UncompressBlock(src, dst)
		}
	default:
		stream, unknown := compress.GetCodec(codec)
		if unknown != nil {
			return unknown
		}
		n, err = readStream(stream, dst, src)
	}
	if err != nil || n != len(dst) {
		return damaged("a page cannot be decompressed")
	}
	return nil
}

// uncompressHadoopLZ4 reads frames. Each has its uncompressed size, and then blocks that start with their own size.
func uncompressHadoopLZ4(dst, src []byte) (int, error) {
	const sizeBytes = 4
	done := 0
	frameEnd := 0
	for len(src) >= sizeBytes {
		size := int(binary.BigEndian.Uint32(src))
		src = src[sizeBytes:]
		if done == frameEnd {
			frameEnd += size
			continue
		}
		if size > len(src) || frameEnd > len(dst) {
			return 0, ErrDamaged
		}
		n, err := lz4.UncompressBlock(src[:size], dst[done:frameEnd])
		if err != nil {
			return 0, err
		}
		done += n
		src = src[size:]
	}
	return done, nil
}

func readStream(codec compress.Codec, dst, src []byte) (n int, err error) {
	defer func() {
		// Arrow's gzip codec panics on a bad header.
		if recover() != nil {
			err = ErrDamaged
		}
	}()
	stream := codec.NewReader(bytes.NewReader(src))
	n, err = io.ReadFull(stream, dst)
	// The stream's own checksum is tested on reaching its end.
	_, tail := io.CopyN(io.Discard, stream, 1)
	if !errors.Is(tail, io.EOF) {
		return n, ErrDamaged
	}
	return n, errors.Join(err, stream.Close())
}
