package pipeline

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
)

// stationsName is that of the stations file of a workspace that had none.
const stationsName = "stations.csv"

// SetBill makes a section the file's bill.
func (f *File) SetBill(bill *transform.Billing) error {
	if err := bill.Validate(); err != nil {
		return err
	}
	return f.edit(func(current *File) { current.Bill = bill })
}

// SetStation gives a project a weather station in the stations file, which it makes if there is none.
// A file that has more than the projects' stations is the user's own, and is refused.
func (w Workspace) SetStation(project int64, station string) error {
	folders := w.Options.Folders
	folders.Stations = cmp.Or(folders.Stations, filepath.Join(filepath.Dir(w.File.Path), stationsName))
	columns, projects, err := dataset.ReadStations(folders)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		projects = map[int64]map[string]string{}
	case err != nil:
		return err
	case filepath.Ext(folders.Stations) != ".csv" || !slices.Equal(columns, []string{data.Station}):
		return fmt.Errorf("etd does not change %s; write %s in its column %s, in the row of project %d",
			folders.Stations, station, data.Station, project)
	}
	projects[project] = map[string]string{data.Station: station}

	rows := [][]string{{data.ProjectID, data.Station}}
	for _, id := range slices.Sorted(maps.Keys(projects)) {
		rows = append(rows, []string{strconv.FormatInt(id, 10), projects[id][data.Station]})
	}
	var content bytes.Buffer
	if err := csv.NewWriter(&content).WriteAll(rows); err != nil {
		return err
	}
	if err := store.ReplaceWith(folders.Stations, content.Bytes()); err != nil {
		return err
	}
	if w.Options.Folders.Stations != "" {
		return nil
	}
	return w.File.edit(func(current *File) { current.Stations = component.Path(folders.Stations) })
}

// edit changes the file as it is on disk now. Its comments and secrets stay as they were written.
func (f *File) edit(change func(*File)) error {
	current, err := f.Reopen()
	if err != nil {
		return err
	}
	content, err := os.ReadFile(f.Path)
	if err != nil && current.Exists {
		return err
	}
	change(current)
	content, err = current.document.Edit(content, current, filepath.Dir(f.Path))
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return store.ReplaceWith(f.Path, content)
}
