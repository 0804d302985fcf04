package store

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

const stationsSheet = "ProjectWeatherStation"

// ReadStations reads a workbook's sheet ProjectWeatherStation or a CSV file. It
// returns the columns other than ProjectIdBSV, and each project's cells that are not blank.
func ReadStations(path string) (columns []string, projects map[int64]map[string]string, err error) {
	var s *register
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
			cell = strings.TrimSpace(cell)
			if cell != "" && s.header[column] != "" {
				cells[s.header[column]] = cell
			}
		}
		if len(cells) == 0 {
			continue
		}
		id, err := ParseID(cells[data.ProjectID])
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

// readCSV reads from the row that names the key column. Unless the separator is a comma, one in a number is its decimal mark.
func readCSV(path, key string) (s *register, err error) {
	err = (&sheet.CSV{}).Read(context.Background(), sheet.File{Path: path}, func(text *sheet.Sheet) error {
		rows, err := text.All()
		found := false
		s, found = registerUnderHeader(path, rows, key)
		if err != nil || !found || len(s.header) < 2 {
			return cmp.Or(err, errors.New("no header row has "+key+" and another column; the file must be UTF-8 text or .xlsx"))
		}
		for _, row := range s.rows {
			for i := 0; i < len(row) && text.DecimalComma; i++ {
				row[i] = decimalComma.ReplaceAllString(row[i], "$1.$2")
			}
		}
		return nil
	})
	return s, sheet.Blame(path, err)
}
