package parquet

import (
	"bytes"
	"context"
	"encoding/binary"
	"fmt"

	spec "github.com/apache/arrow/go/v17/parquet"
	"github.com/apache/arrow/go/v17/parquet/metadata"

	"github.com/etd-explorer/etd/data/internal/disk"
)

// spillAbove is how many bytes of row group metadata a Writer keeps in memory.
const spillAbove = 1 << 20

// Writer makes a Parquet file from encoded chunks, in constant memory.
type Writer struct {
	path   string
	fields []Field
	out    *disk.Sink
	offset int64
	err    error

	// meta has one row group, which is filled in and serialised for each Append.
	meta    *metadata.FileMetaData
	groups  int
	rows    int64
	pending bytes.Buffer // serialised row groups, after those in spill
	spill   *disk.Sink
}

// Create starts a file. End it with Close or Abandon.
func Create(path string, fields []Field) (*Writer, error) {
	meta, err := footerTemplate(fields)
	if err != nil {
		return nil, disk.FileError(path, err)
	}
	out, err := disk.CreateSink(path)
	if err != nil {
		return nil, err
	}
	w := &Writer{path: path, fields: fields, out: out, meta: meta}
	w.write([]byte(magic))
	return w, nil
}

func footerTemplate(fields []Field) (*metadata.FileMetaData, error) {
	columns, err := buildSchema(fields)
	if err != nil {
		return nil, err
	}
	pandas, err := pandasMetadata(fields)
	if err != nil {
		return nil, err
	}
	builder := metadata.NewFileMetadataBuilder(columns, spec.NewWriterProperties(spec.WithCreatedBy(createdBy)), nil)
	if err := builder.AppendKeyValueMetadata("pandas", pandas); err != nil {
		return nil, err
	}
	group := builder.AppendRowGroup()
	for range fields {
		group.NextColumnChunk().SetStats(metadata.EncodedStatistics{})
	}
	return builder.Finish()
}

// write keeps the first error, which the sink repeats on every later call.
func (w *Writer) write(b []byte) {
	_, w.err = w.out.Write(b)
	w.offset += int64(len(b))
}

// Append adds a row group, with a chunk for each field.
func (w *Writer) Append(chunks []*Chunk) error {
	if len(chunks) != len(w.fields) {
		return fmt.Errorf("%s: %d chunks for %d columns", w.path, len(chunks), len(w.fields))
	}
	group := w.meta.RowGroups[0]
	group.NumRows = int64(chunks[0].rows)
	group.TotalByteSize = 0
	group.FileOffset = new(w.offset)
	for i, chunk := range chunks {
		field := w.fields[i]
		if chunk == nil || chunk.isRecycled || chunk.kind != field.Kind || chunk.rows != chunks[0].rows {
			return fmt.Errorf("%s: the chunk for %s does not fit its row group", w.path, field.Name)
		}
		w.describe(i, chunk)
		w.write(chunk.bytes)
		group.TotalByteSize += chunk.rawSize
	}
	group.TotalCompressedSize = new(w.offset - *group.FileOffset)
	w.groups++
	w.rows += group.NumRows
	if err := group.Write(context.Background(), compactProtocol(&w.pending)); err != nil {
		return disk.FileError(w.path, err)
	}
	if w.err != nil {
		return w.err
	}
	return w.spillPending()
}

