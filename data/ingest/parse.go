package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

// TimeColumn says where a moment is.
type TimeColumn struct {
	// Clock is the column with the time of day, or -1 if Date has that too.
	Date, Clock int
	// Format is as for strptime. Without it, the usual ways of writing are read.
	Format string
}

func (c TimeColumn) text(cells []string) string {
	text := cell(cells, c.Date)
	if clock := cell(cells, c.Clock); clock != "" && text != "" {
		return text + " " + clock
	}
	return text
}

func cell(cells []string, column int) string {
	if uint(column) >= uint(len(cells)) {
		return ""
	}
	return trim(cells[column])
}

// Columns says which to read, and as what.
type Columns struct {
	// The first of the Times tells a row of data from any other.
	Times          []TimeColumn
	Numbers, Texts []int
	// Decimal is the mark before the decimals, if it is given.
	Decimal string
	// Dates says how to read those, if that is given.
	Dates *DateReading
	// Provisional reads the dates in whatever order they allow, for a caller that judges [Rows.Dates] afterwards.
	Provisional bool
	// KeepUnstamped gives a row that lacks only its time data.NoStamp, and does not count it as untimed.
	KeepUnstamped bool
}

// Rows is a batch of rows, with a slice for each of the [Columns].
type Rows struct {
	Lines []int32
	// Stamps are in UTC where Zoned says that they name their offset, and else as they were written.
	Stamps  [][]data.Stamp
	Zoned   []bool
	Numbers [][]float64
	Texts   [][]string
	// Untimed has the lines that are not empty but have no time, such as units or totals. They are left out.
	Untimed []int32
	// Dates are those of the first time column, and Reading is how they were read.
	Dates   Dates
	Reading DateReading
}

// parser has what the first batch showed.
type parser struct {
	Columns
	table   *Table
	numbers numberStyle
	times   []timeStyle
	zoned   []bool
	// batchRows is the length of an earlier batch, which spares the next ones from growing.
	batchRows atomic.Int64
}

func hasDigit(text string) bool {
	return strings.ContainsFunc(text, func(r rune) bool { return r >= '0' && r <= '9' })
}

// isTimed tells a row's date from a label, such as "kWh" or "Total 2024".
func (c TimeColumn) isTimed(cells []string) bool {
	text := cell(cells, c.Date)
	if text != "" && text[0]-'0' <= 9 || text == sheet.Uncalculated {
		return true
	}
	word := (&scanner{text}).word()
	return hasDigit(text) && (word == "" || monthOf(word) != 0 || strings.Contains(text, ":") || strings.HasPrefix(c.Format, "%a") || strings.HasPrefix(c.Format, "%A"))
}

// lacksOnlyTime reports a row with its texts and a number, whose date is empty.
func (p *parser) lacksOnlyTime(cells []string) bool {
	isEmpty := func(column int) bool { return cell(cells, column) == "" }
	if !p.KeepUnstamped || !IsNullWord(cell(cells, p.Times[0].Date)) || slices.ContainsFunc(p.Texts, isEmpty) {
		return false
	}
	hasValue := false
	for _, column := range p.Numbers {
		v, err := p.numbers.parse(cell(cells, column))
		if err != nil {
			return false
		}
		hasValue = hasValue || !data.IsNull(v)
	}
	return hasValue
}

// dateEvidence is what a time column's first cells show.
type dateEvidence struct {
	Dates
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
		e.settled = !style.typed && (m.date.form != threeNumber || !e.Fits(DayFirst) || !e.Fits(MonthFirst) && !e.Fits(YearFirst))
	}
	e.last = m
}

// reading completes what is given of a column's dates.
func (p *parser) reading(dates *Dates) (DateReading, error) {
	var reading DateReading
	if p.Dates != nil {
		reading = *p.Dates
	}
	if reading.Order == "" {
		order, sure := dates.Likeliest(true)
		if !sure && !p.Provisional {
			return reading, fmt.Errorf(`%s; say which with format: "%%d/%%m/%%Y %%H:%%M" or the like`, dates.Doubt())
		}
		reading.Order = order
	}
	if p.Dates == nil {
		reading.Swapped = dates.Swap(reading.Order) == Swapped
	}
	return reading, nil
}

