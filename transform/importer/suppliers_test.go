package importer_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// The totals are each file's own, by pandas: the sum of its amounts, or its last reading less its first.
// The start is in UTC, from the file's first stamp, its zone and the end of the step that it marks.
func TestSuppliersNeedNoConfiguration(t *testing.T) {
	storetest.Long(t)
	type totals map[data.Meter]float64
	for _, c := range []struct {
		file, start string
		want        totals
	}{
		{"energiemanager.csv", "2024-12-31 23:00", totals{data.ImportSingle: 1841.823}},
		{"engie.csv", "2021-12-24 23:00", totals{data.ImportLow: 3725.206, data.ImportHigh: 3859.055, data.Gas: 2237.395}},
		{"enphase.csv", "2022-10-11 22:00",
			totals{data.ImportSingle: 5770.718, data.ExportSingle: 6011.457, data.Solar: 10254.891}},
		{"greenchoice.csv", "2023-04-20 22:00",
			totals{data.ImportHigh: 576, data.ImportLow: 640, data.ExportHigh: 1608, data.ExportLow: 722}},
		// Its one register runs only by day on weekdays, most in the evening and least at noon.
		{"homeassistant_history.csv", "2023-01-01 12:00", totals{data.ImportHigh: 3862.022}},
		{"liander_daily.csv", "2023-06-04 22:00", totals{
			data.ImportLow: 1318.9, data.ImportHigh: 1474.6, data.ExportLow: 52.741, data.ExportHigh: 124.134, data.Gas: 377.9,
		}},
		{"nextenergy.xlsx", "2022-11-17 23:00", totals{data.Gas: 845.968}},
		{"p1_telegrams.txt", "2019-03-24 14:05", totals{data.ImportLow: 0.094}},
		{"p1monitor.xlsx", "2021-03-03 12:00", totals{data.ImportLow: 11707.088, data.ExportHigh: 7669.098}},
		{"shelly", "2024-06-29 00:00", totals{data.ImportSingle: 444.615}},
		{"slimmemeterportal_electricity.xlsx", "2022-12-31 23:00", totals{data.ImportHigh: 6328.42, data.ImportLow: 2455.23}},
		{"slimmemeterportal_gas.xlsx", "2022-12-31 23:00", totals{data.Gas: 3550.1}},
		{"sma.csv", "2025-06-29 22:00", totals{data.Solar: 600.502}},
		{"solaredge.json", "2024-06-01 03:00", totals{data.Solar: 901.279}},
		{"toon_usage.zip", "2018-04-02 12:00",
			totals{data.ImportLow: 8272.634, data.ExportHigh: 6956.043, data.Gas: 9758.518}},
		{"zonneplan.xlsx", "2023-12-30 23:00",
			totals{data.ImportSingle: 5201.686, data.ExportSingle: 2239.591, data.Gas: 1106.211}},
	} {
		t.Run(c.file, func(t *testing.T) {
			path := storetest.Real(t, "suppliers", c.file)
			d := newDesk(t, "")
			d.imports(path)
			table := d.table(1)
			first, _ := table.Cells[data.ReadingDate][0].(int64)
			if start := time.Unix(0, first).UTC().Format("2006-01-02 15:04"); start != c.start {
				t.Errorf("it starts at %s, want %s", start, c.start)
			}
			for meter, want := range c.want {
				readings := data.SkipNulls(table.Floats(meter.String()))
				if _, last := data.Extremes(readings); math.Abs(last-readings[0]-want) > 0.001 {
					t.Errorf("%v rises by %v, want %v", meter, last-readings[0], want)
				}
			}
		})
	}
}

// Its meter was replaced in December, on a day without export. These are the sums of its columns of amounts.
func TestEnecoKeepsItsExportOverANewMeter(t *testing.T) {
	path := storetest.Real(t, "suppliers", "eneco.xlsx")
	newDesk(t, "").imports(path, "TerugleveringHoog: 1806 kWh", "TerugleveringLaag: 829 kWh", "supplier estimated")
}

func TestAFactorMaySaveAsAnExponent(t *testing.T) {
	d := newDesk(t, "")
	d.imports(d.write("a.csv", `code;moment;moment-date;value;factor
ellm;1717372800;;1000;1,00E-03
ellm;1717373700;;1250;0,001
ellm;1717374600;;1750;1E-3
`))
	d.totals(data.ImportSingle.Diff(), 0.75)
}

func TestThousandsInAWorkbookAreNoDecimals(t *testing.T) {
	d := newDesk(t, "")
	d.refuses(d.workbook("a.xlsx", []any{"OpnameDatum", "StandNormaal", "StandDal"},
		[]any{"2024-06-03", 995, 500}, []any{"2024-06-04", "1,004", 505}), "decimals or thousands", "import of your own")
}

func TestTheMinusOfAWebPageIsOne(t *testing.T) {
	d := newDesk(t, oneMeter("zone: UTC", "values: energy, two_way: true"))
	d.imports(d.rows("a.csv", "2024-06-03", "12:00=0.5 12:15=−0.25 12:30=0.5"))
	d.totals(data.ExportHigh.Diff(), 0.25)
}

// The meter counts 2 Wh in each 10 s, which is 0.06 kWh in 5 minutes.
func TestReadingsGetTheirSecondsBack(t *testing.T) {
	rows := func(value func(i int) float64) (all []string) {
		for i := range 91 {
			all = append(all, fmt.Sprintf("12:%02d=%.3f", i/6, value(i)))
		}
		return all
	}
	log := rows(func(i int) float64 { return 100 + 0.002*float64(i) })
	for range 2 {
		d := newDesk(t, oneMeter("zone: UTC", ""))
		d.imports(d.rows("a.csv", "2024-06-03", strings.Join(log, " ")), "lost their seconds")
		d.has(highDiff, "12:00", 0, 0.06, 0.06, 0.06)
		slices.Reverse(log)
	}

	d := newDesk(t, oneMeter("zone: UTC", ""))
	twoMeters := rows(func(i int) float64 { return float64(100*(1+i%2)) + 0.002*float64(i) })
	d.refuses(d.rows("a.csv", "2024-06-03", strings.Join(twoMeters, " ")), "repeated stamps", "dropped their seconds")
}
