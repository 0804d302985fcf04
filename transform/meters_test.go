package transform_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	quarter     = 15 * time.Minute
	rowsPerHour = 12
	rowsPerDay  = 288
)

func steady(kW float64) func(int) float64 { return func(int) float64 { return kW } }

func wantNear(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v ± %v", what, got, want, tolerance)
	}
}

func total(values []float64) float64 {
	sum, _ := data.Sum(values)
	return sum
}

// bothWays runs a test on a table without Diffs, and on one with the Diffs of its readings.
func bothWays(t *testing.T, m *madeMeter, test func(t *testing.T, filled *impute.Series, report *transform.Report)) {
	for _, m.withDiffs = range []bool{false, true} {
		t.Run(fmt.Sprint("Diffs ", m.withDiffs), func(t *testing.T) {
			filled, report := runMeters(t, m.meter, m.table())
			test(t, filled, report)
		})
	}
}

func TestAnHourIsAnHour(t *testing.T) {
	m := newMeter(data.ImportLow, data.BaseStep, 1, func(row int) float64 {
		if hour := hourOf(row, data.BaseStep); hour > 10 && hour < 11 {
			return 3
		}
		return 0
	})
	for bins, want := range map[data.Bins]string{"": "24 [0 3 0]", data.FloorBins: "25 [0 2.75 0.25]"} {
		folders := storetest.Project(t, m.table())
		mustRun(t, transform.Options{Folders: folders, Bins: bins})
		for _, table := range []data.Table{"household_60min", "project_60min"} {
			hours := readOutput(t, folders, table).Floats(data.ImportTotal.String())
			if got := fmt.Sprint(len(hours), hours[9:12]); got != want {
				t.Errorf("bins %q, %s: got %s, want %s", bins, table, got, want)
			}
		}
		steps := readOutput(t, folders, "household_5min").Floats(data.ImportTotal.String())
		if first := slices.Index(steps, 0.25); bins == "" && (first != 10*rowsPerHour || len(steps) != rowsPerDay) {
			t.Errorf("the first of %d steps with use is %d", len(steps), first)
		}
	}
}

func TestALoneHomeHasNoPVAtNight(t *testing.T) {
	for name, c := range map[string]struct{ days, from, to int }{
		"a week":                 {21, 7*rowsPerDay + 100, 14*rowsPerDay + 30},
		"with a day of history":  {8, rowsPerDay + 2, 8*rowsPerDay - 3},
		"with a night's history": {7, 20, 7*rowsPerDay - 3},
	} {
		m := newMeter(data.Solar, data.BaseStep, c.days, func(row int) float64 { return 3 * sunshine(row, data.BaseStep) })
		filled, _ := runMeters(t, m.meter, m.roundDown(0.001).show(c.from, c.to, data.Null()).table())
		wantNear(t, name+": the total", total(filled.Filled), total(m.truth), 0.001)
		for row, v := range filled.Filled {
			if hour := hourOf(row, data.BaseStep); v != 0 && (hour < 4.5 || hour > 19.5) {
				t.Fatalf("%s: %v at %v", name, v, m.grid.At(row))
			}
		}
	}
}

func TestAMeterReplacedInAnOutageGetsAnEstimate(t *testing.T) {
	for _, days := range []int{5, 30} {
		middle := days / 2 * rowsPerDay
		from := middle - rowsPerDay
		to := middle + 2*rowsPerDay
		m := newMeter(
			data.ImportLow,
			data.BaseStep,
			days,
			func(row int) float64 { return 0.5 + sunshine(row, data.BaseStep) },
		)
		m.fallBack(to, 0).show(from, to, data.Null())
		filled, report := runMeters(t, m.meter, m.table())
		truth := total(m.truth[from : to+1])
		wantNear(t, "the outage's amount", total(filled.Filled[from:to+1]), truth, truth/50)
		wantNear(t, "what the report says was added", report.Added[data.KWh], truth, truth/50)
	}
}

