package derive_test

import (
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/seriestest"
)

// home has the filled Diffs of the meters that are not absent, as text.
type home map[data.Meter]string

// derive computes a row at a time, as workers that each take some rows would.
func (h home) derive(methods [data.NumMeters][]data.Method) (columns [data.NumDerived][]float64) {
	var diffs [data.NumMeters][]float64
	rows := 0
	for m, text := range h {
		diffs[m] = seriestest.Parse(text)
		rows = max(rows, len(diffs[m]))
	}
	for d := range columns {
		columns[d] = make([]float64, rows)
	}
	bound := derive.Bind(derive.CountOnce(diffs, methods), columns)
	for row := range rows {
		bound.Compute(row, row+1)
	}
	return columns
}

// The expected values follow from the table in docs/pipeline.md.
func TestColumns(t *testing.T) {
	for name, c := range map[string]struct {
		home home
		want map[data.Derived]string
	}{
		"every meter": {
			home{
				data.ImportHigh: "9 0", data.ImportLow: "0 1", data.ExportHigh: "0 0", data.ExportLow: "0 3",
				data.Solar: "1 5", data.HeatPump: "2 .1", data.Booster: "1 .2",
				data.Boiler: ".5 0", data.Ventilation: ".25 .25", data.Radiator: ".125 0",
			},
			map[data.Derived]string{
				data.ImportTotal:     "9 1",
				data.ExportTotal:     "0 3",
				data.NetExchange:     "9 -2",
				data.HeatPumpTotal:   "3 .3",
				data.BuildingTotal:   "3.875 .55",
				data.DomesticTotal:   "6.125 2.45",
				data.SelfConsumption: "1 2",
				data.GrossTotal:      "10 3",
			},
		},
		"an absent device is 0, and a null stays null": {
			home{data.ImportLow: "1 2", data.HeatPump: ".5 _"},
			map[data.Derived]string{data.ExportTotal: "0 0", data.BuildingTotal: ".5 _", data.DomesticTotal: ".5 _"},
		},
		"import is unknown without any of its meters": {
			home{data.HeatPump: "1 2"},
			map[data.Derived]string{data.ImportTotal: "_ _", data.DomesticTotal: "_ _", data.HeatPumpTotal: "1 2"},
		},
		"PV is unknown in a home that exports": {
			home{data.ImportLow: "1 0", data.ExportLow: "0 2"},
			map[data.Derived]string{data.NetExchange: "1 -2", data.SelfConsumption: "_ _", data.DomesticTotal: "_ _"},
		},
		"PV is 0 in a home that never exports": {
			home{data.ImportLow: "1 2", data.ExportLow: "0 0"},
			map[data.Derived]string{data.SelfConsumption: "0 0", data.DomesticTotal: "1 2"},
		},
	} {
		got := c.home.derive([data.NumMeters][]data.Method{})
		for d, want := range c.want {
			if !seriestest.Equal(got[d], seriestest.Parse(want)) {
				t.Errorf("%s: %v is %v, want %s", name, d, got[d], want)
			}
		}
	}
}

func TestEnergyCountsOnce(t *testing.T) {
	for name, c := range map[string]struct{ high, low, single, want string }{
		"only the tariffs":                      {"1 0", "0 2", "", "1 2"},
		"only the single register":              {"", "", "1 2", "1 2"},
		"one tariff beside the single register": {"1 0", "", "1 2", "1 2"},
		"all three":                             {"1 0", "0 2", "1.1 2.1", "1 2"},
		"a tariff lacks a row":                  {"1 _", "0 2", "1.1 2.1", "1 2.1"},
		"the single register lacks a row":       {"1 0", "0 2", "1.1 _", "1 2"},
		"tariffs that are filled with 0":        {"0x4", "0x4", "1x4", "1x4"},
		"tariffs that catch up":                 {"0 0 0 4", "0x4", "1x4", "0 0 0 4"},
		"tariffs in whole kWh":                  {"0x4", "0x4", ".4x4", "0x4"},
	} {
		h := home{data.ImportHigh: c.high, data.ImportLow: c.low, data.ImportSingle: c.single}
		got := h.derive([data.NumMeters][]data.Method{})[data.ImportTotal]
		if !seriestest.Equal(got, seriestest.Parse(c.want)) {
			t.Errorf("%s: got %v, want %s", name, got, c.want)
		}
	}
}

func TestReadingsWinFromAnEstimate(t *testing.T) {
	h := home{data.ImportHigh: "1 1 1", data.ImportLow: "0 0 0", data.ImportSingle: "2 2 2"}
	var methods [data.NumMeters][]data.Method
	methods[data.ImportHigh] = []data.Method{data.ScaledFill, data.AverageEnd, data.AverageEnd}
	methods[data.ImportSingle] = []data.Method{0, 0, data.AverageEnd}
	if got := h.derive(methods)[data.ImportTotal]; !slices.Equal(got, []float64{1, 2, 1}) {
		t.Errorf("got %v, want the single register only where it alone has readings", got)
	}
}

func TestDoubles(t *testing.T) {
	type meters = []data.Meter
	for _, c := range []struct{ has, want meters }{
		{meters{data.ImportHigh, data.ImportLow, data.ExportSingle}, nil},
		{meters{data.ImportHigh, data.ImportLow, data.ImportSingle}, meters{data.ImportSingle}},
		{meters{data.ExportLow, data.ExportSingle}, meters{data.ExportLow}},
	} {
		got := derive.Doubles(func(m data.Meter) bool { return slices.Contains(c.has, m) })
		if !slices.Equal(got, c.want) {
			t.Errorf("of %v, got %v, want %v", c.has, got, c.want)
		}
	}
}

func TestSignsGoThroughEarlierColumns(t *testing.T) {
	signs := derive.Signs(data.DomesticTotal)
	for m, want := range map[data.Meter]float64{
		data.ImportLow: 1, data.Solar: 1, data.ExportHigh: -1, data.Booster: -1, data.Gas: 0,
	} {
		if signs[m] != want {
			t.Errorf("%v has the sign %v, want %v", m, signs[m], want)
		}
	}
}
