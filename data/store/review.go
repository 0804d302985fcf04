package store

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/sheet"
)

const (
	reviewSheet = "Data"
	// maxWorkbookBytes is for the unzipped workbook. One with 100,000 households has 30 MB.
	maxWorkbookBytes = 256 << 20
)

func readReview(path string) (s *register, err error) {
	switch strings.ToLower(filepath.Ext(path)) {
	case ".csv", ".tsv", ".txt":
		s, err = readReviewCSV(path)
	default:
		s, err = readWorkbook(path, reviewSheet, data.HouseholdID)
	}
	if err != nil {
		return nil, err
	}
	if !slices.Contains(s.header, data.Include) && !slices.Contains(s.header, data.ProjectID) {
		return nil, fmt.Errorf("%s: there is no column %s or %s", path, data.Include, data.ProjectID)
	}
	return s, nil
}

// blankWords are what R, pandas and databases write for an empty cell.
var blankWords = []string{"na", "<na>", "nan", "null", "none"}

// groupedDigits is an id such as 1.000, which is 1 or 1000.
var groupedDigits = regexp.MustCompile(`^\d{1,3}[.,]\d{3}$`)

func readReviewCSV(path string) (*register, error) {
	s, err := readCSV(path, data.HouseholdID)
	if err != nil {
		return nil, err
	}
	for i, row := range s.rows {
		for column, name := range s.header[:min(len(row), len(s.header))] {
			// A note that was saved in a Windows code page must not end up in an export as broken text.
			row[column] = strings.ToValidUTF8(row[column], "\uFFFD")
			cell := strings.TrimSpace(row[column])
			if slices.Contains(blankWords, strings.ToLower(cell)) {
				row[column] = ""
			}
			isID := name == data.HouseholdID || name == data.ProjectID || name == ids.BatchColumn
			if isID && groupedDigits.MatchString(cell) {
				return nil, fmt.Errorf("%s: row %d: column %s: %q can be read in two ways; save ids as plain whole numbers",
					path, s.firstRow+i, name, cell)
			}
		}
	}
	return s, nil
}

// readWorkbook reads a workbook's sheet of a name, or its only sheet, from the row that has a key column.
func readWorkbook(path, sheetName, key string) (*register, error) {
	book, err := sheet.OpenWorkbook(path, "", maxWorkbookBytes)
	if err != nil {
		return nil, disk.FileError(path, err)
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
		return nil, disk.FileError(path, err)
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

// checkSameHomes refuses a review whose numbers are those of an earlier mapped folder, as its supplier ids show.
func checkSameHomes(path string, reviewed, listed []entry) error {
	supplierID := func(e entry) string { return strings.ToLower(e.Metadata[data.SupplierHouseholdID]) }
	numbers := map[string][]int64{}
	for _, e := range listed {
		numbers[supplierID(e)] = append(numbers[supplierID(e)], e.ID)
	}
	for _, e := range reviewed {
		if now := numbers[supplierID(e)]; supplierID(e) != "" && len(now) > 0 && !slices.Contains(now, e.ID) {
			return fmt.Errorf("%s: row %d is about household %d, but its %s is that of household %d; "+
				"if the mapped folder was made again, give the review its new numbers", path, e.row, e.ID, data.SupplierHouseholdID, now[0])
		}
	}
	return nil
}