func TestASteadyLoadHasNoPeakHoweverSeldomItsMeterUpdates(t *testing.T) {
	for _, minutes := range []int{10, 15, 20, 30, 60, 120, 360, 1440} {
		period := minutes / 5
		m := newMeter(data.ImportLow, data.BaseStep, 8, steady(0.9)).roundDown(0.001).updateEvery(period, 0)
		bothWays(t, m, func(t *testing.T, filled *impute.Series, report *transform.Report) {
			wantNear(
				t,
				fmt.Sprintf("the peak with updates every %d minutes", minutes),
				rowsPerHour*slices.Max(filled.Filled),
				0.9,
				1e-6,
			)
			wantNear(t, "the total", total(filled.Filled), 0.9*24*8, 0.0011)
			if report.Imputed < int64(m.grid.Len-1) || filled.Methods[500] != data.Spread {
				t.Errorf("%d rows are flagged, as %v", report.Imputed, filled.Methods[500])
			}
		})
	}
}

func TestRowsThatComeSeldomDoNotGetTheNeighboursPeaks(t *testing.T) {
	m := newMeter(data.ImportLow, data.BaseStep, 4, steady(0.9))
	for row := 0; row < m.grid.Len-1; row += rowsPerHour {
		m.show(row+1, row+rowsPerHour, data.Null())
	}
	random := rand.New(rand.NewPCG(1, 1))
	neighbour := newMeter(data.ImportLow, data.BaseStep, 4, func(int) float64 { return random.ExpFloat64() })
	filled, _ := runMeters(t, m.meter, m.table(), neighbour.table())
	wantNear(t, "the peak", rowsPerHour*slices.Max(filled.Filled), 0.9, 1e-6)
}

func TestUpdatesThatAreLateOrHiddenByGaps(t *testing.T) {
	// The updates come at 20 past, and only in the last 20 days.
	const phase = 4
	m := newMeter(
		data.HeatPump,
		data.BaseStep,
		30,
		func(row int) float64 { return 0.12 * float64(1+(row-phase-1+rowsPerHour)/rowsPerHour%9) },
	)
	for row := 10*rowsPerDay + phase; row < m.grid.Len; row++ {
		m.readings[row] = m.readings[row-(row-phase)%rowsPerHour]
	}
	// Gaps between two updates, over one, and over one again.
	for _, gap := range [][2]int{{15*rowsPerDay + 6, 8}, {16*rowsPerDay + 3, 3}, {17*rowsPerDay + 3, 10}} {
		m.show(gap[0], gap[0]+gap[1], data.Null())
	}
	filled, _ := runMeters(t, m.meter, m.table())
	for row := range m.grid.Len - rowsPerHour {
		if math.Abs(filled.Filled[row]-m.truth[row]) > 1e-8 {
			t.Fatalf("row %d is %v, want %v", row, filled.Filled[row], m.truth[row])
		}
	}
	if filled.Methods[5*rowsPerDay] != 0 {
		t.Error("the days before are flagged too")
	}

	random := rand.New(rand.NewPCG(7, 8))
	m = newMeter(data.Solar, data.BaseStep, 20, func(row int) float64 { return 4.8 * sunshine(row, data.BaseStep) })
	next := 0
	shown := 0.0
	for row := range m.grid.Len {
		if row == next {
			shown = m.readings[row]
			next = row + rowsPerHour + pick(random, 0, 0, 0, 0, 1, 1, 3)
		}
		m.readings[row] = shown
	}
	filled, _ = runMeters(t, m.meter, m.table())
	wantNear(t, "the total of late updates", total(filled.Filled), total(m.truth), 1e-6)
	wantNear(t, "their peak", slices.Max(filled.Filled), 0.4, 0.02)
}

func TestWhatAMeterCountedIsKept(t *testing.T) {
	home := func() *madeMeter {
		random := rand.New(rand.NewPCG(2, 3))
		return newMeter(data.HeatPump, quarter, 7, func(int) float64 { return 0.4 + random.Float64()/2 }).roundDown(0.001)
	}
	const (
		from = 300
		to   = 420
		end  = 7*96 + 1
	)
	times := func(factor float64) func(float64) float64 { return func(r float64) float64 { return r * factor } }
	for name, c := range map[string]struct {
		meter *madeMeter
		// within is what the readings themselves do not tell.
		within float64
	}{
		"whole kWh":           {newMeter(data.HeatPump, data.BaseStep, 4, steady(1.22)).roundDown(1), 1},
		"roll-back":           {home().fallBack(from, home().readings[from-82]), 0.1},
		"error value for 30h": {home().show(from, to, 21474836.47), 0.001},
		"to MWh":              {home().change(from, end, times(0.001)), 0.001},
		"to Wh":               {home().change(from, end, times(1000)), 0.001},
		"to whole kWh in MWh": {home().change(from, end, func(r float64) float64 { return math.Round(r) / 1000 }), 0.5},
		"stuck for 30h":       {home().show(from, to, home().readings[from]), 0.001},
	} {
		t.Run(name, func(t *testing.T) {
			bothWays(t, c.meter, func(t *testing.T, filled *impute.Series, report *transform.Report) {
				wantNear(t, "the total", total(filled.Filled), total(c.meter.truth), c.within)
				if peak := slices.Max(filled.Filled); !(peak < 1.5*slices.Max(c.meter.truth)+c.within) {
					t.Errorf("the peak is %v", peak)
				}
				if report.Removed.String() != "" || report.Warnings() == 0 {
					t.Errorf("the report has %d warnings, and %q removed", report.Warnings(), report.Removed)
				}
			})
		})
	}
}

