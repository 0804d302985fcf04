package draft

import (
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
)

// This file finds the header, and sorts the columns by what the first rows have in them.

// layout is a table with its header placed.
type layout struct {
	*ingest.Table
	// date and clock are columns, and the second may be ingest.NoColumn.
	date, clock int
	// dateName is as the file has it, since an import finds the header by that.
	dateName string
	// hasEnd says that another column has the end of each row's step.
	hasEnd         bool
	numbers, texts []int
	// body has the top rows that have a date, and subheads those between the header and the first of them.
	body, subheads [][]string
	// titles are the rows above the header.
	titles [][]string
}

func cellOf(row []string, column int) string {
	if column < 0 || column >= len(row) {
		return ""
	}
	return row[column]
}

// findLayout returns nil for a sheet without a column of dates.
func findLayout(table *ingest.Table) *layout {
	headed := findHeader(table)
	if headed == nil {
		return nil
	}
	l := &layout{Table: headed, date: headed.Anchor, clock: ingest.NoColumn}
	for _, row := range headed.Top {
		if ingest.IsMoment(cellOf(row, headed.Anchor)) {
			l.body = append(l.body, row)
		} else if l.body == nil {
			l.subheads = append(l.subheads, row)
		}
	}
	l.titles = table.Top[:max(len(table.Top)-len(headed.Top)-1, 0)]
	l.sortColumns()
	l.dateName = l.Header[l.date]
	if !isMadeUp(l.dateName) {
		l.dateName = cellOf(table.Top[len(l.titles)], l.date)
	}
	return l
}

// findHeader passes over a title block, whose dates would make it look like a table.
func findHeader(table *ingest.Table) *ingest.Table {
	if headed, err := table.WithHeader(); err == nil && startsWithDates(headed) {
		return headed
	}
	const mostTitles = 50
	for _, row := range table.Top[:min(len(table.Top), mostTitles)] {
		for _, name := range row {
			if ingest.IsNumber(name) || ingest.IsMoment(name) {
				continue
			}
			if headed, err := table.WithHeader(name); err == nil && startsWithDates(headed) {
				return headed
			}
		}
	}
	return nil
}

// startsWithDates allows a row of units before the dates, and a footer after them.
func startsWithDates(table *ingest.Table) bool {
	const (
		enoughRows = 6
		titleCells = 2 // a name and its value
	)
	mayBeNumber := ingest.TimeWord.MatchString(table.Header[table.Anchor]) || isMadeUp(table.Header[table.Anchor])
	isDated := func(row []string) bool {
		cell := cellOf(row, table.Anchor)
		return isDate(cell) || mayBeNumber && ingest.IsMoment(cell)
	}
	rows := table.Top
	if len(rows) > 1 && !isDated(rows[0]) {
		rows = rows[1:]
	}
	if last := len(rows) - 1; last > 0 && !isDated(rows[last]) {
		rows = rows[:last]
	}
	isWider := len(rows) > 0 && len(rows[0]) > len(table.Header)
	isTitle := slices.ContainsFunc(table.Header, isDate) || isWider && len(table.Header) <= titleCells
	return !isTitle && len(rows) > 0 && all(rows[:min(len(rows), enoughRows)], isDated)
}

func isDate(cell string) bool { return ingest.IsMoment(cell) && !ingest.IsNumber(cell) }

// isMadeUp reports the name of a column in a file without a header.
func isMadeUp(name string) bool {
	_, isNumbered := sheet.ColumnNumber(name)
	return isNumbered
}

func all[T any](items []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !holds(item) })
}

// cells returns a column's values in the top rows.
func (l *layout) cells(column int) (cells []string) {
	for _, row := range l.body {
		if cell := cellOf(row, column); !ingest.IsNullWord(cell) {
			cells = append(cells, cell)
		}
	}
	return cells
}

// repeatMark tells columns of one name apart, and is no tariff.
var repeatMark = regexp.MustCompile(` \(\d+\)$`)

// heading is a column's name, with the unit that a row below it or its cells give.
func (l *layout) heading(column int) string {
	heading := repeatMark.ReplaceAllString(l.Header[column], "")
	for _, row := range l.subheads {
		heading += " " + cellOf(row, column)
	}
	if unit := l.Units[l.Header[column]]; unit != "" {
		heading += " (" + unit + ")"
	}
	return strings.TrimSpace(heading)
}

// group is the title over some columns that a column is one of, as a workbook has it in merged cells.
func (l *layout) group(column int) (title string) {
	if len(l.titles) == 0 {
		return ""
	}
	row := l.titles[len(l.titles)-1]
	if cellOf(row, l.date) != "" {
		return "" // it is about the whole sheet
	}
	for _, cell := range row[:min(len(row), column+1)] {
		if cell != "" {
			title = cell
		}
	}
	return title
}

