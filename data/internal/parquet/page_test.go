package parquet

import (
	"bytes"
	"slices"
	"testing"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
)

// These pages are spelled out from the format's specification, since none of our engines writes them.
func TestPagesOfOlderWriters(t *testing.T) {
	const values = 0b01 // plain booleans: true, false
	// The page's type, its sizes, and then those of its own header: three rows, plain, and the levels' encodings.
	version1 := func(rawSize, size, levels byte) []byte {
		return []byte{0x15, 0, 0x15, 2 * rawSize, 0x15, 2 * size, 0x2c, 0x15, 6, 0x15, 0, 0x15, 2 * levels, 0x15, 6, 0, 0}
	}
	const (
		runs      = 3
		bitPacked = 4
	)
	body := []byte{2, 0, 0, 0, 3, 0b101, values}
	lz4Block := append([]byte{7 << 4}, body...)
	for name, c := range map[string]struct {
		codec compress.Compression
		page  []byte
	}{
		"bit-packed levels": {page: append(version1(2, 2, bitPacked), 0b1010_0000, values)},
		"repetition levels in a flat column": {page: []byte{
			0x15, 6, 0x15, 20, 0x15, 20, 0x5c, 0x15, 6, 0x15, 2, 0x15, 6, 0x15, 6, 0x15, 4, 0x15, 4, 0, 0,
			6, 0, 3, 0b101, 2, 0, 0, 0, 3, values,
		}},
		"an empty page first": {page: slices.Concat(
			[]byte{0x15, 0, 0x15, 0, 0x15, 0, 0x2c, 0x15, 0, 0x15, 0, 0x15, 6, 0x15, 6, 0, 0}, version1(7, 7, runs), body,
		)},
		"LZ4 in Hadoop's frames": {
			codec: compress.Codecs.Lz4,
			page:  slices.Concat(version1(7, 16, runs), []byte{0, 0, 0, 7, 0, 0, 0, 8}, lz4Block),
		},
		"LZ4 as a bare block": {codec: compress.Codecs.Lz4, page: slices.Concat(version1(7, 8, runs), lz4Block)},
	} {
		l := &leaf{Field: Field{Kind: Bool}, physical: spec.Types.Boolean, optional: true}
		d := &decoder{}
		chunk := &storedChunk{size: int64(len(c.page)), chunkMeta: chunkMeta{values: 3, codec: c.codec}}
		d.start(bytes.NewReader(c.page), chunk)
		var column Column
		column.Reset(Bool, 3)
		if err := d.decode(column.cells, span{0, 3}, l, &column); err != nil {
			t.Errorf("%s: %v", name, err)
		} else if !slices.Equal(column.Ints(), []int64{1, NullInt, 0}) {
			t.Errorf("%s: got %v", name, column.Ints())
		}
	}
}