// amountsTable has energy per step as an import stores it: no reading vouches for a blank.
func amountsTable(m *madeMeter, amounts []float64) []store.NamedColumn {
	readings := data.Nulls(len(amounts))
	sum := 0.0
	for row, amount := range amounts {
		if !data.IsNull(amount) {
			sum += amount
			readings[row] = data.Round10(sum)
		}
	}
	return []store.NamedColumn{
		m.table()[0],
		storetest.Floats(m.meter.String(), readings...),
		storetest.Floats(m.meter.Diff(), amounts...),
	}
}

func TestACatchUpAfterBlanksIsCountedOnce(t *testing.T) {
	for _, blanks := range []int{100, 8, 3} {
		random := rand.New(rand.NewPCG(4, 5))
		power := func(int) float64 { return 0.4 + random.Float64()/2 }
		m := newMeter(data.ImportHigh, quarter, 7, power)
		neighbour := newMeter(data.ImportHigh, quarter, 7, power)
		amounts := slices.Clone(m.truth)
		amounts[200+blanks] = total(amounts[200 : 201+blanks])
		data.Fill(amounts[200:200+blanks], data.Null())
		for _, others := range [][][]store.NamedColumn{nil, {neighbour.table()}} {
			filled, _ := runMeters(t, m.meter, append([][]store.NamedColumn{amountsTable(m, amounts)}, others...)...)
			wantNear(t, fmt.Sprintf("the total with %d blanks", blanks), total(filled.Filled), total(m.truth), 1e-6)
			wantNear(t, "the peak", slices.Max(filled.Filled), slices.Max(m.truth), 0.001)
		}
	}
}

func TestSmallNegativeAmountsAreReal(t *testing.T) {
	pv := newMeter(data.Solar, quarter, 4, func(row int) float64 {
		if sun := sunshine(row, quarter); sun > 0 {
			return 3 * sun
		}
		return -0.02
	})
	bothWays(t, pv, func(t *testing.T, filled *impute.Series, report *transform.Report) {
		for row, v := range filled.Filled {
			wantNear(t, "PV", v, max(pv.truth[row], 0), 1e-9)
		}
		if report.Imputed > 0 {
			t.Errorf("%d rows count as imputed", report.Imputed)
		}
	})
	const gjPerKWh = 0.0036
	heat := newMeter(data.HeatDelivered, data.BaseStep, 3, func(row int) float64 {
		if row%rowsPerHour == 11 {
			return -6 * gjPerKWh
		}
		return 5 * gjPerKWh
	})
	bothWays(t, heat, func(t *testing.T, filled *impute.Series, report *transform.Report) {
		wantNear(t, "the heat", total(filled.Filled), 72*(11*5-6)/12.0*gjPerKWh, 1e-6)
		if report.Warnings() > 0 {
			t.Errorf("got %v", report.Notes)
		}
	})
}

func TestWhatIsRemovedShowsInKWh(t *testing.T) {
	m := newMeter(data.ImportLow, data.BaseStep, 5, steady(0.6))
	m.change(700, m.grid.Len, func(r float64) float64 { return r + 400 })
	options := transform.Options{Folders: storetest.Project(t, m.table())}
	var names []string
	var chunks []*store.Chunk
	for _, column := range m.table() {
		names = append(names, column.Name)
		chunks = append(chunks, store.Encode(column.Column))
	}
	notes := store.Notes{Removed: map[data.Meter]float64{data.ImportLow: 7}}
	storetest.Must(t, store.WriteChunks(options.Folders.HouseholdPath(1), names, chunks, notes))
	reasons := func() string {
		a, err := audit.Open(options)
		storetest.Must(t, err)
		summary, err := a.Summary(t.Context(), audit.Cohort{Where: "removed > 406.9 && removed < 407.1"})
		storetest.Must(t, err)
		return fmt.Sprint(summary.Homes.Rows)
	}
	previewed := reasons()
	summary := strings.Join(mustRun(t, options).Summary(), "\n")
	for _, text := range []string{previewed, reasons(), summary} {
		if !strings.Contains(text, "400 kWh") || !strings.Contains(text, "the import left out 7 kWh") {
			t.Errorf("got %s", text)
		}
	}
}

