package ingest

import (
	"strings"

	"github.com/etd-explorer/etd/data"
)

// Ungroup takes the marks of thousands out of the numbers among a list's cells, which may be any text.
// It goes by a cell that can have no other meaning, such as 1.085,5, and changes nothing without one.
// It returns a cell that is then left in doubt: one such as 2.500, where others have the other mark for decimals.
// Typed says that the cells are a workbook's, whose stored numbers have a point whatever its text has.
func Ungroup(cells []string, typed bool) (doubtful string) {
	isText := func(cell string) bool { return IsNumber(cell) && (!typed || !isStored(cell)) }
	var evidence numberEvidence
	for _, cell := range cells {
		if isText(cell) {
			evidence.add(cell)
		}
	}
	style := evidence.style
	if style.mark == eitherMark {
		return ""
	}
	for i, cell := range cells {
		if !isText(cell) || !strings.Contains(cell, string(otherMark(style.mark))) {
			continue
		}
		if v, err := style.parse(cell); err == nil {
			cells[i] = data.Exact(v)
		} else if either.MatchString(cell) {
			doubtful = cell
		}
	}
	return doubtful
}
