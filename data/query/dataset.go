// Package query reads a dataset lazily: only the footers and chunks that are
// asked for, through a cache of bounded size. It is safe for concurrent use.
package query

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/knmi"
	"github.com/etd-explorer/etd/data/store"
)

// Mapped stands for the household tables of the mapped folder.
const Mapped data.Table = "mapped"

// cacheBytes holds about 50 columns of a year each.
const cacheBytes = 40 << 20

// ErrNoData says that a folder has neither a mapped folder nor any output.
var ErrNoData = errors.New("there is no index.parquet in the mapped folder, and no table in the aggregate folder")

// HouseholdTables lists the tables with a series per household, in the pipeline's order.
func HouseholdTables() []data.Table {
	tables := []data.Table{Mapped, data.Default, data.Imputed, data.Calculated}
	for _, interval := range data.Intervals() {
		tables = append(tables, interval.Households())
	}
	return tables
}

// ProjectTables lists the tables with a series per project, in the pipeline's order.
func ProjectTables() []data.Table {
	tables := []data.Table{data.Averages, data.AggregatedDiff}
	for _, interval := range data.Intervals() {
		tables = append(tables, interval.Projects())
	}
	return tables
}

// AllTables lists the tables with a series, and those without time.
func AllTables() []data.Table {
	return slices.Concat(HouseholdTables(), ProjectTables(), []data.Table{data.MaxBounds, data.GapStats, data.HouseholdSummary, data.ProjectSummary})
}

// IsProjectTable reports whether a table has projects, and not households.
func IsProjectTable(table data.Table) bool {
	return table == data.ProjectSummary || slices.Contains(ProjectTables(), table)
}

// idOf is the id by which a table knows a unit.
func idOf(table data.Table, unit store.Unit) int64 {
	if IsProjectTable(table) {
		return unit.Project
	}
	return unit.Household
}

// IntervalOf returns the interval of a resampled table.
func IntervalOf(table data.Table) (data.Interval, bool) {
	for _, interval := range data.Intervals() {
		if table == interval.Households() || table == interval.Projects() {
			return interval, true
		}
	}
	return "", false
}

// IntervalOffset is the time from the label of a resampled row to its start. Only
// etdtransform's 5-minute tables have one to speak of: their labels are the ends of the steps.
func IntervalOffset(length time.Duration, bins data.Bins) time.Duration {
	return bins.Lag(length) - length
}

// Locate returns the folders of the dataset in dir, which holds mapped/ and
// aggregate/ or is one of the two itself.
func Locate(dir string) store.Folders {
	inside := store.Workspace(dir)
	if inside.HasIndex() || len(findOutputs(inside)) > 0 {
		return inside
	}
	self := store.Folders{Mapped: dir, Aggregate: dir}
	absolute, err := filepath.Abs(dir)
	if err != nil {
		return inside
	}
	name := filepath.Base(absolute)
	beside := store.Workspace(filepath.Join(dir, ".."))
	switch {
	case self.HasIndex() && name == "mapped", len(findOutputs(self)) > 0 && name == "aggregate":
		return beside
	case self.HasIndex():
		beside.Mapped = dir
		beside.Aggregate = filepath.Join(dir, "..", name+"-aggregate")
		return beside
	case len(findOutputs(self)) > 0:
		inside.Aggregate = dir
	}
	return inside
}

// findOutputs returns the path of each table, which may be a sample of it.
func findOutputs(folders store.Folders) map[data.Table]string {
	paths := map[data.Table]string{}
	for _, table := range AllTables()[1:] {
		sample := filepath.Join(folders.Aggregate, samplePrefix+table.File())
		if path, found := folders.TablePath(table); found {
			paths[table] = path
		} else if _, err := os.Stat(sample); err == nil {
			paths[table] = sample
		}
	}
	return paths
}

// Dataset is a mapped folder, an aggregate folder or both, as they were when it was opened.
type Dataset struct {
	Folders store.Folders
	// Index is nil if there is no mapped folder.
	Index *store.Index
	// Cache is shared with those who derive values from the dataset.
	Cache *Cache

	// Clock is the stamps' offset from UTC, for joining the weather. It is the mapped folder's own,
	// or else UTC; for a folder that has none, set it before the first use.
	Clock data.Clock
	// MetadataNames are the index's other columns, and then those of the stations file.
	MetadataNames []string

	projectMetadata map[int64]map[string]string
	households      func() ([]data.Household, error)
	observations    func() (map[int]*knmi.Observations, error)
	paths           map[data.Table]string
	units           map[data.Table]func() (map[int64]store.Unit, error)
}

