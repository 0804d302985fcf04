package dataset

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/ids"
	"github.com/etd-explorer/etd/data/store"
)

var stationsLayout = layout{sheet: "ProjectWeatherStation", key: data.ProjectID, name: registerName}

// ReadStations reads the folders' stations file: a workbook's sheet ProjectWeatherStation, or a CSV file.
// It returns the columns other than ProjectIdBSV, and each project's cells that are not blank.
// It refuses a file whose numbers stood for other projects when [Record] first saw it.
func ReadStations(f store.Folders) (columns []string, projects map[int64]map[string]string, err error) {
	columns, projects, err = readStations(f.Stations)
	if err != nil {
		return nil, nil, err
	}
	return columns, projects, checkProjects(f, slices.Sorted(maps.Keys(projects)))
}

func readStations(path string) (columns []string, projects map[int64]map[string]string, err error) {
	read := stationsLayout.readCSV
	if strings.EqualFold(filepath.Ext(path), ".xlsx") {
		read = stationsLayout.readWorkbook
	}
	stations, err := read(path)
	if err != nil {
		return nil, nil, err
	}

	projects = map[int64]map[string]string{}
	for i, row := range stations.rows {
		if err := addProject(projects, filledCells(stations.header, row)); err != nil {
			return nil, nil, fmt.Errorf("%s: row %d: column %s: %w", path, stations.firstRow+i, data.ProjectID, err)
		}
	}
	columns = slices.DeleteFunc(stations.header, func(name string) bool { return name == "" || name == data.ProjectID })
	return columns, projects, nil
}

func filledCells(header, row []string) map[string]string {
	cells := map[string]string{}
	for column, cell := range row[:min(len(row), len(header))] {
		cell = strings.TrimSpace(cell)
		if cell != "" && header[column] != "" {
			cells[header[column]] = cell
		}
	}
	return cells
}

// addProject passes over an empty row, and one that repeats another.
func addProject(projects map[int64]map[string]string, cells map[string]string) error {
	if len(cells) == 0 {
		return nil
	}
	id, err := ids.Parse(cells[data.ProjectID])
	if err != nil {
		return err
	}
	delete(cells, data.ProjectID)
	if earlier, repeated := projects[id]; repeated && !maps.Equal(earlier, cells) {
		return fmt.Errorf("project %d is listed twice", id)
	}
	projects[id] = cells
	return nil
}
