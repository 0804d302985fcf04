package synth

import (
	"math"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

const panelWatts = 400

// waste is something wrong with a home itself, and not with its meters.
type waste string

const (
	highStandby waste = "high standby load"
	busyBooster waste = "booster runs too often"
	poorCOP     waste = "poor COP"
	summerHeat  waste = "heats in summer"
	shadedRoof  waste = "shaded PV"
)

// wastes are by a home's position.
var wastes = map[int]waste{1: busyBooster, 2: poorCOP, 4: summerHeat, 8: highStandby, 9: shadedRoof}

// given returns a value for a home with a waste, and another for the others.
func (h *home) given(w waste, then, otherwise float64) float64 {
	if h.waste == w {
		return then
	}
	return otherwise
}

// home is a synthetic household before its readings are made.
type home struct {
	size             Size
	id, project      int
	floorArea, built int
	kind             string
	panels           int
	waste            waste
	hasCar           bool
	faults           []fault
}

// Every third project is delivered per quarter of an hour, as bare readings.
func (h *home) isBare() bool { return h.project%3 == 0 }

func newHome(size Size, i int) *home {
	random := size.random(homeStream, i)
	h := &home{size: size, id: i + 1, project: i*size.Projects/size.Households + 1}
	h.floorArea = 75 + random.IntN(65)
	h.built = 1955 + 7*(h.project%5) + random.IntN(4)
	h.panels = 10 + random.IntN(8)
	h.kind = []string{"EGW", "EGW", "MGW"}[random.IntN(3)]
	// Faults go round, so that a dataset of any size has each. In a large one, most homes have none.
	for f := i; f < len(faults); f += size.Households {
		h.faults = append(h.faults, faults[f])
	}
	if i >= len(faults) && random.IntN(3) == 0 {
		h.faults = append(h.faults, faults[random.IntN(len(faults))])
	}
	h.hasCar = i%12 == 4
	h.waste = wastes[i]
	return h
}

func (h *home) notes() string {
	var notes []string
	for _, f := range h.faults {
		notes = append(notes, f.note)
	}
	if h.waste != "" {
		notes = append(notes, string(h.waste))
	}
	if h.hasCar {
		notes = append(notes, "22 kW car charger")
	}
	return strings.Join(append([]string{"synthetic"}, notes...), "; ")
}

// devices lists the meters that a project's homes have besides the grid, heat pump, ventilation and PV.
var devices = [][]data.Meter{
	{data.Gas},
	{data.Booster, data.HeatDelivered, data.HotWater},
	{data.Boiler, data.Radiator, data.HeatDelivered},
}

// delivery is a home's columns per 5-minute row, as its supplier would have them.
type delivery struct {
	random   *rand.Rand
	rows     int
	readings [data.NumMeters][]float64 // nil for a device that the home lacks
	power    []float64                 // W
	room     []float64                 // °C
}

// burst is a device that switches on at random and then stays on for a while.
type burst struct{ left int }

func (b *burst) on(random *rand.Rand, chance float64, rows int) float64 {
	if b.left == 0 && random.Float64() < chance {
		b.left = 1 + rows/2 + random.IntN(rows)
	}
	if b.left == 0 {
		return 0
	}
	b.left--
	return 1
}

// simulate returns the home's true readings.
func (h *home) simulate(sky *weather) *delivery {
	const hoursPerRow, gigajoulesPerKWh = 1.0 / float64(stepsPerHour), 0.0036
	random := h.size.random(meterStream, h.id)
	rows := sky.grid.Len
	d := &delivery{random: random, rows: rows, power: make([]float64, rows), room: make([]float64, rows)}
	var totals [data.NumMeters]float64
	always := []data.Meter{data.ImportHigh, data.ImportLow, data.ExportHigh, data.ExportLow, data.HeatPump, data.Ventilation, data.Solar}
	for _, m := range append(always, devices[h.project%len(devices)]...) {
		d.readings[m] = make([]float64, rows)
		totals[m] = (500 + 1500*random.Float64()) * data.Limits{}.PerStep(m, data.BaseStep)
	}
	scale := float64(h.floorArea) / 105 * math.Exp(0.15*random.NormFloat64())
	comfort := newDrift(6 * stepsPerHour)
	var cooking, shower, heating, booster, boiler, radiator, car burst
	for row := range rows {
		busy := sky.activity[row]
		cold := max(15-sky.temperature[row], 0) / 20
		cooks := cooking.on(random, 0.012*busy, 4)
		showers := shower.on(random, 0.006*busy, 2)
		var rise [data.NumMeters]float64
		rise[data.HeatPump] = (0.02 + heating.on(random, h.given(summerHeat, 0.08, 0.003)+0.2*cold*cold+0.03*cold, 12)*scale*(0.55+1.1*cold)) * hoursPerRow
		rise[data.HeatDelivered] = (rise[data.HeatPump] - 0.02*hoursPerRow) * (4.4 - 1.8*cold) * h.given(poorCOP, 0.55, 1) * gigajoulesPerKWh
		rise[data.Ventilation] = (0.035 + 0.05*showers) * hoursPerRow
		rise[data.Booster] = 2 * booster.on(random, h.given(busyBooster, 0.008, 0.0005)+0.003*cold, 5) * hoursPerRow
		rise[data.Boiler] = 1.4 * boiler.on(random, 0.002*busy, 8) * hoursPerRow
		rise[data.Radiator] = 0.7 * radiator.on(random, 0.01*busy*cold, 6) * hoursPerRow
		rise[data.HotWater] = showers * (15 + 15*random.Float64())
		rise[data.Gas] = 0.015 * cooks
		rise[data.Solar] = float64(h.panels*panelWatts) / 1000 * h.given(shadedRoof, 0.55, 1) * sky.sun[row] * hoursPerRow

		net := (scale*(0.11+0.09*busy+0.04*random.Float64())+1.7*cooks+h.given(highStandby, 0.3, 0))*hoursPerRow - rise[data.Solar]
		for _, m := range []data.Meter{data.HeatPump, data.Ventilation, data.Booster, data.Boiler, data.Radiator} {
			if d.readings[m] != nil {
				net += rise[m]
			}
		}
		if h.hasCar {
			net += 22 * car.on(random, 0.0003*busy+float64(1-min(row, 1)), 12) * hoursPerRow
		}
		if sky.highTariff[row] {
			rise[data.ImportHigh] = max(net, 0)
			rise[data.ExportHigh] = max(-net, 0)
		} else {
			rise[data.ImportLow] = max(net, 0)
			rise[data.ExportLow] = max(-net, 0)
		}
		for m, readings := range d.readings {
			if readings != nil {
				totals[m] += rise[m]
				readings[row] = thousandths(totals[m])
			}
		}
		d.power[row] = math.Round(1000 * max(net, 0) / hoursPerRow)
		d.room[row] = math.Round(10*(20.4+0.5*comfort.next(random)+0.2*max(sky.temperature[row]-18, 0))) / 10
	}
	return d
}

// thousandths is the resolution of the meters.
func thousandths(v float64) float64 { return math.Round(v*1000) / 1000 }

// table returns the home's columns as a mapped folder has them.
func (h *home) table(sky *weather) []store.NamedColumn {
	d := h.simulate(sky)
	for _, f := range h.faults {
		f.apply(d)
	}
	d.loseConnection(h.size.random(projectStream, h.project))

	grid := sky.grid
	every := 1
	if h.isBare() {
		every = int(15 * time.Minute / grid.Step)
		grid.Step = 15 * time.Minute
		grid.Len /= every
	}
	columns := []store.NamedColumn{{Name: data.ReadingDate, Column: store.Ints(store.Time, grid.Stamps())}}
	add := func(name string, values []float64) {
		kept := make([]float64, grid.Len)
		for row := range kept {
			kept[row] = values[row*every]
		}
		columns = append(columns, store.NamedColumn{Name: name, Column: store.Floats(kept)})
	}
	for _, m := range data.Meters() {
		readings := d.readings[m]
		if readings == nil {
			continue
		}
		add(m.String(), readings)
		if h.isBare() {
			continue
		}
		diffs := make([]float64, d.rows)
		checks := make([]int64, d.rows)
		limit := data.Limits{}.PerStep(m, grid.Step)
		for row := range diffs {
			checks[row] = 1
			if row > 0 {
				diffs[row] = data.Round10(readings[row] - readings[row-1])
			}
			if data.IsNull(diffs[row]) {
				checks[row] = store.NullInt
			} else if diffs[row] < 0 || diffs[row] > limit {
				checks[row] = 0
			}
		}
		add(m.Diff(), diffs)
		columns = append(columns, store.NamedColumn{Name: data.CheckPrefix + m.Diff(), Column: store.Ints(store.Bool, checks)})
	}
	if !h.isBare() {
		add(data.Power, d.power)
		add(data.RoomTemperature, d.room)
	}
	return columns
}
