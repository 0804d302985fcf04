package parquet

import (
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/etd-explorer/etd/data"
)

// NullInt is null in a column of any kind but Float.
const NullInt = math.MinInt64

const cellBytes = 8

// Column holds values as 64-bit cells, so that one decoder and one encoder
// serve every kind. Reading into a Column reuses its memory.
type Column struct {
	Kind  Kind
	cells []uint64
	words []string // what the cells of a Text or Binary column index
	// nonFinite records that the file held a NaN or an infinity as a value.
	nonFinite bool
	// These count what reading has found so far.
	nulls, wordBytes int
}

// Floats wraps a series without copying it.
func Floats(values []float64) *Column {
	return &Column{Kind: Float, cells: view[uint64](values)}
}

// Ints wraps the values of a Bool, Int, Time or Date column without copying them.
func Ints[T ~int64](kind Kind, values []T) *Column {
	return &Column{Kind: kind, cells: view[uint64](values)}
}

// Texts makes a Text column in which the empty string is null.
func Texts(values []string) *Column {
	c := &Column{Kind: Text, cells: make([]uint64, len(values))}
	for i, v := range values {
		c.cells[i] = Text.null()
		if v != "" {
			c.cells[i] = c.addWord([]byte(v))
		}
	}
	return c
}

// Len is the number of rows.
func (c *Column) Len() int { return len(c.cells) }

// Floats returns a Float column's values, in the column's own memory.
func (c *Column) Floats() []float64 { return view[float64](c.cells) }

// Ints returns the values of a Bool, Int, Time or Date column, in the column's own memory.
func (c *Column) Ints() []int64 { return view[int64](c.cells) }

// Stamps returns a Time column's values, in the column's own memory.
func (c *Column) Stamps() []data.Stamp { return view[data.Stamp](c.cells) }

// Bytes estimates the memory that the column holds.
func (c *Column) Bytes() int {
	const stringHeaderBytes = 16
	return cellBytes*cap(c.cells) + stringHeaderBytes*cap(c.words) + c.wordBytes
}

// Reset makes c a column of n rows of unspecified value.
func (c *Column) Reset(kind Kind, n int) {
	*c = Column{Kind: kind, cells: data.Resize(c.cells, n), words: c.words[:0]}
}

// Repeat makes c a column of n rows that all have one value, given as text. The empty text is null.
func (c *Column) Repeat(kind Kind, text string, n int) {
	c.Reset(kind, n)
	if n == 0 {
		return
	}
	c.setParsed(0, text)
	data.Fill(c.cells, c.cells[0])
}

// SetNumber sets a row of a Float, Int or Bool column, or makes a row of any kind null.
func (c *Column) SetNumber(row int, v float64) {
	switch {
	case data.IsNull(v):
		c.cells[row] = c.Kind.null()
	case c.Kind == Float:
		c.cells[row] = math.Float64bits(v)
	default:
		c.cells[row] = uint64(int64(v))
	}
}

// Keep drops all rows but some, which are in ascending order. Nil keeps all.
func (c *Column) Keep(rows []int32) {
	if rows == nil {
		return
	}
	cells := c.cells
	for i, row := range rows {
		cells[i] = cells[row]
	}
	c.cells = cells[:len(rows)]
}

// Take returns a column of some rows, in which -1 stands for a null.
func (c *Column) Take(rows []int32) *Column {
	// The words are shared, and clipping keeps either column from appending over the other's.
	taken := &Column{Kind: c.Kind, words: slices.Clip(c.words), wordBytes: c.wordBytes}
	taken.cells = make([]uint64, len(rows))
	for i, row := range rows {
		taken.cells[i] = c.Kind.null()
		if row >= 0 {
			taken.cells[i] = c.cells[row]
		}
	}
	return taken
}

// Equal reports whether two columns have the same kind and values.
func (c *Column) Equal(other *Column) bool {
	if c.Kind != other.Kind || c.Len() != other.Len() {
		return false
	}
	for row := range c.cells {
		same := c.cells[row] == other.cells[row] || c.IsNull(row) && other.IsNull(row)
		if c.Kind.hasWords() {
			same = c.Text(row) == other.Text(row)
		}
		if !same {
			return false
		}
	}
	return true
}

// SetText sets a row from text. The column becomes one of a wider kind if it must.
func (c *Column) SetText(row int, text string) {
	kind, _ := Parse(text)
	kind, _ = c.Kind.Unite(kind)
	if !kind.Numeric() && text != "" && !kind.hasWords() {
		kind = Text
	}
	if kind != c.Kind {
		old := *c
		*c = Column{Kind: kind, cells: slices.Repeat([]uint64{kind.null()}, old.Len())}
		for other := range old.cells {
			c.SetText(other, old.Text(other))
		}
	}
	c.setParsed(row, text)
}

// setParsed sets a row from a text that the column's kind can hold.
func (c *Column) setParsed(row int, text string) {
	if c.Kind.hasWords() && text != "" {
		c.cells[row] = c.addWord([]byte(text))
		return
	}
	_, v := Parse(text)
	c.SetNumber(row, v)
}

// IsNull reports whether a row has no value.
func (c *Column) IsNull(row int) bool {
	if c.Kind == Float {
		return data.IsNull(math.Float64frombits(c.cells[row]))
	}
	return c.cells[row] == c.Kind.null()
}

// Text gives a row's value as text, and null as the empty string.
func (c *Column) Text(row int) string {
	if c.IsNull(row) {
		return ""
	}
	return c.format(c.Kind, c.cells[row])
}

func (c *Column) format(kind Kind, cell uint64) string {
	switch kind {
	case Bool:
		return strconv.FormatBool(cell != 0)
	case Float:
		return strconv.FormatFloat(math.Float64frombits(cell), 'f', -1, 64)
	case Time:
		return data.Stamp(cell).String()
	case Date:
		return data.Stamp(cell).Time().Format(time.DateOnly)
	case Text, Binary:
		return c.words[cell]
	default:
		return strconv.FormatInt(int64(cell), 10)
	}
}

// addWord returns the cell for a text. Runs of one text, the usual case, share a cell.
func (c *Column) addWord(word []byte) uint64 {
	if n := len(c.words); n == 0 || c.words[n-1] != string(word) {
		c.words = append(c.words, string(word))
		c.wordBytes += len(word)
	}
	return uint64(len(c.words) - 1)
}

// widen converts some of c's non-null cells, read as the narrower kind from, to c's kind.
func (c *Column) widen(cells []uint64, from Kind) {
	switch {
	case c.Kind == Float && from != Float:
		for i, cell := range cells {
			cells[i] = math.Float64bits(float64(int64(cell)))
		}
	case c.Kind.hasWords() && !from.hasWords():
		for i, cell := range cells {
			cells[i] = c.Kind.null()
			if from != Float || !data.IsNull(math.Float64frombits(cell)) {
				cells[i] = c.addWord([]byte(c.format(from, cell)))
			}
		}
	}
}

// view reinterprets a slice's memory. Like Parquet, every platform we build for is little-endian.
func view[To, From ~byte | ~int64 | ~uint64 | ~float64](s []From) []To {
	return arrow.GetData[To](arrow.GetBytes(s))
}
