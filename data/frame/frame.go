// Package frame is series from several sources, side by side in time. It does no I/O.
//
// Each column keeps its own stamps until its values are asked for at the frame's rows, so
// joining costs nothing, and the homes that share a column also share the work on it.
package frame

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

// TimeName is what a frame's rows are called in a file, unless they are renamed.
const TimeName = "time_utc"

// A frame's limits are far beyond any one home's table to train on. Its cells take 800 MB.
const (
	MaxColumns = 4000
	MaxCells   = 100_000_000
)

// CheckSize refuses a frame that is over those.
func CheckSize(rows, columns int) error {
	if columns > MaxColumns || rows*columns > MaxCells {
		return fmt.Errorf("%s of %s is over the limit of %s columns and %s cells for one key",
			data.Count(rows, "row"), data.Count(columns, "column"), data.Thousands(MaxColumns), data.Thousands(MaxCells))
	}
	return nil
}

// Nature says how a column's values combine over time.
type Nature int

// The natures.
const (
	Level  Nature = iota // a mean
	Amount               // a sum
	Angle                // degrees, which average as vectors
	Grade                // a code that rises with severity, of which the highest counts
)

// Column is a series that never changes once it is in a frame.
type Column struct {
	Name string
	// Kind is Float, Int, Time or Text. A time's value is in seconds since 1970, and a text's is an index of Words.
	Kind   store.Kind
	Nature Nature
	// Stamps are in UTC and ascending, and each opens the period that its value is for. NaN is null.
	Stamps []data.Stamp
	Values []float64
	Words  []string
	// Step is the length of those periods, or 0 if only the stamps tell. Ends, if set, has their exact ends.
	Step time.Duration
	Ends []data.Stamp
	// Grain, if set, is a longer time that each value stems from, as when hours were spread over quarters.
	Grain time.Duration
	// Shared says that other frames have the column too.
	Shared bool
}

// Numbers makes a column of levels.
func Numbers(name string, stamps []data.Stamp, values []float64, step time.Duration) *Column {
	return &Column{Name: name, Kind: store.Float, Stamps: stamps, Values: values, Step: step}
}

// IsNumber reports whether the values can be reckoned with.
func (c *Column) IsNumber() bool { return c.Kind == store.Float || c.Kind == store.Int }

// Named returns the same series under another name.
func (c *Column) Named(name string) *Column {
	named := *c
	named.Name = name
	return &named
}

// Within returns the part whose stamps are from a start up to an end.
func (c *Column) Within(start, end data.Stamp) *Column {
	from, _ := slices.BinarySearch(c.Stamps, start)
	to, _ := slices.BinarySearch(c.Stamps, end)
	part := *c
	part.Stamps = c.Stamps[from:to]
	part.Values = c.Values[from:to]
	if c.Ends != nil {
		part.Ends = c.Ends[from:to]
	}
	return &part
}

// Present returns the stamps and the values that are not null.
func (c *Column) Present() (stamps []data.Stamp, values []float64) {
	if !slices.ContainsFunc(c.Values, data.IsNull) {
		return c.Stamps, c.Values
	}
	for i, v := range c.Values {
		if !data.IsNull(v) {
			stamps = append(stamps, c.Stamps[i])
			values = append(values, v)
		}
	}
	return stamps, values
}

// UsualStep is the Step if that is known, and else the commonest time between values, or 0.
func (c *Column) UsualStep() time.Duration {
	if c.Step > 0 {
		return c.Step
	}
	stamps, _ := c.Present()
	return data.CommonestSpacing(stamps)
}

func same(a, b []data.Stamp) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// At returns the value at each of some stamps, and null where there is none. It may be the column's own memory.
func (c *Column) At(stamps []data.Stamp) []float64 {
	if same(c.Stamps, stamps) {
		return c.Values
	}
	values := data.Nulls(len(stamps))
	i := 0
	for row, stamp := range stamps {
		if stamp == data.NoStamp {
			continue
		} else if i > 0 && c.Stamps[i-1] >= stamp {
			i, _ = slices.BinarySearch(c.Stamps, stamp)
		}
		for i < len(c.Stamps) && c.Stamps[i] < stamp {
			i++
		}
		if i < len(c.Stamps) && c.Stamps[i] == stamp {
			values[row] = c.Values[i]
		}
	}
	return values
}

// KeyPart is one of the values that tell a frame from the others, such as a household's id.
type KeyPart struct{ Name, Value string }

// Key is empty for a frame that stands alone.
type Key []KeyPart

func (k Key) String() string {
	parts := make([]string, len(k))
	for i, part := range k {
		parts[i] = part.Name + "=" + part.Value
	}
	return strings.Join(parts, ", ")
}

