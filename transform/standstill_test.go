package transform_test

import (
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const quartersPerDay = 96

// byNight is the import of a home whose PV covers its use from 8 to 18.
func byNight(row int) float64 {
	if hour := hourOf(row, quarter); hour > 8 && hour < 18 {
		return 0
	}
	return 0.3 + 0.01*float64(row%7)
}

func TestAMeterReplacedWhileItsLoggerStandsStillGetsAnEstimate(t *testing.T) {
	const (
		from = 7 * quartersPerDay
		to   = 10 * quartersPerDay
	)
	for name, c := range map[string]struct{ shown, restart float64 }{
		"the last reading":                 {data.Null(), 0},
		"zeros":                            {0, 0},
		"the last reading, and a used one": {data.Null(), 90000},
	} {
		t.Run(name, func(t *testing.T) {
			m := newMeter(data.ImportSingle, quarter, 21, byNight).roundDown(0.001)
			if data.IsNull(c.shown) {
				c.shown = m.readings[from-1]
			}
			m.fallBack(to, c.restart).show(from, to, c.shown)
			bothWays(t, m, func(t *testing.T, filled *impute.Series, _ *transform.Report) {
				wantNear(t, "the outage", total(filled.Filled[from:to]), total(m.truth[from:to]), 1)
				wantNear(t, "the total", total(filled.Filled), total(m.truth), 1)
			})
		})
	}
}

func TestAUsualRestBeforeAResetStaysEmpty(t *testing.T) {
	const (
		from = 7*quartersPerDay + 8*4 + 1
		to   = 7*quartersPerDay + 17*4
	)
	m := newMeter(data.ImportSingle, quarter, 21, byNight).roundDown(0.001).fallBack(to, 0)
	bothWays(t, m, func(t *testing.T, filled *impute.Series, _ *transform.Report) {
		if slices.ContainsFunc(filled.Methods[from:to], data.Method.IsEstimate) {
			t.Errorf("the measured zeros became %v", filled.Filled[from:to])
		}
	})
}

func TestACatchUpUnderTheLimitMakesNoPeak(t *testing.T) {
	const (
		from = 7*quartersPerDay + 50
		to   = 8*quartersPerDay + 40
	)
	m := newMeter(data.ImportSingle, quarter, 21, func(row int) float64 { return byNight(row) * 0.9 }).roundDown(0.001)
	m.show(from, to, m.readings[from-1])
	bothWays(t, m, func(t *testing.T, filled *impute.Series, _ *transform.Report) {
		wantNear(t, "the total", total(filled.Filled), total(m.truth), 0.002)
		wantNear(t, "the peak", slices.Max(filled.Filled), slices.Max(m.truth), 0.005)
	})
}

func TestASlowMetersFirstReadingIsNotItsUse(t *testing.T) {
	const first = 2 * quartersPerDay
	for _, shown := range []float64{0, -1} {
		m := newMeter(data.HeatPump, quarter, 14, steady(0.9)).fallBack(0, 150).updateEvery(4, 0).show(0, first, shown)
		bothWays(t, m, func(t *testing.T, filled *impute.Series, _ *transform.Report) {
			wantNear(t, "the total", total(filled.Filled), total(m.truth[first+1:]), 0.01)
		})
	}
}

func TestRareRisesOfACoarseMeterMakeNoPeak(t *testing.T) {
	littleExport := func(row int) float64 {
		return sunshine(row, data.BaseStep) * (0.13 + 0.1*math.Sin(float64(row/rowsPerDay)))
	}
	for name, m := range map[string]*madeMeter{
		"a whole kWh a day":     newMeter(data.ExportSingle, data.BaseStep, 40, littleExport).roundDown(1),
		"five whole kWh in all": newMeter(data.ExportSingle, data.BaseStep, 5, littleExport).roundDown(1),
		"daily updates":         newMeter(data.HeatPump, time.Hour, 21, steady(0.3)).updateEvery(24, 0),
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, m, func(t *testing.T, filled *impute.Series, _ *transform.Report) {
				wantNear(t, "the total", total(filled.Filled), total(m.truth), 1)
				wantNear(t, "the peak", slices.Max(filled.Filled), slices.Max(m.truth), slices.Max(m.truth))
			})
		})
	}
}

func TestAMeterThatRoseThroughoutIsNotCalledStuck(t *testing.T) {
	m := newMeter(
		data.ImportLow,
		quarter,
		4,
		steady(1),
	).change(200, 4*quartersPerDay+1, func(r float64) float64 { return r + 5 })
	_, report := runMeters(t, m.meter, m.table())
	said := func(n transform.Note) bool { return strings.Contains(n.Text, "moved 5 kWh of it") }
	if !slices.ContainsFunc(report.Notes[transform.NoteOverLimit], said) {
		t.Errorf("got %v", report.Notes)
	}
}

func TestTariffColumnsOfZerosDoNotHideTheSingleMeter(t *testing.T) {
	columns := newMeter(data.ImportSingle, quarter, 4, steady(1)).show(100, 120, data.Null()).table()
	for _, tariff := range []data.Meter{data.ImportHigh, data.ImportLow} {
		columns = append(columns, newMeter(tariff, quarter, 4, steady(0)).fallBack(0, 0).table()[1])
	}
	folders := storetest.Project(t, columns)
	mustRun(t, transform.Options{Folders: folders})
	wantNear(t, "the import", total(readOutput(t, folders, "household_24h").Floats(data.ImportTotal.String())), 96, 1e-6)
}
