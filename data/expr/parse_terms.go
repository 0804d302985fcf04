package expr

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// The limits are far beyond what anyone types. They keep the time and the stack small for any text.
const (
	maxBytes   = 64 << 10
	maxNesting = 200
)

// How tightly the operators bind.
const (
	loosest = iota // c ? a : b, and x | f()
	orLevel
	andLevel
	comparisonLevel
	sumLevel
	productLevel
	signLevel
	powerLevel
	coalesceLevel
)

var levels = map[string]int{
	"|":  loosest,
	"||": orLevel,
	"&&": andLevel,
	"<":  comparisonLevel, "<=": comparisonLevel, ">": comparisonLevel, ">=": comparisonLevel,
	"==": comparisonLevel, "!=": comparisonLevel,
	"+": sumLevel, "-": sumLevel,
	"*": productLevel, "/": productLevel, "%": productLevel,
	"**": powerLevel,
	"??": coalesceLevel,
}

// orders reports whether an operator asks which side is less.
func orders(operator string) bool { return strings.ContainsAny(operator, "<>") }

// parser reads terms by precedence climbing, and the clauses of a condition by recursive descent.
type parser struct {
	lexer
	depth int
	// scope is nil in a formula.
	scope *scope
	// calculated is set on reading an arithmetic operator or a function, which shows that arithmetic was meant.
	calculated bool
	// wordsUntil is where the last calculation failed. Starting another before there could take quadratic time.
	wordsUntil int
}

func newParser(text string, names *scope) (*parser, error) {
	if len(text) > maxBytes {
		return nil, fmt.Errorf("the expression is over the limit of %d KiB", maxBytes>>10)
	}
	p := &parser{lexer: lexer{text: text, hasComments: names == nil}, scope: names}
	p.skip(0)
	return p, nil
}

// enter goes a level deeper. Whoever calls it defers leave.
func (p *parser) enter() error {
	p.depth++
	if p.depth > maxNesting {
		return p.errorf("it nests deeper than the limit of %d", maxNesting)
	}
	return nil
}

func (p *parser) leave() { p.depth-- }

// term reads operands with the operators between them that bind at least as tightly as a level.
func (p *parser) term(level int) (*term, error) {
	defer p.leave()
	if err := p.enter(); err != nil {
		return nil, err
	}
	if level == loosest && p.scope == nil && p.identifier() == "if" {
		return p.ifElse()
	}

	left, err := p.operand()
	for previous := ""; err == nil; {
		operator, length := p.symbol()
		if own, isOperator := levels[operator]; !isOperator || own < level {
			break
		}
		if previous == "??" && operator != "??" && levels[operator] > comparisonLevel {
			return nil, p.errorf("put brackets around a ?? b, or around what it is combined with")
		}
		p.skip(length)
		left, err = p.rightOf(left, operator, orders(previous))
		previous = operator
	}
	for err == nil && level == loosest && p.take("?") {
		left, err = p.branches(left)
	}
	return left, err
}

// rightOf reads what follows an operator. AfterOrder says that left ends in a comparison such as a < b.
func (p *parser) rightOf(left *term, operator string, afterOrder bool) (*term, error) {
	level := levels[operator]
	p.calculated = p.calculated || level > comparisonLevel
	start := p.at
	var right *term
	var err error
	switch {
	case operator == "|":
		return p.call(left)
	case operator == "**":
		right, err = p.term(level) // a ** b ** c is a ** (b ** c)
	case level == comparisonLevel && p.scope != nil:
		right, err = p.compared()
	default:
		right, err = p.term(level + 1)
	}

	switch {
	case err != nil:
		return nil, err
	case level == comparisonLevel && p.scope != nil && data.IsNull(right.number):
		return p.nullTest(left, operator, start)
	case afterOrder && orders(operator):
		return extendChain(left, operator, right), nil
	}
	return operate(operator, left, right), nil
}

// branches reads the rest of c ? a : b, in which a is c if it is left out.
func (p *parser) branches(condition *term) (*term, error) {
	if p.take(":") {
		otherwise, err := p.term(loosest)
		if err != nil {
			return nil, err
		}
		return operate("?:", condition, otherwise), nil
	}
	then, err := p.termBefore(":")
	if err != nil {
		return nil, err
	}
	otherwise, err := p.term(loosest)
	if err != nil {
		return nil, err
	}
	return operate("?", condition, then, otherwise), nil
}

