package transform_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"sync/atomic"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/readback"
)

// madeMeter is a meter whose truth is known, with the readings that its logger gives.
type madeMeter struct {
	meter           data.Meter
	grid            data.Grid
	truth, readings []float64
	withDiffs       bool
}

// newMeter counts a power, in kW by the row, exactly.
func newMeter(m data.Meter, step time.Duration, days int, power func(row int) float64) *madeMeter {
	made := &madeMeter{meter: m, grid: data.Grid{Start: storetest.Start, Step: step, Len: days*int(data.Day/step) + 1}}
	total := 5000.0
	for row := range made.grid.Len {
		amount := 0.0
		if row > 0 {
			amount = power(row) * step.Hours()
		}
		total += amount
		made.truth = append(made.truth, amount)
		made.readings = append(made.readings, total)
	}
	return made
}

func (m *madeMeter) roundDown(unit float64) *madeMeter {
	for row, r := range m.readings {
		m.readings[row] = data.Round10(math.Floor(r/unit+1e-7) * unit)
	}
	return m
}

// updateEvery holds each reading until the next update.
func (m *madeMeter) updateEvery(rows, phase int) *madeMeter {
	for row := 1; row < len(m.readings); row++ {
		if row%rows != phase {
			m.readings[row] = m.readings[row-1]
		}
	}
	return m
}

// change applies to the readings from one row up to another.
func (m *madeMeter) change(from, to int, change func(reading float64) float64) *madeMeter {
	for row := from; row < min(to, len(m.readings)); row++ {
		m.readings[row] = data.Round10(change(m.readings[row]))
	}
	return m
}

func (m *madeMeter) show(from, to int, value float64) *madeMeter {
	return m.change(from, to, func(float64) float64 { return value })
}

// fallBack has the counter go on from a value.
func (m *madeMeter) fallBack(row int, to float64) *madeMeter {
	by := m.readings[row] - to
	return m.change(row, len(m.readings), func(r float64) float64 { return r - by })
}

func (m *madeMeter) table() []store.NamedColumn {
	columns := []store.NamedColumn{
		{Name: data.ReadingDate, Column: store.Ints(store.Time, m.grid.Stamps())},
		storetest.Floats(m.meter.String(), m.readings...),
	}
	if !m.withDiffs {
		return columns
	}
	diffs := make([]float64, len(m.readings))
	for row := 1; row < len(diffs); row++ {
		diffs[row] = data.Round10(m.readings[row] - m.readings[row-1])
	}
	return append(columns, storetest.Floats(m.meter.Diff(), diffs...))
}

// runMeters runs a project of some homes, and returns a meter of the first as the outputs have it.
func runMeters(t *testing.T, meter data.Meter, tables ...[]store.NamedColumn) (*impute.Series, *transform.Report) {
	t.Helper()
	options := transform.Options{Folders: storetest.Project(t, tables...), Stages: transform.Stages()[:3]}
	report := mustRun(t, options)
	mustVerify(t, options)

	path, _ := options.Folders.TablePath(data.Imputed)
	homes, err := store.Folders{}.OpenOutput(path)
	storetest.Must(t, err)
	table, err := homes[0].OpenGrid(0)
	storetest.Must(t, err)
	defer table.Close()
	filled, err := readback.Series(table, meter, nil)
	storetest.Must(t, err)
	return filled, report
}

func mustVerify(t *testing.T, options transform.Options) {
	t.Helper()
	if _, _, problems, err := audit.Verify(t.Context(), options); err != nil || len(problems) > 0 {
		t.Error(err, problems)
	}
}

// hourOf is the time of day in the middle of a row.
func hourOf(row int, step time.Duration) float64 {
	return math.Mod((float64(row)-0.5)*step.Hours(), 24)
}

func sunshine(row int, step time.Duration) float64 {
	return max(math.Sin((hourOf(row, step)-5)/14*math.Pi), 0)
}

