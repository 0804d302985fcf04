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
	// byKey has the rows by the supplier's id as we fold it, and byExactKey as it is written.
	byKey, byExactKey map[homeKey]int
	// inHand has the homes of this import.
	inHand map[int64]*home
	// projects is made when the first home needs one.
	projects    map[projectKey]int64
	lastProject int64
}

func (j *job) readIndex() (*index, error) {
	x := &index{job: j, byID: map[int64]int{}, byKey: map[homeKey]int{}, byExactKey: map[homeKey]int{}, inHand: map[int64]*home{}}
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
			if _, twice := x.byID[id]; twice {
				return nil, fmt.Errorf("%s has household %d in several rows, as etdmap's batches do; %s",
					j.Folders.IndexPath(), id, useOtherFolder)
			}
			supplier := x.get(data.Supplier, row)
			name := x.get(data.SupplierHouseholdID, row)
			x.byID[id] = row
			x.byKey[keyOf(supplier, name)] = row
			x.byExactKey[exactKey(supplier, name)] = row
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
	reviewed := map[homeKey]int64{}
	taken := map[int64]bool{}
	next := int64(1)
	for _, b := range books {
		for _, cells := range b.rows {
			if id, err := store.ParseID(cells[data.HouseholdID]); err == nil && cells[data.SupplierHouseholdID] != "" {
				reviewed[keyOf(cells[data.Supplier], cells[data.SupplierHouseholdID])] = id
				next = max(next, id+1)
			}
		}
	}
	for id := range x.byID {
		taken[id] = true
		next = max(next, id+1)
	}
	// A table that the index does not list is still somebody's.
	isFree := func(id int64) bool {
		_, err := os.Stat(x.Folders.HouseholdFiles(id)[0])
		return !taken[id] && err != nil
	}
	for _, h := range homes {
		known, err := x.recognise(h)
		if err != nil {
			return err
		}
		if known {
			continue
		}
		h.isNew = true
		var named bool
		h.id, named = lookUp(reviewed, h)
		if named && !isFree(h.id) {
			return fmt.Errorf("%w: the review gives %v the id %d, which another household has", ErrConflict, h, h.id)
		}
		for ; !named; next++ {
			h.id, named = next, isFree(next)
		}
		taken[h.id] = true
		x.inHand[h.id] = h
	}
	if len(taken) > store.MaxHouseholds {
		return fmt.Errorf("%d households is over the limit of %d", len(taken), store.MaxHouseholds)
	}
	return nil
}