// Get returns the value of a name, or nothing.
func (k Key) Get(name string) string {
	if at := slices.IndexFunc(k, func(part KeyPart) bool { return part.Name == name }); at >= 0 {
		return k[at].Value
	}
	return ""
}

// Span is the time that a table is for.
type Span struct {
	// Start is included, and End is not.
	Start, End data.Stamp
	// Zone is where days begin.
	Zone *time.Location
}

// Frame is the rows of one key.
type Frame struct {
	Span
	Key Key
	// Rows are ascending stamps in UTC, called Time.
	Rows    []data.Stamp
	Time    string
	Columns []*Column
	// Cache has what the frames of one table share.
	Cache *query.Cache
}

// Join makes a frame with a row for each stamp of any column in a span. Without any, it has one for the start.
func Join(span Span, key Key, cache *query.Cache, columns ...*Column) (*Frame, error) {
	f := &Frame{Span: span, Key: key, Time: TimeName, Cache: cache}
	for i, c := range columns {
		if i == 0 || !same(c.Stamps, columns[i-1].Stamps) {
			f.Rows = union(f.Rows, c.Within(span.Start, span.End).Stamps)
		}
	}
	if len(f.Rows) == 0 {
		f.Rows = []data.Stamp{span.Start}
	}
	return f, f.Add(columns...)
}

// union returns one of the two if that has all of the other's.
func union(a, b []data.Stamp) []data.Stamp {
	if len(a) < len(b) {
		a, b = b, a
	}
	var more []data.Stamp
	rest := a
	for _, stamp := range b {
		for len(rest) > 0 && rest[0] < stamp {
			rest = rest[1:]
		}
		if len(rest) == 0 || rest[0] != stamp {
			more = append(more, stamp)
		}
	}
	if more == nil {
		return a
	}
	both := make([]data.Stamp, 0, len(a)+len(more))
	for _, stamp := range more {
		before, _ := slices.BinarySearch(a, stamp)
		both = append(append(both, a[:before]...), stamp)
		a = a[before:]
	}
	return append(both, a...)
}

// Add appends columns, whose names must be new.
func (f *Frame) Add(columns ...*Column) error {
	if err := CheckSize(len(f.Rows), len(f.Columns)+len(columns)); err != nil {
		return err
	}
	taken := map[string]bool{f.Time: true}
	for _, part := range f.Key {
		taken[part.Name] = true
	}
	all := slices.Concat(f.Columns, columns)
	for _, c := range all {
		if taken[c.Name] {
			return fmt.Errorf("two columns are called %s; give a source a prefix, or rename one", c.Name)
		}
		taken[c.Name] = true
	}
	f.Columns = all
	return nil
}

// Names lists those of the columns.
func (f *Frame) Names() (names []string) {
	for _, c := range f.Columns {
		names = append(names, c.Name)
	}
	return names
}

// ErrNoColumn is the error of a name that a frame lacks.
var ErrNoColumn = errors.New("no such column")

// Column finds one by its name, in any letter case.
func (f *Frame) Column(name string) (*Column, error) {
	name, err := query.Resolve(name, f.Names())
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrNoColumn, err)
	}
	return f.Columns[slices.Index(f.Names(), name)], nil
}

// Pick finds columns by names and by patterns with * and ?. None stands for all.
func (f *Frame) Pick(patterns []string) (columns []*Column, err error) {
	if len(patterns) == 0 {
		return f.Columns, nil
	}
	for _, pattern := range patterns {
		names := query.MatchNames(pattern, f.Names())
		if len(names) == 0 || !strings.ContainsAny(pattern, "*?") {
			names = []string{pattern}
		}
		for _, name := range names {
			c, err := f.Column(name)
			if err != nil {
				return nil, err
			} else if !slices.Contains(columns, c) {
				columns = append(columns, c)
			}
		}
	}
	return columns, nil
}

// Stored returns a column at the frame's rows, as a file has it.
func (f *Frame) Stored(c *Column) *store.Column {
	values := c.At(f.Rows)
	if c.Kind == store.Float {
		return store.Floats(values)
	}
	cells := make([]int64, len(values))
	for row, v := range values {
		switch {
		case data.IsNull(v):
			cells[row] = store.NullInt
		case c.Kind == store.Time:
			cells[row] = int64(v*1e3) * 1e6
		default:
			cells[row] = int64(v)
		}
	}
	if c.Kind != store.Text {
		return store.Ints(c.Kind, cells)
	}
	rows := make([]int32, len(cells))
	for row, cell := range cells {
		rows[row] = int32(max(cell, -1))
	}
	return store.Texts(c.Words).Take(rows)
}

// Seconds is a stamp as the value of a Time column.
func Seconds(s data.Stamp) float64 { return float64(s/1e6) / 1e3 }
