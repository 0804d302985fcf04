package themes

import (
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var asciiStandIns = func() map[rune]rune {
	standIns := map[rune]rune{}
	for standIn, glyphs := range map[rune]string{
		'-': "─╶╴▂", '|': "│┤┊", '+': "┌┐└┘┬┴┼▒", '.': "·╭╮…", '\'': "╰╯", '"': "▀",
		'#': "━┃┏┓┗┛╺█■▌▋▊▉", ':': "░▏▎▍",
		'^': "▲↑", 'v': "▼↓", '<': "≤‹←", '>': "≥›→", 'x': "×", '*': "•°═║╔╗╚╝", '_': "▁", '=': "▄▅▃", '2': "²",
		'%': "▓▆▇", '/': "╱", '@': "◆", '~': "≡",
	} {
		for _, glyph := range glyphs {
			standIns[glyph] = standIn
		}
	}
	return standIns
}()

// ASCII returns the stand-in for a character on a terminal that shows nothing else.
func ASCII(r rune) rune {
	if r <= unicode.MaxASCII {
		return r
	}
	if standIn, found := asciiStandIns[r]; found {
		return standIn
	}
	if unicode.Is(unicode.Braille, r) {
		return brailleStandIn(r)
	}
	// A letter loses its accent.
	if bare := norm.NFD.String(string(r))[0]; bare <= unicode.MaxASCII {
		return rune(bare)
	}
	return '?'
}

// brailleStandIn keeps in which half of the cell the dots are, and how high a solid shape stands.
func brailleStandIn(r rune) rune {
	switch {
	case strings.ContainsRune("⣀⣄⣠", r):
		return '_'
	case strings.ContainsRune("⣤⣆⣰⣦⣴⣇⣸", r):
		return '='
	case strings.ContainsRune("⣶⣧⣼⣷⣾⣿", r):
		return '#'
	}
	const upperDots = 0x1b
	const lowerDots = 0xe4
	switch {
	case r&upperDots != 0 && r&lowerDots != 0:
		return ':'
	case r&upperDots != 0:
		return '\''
	case r&lowerDots != 0:
		return '.'
	}
	return ' '
}
