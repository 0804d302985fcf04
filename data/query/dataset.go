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
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/internal/knmi"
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
	projects        func() (map[int64]int64, error) // by home
	outputs         map[data.Table]*output
	footers         *cache.Cache
}

// Open reads the index, with a review if its path is given, and finds the tables. It reads none of those yet.
func Open(folders store.Folders, review string) (*Dataset, error) {
	d := &Dataset{Folders: folders, Cache: cache.New(cacheBytes), footers: cache.New(footerBytes)}
	d.findTables()
	if folders.HasIndex() {
		index, err := dataset.ReadIndex(folders, review)
		if err != nil {
			return nil, err
		}
		d.Index = index
		d.Folders = folders.For(index.Households...)
	} else if len(d.outputs) == 0 {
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
	d.projects = sync.OnceValues(func() (map[int64]int64, error) {
		households, err := d.households()
		projects := make(map[int64]int64, len(households))
		for _, h := range households {
			projects[h.ID] = h.Project
		}
		return projects, err
	})
	return d, nil
}

// KeepSample narrows the index to the homes for which an [expr.Condition] on their ids and metadata holds.
// It must come before any other use. An empty condition keeps all, and so does a dataset without an index.
func (d *Dataset) KeepSample(where string) error {
	if where == "" || d.Index == nil {
		return nil
	}
	sample, err := d.Cohort(where)
	if err != nil {
		return fmt.Errorf("the sample: %w", err)
	}
	isSampled := map[int64]bool{}
	for _, h := range sample {
		isSampled[h.ID] = true
	}
	if !slices.ContainsFunc(sample, func(h data.Household) bool { return h.Status == data.Included }) {
		return fmt.Errorf("the sample is empty: no included home has %s", where)
	}
	d.Index.Households = slices.DeleteFunc(d.Index.Households, func(h data.Household) bool { return !isSampled[h.ID] })
	d.households = func() ([]data.Household, error) { return sample, nil }
	return nil
}

// Has reports whether the dataset has a table.
func (d *Dataset) Has(table data.Table) bool {
	return d.outputs[table] != nil || table == Mapped && d.Index != nil || table == Fine && d.hasFine()
}

// IsSample reports whether a table's file has only some of its rows.
func (d *Dataset) IsSample(table data.Table) bool {
	o := d.outputs[table]
	return o != nil && strings.HasPrefix(filepath.Base(o.path), samplePrefix)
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
		for unit, err := range d.Units(table) {
			if err != nil {
				return nil, err
			}
			found[unit.Household] = data.Household{ID: unit.Household, Project: unit.Project, Status: data.Included}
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
	units, err := d.allUnits(table)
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
