package transform_test

import (
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// correctedHome is 12 days of two meters, at a quarter of an hour.
type correctedHome struct {
	high, low *madeMeter
	options   transform.Options
}

func newCorrectedHome(random *rand.Rand) *correctedHome {
	const step = 15 * time.Minute
	load := func(int) float64 { return 0.004 * float64(50+random.IntN(400)) }
	h := &correctedHome{high: newMeter(data.ImportHigh, step, 12, load), low: newMeter(data.ImportLow, step, 12, load)}
	h.low.change(0, h.low.grid.Len, func(r float64) float64 { return r + 777 })
	h.high.withDiffs = random.IntN(2) == 0
	h.low.withDiffs = h.high.withDiffs
	return h
}

func (h *correctedHome) run(t *testing.T, method transform.Method, lines string) *audit.Audit {
	t.Log(lines)
	folders := storetest.Project(t, append(h.high.table(), h.low.table()[1:]...))
	storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte(lines), 0o666))
	h.options = transform.Options{Folders: folders, Method: method}
	mustRun(t, h.options)
	mustVerify(t, h.options)
	a, err := audit.Open(h.options)
	storetest.Must(t, err)
	return a
}

func (h *correctedHome) stamps(from, to int) string {
	return fmt.Sprintf("from %v to %v", h.high.grid.At(from), h.high.grid.At(to-1))
}

func wantRows(t *testing.T, what string, got, want []float64) {
	t.Helper()
	if !slices.EqualFunc(got, want, func(a, b float64) bool { return isSame(a, b) || math.Abs(a-b) < 1e-6 }) {
		t.Errorf("%s: got %.3f, want %.3f", what, got[:min(len(got), 20)], want[:min(len(want), 20)])
	}
}

func TestCorrectionsBringTheTruthBack(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 16))
		method := pick(random, transform.Analog, transform.ETD)
		from := 100 + random.IntN(300)
		to := from + 50 + random.IntN(400)
		filled := func(a *audit.Audit, m data.Meter) []float64 { return imputedColumn(t, a, 1, m.Diff()) }

		h := newCorrectedHome(random)
		start := h.high.readings[from-1]
		extra := 2 * (h.high.readings[to-1] - start)
		h.high.change(from, to, func(r float64) float64 { return start + 3*(r-start) })
		h.high.change(to, math.MaxInt, func(r float64) float64 { return r + extra })
		a := h.run(t, method, "scale 1 import-high by 0.333333333333 "+h.stamps(from, to))
		wantRows(t, "scaled", filled(a, data.ImportHigh), h.high.truth)
		types := imputedColumn(t, a, 1, data.ImportHigh.Columns().ImputeType)
		if types[from] != float64(data.Corrected) || !data.IsNull(types[from-1]) || !data.IsNull(types[to]) {
			t.Errorf("the types around the start and after the end are %v and %v", types[from-1:from+1], types[to])
		}

		// The two columns change places, so that their readings jump.
		h = newCorrectedHome(random)
		was := slices.Clone(h.high.readings)
		copy(h.high.readings[from:to], h.low.readings[from:to])
		copy(h.low.readings[from:to], was[from:to])
		a = h.run(t, method, "swap 1 tariffs "+h.stamps(from, to))
		wantRows(t, "swapped high", filled(a, data.ImportHigh), h.high.truth)
		wantRows(t, "swapped low", filled(a, data.ImportLow), h.low.truth)

		h = newCorrectedHome(random)
		a = h.run(t, method, "shift 1 by -1h\nleave-out 1 import-low "+h.stamps(from, to))
		view, err := a.View(t.Context(), data.Imputed, 1)
		storetest.Must(t, err)
		if view.Grid.Start != h.high.grid.Start.Add(-time.Hour) {
			t.Errorf("the shifted home starts at %v", view.Grid.Start)
		}
		data.Fill(h.low.truth[from:to], data.Null())
		wantRows(t, "shifted", filled(a, data.ImportHigh), h.high.truth)
		wantRows(t, "left out", filled(a, data.ImportLow), h.low.truth)
	}
}

func TestABlankedStretchIsEstimatedAndATrustedOneStays(t *testing.T) {
	const (
		from = 400
		to   = 600
	)
	h := newCorrectedHome(rand.New(rand.NewPCG(1, 16)))
	lost := h.high.readings[to-1] - h.high.readings[from-1]
	h.high.show(from, to, h.high.readings[from-1]).change(to, math.MaxInt, func(r float64) float64 { return r - lost })
	a := h.run(t, transform.Analog, "blank 1 import "+h.stamps(from, to))
	got := imputedColumn(t, a, 1, data.ImportHigh.Diff())
	both := total(got[from:to]) + total(imputedColumn(t, a, 1, data.ImportLow.Diff())[from:to])
	truth := total(h.high.truth[from:to]) + total(h.low.truth[from:to])
	wantNear(t, "the blanked stretch", both, truth, 0.1*truth)
	wantRows(t, "after it", got[to:], h.high.truth[to:])

	h = newCorrectedHome(rand.New(rand.NewPCG(1, 16)))
	h.high.change(from, math.MaxInt, func(r float64) float64 { return r + 40 })
	got = imputedColumn(t, h.run(t, transform.Analog, "trust 1 import "+h.stamps(from, from+1)), 1, data.ImportHigh.Diff())
	wantNear(t, "the trusted spike", got[from], h.high.truth[from]+40, 1e-6)
}

// Random corrections must give the same files in one run, a stage at a time, and in a preview.
func TestCorrectionsAgreeOnEveryRoute(t *testing.T) {
	for seed := range uint64(seeds(12)) {
		random := rand.New(rand.NewPCG(seed, 17))
		h := newCorrectedHome(random)
		h.high.show(300, 320+random.IntN(100), data.Null())
		lines := ""
		for range 1 + random.IntN(4) {
			from := 1 + random.IntN(900)
			period := h.stamps(from, from+1+random.IntN(200))
			lines += pick(random,
				"blank 1 import "+period, "leave-out 1 "+period, "leave-out 1 import-low "+period, "trust 1 "+period,
				"swap 1 tariffs "+period, "swap 1 directions "+period, "scale 1 import-low by 2 "+period,
				"shift 1 by 1h "+period, "shift 1 import-high by -2h", "shift 1 local Europe/Amsterdam",
				fmt.Sprint("replaced 1 import at ", h.high.grid.At(from)),
			) + "\n"
		}
		a := h.run(t, pick(random, transform.Analog, transform.ETD), lines)
		whole := outputs(t, h.options.Folders)

		h.options.Folders.Aggregate += "-stages"
		previewed, err := audit.Open(h.options)
		storetest.Must(t, err)
		for _, m := range []data.Meter{data.ImportHigh, data.ImportLow} {
			wantRows(t, "previewed", imputedColumn(t, previewed, 1, m.Diff()), imputedColumn(t, a, 1, m.Diff()))
		}
		for _, stage := range transform.Stages() {
			h.options.Stages = []transform.Stage{stage}
			mustRun(t, h.options)
		}
		if !maps.Equal(outputs(t, h.options.Folders), whole) {
			t.Errorf("seed %d: a stage at a time gives other files", seed)
		}
	}
}
