package dialog

import (
	"al.essio.dev/pkg/shellescape"

	"github.com/etd-explorer/etd/tui/internal/canvas"
)

// wrapCommand quotes a command for a POSIX shell, in lines that the shell joins again.
func wrapCommand(words []string, width int) (lines []string) {
	const continued = ` \`
	room := width - len(continued)
	line := ""
	for _, word := range words {
		pieces := quoteInPieces(word, room)
		switch {
		case line == "":
			line = pieces[0]
		case canvas.Width(line+" "+pieces[0]) <= room:
			line += " " + pieces[0]
		default:
			lines = append(lines, line+continued)
			line = pieces[0]
		}
		for _, piece := range pieces[1:] {
			lines = append(lines, line+`\`) // without a space, the word goes on
			line = piece
		}
	}
	return append(lines, line)
}

// quoteInPieces quotes each piece by itself, since a backslash between quotes does not join lines.
func quoteInPieces(word string, width int) (pieces []string) {
	piece := ""
	for _, letter := range word {
		if piece != "" && canvas.Width(shellescape.Quote(piece+string(letter))) > width {
			pieces = append(pieces, shellescape.Quote(piece))
			piece = ""
		}
		piece += string(letter)
	}
	return append(pieces, shellescape.Quote(piece))
}
