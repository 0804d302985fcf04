package expr

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// A clause can often be read in two ways. By words, "Postcode == 12-34" compares with a text, and "2023-06" is
// looked for; as a calculation, both subtract. The parser reads by words first, and goes back to read a calculation
// only if the words make no sense or an operator follows them.

var errBrackets = errors.New("the brackets do not match")

// alternatives reads clauses with and and or between them, up to the end or a closing bracket.
// Nothing at all holds for every row.
func (p *parser) alternatives() (clause, error) {
	defer p.leave()
	if err := p.enter(); err != nil || p.atEnd() {
		return clause{}, err
	}
	either := clause{any: true}
	var all clause
	for {
		part, err := p.negatable()
		if err != nil {
			return clause{}, err
		}
		all.parts = append(all.parts, part)
		switch {
		case p.atEnd():
			either.parts = append(either.parts, all)
			return either, nil
		case p.takeJoiner("||"):
			either.parts = append(either.parts, all)
			all = clause{}
		default:
			p.takeJoiner("&&") // clauses side by side must all hold too
		}
	}
}

func (p *parser) atEnd() bool { return p.rest() == "" || p.rest()[0] == ')' }

// takeJoiner passes over &&, || or !. Their words count only as whole words, and not where they are compared.
func (p *parser) takeJoiner(symbol string) bool {
	if strings.HasPrefix(p.rest(), symbol) {
		return p.take(symbol)
	}
	word := p.word()
	if spellings[strings.ToLower(word)] != symbol {
		return false
	}
	start := p.at
	p.skip(len(word))
	if operator, _ := p.takeComparedWord(); operator != "" {
		p.at = start
		return false
	}
	return true
}

// negatable reads one clause, with any nots before it.
func (p *parser) negatable() (c clause, err error) {
	negated := false
	for p.takeJoiner("!") {
		negated = !negated
	}
	start := p.at
	switch {
	case p.atEnd() || p.takeJoiner("&&") || p.takeJoiner("||"):
		err = p.errorAt(start, errors.New("a comparison is missing beside an and, an or or a not"))
	case p.rest()[0] == '(':
		c, err = p.bracketed()
	default:
		c, err = p.unbracketed()
	}
	if negated {
		c.negate()
	}
	return c, err
}

// bracketed reads clauses in brackets, or a calculation that starts with a bracket.
func (p *parser) bracketed() (clause, error) {
	start := p.at
	p.take("(")
	group, groupErr := p.alternatives()
	if groupErr == nil && !p.take(")") {
		groupErr = p.errorAt(p.at, errBrackets)
	}
	next, _ := p.symbol()
	if groupErr == nil && levels[next] < comparisonLevel {
		return group, nil
	}

	end := p.at
	calculation, err := p.calculationFrom(start)
	switch {
	case err == nil:
		return calculation, nil
	case groupErr != nil || levels[next] == comparisonLevel:
		return clause{}, furthest(groupErr, err)
	}
	p.at = end
	return group, nil
}

// unbracketed reads a comparison, a word by itself, or a calculation.
func (p *parser) unbracketed() (clause, error) {
	start := p.at
	words, wordsErr := p.words()
	// What check finds is left for the end, where all such problems are reported together.
	isSound := wordsErr == nil && words.name != "" && p.scope.checkComparison(&words) == nil
	goesOn := isSound && p.atArithmetic() && words.operator != "~" && p.scope.kindOf(words.name).Numeric()
	if isSound && !goesOn || !isSound && start < p.wordsUntil {
		return words, wordsErr
	}

	end := p.at
	_, operatorLength := p.symbol()
	operatorIsAlone := operatorLength == len(p.word())
	calculation, err := p.calculationFrom(start)
	if err == nil {
		return calculation, nil
	}
	p.wordsUntil = p.at
	// A word to look for may seem to start a sum, as 2-onder-1-kap does.
	isSearch := wordsErr == nil && words.name == "" && p.scope.Searches && !p.scope.has(words.value)
	if p.calculated && !isSearch && (!isSound || operatorIsAlone) {
		return clause{}, err
	}
	p.at = end
	return words, wordsErr
}

// atArithmetic reports whether an arithmetic operator comes next.
func (p *parser) atArithmetic() bool {
	next, _ := p.symbol()
	return levels[next] > comparisonLevel
}

// calculationFrom goes back, and reads a comparison of terms or a call of isnull.
func (p *parser) calculationFrom(start int) (clause, error) {
	p.at = start
	p.calculated = false
	t, err := p.term(comparisonLevel)
	switch {
	case err != nil:
		return clause{}, err
	case !p.isBetweenWords():
		return clause{}, p.errorf("an operator is missing")
	case levels[t.operator] != comparisonLevel && t.operator != "isnull":
		return clause{}, p.errorf("a calculation needs a comparison, as in a + b > 0")
	}
	return clause{calculation: t, at: start}, nil
}

