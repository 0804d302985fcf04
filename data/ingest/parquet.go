package ingest

import (
	"context"
	"encoding/hex"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

// parquetReader reads a Parquet file's columns, other than lists and structs.
// It is here and not in package sheet, because package store comes after that.
type parquetReader struct{}

func newParquet() sheet.Reader { return &parquetReader{} }

// A batch has about batchCells, but enough rows that opening it is worth the while.
const (
	batchCells     = 1 << 18
	leastBatchRows = 1 << 14
)

// Read implements sheet.Reader. The header is line 0, so that a row's line is its number.
func (*parquetReader) Read(_ context.Context, file sheet.File, visit func(*sheet.Sheet) error) error {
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

	batchOf := func(rows store.Rows, firstLine int) sheet.Batch {
		return func(visit func(int, []string) error) error {
			if firstLine == 1 {
				if err := visit(0, header); err != nil {
					return err
				}
			}
			return withoutPath(visitRows(rows, fields, firstLine, visit), file.Path)
		}
	}
	return visit(&sheet.Sheet{Typed: true, Batches: func(yield func(sheet.Batch, error) bool) {
		line := 1
		for _, rows := range opened.Batches(max(batchCells/max(len(fields), 1), leastBatchRows)) {
			if !yield(batchOf(rows, line), nil) {
				return
			}
			line += rows.Len()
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
	return pathless{error: err, path: path}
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
	hours := fmt.Sprintf("%02d", int64(sinceMidnight/time.Hour))
	return hours + time.Time{}.Add(sinceMidnight).Format(":04:05.999999999")
}
