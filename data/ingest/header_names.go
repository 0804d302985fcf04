package ingest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data/sheet"
)

// mostNameRows is how far above a row of units the names may be.
const mostNameRows = 3

// nameColumns gives each column a name of its own. One that is repeated, empty or only a unit gets what stands
// above it, as in "Metering.TotWhOut [Wh]", and else a number, as in "Geschat? (2)".
func (t *Table) nameColumns(written []string, above [][]string) {
	t.written = written
	t.upper = make([]string, len(written))
	t.Header = slices.Clone(written)
	names := mostTellingRow(above, len(written))
	counts := countNames(written)
	for column, name := range written {
		isUnit := strings.HasPrefix(name, "[") && strings.HasSuffix(name, "]")
		if name == "" || isUnit || counts[name] > 1 {
			t.upper[column] = cell(names, column)
			t.Header[column] = strings.TrimSpace(t.upper[column] + " " + name)
		}
	}

	counts = countNames(t.Header)
	seen := map[string]int{}
	for column, name := range t.Header {
		if name != "" && counts[name] > 1 {
			seen[name]++
			t.Header[column] = fmt.Sprintf("%s (%d)", name, seen[name])
		}
	}
}

func countNames(row []string) map[string]int {
	counts := make(map[string]int, len(row))
	for _, name := range row {
		counts[name]++
	}
	return counts
}

// mostTellingRow returns the one with the most different cells, of those that span half of a header. Others are titles.
func mostTellingRow(above [][]string, columns int) (best []string) {
	most := 1
	for _, row := range above[max(len(above)-mostNameRows, 0):] {
		if n := len(countNames(row)); 2*len(row) > columns && n >= most {
			best = row
			most = n
		}
	}
	return best
}

// find returns the columns that one of some names stands for: by the header, by what the file itself has in it
// or above it, or by their number.
func (t *Table) find(names []string) []int {
	for _, header := range [][]string{t.Header, t.written, t.upper} {
		if found := Find(header, names...); found != nil {
			return found
		}
	}
	for _, name := range names {
		if column, isNumbered := sheet.ColumnNumber(name); isNumbered && column < len(t.Header) {
			return []int{column}
		}
	}
	return nil
}

// Has reports whether one of some names stands for any column.
func (t *Table) Has(names ...string) bool { return t.find(names) != nil }

// hasValues goes by the top rows.
func (t *Table) hasValues(column int) bool {
	return slices.ContainsFunc(t.Top, func(row []string) bool { return !IsNullWord(cell(row, column)) })
}

// startsOtherTable reports a second header, below which the columns are not those of the first.
func (t *Table) startsOtherTable(cells []string) bool {
	row := trimmed(cells)
	isSame := func(a, b string) bool { return Plain(a) == Plain(b) }
	return len(row) > 1 && Find(row, cell(t.written, t.Anchor)) != nil && !slices.EqualFunc(row, t.written, isSame)
}
