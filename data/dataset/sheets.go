package dataset

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/sheet"
)

// maxWorkbookBytes is for the unzipped workbook. One with 100,000 homes has 30 MB.
const maxWorkbookBytes = 256 << 20

// layout says where a register is in a workbook or a CSV file that a person made.
type layout struct {
	// sheet is the one to read, if a workbook has several.
	sheet string
	// key is a column that the header row has. Rows above that one, such as a title, are passed over.
	key string
	// name gives the column that a heading stands for.
	name func(heading string) string
}

// find returns the rows under the header, or nil if there is no header.
func (l layout) find(path string, rows [][]string) *register {
	for i, row := range rows {
		header := make([]string, len(row))
		for column, heading := range row {
			header[column] = l.name(strings.TrimSpace(heading))
		}
		if slices.Contains(header, l.key) {
			headerRow := i + 1 // as a spreadsheet counts
			return &register{path: path, header: header, rows: rows[i+1:], firstRow: headerRow + 1}
		}
	}
	return nil
}

var decimalComma = regexp.MustCompile(`^\s*(-?\d+),(\d+)\s*$`)

// readCSV takes a comma in a number for its decimal mark, unless commas divide the cells.
func (l layout) readCSV(path string) (found *register, err error) {
	err = sheet.NewCSV("").Read(context.Background(), sheet.File{Path: path}, func(text *sheet.Sheet) error {
		rows, err := text.All()
		if err != nil {
			return err
		}
		found = l.find(path, rows)
		if found == nil || len(found.header) < 2 {
			return fmt.Errorf("no header row has %s and another column; the file must be UTF-8 text or .xlsx", l.key)
		}
		if !text.DecimalComma {
			return nil
		}
		for _, row := range found.rows {
			for i, cell := range row {
				row[i] = decimalComma.ReplaceAllString(cell, "$1.$2")
			}
		}
		return nil
	})
	return found, sheet.Blame(path, err)
}

func (l layout) readWorkbook(path string) (*register, error) {
	book, err := sheet.OpenWorkbook(path, "", maxWorkbookBytes)
	if err != nil {
		return nil, disk.FileError(path, err)
	}
	defer book.Close()

	names := book.GetSheetList()
	at := slices.IndexFunc(names, func(name string) bool {
		return len(names) == 1 || strings.EqualFold(strings.TrimSpace(name), l.sheet)
	})
	if at < 0 {
		return nil, fmt.Errorf("%s: there is no sheet %s among %s", path, l.sheet, strings.Join(names, ", "))
	}
	rows, err := book.GetRows(names[at])
	if err != nil {
		return nil, disk.FileError(path, err)
	}
	found := l.find(path, rows)
	if found == nil {
		return nil, fmt.Errorf("%s: sheet %s needs a header row with %s", path, names[at], l.key)
	}
	return found, checkFormulas(book, names[at], found)
}

// checkFormulas refuses a formula that was saved without its result, which would pass for a blank cell.
func checkFormulas(book *excelize.File, sheetName string, r *register) error {
	for i, row := range r.rows {
		for column, heading := range r.header {
			isBlank := column >= len(row) || row[column] == ""
			if !isBlank || !isEntryColumn(heading) {
				continue
			}
			cell, _ := excelize.CoordinatesToCellName(column+1, r.firstRow+i)
			if lacksResult(book, sheetName, cell) {
				return fmt.Errorf("%s: cell %s has a formula without a saved result; "+
					"open and save the workbook in a spreadsheet program", r.path, cell)
			}
		}
	}
	return nil
}

// lacksResult takes a blank cell. One whose formula gave the empty text has a type that says so.
func lacksResult(book *excelize.File, sheetName, cell string) bool {
	if formula, _ := book.GetCellFormula(sheetName, cell); formula == "" {
		return false
	}
	kind, _ := book.GetCellType(sheetName, cell)
	return kind != excelize.CellTypeFormula
}
