package sheet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data"
)

// maxWorkbookBytes is for the unzipped workbook. A full sheet of ten columns has 400 MB.
const maxWorkbookBytes = 1 << 30

// OpenWorkbook opens an .xlsx file, whose large parts go to a scratch folder.
func OpenWorkbook(path, scratch string, unzippedLimit int64) (*excelize.File, error) {
	book, err := excelize.OpenFile(path, excelize.Options{RawCellValue: true, UnzipSizeLimit: unzippedLimit, TmpDir: scratch})
	if _, isPathErr := errors.AsType[*fs.PathError](err); err != nil && !isPathErr {
		err = fmt.Errorf("cannot be read as an .xlsx workbook: %w", err)
	}
	return book, err
}

// Workbook reads .xlsx files.
type Workbook struct {
	// Sheet is by default every one that has the columns asked for.
	Sheet string `yaml:"sheet,omitempty"`
}

// Read implements Reader.
func (w *Workbook) Read(_ context.Context, file File, visit func(*Sheet) error) error {
	book, err := OpenWorkbook(file.Path, file.Scratch, maxWorkbookBytes)
	if err != nil {
		return err
	}
	defer book.Close()
	names := book.GetSheetList()
	if at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, w.Sheet) }); at >= 0 {
		names = names[at : at+1]
	} else if w.Sheet != "" {
		return fmt.Errorf("no such sheet: %w", data.Unknown(w.Sheet, names))
	}
	properties, err := book.GetWorkbookProps()
	for i := 0; i < len(names) && err == nil; i++ {
		err = visit(&Sheet{
			Name: "sheet " + names[i], DecimalComma: true, From1904: properties.Date1904 != nil && *properties.Date1904,
			Batches: func(yield func(Batch, error) bool) {
				if err := readRows(book, names[i], yield); err != nil {
					yield(nil, err)
				}
			},
		})
	}
	return err
}

func readRows(book *excelize.File, name string, yield func(Batch, error) bool) error {
	const batchRows = 4096
	rows, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer rows.Close()
	for line, more := 1, true; more; line += batchRows {
		var batch [][]string
		for len(batch) < batchRows && rows.Next() {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			if batch = append(batch, cells); err != nil {
				return err
			}
		}
		if err := rows.Error(); err != nil {
			return err
		}
		more = yield(batchOf(line, batch), nil) && len(batch) == batchRows
	}
	return nil
}
