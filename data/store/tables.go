// Package store knows where a dataset's files are, and replaces them together or not at all.
//
// [Folders] finds the tables of a mapped and an aggregate folder, be they single files or shards, and refuses paths
// that would overwrite them. [Staging] collects new files and commits them. The types and functions for columns and
// tables are those of etd's Parquet codec, as far as the pipeline needs them.
package store

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/parquet"
)

// Column holds the values of one kind. Floats, Ints and Stamps return them without copying,
// and Text and IsNull give a single row. Reading into a Column reuses its memory.
type Column = parquet.Column

// Kind is the type of a column's values. Narrower Parquet types are widened to one.
type Kind = parquet.Kind

// The kinds of columns.
const (
	Empty  = parquet.Empty  // nothing but nulls
	Bool   = parquet.Bool   // 0 or 1
	Int    = parquet.Int    // int64
	Float  = parquet.Float  // float64, in which NaN is null
	Time   = parquet.Time   // nanoseconds since 1970
	Date   = parquet.Date   // midnight as a Time
	Text   = parquet.Text   // UTF-8
	Binary = parquet.Binary // bytes
	List   = parquet.List   // written as lists of integers; lists and structs are not read
)

const (
	// NullInt is null in a column of any kind but Float.
	NullInt = parquet.NullInt
	// MaxColumns is the most columns that a file may have.
	MaxColumns = parquet.MaxColumns
	// MaxTableRows is the most rows that are read at once.
	MaxTableRows = parquet.MaxTableRows
)

var (
	// ErrDamaged marks a file that is cut short or contradicts itself.
	ErrDamaged = parquet.ErrDamaged
	// ErrChanged marks a file that was replaced after its footer was read.
	ErrChanged = parquet.ErrChanged
)

// Field is a column's Name and Kind.
type Field = parquet.Field

// NamedColumn is a Column with its Name.
type NamedColumn = parquet.NamedColumn

// Rows selects rows, usually one home's, of one or more files. It answers from the footers what it can,
// such as Len, Fields and AllNull. OpenGrid opens it for reading.
type Rows = parquet.Rows

// Unit is the Rows of one Household, or of one Project in a table without homes.
type Unit = parquet.Unit

// GridReader reads a home's rows on their time grid: sorted, without exact duplicates, and with null rows for
// missing stamps. Read gives a column and Carry a Chunk. It is safe for concurrent use. Close it after use.
type GridReader = parquet.GridReader

// Edit is what a [GridReader] can lay over its table.
type Edit = parquet.Edit

// Chunk is an encoded column of one row group. It can be appended to any number of files, from several goroutines.
type Chunk = parquet.Chunk

// Writer makes a Parquet file in constant memory. Append adds a row group of chunks; end with Close or Abandon.
type Writer = parquet.Writer

// Notes are what etd keeps in a table's footer, so that they go wherever the file goes.
type Notes = parquet.Notes

// Floats wraps a series without copying it.
func Floats(values []float64) *Column { return parquet.Floats(values) }

// Ints wraps the values of a Bool, Int, Time or Date column without copying them.
func Ints[T ~int64](kind Kind, values []T) *Column { return parquet.Ints(kind, values) }

// Texts makes a Text column in which the empty string is null.
func Texts(values []string) *Column { return parquet.Texts(values) }

// Parse returns the narrowest kind that gives a text back unchanged, and its value if that is a number.
func Parse(text string) (Kind, float64) { return parquet.Parse(text) }

// Open reads a Parquet file's footer. The result holds no open handle, and its Rows method selects all of it.
func Open(path string) (*parquet.File, error) { return parquet.Open(path) }

// ReadFile reads all columns of a table that fits in memory.
func ReadFile(path string) ([]NamedColumn, error) { return parquet.ReadFile(path) }

// Encode encodes a column, with a dictionary if its values repeat.
func Encode(c *Column) *Chunk { return parquet.Encode(c) }

// EncodeWithTail encodes a series that has rows, and the same without its first, for little more than the work of one.
func EncodeWithTail(values []float64) (whole, tail *Chunk) { return parquet.EncodeWithTail(values) }

// EncodeCumulative encodes a series that seldom returns to an earlier value, on which a dictionary would be wasted.
func EncodeCumulative(values []float64) *Chunk { return parquet.EncodeCumulative(values) }

// EncodeNamed is Encode or EncodeCumulative, whichever suits a column's name.
func EncodeNamed(name string, c *Column) *Chunk { return parquet.EncodeNamed(name, c) }

// EncodeConstant encodes one Int value, or a null of any kind, for a number of rows.
func EncodeConstant(kind Kind, value int64, rows int) *Chunk {
	return parquet.EncodeConstant(kind, value, rows)
}

// EncodeSparse encodes an Int column from a bit per row, which is set if that has a value, and those values.
func EncodeSparse(present []uint64, values []int64, rows int) *Chunk {
	return parquet.EncodeSparse(present, values, rows)
}

// EncodeBits encodes a Bool column without nulls, from a bit per row.
func EncodeBits(words []uint64, rows int) *Chunk { return parquet.EncodeBits(words, rows) }

// EncodeGrid encodes a grid's stamps.
func EncodeGrid(g data.Grid) *Chunk { return parquet.EncodeGrid(g) }

// EncodeLists encodes a list of integers per row.
func EncodeLists[T ~int64](lists [][]T) *Chunk { return parquet.EncodeLists(lists) }

// Create starts a Parquet file.
func Create(path string, fields []Field) (*Writer, error) { return parquet.Create(path, fields) }

// WriteFile writes a table as one row group.
func WriteFile(path string, columns []NamedColumn) error { return parquet.WriteFile(path, columns) }

// WriteChunks is WriteFile for columns that are encoded, with notes for the footer.
func WriteChunks(path string, names []string, chunks []*Chunk, notes Notes) error {
	return parquet.WriteChunks(path, names, chunks, notes)
}
