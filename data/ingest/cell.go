package ingest

import (
	"strings"
	"unicode"
)

func isDigit(c byte) bool { return c-'0' <= 9 }

func hasDigit(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' })
}

// cell returns a column of a row, trimmed. It is empty for a column that the row lacks, and for [NoColumn].
func cell(cells []string, column int) string {
	if uint(column) >= uint(len(cells)) {
		return ""
	}
	return trim(cells[column])
}

// trim takes off spaces. It also undoes ="…", by which a CSV file tells a spreadsheet that digits are text.
func trim(cell string) string {
	if cell == "" || isDigit(cell[0]) && isDigit(cell[len(cell)-1]) {
		return cell
	}
	cell = strings.TrimSpace(cell)
	if len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1]
	}
	return cell
}

// width counts the cells of a row up to its last that is not empty.
func width(cells []string) int {
	n := len(cells)
	for n > 0 && trim(cells[n-1]) == "" {
		n--
	}
	return n
}

// trimmed copies a row without the spaces around its cells, and without the empty ones at its end.
func trimmed(cells []string) []string {
	row := make([]string, width(cells))
	for i := range row {
		row[i] = strings.Clone(trim(cells[i]))
	}
	return row
}

// IsNullWord reports whether a cell is one of the usual ways to write that there is no value.
func IsNullWord(text string) bool {
	switch strings.ToLower(text) {
	case "", "nan", "null", "none", "na", "n/a", "#n/a", "-", "--", "<na>", "unavailable", "unknown", "undefined":
		return true
	}
	return false
}

// Plain is a name without what people spell in more than one way: its letter case, spaces and punctuation.
func Plain(name string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '³':
			return '3'
		case unicode.IsLetter(r) || unicode.IsDigit(r) || r == '+': // A+ is import, and A- export
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
