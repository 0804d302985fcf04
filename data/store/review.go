package store

import (
	"fmt"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

const (
	reviewSheet = "Data"
	// maxWorkbookBytes is for the unzipped workbook. One with 100,000 households has 30 MB.
	maxWorkbookBytes = 256 << 20
)

func readReview(path string) (*register, error) {
	s, err := readWorkbook(path, reviewSheet, data.HouseholdID)
	if err == nil && !slices.Contains(s.header, data.Include) && !slices.Contains(s.header, data.ProjectID) {
		return nil, fmt.Errorf("%s: there is no column %s or %s", path, data.Include, data.ProjectID)
	}
	return s, err
}

// readWorkbook reads a workbook's sheet of a name, or its only sheet, from the row that has a key column.
func readWorkbook(path, sheetName, key string) (*register, error) {
	book, err := sheet.OpenWorkbook(path, "", maxWorkbookBytes)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer book.Close()
	names := book.GetSheetList()
	at := slices.IndexFunc(names, func(name string) bool {
		return len(names) == 1 || strings.EqualFold(strings.TrimSpace(name), sheetName)
	})
	if at < 0 {
		return nil, fmt.Errorf("%s: there is no sheet %s among %s", path, sheetName, strings.Join(names, ", "))
	}
	rows, err := book.GetRows(names[at])
	if err != nil {
		return nil, fileError(path, err)
	}
	s, ok := registerUnderHeader(path, rows, key)
	if !ok {
		return nil, fmt.Errorf("%s: sheet %s needs a header row with %s", path, names[at], key)
	}
	return s, checkFormulas(book, names[at], s)
}

// checkFormulas refuses a formula that was saved without its result, which would pass for a blank cell.
func checkFormulas(book *excelize.File, name string, s *register) error {
	for i, row := range s.rows {
		for column, heading := range s.header {
			if !isEntryColumn(heading) || column < len(row) && row[column] != "" {
				continue
			}
			cell, _ := excelize.CoordinatesToCellName(column+1, s.firstRow+i)
			if formula, _ := book.GetCellFormula(name, cell); formula != "" {
				if kind, _ := book.GetCellType(name, cell); kind != excelize.CellTypeFormula {
					return fmt.Errorf("%s: cell %s has a formula without a saved result; open and save the workbook in a spreadsheet program", s.path, cell)
				}
			}
		}
	}
	return nil
}
