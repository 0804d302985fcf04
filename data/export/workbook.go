package export

import (
	"context"
	"fmt"
	"io"
	"math"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// writeWorkbook stores text as text, which a spreadsheet never runs.
func writeWorkbook(ctx context.Context, out io.Writer, fields []store.Field, source Source) (rows int64, err error) {
	book := excelize.NewFile()
	defer book.Close()
	sheet, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return 0, err
	}
	timeStyle, err := book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm")})
	if err != nil {
		return 0, err
	}
	cells := make([]any, len(fields))
	for i, field := range fields {
		cells[i] = field.Name
	}
	const width = 18 // characters, in which a stamp fits
	if err := sheet.SetColWidth(1, len(fields), width); err != nil {
		return 0, err
	}
	if err := sheet.SetRow("A1", cells); err != nil {
		return 0, err
	}
	err = source.Each(ctx, func(columns []*store.Column) error {
		if rows+int64(columns[0].Len()) >= excelize.TotalRows {
			return fmt.Errorf("a sheet holds %s rows; narrow the selection, or use .csv or .parquet",
				data.Thousands(excelize.TotalRows-1))
		}
		for row := range columns[0].Len() {
			for i, column := range columns {
				cells[i] = plainValue(column, row)
				if column.Kind == store.Time && cells[i] != nil {
					cells[i] = excelize.Cell{StyleID: timeStyle, Value: column.Stamps()[row].Time()}
				}
			}
			rows++
			if err := sheet.SetRow(fmt.Sprint("A", rows+1), cells); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return 0, err
	}
	if err := sheet.Flush(); err != nil {
		return 0, err
	}
	return rows, book.Write(out)
}

// plainValue returns a value as nil, a bool, an int64, a finite float64 or a string.
func plainValue(column *store.Column, row int) any {
	switch {
	case column.IsNull(row), column.Kind == store.Float && math.IsInf(column.Floats()[row], 0):
		return nil
	case column.Kind == store.Float:
		return column.Floats()[row]
	case column.Kind == store.Int:
		return column.Ints()[row]
	case column.Kind == store.Bool:
		return column.Ints()[row] != 0
	}
	return column.Text(row)
}