// ifElse reads if c { a } else { b }, which is c ? a : b.
func (p *parser) ifElse() (*term, error) {
	p.skip(len("if"))
	condition, err := p.termBefore("{")
	if err != nil {
		return nil, err
	}
	then, err := p.termBefore("}")
	if err != nil {
		return nil, err
	}
	if p.identifier() != "else" {
		return nil, p.errorf("an else is missing")
	}
	p.skip(len("else"))

	var otherwise *term
	switch {
	case p.identifier() == "if":
		otherwise, err = p.term(loosest)
	case p.take("{"):
		otherwise, err = p.termBefore("}")
	default:
		err = p.expect("{")
	}
	if err != nil {
		return nil, err
	}
	return operate("?", condition, then, otherwise), nil
}

// termBefore reads a whole term, and the symbol that ends it.
func (p *parser) termBefore(closing string) (*term, error) {
	t, err := p.term(loosest)
	if err != nil {
		return nil, err
	}
	return t, p.expect(closing)
}

// operand reads a number, a name, a call or a term in brackets, with any signs before it.
func (p *parser) operand() (*term, error) {
	if p.scope != nil {
		if t, err := p.wholeWord(); t != nil || err != nil {
			return t, err
		}
	}
	rest := p.rest()
	switch {
	case p.take("("):
		return p.termBefore(")")
	case p.take("-"):
		return p.prefixed("-", signLevel)
	case p.take("+"):
		return p.prefixed("+", signLevel)
	case p.scope != nil && p.take("!"):
		return p.prefixed("==", comparisonLevel) // as elsewhere in a condition, it takes a whole comparison
	case p.take("!"):
		return p.prefixed("==", productLevel) // as in Go, not a == b is (not a) == b
	case isQuoted(rest) || strings.HasPrefix(rest, "`"):
		return p.quotedColumn()
	case decimalNumber.MatchString(rest):
		v, err := p.number()
		return &term{number: v}, err
	}
	return p.named()
}

// prefixed reads what follows a sign or a not. -x is 0 - x, and not x is 0 == x.
func (p *parser) prefixed(operator string, level int) (*term, error) {
	t, err := p.term(level)
	if err != nil {
		return nil, err
	}
	return operate(operator, &term{}, t), nil
}

// named reads a constant, a column or a call.
func (p *parser) named() (*term, error) {
	start := p.at
	name := p.identifier()
	if symbol, _ := p.symbol(); name == "" || symbol != "" {
		return nil, p.errorf("a number, a name or a bracket is missing")
	}
	p.skip(len(name))
	if v, isConstant := constants[name]; isConstant {
		return &term{number: v}, nil
	}
	if !strings.HasPrefix(p.rest(), "(") {
		return p.column(name, start)
	}
	if name == "col" {
		return p.colCall()
	}
	p.at = start
	return p.call()
}

// colCall reads the brackets of col("name").
func (p *parser) colCall() (*term, error) {
	p.take("(")
	if !isQuoted(p.rest()) && !strings.HasPrefix(p.rest(), "`") {
		return nil, p.errorf("col takes a name in quotes")
	}
	t, err := p.quotedColumn()
	if err != nil {
		return nil, err
	}
	p.take(",")
	return t, p.expect(")")
}

func (p *parser) quotedColumn() (*term, error) {
	start := p.at
	name, err := p.quotedName()
	if err != nil {
		return nil, err
	}
	return p.column(name, start)
}

// column makes the term for a name. In a condition, that must be one of its names, and stand for numbers.
func (p *parser) column(name string, at int) (*term, error) {
	if p.scope == nil {
		return &term{column: name}, nil
	}
	name, err := data.Resolve(name, p.scope.Names)
	if err != nil {
		return nil, p.errorAt(at, err)
	}
	if kind := p.scope.kindOf(name); !kind.Numeric() {
		return nil, p.errorAt(at, fmt.Errorf("%s holds %v, and arithmetic needs numbers", name, kind))
	}
	return &term{column: name}, nil
}

// call reads a function's name and its values, of which a pipe may have given the first.
func (p *parser) call(args ...*term) (*term, error) {
	start := p.at
	name := strings.ToLower(p.identifier())
	function, known := functions[name]
	if !known {
		return nil, p.errorAt(start, data.Unknown(cmp.Or(p.identifier(), p.word()), slices.Sorted(maps.Keys(functions))))
	}
	p.calculated = true
	p.skip(len(p.identifier()))
	if err := p.expect("("); err != nil {
		return nil, err
	}
	for !p.take(")") {
		arg, err := p.term(loosest)
		if err != nil {
			return nil, err
		}
		args = append(args, arg)
		if !p.take(",") && !strings.HasPrefix(p.rest(), ")") {
			return nil, p.expect(")")
		}
	}
	if len(args) != function.args {
		return nil, p.errorAt(start, errors.New(name+" takes "+data.Count(function.args, "value")))
	}
	return &term{operator: name, apply: function.apply, args: args}, nil
}
