package ingest

import (
	"cmp"
	"fmt"
	"strings"
)

// SplitUnit takes "0.12 kWh" apart. A cell that does not end in a known unit stays whole.
func SplitUnit(text string) (number, unit string) {
	at := strings.IndexFunc(text, func(r rune) bool { return r == '°' || r < 0x80 && isLetter(byte(r)) })
	if at <= 0 {
		return text, ""
	}
	name, isKnown := knownUnit(text[at:])
	if !isKnown {
		return text, ""
	}
	return strings.TrimSpace(text[:at]), name
}

// UnitInCells returns the unit that a column's numbers have behind them, if they have one.
// All of its values are read in that unit.
func (t *Table) UnitInCells(column int) string {
	for _, row := range t.Top {
		if number, unit := SplitUnit(cell(row, column)); unit != "" && IsNumber(number) {
			return unit
		}
	}
	return ""
}

// UnitOf returns the unit that the file gives for a column, in its cells or apart from them.
func (t *Table) UnitOf(column int) string {
	return cmp.Or(t.UnitInCells(column), t.Units[cell(t.Header, column)])
}

// parseIn reads a number that may have a unit behind it, and gives it in its column's.
func (s numberStyle) parseIn(text, columnUnit string) (float64, error) {
	number, unit := SplitUnit(text)
	v, err := s.parse(number)
	if err != nil || unit == "" || unit == columnUnit {
		return v, err
	}
	values := []float64{v}
	if err := convertUnits(values, unit, columnUnit); err != nil {
		return 0, fmt.Errorf("%q does not fit the rows above it: %w", text, err)
	}
	return values[0], nil
}
