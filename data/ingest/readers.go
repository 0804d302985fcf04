// Package ingest makes numbers and moments of the text in other people's files.
// It finds the header, the decimal mark and the order of day and month, and refuses to guess where a file does not show them.
package ingest

import (
	"context"
	"encoding/hex"
	"fmt"
	"path"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

func init() {
	component.Register("CSVReader", func() sheet.Reader { return sheet.NewCSV("") })
	component.Register("ExcelReader", func() sheet.Reader { return sheet.NewWorkbook() })
	component.Register("NetCDFReader", func() sheet.Reader { return sheet.NewNetCDF() })
	component.Register("ParquetReader", func() sheet.Reader { return &Parquet{} })
}

// Extensions lists those that [ReaderFor] knows.
const Extensions = ".csv, .tsv, .txt, .xlsx, .parquet, .nc or .cdf"

// ReaderFor goes by a file's extension. It returns nil for an unknown one.
func ReaderFor(name string) sheet.Reader {
	switch strings.ToLower(path.Ext(name)) {
	case ".csv", ".tsv", ".txt":
		return sheet.NewCSV("")
	case ".xlsx", ".xlsm":
		return sheet.NewWorkbook()
	case ".parquet":
		return &Parquet{}
	case ".nc", ".nc4", ".cdf":
		return sheet.NewNetCDF()
	}
	return nil
}

// Parquet reads a Parquet file's columns, other than lists and structs.
type Parquet struct{}

// Read implements sheet.Reader.
func (*Parquet) Read(_ context.Context, file sheet.File, visit func(*sheet.Sheet) error) error {
	opened, err := store.Open(file.Path)
	if err != nil {
		return withoutPath(err, file.Path)
	}
	var fields []store.Field
	var header []string
	for _, field := range opened.Rows().Fields() {
		if field.Kind != store.List {
			fields = append(fields, field)
			header = append(header, field.Name)
		}
	}
	return visit(&sheet.Sheet{Typed: true, Batches: func(yield func(sheet.Batch, error) bool) {
		line := 1
		for _, rows := range opened.Batches(max(1<<18/max(len(fields), 1), 1<<14)) {
			first := line
			line += rows.Len()
			if !yield(func(visit func(int, []string) error) error {
				if first == 1 {
					if err := visit(0, header); err != nil {
						return err
					}
				}
				return withoutPath(visitRows(rows, fields, first, visit), file.Path)
			}, nil) {
				return
			}
		}
	}})
}

// pathless is an error of package store without the path, which the caller gives in the user's terms.
type pathless struct {
	error
	path string
}

func (e pathless) Error() string { return strings.TrimPrefix(e.error.Error(), e.path+": ") }

func (e pathless) Unwrap() error { return e.error }

func withoutPath(err error, path string) error {
	if err == nil {
		return nil
	}
	return pathless{err, path}
}

func visitRows(rows store.Rows, fields []store.Field, line int, visit func(int, []string) error) error {
	reader, err := rows.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	columns := make([]store.Column, len(fields))
	cells := make([]string, len(fields))
	zoned := make([]bool, len(fields))
	dayUnits := make([]time.Duration, len(fields))
	for i, field := range fields {
		if err := reader.Read(field, &columns[i]); err != nil {
			return err
		}
		zoned[i] = rows.IsZoned(field.Name)
		dayUnits[i] = rows.TimeOfDayUnit(field.Name)
	}
	for row := range rows.Len() {
		for i := range columns {
			switch c := &columns[i]; {
			case zoned[i] && !c.IsNull(row):
				cells[i] = c.Stamps()[row].Time().Format(time.RFC3339Nano)
			case dayUnits[i] > 0 && !c.IsNull(row):
				cells[i] = timeOfDay(time.Duration(c.Ints()[row]) * dayUnits[i])
			case c.Kind == store.Float:
				cells[i] = sheet.Number(c.Text(row))
			case c.Kind == store.Binary && !utf8.ValidString(c.Text(row)):
				cells[i] = hex.EncodeToString([]byte(c.Text(row)))
			default:
				cells[i] = c.Text(row)
			}
		}
		if err := visit(line+row, cells); err != nil {
			return err
		}
	}
	return nil
}

// timeOfDay keeps 24:00, which closes a day, from becoming the start of that day.
func timeOfDay(sinceMidnight time.Duration) string {
	return fmt.Sprintf("%02d", int64(sinceMidnight/time.Hour)) + time.Time{}.Add(sinceMidnight).Format(":04:05.999999999")
}
