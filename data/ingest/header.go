package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

// NoColumn is the number of a column that is not there.
const NoColumn = -1

// ErrNoColumn marks a name that the header lacks.
var ErrNoColumn = errors.New("no such column")

// WithHeader returns the table below the first row that has one of some names. Without names, the header is the row
// above the first dates. A table without one has the columns "column 1", "column 2" and so on.
// The table itself stays as it is, so another header can be tried. The error is an ErrNoColumn.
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
	if _, isNumbered := sheet.ColumnNumber(names[0]); isNumbered {
		if headed, err := t.withHeaderAboveDate(); err == nil && headed.Has(names...) {
			return headed, nil
		}
	}
	return nil, fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(names[0], widest))
}

// below returns the table that has one of the top rows as its header.
func (t *Table) below(at, anchor int) *Table {
	headed := *t
	headed.nameColumns(t.Top[at], t.Top[:at])
	headed.Anchor = anchor
	headed.headerLine = t.lines[at]
	headed.Top = t.Top[at+1:]
	headed.lines = t.lines[at+1:]
	return &headed
}

func (t *Table) withHeaderAboveDate() (*Table, error) {
	const mostAbove = 2 // a row of units may be in between
	for at := range t.Top {
		for above := at - 1; above >= max(at-mostAbove, 0); above-- {
			if column := dateColumn(t.Top[above], t.Top[at:]); column != NoColumn {
				return t.below(above, column), nil
			}
		}
	}
	if headless := t.withoutHeader(); headless != nil {
		return headless, nil
	}
	return nil, fmt.Errorf("%w: none has dates", ErrNoColumn)
}

// withoutHeader returns the table from its first row of several cells, or nil if that is no row of data.
func (t *Table) withoutHeader() *Table {
	at := slices.IndexFunc(t.Top, func(row []string) bool { return len(row) > 1 })
	if at < 0 {
		return nil
	}
	headless := *t
	headless.Top = t.Top[at:]
	headless.lines = t.lines[at:]
	headless.headerLine = t.lines[at] - 1
	headless.Anchor = NoColumn
	headless.Header = nil
	for column := range slices.MaxFunc(headless.Top, func(a, b []string) int { return len(a) - len(b) }) {
		headless.Header = append(headless.Header, sheet.NumberedColumn(column))
		// A reading of five digits would pass for a spreadsheet's date.
		const shortestNumber = len("20240601")
		first := cell(headless.Top[0], column)
		whole, _, _ := strings.Cut(first, ".")
		isPlain := len(whole) >= shortestNumber || !IsNumber(first) || column == 0
		if headless.Anchor == NoColumn && isPlain && startsDates(headless.Top, column) {
			headless.Anchor = column
		}
	}
	if headless.Anchor == NoColumn {
		return nil
	}
	return &headless
}

// startsDates reports a column that has a date in the first of some rows, and in most of the next few.
// A title may have one or two, such as the period of an export.
func startsDates(rows [][]string, column int) bool {
	const few = 8
	rows = rows[:min(len(rows), few)]
	dates := 0
	for i, row := range rows {
		if IsMoment(cell(row, column)) {
			dates++
		} else if i == 0 || len(row) > len(rows[0]) && !slices.ContainsFunc(row, hasDigit) {
			return false // the true header is further down
		}
	}
	return 2*dates >= len(rows)
}

// TimeWord fits the names that a column of moments may have.
var TimeWord = regexp.MustCompile(`(?i)time|date|datum|tijd|stamp|epoch`)

// dateColumn returns the first column that has a name in a header, and dates in the rows below.
func dateColumn(header []string, rows [][]string) int {
	if len(header) < 2 {
		return NoColumn
	}
	for column, name := range header[:min(len(header), len(rows[0]))] {
		isName := name != "" && !IsNumber(name) && !IsMoment(name)
		// A number can pass for a date, so it needs a name that says so.
		if isName && (TimeWord.MatchString(name) || !IsNumber(rows[0][column])) && startsDates(rows, column) {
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
// A repeated name stands for the first that has it, if the others are empty.
func (t *Table) Column(names ...string) (int, error) {
	found := t.find(names)
	if found == nil {
		return NoColumn, fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(cmp.Or(names...), t.Header))
	}
	first := found[0]
	if len(found) == 1 || t.hasValues(first) && !slices.ContainsFunc(found[1:], t.hasValues) {
		return first, nil
	}
	return NoColumn, fmt.Errorf("line %d: columns %d and %d are both called %q; say which with %q or %q",
		t.headerLine, first+1, found[1]+1, t.written[first], t.Header[first], t.Header[found[1]])
}
