package parquet

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/apache/arrow/go/v17/arrow"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
)

// Kind is the type of a column's values. Narrower Parquet types are widened to one.
type Kind uint8

// The kinds of columns.
const (
	Empty  Kind = iota // nothing but nulls
	Bool               // 0 or 1
	Int                // int64
	Float              // float64, also from decimals
	Time               // nanoseconds since 1970, UTC
	Date               // midnight as a Time
	Text               // UTF-8
	Binary             // bytes
	List               // written as lists of integers; lists and structs are not read
)

func (k Kind) String() string {
	return [...]string{"nulls", "booleans", "integers", "numbers", "timestamps", "dates", "text", "bytes", "nested values"}[k]
}

// Numeric reports whether a column of this kind can be read as Float.
func (k Kind) Numeric() bool { return k <= Float }

func (k Kind) hasWords() bool { return k == Text || k == Binary }

// Unite returns the kind that holds the values of both kinds, if there is one.
func (k Kind) Unite(other Kind) (Kind, bool) {
	low := min(k, other)
	high := max(k, other)
	switch {
	case high == List:
		return List, false
	case low == high, low == Empty, high.Numeric(), high.hasWords():
		return high, true
	case low == Time && high == Date:
		return Time, true
	}
	return high, false
}

// Field is a column's name and kind.
type Field struct {
	Name string
	Kind Kind
}

// IsCheck reports whether the column holds the outcome of one of etdmap's checks.
func (f Field) IsCheck() bool { return f.Kind == Bool && strings.HasPrefix(f.Name, data.CheckPrefix) }

// NullInt is null in a column of any kind but Float.
const NullInt = math.MinInt64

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
func (c *Column) Bytes() int { return 8*cap(c.cells) + 16*cap(c.words) + c.wordBytes }

// Reset makes c a column of n rows of unspecified value.
func (c *Column) Reset(kind Kind, n int) {
	*c = Column{Kind: kind, cells: data.Resize(c.cells, n), words: c.words[:0]}
}

// Parse returns the narrowest kind that gives a text back unchanged, and its value if that is a number.
func Parse(text string) (Kind, float64) {
	if text == "" {
		return Empty, data.Null()
	}
	if text == "true" || text == "false" {
		return Bool, map[string]float64{"true": 1}[text]
	}
	v, err := strconv.ParseFloat(text, 64)
	switch {
	case err != nil || math.IsNaN(v) || math.Abs(v) >= ids.Max || strconv.FormatFloat(v, 'f', -1, 64) != text:
		return Text, data.Null()
	case v == math.Trunc(v):
		return Int, v
	}
	return Float, v
}

// KindOfTexts returns the narrowest kind from which every text of a column reads back the same.
// A supplier's id is text even if it looks like a number.
func KindOfTexts(name string, texts []string) (kind Kind) {
	if data.IsSupplierID(name) {
		return Text
	}
	for _, text := range texts {
		own, _ := Parse(text)
		kind, _ = kind.Unite(own)
	}
	return kind
}

// Repeat makes c a column of n rows that all have one value, given as text. The empty text is null.
func (c *Column) Repeat(kind Kind, text string, n int) {
	c.Reset(kind, n)
	if n == 0 {
		return
	}
	if _, v := Parse(text); kind.hasWords() && text != "" {
		c.cells[0] = c.addWord([]byte(text))
	} else {
		c.SetNumber(0, v)
	}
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

// Keep drops all rows but some, which are in ascending order.
func (c *Column) Keep(rows []int32) {
	for i, row := range rows {
		c.cells[i] = c.cells[row]
	}
	c.cells = c.cells[:len(rows)]
}

// Take returns a column of some rows, in which -1 stands for a null.
func (c *Column) Take(rows []int32) *Column {
	taken := &Column{Kind: c.Kind, cells: make([]uint64, len(rows)), words: c.words[:len(c.words):len(c.words)], wordBytes: c.wordBytes}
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
	same := c.Kind == other.Kind && c.Len() == other.Len()
	for row := 0; same && row < c.Len(); row++ {
		if c.Kind.hasWords() {
			same = c.Text(row) == other.Text(row)
		} else {
			same = c.cells[row] == other.cells[row] || c.IsNull(row) && other.IsNull(row)
		}
	}
	return same
}

// SetText sets a row from text. The column becomes one of a wider kind if it must.
func (c *Column) SetText(row int, text string) {
	kind, v := Parse(text)
	kind, _ = c.Kind.Unite(kind)
	if !kind.Numeric() && text != "" && !kind.hasWords() {
		kind = Text
	}
	if old := *c; kind != c.Kind {
		*c = Column{Kind: kind, cells: slices.Repeat([]uint64{kind.null()}, old.Len())}
		for other := range old.cells {
			c.SetText(other, old.Text(other))
		}
	}
	if kind.hasWords() && text != "" {
		c.cells[row] = c.addWord([]byte(text))
	} else {
		c.SetNumber(row, v)
	}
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
		c.wordBytes = c.wordBytes + len(word)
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

func (k Kind) null() uint64 {
	if k == Float {
		return math.Float64bits(data.Null())
	}
	return 1 << 63
}

// view reinterprets a slice's memory. Like Parquet, every platform we build for is little-endian.
func view[To, From ~byte | ~int64 | ~uint64 | ~float64](s []From) []To {
	return arrow.GetData[To](arrow.GetBytes(s))
}