// recognise gives a home the id that the index has for it, if any. A row without a supplier becomes that of the first who has its id.
func (x *index) recognise(h *home) (bool, error) {
	row, known := x.byExactKey[exactKey(h.supplier, h.name)]
	if !known && h.isExact {
		row, known = x.byExactKey[exactKey("", h.name)]
	} else if !known {
		row, known = lookUp(x.byKey, h)
	}
	if !known {
		return false, nil
	}
	h.id, _ = x.id(data.HouseholdID, row)
	if other := x.inHand[h.id]; other != nil {
		return false, fmt.Errorf("%s and %s both have a home %q, and the index does not say whose household %d is; "+
			"import its own first",
			other.supplier, h.supplier, h.name, h.id)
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

// projectKey tells a supplier's homes apart by their step too, since a project has one.
type projectKey struct {
	homeKey
	step time.Duration
}

// stepOf is 0 for a home without rows.
func (x *index) stepOf(row int) time.Duration {
	id, _ := x.id(data.HouseholdID, row)
	if h := x.inHand[id]; h != nil && h.grid.Len > 0 {
		return h.grid.Step
	}
	frame, err := x.openStored(id)
	if err != nil {
		return 0 // a run reports it
	}
	defer frame.Close()
	return frame.Grid.Step * time.Duration(min(frame.Grid.Len, 1))
}

func (x *index) projectKeyOf(row int, step time.Duration) projectKey {
	return projectKey{keyOf(x.get(data.Supplier, row), x.get(data.SupplierProjectID, row)), step}
}

// findProjects notes each project under its step, and under 0 for the homes that have none yet.
func (x *index) findProjects() {
	if x.projects != nil {
		return
	}
	x.projects = map[projectKey]int64{}
	seen := map[int64]bool{}
	for row := range x.rows {
		if project, has := x.id(data.ProjectID, row); has && !seen[project] {
			step := x.stepOf(row)
			seen[project] = step > 0
			x.lastProject = max(x.lastProject, project)
			for _, key := range []projectKey{x.projectKeyOf(row, step), x.projectKeyOf(row, 0)} {
				x.projects[key] = cmp.Or(x.projects[key], project)
			}
		}
	}
}

// join puts a home in the project that its supplier's project id and its step stand for.
func (x *index) join(row int) { x.joinAs(row, x.projectKeyOf(row, x.stepOf(row))) }

func (x *index) joinAs(row int, key projectKey) {
	anyStep := projectKey{homeKey: key.homeKey}
	if _, known := x.projects[key]; !known {
		x.lastProject++
		x.projects[key], x.projects[anyStep] = x.lastProject, cmp.Or(x.projects[anyStep], x.lastProject)
	}
	x.set(data.ProjectID, row, strconv.FormatInt(x.projects[key], 10))
}

func (x *index) addHomes(homes []*home, books []*workbook) {
	// Those that had no rows must not vouch for the step of the project that they waited in.
	for _, h := range homes {
		if h.wasEmpty {
			x.set(data.ProjectID, x.byID[h.id], "")
		}
	}
	x.moveRefined(homes)
	if !slices.ContainsFunc(homes, func(h *home) bool { return h.isNew || h.wasEmpty }) {
		return
	}
	x.findProjects()
	// The columns and kinds are those of etdmap's index.
	for _, field := range []store.Field{
		{Name: data.SupplierHouseholdID, Kind: store.Text}, {Name: data.HouseholdID, Kind: store.Int}, {Name: data.SupplierProjectID, Kind: store.Text},
		{Name: data.ProjectID, Kind: store.Int}, {Name: data.Supplier, Kind: store.Text}, {Name: data.Include, Kind: store.Bool}, {Name: data.Notes, Kind: store.Text},
	} {
		x.need(field.Name, field.Kind)
	}
	added := slices.DeleteFunc(slices.Clone(homes), func(h *home) bool { return !h.isNew })
	rows := append(count(x.rows), slices.Repeat([]int32{-1}, len(added))...)
	first := x.rows
	listed := map[homeKey]string{}
	for i := range x.columns {
		x.columns[i].Column = x.columns[i].Take(rows)
	}
	for _, b := range books {
		for _, cells := range b.rows {
			key := keyOf(cmp.Or(x.Supplier, cells[data.Supplier]), cells[data.SupplierHouseholdID])
			listed[key] = cmp.Or(listed[key], cells[data.SupplierProjectID])
		}
	}
	x.rows = len(rows)
	for i, h := range added {
		project, _ := lookUp(listed, h)
		for name, text := range map[string]string{
			data.SupplierHouseholdID: h.name, data.HouseholdID: strconv.FormatInt(h.id, 10), data.SupplierProjectID: cmp.Or(h.project, project, h.supplier),
			data.Supplier: h.supplier, data.Include: "true",
		} {
			x.set(name, first+i, text)
		}
		x.byID[h.id] = first + i
	}
	x.fillBatches(first)
	for _, hasRows := range []bool{true, false} {
		for _, h := range homes {
			if (h.isNew || h.wasEmpty) && hasRows == (h.grid.Len > 0) {
				x.join(x.byID[h.id])
			}
		}
	}
}

// settleClock takes the mapped folder's clock, and refuses another:
// the homes in one folder would otherwise be an hour apart without a trace.
func (j *job) settleClock() error {
	if j.Clock != 0 {
		return j.Folders.CheckClock(j.Clock)
	}
	own, err := j.Folders.Clock()
	if own != nil {
		j.Clock = *own
	}
	return err
}

// keepClock records the clock once it is known: the user named it, or stamps were converted to it.
func (j *job) keepClock() error {
	converted := func(s *series) bool { return s.zoned || !s.from.Time.Zone.IsZero() }
	hasConverted := func(h *home) bool { return slices.ContainsFunc(h.series, converted) }
	if j.Clock == 0 && !slices.ContainsFunc(j.homes, hasConverted) {
		return nil
	}
	if own, err := j.Folders.Clock(); err != nil || own != nil {
		return err
	}
	return j.staging.SetClock(j.Clock)
}