func TestARunAsksWhatItCannotTell(t *testing.T) {
	school := newMeter(data.ImportLow, data.BaseStep, 2, steady(70))
	options := transform.Options{Folders: storetest.Project(t, school.table())}
	_, err := transform.Run(t.Context(), options)
	wantError(t, err, "household 1", data.ImportLow.String(), "--limit", "exclude 1")
	options.Limits = data.Limits{data.ImportLow: 6}
	mustRun(t, options)
	wantNear(
		t,
		"the total",
		total(readOutput(t, options.Folders, data.Imputed).Floats(data.ImportLow.Diff())),
		70*48,
		1e-6,
	)

	net := newMeter(data.ImportLow, data.BaseStep, 2, func(row int) float64 { return 0.9 - sunshine(row, data.BaseStep) })
	_, err = transform.Run(t.Context(), transform.Options{Folders: storetest.Project(t, net.table())})
	wantError(t, err, "household 1", "both directions")
}

func TestSingleTariffMetersCountOnce(t *testing.T) {
	const (
		days = 4
		half = 2 * rowsPerDay
	)
	kW := map[data.Meter]float64{
		data.ImportHigh: 0.6, data.ImportLow: 0.6, data.ExportHigh: 0.12, data.ExportLow: 0.12,
		data.ImportSingle: 1.2, data.ExportSingle: 0.24, data.Solar: 0.36,
	}
	table := func(hide func(*madeMeter), meters ...data.Meter) []store.NamedColumn {
		columns := newMeter(data.Solar, data.BaseStep, days, steady(kW[data.Solar])).table()
		for _, meter := range meters {
			m := newMeter(meter, data.BaseStep, days, steady(kW[meter]))
			hide(m)
			columns = append(columns, m.table()[1])
		}
		return columns
	}
	gap := func(m *madeMeter) { m.show(300, 330, data.Null()) }
	newMeterHalfway := func(m *madeMeter) {
		if m.meter.IsSingleTariff() {
			m.show(0, half, data.Null())
		} else {
			m.show(half+1, m.grid.Len, data.Null())
		}
	}
	pairs := []data.Meter{data.ImportHigh, data.ImportLow, data.ExportHigh, data.ExportLow}
	singles := []data.Meter{data.ImportSingle, data.ExportSingle}
	both := slices.Concat(pairs, singles)
	for _, stages := range [][][]transform.Stage{{nil}, {transform.Stages()[:3], transform.Stages()[3:]}} {
		folders := storetest.Project(t, table(gap, pairs...), table(gap, singles...), table(gap, both...),
			table(newMeterHalfway, both...), table(gap, data.ImportHigh, data.ImportSingle, data.ExportSingle))
		for _, some := range stages {
			mustRun(t, transform.Options{Folders: folders, Stages: some})
		}
		daily := readOutput(t, folders, "household_24h")
		for column, want := range map[data.Derived]float64{data.ImportTotal: 28.8, data.SelfConsumption: 2.88} {
			for row, got := range daily.Floats(column.String()) {
				wantNear(t, fmt.Sprintf("%v of home %d", column, row/days+1), got, want, 1e-6)
			}
		}
		wantNear(t, "the single register", daily.Floats(data.ImportSingle.Diff())[days], 28.8, 1e-6)
	}
}

func TestTheAverageHasWhatTheMeterCounted(t *testing.T) {
	changes := newMeter(data.ImportLow, quarter, 4, steady(1))
	changes.change(200, changes.grid.Len, func(r float64) float64 { return r / 1000 }).show(199, 202, data.Null())
	changes.withDiffs = true
	slow := newMeter(data.ImportLow, quarter, 4, steady(1)).updateEvery(4, 0)
	slow.withDiffs = true
	filled, _ := runMeters(t, data.ImportLow, changes.table(), slow.table())
	for _, average := range filled.Average[1:] {
		wantNear(t, "the average", average, 0.25, 1e-6)
	}
}
