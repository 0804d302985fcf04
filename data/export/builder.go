package export

import (
	"fmt"

	"github.com/etd-explorer/etd/data/store"
)

// Builder makes a Table row by row. // SHIM: use ResultTable.
type Builder struct {
	names []string
	rows  [][]any
	built Table
}

// NewBuilder starts a table with some columns.
func NewBuilder(names ...string) Builder { return Builder{names: names} }

// Add appends a row. A column's cells are all float64, all int or int64, or else text; nil is null in any.
func (b *Builder) Add(cells ...any) {
	b.rows = append(b.rows, cells)
	b.built = nil
}

// Len is the number of rows.
func (b *Builder) Len() int { return len(b.rows) }

// Columns returns the table.
func (b *Builder) Columns() Table {
	for i := len(b.built); i < len(b.names); i++ {
		b.built = append(b.built, store.NamedColumn{Name: b.names[i], Column: b.column(i)})
	}
	return b.built
}

func (b *Builder) column(i int) *store.Column {
	texts := make([]string, len(b.rows))
	numbers := &store.Column{}
	for row, cells := range b.rows {
		kind := store.Int
		v := 0.0
		switch cell := cells[i].(type) {
		case nil:
			continue
		case float64:
			kind = store.Float
			v = cell
		case int:
			v = float64(cell)
		case int64:
			v = float64(cell)
		default:
			texts[row] = fmt.Sprint(cell)
			continue
		}
		if numbers.Len() == 0 {
			numbers.Repeat(kind, "", len(b.rows))
		}
		numbers.SetNumber(row, v)
	}
	if numbers.Len() > 0 {
		return numbers
	}
	return store.Texts(texts)
}

// Records returns the rows as objects for JSON.
func (t Table) Records() []map[string]any {
	records := make([]map[string]any, t[0].Len())
	for row := range records {
		records[row] = map[string]any{}
		for _, c := range t {
			records[row][c.Name] = plainValue(c.Column, row)
		}
	}
	return records
}
