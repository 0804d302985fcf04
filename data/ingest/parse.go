package ingest

import (
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

// Columns says which of a table's columns to read, and as what.
type Columns struct {
	// The first of the Times tells a row of data from any other.
	Times          []TimeColumn
	Numbers, Texts []int
	// Decimal is the mark before the decimals. If it is empty, the first rows must show it.
	Decimal string
	// Dates, if set, gathers those of the first time for [SettleDates], and until then they are read in whatever
	// order they allow. Without it, the first rows must show their order.
	Dates *Dates
	// KeepUnstamped gives a row that lacks only its time data.NoStamp, and does not count it as untimed.
	KeepUnstamped bool
}

// TimeColumn says where a moment is.
type TimeColumn struct {
	// Clock is the column with the time of day, or [NoColumn] if Date has that too.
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

// isTimed tells a row's date from a label, such as "kWh", "Total 2024" or a link.
func (c TimeColumn) isTimed(cells []string) bool {
	text := cell(cells, c.Date)
	if text != "" && isDigit(text[0]) || text == sheet.Uncalculated {
		return true
	}
	if !hasDigit(text) {
		return false
	}
	// What only fails to be a date is for the parser to refuse.
	word := (&scanner{rest: strings.TrimLeftFunc(text, isNoLetterOrDigit)}).word()
	if word == "" || monthOf(word) != 0 || weekday.MatchString(word) {
		return true
	}
	_, err := (timeStyle{format: c.Format}).parse(text)
	return err == nil
}

func isNoLetterOrDigit(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }

// weekday fits their English and Dutch names, in full or cut short.
var weekday = regexp.MustCompile(`^(mon|tue|wed|thu|fri|sat|sun|ma|di|wo|do|vr|za|zo|.*day|.*dag)$`)

// Rows is a batch of rows, with a slice for each of the [Columns].
type Rows struct {
	Lines []int32
	// Stamps are in UTC where Zoned says that they name their offset, and else as they were written.
	Stamps  [][]data.Stamp
	Zoned   []bool
	Numbers [][]float64
	// Texts may share their memory with all of the batch, so clone one to keep it.
	Texts [][]string
	// Untimed has the lines that are not empty but have no time, such as units or totals. They are left out.
	Untimed []int32

	// dates are those of the first time column.
	dates calendar
}

// parser has what the first batch showed of a table's style. All batches share it.
type parser struct {
	Columns
	table   *Table
	numbers numberStyle
	times   []timeStyle
	zoned   []bool
	// units are those in the cells of each of the Numbers.
	units []string
	// batchRows is the length of an earlier batch, which spares the next ones from growing.
	batchRows atomic.Int64
}

// parsed is the outcome of one batch.
type parsed struct {
	rows *Rows
	err  error
}

// Parse reads the rows below the header on all cores, and visits them in order. A sheet can be parsed once.
func (t *Table) Parse(ctx context.Context, columns Columns, visit func(*Rows) error) error {
	p, err := t.newParser(columns)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	// The queue has a place for each batch's outcome. It keeps their order, and bounds the batches in memory.
	queue := make(chan chan parsed, runtime.GOMAXPROCS(0))
	group.Go(func() error {
		defer close(queue)
		return p.startBatches(ctx, group, queue)
	})
	group.Go(func() error {
		for place := range queue {
			outcome := <-place
			if outcome.err != nil {
				return outcome.err
			}
			if columns.Dates != nil {
				columns.Dates.add(&outcome.rows.dates, p.times[0].dateReading)
			}
			if err := visit(outcome.rows); err != nil {
				return err
			}
		}
		return nil
	})
	return group.Wait()
}

// startBatches has the group parse each batch, as soon as the queue has a place for it.
func (p *parser) startBatches(ctx context.Context, group *errgroup.Group, queue chan<- chan parsed) error {
	start := func(batch sheet.Batch, readErr error) {
		place := make(chan parsed, 1)
		select {
		case queue <- place:
		case <-ctx.Done():
			return
		}
		if readErr != nil {
			place <- parsed{err: readErr}
			return
		}
		group.Go(func() error {
			rows, err := p.parse(batch)
			place <- parsed{rows: rows, err: err}
			return nil
		})
	}
	start(p.table.first, nil)
	for ctx.Err() == nil {
		batch, err, more := p.table.next()
		if !more {
			break
		}
		start(batch, err)
		if err != nil {
			break
		}
	}
	return ctx.Err()
}

// withRoom returns empty columns that share one allocation.
func withRoom[T any](columns, rows int) [][]T {
	all := make([][]T, columns)
	cells := make([]T, columns*rows)
	for i := range all {
		all[i] = cells[i*rows : i*rows : (i+1)*rows]
	}
	return all
}

// batchParser reads one batch.
type batchParser struct {
	*parser
	rows *Rows
	// The rows of one moment often follow each other, so these have the last text of each time and what it meant.
	lastTexts   []string
	lastMoments []moment
}

func (p *parser) parse(batch sheet.Batch) (*Rows, error) {
	room := int(p.batchRows.Load())
	rows := &Rows{
		Lines:   make([]int32, 0, room),
		Stamps:  withRoom[data.Stamp](len(p.Times), room),
		Zoned:   p.zoned,
		Numbers: withRoom[float64](len(p.Numbers), room),
		Texts:   withRoom[string](len(p.Texts), room),
	}
	b := &batchParser{
		parser:      p,
		rows:        rows,
		lastTexts:   make([]string, len(p.Times)),
		lastMoments: make([]moment, len(p.Times)),
	}
	err := batch(b.addRow)
	const spare = 32 // one row in so many, since batches of equal bytes differ a little in rows
	p.batchRows.Store(int64(len(rows.Lines) + len(rows.Lines)/spare))
	return rows, err
}

func (b *batchParser) addRow(line int, cells []string) error {
	columns := len(b.table.Header)
	switch {
	case line <= b.table.headerLine:
		return nil
	case line > math.MaxInt32:
		return errors.New("the file is over the limit of 2 billion lines")
	case !b.isData(cells):
		if b.table.startsOtherTable(cells) {
			return fmt.Errorf("line %d starts a table with other columns; save each table as a file of its own", line)
		}
		if width(cells) > 0 {
			b.rows.Untimed = append(b.rows.Untimed, int32(line))
		}
		return nil
	case len(cells) > columns && width(cells) > columns:
		return fmt.Errorf("line %d has %d cells, and the header only %d", line, width(cells), columns)
	}

	rows := b.rows
	rows.Lines = append(rows.Lines, int32(line))
	for i, c := range b.Times {
		stamp, err := b.stamp(i, cells)
		if err != nil {
			return b.fault(line, c.Date, err)
		}
		rows.Stamps[i] = append(rows.Stamps[i], stamp)
	}
	for i, column := range b.Numbers {
		v, err := b.number(i, cells)
		if err != nil {
			return b.fault(line, column, err)
		}
		rows.Numbers[i] = append(rows.Numbers[i], v)
	}
	for i, column := range b.Texts {
		text := cell(cells, column)
		if text == sheet.Uncalculated {
			return b.fault(line, column, errUncalculated)
		}
		if !utf8.ValidString(text) {
			return b.fault(line, column, fmt.Errorf("%q is not UTF-8; save the file as CSV UTF-8", text))
		}
		rows.Texts[i] = append(rows.Texts[i], text)
	}
	return nil
}

// number reads one of a row's.
func (p *parser) number(i int, cells []string) (float64, error) {
	text := cell(cells, p.Numbers[i])
	if p.units[i] != "" {
		return p.numbers.parseIn(text, p.units[i])
	}
	return p.numbers.parse(text)
}

func (p *parser) fault(line, column int, err error) error {
	return fmt.Errorf("line %d, column %q: %w", line, p.table.Header[column], err)
}

var footerWords = regexp.MustCompile(`^[\d.,]+\)? \pL{2,}[ \pL]*\.?$`)

// isData tells a row of data from units, totals and empty rows.
func (p *parser) isData(cells []string) bool {
	if len(p.Times) == 0 {
		return width(cells) > 0
	}
	if len(cells) < 2 || cells[1] == "" {
		// A footer such as "365 rows" starts with a digit too.
		if text := cell(cells, 0); width(cells) == 1 && footerWords.MatchString(text) && !IsMoment(text) {
			return false
		}
	}
	return p.Times[0].isTimed(cells) || p.KeepUnstamped && p.lacksOnlyTime(cells)
}

// lacksOnlyTime reports a row with its texts and a number, whose date is empty.
func (p *parser) lacksOnlyTime(cells []string) bool {
	isEmpty := func(column int) bool { return cell(cells, column) == "" }
	if !IsNullWord(cell(cells, p.Times[0].Date)) || slices.ContainsFunc(p.Texts, isEmpty) {
		return false
	}
	hasValue := false
	for i := range p.Numbers {
		v, err := p.number(i, cells)
		if err != nil {
			return false
		}
		hasValue = hasValue || !data.IsNull(v)
	}
	return hasValue
}

// stamp reads one of a row's times.
func (b *batchParser) stamp(i int, cells []string) (data.Stamp, error) {
	c := &b.Times[i]
	text := c.text(cells)
	if text == "" || !isDigit(text[0]) && IsNullWord(cell(cells, c.Date)) {
		return data.NoStamp, nil
	}
	if text == b.lastTexts[i] {
		return b.lastMoments[i].Stamp, nil
	}

	m, err := b.times[i].parse(text)
	if err != nil {
		return 0, err
	}
	if m.zoned != b.zoned[i] {
		return 0, fmt.Errorf("%q: some times name their offset from UTC, and others do not", text)
	}
	if i == 0 {
		b.rows.dates.see(m, b.lastMoments[0])
	}
	b.lastTexts[i] = text
	b.lastMoments[i] = m
	return m.Stamp, nil
}
