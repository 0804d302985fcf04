package ingest

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"iter"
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

// topRows are searched for the header, and serve as a sample.
const topRows = 300

// Table is a sheet whose first rows have been read. Close it when done.
type Table struct {
	*sheet.Sheet
	// Header is set by FindHeader. Top has the first rows that are not empty: after FindHeader, those below it.
	Header []string
	Top    [][]string

	lines      []int // of Top
	headerLine int
	first      sheet.Batch
	next       func() (sheet.Batch, error, bool)
	Close      func()
}

// Open reads a sheet's first rows.
func Open(s *sheet.Sheet) (*Table, error) {
	t := &Table{Sheet: s}
	t.next, t.Close = iter.Pull2(s.Batches)
	first, err, found := t.next()
	if t.first = first; found && err == nil {
		err = first(func(line int, cells []string) error {
			if row := trimmed(cells); len(row) > 0 {
				t.Top, t.lines = append(t.Top, row), append(t.lines, line)
			}
			if len(t.Top) == topRows {
				return io.EOF
			}
			return nil
		})
	}
	if err != nil && !errors.Is(err, io.EOF) {
		t.Close()
		return nil, err
	}
	return t, nil
}

// trimmed copies a row without the spaces around its cells, and without the empty ones at its end.
func trimmed(cells []string) (row []string) {
	for i, cell := range cells {
		if cell = trim(cell); cell != "" {
			row = append(append(row, make([]string, i-len(row))...), strings.Clone(cell))
		}
	}
	return row
}

// trim also undoes ="…", by which a CSV file tells a spreadsheet that digits are text.
func trim(cell string) string {
	if n := len(cell); n == 0 || cell[0]-'0' <= 9 && cell[n-1]-'0' <= 9 {
		return cell
	}
	if cell = strings.TrimSpace(cell); len(cell) > 2 && strings.HasPrefix(cell, `="`) && strings.HasSuffix(cell, `"`) {
		return cell[2 : len(cell)-1]
	}
	return cell
}

// Plain is a name without what people spell in more than one way: its letter case, spaces and punctuation.
func Plain(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '³' {
			return '3'
		} else if unicode.IsLetter(r) || unicode.IsDigit(r) || r == '+' { // A+ is import, and A- export
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// HeaderWith returns which of the top rows is the first to have one of some names, or -1.
func (t *Table) HeaderWith(names []string) int {
	return slices.IndexFunc(t.Top, func(row []string) bool { return len(row) > 1 && len(Find(row, names)) > 0 })
}

// FindHeader uses the first of the top rows that has one of some names. Its error is an ErrNoColumn.
func (t *Table) FindHeader(names []string) error {
	at := t.HeaderWith(names)
	if at < 0 {
		widest := slices.MaxFunc(append([][]string{nil}, t.Top...), func(a, b []string) int { return len(a) - len(b) })
		return fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(names[0], widest))
	}
	t.UseHeader(at)
	return nil
}

// HasNumbers reports whether at least half of a column's first values are numbers.
func (t *Table) HasNumbers(column int) bool {
	votes := 0
	for _, row := range t.Top {
		if text := cell(row, column); IsNumber(text) || text == "true" || text == "false" {
			votes++
		} else if !IsNullWord(text) {
			votes--
		}
	}
	return votes >= 0
}

// UseHeader takes one of the top rows as the header.
func (t *Table) UseHeader(at int) {
	t.Header, t.headerLine, t.Top, t.lines = t.Top[at], t.lines[at], t.Top[at+1:], t.lines[at+1:]
}

// Find returns the columns of a header that have the first of some names that any has. An exact spelling comes first.
func Find(header, names []string) (columns []int) {
	for _, name := range names {
		for _, spell := range []func(string) string{strings.TrimSpace, Plain} {
			wanted := spell(name)
			for i, other := range header {
				if wanted != "" && spell(other) == wanted {
					columns = append(columns, i)
				}
			}
			if columns != nil {
				return columns
			}
		}
	}
	return nil
}

// ErrNoColumn marks a name that the header lacks.
var ErrNoColumn = errors.New("no such column")

// Column finds the one column with the first of some names that the header has.
func (t *Table) Column(names ...string) (int, error) {
	switch found := Find(t.Header, names); len(found) {
	case 0:
		return -1, fmt.Errorf("%w: %w", ErrNoColumn, data.Unknown(cmp.Or(names...), t.Header))
	case 1:
		return found[0], nil
	default:
		return -1, fmt.Errorf("line %d: columns %d and %d are both called %q", t.headerLine, found[0]+1, found[1]+1, t.Header[found[0]])
	}
}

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
	if text != "" && text[0]-'0' <= 9 {
		return true
	}
	word := (&scanner{text}).word()
	return hasDigit(text) && (word == "" || monthOf(word) != 0 || strings.Contains(text, ":") || strings.HasPrefix(c.Format, "%a") || strings.HasPrefix(c.Format, "%A"))
}

