package parquet

import (
	"errors"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/compress"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
)

// Carry returns a column, unchanged, as a chunk for another file. It copies
// the stored pages where it can. If the caller has already read the column,
// it passes that as read; otherwise nil.
func (f *GridReader) Carry(field Field, read *Column) (*Chunk, error) {
	if !f.Has(field.Name) || field.Kind == Empty {
		return EncodeConstant(field.Kind, NullInt, f.Grid.Len), nil
	}
	var chunk *Chunk
	if stored := f.unchanged(field); stored != nil {
		var err error
		chunk, err = f.copyChunk(field, stored)
		if err != nil && !errors.Is(err, errNotCopied) {
			return nil, columnError(f.Path(), field.Name, err)
		}
	}
	if chunk != nil && (f.parts[0].file.ours || field.Kind == Bool) {
		return chunk, nil
	}
	// Only decoding shows that another program's values are sound and free of NaN.
	if read == nil {
		read = spareColumns.Get().(*Column)
		defer spareColumns.Put(read)
		if err := f.Read(field, read); err != nil {
			return nil, err
		}
	}
	if chunk == nil || read.nonFinite {
		return EncodeNamed(field.Name, read), nil
	}
	chunk.bounded = false
	chunk.nulls = int64(read.nulls)
	if !field.Kind.hasWords() {
		chunk.setBounds(field.Kind, read.cells)
	}
	return chunk, nil
}

// portable is what pandas, Polars, DuckDB and nanoparquet all read, and so what may be copied undecoded.
// The stamps in files of our first release are not.
var portable = encodingsOf(
	spec.Encodings.Plain, spec.Encodings.PlainDict, spec.Encodings.RLEDict,
	spec.Encodings.RLE, spec.Encodings.BitPacked,
)

// unchanged is [Reader.copyable] for a column that the grid shows as it is stored.
func (f *GridReader) unchanged(field Field) *storedChunk {
	if f.Source != nil || f.isEdited(field.Name) {
		return nil
	}
	return f.copyable(field)
}

// copyable returns the stored chunk of a field if the rows are exactly that
// chunk, and it has the type that we would write.
func (r *Reader) copyable(field Field) *storedChunk {
	if !r.IsWhole() {
		return nil
	}
	p := &r.parts[0]
	if l := p.file.leaf(field.Name); l == nil || !l.storedAs(field.Kind) || l.unreadable != nil && !p.file.ours {
		return nil
	}
	chunk := p.chunk(field.Name)
	// Another program's uncompressed chunk is worth encoding again.
	compact := p.file.ours || chunk.codec == compress.Codecs.Snappy || chunk.codec == compress.Codecs.Zstd
	if !compact || chunk.encodings&^portable != 0 || chunk.size > maxPageBytes {
		return nil
	}
	return chunk
}

var errNotCopied = errors.New("the pages are of a kind that is decoded, and not copied")

// copyChunk takes over a chunk's pages without decoding their values. It checks
// the checksums that they have, and gives them one if they have none.
func (r *Reader) copyChunk(field Field, stored *storedChunk) (*Chunk, error) {
	file := r.parts[0].file
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.start(r.handles[file], stored)
	if field.Kind == Bool {
		return d.carryBooleans(file.leaf(field.Name))
	}
	const roomForChecksums = 64 // bytes, which is enough for ten pages
	chunk := &Chunk{kind: field.Kind, rows: r.Len(), chunkMeta: stored.chunkMeta}
	chunk.bytes = roomFor(int(stored.size) + roomForChecksums)
	chunk.rawSize = 0
	chunk.dictionarySize = 0
	err := d.eachPage(span{0, int(stored.values)}, func(h *pageHeader, body []byte, _ span) error {
		// appendPage writes version 1 headers, with levels as runs.
		if h.kind == dataPageV2 || h.kind == dataPage && h.levelEncoding != spec.Encodings.RLE {
			return errNotCopied
		}
		chunk.bytes = chunk.appendPage(chunk.bytes, *h, body)
		return nil
	})
	if err != nil {
		return nil, err
	}
	return chunk, nil
}

// CarryGroup returns some columns of one row group as chunks, for a caller that
// copies a file from start to end. A column that the group lacks is null.
func (r Rows) CarryGroup(fields []Field) ([]*Chunk, error) {
	reader, err := r.OpenPlaced(data.Placement{Grid: data.Grid{Len: r.Len()}})
	if err != nil {
		return nil, err
	}
	defer reader.Close()
	disk.ReleaseCache(reader.handles[r.files[0]], r.parts[0].group.chunks[0].offset)
	chunks := make([]*Chunk, len(fields))
	for i, field := range fields {
		if chunks[i], err = reader.Carry(field, nil); err != nil {
			return nil, err
		}
	}
	return chunks, nil
}

// GroupsByProject selects each row group of one of our own files, which never mix projects.
func (f *File) GroupsByProject() (map[int64][]Rows, error) {
	groups := map[int64][]Rows{}
	for _, p := range f.Rows().parts {
		project, ok := p.constant(data.ProjectID)
		if !ok || !f.ours {
			return nil, disk.FileError(f.Path, damaged("a row group is not one project's"))
		}
		groups[project] = append(groups[project], p.rows())
	}
	return groups, nil
}
