package store

import (
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

const stationsSheet = "ProjectWeatherStation"

// ReadStations reads a workbook's sheet ProjectWeatherStation or a CSV file. It
// returns the columns other than ProjectIdBSV, and each project's cells that are not blank.
func ReadStations(path string) (columns []string, projects map[int64]map[string]string, err error) {
	var s *sheet
	if strings.EqualFold(filepath.Ext(path), ".xlsx") {
		s, err = readWorkbook(path, stationsSheet, data.ProjectID)
	} else {
		s, err = readCSV(path, data.ProjectID)
	}
	if err != nil {
		return nil, nil, err
	}
	projects = map[int64]map[string]string{}
	key := slices.Index(s.header, data.ProjectID)
	for i, row := range s.rows {
		cells := map[string]string{}
		for column, cell := range row[:min(len(row), len(s.header))] {
			if cell = strings.TrimSpace(cell); cell != "" && s.header[column] != "" {
				cells[s.header[column]] = cell
			}
		}
		if len(cells) == 0 {
			continue
		}
		id, err := parseID(cells[data.ProjectID])
		delete(cells, data.ProjectID)
		if earlier, repeated := projects[id]; err == nil && repeated && fmt.Sprint(earlier) != fmt.Sprint(cells) {
			err = fmt.Errorf("project %d is listed twice", id)
		}
		if err != nil {
			return nil, nil, fmt.Errorf("%s: row %d: column %s: %w", path, s.firstRow+i, data.ProjectID, err)
		}
		projects[id] = cells
	}
	return slices.DeleteFunc(slices.Delete(s.header, key, key+1), func(name string) bool { return name == "" }), projects, nil
}

var decimalComma = regexp.MustCompile(`^\s*(-?\d+),(\d+)\s*$`)

// readCSV takes the separator with which a row names the key column. Unless that is a comma, one in a number is its decimal mark.
func readCSV(path, key string) (*sheet, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	content = bytes.TrimPrefix(bytes.ReplaceAll(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n")), []byte("\ufeff"))
	for _, separator := range ",;\t|" {
		reader := csv.NewReader(bytes.NewReader(content))
		reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = separator, -1, true
		rows, _ := reader.ReadAll()
		if s, found := sheetUnderHeader(path, rows, key); found && len(s.header) > 1 {
			for _, row := range s.rows {
				for i := 0; i < len(row) && separator != ','; i++ {
					row[i] = decimalComma.ReplaceAllString(row[i], "$1.$2")
				}
			}
			return s, nil
		}
	}
	return nil, fileError(path, errors.New("no header row has "+key+" and another column; the file must be UTF-8 text or .xlsx"))
}