func (t *Table) newParser(columns Columns) (*parser, error) {
	const enoughRows = 2000
	p := &parser{Columns: columns, table: t, zoned: make([]bool, len(columns.Times)), numbers: numberStyle{mark: '.'}}
	var numbers numberEvidence
	orders, examples := make([]orderEvidence, len(columns.Times)), make([]string, len(columns.Times))
	settled, rows := make([]bool, len(columns.Times)), 0
	err := t.first(func(line int, cells []string) error {
		if line <= t.headerLine || len(columns.Times) > 0 && !columns.Times[0].isTimed(cells) {
			return nil
		}
		for i, c := range columns.Times {
			if text := c.text(cells); !settled[i] && hasDigit(text) {
				examples[i], settled[i] = cmp.Or(examples[i], text), c.Format != "" || !orders[i].add(text)
			}
		}
		for _, column := range columns.Numbers {
			if text := cell(cells, column); !t.Typed || !isStored(text) {
				numbers.add(text)
			}
		}
		if rows += 1 + len(columns.Numbers)/8; rows >= enoughRows && (numbers.style.mark != 0 || numbers.doubtful == "" && !t.DecimalComma) && !slices.Contains(settled, false) {
			return io.EOF
		}
		return nil
	})
	if errors.Is(err, io.EOF) {
		err = nil
	}
	for i := 0; i < len(columns.Times) && err == nil; i++ {
		style := timeStyle{format: columns.Times[i].Format, from1904: t.From1904, typed: t.Typed}
		style.fractions = slices.ContainsFunc(t.Top, func(row []string) bool { return strings.HasPrefix(cell(row, columns.Times[i].Clock), "0.") })
		style.monthFirst, err = orders[i].monthFirst()
		example, _ := style.parse(examples[i])
		p.times, p.zoned[i] = append(p.times, style), example.zoned
	}
	if columns.Decimal != "" {
		p.numbers = numberStyle{mark: columns.Decimal[0], grouped: true}
	} else if err == nil {
		if p.numbers, err = numbers.conclude(t.DecimalComma); numbers.style.mark == 0 && numbers.doubtful == "" && t.DecimalComma {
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
	all, cells := make([][]T, columns), make([]T, columns*rows)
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
	header := p.table.Header
	fail := func(line, column int, err error) error {
		return fmt.Errorf("line %d, column %q: %w", line, header[column], err)
	}
	// The rows of one moment often follow each other.
	texts, moments := make([]string, len(p.Times)), make([]moment, len(p.Times))
	return r, batch(func(line int, cells []string) (err error) {
		if line <= p.table.headerLine {
			return nil
		} else if line > 1<<31-1 {
			return errors.New("the file is over the limit of 2 billion lines")
		}
		if len(p.Times) > 0 && !p.Times[0].isTimed(cells) || len(p.Times) == 0 && len(trimmed(cells)) == 0 {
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
			if text := c.text(cells); i > 0 && IsNullWord(text) {
				texts[i], moments[i] = text, moment{Stamp: data.NoStamp}
			} else if text != texts[i] {
				if moments[i], err = p.times[i].parse(text); err == nil && moments[i].zoned != p.zoned[i] {
					err = fmt.Errorf("%q: some times name their offset from UTC, and others do not", text)
				}
				if texts[i] = text; err != nil {
					return fail(line, c.Date, err)
				}
			}
			r.Stamps[i] = append(r.Stamps[i], moments[i].Stamp)
		}
		for i, column := range p.Numbers {
			v, err := p.numbers.parse(cell(cells, column))
			if r.Numbers[i] = append(r.Numbers[i], v); err != nil {
				return fail(line, column, err)
			}
		}
		for i, column := range p.Texts {
			text := cell(cells, column)
			if r.Texts[i] = append(r.Texts[i], text); !utf8.ValidString(text) {
				return fail(line, column, fmt.Errorf("%q is not UTF-8; save the file as CSV UTF-8", text))
			}
		}
		return nil
	})
}
