package importer_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

var exportDiff = data.ExportHigh.Diff()

const week = 7 * 96

// netSteps are a home's quarter hours at the grid's meter, with PV of some kWh a step at noon.
// The first measures nothing.
func netSteps(random *rand.Rand, pv float64) (steps []float64, taken, given float64) {
	steps = make([]float64, week+1)
	for row := 1; row <= week; row++ {
		sun := max(-math.Cos(2*math.Pi*float64(row)/96), 0)
		steps[row] = milli(0.08 + 0.1*random.Float64() - pv*sun)
		taken += max(steps[row], 0)
		given += max(-steps[row], 0)
	}
	return steps, taken, given
}

func register(steps []float64) []float64 {
	readings := make([]float64, len(steps))
	total := 5000.0
	for row, v := range steps {
		total += v
		readings[row] = milli(total)
	}
	return readings
}

func (d *desk) quarters(name string, from int, values []float64) string {
	start := monday.Add(time.Duration(from) * quarter)
	return d.series(name, "t,v", start, quarter, len(values), func(row int, _ time.Time) any { return values[row] })
}

func TestOneRegisterForImportBesideTariffsForExport(t *testing.T) {
	d := newDesk(t, "imports: [{name: s, time: {column: t}, variables: ["+
		"{name: ElektriciteitNetgebruik, column: v, two_way: true}, "+
		"{name: ElektriciteitTerugleveringHoog, column: v}]}]")
	d.refuses(d.quarters("a.csv", 0, []float64{1, 2, 3}), "a meter for the other direction")
}

// However little a home exports, it is imported as that, or the import asks.
func TestExportIsNeverDropped(t *testing.T) {
	for seed, pv := range []float64{0.095, 0.1, 0.11, 0.13, 0.16, 0.3, 0.8} {
		steps, taken, given := netSteps(rand.New(rand.NewPCG(uint64(seed), 1)), pv)
		power := slices.Clone(steps)
		for row := range power {
			power[row] = math.Round(4000 * power[row])
		}
		for keys, values := range map[string][]float64{
			"values: readings":              register(steps),
			"values: energy":                steps,
			"values: power, input_units: W": power,
		} {
			d := newDesk(t, oneMeter("", keys))
			if _, err := d.try(d.quarters("a.csv", 0, values)); err != nil {
				if pv > 0.15 || !strings.Contains(err.Error(), "two_way: true") {
					t.Errorf("PV of %v, %s: %v", pv, keys, err)
				}
				d.write("pipeline.yaml", oneMeter("", keys+", two_way: true"))
				d.imports("a.csv")
			}
			d.totals(highDiff, taken)
			d.totals(exportDiff, given)
			d.imports("a.csv", "nothing has changed")
		}
	}
}

func TestFaultsAreNoExport(t *testing.T) {
	for name, spoil := range map[string]func(random *rand.Rand, readings []float64, row int){
		"a dip":      func(random *rand.Rand, r []float64, row int) { r[row] = milli(r[row] - 0.2 - random.Float64()) },
		"a spike":    func(random *rand.Rand, r []float64, row int) { r[row] = milli(r[row] + 0.2 + random.Float64()) },
		"jitter":     func(_ *rand.Rand, r []float64, row int) { r[row] = milli(r[row-1] - 0.002) },
		"a zero":     func(_ *rand.Rand, r []float64, row int) { r[row] = 0 },
		"a rollback": func(_ *rand.Rand, r []float64, row int) { shift(r[row:], r[row-5]-r[row]) },
	} {
		for seed, faults := range []int{1, 2, 5, 40} {
			random := rand.New(rand.NewPCG(uint64(seed), 2))
			steps, _, _ := netSteps(random, 0)
			readings := register(steps)
			for _, slot := range random.Perm(week/8 - 1)[:faults] {
				spoil(random, readings, 8*slot+7)
			}
			d := newDesk(t, oneMeter("", ""))
			if _, err := d.try(d.quarters("a.csv", 0, readings)); err != nil {
				t.Fatalf("%s, %d times: %v", name, faults, err)
			}
			d.totals(exportDiff, 0)
		}
	}
}

func shift(readings []float64, by float64) {
	for row := range readings {
		readings[row] = milli(readings[row] + by)
	}
}

// One delivery has no export, and the other does. They may come in either order.
func TestATwoWayMeterOverTwoDeliveries(t *testing.T) {
	dull, dullTaken, _ := netSteps(rand.New(rand.NewPCG(1, 3)), 0)
	sunny, taken, given := netSteps(rand.New(rand.NewPCG(2, 3)), 0.4)
	steps := slices.Concat(dull, sunny[1:])
	for keys, values := range map[string][]float64{"values: readings": register(steps), "values: energy": steps} {
		for _, order := range [][]string{{"dull.csv", "sunny.csv"}, {"sunny.csv", "dull.csv"}} {
			d := newDesk(t, oneMeter("", keys))
			d.quarters("dull.csv", 0, values[:week+1])
			d.quarters("sunny.csv", week+1, values[week+1:])
			d.imports(order[0])
			d.imports(order[1], "runs both ways")
			d.totals(highDiff, dullTaken+taken)
			d.totals(exportDiff, given)
			if slices.ContainsFunc(d.table(1).Floats(exportDiff), data.IsNull) {
				t.Errorf("%s, %v: the export has gaps", keys, order)
			}
		}
	}
}

func TestBothDirectionsInOneStep(t *testing.T) {
	d := newDesk(t, oneMeter("", "values: power, input_units: kW"))
	d.imports(d.rows("a.csv", "2023-07-01", "12:01=6 12:02=-6 12:03=-12 12:04=6 12:05=12"))
	d.has(highDiff, "12:00", 0, 0.4)
	d.has(exportDiff, "12:00", 0, 0.3)
}

func TestBackflowThatTheSunDoesNotExplain(t *testing.T) {
	steps, _, _ := netSteps(rand.New(rand.NewPCG(1, 4)), 0.4)
	for row := range steps {
		steps[row] = -steps[row]
	}
	d := newDesk(t, oneMeter("", "values: energy"))
	d.refuses(d.quarters("a.csv", 0, steps), "a.csv", "two_way: true", "-x")

	d = newDesk(t, oneMeter("", "values: energy"))
	d.refuses(d.rows("a.csv", "2023-07-01", "12:00=0.2 12:15=-1 12:30=-1 12:45=-1 13:00=0.1"), "two_way: false")
	d.write("pipeline.yaml", oneMeter("", "values: energy, two_way: false"))
	d.imports("a.csv")
	d.totals(exportDiff, 0)
}
