package expr

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// term is a number, a column, or an operation on other terms.
type term struct {
	number float64
	column string

	operator string // or the name of a function
	apply    func(args []float64) float64
	args     []*term
}

// operation is what an operator or a function does with one row's values.
type operation struct {
	args  int
	apply func(args []float64) float64
}

var operators = map[string]operation{
	"+":  binary(func(a, b float64) float64 { return a + b }),
	"-":  binary(func(a, b float64) float64 { return a - b }),
	"*":  binary(func(a, b float64) float64 { return a * b }),
	"/":  binary(func(a, b float64) float64 { return a / b }),
	"%":  binary(func(a, b float64) float64 { return a - b*math.Floor(a/b) }),
	"**": binary(func(a, b float64) float64 { return math.Pow(a, b) + nullIf(a+b) }),
	"<":  test(func(a, b float64) bool { return a < b }),
	"<=": test(func(a, b float64) bool { return a <= b }),
	">":  test(func(a, b float64) bool { return a > b }),
	">=": test(func(a, b float64) bool { return a >= b }),
	"==": test(func(a, b float64) bool { return a == b }),
	"!=": test(func(a, b float64) bool { return a != b }),
	"&&": test(func(a, b float64) bool { return a != 0 && b != 0 }),
	"||": test(func(a, b float64) bool { return a != 0 || b != 0 }),
	"??": binary(coalesce),
	"?:": {args: 2, apply: func(v []float64) float64 { return choose([]float64{v[0], v[0], v[1]}) }},
	"?":  {args: 3, apply: choose},
}

var functions = map[string]operation{
	"abs":    unary(math.Abs),
	"sqrt":   unary(math.Sqrt),
	"exp":    unary(math.Exp),
	"log":    unary(math.Log),
	"sin":    unary(math.Sin),
	"cos":    unary(math.Cos),
	"round":  unary(math.Round),
	"floor":  unary(math.Floor),
	"ceil":   unary(math.Ceil),
	"atan2":  binary(math.Atan2),
	"min":    binary(math.Min),
	"max":    binary(math.Max),
	"isnull": unary(func(a float64) float64 { return truth(data.IsNull(a)) }),
}

var constants = map[string]float64{"pi": math.Pi, "true": 1, "false": 0, "null": data.Null(), "nil": data.Null()}

func unary(f func(a float64) float64) operation {
	return operation{args: 1, apply: func(v []float64) float64 { return f(v[0]) }}
}

func binary(f func(a, b float64) float64) operation {
	return operation{args: 2, apply: func(v []float64) float64 { return f(v[0], v[1]) }}
}

// test gives 1 or 0, or null if either side is.
func test(holds func(a, b float64) bool) operation {
	return binary(func(a, b float64) float64 { return truth(holds(a, b)) + nullIf(a+b) })
}

func truth(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

// nullIf is 0 for a finite number and else null, so that adding it passes a null on without a branch.
func nullIf(v float64) float64 { return 0 * v }

func coalesce(v, otherwise float64) float64 {
	if data.IsNull(v) {
		return otherwise
	}
	return v
}

// choose is c ? a : b.
func choose(v []float64) float64 {
	if v[0] != 0 {
		return v[1] + nullIf(v[0])
	}
	return v[2] + nullIf(v[0])
}

func operate(operator string, args ...*term) *term {
	return &term{operator: operator, apply: operators[operator].apply, args: args}
}

// extendChain turns a < b into a < b < c, which holds if both comparisons do.
func extendChain(chain *term, operator string, next *term) *term {
	// The middle term is not repeated in the tree, which would double the work at each level of nesting.
	earlier := chain.apply
	compare := operators[operator].apply
	return &term{operator: operator, args: append(chain.args, next), apply: func(v []float64) float64 {
		return earlier(v[:len(v)-1]) * compare(v[len(v)-2:])
	}}
}

// eachColumn visits the names in the order in which they are written.
func (t *term) eachColumn(visit func(name string)) {
	if t.column != "" {
		visit(t.column)
	}
	for _, arg := range t.args {
		arg.eachColumn(visit)
	}
}

// degree is how often the amounts are a factor of the term.
func (t *term) degree(isAmount func(string) bool) int {
	of := func(arg int) int { return t.args[arg].degree(isAmount) }
	switch t.operator {
	case "":
		if t.column != "" && isAmount(t.column) {
			return 1
		}
	case "*":
		return of(0) + of(1)
	case "/":
		return of(0) - of(1)
	case "+", "-", "??", "?:", "min", "max":
		return max(of(0), of(1))
	case "?":
		return max(of(1), of(2))
	case "abs", "round", "floor", "ceil":
		return of(0)
	}
	return 0
}

// eval returns the term's value in each row. For a column by itself that is the column's own memory.
func (t *term) eval(rows int, column func(name string) ([]float64, error)) ([]float64, error) {
	switch {
	case t.column != "":
		return column(t.column)
	case t.apply == nil:
		return slices.Repeat([]float64{t.number}, rows), nil
	}

	inputs := make([][]float64, len(t.args))
	for i, arg := range t.args {
		var err error
		if inputs[i], err = arg.eval(rows, column); err != nil {
			return nil, err
		}
	}

	args := make([]float64, len(t.args))
	values := make([]float64, rows)
	for row := range values {
		for i, input := range inputs {
			args[i] = input[row]
		}
		values[row] = t.apply(args)
		if !data.IsFinite(values[row]) {
			values[row] = data.Null()
		}
	}
	return values, nil
}
