package transform_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

// batteryHome uses 0.5 kW all day. From 10:00 to 14:00 its panels make 3 kW, of which the battery takes 2.
// From 18:00 on, the battery supplies the home.
func batteryHome(hide func(*madeMeter), meters ...data.Meter) []store.NamedColumn {
	const days = 10
	during := func(from, to int, kW, otherwise float64) func(int) float64 {
		return func(row int) float64 {
			if hour := (row + rowsPerDay - 1) % rowsPerDay / 12; hour >= from && hour < to {
				return kW
			}
			return otherwise
		}
	}
	kW := map[data.Meter]func(int) float64{
		data.Solar:      during(10, 14, 3, 0),
		data.BatteryIn:  during(10, 14, 2, 0),
		data.BatteryOut: during(18, 24, 0.5, 0),
		data.ExportLow:  during(10, 14, 0.5, 0),
		data.ImportLow:  func(row int) float64 { return during(10, 14, 0, 0.5)(row) - during(18, 24, 0.5, 0)(row) },
	}
	columns := newMeter(data.Solar, data.BaseStep, days, kW[data.Solar]).table()
	for _, meter := range append(meters, data.ImportLow, data.ExportLow) {
		m := newMeter(meter, data.BaseStep, days, kW[meter])
		hide(m)
		columns = append(columns, m.table()[1])
	}
	return columns
}

func TestABatteryIsInTheBalance(t *testing.T) {
	gap := func(m *madeMeter) { m.show(5*rowsPerDay+100, 5*rowsPerDay+260, data.Null()) }
	for _, stages := range [][][]transform.Stage{{nil}, {transform.Stages()[:3], transform.Stages()[3:]}} {
		folders := storetest.Project(t, batteryHome(gap, data.BatteryIn, data.BatteryOut))
		for _, some := range stages {
			mustRun(t, transform.Options{Folders: folders, Stages: some})
		}
		daily := readOutput(t, folders, "household_24h")
		for column, want := range map[string]float64{
			data.BatteryIn.Diff(): 8, data.BatteryOut.Diff(): 3, data.ImportTotal.String(): 7,
			data.SelfConsumption.String(): 5, data.GrossTotal.String(): 12, data.DomesticTotal.String(): 12,
		} {
			for day, got := range daily.Floats(column) {
				wantNear(t, fmt.Sprintf("%s on day %d", column, day), got, want, 1e-6)
			}
		}
		for hour, got := range readOutput(t, folders, "household_60min").Floats(data.DomesticTotal.String()) {
			wantNear(t, fmt.Sprintf("household use in hour %d", hour), got, 0.5, 0.05)
		}
	}
}

func TestHalfABatteryLeavesUseUnknown(t *testing.T) {
	whole := func(*madeMeter) {}
	folders := storetest.Project(t, batteryHome(whole, data.BatteryIn))
	mustRun(t, transform.Options{Folders: folders})
	daily := readOutput(t, folders, "household_24h")
	if got := data.SkipNulls(daily.Floats(data.GrossTotal.String())); len(got) > 0 {
		t.Errorf("gross use is %v", got)
	}
	wantNear(t, "import", slices.Max(daily.Floats(data.ImportTotal.String())), 7, 1e-6)
}
