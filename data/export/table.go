package export

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// ResultTable is a small table in memory: the rows of an analysis, a summary, a backtest or a list of runs.
// Files and JSON get its values in full, and terminals and reports get them as text for people.
type ResultTable struct {
	// Name is the table's key in JSON. Title is for people, and may be empty.
	Name, Title string
	Columns     []Column
	// Rows has the cells as [ResultTable.Add] got them. Rows may be dropped or reordered, but only Add appends one.
	Rows [][]any
}

// Column describes one column of a [ResultTable].
type Column struct {
	// Name heads the column in files and JSON. Heading, unless it is empty, takes its place for people.
	Name, Heading string
	// Format shows a number to people, and Unit follows it directly, as in "12.5%".
	// Without a Format, a whole number is shown in full and any other with about four digits.
	Format func(float64) string
	Unit   string
	// Kind is what Add has found the cells to be: Int, Float or Text, or Empty while all are nil.
	// Screens and reports align Text to the left and the others to the right.
	Kind store.Kind
}

// Cell is a value that people see as a text of its own, such as "<0.1%" for 0.02.
type Cell struct {
	Value any
	Text  string
}

// NewResultTable starts a table of columns that need no more than a name.
func NewResultTable(name string, columns ...string) *ResultTable {
	t := &ResultTable{Name: name}
	for _, column := range columns {
		t.Columns = append(t.Columns, Column{Name: column})
	}
	return t
}

// Add appends a row, and keeps the slice. It panics unless there is one cell for each column.
//
// A cell is an int, an int64, a float64, a [Cell], or anything else, which counts as the text that it prints as.
// A []string is a list in JSON, and is joined with semicolons elsewhere.
// One text makes its whole column text. Nil, NaN and the empty text are null.
// People see NaN as a dash and the other two as nothing.
func (t *ResultTable) Add(cells ...any) {
	if len(cells) != len(t.Columns) {
		panic(fmt.Sprintf("export: a row of %d cells in a table of %d columns", len(cells), len(t.Columns)))
	}
	for i, cell := range cells {
		column := &t.Columns[i]
		column.Kind, _ = column.Kind.Unite(kindOf(valueOf(cell))) // numbers and text always unite
	}
	t.Rows = append(t.Rows, cells)
}

// Names lists the columns' names.
func (t *ResultTable) Names() []string {
	names := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

// Text gives a cell as people see it. It may hold text from a file, which a terminal needs [data.Printable] for.
func (t *ResultTable) Text(row, column int) string {
	c := &t.Columns[column]
	switch cell := t.Rows[row][column].(type) {
	case Cell:
		return cell.Text
	case float64:
		return c.showFloat(cell)
	case int:
		return c.showInt(int64(cell))
	case int64:
		return c.showInt(cell)
	default:
		return textOf(cell)
	}
}

func (c *Column) showFloat(v float64) string {
	switch {
	case data.IsNull(v):
		return "-"
	case c.Format != nil:
		return c.Format(v) + c.Unit
	}
	return data.Amount(v) + c.Unit
}

func (c *Column) showInt(n int64) string {
	if c.Format != nil || c.Kind == store.Float {
		return c.showFloat(float64(n))
	}
	return strconv.FormatInt(n, 10) + c.Unit
}

// Print writes the title, the headings and the rows as aligned text that is safe for a terminal.
// It leaves out an empty title, headings that are all empty, and the nil cells at the end of a row.
func (t *ResultTable) Print(out io.Writer) error {
	const gap = 2 // spaces between columns
	w := tabwriter.NewWriter(out, 0, 0, gap, ' ', 0)
	printLine := func(texts ...string) {
		for i, text := range texts {
			texts[i] = data.Printable(text)
		}
		fmt.Fprintln(w, strings.Join(texts, "\t"))
	}

	if t.Title != "" {
		printLine(t.Title)
	}
	texts := make([]string, len(t.Columns))
	for i, column := range t.Columns {
		texts[i] = cmp.Or(column.Heading, column.Name)
	}
	if slices.ContainsFunc(texts, func(heading string) bool { return heading != "" }) {
		printLine(texts...)
	}
	for row, cells := range t.Rows {
		end := 0
		for i, cell := range cells {
			texts[i] = t.Text(row, i)
			if cell != nil {
				end = i + 1
			}
		}
		printLine(texts[:end]...)
	}
	return w.Flush()
}

// Records returns the rows as objects for JSON, in which null and infinity are nil. It never returns nil.
func (t *ResultTable) Records() []map[string]any {
	records := make([]map[string]any, len(t.Rows))
	for row := range records {
		records[row] = make(map[string]any, len(t.Columns))
	}
	for i, column := range t.stored() {
		name := t.Columns[i].Name
		for row, record := range records {
			if list, isList := valueOf(t.Rows[row][i]).([]string); isList {
				record[name] = append([]string{}, list...)
			} else {
				record[name] = plainValue(column, row)
			}
		}
	}
	return records
}

// Write is [Write] for this table.
func (t *ResultTable) Write(ctx context.Context, path string, stdout io.Writer) error {
	columns := t.stored()
	fields := make([]store.Field, len(columns))
	for i, column := range columns {
		fields[i] = store.Field{Name: t.Columns[i].Name, Kind: column.Kind}
	}
	_, err := Write(ctx, path, stdout, fields, columns)
	return err
}

// stored returns the values as files hold them. A column of nothing but nil is text.
func (t *ResultTable) stored() oneBatch {
	columns := make(oneBatch, len(t.Columns))
	for i, column := range t.Columns {
		if column.Kind == store.Int || column.Kind == store.Float {
			columns[i] = t.storedNumbers(i)
			continue
		}
		texts := make([]string, len(t.Rows))
		for row, cells := range t.Rows {
			texts[row] = textOf(valueOf(cells[i]))
		}
		columns[i] = store.Texts(texts)
	}
	return columns
}

func (t *ResultTable) storedNumbers(column int) *store.Column {
	numbers := &store.Column{}
	numbers.Reset(t.Columns[column].Kind, len(t.Rows))
	for row, cells := range t.Rows {
		v := data.Null()
		switch cell := valueOf(cells[column]).(type) {
		case float64:
			v = cell
		case int:
			v = float64(cell)
		case int64:
			v = float64(cell)
		}
		numbers.SetNumber(row, v)
	}
	return numbers
}

func valueOf(cell any) any {
	if shown, ok := cell.(Cell); ok {
		return shown.Value
	}
	return cell
}

func kindOf(value any) store.Kind {
	switch value.(type) {
	case nil:
		return store.Empty
	case int, int64:
		return store.Int
	case float64:
		return store.Float
	}
	return store.Text
}

func textOf(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case string:
		return value
	case []string:
		return strings.Join(value, "; ")
	case float64:
		if data.IsNull(value) {
			return ""
		}
	}
	return fmt.Sprint(value)
}

// oneBatch is a [Source] that is all in memory.
type oneBatch []*store.Column

func (b oneBatch) Each(_ context.Context, visit func([]*store.Column) error) error {
	return visit(b)
}

func (b oneBatch) EachEncoded(_ context.Context, visit func([]*store.Chunk) error) error {
	chunks := make([]*store.Chunk, len(b))
	for i, column := range b {
		chunks[i] = store.Encode(column)
	}
	return visit(chunks)
}