// randomLoad returns a meter and its power.
func randomLoad(random *rand.Rand, kind int, step time.Duration) (data.Meter, func(row int) float64) {
	size := 0.6 + random.Float64()
	switch kind {
	case 0:
		return data.ImportLow, func(int) float64 { return 0.9 * size }
	case 1:
		return data.ImportHigh, func(row int) float64 {
			evening := math.Exp(-math.Pow(hourOf(row, step)-18, 2) / 4)
			return size * (0.2 + evening) * (0.4 + 1.2*random.Float64())
		}
	case 2:
		running := false
		return data.HeatPump, func(int) float64 {
			if random.Float64() < min(step.Hours()/2, 0.3) {
				running = !running
			}
			if running {
				return 1.7 * size
			}
			return 0
		}
	}
	cloud := 1.0
	return data.Solar, func(row int) float64 {
		cloud = min(max(cloud+0.1*random.NormFloat64(), 0.3), 1)
		return 3.3 * size * cloud * sunshine(row, step)
	}
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }

// troubledMeter has a random way of counting, and random faults.
type troubledMeter struct {
	*madeMeter
	unit   float64
	period int // in rows
	// falls counts the times that a step's amount was lost with the count.
	falls int
	story string
}

func newTroubledMeter(random *rand.Rand, kind, days int, step time.Duration) *troubledMeter {
	meter, power := randomLoad(random, kind, step)
	m := &troubledMeter{madeMeter: newMeter(meter, step, days, power)}
	m.unit = pick(random, 0.001, 0.001, 0.01, 0.1, 1)
	every := pick(random, step, step, 10*time.Minute, 15*time.Minute, 30*time.Minute, time.Hour, 2*time.Hour)
	m.period = max(int(every/step), 1)
	m.roundDown(m.unit).updateEvery(m.period, random.IntN(m.period))
	m.withDiffs = random.IntN(2) == 0
	m.story = fmt.Sprintf(
		"%s, %d days of %v, unit %v, period %d, Diffs %v",
		meter.Label(),
		days,
		step,
		m.unit,
		m.period,
		m.withDiffs,
	)

	// Each fault has two days to itself, after one clean day.
	day := int(data.Day / step)
	n := m.grid.Len
	var hidden [][2]int
	for from := day; from+3*day < n; from += 2 * day {
		at := from + random.IntN(day/2)
		rows := 1 + int(math.Pow(float64(day)*1.3, random.Float64()))
		fault := pick(random, "none", "gap", "gap", "reset", "roll-back", "error value")
		switch fault {
		case "gap":
			hidden = append(hidden, [2]int{at, at + rows})
		case "reset":
			m.fallBack(at, 0)
			m.falls++
		case "roll-back":
			m.fallBack(at, m.readings[at-day/2])
			m.falls++
		case "error value":
			m.show(at, at+rows, pick(random, 0, -1, 21474836.47, 999999))
		}
		m.story += fmt.Sprintf("; %s at %d+%d", fault, at, rows)
	}
	for _, rows := range hidden {
		m.show(rows[0], rows[1], data.Null())
	}
	return m
}

func TestGeneratedMetersKeepTheirEnergyAndMakeNoPeak(t *testing.T) {
	for seed := range seeds(240) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 14))
			kind := seed % 4
			days := 4 + random.IntN(12)
			step := pick(random, data.BaseStep, data.BaseStep, 15*time.Minute, time.Hour)
			m := newTroubledMeter(random, kind, days, step)
			tables := [][]store.NamedColumn{m.table()}
			for range pick(random, 0, 0, 1, 3) {
				_, power := randomLoad(random, pick(random, kind, kind|1), step)
				if kind == 2 {
					_, power = randomLoad(random, kind, step)
				}
				tables = append(tables, newMeter(m.meter, step, days, power).roundDown(0.001).table())
			}
			filled, _ := runMeters(t, m.meter, tables...)
			m.check(t, filled.Filled, len(tables)-1)
		})
	}
}

