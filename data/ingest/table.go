package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

// topRows are searched for the header, and serve as a sample.
const topRows = 300

// Table is a sheet whose first rows have been read. Close it when done.
type Table struct {
	*sheet.Sheet
	// Header is set by FindHeader. Top has the first rows that are not empty: after FindHeader, those below it.
	Header []string
	Top    [][]string

	lines      []int // of Top
	headerLine int
	first      sheet.Batch
	next       func() (sheet.Batch, error, bool)
	Close      func()
}

// Open reads a sheet's first rows.
func Open(s *sheet.Sheet) (*Table, error) {
	t := &Table{Sheet: s}
	t.next, t.Close = iter.Pull2(s.Batches)
	first, err, found := t.next()
	t.first = first
	if found && err == nil {
		err = first(func(line int, cells []string) error {
			if row := trimmed(cells); len(row) > 0 {
				t.Top = append(t.Top, row)
				t.lines = append(t.lines, line)
			}
			if len(t.Top) == topRows {
				return io.EOF
			}
			return nil
		})
	}
	if err != nil && !errors.Is(err, io.EOF) {
		t.Close()
		return nil, err
	}
	return t, nil
}

// trimmed copies a row without the spaces around its cells, and without the empty ones at its end.
func trimmed(cells []string) (row []string) {
	for i, cell := range cells {
		cell = trim(cell)
		if cell != "" {
			row = append(append(row, make([]string, i-len(row))...), strings.Clone(cell))
		}
	}
	return row
}

// trim also undoes ="…", by which a CSV file tells a spreadsheet that digits are text.
func trim(cell string) string {
	if n := len(cell); n == 0 || cell[0]-'0' <= 9 && cell[n-1]-'0' <= 9 {
		return cell
	}
	cell = strings.TrimSpace(cell)
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1]
	}
	return cell
}

// Plain is a name without what people spell in more than one way: its letter case, spaces and punctuation.
func Plain(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '³' {
			return '3'
		} else if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '+' { // A+ is import, and A- export
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// HeaderWith returns which of the top rows is the first to have one of some names, or -1.
func (t *Table) HeaderWith(names []string) int {
	return slices.IndexFunc(t.Top, func(row []string) bool { return len(row) > 1 && len(Find(row, names)) > 0 })
}

// FindHeader uses the first of the top rows that has one of some names. Its error is an ErrNoColumn.
func (t *Table) FindHeader(names []string) error {
	at := t.HeaderWith(names)
	if at < 0 {
		widest := slices.MaxFunc(append([][]string{nil}, t.Top...), func(a, b []string) int { return len(a) - len(b) })
		return fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(names[0], widest))
	}
	t.UseHeader(at)
	return nil
}

// HasNumbers reports whether at least half of a column's first values are numbers.
func (t *Table) HasNumbers(column int) bool {
	votes := 0
	for _, row := range t.Top {
		if text := cell(row, column); IsNumber(text) || text == "true" || text == "false" {
			votes++
		} else if !IsNullWord(text) && text != sheet.Uncalculated {
			votes--
		}
	}
	return votes >= 0
}

// UseHeader takes one of the top rows as the header.
func (t *Table) UseHeader(at int) {
	t.Header = t.Top[at]
	t.headerLine = t.lines[at]
	t.Top = t.Top[at+1:]
	t.lines = t.lines[at+1:]
}

// Find returns the columns of a header that have the first of some names that any has. An exact spelling comes first.
func Find(header, names []string) (columns []int) {
	for _, name := range names {
		for _, spell := range []func(string) string{strings.TrimSpace, Plain} {
			wanted := spell(name)
			for i, other := range header {
				if wanted != "" && spell(other) == wanted {
					columns = append(columns, i)
				}
			}
			if columns != nil {
				return columns
			}
		}
	}
	return nil
}

// ErrNoColumn marks a name that the header lacks.
var ErrNoColumn = errors.New("no such column")

// Column finds the one column with the first of some names that the header has.
func (t *Table) Column(names ...string) (int, error) {
	switch found := Find(t.Header, names); len(found) {
	case 0:
		return -1, fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(cmp.Or(names...), t.Header))
	case 1:
		return found[0], nil
	default:
		return -1, fmt.Errorf("line %d: columns %d and %d are both called %q", t.headerLine, found[0]+1, found[1]+1, t.Header[found[0]])
	}
}
