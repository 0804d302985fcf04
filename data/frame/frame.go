// Package frame has the types that hold series for calculation, and moves them between steps. It does no I/O.
//
// A [Series] lies on a grid. A [Column] has stamps of its own, which may be uneven, and a [Frame]
// is columns from several sources side by side in time.
//
// Each column keeps its own stamps until its values are asked for at the frame's rows, so
// joining costs nothing, and the homes that share a column also share the work on it.
package frame

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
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

// Frame is the rows of one key.
type Frame struct {
	Span
	Key Key
	// Rows are ascending stamps in UTC, called Time.
	Rows    []data.Stamp
	Time    string
	Columns []*Column
	// Cache has what the frames of one table share.
	Cache *cache.Cache
}

// Join makes a frame with a row for each stamp of any column in a span. Without any, it has one for the start.
func Join(span Span, key Key, shared *cache.Cache, columns ...*Column) (*Frame, error) {
	f := &Frame{Span: span, Key: key, Time: TimeName, Cache: shared}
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
	name, err := data.Resolve(name, f.Names())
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
		names := data.MatchNames(pattern, f.Names())
		if len(names) == 0 || !strings.ContainsAny(pattern, "*?") {
			names = []string{pattern}
		}
		for _, name := range names {
			c, err := f.Column(name)
			if err != nil {
				return nil, err
			}
			if !slices.Contains(columns, c) {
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