var withThousands = regexp.MustCompile(`^[1-9]\d{0,2}(,\d{3})+$`)

// decimal is empty unless commas are for thousands, which whole Wh cannot show by themselves.
func (l *layout) decimal() string {
	for _, column := range l.numbers {
		isSmallUnit := meaningOf(l.heading(column)).unit == "Wh"
		if isSmallUnit && !l.DecimalComma && slices.ContainsFunc(l.cells(column), withThousands.MatchString) {
			return "."
		}
	}
	return ""
}

var startsWithClock = regexp.MustCompile(`^\d\d?:\d\d`)

// hasColumnPerTime reports a row per day, whose columns must not pass for meters.
func (l *layout) hasColumnPerTime() bool {
	return len(l.numbers) > 1 && all(l.numbers[:2], func(column int) bool {
		return startsWithClock.MatchString(l.Header[column])
	})
}

var timeOfDay = regexp.MustCompile(`(?i)^\d\d?:\d\d(:\d\d)?( ?[ap]m)?$`)

func (l *layout) sortColumns() {
	var dates, clocks []int
	for column, name := range l.Header {
		cells := l.cells(column)
		switch {
		case column == l.Anchor:
			dates = append(dates, column)
		case name == "":
		case cells != nil && all(cells, timeOfDay.MatchString):
			clocks = append(clocks, column)
		case l.hasDates(column):
			dates = append(dates, column)
		case l.hasNumbers(column):
			l.numbers = append(l.numbers, column)
		default:
			l.texts = append(l.texts, column)
		}
	}
	l.chooseTime(dates, clocks)
}

func (l *layout) hasDates(column int) bool {
	cells := l.cells(column)
	if cells == nil || !all(cells, ingest.IsMoment) {
		return false
	}
	name := l.Header[column]
	return !ingest.IsNumber(cells[0]) || ingest.TimeWord.MatchString(name) && meaningOf(name).unit == ""
}

// hasNumbers reports a column that may be a meter's. One that starts empty, or has a stray word, needs a name for it.
func (l *layout) hasNumbers(column int) bool {
	m := meaningOf(l.heading(column))
	if m.role == noMeter || homeWord.MatchString(l.Header[column]) {
		return false
	}
	cells := l.cells(column)
	numbers := 0
	for _, cell := range cells {
		if number, _ := ingest.SplitUnit(cell); ingest.IsNumber(number) {
			numbers++
		}
	}
	if cells != nil && numbers == len(cells) {
		return true
	}
	isNamed := m.role != unnamed || m.unit != "" || m.tariff != noTariff || valueWord.MatchString(m.words)
	return (isNamed || numbered.MatchString(l.Header[column])) && 2*numbers >= len(cells)
}

var (
	valueWord = anyOf(`^(value|state|waarde|wert|valeur|volume)$|energ|stand\b|reading`)
	startWord = anyOf(`start|\b(van|vanaf|from|begin\w*|von|debut|od|dal)\b`)
	endWord   = anyOf(`\b(end|ending|tot|to|until|till|eind\w*|bis|ende|fin|stop|do)\b`)
	utcWord   = regexp.MustCompile(`\b(utc|gmt)\b( \d+)?`)
)

// chooseTime takes the column that tells most rows apart, and of those rather one with a zone or a step's start.
func (l *layout) chooseTime(dates, clocks []int) {
	merit := func(column int) []int {
		words := plainWords(l.Header[column])
		cells := l.cells(column)
		return []int{
			len(distinct(cells)) / max(len(l.body)/8, 1), // in coarse steps, since autumn repeats an hour
			data.OneIf(!endWord.MatchString(words)),
			data.OneIf(utcWord.MatchString(words)),
			len(distinct(cells)),
		}
	}
	l.date = slices.MaxFunc(dates, func(a, b int) int { return slices.Compare(merit(a), merit(b)) })
	hasClock := func(cell string) bool { return strings.Contains(cell, ":") && !strings.Contains(cell, "00:00:00") }
	if clocks != nil && !slices.ContainsFunc(l.cells(l.date), hasClock) {
		l.date = dates[0]
		l.clock = clocks[0]
	}
	l.hasEnd = slices.ContainsFunc(slices.Concat(dates, clocks), func(column int) bool {
		isOwn := column == l.date || column == l.clock
		return !isOwn && endWord.MatchString(plainWords(l.Header[column])) && len(distinct(l.cells(column))) > 1
	})
}

func distinct(cells []string) []string { return slices.Compact(slices.Sorted(slices.Values(cells))) }
