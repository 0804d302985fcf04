package analysis

import "github.com/etd-explorer/etd/data/export"

// SHIM: all of this file waits for its last users to switch.

type Fact struct {
	Name  string
	Value float64
}

func Find(name string) (Analysis, error) { return find(name) }
func (r Request) Validate() error {
	_, err := r.Resolve()
	return err
}
func (r *Result) Basis() string              { return r.RestsOn }
func (r *Result) Heading() string            { return r.Caption }
func (r *Result) Headline() string           { return r.Answer }
func (r *Result) DescribeSteps() string      { return r.describeSteps() }
func (t *Table) Len() int                    { return len(t.Rows) }
func (t *Table) Text(column, row int) string { return t.ResultTable.Text(row, column) }
func (t *Table) Columns() export.Table {
	builder := export.NewBuilder(t.Names()...)
	for _, row := range t.Rows {
		builder.Add(row...)
	}
	return builder.Columns()
}
