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
	options := excelize.Options{RawCellValue: true, UnzipSizeLimit: unzippedLimit, TmpDir: scratch}
	book, err := excelize.OpenFile(path, options)
	if _, isPathErr := errors.AsType[*fs.PathError](err); err != nil && !isPathErr {
		return book, notAWorkbook(err)
	}
	return book, err
}

func notAWorkbook(err error) error { return fmt.Errorf("cannot be read as an .xlsx workbook: %w", err) }

// ErrNoSheet marks a workbook that lacks the sheet which its reader names.
var ErrNoSheet = errors.New("no such sheet")

// NewWorkbook returns the reader of .xlsx files. It gives all of their sheets.
func NewWorkbook() Reader { return &workbookReader{} }

type workbookReader struct {
	// Sheet, if set, is the only one to give.
	Sheet string `yaml:"sheet,omitempty"`
}

// Read implements Reader.
func (w *workbookReader) Read(_ context.Context, file File, visit func(*Sheet) error) error {
	book, err := OpenWorkbook(file.Path, file.Scratch, maxWorkbookBytes)
	if err != nil {
		return err
	}
	defer book.Close()
	names, err := w.choose(book.GetSheetList())
	if err != nil {
		return err
	}
	formulas, err := findBlankFormulas(file.Path)
	if err != nil {
		return notAWorkbook(err)
	}
	properties, err := book.GetWorkbookProps()
	if err != nil {
		return err
	}

	for _, name := range names {
		err := visit(&Sheet{
			Name:         "sheet " + name,
			DecimalComma: true,
			Typed:        true,
			From1904:     properties.Date1904 != nil && *properties.Date1904,
			Batches: func(yield func(Batch, error) bool) {
				if err := readRows(book, name, formulas, yield); err != nil {
					yield(nil, err)
				}
			},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// choose returns the names of the sheets to read.
func (w *workbookReader) choose(names []string) ([]string, error) {
	if w.Sheet == "" {
		return names, nil
	}
	at := slices.IndexFunc(names, func(name string) bool { return strings.EqualFold(name, w.Sheet) })
	if at < 0 {
		return nil, fmt.Errorf("%w: %w", ErrNoSheet, data.Unknown(w.Sheet, names))
	}
	return names[at : at+1], nil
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
	for line := 1; ; line += batchRows {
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
		if !yield(batchOf(line, batch), nil) || len(batch) < batchRows {
			return nil
		}
	}
}

// textNumber is what no stored number looks like: it has a comma, or ends its decimals with a zero.
var textNumber = regexp.MustCompile(`^-?[\d.]*\d(,\d+|\.\d*0)$`)

// markNumbers applies Number to the cells that hold one. Asking for a cell's type loads its
// whole sheet, so that is done only once a column, and only if some cell is a number as text.
func markNumbers(book *excelize.File, sheet string, line int, rows [][]string, isText map[int]bool) {
	hasTextNumber := func(cells []string) bool { return slices.ContainsFunc(cells, textNumber.MatchString) }
	suspect := slices.ContainsFunc(rows, hasTextNumber)
	for i, cells := range rows {
		for column, cell := range cells {
			_, known := isText[column]
			if suspect && !known && Number(cell) != cell {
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
