package parquet

import (
	"math"
	"strconv"
	"strings"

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

var kindNames = [...]string{
	Empty: "nulls", Bool: "booleans", Int: "integers", Float: "numbers", Time: "timestamps",
	Date: "dates", Text: "text", Binary: "bytes", List: "nested values",
}

// String names the values, for messages.
func (k Kind) String() string { return kindNames[k] }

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

// null is the cell that stands for no value.
func (k Kind) null() uint64 {
	if k == Float {
		return math.Float64bits(data.Null())
	}
	return 1 << 63 // the bits of NullInt
}

// Parse returns the narrowest kind that gives a text back unchanged, and its value if that is a number.
func Parse(text string) (Kind, float64) {
	switch text {
	case "":
		return Empty, data.Null()
	case "true":
		return Bool, 1
	case "false":
		return Bool, 0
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

// Field is a column's name and kind.
type Field struct {
	Name string
	Kind Kind
}

// IsCheck reports whether the column holds the outcome of one of etdmap's checks.
func (f Field) IsCheck() bool { return f.Kind == Bool && strings.HasPrefix(f.Name, data.CheckPrefix) }
