package importer

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// newIndexFields are the columns that a new home needs, in the order and of the kinds that etdmap's index has.
var newIndexFields = []store.Field{
	{Name: data.SupplierHouseholdID, Kind: store.Text},
	{Name: data.HouseholdID, Kind: store.Int},
	{Name: data.SupplierProjectID, Kind: store.Text},
	{Name: data.ProjectID, Kind: store.Int},
	{Name: data.Supplier, Kind: store.Text},
	{Name: data.Include, Kind: store.Bool},
	{Name: data.Notes, Kind: store.Text},
}

// addHomes gives each new home a row, and each home whose step is new a project.
func (x *index) addHomes(homes []*home, lists []*homeList) {
	// Those that had no rows must not vouch for the step of the project that they waited in.
	for _, h := range homes {
		if h.wasEmpty {
			x.set(data.ProjectID, x.byID[h.id], "")
		}
	}
	x.moveRefined(homes)
	joining := slices.DeleteFunc(slices.Clone(homes), func(h *home) bool { return !h.isNew && !h.wasEmpty })
	if len(joining) == 0 {
		return
	}

	x.findProjects()
	x.addRows(slices.DeleteFunc(slices.Clone(joining), func(h *home) bool { return !h.isNew }), lists)
	// A home without rows comes last, so that it can wait in the project of its neighbours.
	for _, hasRows := range []bool{true, false} {
		for _, h := range joining {
			if hasRows == (h.grid.Len > 0) {
				x.join(x.byID[h.id])
			}
		}
	}
}

func (x *index) addRows(homes []*home, lists []*homeList) {
	for _, field := range newIndexFields {
		x.need(field.Name, field.Kind)
	}
	first := x.rows
	rows := append(count(first), slices.Repeat([]int32{-1}, len(homes))...)
	for i := range x.columns {
		x.columns[i].Column = x.columns[i].Take(rows)
	}
	x.rows = len(rows)

	projects := x.listedProjects(lists)
	for i, h := range homes {
		row := first + i
		listed, _ := lookUp(projects, h)
		x.set(data.SupplierHouseholdID, row, h.name)
		x.set(data.HouseholdID, row, strconv.FormatInt(h.id, 10))
		x.set(data.SupplierProjectID, row, cmp.Or(h.project, listed, h.supplier))
		x.set(data.Supplier, row, h.supplier)
		x.set(data.Include, row, "true")
		x.byID[h.id] = row
	}
	x.fillBatches(first)
}

// listedProjects returns the supplier's id of the project that some lists first give each home.
func (x *index) listedProjects(lists []*homeList) map[homeKey]string {
	projects := map[homeKey]string{}
	for _, list := range lists {
		for _, row := range list.rows {
			key := keyOf(x.supplierOf(row), row.cells[data.SupplierHouseholdID])
			projects[key] = cmp.Or(projects[key], row.cells[data.SupplierProjectID])
		}
	}
	return projects
}

// The index's columns of the ETD's 2026 model: a home's step, and the delivery that a row is about.
const (
	frequencyColumn = "Gegevensfrequentie"
	batchColumn     = "HuisBatchIdBSV"
)

// fillFrequencies notes the step of each home, spelled as etdmap does. Its default is for a home without rows.
func (x *index) fillFrequencies() {
	x.need(frequencyColumn, store.Text)
	for id, row := range x.byID {
		h := x.inHand[id]
		if x.get(frequencyColumn, row) == "" || h != nil && h.changed && (h.wasCoarser || h.wasEmpty) {
			x.set(frequencyColumn, row, data.FormatDuration(cmp.Or(x.stepOf(row), data.BaseStep)))
		}
	}
}

// fillBatches gives the rows from some row on a batch of their own, in an index that has batches.
func (x *index) fillBatches(first int) {
	if x.column(batchColumn) == nil {
		return
	}
	var last int64
	for row := range x.rows {
		if row >= first {
			x.set(batchColumn, row, strconv.FormatInt(last+1, 10))
		}
		batch, _ := x.id(batchColumn, row)
		last = max(last, batch)
	}
}
