// Package query reads a dataset lazily: only the footers and chunks that are asked for.
//
// [Open] a [Dataset], and then either [Dataset.Scan] a table from home to home, as Arrow records or for
// an export, or [Dataset.Select] one home's series through a cache of bounded size.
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
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/internal/knmi"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store"
)

// cacheBytes holds about 50 columns of a year each.
const cacheBytes = 40 << 20

// ErrNoData says that a folder has neither a mapped folder nor any output.
var ErrNoData = errors.New("there is no index.parquet in the mapped folder, and no table in the aggregate folder")

// Dataset is a mapped folder, an aggregate folder or both, as they were when it was opened.
// It is safe for concurrent use.
type Dataset struct {
	Folders store.Folders
	// Index is nil if there is no mapped folder.
	Index *dataset.Index
	// Cache is shared with those who derive values from the dataset.
	Cache *cache.Cache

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

// Open reads the index, with a review if its path is given, and finds the tables. It reads none of those yet.
func Open(folders store.Folders, review string) (*Dataset, error) {
	d := &Dataset{Folders: folders, Cache: cache.New(cacheBytes)}
	d.findTables()
	if folders.HasIndex() {
		index, err := dataset.ReadIndex(folders, review)
		if err != nil {
			return nil, err
		}
		d.Index = index
		d.Folders = folders.For(index.Households...)
	} else if len(d.units) == 0 {
		return nil, fmt.Errorf("%s: %w; 'etd import FILE' brings data in", folders.Mapped, ErrNoData)
	}
	if err := d.joinStations(); err != nil {
		return nil, err
	}

	clock, err := dataset.Clock(folders)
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

// findTables notes which version of each output there is, and leaves its footers for the first use.
func (d *Dataset) findTables() {
	d.paths = findOutputs(d.Folders)
	d.units = map[data.Table]func() (map[int64]store.Unit, error){}
	for table, path := range d.paths {
		found, _ := os.Stat(path)
		d.units[table] = sync.OnceValues(func() (map[int64]store.Unit, error) {
			units, err := d.readUnits(table, path)
			// A run in another process may have replaced the table since. Its rows must not mix with the old ones.
			now, _ := os.Stat(path)
			if found == nil || now == nil || !parquet.SameVersion(found, now) {
				return nil, fmt.Errorf("%s: %w", path, store.ErrChanged)
			}
			return units, err
		})
	}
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
	return d.units[table] != nil || table == Mapped && d.Index != nil || table == Fine && d.hasFine()
}

// IsSample reports whether a table's file has only some of its rows.
func (d *Dataset) IsSample(table data.Table) bool {
	return strings.HasPrefix(filepath.Base(d.paths[table]), samplePrefix)
}

// Households returns the index's homes or, without one, those of the outputs.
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
		// A table with short steps lacks the homes whose own steps are longer.
		interval, resampled := IntervalOf(table)
		if !d.IsSample(table) && (!resampled || interval.Step() >= time.Hour) {
			break
		}
	}
	return slices.SortedFunc(maps.Values(found), func(a, b data.Household) int {
		return cmp.Or(cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
	}), nil
}

// Holds reports whether an output has rows of a home or, for a project table, of a project.
func (d *Dataset) Holds(table data.Table, id int64) (bool, error) {
	if d.units[table] == nil {
		return false, nil
	}
	units, err := d.units[table]()
	_, found := units[id]
	return found, err
}

// Units lists the homes or projects that an output has, in order.
func (d *Dataset) Units(table data.Table) ([]store.Unit, error) {
	if d.units[table] == nil {
		return nil, nil
	}
	units, err := d.units[table]()
	return slices.SortedFunc(maps.Values(units), store.Unit.Compare), err
}

// Members lists the homes that an output has in a project, in order.
func (d *Dataset) Members(table data.Table, project int64) (ids []int64, err error) {
	units, err := d.Units(table)
	for _, unit := range units {
		if unit.Project == project {
			ids = append(ids, unit.Household)
		}
	}
	return ids, err
}

// Span returns the first and the last stamp of the dataset.
func (d *Dataset) Span() (data.Period, error) {
	return cache.Get(d.Cache, "span", func() (data.Period, int, error) {
		span, err := d.findSpan()
		return span, 0, err
	})
}

func (d *Dataset) findSpan() (span data.Period, err error) {
	// The last table is the smallest, and spans the same days.
	var table data.Table
	for _, candidate := range slices.Concat(HouseholdTables(), ProjectTables()) {
		if d.Has(candidate) {
			table = candidate
		}
	}
	units, err := d.scanUnits(table)
	if err != nil {
		return span, err
	}
	_, resampled := IntervalOf(table)
	for _, unit := range units {
		s, err := d.Select(table, idOf(table, unit))
		if err != nil {
			return span, err
		}
		last := s.Grid.Last()
		if resampled {
			last = s.Grid.At(s.Grid.Len) - 1 // a label is the start of its interval
		}
		span = widen(span, s.Grid.Start, last)
	}
	return span, nil
}

// widen returns a span that also holds the stamps from first to last. Here the zero Period holds nothing yet.
func widen(span data.Period, first, last data.Stamp) data.Period {
	if span.First != 0 {
		first = min(first, span.First)
	}
	return data.Period{First: first, Last: max(span.Last, last)}
}
