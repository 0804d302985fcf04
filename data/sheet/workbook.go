package sheet

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"regexp"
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

// ErrNoSheet marks a workbook that lacks the sheet which its reader names.
var ErrNoSheet = errors.New("no such sheet")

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
		return fmt.Errorf("%w: %w", ErrNoSheet, data.Unknown(w.Sheet, names))
	}
	formulas, err := findBlankFormulas(file.Path)
	if err != nil {
		return fmt.Errorf("cannot be read as an .xlsx workbook: %w", err)
	}
	properties, err := book.GetWorkbookProps()
	for i := 0; i < len(names) && err == nil; i++ {
		err = visit(&Sheet{
			Name: "sheet " + names[i], DecimalComma: true, Typed: true, From1904: properties.Date1904 != nil && *properties.Date1904,
			Batches: func(yield func(Batch, error) bool) {
				if err := readRows(book, names[i], formulas, yield); err != nil {
					yield(nil, err)
				}
			},
		})
	}
	return err
}

func readRows(book *excelize.File, name string, formulas blankFormulas, yield func(Batch, error) bool) error {
	const batchRows = 4096
	rows, err := book.Rows(name)
	if err != nil {
		return err
	}
	defer rows.Close()
	isText := map[int]bool{}
	hasBlankFormulas := map[int]bool{}
	for line, more := 1, true; more; line += batchRows {
		var batch [][]string
		for len(batch) < batchRows && rows.Next() {
			cells, err := rows.Columns(excelize.Options{RawCellValue: true})
			if err != nil {
				return err
			}
			formulas.mark(book, name, line+len(batch), cells, hasBlankFormulas)
			batch = append(batch, cells)
		}
		if err := rows.Error(); err != nil {
			return err
		}
		markNumbers(book, name, line, batch, isText)
		more = yield(batchOf(line, batch), nil) && len(batch) == batchRows
	}
	return nil
}

// textNumber is what no stored number looks like: it has a comma, or ends its decimals with a zero.
var textNumber = regexp.MustCompile(`^-?[\d.]*\d(,\d+|\.\d*0)$`)

// markNumbers applies Number to the cells that hold one. Asking for a cell's type loads its
// whole sheet, so that is done only once a column, and only if some cell is a number as text.
func markNumbers(book *excelize.File, sheet string, line int, rows [][]string, isText map[int]bool) {
	suspect := slices.ContainsFunc(rows, func(cells []string) bool { return slices.ContainsFunc(cells, textNumber.MatchString) })
	for i, cells := range rows {
		for column, cell := range cells {
			if _, known := isText[column]; !known && suspect && Number(cell) != cell {
				name, _ := excelize.CoordinatesToCellName(column+1, line+i)
				kind, _ := book.GetCellType(sheet, name) // on an error it counts as a number
				isText[column] = kind == excelize.CellTypeSharedString || kind == excelize.CellTypeInlineString
			}
			if !isText[column] {
				cells[column] = Number(cell)
			}
		}
	}
}
