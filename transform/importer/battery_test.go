package importer_test

import (
	"testing"

	"github.com/etd-explorer/etd/data"
)

// batterySteps are ten weeks of quarter hours, in which a battery takes 5 kWh at noon and gives 4 at night.
func batterySteps(sign float64) []float64 {
	steps := make([]float64, 10*week+1)
	for row := range steps {
		switch at := row % 96; {
		case at >= 44 && at < 54:
			steps[row] = sign * 0.5
		case at >= 80:
			steps[row] = sign * -0.25
		}
	}
	return steps
}

func TestABatteryInOneColumn(t *testing.T) {
	config := func(m data.Meter, keys string) string {
		return "imports: [{name: s, time: {column: t}, variables: [{name: " + m.String() + ", column: v, " + keys + "}]}]"
	}
	for m, sign := range map[data.Meter]float64{data.BatteryIn: 1, data.BatteryOut: -1} {
		for keys, values := range map[string][]float64{
			"values: readings":               register(batterySteps(sign)),
			"values: energy":                 batterySteps(sign),
			"values: power, input_units: kW": batterySteps(4 * sign),
		} {
			d := newDesk(t, config(m, keys))
			d.imports(d.quarters("a.csv", 0, values), "runs both ways")
			d.totals(data.BatteryIn.Diff(), 350)
			d.totals(data.BatteryOut.Diff(), 280)
		}
	}

	d := newDesk(t, config(data.BatteryIn, "values: energy"))
	d.refuses(d.quarters("a.csv", 0, batterySteps(-1)), "turns its sign")
}
