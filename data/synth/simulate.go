package synth

import (
	"math"
	"math/rand/v2"

	"github.com/etd-explorer/etd/data"
)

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

// on returns 1 if the device runs in the next row, and else 0. It has a chance to start in each row
// in which it is off, and then runs for about some rows.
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

// hoursPerRow turns kW into kWh.
const hoursPerRow = 1.0 / float64(stepsPerHour)

// simulation is a home while its rows are made.
type simulation struct {
	*home
	random *rand.Rand
	sky    *weather
	// scale is how much the home uses, beside one of 105 m².
	scale                                                    float64
	cooking, shower, heating, booster, boiler, radiator, car burst

	// These are what the home's waste, if any, changes.
	heatingChance float64 // that the heat pump starts in a row, however warm it is
	boosterChance float64 // the same for the booster
	copShare      float64 // of a sound heat pump's COP
	sunShare      float64 // that reaches the panels
	standbyKW     float64 // on top of the usual load
}

func (h *home) newSimulation(random *rand.Rand, sky *weather) *simulation {
	s := &simulation{
		home:          h,
		random:        random,
		sky:           sky,
		scale:         float64(h.floorArea) / 105 * math.Exp(0.15*random.NormFloat64()),
		heatingChance: 0.003,
		boosterChance: 0.0005,
		copShare:      1,
		sunShare:      1,
	}
	switch h.waste {
	case summerHeat:
		s.heatingChance = 0.08
	case busyBooster:
		s.boosterChance = 0.008
	case poorCOP:
		s.copShare = 0.55
	case shadedRoof:
		s.sunShare = 0.55
	case highStandby:
		s.standbyKW = 0.3
	}
	return s
}

// simulate returns the home's true readings.
func (h *home) simulate(sky *weather) *delivery {
	random := h.size.random(meterStream, h.id)
	rows := sky.grid.Len
	d := &delivery{random: random, rows: rows, power: make([]float64, rows), room: make([]float64, rows)}
	var totals [data.NumMeters]float64
	for _, m := range h.meters() {
		d.readings[m] = make([]float64, rows)
		// No meter starts at 0, so that a new one shows as a fall.
		totals[m] = (500 + 1500*random.Float64()) * data.Limits{}.PerStep(m, data.BaseStep)
	}

	s := h.newSimulation(random, sky)
	comfort := newDrift(6 * stepsPerHour)
	for row := range rows {
		rise, householdKW := s.devices(row)
		net := householdKW*hoursPerRow - rise[data.Solar]
		for _, m := range electricDevices {
			if d.readings[m] != nil {
				net += rise[m]
			}
		}
		if h.hasCar {
			net += s.charge(row) * hoursPerRow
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
		heatOutside := max(sky.temperature[row]-18, 0)
		d.room[row] = math.Round(10*(20.4+0.5*comfort.next(random)+0.2*heatOutside)) / 10
	}
	return d
}

var electricDevices = []data.Meter{data.HeatPump, data.Ventilation, data.Booster, data.Boiler, data.Radiator}

// devices returns what each device counts in a row, whether or not the home has it, and the power of all the rest.
func (s *simulation) devices(row int) (rise [data.NumMeters]float64, householdKW float64) {
	const (
		heatPumpIdleKW   = 0.02
		boosterKW        = 2
		boilerKW         = 1.4
		radiatorKW       = 0.7
		cookerKW         = 1.7
		gigajoulesPerKWh = 0.0036
	)
	random := s.random
	busy := s.sky.activity[row]
	cold := max(15-s.sky.temperature[row], 0) / 20 // 0 from 15 °C, and 1 at −5 °C
	cooks := s.cooking.on(random, 0.012*busy, 4)
	showers := s.shower.on(random, 0.006*busy, 2)

	// In the cold, the heat pump starts more often, runs harder, and is less efficient.
	heats := s.heating.on(random, s.heatingChance+0.2*cold*cold+0.03*cold, 12)
	cop := 4.4 - 1.8*cold
	rise[data.HeatPump] = (heatPumpIdleKW + heats*s.scale*(0.55+1.1*cold)) * hoursPerRow
	forHeat := rise[data.HeatPump] - heatPumpIdleKW*hoursPerRow
	rise[data.HeatDelivered] = forHeat * cop * s.copShare * gigajoulesPerKWh

	rise[data.Ventilation] = (0.035 + 0.05*showers) * hoursPerRow
	rise[data.Booster] = boosterKW * s.booster.on(random, s.boosterChance+0.003*cold, 5) * hoursPerRow
	if s.hasLegionellaRun && s.sky.legionella[row] {
		rise[data.Booster] = boosterKW * hoursPerRow
	}
	rise[data.Boiler] = boilerKW * s.boiler.on(random, 0.002*busy, 8) * hoursPerRow
	rise[data.Radiator] = radiatorKW * s.radiator.on(random, 0.01*busy*cold, 6) * hoursPerRow
	rise[data.HotWater] = showers * (15 + 15*random.Float64()) // litres
	rise[data.Gas] = 0.015 * cooks                             // m³
	rise[data.Solar] = float64(s.panels*panelWatts) / 1000 * s.sunShare * s.sky.sun[row] * hoursPerRow

	return rise, s.scale*(0.11+0.09*busy+0.04*random.Float64()) + cookerKW*cooks + s.standbyKW
}

// charge returns the power of the car charger. It starts in the first row, so that even one day has it.
func (s *simulation) charge(row int) (kW float64) {
	const chargerKW = 22
	chance := 0.0003 * s.sky.activity[row]
	if row == 0 {
		chance = 1
	}
	return chargerKW * s.car.on(s.random, chance, 12)
}

// thousandths rounds to the resolution of the meters.
func thousandths(v float64) float64 { return math.Round(v*1000) / 1000 }
