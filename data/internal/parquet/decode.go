package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"math/bits"
	"slices"
	"sync"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"

	"github.com/etd-explorer/etd/data"
)

// decoder holds the buffers for reading one chunk at a time.
type decoder struct {
	source     io.ReaderAt
	chunk      *storedChunk
	raw        []byte // the chunk's bytes from rawStart on
	rawStart   int64
	page       []byte
	dictionary []uint64
	present    bitmap
	picked     []uint64
	stamps     inflated
}

// inflated is a page before and after its decompression.
type inflated struct {
	codec      compress.Compression
	body, page []byte
}

var decoders = sync.Pool{New: func() any { return new(decoder) }}

func (d *decoder) start(source io.ReaderAt, chunk *storedChunk) {
	d.source = source
	d.chunk = chunk
	d.raw = d.raw[:0]
	d.dictionary = d.dictionary[:0]
}

// bytes returns up to n of the chunk's bytes from an offset in it.
func (d *decoder) bytes(at, n int64) ([]byte, error) {
	n = min(n, d.chunk.size-at)
	if at < d.rawStart || at+n > d.rawStart+int64(len(d.raw)) {
		d.raw = withSlack(d.raw, int(n))
		d.rawStart = at
		if _, err := d.source.ReadAt(d.raw, d.chunk.offset+at); err != nil {
			return nil, err
		}
	}
	return d.raw[at-d.rawStart:][:n], nil
}

func withSlack(buffer []byte, n int) []byte { return data.Resize(buffer, n+slack)[:n] }

const (
	// A chunk up to smallChunk bytes is read in one call. A larger one holds
	// many homes, so only its page headers are read to find one.
	smallChunk = 1 << 20
	// usualHeader is more bytes than a page's header has, unless it has statistics of long texts.
	usualHeader = 4 << 10
)

// eachPage visits the dictionary page and the data pages that hold some of the
// wanted rows. The visitor gets the wanted rows counted from the page's first.
func (d *decoder) eachPage(want span, visit func(h *pageHeader, body []byte, want span) error) error {
	if want.len() == int(d.chunk.values) && d.chunk.size <= maxPageBytes || d.chunk.size <= smallChunk {
		if _, err := d.bytes(0, d.chunk.size); err != nil {
			return err
		}
	}
	for at := int64(0); want.to > 0; {
		h, headerSize, err := d.header(at, usualHeader)
		if err != nil {
			h, headerSize, err = d.header(at, smallChunk)
		}
		if err != nil {
			return err
		}
		at += int64(headerSize)
		if int64(h.size) > d.chunk.size-at {
			return damaged("a page runs past the end of its column")
		}
		isData := h.kind == dataPage || h.kind == dataPageV2
		if isData && h.values > int(d.chunk.values) {
			return damaged("a page holds more values than its column")
		}
		if h.kind == dictionaryPage || isData && max(want.from, 0) < h.values {
			body, err := d.body(at, &h)
			if err != nil {
				return err
			}
			if err := visit(&h, body, span{max(want.from, 0), min(want.to, h.values)}); err != nil {
				return err
			}
		}
		at += int64(h.size)
		if isData {
			want = span{want.from - h.values, want.to - h.values}
		}
	}
	return nil
}

func (d *decoder) header(at, window int64) (pageHeader, int, error) {
	b, err := d.bytes(at, window)
	if err != nil {
		return pageHeader{}, 0, err
	}
	return parsePageHeader(b)
}

// body returns a page's bytes, after testing its checksum.
func (d *decoder) body(at int64, h *pageHeader) ([]byte, error) {
	body, err := d.bytes(at, int64(h.size))
	if err != nil {
		return nil, err
	}
	return body, h.verify(body)
}

// decode fills out, which is part of column, with the wanted rows of the chunk.
func (d *decoder) decode(out []uint64, want span, l *leaf, column *Column) error {
	whole := want.len() == int(d.chunk.values)
	nulls := 0
	err := d.eachPage(want, func(h *pageHeader, body []byte, want span) error {
		if h.kind == dictionaryPage {
			return d.decodeDictionary(h, body, l, column)
		}
		d.present.reset()
		page, err := d.openDataPage(h, body, l, want, &d.present)
		if err != nil {
			return err
		}
		nulls += h.values - page.count
		rows := out[:want.len()]
		out = out[want.len():]
		values := d.present.ones()
		if err := d.decodeValues(rows[:values], page, l, column); err != nil {
			return err
		}
		d.present.spread(rows, values, column.Kind.null())
		return nil
	})
	column.nulls += nulls
	if err == nil && whole {
		return d.checkNulls(nulls)
	}
	return err
}

