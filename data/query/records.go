package query

import (
	"context"
	"errors"
	"iter"
	"sync/atomic"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/bitutil"
	"github.com/apache/arrow/go/v17/arrow/memory"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Records streams the rows that match as Arrow records, one for each home or project that has any.
// They have the scan's Fields, with the types that an export to Parquet has. Timestamps are in nanoseconds and
// without a time zone, as they are stored. A value that is missing is null, and never NaN.
//
// Only a few homes are in memory at a time. A record is valid until the next call of Next, unless it is retained.
// Its buffers come from mem, or from Go's heap if that is nil. After Next has returned false, Err tells of a file
// that could not be read, or of the end of the context. Release the reader after use, also if it is not read to
// its end.
func (s *Scan) Records(ctx context.Context, mem memory.Allocator) array.RecordReader {
	if mem == nil {
		mem = memory.DefaultAllocator
	}
	fields := make([]arrow.Field, len(s.Fields))
	for i, field := range s.Fields {
		fields[i] = arrow.Field{Name: field.Name, Type: arrowTypes[field.Kind], Nullable: true}
	}
	r := &recordReader{schema: arrow.NewSchema(fields, nil)}
	r.references.Store(1)

	r.next, r.stop = iter.Pull(func(yield func(arrow.Record) bool) {
		err := s.Each(ctx, func(columns []*store.Column) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			if !yield(newRecord(mem, r.schema, columns)) {
				return errReleased
			}
			return nil
		})
		if !errors.Is(err, errReleased) {
			r.err = err
		}
	})
	return r
}

var arrowTypes = map[store.Kind]arrow.DataType{
	store.Empty:  arrow.Null,
	store.Bool:   arrow.FixedWidthTypes.Boolean,
	store.Int:    arrow.PrimitiveTypes.Int64,
	store.Float:  arrow.PrimitiveTypes.Float64,
	store.Time:   &arrow.TimestampType{Unit: arrow.Nanosecond},
	store.Date:   arrow.FixedWidthTypes.Date32,
	store.Text:   arrow.BinaryTypes.String,
	store.Binary: arrow.BinaryTypes.Binary,
}

// errReleased ends a scan whose reader wants no more.
var errReleased = errors.New("the reader was released")

// recordReader turns the visits of [Scan.Each] into calls of Next.
type recordReader struct {
	references atomic.Int64
	schema     *arrow.Schema
	next       func() (arrow.Record, bool)
	stop       func()
	current    arrow.Record
	err        error
}

func (r *recordReader) Schema() *arrow.Schema { return r.schema }
func (r *recordReader) Record() arrow.Record  { return r.current }
func (r *recordReader) Err() error            { return r.err }
func (r *recordReader) Retain()               { r.references.Add(1) }

func (r *recordReader) Next() bool {
	r.releaseCurrent()
	var found bool
	r.current, found = r.next()
	return found
}

func (r *recordReader) Release() {
	if r.references.Add(-1) == 0 {
		r.releaseCurrent()
		r.stop()
	}
}

func (r *recordReader) releaseCurrent() {
	if r.current != nil {
		r.current.Release()
		r.current = nil
	}
}

// newRecord copies the columns, since the scan reuses their memory and a record may be retained.
func newRecord(mem memory.Allocator, schema *arrow.Schema, columns []*store.Column) arrow.Record {
	arrays := make([]arrow.Array, len(columns))
	for i, column := range columns {
		arrays[i] = newArray(mem, schema.Field(i).Type, column)
	}
	record := array.NewRecord(schema, arrays, int64(columns[0].Len()))
	for _, a := range arrays {
		a.Release() // The record has its own reference.
	}
	return record
}

func newArray(mem memory.Allocator, dataType arrow.DataType, column *store.Column) arrow.Array {
	switch column.Kind {
	case store.Empty:
		return array.NewNull(column.Len())
	case store.Int, store.Float, store.Time:
		return newWideArray(mem, dataType, column)
	}

	builder := array.NewBuilder(mem, dataType)
	defer builder.Release()
	builder.Reserve(column.Len())
	for row, cell := range column.Ints() {
		if cell == store.NullInt {
			builder.AppendNull()
			continue
		}
		switch builder := builder.(type) {
		case *array.BooleanBuilder:
			builder.Append(cell != 0)
		case *array.Date32Builder:
			builder.Append(arrow.Date32(cell / int64(data.Day)))
		case *array.StringBuilder:
			builder.Append(column.Text(row))
		case *array.BinaryBuilder:
			builder.AppendString(column.Text(row))
		}
	}
	return builder.NewArray()
}

// newWideArray copies 64-bit cells in one go, since Arrow lays them out as a column does. Most columns are of these.
func newWideArray(mem memory.Allocator, dataType arrow.DataType, column *store.Column) arrow.Array {
	rows := column.Len()
	values := memory.NewResizableBuffer(mem)
	defer values.Release()
	values.Resize(rows * arrow.Int64SizeBytes)
	copy(values.Bytes(), arrow.GetBytes(column.Ints()))

	validity := memory.NewResizableBuffer(mem)
	defer validity.Release()
	validity.Resize(int(bitutil.BytesForBits(int64(rows))))
	bitmap := validity.Bytes()
	clear(bitmap)
	bitutil.SetBitsTo(bitmap, 0, int64(rows), true)
	nulls := 0
	for row := range rows {
		if column.IsNull(row) {
			bitutil.ClearBit(bitmap, row)
			nulls++
		}
	}

	contents := array.NewData(dataType, rows, []*memory.Buffer{validity, values}, nil, nulls, 0)
	defer contents.Release()
	return array.MakeFromData(contents)
}
