// Package formula is a SHIM for package expr. It evaluates arithmetic over whole columns, such as x / 10 * 0.514444.
//
// True is 1 and false 0. An operation on a null gives null, as does one without a finite result.
package formula

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"

	"github.com/etd-explorer/etd/data"
)

// maxBytes is far beyond what anyone types, and bounds the nesting.
const maxBytes = 4096

// Formula is a parsed expression. As text it goes in and out of YAML.
type Formula struct {
	text string
	root term
}

// term is a number, a column, or an operation on other terms.
type term struct {
	number    float64
	column    string
	operation func(args []float64) float64
	args      []term
	name      string // of the operation
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

type operation struct {
	args  int
	apply func(args []float64) float64
}

func unary(f func(a float64) float64) operation {
	return operation{1, func(v []float64) float64 { return f(v[0]) }}
}

func binary(f func(a, b float64) float64) operation {
	return operation{2, func(v []float64) float64 { return f(v[0], v[1]) }}
}

// strict makes a comparison null if either side is.
func strict(holds func(a, b float64) bool) operation {
	return binary(func(a, b float64) float64 { return truth(holds(a, b)) + 0*(a+b) })
}

var operators = map[string]operation{
	"+": binary(func(a, b float64) float64 { return a + b }), "-": binary(func(a, b float64) float64 { return a - b }),
	"*": binary(func(a, b float64) float64 { return a * b }), "/": binary(func(a, b float64) float64 { return a / b }),
	"%":  binary(func(a, b float64) float64 { return a - b*math.Floor(a/b) }),
	"**": binary(func(a, b float64) float64 { return math.Pow(a, b) + 0*(a+b) }),
	"<":  strict(func(a, b float64) bool { return a < b }), "<=": strict(func(a, b float64) bool { return a <= b }),
	">": strict(func(a, b float64) bool { return a > b }), ">=": strict(func(a, b float64) bool { return a >= b }),
	"==": strict(func(a, b float64) bool { return a == b }), "!=": strict(func(a, b float64) bool { return a != b }),
	"&&": strict(func(a, b float64) bool { return a != 0 && b != 0 }), "||": strict(func(a, b float64) bool { return a != 0 || b != 0 }),
	"??": {2, func(v []float64) float64 { return v[int(truth(data.IsNull(v[0])))] }},
}

var spellings = map[string]string{"^": "**", "and": "&&", "or": "||"}

var functions = map[string]operation{
	"abs": unary(math.Abs), "sqrt": unary(math.Sqrt), "exp": unary(math.Exp), "log": unary(math.Log),
	"sin": unary(math.Sin), "cos": unary(math.Cos), "round": unary(math.Round), "floor": unary(math.Floor), "ceil": unary(math.Ceil),
	"atan2": binary(math.Atan2), "min": binary(math.Min), "max": binary(math.Max),
	"isnull": unary(func(a float64) float64 { return truth(data.IsNull(a)) }),
}

// Parse reads a formula. A column whose name is no plain word is written col("Zon-opwekTotaal").
func Parse(text string) (Formula, error) {
	if len(text) > maxBytes {
		return Formula{}, fmt.Errorf("the formula is over the limit of %d bytes", maxBytes)
	}
	tree, err := parser.Parse(text)
	if err != nil {
		first, _, _ := strings.Cut(err.Error(), "\n")
		return Formula{}, fmt.Errorf("cannot read the formula %q: %s", text, first)
	}
	root, err := compile(tree.Node)
	return Formula{text, root}, err
}

func compile(node ast.Node) (term, error) {
	switch n := node.(type) {
	case *ast.IntegerNode:
		return term{number: float64(n.Value)}, nil
	case *ast.FloatNode:
		return term{number: n.Value}, nil
	case *ast.BoolNode:
		return term{number: truth(n.Value)}, nil
	case *ast.NilNode:
		return term{number: data.Null()}, nil
	case *ast.IdentifierNode:
		if constant, is := map[string]float64{"null": data.Null(), "pi": math.Pi}[n.Value]; is {
			return term{number: constant}, nil
		}
		return term{column: n.Value}, nil
	case *ast.UnaryNode:
		operator := map[string]string{"-": "-", "+": "+", "!": "==", "not": "=="}[n.Operator]
		return apply(operator, operators, &ast.IntegerNode{}, n.Node)
	case *ast.BinaryNode:
		if spelled, other := spellings[n.Operator]; other {
			n.Operator = spelled
		}
		return apply(n.Operator, operators, n.Left, n.Right)
	case *ast.ConditionalNode:
		choose := operation{3, func(v []float64) float64 { return v[2-int(truth(v[0] != 0))] + 0*v[0] }}
		return apply("?", map[string]operation{"?": choose}, n.Cond, n.Exp1, n.Exp2)
	case *ast.BuiltinNode:
		return apply(n.Name, functions, n.Arguments...)
	case *ast.CallNode:
		if n.Callee.String() != "col" {
			return apply(n.Callee.String(), functions, n.Arguments...)
		}
		if len(n.Arguments) == 1 {
			if name, isText := n.Arguments[0].(*ast.StringNode); isText && name.Value != "" {
				return term{column: name.Value}, nil
			}
		}
	}
	return term{}, fmt.Errorf("a formula has numbers, columns, operators and functions, and %s is none of those", node)
}

func apply(name string, known map[string]operation, args ...ast.Node) (term, error) {
	op, found := known[name]
	if !found {
		return term{}, data.Unknown(name, slices.Sorted(maps.Keys(known)))
	} else if op.args != len(args) {
		return term{}, fmt.Errorf("%s takes %s", name, data.Count(op.args, "value"))
	}
	t := term{operation: op.apply, name: name, args: make([]term, len(args))}
	var errs []error
	for i, arg := range args {
		var err error
		t.args[i], err = compile(arg)
		errs = append(errs, err)
	}
	return t, errors.Join(errs...)
}

func (f Formula) String() string { return f.text }

// IsZero reports whether there is no formula.
func (f Formula) IsZero() bool { return f.text == "" }

// MarshalText implements encoding.TextMarshaler.
func (f Formula) MarshalText() ([]byte, error) { return []byte(f.text), nil }

// UnmarshalText is [Parse].
func (f *Formula) UnmarshalText(text []byte) (err error) {
	*f, err = Parse(string(text))
	return err
}

// IsAmount reports whether the result adds up over time, given which columns do: a sum of amounts does, as does one times a price, and their ratio does not.
func (f Formula) IsAmount(isAmount func(column string) bool) bool {
	return f.root.degree(isAmount) == 1
}

// degree is how often the amounts are a factor of the term.
func (t term) degree(isAmount func(string) bool) int {
	of := func(arg int) int { return t.args[arg].degree(isAmount) }
	switch t.name {
	case "":
		return int(truth(t.column != "" && isAmount(t.column)))
	case "*":
		return of(0) + of(1)
	case "/":
		return of(0) - of(1)
	case "+", "-", "??", "min", "max":
		return max(of(0), of(1))
	case "?":
		return max(of(1), of(2))
	case "abs", "round", "floor", "ceil":
		return of(0)
	}
	return 0
}

// Eval returns a new value for each of some rows. Column gives a column's values by its name.
func (f Formula) Eval(rows int, column func(name string) ([]float64, error)) ([]float64, error) {
	values, err := f.root.eval(rows, column)
	if f.root.column != "" {
		values = slices.Clone(values)
	}
	return values, err
}

func (t term) eval(rows int, column func(name string) ([]float64, error)) ([]float64, error) {
	switch {
	case t.column != "":
		return column(t.column)
	case t.operation == nil:
		return slices.Repeat([]float64{t.number}, rows), nil
	}
	inputs := make([][]float64, len(t.args))
	args := make([]float64, len(t.args))
	for i, arg := range t.args {
		var err error
		if inputs[i], err = arg.eval(rows, column); err != nil {
			return nil, err
		}
	}
	values := make([]float64, rows)
	for row := range values {
		for i, input := range inputs {
			args[i] = input[row]
		}
		values[row] = t.operation(args)
		if !data.IsFinite(values[row]) {
			values[row] = data.Null()
		}
	}
	return values, nil
}
