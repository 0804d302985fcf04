package ingest

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// This file finds out from a table's first batch how it writes its moments and its numbers.

func (t *Table) newParser(columns Columns) (*parser, error) {
	p := &parser{Columns: columns, table: t}
	for _, c := range columns.Times {
		hasFraction := func(row []string) bool { return strings.HasPrefix(cell(row, c.Clock), "0.") }
		p.times = append(p.times, timeStyle{
			format:    c.Format,
			from1904:  t.From1904,
			typed:     t.Typed,
			fractions: slices.ContainsFunc(t.Top, hasFraction),
		})
	}
	for _, column := range columns.Numbers {
		p.units = append(p.units, t.UnitInCells(column))
	}
	dates, numbers, err := p.survey()
	if err != nil {
		return nil, err
	}

	for i := range p.times {
		style := &p.times[i]
		if style.dateReading, err = p.readingOf(&dates[i].calendar); err != nil {
			return nil, err
		}
		style.anyOrder = i == 0 && p.Dates != nil && !p.Dates.hasOrder()
		example, _ := style.parse(dates[i].example) // reading the rows reports a fault
		p.zoned = append(p.zoned, example.zoned)
	}

	if p.Decimal != "" {
		p.numbers = numberStyle{mark: p.Decimal[0], grouped: true}
	} else if p.numbers, err = numbers.conclude(t.DecimalComma); err != nil {
		return nil, err
	}
	p.numbers.typed = t.Typed
	return p, nil
}

// survey looks at the first batch, for as long as more rows may tell something.
func (p *parser) survey() (dates []dateEvidence, numbers numberEvidence, err error) {
	const (
		enoughRows = 2000
		// A wide table has enough numbers sooner: so many count as a row more.
		numbersPerRow = 8
	)
	t := p.table
	dates = make([]dateEvidence, len(p.Times))
	isOpen := func(e dateEvidence) bool { return !e.settled }
	rows := 0
	err = t.first(func(line int, cells []string) error {
		if line <= t.headerLine || len(p.Times) > 0 && !p.Times[0].isTimed(cells) {
			return nil
		}
		for i, c := range p.Times {
			if text := c.text(cells); !dates[i].settled && hasDigit(text) {
				dates[i].add(p.times[i], text)
			}
		}
		for i, column := range p.Numbers {
			text := cell(cells, column)
			if p.units[i] != "" {
				text, _ = SplitUnit(text)
			}
			// A stored number shows no mark. A whole one still tells against decimals in text such as 9,695.
			if !t.Typed || !isStored(text) || !strings.Contains(text, ".") {
				numbers.add(text)
			}
		}
		rows += 1 + len(p.Numbers)/numbersPerRow
		if rows >= enoughRows && numbers.knowsMark(t.DecimalComma) && !slices.ContainsFunc(dates, isOpen) {
			return io.EOF
		}
		return nil
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	return dates, numbers, err
}

// dateEvidence is what a time column's first cells show.
type dateEvidence struct {
	calendar
	example string
	last    moment
	// settled says that more cells would tell nothing.
	settled bool
}

func (e *dateEvidence) add(style timeStyle, text string) {
	e.example = cmp.Or(e.example, text)
	style.anyOrder = true
	m, err := style.parse(text)
	if err != nil {
		return // reading the rows reports it
	}
	if e.see(m, e.last) || m.date.form == noDate {
		// A workbook's own dates may be followed by some that stayed text.
		e.settled = !style.typed && (m.date.form != threeNumber || !e.hasRivalOrders())
	}
	e.last = m
}

// hasRivalOrders reports dates that all exist with the day first, and in another order too.
func (e *dateEvidence) hasRivalOrders() bool {
	return e.fits(DayFirst) && (e.fits(MonthFirst) || e.fits(YearFirst))
}

// readingOf completes what is known of a column's dates with what its first ones show.
func (p *parser) readingOf(first *calendar) (dateReading, error) {
	reading, isKnown := p.Dates.known()
	if reading.order == "" {
		order, sure := first.likeliest(true)
		if !sure && p.Dates == nil {
			return reading, fmt.Errorf(`%s; say which with format: "%%d/%%m/%%Y %%H:%%M" or the like`, first.doubt())
		}
		reading.order = order
	}
	if !isKnown {
		reading.swapped = first.swap(reading.order) == swapped
	}
	return reading, nil
}
