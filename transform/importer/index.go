package importer

import (
	"fmt"
	"os"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
)

// index is index.parquet while an import adds to it. The columns keep their kinds.
type index struct {
	job     *job
	columns []store.NamedColumn
	rows    int
	changed bool
	byID    map[int64]int
	// byKey has the rows by the supplier's id as we fold it, and byExactKey as it is written.
	byKey, byExactKey map[homeKey]int
	// inHand has the homes of this import.
	inHand  map[int64]*home
	removed dataset.Removed
	// projects is made when the first home needs one.
	projects    map[projectKey]int64
	lastProject int64
}

// readIndex returns an empty one for a new mapped folder.
func (j *job) readIndex() (x *index, err error) {
	x = &index{
		job:        j,
		byID:       map[int64]int{},
		byKey:      map[homeKey]int{},
		byExactKey: map[homeKey]int{},
		inHand:     map[int64]*home{},
	}
	if !j.Folders.HasIndex() {
		return x, nil
	}
	if x.removed, err = dataset.ReadRemoved(j.Folders); err != nil {
		return nil, err
	}
	path := j.Folders.IndexPath()
	if x.columns, err = store.ReadFile(path); err != nil {
		return nil, err
	}
	x.rows = x.columns[0].Len()

	for row := range x.rows {
		text := x.get(data.HouseholdID, row)
		if text == "" {
			continue
		}
		id, err := dataset.ParseID(text)
		if err != nil {
			return nil, fmt.Errorf("%s: row %d: %w", path, row+1, err)
		}
		if _, twice := x.byID[id]; twice {
			return nil, fmt.Errorf("%s has household %d in several rows, as etdmap's batches do; %s",
				path, id, useOtherFolder)
		}
		supplier := x.get(data.Supplier, row)
		name := x.get(data.SupplierHouseholdID, row)
		x.byID[id] = row
		x.byKey[keyOf(supplier, name)] = row
		x.byExactKey[exactKey(supplier, name)] = row
	}
	return x, nil
}

func (x *index) column(name string) *store.Column {
	if at := slices.IndexFunc(x.columns, func(c store.NamedColumn) bool { return c.Name == name }); at >= 0 {
		return x.columns[at].Column
	}
	return nil
}

// get returns a cell as text. It is empty for a null, and in a column that the index lacks.
func (x *index) get(name string, row int) string {
	if c := x.column(name); c != nil {
		return c.Text(row)
	}
	return ""
}

// id reads a cell that is one, and reports whether it is.
func (x *index) id(name string, row int) (int64, bool) {
	id, err := dataset.ParseID(x.get(name, row))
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
func (x *index) identify(homes []*home, lists []*homeList) error {
	reviewed, last := reviewedIDs(lists)
	for id := range x.byID {
		last = max(last, id)
	}
	total := len(x.byID)
	for _, h := range homes {
		isKnown, err := x.recognise(h)
		if err != nil {
			return err
		}
		if isKnown {
			continue
		}
		h.isNew = true
		id, isNamed := lookUp(reviewed, h)
		if isNamed && !x.isFree(id) {
			return fmt.Errorf("%w: the review gives %v the id %d, which another household has or had", ErrConflict, h, id)
		}
		if !isNamed {
			last = x.freeAfter(last)
			id = last
		}
		h.id = id
		x.inHand[id] = h
		total++
	}
	if total > dataset.MaxHouseholds {
		return fmt.Errorf("%d households is over the limit of %d", total, dataset.MaxHouseholds)
	}
	return nil
}

// reviewedIDs returns those that some lists give to the suppliers' homes, and the highest.
func reviewedIDs(lists []*homeList) (ids map[homeKey]int64, last int64) {
	ids = map[homeKey]int64{}
	for _, list := range lists {
		for _, row := range list.rows {
			name := row.cells[data.SupplierHouseholdID]
			if id, err := dataset.ParseID(row.cells[data.HouseholdID]); err == nil && name != "" {
				ids[keyOf(row.cells[data.Supplier], name)] = id
				last = max(last, id)
			}
		}
	}
	return ids, last
}

// isFree reports an id that no home has. A table that the index does not list is still somebody's.
func (x *index) isFree(id int64) bool {
	if _, isListed := x.byID[id]; isListed || x.inHand[id] != nil || x.removed.Has(id) {
		return false
	}
	_, err := os.Stat(x.job.Folders.HouseholdFiles(id)[0])
	return err != nil
}

func (x *index) freeAfter(id int64) int64 {
	id++
	for !x.isFree(id) {
		id++
	}
	return id
}

// recognise gives a home the id that the index has for it, if any.
// A row without a supplier becomes that of the first who has its id.
func (x *index) recognise(h *home) (bool, error) {
	row, known := x.byExactKey[exactKey(h.supplier, h.name)]
	if !known && h.isExact {
		row, known = x.byExactKey[exactKey("", h.name)]
	} else if !known {
		row, known = lookUp(x.byKey, h)
	}
	if !known {
		row, known = x.namesakeOf(h)
	}
	if !known {
		return false, nil
	}
	h.id, _ = x.id(data.HouseholdID, row)
	if other := x.inHand[h.id]; other != nil {
		return false, fmt.Errorf("%s and %s both have a home %q, and the index does not say whose household %d is; "+
			"import its own first", other.supplier, h.supplier, h.name, h.id)
	}
	x.inHand[h.id] = h
	h.listedName = x.get(data.SupplierHouseholdID, row)
	h.listedProject = x.get(data.SupplierProjectID, row)
	if x.get(data.Supplier, row) == "" {
		x.set(data.Supplier, row, h.supplier)
	}
	return true, nil
}

// lookUp also finds a home that is listed without a supplier.
func lookUp[T any](byKey map[homeKey]T, h *home) (T, bool) {
	if found, ok := byKey[keyOf(h.supplier, h.name)]; ok {
		return found, true
	}
	found, ok := byKey[keyOf("", h.name)]
	return found, ok
}
