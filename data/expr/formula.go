package expr

import (
	"fmt"
	"slices"
)

// Formula is arithmetic over whole columns. True is 1 and false is 0. An operation on a null gives null,
// as does one without a finite result. As text it goes in and out of YAML.
type Formula struct {
	text string
	root *term
}

// ParseFormula reads one. It does not know which columns there are, so [Formula.Eval] reports an unknown name.
func ParseFormula(text string) (Formula, error) {
	p, err := newParser(text, nil)
	if err != nil {
		return Formula{}, err
	}
	root, err := p.term(loosest)
	if err == nil && p.rest() != "" {
		err = p.errorf("an operator is missing, or there is a bracket too many")
	}
	if err != nil {
		return Formula{}, fmt.Errorf("cannot read the formula %.80q: %w", text, err)
	}
	return Formula{text: text, root: root}, nil
}

// IsZero reports whether there is no formula.
func (f Formula) IsZero() bool { return f.root == nil }

// MarshalText returns the formula as it was written.
func (f Formula) MarshalText() ([]byte, error) { return []byte(f.text), nil }

// UnmarshalText is [ParseFormula].
func (f *Formula) UnmarshalText(text []byte) (err error) {
	*f, err = ParseFormula(string(text))
	return err
}

// IsAmount reports whether the result adds up over time, given which columns do.
// A sum of amounts does, as does an amount times a price. The ratio of two amounts does not.
func (f Formula) IsAmount(isAmount func(column string) bool) bool {
	return !f.IsZero() && f.root.degree(isAmount) == 1
}

// Eval returns a value for each of some rows, in new memory. Column gives a column's values by its name.
// Without a formula, all values are 0.
func (f Formula) Eval(rows int, column func(name string) ([]float64, error)) ([]float64, error) {
	if f.IsZero() {
		return make([]float64, rows), nil
	}
	values, err := f.root.eval(rows, column)
	if f.root.column != "" {
		values = slices.Clone(values)
	}
	return values, err
}
