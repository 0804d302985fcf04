package expr

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// lexer cuts a text into tokens on demand, since the parser knows which kind may come next:
// 2023-06 is one word after "ReadingDate >=", and three tokens in a formula.
type lexer struct {
	text string
	at   int // in bytes, and never at a space
	// hasComments is false for a condition, in which // may be part of a word.
	hasComments bool
}

// positionError is a fault at a byte of the text.
type positionError struct {
	err    error
	at     int
	before string
}

func (e *positionError) Error() string {
	return fmt.Sprintf("%v (at character %d)", e.err, utf8.RuneCountInString(e.before)+1)
}

func (e *positionError) Unwrap() error { return e.err }

func (l *lexer) errorAt(at int, err error) error {
	return &positionError{err: err, at: at, before: l.text[:at]}
}

func (l *lexer) errorf(format string, args ...any) error {
	return l.errorAt(l.at, fmt.Errorf(format, args...))
}

// furthest returns the error of the reading that got further, or else the first.
func furthest(first, second error) error {
	a, _ := errors.AsType[*positionError](first)
	b, _ := errors.AsType[*positionError](second)
	if a == nil || b != nil && b.at > a.at {
		return second
	}
	return first
}

func (l *lexer) rest() string { return l.text[l.at:] }

// skip passes over some bytes, and the spaces and comments after them.
func (l *lexer) skip(bytes int) {
	rest := strings.TrimLeftFunc(l.rest()[bytes:], unicode.IsSpace)
	for l.hasComments {
		after, found := cutComment(rest)
		if !found {
			break
		}
		rest = strings.TrimLeftFunc(after, unicode.IsSpace)
	}
	l.at = len(l.text) - len(rest)
}

func cutComment(text string) (after string, found bool) {
	if comment, ok := strings.CutPrefix(text, "//"); ok {
		_, after, _ = strings.Cut(comment, "\n")
		return after, true
	}
	if comment, ok := strings.CutPrefix(text, "/*"); ok {
		_, after, found = strings.Cut(comment, "*/")
	}
	return after, found
}

// symbols has each one before those that it starts with.
var symbols = strings.Fields("** ?? || && <= >= == != + - * / % ^ < > = ! ~ ( ) { } ? : , |")

// spellings are other ways to write a symbol. The words may be in any letter case.
var spellings = map[string]string{"and": "&&", "or": "||", "not": "!", "^": "**", "=": "=="}

// symbol returns the operator or bracket that comes next, in its usual spelling, and its length in the text.
func (l *lexer) symbol() (symbol string, length int) {
	for _, symbol := range symbols {
		if strings.HasPrefix(l.rest(), symbol) {
			return cmp.Or(spellings[symbol], symbol), len(symbol)
		}
	}
	word := l.identifier()
	if symbol := spellings[strings.ToLower(word)]; symbol != "" {
		return symbol, len(word)
	}
	return "", 0
}

// take passes over a symbol, if that comes next.
func (l *lexer) take(symbol string) bool {
	next, length := l.symbol()
	if next != symbol {
		return false
	}
	l.skip(length)
	return true
}

func (l *lexer) expect(symbol string) error {
	if !l.take(symbol) {
		return l.errorf("a %s is missing", symbol)
	}
	return nil
}

// identifier returns the letters, digits and underscores that come next.
func (l *lexer) identifier() string {
	end := strings.IndexFunc(l.rest(), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && r != '_' && r != '$'
	})
	if end < 0 {
		return l.rest()
	}
	return l.rest()[:end]
}

// wordEnds are the characters that a word of a condition cannot have, unless it is in quotes.
const wordEnds = " \t\n\f\r\"'<>=!~&|()"

// word returns all up to the next space, bracket or comparison, or else a text with its quotes.
// It is empty if neither comes next.
func (l *lexer) word() string {
	rest := l.rest()
	if isQuoted(rest) {
		closing := strings.IndexByte(rest[1:], rest[0])
		if closing < 0 {
			return ""
		}
		return rest[:closing+2]
	}
	if end := strings.IndexAny(rest, wordEnds); end >= 0 {
		return rest[:end]
	}
	return rest
}

// isBetweenWords reports whether the position is not in the middle of a word.
func (l *lexer) isBetweenWords() bool {
	return l.at == 0 || l.rest() == "" || strings.ContainsAny(l.text[l.at-1:l.at+1], wordEnds)
}

func isQuoted(word string) bool { return strings.HasPrefix(word, `"`) || strings.HasPrefix(word, "'") }

func unquote(word string) string {
	if isQuoted(word) {
		return word[1 : len(word)-1]
	}
	return word
}

// quotedName reads a formula's name in quotes. Unless those are backquotes, a backslash escapes as it does in Go.
func (l *lexer) quotedName() (string, error) {
	quote := l.rest()[0]
	rest := l.rest()[1:]
	var name strings.Builder
	for rest != "" && rest[0] != quote {
		if rest[0] != '\\' || quote == '`' {
			name.WriteByte(rest[0])
			rest = rest[1:]
			continue
		}
		r, _, tail, err := strconv.UnquoteChar(rest, quote)
		if err != nil {
			return "", l.errorf(`write a backslash in a name as \\`)
		}
		name.WriteRune(r)
		rest = tail
	}
	if rest == "" || name.Len() == 0 {
		return "", l.errorf("a name in quotes is empty or not closed")
	}
	l.skip(len(l.rest()) - len(rest) + 1)
	return name.String(), nil
}

var (
	decimalNumber = regexp.MustCompile(`^(\d[\d_]*\.?[\d_]*|\.\d[\d_]*)([eE][+-]?[\d_]+)?`)
	basedNumber   = regexp.MustCompile(`^0([xX][[:xdigit:]_]+|[oO][0-7_]+|[bB][01_]+)`)
)

// number reads one as Go writes them, except that a leading zero does not make it octal.
func (l *lexer) number() (v float64, err error) {
	start := l.at
	written := basedNumber.FindString(l.rest())
	if written != "" {
		var whole int64
		whole, err = strconv.ParseInt(strings.ReplaceAll(written, "_", ""), 0, 64)
		v = float64(whole)
	} else {
		written = decimalNumber.FindString(l.rest())
		v, err = strconv.ParseFloat(strings.ReplaceAll(written, "_", ""), 64)
	}
	l.at += len(written)
	if attached := l.identifier(); err != nil || attached != "" {
		return 0, l.errorAt(start, fmt.Errorf("%s is not a number", written+attached))
	}
	l.skip(0)
	return v, nil
}
