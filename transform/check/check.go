// Package check is quality control as in tsdat: a manager has a checker find
// the values of a variable that fail, and handlers that deal with them.
// It works on slices and does no I/O.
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
	if slices.ContainsFunc(m.Exclude, v.isSelectedBy) {
		return false
	}
	if len(m.ApplyTo) == 0 {
		return v.isSelectedBy(DataVariables)
	}
	return slices.ContainsFunc(m.ApplyTo, v.isSelectedBy)
}

func (v *Variable) isSelectedBy(name string) bool {
	canonical := data.Canonical(name)
	switch {
	case strings.EqualFold(canonical, v.Name), canonical == v.Alias:
		return true
	case v.IsTime():
		return strings.EqualFold(name, Coordinates)
	default:
		return strings.EqualFold(name, DataVariables) && !v.Derived
	}
}

// AppliesToTime reports whether any of some managers looks at the time.
func AppliesToTime(managers []Manager) bool {
	return slices.ContainsFunc(managers, func(m Manager) bool { return m.appliesTo(&Variable{Name: TimeName}) })
}

// Run applies the managers in order to those of some variables that they name.
// Each sees what the earlier ones changed.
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
	}
	if len(rows) != len(v.Values) {
		return fmt.Errorf("its checker judged %d of %d rows", len(rows), len(v.Values))
	}
	clear(rows[:min(t.Padding, len(rows))])

	failure := Failure{Manager: name, Rows: rows}
	finding := Finding{Manager: name, Variable: v.Name}
	for row, failed := range rows {
		if !failed {
			continue
		}
		failure.Count++
		if t.counts(row) {
			finding.Failed++
			if finding.Failed == 1 {
				finding.First = t.Where(row)
			}
		}
	}

	var valuesBefore []float64
	if finding.Failed > 0 && !v.IsTime() {
		valuesBefore = slices.Clone(v.Values)
	}
	rowsBefore := t.Rows
	for _, handler := range m.Handlers {
		given := t.Rows
		if err := handler.Value.Handle(t, v, failure); err != nil {
			return err
		}
		failure.follow(given, t.Rows)
	}

	if finding.Failed > 0 {
		finding.Changed, finding.Lost = t.changes(valuesBefore, v.Values)
		finding.Dropped = missing(rowsBefore, t.Rows)
		t.Findings = append(t.Findings, finding)
	}
	return nil
}

func (t *Table) counts(row int) bool { return t.Counted == nil || t.Counted[row] }

// changes counts the values that differ, and tells how much less they add up to.
func (t *Table) changes(before, after []float64) (changed int, lost float64) {
	for row := range min(len(before), len(after)) {
		was := before[row]
		is := after[row]
		if !t.counts(row) || was == is || data.IsNull(was) && data.IsNull(is) {
			continue
		}
		changed++
		if !data.IsNull(was) {
			lost += was
		}
		if !data.IsNull(is) {
			lost -= is
		}
	}
	return changed, lost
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
