package ingest

import (
	"context"
	"errors"
	"io"
	"iter"

	"github.com/etd-explorer/etd/data/sheet"
)

// topRows are searched for the header, and serve as a sample.
const topRows = 300

// Table is a sheet whose first rows have been read.
type Table struct {
	*sheet.Sheet
	// Top has the first rows that are not empty, with their cells trimmed. In a table with a Header, it has those below.
	Top [][]string
	// Header is set by [Table.WithHeader], and Anchor is the column that it was found by.
	Header []string
	Anchor int

	// written is the header as the file has it, and upper what stands above the names that need it.
	written, upper []string

	lines      []int // of Top
	headerLine int
	// first is the batch that Top is from, and next gives the others, once.
	first sheet.Batch
	next  func() (sheet.Batch, error, bool)
}

// EachTable visits the sheets that a reader finds in a file. A table holds until visit returns.
func EachTable(ctx context.Context, reader sheet.Reader, file sheet.File, visit func(*Table) error) error {
	return reader.Read(ctx, file, func(s *sheet.Sheet) error {
		next, stop := iter.Pull2(s.Batches)
		defer stop()
		t := &Table{Sheet: s, next: next}
		first, err, found := next()
		if found && err == nil {
			err = t.readTop(first)
		}
		if err == nil {
			err = t.turn()
		}
		if err != nil {
			return err
		}
		return visit(t)
	})
}

func (t *Table) readTop(first sheet.Batch) error {
	t.first = first
	t.Top = nil
	t.lines = nil
	err := first(func(line int, cells []string) error {
		if row := trimmed(cells); len(row) > 0 {
			t.Top = append(t.Top, row)
			t.lines = append(t.lines, line)
		}
		if len(t.Top) == topRows {
			return io.EOF
		}
		return nil
	})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}
