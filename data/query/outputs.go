package query

import (
	"cmp"
	"fmt"
	"io/fs"
	"iter"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/internal/parquet"
	"github.com/etd-explorer/etd/data/store"
)

// footerBytes holds the widest table's parts for about 5,000 homes.
const footerBytes = 64 << 20

// output is a table in the aggregate folder. Of one in parts, only the parts that are asked for are opened.
type output struct {
	path  string
	found fs.FileInfo
	// parts has the files by project, or is nil for a table that is stored in another way.
	parts func() map[int64][]string
	// whole has the units of such another table, in order of id.
	whole func() ([]store.Unit, error)
}

// findTables notes which version of each output there is, and leaves its footers for the first use.
func (d *Dataset) findTables() {
	d.outputs = map[data.Table]*output{}
	for table, path := range findOutputs(d.Folders) {
		o := &output{path: path}
		o.found, _ = os.Stat(path)
		o.parts = sync.OnceValue(func() map[int64][]string { return store.PartsByProject(path) })
		o.whole = sync.OnceValues(func() ([]store.Unit, error) { return d.readUnits(table, path) })
		d.outputs[table] = o
	}
}

func (d *Dataset) isInParts(table data.Table) bool {
	return d.outputs[table] != nil && d.outputs[table].parts() != nil
}

// readUnits reads the footers of a table, or of one of its parts. The units are in order of id.
func (d *Dataset) readUnits(table data.Table, path string) ([]store.Unit, error) {
	units, err := d.Folders.OpenOutput(path)
	// A run in another process may have replaced the table since. Its rows must not mix with the old ones.
	o := d.outputs[table]
	if now, _ := os.Stat(o.path); o.found == nil || now == nil || !parquet.SameVersion(o.found, now) {
		return nil, fmt.Errorf("%s: %w", o.path, store.ErrChanged)
	}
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
	byOwnID := func(a, b store.Unit) int { return cmp.Compare(idOf(table, a), idOf(table, b)) }
	return slices.SortedFunc(maps.Values(byID), byOwnID), nil
}

func (d *Dataset) readPart(table data.Table, path string) ([]store.Unit, error) {
	return cache.Get(d.footers, path, func() ([]store.Unit, int, error) {
		units, err := d.readUnits(table, path)
		if len(units) == 0 {
			return nil, 0, err
		}
		return units, units[0].FooterBytes(), nil
	})
}

// unit finds a home or, in a project table, a project.
// In parts it looks for a home only in the project that it has today.
func (d *Dataset) unit(table data.Table, id int64) (unit store.Unit, found bool, err error) {
	o := d.outputs[table]
	if o == nil {
		return unit, false, nil
	}
	search := func(units []store.Unit) (int, bool) {
		return slices.BinarySearchFunc(units, id, func(u store.Unit, id int64) int { return cmp.Compare(idOf(table, u), id) })
	}
	if !d.isInParts(table) {
		units, err := o.whole()
		if at, found := search(units); found {
			return units[at], true, nil
		}
		return unit, false, err
	}

	project := id
	if !IsProjectTable(table) {
		if project, err = d.projectOf(id); err != nil {
			return unit, false, err
		}
	}
	for paths := o.parts()[project]; len(paths) > 0; {
		middle := len(paths) / 2
		units, err := d.readPart(table, paths[middle])
		at, found := search(units)
		switch {
		case found:
			return units[at], true, nil
		case err != nil:
			return unit, false, err
		case at == 0:
			paths = paths[:middle]
		default:
			paths = paths[middle+1:]
		}
	}
	return unit, false, nil
}

func (d *Dataset) projectOf(home int64) (int64, error) {
	projects, err := d.projects()
	project, found := projects[home]
	if !found {
		project = data.NoProject
	}
	return project, err
}

// eachUnit gives an output's units in order of project and home. It may pass over the projects that are not wanted.
func (d *Dataset) eachUnit(table data.Table, isWanted func(project int64) bool) iter.Seq2[store.Unit, error] {
	return func(yield func(store.Unit, error) bool) {
		yieldAll := func(units []store.Unit, err error) bool {
			if err != nil {
				yield(store.Unit{}, err)
				return false
			}
			inOrder := slices.SortedFunc(slices.Values(units), store.Unit.Compare)
			return !slices.ContainsFunc(inOrder, func(unit store.Unit) bool { return !yield(unit, nil) })
		}
		o := d.outputs[table]
		if o == nil {
			return
		}
		if !d.isInParts(table) {
			yieldAll(o.whole())
			return
		}
		for _, project := range slices.Sorted(maps.Keys(o.parts())) {
			for _, path := range o.parts()[project] {
				if isWanted(project) && !yieldAll(d.readPart(table, path)) {
					return
				}
			}
		}
	}
}

// Units gives the homes or projects that an output has, in order. It ends after an error.
func (d *Dataset) Units(table data.Table) iter.Seq2[store.Unit, error] {
	return d.eachUnit(table, func(int64) bool { return true })
}

// Holds reports whether an output has rows of a home or, for a project table, of a project.
func (d *Dataset) Holds(table data.Table, id int64) (bool, error) {
	_, found, err := d.unit(table, id)
	return found, err
}

// Members lists the homes that an output has in a project, in order.
func (d *Dataset) Members(table data.Table, project int64) (ids []int64, err error) {
	for unit, err := range d.eachUnit(table, func(other int64) bool { return other == project }) {
		if err != nil {
			return nil, err
		}
		if unit.Project == project {
			ids = append(ids, unit.Household)
		}
	}
	return ids, nil
}
