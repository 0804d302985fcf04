package appliances

import (
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

const (
	madeDays = 3
	tick     = 10 * time.Second
	perDay   = int(data.Day / tick)
	perRow   = int(data.BaseStep / tick)
)

// power is the kW in each tick of the made days.
type power []float64

func powerBy(kW func(hour float64) float64) power {
	p := make(power, madeDays*perDay)
	for i := range p {
		p[i] = kW(float64(i%perDay) * tick.Hours())
	}
	return p
}

// household has a heating block at night and one at noon.
var household = powerBy(func(hour float64) float64 {
	if hour >= 2.12 && hour < 2.4 || hour >= 12.12 && hour < 12.4 {
		return 2.2
	}
	return 0.2
})

var clearSky = powerBy(func(hour float64) float64 { return 3 * math.Pow(max(math.Sin((hour-6)/12*math.Pi), 0), 2) })

// switching is on and off by turns, for random times of at least some minutes.
func switching(seed uint64, offKW, onKW float64, leastMinutes int) power {
	random := rand.New(rand.NewPCG(seed, 0))
	least := leastMinutes * int(time.Minute/tick)
	var p power
	for len(p) < madeDays*perDay {
		for _, kW := range []float64{offKW, onKW} {
			p = append(p, slices.Repeat([]float64{kW}, least+random.IntN(2*least))...)
		}
	}
	return p[:madeDays*perDay]
}

// made is a home with that household and some devices. Its fine table has import and export.
type made struct {
	devices map[data.Meter]power
	// fine are the devices that the fine table has too, and unmetered those that no table has.
	fine, unmetered []data.Meter
	// asReadings gives the fine table readings that count in this many kWh, in place of rates.
	asReadings float64
	withSensor bool
	decisions  string
}

func (h made) meters() map[data.Meter]power {
	all := map[data.Meter]power{data.ImportSingle: nil, data.ExportSingle: nil}
	for i, net := range household {
		for m, own := range h.devices {
			if m == data.Solar || m == data.BatteryOut {
				net -= own[i]
			} else {
				net += own[i]
			}
		}
		all[data.ImportSingle] = append(all[data.ImportSingle], max(net, 0))
		all[data.ExportSingle] = append(all[data.ExportSingle], max(-net, 0))
	}
	for m, own := range h.devices {
		if !slices.Contains(h.unmetered, m) {
			all[m] = own
		}
	}
	return all
}

func (p power) readings() []float64 {
	readings := []float64{100}
	for i, kW := range p {
		readings = append(readings, readings[i]+kW*tick.Hours())
	}
	return readings
}

func (h made) open(t *testing.T) *audit.Audit {
	t.Helper()
	var minutes []int
	for minute := 0; minute <= madeDays*24*60; minute += 5 {
		minutes = append(minutes, minute)
	}
	columns := []store.NamedColumn{storetest.Minutes(minutes...)}
	fine := map[string][]float64{}
	for m, own := range h.meters() {
		var readings, counted []float64
		for i, reading := range own.readings() {
			if i%perRow == 0 {
				readings = append(readings, reading)
			}
			counted = append(counted, math.Floor(reading/h.asReadings+1e-6)*h.asReadings)
		}
		columns = append(columns, storetest.Floats(m.String(), readings...))
		switch isFine := m.IsSingleTariff() || slices.Contains(h.fine, m); {
		case isFine && h.asReadings > 0:
			fine[m.String()] = counted[1:]
		case isFine:
			fine[m.Rate()] = own
		}
	}
	if h.withSensor {
		for _, kW := range h.meters()[data.ImportSingle] {
			fine[data.Power] = append(fine[data.Power], 1000*kW)
		}
	}
	folders := storetest.Project(t, columns)
	writeFine(t, folders.FinePath(1), fine)
	if h.decisions != "" {
		storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte(h.decisions+"\n"), 0o666))
	}
	a, err := audit.Open(transform.Options{Folders: folders})
	storetest.Must(t, err)
	return a
}

func writeFine(t *testing.T, path string, columns map[string][]float64) {
	var names []string
	for name := range columns {
		names = append(names, name)
	}
	table, err := store.CreateFine(path, names)
	storetest.Must(t, err)
	for day := range madeDays {
		all := make([]data.FineValues, len(names))
		for at, name := range names {
			var length time.Duration
			if strings.HasSuffix(name, "Rate") {
				length = tick
			}
			for i := day * perDay; i < (day+1)*perDay; i++ {
				all[at].Add(storetest.Start.Add(time.Duration(i+1)*tick), columns[name][i], length)
			}
		}
		storetest.Must(t, table.AddDay(all))
	}
	storetest.Must(t, table.Close())
}