// Open reads the index, with a review if its path is given, and finds the tables.
func Open(folders store.Folders, review string) (d *Dataset, err error) {
	d = &Dataset{Folders: folders, Cache: NewCache(cacheBytes), units: map[data.Table]func() (map[int64]store.Unit, error){}}
	d.paths = findOutputs(folders)
	for table, path := range d.paths {
		found, _ := os.Stat(path)
		d.units[table] = sync.OnceValues(func() (map[int64]store.Unit, error) {
			// A run in another process may have replaced the table since, and its rows must not mix with the old ones.
			units, err := d.readUnits(table, path)
			if now, _ := os.Stat(path); found == nil || now == nil || !parquet.SameVersion(found, now) {
				return nil, fmt.Errorf("%s: %w", path, store.ErrChanged)
			}
			return units, err
		})
	}
	if folders.HasIndex() {
		d.Index, err = folders.ReadIndex(review)
	} else if len(d.units) == 0 {
		err = fmt.Errorf("%s: %w; 'etd import FILE' brings data in", folders.Mapped, ErrNoData)
	}
	if err != nil {
		return nil, err
	}
	if d.Index != nil {
		d.Folders = folders.For(d.Index.Households...)
	}
	if err := d.joinStations(); err != nil {
		return nil, err
	}
	clock, err := folders.Clock()
	if err != nil {
		return nil, err
	}
	if clock != nil {
		d.Clock = *clock
	}
	d.observations = sync.OnceValues(d.readWeather)
	d.households = sync.OnceValues(func() ([]data.Household, error) {
		households, err := d.findHouseholds()
		for i, h := range households {
			households[i] = d.withProjectMetadata(h)
		}
		return households, err
	})
	return d, nil
}

func (d *Dataset) readUnits(table data.Table, path string) (map[int64]store.Unit, error) {
	units, err := d.Folders.OpenOutput(path)
	if err != nil {
		return nil, err
	}
	byID := make(map[int64]store.Unit, len(units))
	for _, unit := range units {
		id := idOf(table, unit)
		if other, taken := byID[id]; taken && !IsProjectTable(table) && unit.Has(data.HouseholdID) {
			return nil, fmt.Errorf("%s: household %d is in projects %d and %d; 'etd run' gives it an id in each",
				path, id, other.Project, unit.Project)
		}
		byID[id] = unit
	}
	return byID, nil
}

// Has reports whether the dataset has a table.
func (d *Dataset) Has(table data.Table) bool {
	return d.units[table] != nil || table == Mapped && d.Index != nil
}

// samplePrefix starts the names of the files with a few random rows that etdtransform's repository has.
const samplePrefix = "sample_"

// IsSample reports whether a table's file has only some of its rows.
func (d *Dataset) IsSample(table data.Table) bool {
	return strings.HasPrefix(filepath.Base(d.paths[table]), samplePrefix)
}

// Households returns the index's households or, without one, those of the outputs.
// They are shared, and must not be changed.
func (d *Dataset) Households() ([]data.Household, error) { return d.households() }

func (d *Dataset) findHouseholds() ([]data.Household, error) {
	if d.Index != nil {
		return slices.Clone(d.Index.Households), nil
	}
	// The coarser a table, the quicker its ids are read. But a sample has few of them.
	found := map[int64]data.Household{}
	for _, table := range slices.Backward(HouseholdTables()) {
		if !d.Has(table) {
			continue
		}
		units, err := d.units[table]()
		if err != nil {
			return nil, err
		}
		for id, unit := range units {
			found[id] = data.Household{ID: id, Project: unit.Project, Status: data.Included}
		}
		if interval, _ := IntervalOf(table); !d.IsSample(table) && (interval == "" || interval.Step() >= time.Hour) {
			break
		}
	}
	households := make([]data.Household, 0, len(found))
	for _, h := range found {
		households = append(households, h)
	}
	slices.SortFunc(households, func(a, b data.Household) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
	})
	return households, nil
}

// Holds reports whether an output has rows of a household or, for a project table, of a project.
func (d *Dataset) Holds(table data.Table, id int64) (bool, error) {
	if d.units[table] == nil {
		return false, nil
	}
	units, err := d.units[table]()
	_, found := units[id]
	return found, err
}

// Units lists the households or projects that an output has, in order.
func (d *Dataset) Units(table data.Table) ([]store.Unit, error) {
	if d.units[table] == nil {
		return nil, nil
	}
	units, err := d.units[table]()
	return slices.SortedFunc(maps.Values(units), store.Unit.Compare), err
}

// Members lists the households that an output has in a project, in order.
func (d *Dataset) Members(table data.Table, project int64) (ids []int64, err error) {
	units, err := d.Units(table)
	for _, unit := range units {
		if unit.Project == project {
			ids = append(ids, unit.Household)
		}
	}
	return ids, err
}
