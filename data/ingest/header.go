package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// NoColumn is the number of a column that is not there.
const NoColumn = -1

// ErrNoColumn marks a name that the header lacks.
var ErrNoColumn = errors.New("no such column")

// WithHeader returns the table below the first row that has one of some names. Without names, the header is the row
// above the first date. The table itself stays as it is, so another header can be tried. The error is an ErrNoColumn.
func (t *Table) WithHeader(names ...string) (*Table, error) {
	if len(names) == 0 {
		return t.withHeaderAboveDate()
	}
	var widest []string
	for at, row := range t.Top {
		// A row of one cell is a title.
		if found := Find(row, names...); len(row) > 1 && found != nil {
			return t.below(at, found[0]), nil
		}
		if len(row) > len(widest) {
			widest = row
		}
	}
	return nil, fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(names[0], widest))
}

// below returns the table that has one of the top rows as its header.
func (t *Table) below(at, anchor int) *Table {
	headed := *t
	headed.Header = t.Top[at]
	headed.Anchor = anchor
	headed.headerLine = t.lines[at]
	headed.Top = t.Top[at+1:]
	headed.lines = t.lines[at+1:]
	return &headed
}

func (t *Table) withHeaderAboveDate() (*Table, error) {
	const mostAbove = 2 // a row of units may be in between
	for at, row := range t.Top {
		for above := at - 1; above >= max(at-mostAbove, 0); above-- {
			if column := dateColumn(t.Top[above], row); column != NoColumn {
				return t.below(above, column), nil
			}
		}
	}
	return nil, fmt.Errorf("%w: none has dates", ErrNoColumn)
}

// TimeWord fits the names that a column of moments may have.
var TimeWord = regexp.MustCompile(`(?i)time|date|datum|tijd|stamp|epoch`)

// dateColumn returns the first column that has a name in a header, and a date in a row.
func dateColumn(header, row []string) int {
	if len(header) < 2 {
		return NoColumn
	}
	for column, name := range header[:min(len(header), len(row))] {
		// A number can pass for a date, so it needs a name that says so.
		if name != "" && IsMoment(row[column]) && (TimeWord.MatchString(name) || !IsNumber(row[column])) {
			return column
		}
	}
	return NoColumn
}

// Find returns the columns of a header that have the first of some names that any has.
// An exact spelling comes before one that is only the same when [Plain].
func Find(header []string, names ...string) (columns []int) {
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

// Column is [Find] for names that must give one column. If they give none, the error is an ErrNoColumn.
func (t *Table) Column(names ...string) (int, error) {
	switch found := Find(t.Header, names...); len(found) {
	case 0:
		return NoColumn, fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(cmp.Or(names...), t.Header))
	case 1:
		return found[0], nil
	default:
		return NoColumn, fmt.Errorf("line %d: columns %d and %d are both called %q",
			t.headerLine, found[0]+1, found[1]+1, t.Header[found[0]])
	}
}