func (d *decoder) checkNulls(nulls int) error {
	// Some writers give 0 where they did not count.
	if d.chunk.nulls > 0 && int64(nulls) != d.chunk.nulls {
		return damaged("the pages hold %d nulls and the footer says %d", nulls, d.chunk.nulls)
	}
	return nil
}

func (d *decoder) decodeDictionary(h *pageHeader, body []byte, l *leaf, column *Column) error {
	plain, err := d.inflate(body, h.rawSize, true)
	if err != nil {
		return err
	}
	// A boolean takes one bit.
	if h.values > 8*len(plain) {
		return errShortPage
	}
	d.dictionary = data.Resize(d.dictionary, h.values)
	page := pageValues{bytes: plain, encoding: spec.Encodings.Plain, count: h.values}
	return d.decodeValues(d.dictionary, page, l, column)
}

// openDataPage appends the levels of the wanted rows to present, and returns the page's values, still encoded.
func (d *decoder) openDataPage(h *pageHeader, body []byte, l *leaf, want span, present *bitmap) (pageValues, error) {
	levels := body[h.repetitionSize:h.levelSize]
	inflate := d.inflate
	if l.Kind == Time {
		inflate = d.inflateStamps
	}
	values, err := inflate(body[h.levelSize:], h.rawSize-h.levelSize, h.compressed)
	if err != nil {
		return pageValues{}, err
	}
	page := pageValues{bytes: values, encoding: h.encoding, count: h.values, skip: want.from}
	if !l.optional {
		present.addRepeat(1, want.len())
		return page, nil
	}
	if h.kind == dataPage {
		if levels, page.bytes, err = cutLevels(h, values); err != nil {
			return pageValues{}, err
		}
	}
	page.skip, page.count, err = decodeLevels(present, levels, h.values, want)
	return page, err
}

// cutLevels divides a version 1 page into its definition levels, as hybrid runs, and its values.
func cutLevels(h *pageHeader, page []byte) (levels, values []byte, err error) {
	switch h.levelEncoding {
	case spec.Encodings.RLE:
		if len(page) < lengthBytes || int(binary.LittleEndian.Uint32(page)) > len(page)-lengthBytes {
			return nil, nil, errShortPage
		}
		end := lengthBytes + binary.LittleEndian.Uint32(page)
		return page[lengthBytes:end], page[end:], nil
	case spec.Encodings.BitPacked:
		// This older form is one packed run without a header, and with the first row in the highest bit.
		size := (h.values + 7) / 8
		if size > len(page) {
			return nil, nil, errShortPage
		}
		levels = binary.AppendUvarint(nil, uint64(size)<<1|1)
		for _, b := range page[:size] {
			levels = append(levels, bits.Reverse8(b))
		}
		return slices.Grow(levels, slack), page[size:], nil
	}
	return nil, nil, unsupported(h.levelEncoding)
}

func (d *decoder) inflate(body []byte, size int, compressed bool) ([]byte, error) {
	if !compressed || d.chunk.codec == compress.Codecs.Uncompressed || size == 0 {
		return body[:min(len(body), size)], nil
	}
	d.page = withSlack(d.page, size)
	return d.page, decompress(d.chunk.codec, d.page, body)
}

// inflateStamps keeps the last page, since most homes have the same stamps and those are the dearest to decompress.
func (d *decoder) inflateStamps(body []byte, size int, compressed bool) ([]byte, error) {
	last := &d.stamps
	if compressed && size > 0 && size == len(last.page) && d.chunk.codec == last.codec && bytes.Equal(body, last.body) {
		return last.page, nil
	}
	page, err := d.inflate(body, size, compressed)
	if err != nil || !compressed || d.chunk.codec == compress.Codecs.Uncompressed || size == 0 {
		return page, err
	}
	last.codec = d.chunk.codec
	last.body = append(last.body[:0], body...)
	last.page, d.page = d.page, last.page
	return page, nil
}
