// Package check is quality control as in tsdat: a manager has a checker find
// the values of a variable that fail, and handlers that deal with them. It works on slices and does no I/O.
package check

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
)

// A Checker returns which rows of a variable fail. It returns nil to skip a variable that it does not apply to.
type Checker interface {
	Check(t *Table, v *Variable) (failed []bool, err error)
}

// A Handler deals with the rows that failed. It is also called if none did.
type Handler interface {
	Handle(t *Table, v *Variable, failure Failure) error
}

// Failure is what a manager's checker found in one variable.
type Failure struct {
	Manager string
	Rows    []bool
	Count   int
}

// Manager is one rule.
type Manager struct {
	Name     string                    `yaml:"name"`
	Checker  component.Spec[Checker]   `yaml:"checker"`
	Handlers []component.Spec[Handler] `yaml:"handlers"`
	// ApplyTo and Exclude name variables, or all of a kind. Without ApplyTo it is DataVariables.
	ApplyTo component.List[string] `yaml:"apply_to,omitempty"`
	Exclude component.List[string] `yaml:"exclude,omitempty"`
}

// The names that stand for the time, and for every variable that was delivered.
const (
	Coordinates   = "COORDS"
	DataVariables = "DATA_VARS"
)

// Validate reports a manager that could do nothing.
func (m *Manager) Validate() error {
	if m.Checker.IsZero() || len(m.Handlers) == 0 {
		return errors.New("a manager needs a checker and handlers")
	}
	return nil
}

func (m *Manager) appliesTo(v *Variable) bool {
	names := func(name string) bool {
		return strings.EqualFold(data.Canonical(name), v.Name) || data.Canonical(name) == v.Alias || strings.EqualFold(name, Coordinates) && v.IsTime() ||
			strings.EqualFold(name, DataVariables) && !v.IsTime() && !v.Derived
	}
	return (slices.ContainsFunc(m.ApplyTo, names) || len(m.ApplyTo) == 0 && names(DataVariables)) && !slices.ContainsFunc(m.Exclude, names)
}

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

// Table is variables over time.
type Table struct {
	Stamps    []data.Stamp
	Variables []*Variable
	// Rows tells where each row came from, and Describe puts that into words. Without it, rows are named by their stamp.
	Rows     []int32
	Describe func(row int32) string
	// Findings has what each manager found so far.
	// If Counted is set, it has only those rows.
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

// AppliesToTime reports whether any of some managers looks at the time.
func AppliesToTime(managers []Manager) bool {
	return slices.ContainsFunc(managers, func(m Manager) bool { return m.appliesTo(&Variable{Name: TimeName}) })
}

// Run applies the managers in order to those of some variables that they name. Each sees what the earlier ones changed.
func (t *Table) Run(managers []Manager, variables ...*Variable) error {
	for _, m := range managers {
		name := cmp.Or(m.Name, m.Checker.Class)
		for _, v := range variables {
			if !m.appliesTo(v) {
				continue
			}
			if err := t.apply(m, name, v); err != nil {
				return fmt.Errorf("%s: %s: %w", name, v.Name, err)
			}
		}
	}
	return nil
}

func (t *Table) apply(m Manager, name string, v *Variable) error {
	rows, err := m.Checker.Value.Check(t, v)
	if err != nil || rows == nil {
		return err
	} else if len(rows) != len(v.Values) {
		return fmt.Errorf("its checker judged %d of %d rows", len(rows), len(v.Values))
	}
	clear(rows[:min(t.Padding, len(rows))])
	failure := Failure{Manager: name, Rows: rows}
	finding := Finding{Manager: name, Variable: v.Name}
	counted := func(row int) bool { return t.Counted == nil || t.Counted[row] }
	for row, failed := range rows {
		if !failed {
			continue
		}
		failure.Count++
		if counted(row) {
			finding.Failed++
			if finding.Failed == 1 {
				finding.First = t.Where(row)
			}
		}
	}
	var before []float64
	sources := t.Rows
	if finding.Failed > 0 && !v.IsTime() {
		before = slices.Clone(v.Values)
	}
	for _, handler := range m.Handlers {
		sources := t.Rows
		if err := handler.Value.Handle(t, v, failure); err != nil {
			return err
		}
		failure.follow(sources, t.Rows)
	}
	for row := range min(len(before), len(v.Values)) {
		if now := v.Values[row]; counted(row) && now != before[row] && !(data.IsNull(now) && data.IsNull(before[row])) {
			was, _ := data.Sum(before[row : row+1])
			is, _ := data.Sum(v.Values[row : row+1])
			finding.Changed = finding.Changed + 1
			finding.Lost = finding.Lost + was - is
		}
	}
	finding.Dropped = missing(sources, t.Rows)
	if finding.Failed > 0 {
		t.Findings = append(t.Findings, finding)
	}
	return nil
}

// follow keeps a failure with its rows, after a handler has dropped or sorted some.
func (f *Failure) follow(before, after []int32) {
	if slices.Equal(before, after) {
		return
	}
	failed := map[int32]bool{}
	for row, source := range before {
		if f.Rows[row] {
			failed[source] = true
		}
	}
	f.Rows = make([]bool, len(after))
	for row, source := range after {
		f.Rows[row] = failed[source]
	}
}

func missing(before, after []int32) []int32 {
	if len(before) == len(after) {
		return nil
	}
	kept := slices.Sorted(slices.Values(after))
	return slices.DeleteFunc(slices.Clone(before), func(row int32) bool {
		_, found := slices.BinarySearch(kept, row)
		return found
	})
}