// words reads a name, an operator and a word, or else a word by itself.
func (p *parser) words() (c clause, err error) {
	start := p.at
	first := p.word()
	if first == "" {
		return c, p.errorf("cannot read %.80q; write a name, one of < <= == != >= > ~ and a value, and close every quote",
			strings.TrimSpace(p.rest()))
	}
	p.skip(len(first))
	operator, second := p.takeComparedWord()
	if operator == "" {
		return clause{operator: "~", value: unquote(first), quoted: isQuoted(first), at: start}, nil
	}

	c = clause{operator: operator, value: unquote(second), quoted: isQuoted(second), at: start}
	c.clock = p.scope.Clock
	if c.name, err = data.Resolve(unquote(first), p.scope.Names); err != nil {
		return clause{}, p.errorAt(start, err)
	}
	if err := p.interpretValue(&c); err != nil {
		return clause{}, p.errorAt(start, err)
	}
	return c, nil
}

// takeComparedWord passes over a comparison's operator and the word after it, if both come next.
func (p *parser) takeComparedWord() (operator, word string) {
	operator, length := p.symbol()
	if levels[operator] != comparisonLevel && operator != "~" {
		return "", ""
	}
	start := p.at
	p.skip(length)
	word = p.word()
	if word == "" {
		p.at = start
		return "", ""
	}
	p.skip(len(word))
	return operator, word
}

// interpretValue settles whether the word on the right is a name, a length of time, or a value as it stands.
func (p *parser) interpretValue(c *clause) error {
	if c.asksForNull() && orders(c.operator) {
		return orderedNull(c.name)
	}
	if _, isNumber := parseNumber(c.value); isNumber || c.quoted || c.operator == "~" || c.asksForNull() {
		return nil
	}
	if other, err := data.Resolve(c.value, p.scope.Names); err == nil {
		c.other = other
		c.value = ""
		return nil
	}
	if !orders(c.operator) || isMoment(c.value) {
		return nil
	}
	if hours, isLength := parseHours(c.value); isLength {
		c.value = fmt.Sprint(hours)
		return nil
	}
	// Ordering numbers as text would quietly pick the wrong rows.
	return fmt.Errorf("%s %s needs a number with a decimal point, a date, a name, or text in quotes, "+
		"and %s is none of those", c.name, c.operator, c.value)
}

func orderedNull(name string) error {
	return fmt.Errorf("nothing is less or more than null; write %s == null or %[1]s != null", name)
}

// wholeWord reads a name that is no plain word, such as Zon-opwekTotaal, in a condition's calculation.
// It returns nil if no such name comes next.
func (p *parser) wholeWord() (*term, error) {
	if !p.isBetweenWords() || isQuoted(p.rest()) {
		return nil, nil //nolint:nilnil // The other forms of an operand are tried next.
	}
	start := p.at
	word := strings.TrimSuffix(p.word(), ",")
	if word != p.identifier() && isMoment(word) {
		return nil, p.errorf("%s is a date, and arithmetic needs numbers; to subtract, put spaces around the -", word)
	}
	if _, isNumber := parseNumber(word); isNumber || word == "" || word == p.identifier() || !p.scope.has(word) {
		return nil, nil //nolint:nilnil // As above.
	}
	p.skip(len(word))
	return p.column(word, start)
}

// compared reads the right side of a comparison in a condition's calculation. By itself, a number may have a unit.
func (p *parser) compared() (*term, error) {
	start := p.at
	word := p.word()
	p.skip(len(word))
	if !p.atArithmetic() {
		if v, isNumber := parseNumber(word); isNumber {
			return &term{number: v}, nil
		}
		if hours, isLength := parseHours(word); isLength {
			return &term{number: hours}, nil
		}
		if strings.EqualFold(word, nullWord) {
			return &term{number: data.Null()}, nil
		}
		if isQuoted(word) {
			return nil, p.errorAt(start, fmt.Errorf("%s is text, and a calculation gives a number", word))
		}
	}
	p.at = start
	return p.term(comparisonLevel + 1)
}

// nullTest gives "== null" and "!= null" the meaning that they have elsewhere in a condition.
func (p *parser) nullTest(t *term, operator string, at int) (*term, error) {
	if orders(operator) {
		return nil, p.errorAt(at, orderedNull("a"))
	}
	isNull := &term{operator: "isnull", apply: functions["isnull"].apply, args: []*term{t}}
	return operate(operator, isNull, &term{number: 1}), nil
}

// parseNumber allows a percent sign, since shares are shown with one.
func parseNumber(text string) (float64, bool) {
	v, err := strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64)
	return v, err == nil && !math.IsNaN(v)
}

// parseHours reads a length such as 2d or 0.5h, for the names that stand for a number of hours.
func parseHours(text string) (float64, bool) {
	unit := strings.TrimLeft(text, ".0123456789")
	count, isNumber := parseNumber(strings.TrimSuffix(text, unit))
	// Other units of time are refused, since 100m or 500W is more likely meant as metres or watts.
	if !isNumber || unit != "d" && unit != "h" && unit != "min" {
		return 0, false
	}
	one, err := data.ParseDuration("1" + unit)
	return count * one.Hours(), err == nil
}

func isMoment(text string) bool {
	_, err := data.Calendar{}.ParseMoment(text)
	return err == nil
}
