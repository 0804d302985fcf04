package importer

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// index is index.parquet while an import adds to it. The columns keep their kinds.
type index struct {
	*job
	columns []store.NamedColumn
	rows    int
	changed bool
	byID    map[int64]int
	byKey   map[homeKey]int
}

func (j *job) readIndex() (*index, error) {
	x := &index{job: j, byID: map[int64]int{}, byKey: map[homeKey]int{}}
	if j.Folders.HasIndex() {
		var err error
		if x.columns, err = store.ReadFile(j.Folders.IndexPath()); err != nil {
			return nil, err
		}
		x.rows = x.columns[0].Len()
	}
	for row := range x.rows {
		if text := x.get(data.HouseholdID, row); text != "" {
			id, err := store.ParseID(text)
			if err != nil {
				return nil, fmt.Errorf("%s: row %d: %w", j.Folders.IndexPath(), row+1, err)
			}
			x.byID[id], x.byKey[keyOf(x.get(data.Supplier, row), x.get(data.SupplierHouseholdID, row))] = row, row
		}
	}
	return x, nil
}

func (x *index) column(name string) *store.Column {
	if at := slices.IndexFunc(x.columns, func(c store.NamedColumn) bool { return c.Name == name }); at >= 0 {
		return x.columns[at].Column
	}
	return nil
}

func (x *index) get(name string, row int) string {
	if c := x.column(name); c != nil {
		return c.Text(row)
	}
	return ""
}

func (x *index) id(name string, row int) (int64, bool) {
	id, err := store.ParseID(x.get(name, row))
	return id, err == nil
}

// need adds a column that the index lacks. Empty takes the kind of the first value.
func (x *index) need(name string, kind store.Kind) *store.Column {
	if x.column(name) == nil {
		x.columns = append(x.columns, store.NamedColumn{Name: name, Column: &store.Column{}})
		x.column(name).Repeat(kind, "", x.rows)
	}
	return x.column(name)
}

func (x *index) set(name string, row int, text string) {
	if x.get(name, row) != text {
		x.need(name, store.Empty).SetText(row, text)
		x.changed = true
	}
}

// identify gives each home the id that it has, or that a review names for it, or else the next.
func (x *index) identify(homes []*home, books []*workbook) error {
	reviewed, taken, next := map[homeKey]int64{}, map[int64]bool{}, int64(1)
	for _, b := range books {
		for _, cells := range b.rows {
			if id, err := store.ParseID(cells[data.HouseholdID]); err == nil && cells[data.SupplierHouseholdID] != "" {
				reviewed[keyOf(cells[data.Supplier], cells[data.SupplierHouseholdID])], next = id, max(next, id+1)
			}
		}
	}
	for id := range x.byID {
		taken[id], next = true, max(next, id+1)
	}
	// A table that the index does not list is still somebody's.
	isFree := func(id int64) bool {
		_, err := os.Stat(x.Folders.HouseholdFiles(id)[0])
		return !taken[id] && err != nil
	}
	for _, h := range homes {
		row, known := lookUp(x.byKey, h)
		if h.isNew = !known; known {
			h.id, _ = x.id(data.HouseholdID, row)
			continue
		}
		var named bool
		if h.id, named = lookUp(reviewed, h); named && !isFree(h.id) {
			return fmt.Errorf("%w: the review gives %v the id %d, which another household has", ErrConflict, h, h.id)
		}
		for ; !named; next++ {
			h.id, named = next, isFree(next)
		}
		taken[h.id] = true
	}
	if len(taken) > store.MaxHouseholds {
		return fmt.Errorf("%d households is over the limit of %d", len(taken), store.MaxHouseholds)
	}
	return nil
}

// lookUp also finds a home that is listed without a supplier.
func lookUp[T any](byKey map[homeKey]T, h *home) (T, bool) {
	if found, ok := byKey[keyOf(h.supplier, h.name)]; ok {
		return found, true
	}
	found, ok := byKey[keyOf("", h.name)]
	return found, ok
}

// projectKey tells a supplier's homes apart by their step too, since a project has one.
type projectKey struct {
	homeKey
	step time.Duration
}

// projectsOf finds the ids that the projects of some homes have already.
func (x *index) projectsOf(homes []*home) (ids map[projectKey]int64, next int64) {
	ids, next = map[projectKey]int64{}, 1
	wanted, seen := map[homeKey]bool{}, map[int64]bool{}
	for _, h := range homes {
		wanted[keyOf(h.supplier, h.project)] = true
	}
	for row := range x.rows {
		project, has := x.id(data.ProjectID, row)
		key := keyOf(x.get(data.Supplier, row), x.get(data.SupplierProjectID, row))
		if next = max(next, project+1); !has || !wanted[key] || seen[project] {
			continue
		}
		id, _ := x.id(data.HouseholdID, row)
		if frame, err := x.openStored(id); err == nil {
			frame.Close()
			seen[project], ids[projectKey{key, frame.Grid.Step}] = true, cmp.Or(ids[projectKey{key, frame.Grid.Step}], project)
		}
	}
	return ids, next
}

func (x *index) addHomes(homes []*home) {
	homes = slices.DeleteFunc(slices.Clone(homes), func(h *home) bool { return !h.isNew || !h.changed })
	if len(homes) == 0 {
		return
	}
	projects, next := x.projectsOf(homes)
	// The columns and kinds are those of etdmap's index.
	for _, field := range []store.Field{
		{Name: data.SupplierHouseholdID, Kind: store.Text}, {Name: data.HouseholdID, Kind: store.Int}, {Name: data.SupplierProjectID, Kind: store.Text},
		{Name: data.ProjectID, Kind: store.Int}, {Name: data.Supplier, Kind: store.Text}, {Name: data.Include, Kind: store.Bool}, {Name: data.Notes, Kind: store.Text},
	} {
		x.need(field.Name, field.Kind)
	}
	rows := append(count(x.rows), slices.Repeat([]int32{-1}, len(homes))...)
	for i := range x.columns {
		x.columns[i].Column = x.columns[i].Take(rows)
	}
	first := x.rows
	x.rows = len(rows)
	for i, h := range homes {
		key, row := projectKey{keyOf(h.supplier, h.project), h.grid.Step}, first+i
		if _, known := projects[key]; !known {
			projects[key], next = next, next+1
		}
		for name, text := range map[string]string{
			data.SupplierHouseholdID: h.name, data.HouseholdID: strconv.FormatInt(h.id, 10), data.SupplierProjectID: h.project,
			data.ProjectID: strconv.FormatInt(projects[key], 10), data.Supplier: h.supplier, data.Include: "true",
		} {
			x.set(name, row, text)
		}
		x.byID[h.id], x.byKey[keyOf(h.supplier, h.name)] = row, row
	}
}
