// Package sheet reads files of rows and columns as text: CSV, workbooks, JSON, P1 telegrams and NetCDF, also from
// folders and archives. What the cells mean is for its callers.
//
// [Walk] finds the files, a [Reader] finds the sheets in one, and a [Sheet] gives its rows in batches.
package sheet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"strconv"
	"strings"
)

// File is a file to read. In an archive it is a temporary copy.
type File struct {
	// Name is its path as the user knows it, which goes on into archives: "delivery.zip/2023/a.csv".
	Name string
	Path string
	// Outer is the path of the archive on disk that it was unpacked from, and else the same as Path.
	Outer string
	// Scratch is a folder for temporary files.
	Scratch string
	// Asked says that the user named the file itself, and not a folder or an archive that has it.
	Asked bool
	// From and To say how far a [Walk] is before the file and after it, on a scale from 0 to 1.
	From, To float64
}

// A Reader finds the sheets in a file, and calls visit for each.
type Reader interface {
	Read(ctx context.Context, file File, visit func(*Sheet) error) error
}

// Sheet is one table: titles, a header and rows, all as text.
type Sheet struct {
	// Name tells it from the others in its file, if there can be any.
	Name string
	// Batches has the rows in order. They hold until visit returns, and several may be read at the same time.
	Batches iter.Seq2[Batch, error]

	// DecimalComma says that a comma in a number can be its decimal mark.
	DecimalComma bool
	// Typed says that the file stores numbers as such. The cells then have them as [Number] writes them.
	Typed bool
	// From1904 says that a date which is a number of days counts from 1904, and not from 1900.
	From1904 bool
	// Done, if set, returns the share of the file that Batches has come to.
	Done func() float64
	// Units and Bounds are what the file itself says of its columns, by their name.
	Units  map[string]string
	Bounds map[string]map[string][]float64
	// Damaged has the lines of the records that Batches left out as cut off or garbled, once it has ended.
	Damaged []int
}

// Batch calls visit for each of some rows, with its number in the file. The cells hold until visit returns.
type Batch func(visit func(line int, cells []string) error) error

// Number keeps a stored number such as 1.234 from passing for thousands, by giving it a fourth decimal.
func Number(text string) string {
	const group = 3 // digits between the marks for thousands
	digits := strings.TrimPrefix(text, "-")
	point := len(digits) - group - 1
	if point < 1 || point > group || digits[point] != '.' || digits[0] == '0' {
		return text
	}
	if strings.Trim(digits[:point]+digits[point+1:], "0123456789") != "" {
		return text
	}
	return text + "0"
}

// Of makes a sheet of rows that are in memory, which is the simplest way to write a [Reader].
func Of(rows [][]string) *Sheet {
	return &Sheet{Batches: func(yield func(Batch, error) bool) { yield(batchOf(1, rows), nil) }}
}

func batchOf(firstLine int, rows [][]string) Batch {
	return func(visit func(int, []string) error) error {
		for i, cells := range rows {
			if err := visit(firstLine+i, cells); err != nil {
				return err
			}
		}
		return nil
	}
}

// All returns the rows of a small sheet, each at its line's place. An empty line is a nil row.
func (s *Sheet) All() (rows [][]string, err error) {
	for batch, err := range s.Batches {
		if err != nil {
			return nil, err
		}
		err = batch(func(line int, cells []string) error {
			for len(rows) < line-1 {
				rows = append(rows, nil)
			}
			rows = append(rows, append([]string{}, cells...))
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// Blame names a file once before an error. It leaves nil and a cancellation as they are.
func Blame(name string, err error) error {
	if pathErr, ok := err.(*fs.PathError); ok { //nolint:errorlint // A wrapped one has said more than the path.
		err = pathErr.Err
	}
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// NumberedColumn names a column that has no name by its place. The first, which is 0, is "column 1".
func NumberedColumn(column int) string { return "column " + strconv.Itoa(column+1) }

// ColumnNumber is the reverse of [NumberedColumn].
func ColumnNumber(name string) (column int, isNumbered bool) {
	digits, isNumbered := strings.CutPrefix(strings.ToLower(name), "column ")
	n, err := strconv.Atoi(digits)
	return n - 1, isNumbered && err == nil && n > 0
}
