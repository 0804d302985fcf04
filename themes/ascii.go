package themes

import (
	"unicode"

	"golang.org/x/text/unicode/norm"
)

var asciiStandIns = func() map[rune]rune {
	standIns := map[rune]rune{}
	for standIn, glyphs := range map[rune]string{
		'-': "─╶╴▂", '|': "│┤", '+': "┌┐└┘┬┼▒", '.': "·╭╮…", '\'': "╰╯", '#': "━┃┏┓┗┛╺█", ':': "░┊",
		'^': "▲↑", 'v': "▼↓", '<': "‹←", '>': "›→", 'x': "×", '*': "•°", '_': "▁", '=': "▃", '2': "²",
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
	// A letter loses its accent.
	if bare := norm.NFD.String(string(r))[0]; bare <= unicode.MaxASCII {
		return rune(bare)
	}
	return '?'
}
