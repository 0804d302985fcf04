package parquet

import (
	"bytes"
	"slices"
	"testing"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"
)

// FuzzPage puts any bytes in an uncompressed page with a valid header, where no checksum or codec shields the decoders.
func FuzzPage(f *testing.F) {
	levels := appendLevels(nil, &bitmap{words: []uint64{0xff_ffff_fe1f}, len: 40})
	deltas := []byte{128, 1, 4, 36, 2} // blocks of 128 in four parts, and 36 values from 1 on
	for physical := range uint8(8) {
		for encoding := range uint8(10) {
			f.Add(physical, encoding, uint16(40), uint16(3), slices.Concat(levels, deltas, make([]byte, 300)))
			f.Add(physical, encoding, uint16(40), uint16(0), appendPacked(append(bytes.Clone(levels), 1), make([]uint32, 40), 1))
		}
	}
	f.Fuzz(func(t *testing.T, physical, encoding uint8, rows, from uint16, body []byte) {
		l := &leaf{physical: spec.Type(physical % 8), length: 3, optional: from%5 != 4}
		l.Kind = [...]Kind{Bool, Int, Int, Time, Float, Float, Text, Binary}[l.physical]
		chunk := &storedChunk{chunkMeta: chunkMeta{values: int64(rows), codec: compress.Codecs.Uncompressed}}
		pages := chunk.appendPage(nil, pageHeader{kind: dictionaryPage, rawSize: 24, values: 2}, make([]byte, 24))
		header := pageHeader{kind: dataPage, rawSize: len(body), values: int(rows), encoding: spec.Encoding(encoding)}
		pages = chunk.appendPage(pages, header, body)
		chunk.size = int64(len(pages))

		read := func(want span) (*Column, error) {
			d := &decoder{}
			column := &Column{}
			d.start(bytes.NewReader(pages), chunk)
			column.Reset(l.Kind, want.len())
			return column, d.decode(column.cells, want, l, column)
		}
		skip := int(min(from, rows))
		part, partErr := read(span{skip, int(rows)})
		whole, err := read(span{0, int(rows)})
		if err != nil {
			return
		}
		if partErr != nil {
			t.Fatalf("the whole page reads, but not its rows from %d on: %v", skip, partErr)
		}
		for row := range part.Len() {
			if part.Text(row) != whole.Text(skip+row) {
				t.Fatalf("row %d is %q when read from %d on, and else %q", skip+row, part.Text(row), skip, whole.Text(skip+row))
			}
		}
	})
}
