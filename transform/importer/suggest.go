package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
)

// Suggest drafts a pipeline file's imports from the first rows of some files, with an entry for each different header.
// Comments mark what the rows cannot show. If the file has imports already, it gives only entries to add to those.
func Suggest(ctx context.Context, existing []Import, paths ...string) (string, error) {
	var err error
	var drafts []*draft
	for _, path := range paths {
		err = errors.Join(err, sheet.Walk(ctx, []string{path}, func(file sheet.File) error {
			reader := ingest.ReaderFor(file.Name)
			if reader == nil {
				return nil
			}
			return sheet.Blame(file.Name, reader.Read(ctx, file, func(s *sheet.Sheet) error {
				d, err := newDraft(ctx, s)
				if d != nil && !slices.ContainsFunc(drafts, func(other *draft) bool { return slices.Equal(other.Header, d.Header) }) {
					drafts = append(drafts, d)
				}
				return err
			}))
		}))
	}
	if err == nil && drafts == nil {
		err = fmt.Errorf("found no table with a column of dates in %s; etd reads %s", strings.Join(paths, ", "), ingest.Extensions)
	}
	text := map[bool]string{true: "imports:\n"}[len(existing) == 0]
	number := 0
	for _, d := range drafts {
		// The name becomes the supplier's, which exports can have, and a file's name may be a home's id.
		for d.name == "" || slices.ContainsFunc(existing, func(i Import) bool { return strings.EqualFold(i.Name, d.name) }) {
			number++
			d.name = "supplier-" + strconv.Itoa(number)
		}
		text += d.write()
	}
	return text, err
}

// draft is what a sheet's first rows show.
type draft struct {
	*ingest.Table
	name           string
	date, clock    int
	zoned          bool
	first          data.Stamp
	home, register int
	// numbers are the columns that have any, and sample their values in order of time.
	numbers []int
	sample  [][]float64
	texts   map[int][]string // of the home's and the register's column
	strings.Builder
}

var (
	timeOfDay = regexp.MustCompile(`^\d\d?:\d\d(:\d\d)?$`)
	timeWord  = regexp.MustCompile(`(?i)time|date|datum|tijd|stamp|epoch`)
	homeWord  = regexp.MustCompile(`(?i)^(ean|huis|home|house|woning|klant|customer|meter|device|site|serial|id)[ _-]?(id|code|nr|no|number|nummer|name|naam|leverancier|bsv)?$`)
	numbered  = regexp.MustCompile(`^(\D*)\d+$`)
	notInName = regexp.MustCompile(`[^a-z0-9]+`)
)

func newDraft(ctx context.Context, s *sheet.Sheet) (*draft, error) {
	table, err := ingest.Open(s)
	if err != nil {
		return nil, err
	}
	defer table.Close()
	d := &draft{Table: table, clock: -1, home: -1, register: -1}
	if !d.findHeader() {
		return nil, nil //nolint:nilnil // A workbook may have other sheets.
	}
	columns := ingest.Columns{}
	for column, name := range d.Header {
		switch cells := d.cells(column); {
		case column == d.date || name == "" || len(cells) == 0:
		case d.clock < 0 && all(cells, timeOfDay.MatchString) && !strings.Contains(d.cells(d.date)[0], ":"):
			d.clock = column
		case d.home < 0 && homeWord.MatchString(name):
			d.home = column
		case timeWord.MatchString(name) && all(cells, ingest.IsMoment):
		case all(cells, ingest.IsNumber):
			d.numbers = append(d.numbers, column)
		case d.register < 0 && len(distinct(cells)) > 1 && len(distinct(cells)) <= data.NumMeters && slices.ContainsFunc(cells, func(c string) bool { return guessVariable(c) != "" }):
			d.register = column
		}
	}
	columns.Times = []ingest.TimeColumn{{Date: d.date, Clock: d.clock}}
	columns.Numbers = d.numbers
	columns.Texts = []int{d.home, d.register}
	err = table.Parse(ctx, columns, func(rows *ingest.Rows) error {
		if len(rows.Lines) == 0 {
			return nil
		}
		stamps := rows.Stamps[0]
		d.zoned = rows.Zoned[0]
		d.first = slices.Min(stamps)
		d.sample = rows.Numbers
		d.texts = map[int][]string{d.home: rows.Texts[0], d.register: rows.Texts[1]}
		for i := 0; i < len(d.sample) && stamps[0] > stamps[len(stamps)-1]; i++ {
			slices.Reverse(d.sample[i])
		}
		for i := 0; i < 2 && stamps[0] > stamps[len(stamps)-1]; i++ {
			slices.Reverse(rows.Texts[i])
		}
		return io.EOF
	})
	if !errors.Is(err, io.EOF) {
		// The import will name the same fault, with the key that settles it.
		d.sample = make([][]float64, len(d.numbers))
		d.texts = nil
	}
	return d, ctx.Err()
}

// findHeader takes the row above the first that has a date.
func (d *draft) findHeader() bool {
	for at := 1; at < len(d.Top); at++ {
		for above := at - 1; above >= max(at-2, 0); above-- {
			header := d.Top[above]
			d.date = -1
			for column := 0; column < min(len(header), len(d.Top[at])) && len(header) > 1; column++ {
				// A number can pass for a date, so it needs a header that says so.
				if cell := d.Top[at][column]; d.date < 0 && header[column] != "" && ingest.IsMoment(cell) && (timeWord.MatchString(header[column]) || !ingest.IsNumber(cell)) {
					d.date = column
				}
			}
			if d.date >= 0 {
				d.UseHeader(above)
				return true
			}
		}
	}
	return false
}

