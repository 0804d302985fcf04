package importer

import (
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
	drafts, err := draftAll(ctx, paths)
	if err == nil && drafts == nil {
		err = fmt.Errorf("found no table with a column of dates in %s; etd reads %s",
			strings.Join(paths, ", "), ingest.Extensions)
	}
	text := ""
	if len(existing) == 0 {
		text = "imports:\n"
	}
	for number := 1; len(drafts) > 0; number++ {
		// The name becomes the supplier's, which exports can have, and a file's name may be a home's id.
		name := "supplier-" + strconv.Itoa(number)
		if !slices.ContainsFunc(existing, func(i Import) bool { return strings.EqualFold(i.Name, name) }) {
			text += drafts[0].write(name)
			drafts = drafts[1:]
		}
	}
	return text, err
}

// draftAll goes on after a bad path.
func draftAll(ctx context.Context, paths []string) (drafts []*draft, err error) {
	addTable := func(table *ingest.Table) error {
		// A workbook may have other sheets.
		if table, err := table.WithHeader(); err == nil {
			d := newDraft(ctx, table)
			if !slices.ContainsFunc(drafts, func(other *draft) bool { return slices.Equal(other.Header, d.Header) }) {
				drafts = append(drafts, d)
			}
		}
		return ctx.Err()
	}
	addFile := func(file sheet.File) error {
		reader := ingest.ReaderFor(file.Name)
		if reader == nil {
			return nil
		}
		return sheet.Blame(file.Name, ingest.EachTable(ctx, reader, file, addTable))
	}
	for _, path := range paths {
		err = errors.Join(err, sheet.Walk(ctx, []string{path}, addFile))
	}
	return drafts, err
}

// draft is what a sheet's first rows show.
type draft struct {
	*ingest.Table
	// These are columns, or ingest.NoColumn. A register's says which meter a row is of.
	date, clock, home, register int
	// numbers are the columns that have any.
	numbers []int

	// The first batch gives these, oldest first, if it can be read. Sample has the values of each of the numbers.
	sample           [][]float64
	homes, registers []string
	zoned            bool
	first            data.Stamp

	text strings.Builder
}

var (
	timeOfDay = regexp.MustCompile(`^\d\d?:\d\d(:\d\d)?$`)
	homeWord  = regexp.MustCompile(`(?i)^(ean|huis|home|house|woning|klant|customer|meter|device|site|serial|id)` +
		`[ _-]?(id|code|nr|no|number|nummer|name|naam|leverancier|bsv)?$`)
)

func newDraft(ctx context.Context, table *ingest.Table) *draft {
	d := &draft{Table: table, date: table.Anchor, clock: ingest.NoColumn, home: ingest.NoColumn, register: ingest.NoColumn}
	for column, name := range d.Header {
		switch cells := d.cells(column); {
		case column == d.date || name == "" || len(cells) == 0:
		case d.clock < 0 && all(cells, timeOfDay.MatchString) && !strings.Contains(d.cells(d.date)[0], ":"):
			d.clock = column
		case d.home < 0 && homeWord.MatchString(name):
			d.home = column
		case ingest.TimeWord.MatchString(name) && all(cells, ingest.IsMoment):
		case all(cells, ingest.IsNumber):
			d.numbers = append(d.numbers, column)
		case d.register < 0 && namesRegisters(distinct(cells)):
			d.register = column
		}
	}

	d.sample = make([][]float64, len(d.numbers))
	columns := ingest.Columns{
		Times:   []ingest.TimeColumn{{Date: d.date, Clock: d.clock}},
		Numbers: d.numbers,
		Texts:   []int{d.home, d.register},
	}
	_ = table.Parse(ctx, columns, d.takeSample) // the import will name a fault, with the key that settles it
	return d
}

// namesRegisters reports a few different texts, of which one is a meter that we know.
func namesRegisters(texts []string) bool {
	isKnown := func(text string) bool { return guessVariable(text) != "" }
	return len(texts) > 1 && len(texts) <= data.NumMeters && slices.ContainsFunc(texts, isKnown)
}

// takeSample stops the parser at the first batch that has rows.
func (d *draft) takeSample(rows *ingest.Rows) error {
	if len(rows.Lines) == 0 {
		return nil
	}
	stamps := rows.Stamps[0]
	d.zoned = rows.Zoned[0]
	d.first = slices.Min(stamps)
	d.sample = rows.Numbers
	d.homes = rows.Texts[0]
	d.registers = rows.Texts[1]
	if stamps[0] > stamps[len(stamps)-1] {
		for _, values := range d.sample {
			slices.Reverse(values)
		}
		slices.Reverse(d.homes)
		slices.Reverse(d.registers)
	}
	return io.EOF
}

func all(cells []string, holds func(string) bool) bool {
	return !slices.ContainsFunc(cells, func(cell string) bool { return !holds(cell) })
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

func distinct(cells []string) []string { return slices.Compact(slices.Sorted(slices.Values(cells))) }
