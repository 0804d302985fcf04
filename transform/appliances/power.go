package appliances

import (
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
)

const wattsPerKilowatt = 1000

// use is a home's power without its PV and its metered devices. It holds only in the rows that are not hidden.
type use struct {
	kW     []float64
	starts data.Grid
	// hidden has an obstacle for each of the rows, which are as long as those of the home's table.
	hidden []obstacle
	rows   data.Grid
}

func (u use) stepsPerRow() int { return int(u.rows.Step / u.starts.Step) }

func (u use) inRow(values []float64, row int) []float64 {
	return values[row*u.stepsPerRow():][:u.stepsPerRow()]
}

// part shares its memory with the whole.
func (u use) part(fromRow, toRow int) use {
	from := fromRow * u.stepsPerRow()
	to := toRow * u.stepsPerRow()
	return use{
		kW:     u.kW[from:to],
		starts: data.Grid{Start: u.starts.At(from), Step: u.starts.Step, Len: to - from},
		hidden: u.hidden[fromRow:toRow],
		rows:   data.Grid{Start: u.rows.At(fromRow), Step: u.rows.Step, Len: toRow - fromRow},
	}
}

// householdUse reads some days a few at a time, so that values a second apart are never all in memory.
func (m *meters) householdUse(ctx context.Context, days data.Grid) (use, error) {
	const daysAtOnce = 10
	gridOf := func(step time.Duration) data.Grid {
		return data.Grid{Start: days.Start, Step: step, Len: days.Len * int(data.Day/step)}
	}
	u := use{starts: gridOf(m.step), rows: gridOf(m.rows.Step)}
	u.kW = make([]float64, u.starts.Len)
	u.hidden = make([]obstacle, u.rows.Len)
	rowsAtOnce := daysAtOnce * int(data.Day/u.rows.Step)
	err := parallel.Each(ctx, (days.Len+daysAtOnce-1)/daysAtOnce, func(i int) error {
		return m.fill(u.part(i*rowsAtOnce, min((i+1)*rowsAtOnce, u.rows.Len)))
	})
	return u, err
}

func (m *meters) fill(u use) error {
	imported, err := m.grid.read(u.starts)
	if err != nil {
		return err
	}
	copy(u.kW, imported)
	if err := m.eachRow(u, m.export, m.takeOutExport); err != nil {
		return err
	}
	for _, d := range m.devices {
		takeOut := func(kW, fine []float64, row int) obstacle { return m.takeOut(d, kW, fine, row) }
		if err := m.eachRow(u, d.fine, takeOut); err != nil {
			return err
		}
	}
	return nil
}

// eachRow changes the steps of each row that has values, and hides those for which change gives an obstacle.
// Change gets the row of the home's table, and the steps of another source if that has all that are needed.
func (m *meters) eachRow(u use, other *source, change func(kW, fine []float64, row int) obstacle) (err error) {
	var all []float64
	if other != nil {
		if all, err = other.read(u.starts); err != nil {
			return err
		}
	}
	firstRow := m.rows.Row(u.rows.Start)
	for i := range u.rows.Len {
		kW := u.inRow(u.kW, i)
		if len(data.SkipNulls(kW)) == 0 {
			continue
		}
		var fine []float64
		if all != nil && covers(u.inRow(all, i), kW) {
			fine = u.inRow(all, i)
		}
		// Fine data may reach a part of a row beyond the table.
		row := min(max(firstRow+i, 0), m.rows.Len-1)
		why := change(kW, fine, row)
		if why != none {
			u.hidden[i] = why
		}
		// A device spoils single rows, and a gap in each would break the cycles that run through them.
		if why != none && why != byDevice {
			data.Fill(kW, data.Null())
		}
	}
	return nil
}

func covers(fine, kW []float64) bool {
	for i, v := range fine {
		if data.IsNull(v) && !data.IsNull(kW[i]) {
			return false
		}
	}
	return true
}

// takeOutExport makes import the net exchange. A power sensor that goes below 0 is that already.
func (m *meters) takeOutExport(kW, export []float64, row int) obstacle {
	switch {
	case m.spoiled[row]:
		return byFault
	case !m.surplus[row], slices.ContainsFunc(kW, func(v float64) bool { return v < 0 }):
		return none
	case export == nil:
		return bySun
	}
	for i, v := range export {
		kW[i] -= v
	}
	return none
}

func (m *meters) takeOut(d *device, kW, fine []float64, row int) obstacle {
	if fine != nil && !d.spoiled[row] {
		for i, v := range fine {
			kW[i] += d.sign * v
		}
		return none
	}
	mean := d.at(row)
	switch {
	case d.meter == data.Solar && data.IsNull(mean):
		if m.sunny[row] {
			return bySun
		}
	case d.meter == data.Solar:
		if !addClearSky(kW, d, row, m.rows.Step) {
			return bySun
		}
	case d.meter == data.Ventilation && data.IsNull(mean): // left in, it is too small to pass for an appliance
	case d.spoiled[row]:
		return byFault
	case d.meter.IsBattery():
		// A battery follows the very appliances that are looked for.
		if data.IsNull(mean) || mean > idleKW {
			return bySun
		}
		add(kW, d.sign*mean)
	case !takeOutLoad(kW, d.at(row-1), mean, d.at(row+1)):
		return byDevice
	}
	return none
}

// keepSeen drops the cycles that are hidden for a good part, and is less sure of those that are for a small one.
// The rows on either side count too, since a cycle that seems to start or end there may go on.
func (u use) keepSeen(cycles []Cycle) (kept []Cycle) {
	const leastSeen = 0.75
	for _, c := range cycles {
		around := u.hidden[max(u.rows.Row(c.From)-1, 0):min(u.rows.Row(c.To-1)+2, u.rows.Len)]
		seen := 0
		for _, why := range around {
			if why == none {
				seen++
			}
		}
		if share := float64(seen) / float64(len(around)); share >= leastSeen {
			c.Sure *= share
			kept = append(kept, c)
		}
	}
	return kept
}

// appendSlots adds the rows that are hidden, or of which at least half has values.
func (u use) appendSlots(slots []slot) []slot {
	for row, why := range u.hidden {
		sum, count := data.Sum(u.inRow(u.kW, row))
		if why != none || 2*count >= u.stepsPerRow() {
			slots = append(slots, slot{start: u.rows.At(row), kW: sum / float64(count), hidden: why})
		}
	}
	return slots
}
