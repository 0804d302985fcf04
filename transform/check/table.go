package check

import (
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
)

// TimeName is the name of the variable that has the stamps, in seconds since 1970.
const TimeName = "time"

// Variable is one column of a table.
type Variable struct {
	Name   string
	Values []float64
	// Attributes has the bounds that checkers go by, such as valid_max.
	Attributes map[string]component.List[float64]
	// Alias is another name that selects it.
	Alias string
	// Derived is for a column that was not delivered. Only its name selects it.
	Derived bool

	// Flags has, per row, the masks of the Tests that it failed. It is nil before any is recorded.
	Flags []int64
	Tests []data.Test
}

// IsTime reports whether the variable is the table's time.
func (v *Variable) IsTime() bool { return v.Name == TimeName }

// Table is variables over time, as they were delivered. Its stamps may be absent, repeated or out of order, and its
// handlers change it in place. That sets it apart from package frame, whose columns are in order and never change.
type Table struct {
	Stamps    []data.Stamp
	Variables []*Variable
	// Rows tells where each row came from, and Describe puts that into words.
	// Without it, rows are named by their stamp.
	Rows     []int32
	Describe func(row int32) string
	// Findings has what each manager found so far. If Counted is set, it has only those rows.
	Findings []Finding
	Counted  []bool
	// Padding is the number of rows at the start that were not delivered, and so cannot fail.
	Padding int

	time *Variable
}

// Finding counts the values of one variable that a manager's checker failed, and what its handlers did.
type Finding struct {
	Manager, Variable string
	Failed            int
	First             string // where
	// Changed counts values that were removed or replaced. Dropped has the Rows of those that left the table.
	Changed int
	Dropped []int32
	// Lost is how much less the changed values add up to.
	Lost float64
}

// Time returns the stamps as a variable.
func (t *Table) Time() *Variable {
	if t.time == nil {
		t.time = &Variable{Name: TimeName, Values: make([]float64, len(t.Stamps))}
		for row, stamp := range t.Stamps {
			t.time.Values[row] = float64(stamp/1e3) / 1e6
			if stamp == data.NoStamp {
				t.time.Values[row] = data.Null()
			}
		}
	}
	return t.time
}

// Column returns a variable's values by its name, in any letter case.
func (t *Table) Column(name string) ([]float64, error) {
	names := []string{TimeName}
	for _, v := range t.Variables {
		names = append(names, v.Name)
		if strings.EqualFold(v.Name, data.Canonical(name)) {
			return v.Values, nil
		}
	}
	if strings.EqualFold(name, TimeName) {
		return t.Time().Values, nil
	}
	return nil, data.Unknown(name, names)
}

// Where names a row for a message.
func (t *Table) Where(row int) string {
	if t.Describe == nil {
		return t.Stamps[row].String()
	}
	return t.Describe(t.Rows[row])
}

// Keep leaves only some rows, in the order given.
func (t *Table) Keep(rows []int) {
	for _, v := range append([]*Variable{t.Time()}, t.Variables...) {
		v.Values = take(v.Values, rows)
		v.Flags = take(v.Flags, rows)
	}
	t.Stamps = take(t.Stamps, rows)
	t.Rows = take(t.Rows, rows)
}

func take[T any](values []T, rows []int) []T {
	if values == nil {
		return nil
	}
	taken := make([]T, len(rows))
	for i, row := range rows {
		taken[i] = values[row]
	}
	return taken
}