// describe fills in the metadata of a chunk that is about to be written.
func (w *Writer) describe(column int, chunk *Chunk) {
	m := w.meta.RowGroups[0].Columns[column].MetaData
	assign(&m.Codec, chunk.codec)
	m.NumValues = chunk.values
	m.TotalUncompressedSize = chunk.rawSize
	m.TotalCompressedSize = int64(len(chunk.bytes))
	m.DataPageOffset = w.offset + chunk.dictionarySize
	m.DictionaryPageOffset = nil
	if chunk.dictionarySize > 0 {
		m.DictionaryPageOffset = new(w.offset)
	}
	m.Encodings = m.Encodings[:0]
	for encoding := range byteStreamSplit + 1 {
		if chunk.encodings&encodingsOf(encoding) != 0 {
			m.Encodings = append(m.Encodings, 0)
			assign(&m.Encodings[len(m.Encodings)-1], encoding)
		}
	}
	stats := m.Statistics
	stats.NullCount = nil
	stats.MinValue = nil
	stats.MaxValue = nil
	if chunk.nulls >= 0 {
		stats.NullCount = &chunk.nulls
	}
	if chunk.bounded {
		stats.MinValue = binary.LittleEndian.AppendUint64(nil, chunk.low)
		stats.MaxValue = binary.LittleEndian.AppendUint64(nil, chunk.high)
	}
}

func (w *Writer) spillPending() (err error) {
	if w.pending.Len() < spillAbove {
		return nil
	}
	if w.spill == nil {
		if w.spill, err = disk.CreateSink(w.spillPath()); err != nil {
			return err
		}
	}
	_, err = w.pending.WriteTo(w.spill)
	return err
}

func (w *Writer) spillPath() string { return w.path + disk.FooterSuffix }

// unspill copies the spilled row groups into the footer, and removes their file.
func (w *Writer) unspill() error {
	if w.spill == nil {
		return nil
	}
	n, err := w.spill.CopyTo(w.out)
	w.offset += n
	w.spill.Abandon()
	if err != nil {
		return err
	}
	return disk.Remove(w.spillPath())
}

// Close writes the footer and waits until the file is on disk.
func (w *Writer) Close() error {
	defer w.Abandon()
	if err := w.writeFooter(); err != nil {
		return err
	}
	return w.out.Close()
}

// Written returns the size and the CRC-32C of a closed file.
func (w *Writer) Written() (size int64, checksum uint32) { return w.out.Written() }

func (w *Writer) writeFooter() error {
	start := w.offset
	var buffer bytes.Buffer
	out := &footerWriter{TProtocol: compactProtocol(&buffer), groups: w.groups}
	out.writeGroups = func() error {
		w.write(buffer.Next(buffer.Len()))
		err := w.unspill()
		w.write(w.pending.Bytes())
		return err
	}
	w.meta.RowGroups = nil
	w.meta.NumRows = w.rows
	if err := w.meta.Write(context.Background(), out); err != nil {
		return err
	}
	w.write(buffer.Bytes())
	if w.offset-start > maxFooterBytes {
		return fmt.Errorf("%s: %d row groups are too many for one file", w.path, w.groups)
	}
	w.write(binary.LittleEndian.AppendUint32(nil, uint32(w.offset-start)))
	w.write([]byte(magic))
	return w.err
}

// Abandon releases the file without finishing it. It does nothing after Close.
func (w *Writer) Abandon() {
	w.out.Abandon()
	if w.spill != nil {
		w.spill.Abandon()
	}
}

// NamedColumn is a column for [WriteFile].
type NamedColumn struct {
	Name string
	*Column
}

// WriteFile writes a table as one row group.
func WriteFile(path string, columns []NamedColumn) error {
	names := make([]string, len(columns))
	chunks := make([]*Chunk, len(columns))
	for i, c := range columns {
		names[i] = c.Name
		chunks[i] = Encode(c.Column)
	}
	return WriteChunks(path, names, chunks, Notes{})
}

// WriteChunks is WriteFile for columns that are encoded, with notes for the footer.
func WriteChunks(path string, names []string, chunks []*Chunk, notes Notes) error {
	fields := make([]Field, len(names))
	for i, name := range names {
		fields[i] = Field{Name: name, Kind: chunks[i].kind}
	}
	w, err := Create(path, fields)
	if err != nil {
		return err
	}
	defer w.Abandon()
	if err := w.SetNotes(notes); err != nil {
		return err
	}
	if err := w.Append(chunks); err != nil {
		return err
	}
	return w.Close()
}