func (t *Table) newParser(columns Columns) (*parser, error) {
	const enoughRows = 2000
	p := &parser{Columns: columns, table: t, zoned: make([]bool, len(columns.Times)), numbers: numberStyle{mark: '.'}}
	var numbers numberEvidence
	dates := make([]dateEvidence, len(columns.Times))
	for _, c := range columns.Times {
		style := timeStyle{format: c.Format, from1904: t.From1904, typed: t.Typed}
		style.fractions = slices.ContainsFunc(t.Top, func(row []string) bool { return strings.HasPrefix(cell(row, c.Clock), "0.") })
		p.times = append(p.times, style)
	}
	rows := 0
	err := t.first(func(line int, cells []string) error {
		if line <= t.headerLine || len(columns.Times) > 0 && !columns.Times[0].isTimed(cells) {
			return nil
		}
		for i, c := range columns.Times {
			if text := c.text(cells); !dates[i].settled && hasDigit(text) {
				dates[i].add(p.times[i], text)
			}
		}
		for _, column := range columns.Numbers {
			if text := cell(cells, column); !t.Typed || !isStored(text) {
				numbers.add(text)
			}
		}
		rows += 1 + len(columns.Numbers)/8
		knowsMark := numbers.style.mark != 0 || numbers.doubtful == "" && !t.DecimalComma
		if rows >= enoughRows && knowsMark && !slices.ContainsFunc(dates, func(e dateEvidence) bool { return !e.settled }) {
			return io.EOF
		}
		return nil
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	for i := 0; i < len(columns.Times) && err == nil; i++ {
		style := &p.times[i]
		style.DateReading, err = p.reading(&dates[i].Dates)
		style.anyOrder = columns.Provisional && i == 0 && (columns.Dates == nil || columns.Dates.Order == "")
		example, _ := style.parse(dates[i].example)
		p.zoned[i] = example.zoned
	}
	if columns.Decimal != "" {
		p.numbers = numberStyle{mark: columns.Decimal[0], grouped: true}
	} else if err == nil {
		p.numbers, err = numbers.conclude(t.DecimalComma)
		if numbers.style.mark == 0 && numbers.doubtful == "" && t.DecimalComma {
			p.numbers.mark = eitherMark
		}
	}
	p.numbers.typed = t.Typed
	return p, err
}

// Parse reads the rows below the header on all cores, and visits them in order.
func (t *Table) Parse(ctx context.Context, columns Columns, visit func(*Rows) error) error {
	p, err := t.newParser(columns)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	type result struct {
		*Rows
		err error
	}
	results := make(chan chan result, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(results)
		for batch, err, more := t.first, error(nil), true; more && ctx.Err() == nil; batch, err, more = t.next() {
			parsed := make(chan result, 1)
			select {
			case results <- parsed:
			case <-ctx.Done():
				return ctx.Err()
			}
			if err != nil {
				parsed <- result{err: err}
				return nil
			}
			group.Go(func() error {
				rows, err := p.parse(batch)
				parsed <- result{rows, err}
				return nil
			})
		}
		return ctx.Err()
	})
	group.Go(func() error {
		for parsed := range results {
			r := <-parsed
			if r.err == nil {
				r.err = visit(r.Rows)
			}
			if r.err != nil {
				return r.err
			}
		}
		return nil
	})
	return group.Wait()
}

func withRoom[T any](columns, rows int) [][]T {
	all := make([][]T, columns)
	cells := make([]T, columns*rows)
	for i := range all {
		all[i] = cells[i*rows : i*rows : (i+1)*rows]
	}
	return all
}

func (p *parser) parse(batch sheet.Batch) (*Rows, error) {
	room := int(p.batchRows.Load())
	r := &Rows{
		Lines: make([]int32, 0, room), Stamps: withRoom[data.Stamp](len(p.Times), room), Zoned: p.zoned,
		Numbers: withRoom[float64](len(p.Numbers), room), Texts: withRoom[string](len(p.Texts), room),
	}
	defer func() { p.batchRows.Store(int64(len(r.Lines) + len(r.Lines)/32)) }()
	if len(p.times) > 0 {
		r.Reading = p.times[0].DateReading
	}
	header := p.table.Header
	fail := func(line, column int, err error) error {
		return fmt.Errorf("line %d, column %q: %w", line, header[column], err)
	}
	// The rows of one moment often follow each other.
	texts := make([]string, len(p.Times))
	moments := make([]moment, len(p.Times))
	return r, batch(func(line int, cells []string) (err error) {
		if line <= p.table.headerLine {
			return nil
		} else if line > 1<<31-1 {
			return errors.New("the file is over the limit of 2 billion lines")
		}
		if len(p.Times) > 0 && !p.Times[0].isTimed(cells) && !p.lacksOnlyTime(cells) || len(p.Times) == 0 && len(trimmed(cells)) == 0 {
			if len(trimmed(cells)) > 0 {
				r.Untimed = append(r.Untimed, int32(line))
			}
			return nil
		}
		if len(cells) > len(header) && len(trimmed(cells[len(header):])) > 0 {
			return fmt.Errorf("line %d has %d cells, and the header only %d", line, len(trimmed(cells)), len(header))
		}
		r.Lines = append(r.Lines, int32(line))
		for i, c := range p.Times {
			text := c.text(cells)
			if text == "" || text[0]-'0' > 9 && IsNullWord(cell(cells, c.Date)) {
				r.Stamps[i] = append(r.Stamps[i], data.NoStamp)
				continue
			}
			if text != texts[i] {
				m, err := p.times[i].parse(text)
				if err == nil && m.zoned != p.zoned[i] {
					err = fmt.Errorf("%q: some times name their offset from UTC, and others do not", text)
				}
				if err != nil {
					return fail(line, c.Date, err)
				}
				if i == 0 {
					r.Dates.see(m, moments[0])
				}
				texts[i] = text
				moments[i] = m
			}
			r.Stamps[i] = append(r.Stamps[i], moments[i].Stamp)
		}
		for i, column := range p.Numbers {
			v, err := p.numbers.parse(cell(cells, column))
			r.Numbers[i] = append(r.Numbers[i], v)
			if err != nil {
				return fail(line, column, err)
			}
		}
		for i, column := range p.Texts {
			text := cell(cells, column)
			r.Texts[i] = append(r.Texts[i], text)
			if text == sheet.Uncalculated {
				return fail(line, column, errUncalculated)
			}
			if !utf8.ValidString(text) {
				return fail(line, column, fmt.Errorf("%q is not UTF-8; save the file as CSV UTF-8", text))
			}
		}
		return nil
	})
}