func (m *troubledMeter) check(t *testing.T, filled []float64, neighbours int) {
	story := fmt.Sprintf("%s; %d neighbours", m.story, neighbours)
	truth, _ := data.Sum(m.truth)
	total, values := data.Sum(filled)
	truePeak := slices.Max(m.truth)
	// The meter itself does not tell what came after its last update, or after the last one before a fall.
	untold := float64(1+m.falls) * (m.unit + float64(m.period)*truePeak)
	if math.Abs(total-truth) > untold || values < len(filled) {
		t.Errorf("%s: the total is %.3f in %d of %d rows, want %.3f ± %.3f", story, total, values, len(filled), truth, untold)
	}
	if _, peak := data.Extremes(filled); peak > truePeak+m.unit+1e-6 {
		t.Errorf("%s: the peak is %.4f in row %d, and the true one %.4f", story, peak, slices.Index(filled, peak), truePeak)
	}
	// An update can come up to its period after sunset.
	margin := float64(m.period)*m.grid.Step.Hours() + 1
	for row, v := range filled {
		hour := hourOf(row, m.grid.Step)
		if m.meter == data.Solar && v > 0 && (hour < 5-margin || hour > 19+margin) {
			t.Fatalf("%s: %.4f at %v, in row %d", story, v, m.grid.At(row), row)
		}
	}
}

// wreck gives a meter faults on top of each other, of which no truth can be told.
func wreck(random *rand.Rand, m *madeMeter) {
	n := m.grid.Len
	m.roundDown(pick(random, 0.001, 0.001, 0.1, 1))
	if period := pick(random, 1, 1, 2, 3, 12); period > 1 {
		m.updateEvery(period, random.IntN(period))
	}
	for range random.IntN(9) {
		at := random.IntN(n)
		to := at + 1 + int(math.Pow(float64(n)/2, random.Float64()))
		by := pick(random, -0.002, -2, 2, 40, 900)
		factor := pick(random, 0.001, 1000)
		switch random.IntN(6) {
		case 0:
			m.show(at, to, pick(random, 0, -1, 999999, m.readings[at]))
		case 1:
			m.change(at, pick(random, to, n), func(r float64) float64 { return r + by })
		case 2:
			m.change(at, pick(random, to, n), func(r float64) float64 { return r * factor })
		case 3:
			m.fallBack(at, pick(random, 0, m.readings[at/2]))
		default:
			m.show(at, to, data.Null())
		}
	}
}

func TestWreckedHomesKeepTheInvariantsOrStopTheRun(t *testing.T) {
	var verified atomic.Int64
	t.Cleanup(func() {
		if verified.Load() < int64(seeds(40)/4) {
			t.Errorf("only %d runs went through", verified.Load())
		}
	})
	for seed := range seeds(40) {
		t.Run(strconv.Itoa(seed), func(t *testing.T) {
			t.Parallel()
			random := rand.New(rand.NewPCG(uint64(seed), 15))
			step := pick(random, data.BaseStep, 15*time.Minute, time.Hour)
			days := 1 + random.IntN(10)
			tables := make([][]store.NamedColumn, 1+random.IntN(2))
			for i := range tables {
				withDiffs := random.IntN(2) == 0
				for kind := range 4 {
					meter, power := randomLoad(random, kind, step)
					m := newMeter(meter, step, days, power)
					m.withDiffs = withDiffs
					wreck(random, m)
					tables[i] = append(tables[i], m.table()[min(kind, 1):]...)
				}
			}
			options := transform.Options{Folders: storetest.Project(t, tables...), Stages: transform.Stages()[:3]}
			if _, err := transform.Run(t.Context(), options); err != nil {
				wantError(t, err, "or leave the home out")
				return
			}
			mustVerify(t, options)
			verified.Add(1)
		})
	}
}

// seeds is a test's usual number of them, unless ETD_SEEDS asks for another.
func seeds(usual int) int {
	if n, err := strconv.Atoi(os.Getenv("ETD_SEEDS")); err == nil {
		return n
	}
	if testing.Short() {
		return usual / 10
	}
	return usual
}