// cells returns a column's values in the top rows that have a date.
func (d *draft) cells(column int) (cells []string) {
	for _, row := range d.Top {
		if max(column, d.date) < len(row) && !ingest.IsNullWord(row[column]) && ingest.IsMoment(row[d.date]) {
			cells = append(cells, row[column])
		}
	}
	return cells
}

func all(cells []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !holds(cell) })
}

func distinct(cells []string) []string { return slices.Compact(slices.Sorted(slices.Values(cells))) }

// quote gives YAML for any text, which a terminal can show.
func quote(text string) string { return strconv.QuoteToGraphic(strings.ToValidUTF8(text, "")) }

func (d *draft) line(format string, args ...any) { fmt.Fprintf(d, "    "+format+"\n", args...) }

func (d *draft) write() string {
	fmt.Fprintf(d, "  - name: %s # name the supplier before the first import, since homes are known by it\n", d.name)
	d.line("time:")
	d.line("  column: %s", quote(d.Header[d.date]))
	if d.clock >= 0 {
		d.line("  time_of_day: %s", quote(d.Header[d.clock]))
	}
	if name := strings.ToLower(d.Header[d.date]); strings.Contains(name, "utc") || strings.Contains(name, "gmt") {
		d.line("  zone: UTC")
	} else if !d.zoned {
		d.line("  zone: Europe/Amsterdam # check: the stamps name no zone")
	}
	d.line("  marks: %s # check: whether a stamp opens or closes its step; readings do not depend on it", d.guessMark())
	prefix, wide := d.columnPerHome()
	switch {
	case wide:
		d.line("home: {columns: %s}", quote("^"+regexp.QuoteMeta(prefix)+`\d+$`))
		d.line("variables:")
		const remark = " # check: the header does not say which meter this is"
		d.variable(data.ImportSingle.String(), "", "", slices.Concat(d.sample...), guessKind(d.sample[0], nil), remark)
		return d.String()
	case d.home >= 0:
		d.line("home: {column: %s}", quote(d.Header[d.home]))
	default:
		d.line("# Each file is one home, which has the file's name.")
	}
	d.line("variables:")
	registers := []string{""}
	if d.register >= 0 {
		registers = distinct(d.cells(d.register))
	}
	var names []string
	for _, column := range d.numbers {
		for _, register := range registers {
			names = append(names, guessName(d.Header[column], register))
		}
	}
	taken := map[string]bool{}
	for i, column := range d.numbers {
		for _, register := range registers {
			name := besideTariffs(guessName(d.Header[column], register), names)
			d.guess(name, d.Header[column], register, d.sample[i], taken)
		}
	}
	if len(taken) == 0 {
		d.line("  # No name was recognised. Take the # off each column to import, and name its variable:")
		d.line("  # %s", strings.Join(data.DeliveredColumns(), ", "))
	}
	return d.String()
}

func (d *draft) guessMark() Mark {
	switch name := strings.ToLower(d.Header[d.date]); {
	case regexp.MustCompile(`\b(end|tot|to|until|eind)`).MatchString(name):
	case regexp.MustCompile(`start|\b(van|from|begin)`).MatchString(name) || d.first.Floor(data.Day) == d.first:
		return Start
	}
	return "end"
}

// columnPerHome reports whether the numbers' names differ only in a number at their end.
func (d *draft) columnPerHome() (prefix string, is bool) {
	for i, column := range d.numbers {
		found := numbered.FindStringSubmatch(d.Header[column])
		if found == nil || i > 0 && found[1] != prefix {
			return "", false
		}
		prefix = found[1]
	}
	// Two or three are rather tariffs or phases.
	return prefix, len(d.numbers) > 3 || len(d.numbers) > 1 && homeWord.MatchString(strings.Trim(prefix, " _-#"))
}

// guessName goes by a row's register, if the file has a row for each, and then by the column.
func guessName(column, register string) string {
	return cmp.Or(guessVariable(register), guessVariable(strings.TrimSpace(register+" "+column)))
}

func (d *draft) guess(name, column, register string, values []float64, taken map[string]bool) {
	var homes []string
	if d.texts != nil {
		homes = d.texts[d.home]
		values = slices.Clone(values)
		for row, text := range d.texts[d.register] {
			if text != register {
				values[row] = data.Null()
			}
		}
	}
	where := ", column: " + quote(column)
	if register != "" {
		where += fmt.Sprintf(", when: {%s: %s}", quote(d.Header[d.register]), quote(register))
	}
	if name == "" || taken[name] {
		d.line("  # - {name: ?%s}", where)
		return
	}
	taken[name] = true
	d.variable(name, where, cmp.Or(d.Units[column], unitIn(column), unitIn(register)), values, guessKind(values, homes), "")
}

func (d *draft) variable(name, where, unit string, values []float64, kind Kind, remark string) {
	own := data.Describe(name)
	settings := ""
	if quantity := ingest.Quantity(unit); own.OfMeter() && (quantity == "power" || quantity == "flow") {
		kind = Power
	} else if quantity != ingest.Quantity(own.Unit) || quantity == "" {
		unit = ""
	}
	if sum, n := data.Sum(values); unit == "" && own.Unit == data.KWh && kind == Energy && sum > 10*float64(n) {
		unit = "Wh"
		remark = cmp.Or(remark, " # check") + "; the values are too large for kWh"
	}
	if own.OfMeter() {
		settings = ", values: " + string(kind)
	}
	if unit != "" && unit != own.Unit {
		settings += ", input_units: " + quote(unit)
	}
	d.line("  - {name: %s%s%s}%s", name, where, settings, remark)
}
