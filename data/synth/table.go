package synth

import (
	"cmp"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// table returns the home's columns as a mapped folder has them.
func (h *home) table(sky *weather) []store.NamedColumn {
	d := cmp.Or(h.original, h).simulate(sky)
	for _, f := range h.faults {
		f.apply(d)
	}
	d.loseConnection(h.size.random(projectStream, h.project))
	if h.isBare() {
		return d.bareTable(sky.grid)
	}
	return d.fullTable(sky.grid)
}

// fullTable has each meter's readings, Diffs and checks, and the sensors.
func (d *delivery) fullTable(grid data.Grid) []store.NamedColumn {
	columns := []store.NamedColumn{stamps(grid)}
	for _, m := range data.Meters() {
		readings := d.readings[m]
		if readings == nil {
			continue
		}
		diffs := make([]float64, d.rows)
		for row := 1; row < d.rows; row++ {
			diffs[row] = data.Round10(readings[row] - readings[row-1])
		}
		checks := check(diffs, data.Limits{}.PerStep(m, grid.Step))
		columns = append(columns,
			floats(m.String(), readings),
			floats(m.Diff(), diffs),
			store.NamedColumn{Name: data.CheckPrefix + m.Diff(), Column: checks},
		)
	}
	return append(columns, floats(data.Power, d.power), floats(data.RoomTemperature, d.room))
}

// bareTable has only the readings, per quarter of an hour.
func (d *delivery) bareTable(grid data.Grid) []store.NamedColumn {
	const step = 15 * time.Minute
	every := int(step / grid.Step)
	grid = data.Grid{Start: grid.Start, Step: step, Len: grid.Len / every}
	columns := []store.NamedColumn{stamps(grid)}
	for _, m := range data.Meters() {
		if d.readings[m] == nil {
			continue
		}
		kept := make([]float64, grid.Len)
		for row := range kept {
			kept[row] = d.readings[m][row*every]
		}
		columns = append(columns, floats(m.String(), kept))
	}
	return columns
}

// check returns a column that says whether each Diff is within the limit.
func check(diffs []float64, limit float64) *store.Column {
	passed := make([]int64, len(diffs))
	for row, diff := range diffs {
		if data.IsNull(diff) {
			passed[row] = store.NullInt
		} else if diff >= 0 && diff <= limit {
			passed[row] = 1
		}
	}
	return store.Ints(store.Bool, passed)
}

func stamps(grid data.Grid) store.NamedColumn {
	return store.NamedColumn{Name: data.ReadingDate, Column: store.Ints(store.Time, grid.Stamps())}
}

func floats(name string, values []float64) store.NamedColumn {
	return store.NamedColumn{Name: name, Column: store.Floats(values)}
}

func writeIndex(folders store.Folders, homes []*home) error {
	ints := func(name string, kind store.Kind, value func(*home) int) store.NamedColumn {
		values := make([]int64, len(homes))
		for i, h := range homes {
			values[i] = int64(value(h))
		}
		return store.NamedColumn{Name: name, Column: store.Ints(kind, values)}
	}
	texts := func(name string, value func(*home) string) store.NamedColumn {
		values := make([]string, len(homes))
		for i, h := range homes {
			values[i] = value(h)
		}
		return store.NamedColumn{Name: name, Column: store.Texts(values)}
	}
	return store.WriteFile(folders.IndexPath(), []store.NamedColumn{
		ints(data.HouseholdID, store.Int, func(h *home) int { return h.id }),
		ints(data.ProjectID, store.Int, func(h *home) int { return h.project }),
		ints(data.Include, store.Bool, func(*home) int { return 1 }),
		texts(data.Notes, (*home).notes),
		ints(data.FloorArea, store.Int, func(h *home) int { return h.floorArea }),
		ints(data.BuildYear, store.Int, func(h *home) int { return h.built }),
		ints(data.SolarPanels, store.Int, func(h *home) int { return h.panels }),
		ints(data.PanelPower, store.Int, func(*home) int { return panelWatts }),
		ints(guaranteeColumn, store.Int, (*home).guarantee),
		texts(data.HouseType, func(h *home) string { return h.kind }),
		texts(data.Station, func(*home) string { return "De Bilt" }),
		texts(data.Supplier, func(*home) string { return supplier }),
		texts(data.SupplierHouseholdID, func(h *home) string { return "SYN-H" + strconv.Itoa(h.id) }),
		texts(data.SupplierProjectID, func(h *home) string { return "SYN-P" + strconv.Itoa(h.project) }),
	})
}
