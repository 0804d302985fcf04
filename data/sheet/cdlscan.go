package sheet

import (
	"bufio"
	"slices"
	"strconv"
	"strings"
)

// cdlToken is a piece of CDL, without its quotes and escapes.
type cdlToken struct {
	text string
	// mark is one of those below, or the punctuation itself.
	mark byte
}

const (
	endOfText = iota
	bareWord  // a name or a number
	quoted
	keyword // "variables:" and the like, without the colon
)

const (
	cdlPunctuation = ";:{}"
	// cdlSpace has the punctuation too that we can do without.
	cdlSpace = " \t\r\n,=()"
)

var cdlKeywords = []string{"types", "dimensions", "variables", "data", "group"}

type cdlScanner struct {
	in   *bufio.Reader
	text []byte
}

func (s *cdlScanner) next() cdlToken {
	for {
		c, err := s.in.ReadByte()
		switch {
		case err != nil:
			return cdlToken{mark: endOfText}
		case strings.IndexByte(cdlSpace, c) >= 0:
		case strings.IndexByte(cdlPunctuation, c) >= 0:
			return cdlToken{mark: c}
		case c == '/' && s.peek() == '/':
			s.restOfLine()
		case c == '"':
			return s.readQuoted()
		default:
			return s.readWord(c)
		}
	}
}

// peek returns a space at the end of the text.
func (s *cdlScanner) peek() byte {
	if ahead, err := s.in.Peek(1); err == nil {
		return ahead[0]
	}
	return ' '
}

func (s *cdlScanner) take() byte {
	c, _ := s.in.ReadByte() // next finds the end of the text
	return c
}

func (s *cdlScanner) restOfLine() string {
	line, _ := s.in.ReadString('\n')
	return line
}

func (s *cdlScanner) readWord(c byte) cdlToken {
	s.text = s.text[:0]
	for {
		if c == '\\' {
			c = s.take()
		}
		s.text = append(s.text, c)
		if strings.IndexByte(cdlSpace+cdlPunctuation, s.peek()) >= 0 {
			break
		}
		c = s.take()
	}
	token := cdlToken{text: string(s.text), mark: bareWord}
	// After a variable with a keyword's name, ncdump puts a space before the colon.
	if s.peek() == ':' && slices.Contains(cdlKeywords, token.text) {
		s.take()
		token.mark = keyword
	}
	return token
}

func (s *cdlScanner) readQuoted() cdlToken {
	s.text = s.text[:0]
	for {
		c, err := s.in.ReadByte()
		if err != nil || c == '"' {
			return cdlToken{text: string(s.text), mark: quoted}
		}
		if c == '\\' {
			c = s.readEscape()
		}
		s.text = append(s.text, c)
	}
}

// readEscape reads what follows a backslash in a text, as C has it.
func (s *cdlScanner) readEscape() byte {
	const longest = len("377")
	ahead, _ := s.in.Peek(longest)
	value, _, rest, err := strconv.UnquoteChar(`\`+string(ahead), '"')
	if err != nil {
		return s.take()
	}
	_, _ = s.in.Discard(len(ahead) - len(rest))
	return byte(value)
}

// until returns the tokens before a mark. It passes over those in braces, unless it is an opening one that it is after.
func (s *cdlScanner) until(mark byte) (tokens []cdlToken) {
	for depth := 0; ; {
		switch token := s.next(); {
		case token.mark == endOfText || token.mark == mark && depth == 0:
			return tokens
		case token.mark == '{':
			depth++
		case token.mark == '}':
			depth--
		case depth == 0:
			tokens = append(tokens, token)
		}
	}
}

// nextValue returns a variable's next value, or a semicolon after its last.
func (s *cdlScanner) nextValue() cdlToken {
	for {
		switch token := s.next(); token.mark {
		case '{', '}':
		case endOfText:
			return cdlToken{mark: ';'}
		default:
			return token
		}
	}
}

func (s *cdlScanner) skipValues() {
	for token := s.nextValue(); token.mark != ';'; {
		token = s.nextValue()
	}
}