// compare returns the step, and the shares of the time that are seen, and that are seen over 0.3 kW off.
func (h made) compare(t *testing.T) (step time.Duration, seen, wrong float64) {
	t.Helper()
	m, lacks, err := openMeters(t.Context(), h.open(t), 1)
	storetest.Must(t, err)
	if lacks != "" {
		return 0, 0, 0
	}
	u, err := m.householdUse(t.Context(), data.Grid{Start: storetest.Start, Step: data.Day, Len: madeDays})
	storetest.Must(t, err)
	ticks := int(m.step / tick)
	for i, kW := range u.kW {
		sum, _ := data.Sum(household[i*ticks:][:ticks])
		if data.IsNull(kW) || u.hidden[i/u.stepsPerRow()] != none {
			continue
		}
		seen++
		if math.Abs(kW-sum/float64(ticks)) > 0.3 {
			wrong++
		}
	}
	return m.step, seen / float64(len(u.kW)), wrong / float64(len(u.kW))
}

func TestHouseholdUseIsRightOrHidden(t *testing.T) {
	cloudy := switching(1, 0.25, 1, 2)
	for i := range cloudy {
		cloudy[i] *= clearSky[i]
	}
	pump := switching(2, 0.02, 1.8, 25)
	battery := switching(3, 0, 0.1, 9)
	charger := switching(5, 0, 0.15, 9)
	pv := []data.Meter{data.Solar}
	type devices = map[data.Meter]power
	for name, c := range map[string]struct {
		home                 made
		step                 time.Duration
		leastSeen, mostWrong float64
	}{
		"rates":                 {made{}, tick, 1, 0},
		"readings in Wh":        {made{asReadings: 0.001}, time.Minute, 0.99, 0},
		"a sensor beside those": {made{asReadings: 0.001, withSensor: true}, tick, 0.99, 0},
		"readings in 10 Wh":     {made{asReadings: 0.01}, 0, 0, 0},
		"readings in 100 Wh":    {made{asReadings: 0.1}, 0, 0, 0},
		"all devices fine": {made{
			devices: devices{data.Solar: cloudy, data.HeatPump: pump, data.BatteryOut: battery, data.BatteryIn: charger},
			fine:    []data.Meter{data.Solar, data.HeatPump, data.BatteryOut, data.BatteryIn},
		}, tick, 1, 0},
		"a heat pump per 5 minutes": {made{devices: devices{data.HeatPump: pump}}, tick, 0.97, 0.005},
		"short cycles per 5 minutes": {
			made{devices: devices{data.HeatPump: switching(4, 0.02, 1.8, 1)}}, tick, 0, 0.02},
		"a battery per 5 minutes": {made{devices: devices{data.BatteryIn: pump}}, tick, 0.35, 0.005},
		"sun per 5 minutes":       {made{devices: devices{data.Solar: clearSky}}, tick, 0.99, 0},
		"clouds per 5 minutes":    {made{devices: devices{data.Solar: cloudy}}, tick, 0.5, 0.005},
		"PV without a meter":      {made{devices: devices{data.Solar: cloudy}, unmetered: pv}, tick, 0.5, 0},
		"a corrected import":      {made{decisions: "scale 1 import-single by 0.1"}, tick, 0, 0},
	} {
		step, seen, wrong := c.home.compare(t)
		t.Logf("%s: %.1f%% is seen, and %.2f%% is wrong", name, 100*seen, 100*wrong)
		if step != c.step || seen < c.leastSeen || wrong > c.mostWrong || c.home.decisions != "" && seen > 0 {
			t.Errorf("%s: the step is %v, %.3f is seen, and %.4f is wrong", name, step, seen, wrong)
		}
	}
}

func TestAHomeSaysWhatItsSunHides(t *testing.T) {
	a := made{devices: map[data.Meter]power{data.Solar: clearSky}, unmetered: []data.Meter{data.Solar}}.open(t)
	home, err := Find(t.Context(), a, 1)
	storetest.Must(t, err)
	for _, c := range home.Cycles {
		if hour := c.From.Time().Hour(); hour >= 7 && hour < 17 {
			t.Errorf("the sun hides %+v", c)
		}
	}
	// It exports from 07:00 to 17:00, and has half an hour's margin on either side.
	if notes := strings.Join(home.Notes(), "\n"); !strings.Contains(notes, "missed in 46% of the time, when PV") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestACorrectedClockMovesTheTimes(t *testing.T) {
	home, err := Find(t.Context(), made{decisions: "shift 1 by -1h"}.open(t), 1)
	storetest.Must(t, err)
	if from, _ := home.Span(); from != storetest.Start.Add(-time.Hour) {
		t.Errorf("the home starts at %v", from)
	}
}

func TestAStrayDayAsksForNoMemory(t *testing.T) {
	days := data.Grid{Start: storetest.Start, Step: data.Day, Len: 600}.Stamps()
	var lengths []int
	for _, stretch := range stretchesOf(append(days, storetest.Start.Add(6000*data.Day))) {
		lengths = append(lengths, stretch.Len)
	}
	if !slices.Equal(lengths, []int{300, 300, 1}) {
		t.Errorf("the stretches have %v days", lengths)
	}
}
