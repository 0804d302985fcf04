package transform_test

import (
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

func demoOptions(t *testing.T, method transform.Method) transform.Options {
	folders := store.Workspace(t.TempDir())
	storetest.Must(t, synth.Write(t.Context(), folders, synth.Size{Households: 12, Projects: 3, Days: 40, Seed: 1}))
	return transform.Options{Folders: folders, Method: method}
}

func TestAnalogGivesTheSameFilesEveryWay(t *testing.T) {
	options := demoOptions(t, transform.Analog)
	mustRun(t, options)
	want := storetest.Checksums(t, options.Folders.Aggregate, "*.parquet")
	for name, runs := range map[string][]transform.Options{
		"one worker": {{Method: transform.Analog, Workers: 1}},
		"after etd":  {{Method: transform.ETD}, {Method: transform.Analog}},
		"a stage at a time": {
			{Stages: transform.Stages()[:2]},
			{Method: transform.Analog, Stages: transform.Stages()[2:3]},
			{Stages: transform.Stages()[3:]},
		},
	} {
		folders := store.Folders{Mapped: options.Folders.Mapped, Aggregate: t.TempDir()}
		for _, run := range runs {
			run.Folders = folders
			mustRun(t, run)
		}
		if !maps.Equal(storetest.Checksums(t, folders.Aggregate, "*.parquet"), want) {
			t.Errorf("%s: the files differ", name)
		}
		last, err := transform.Options{Folders: folders}.Resolve()
		storetest.Must(t, err)
		if last.Method != transform.Analog || strings.Contains(describeStatus(t, last), "out of date") {
			t.Errorf("%s: method %q, %s", name, last.Method, describeStatus(t, last))
		}
	}
	options.Method = transform.ETD
	const outOfDate = "[out of date out of date out of date out of date out of date out of date] [the method changed]"
	if got := describeStatus(t, options); got != outOfDate {
		t.Error(got)
	}
}

func TestAnalogIsPreviewedAndVerifiedAsItRuns(t *testing.T) {
	storetest.Long(t)
	for _, meters := range [][]data.Meter{nil, {data.Solar, data.ImportLow}} {
		options := demoOptions(t, transform.Analog)
		options.Meters = meters
		preview, err := audit.Open(options)
		storetest.Must(t, err)
		mustRun(t, options)
		stored, err := audit.Open(options)
		storetest.Must(t, err)
		mustVerify(t, options)

		var bits data.Method
		for _, h := range stored.Households {
			for _, m := range slices.DeleteFunc(data.Meters(), data.Meter.IsOptional) {
				names := []string{m.Diff()}
				if meters == nil || slices.Contains(meters, m) {
					names = append(names, m.Columns().ImputeType)
					for _, code := range imputedColumn(t, stored, h.ID, names[1]) {
						if !data.IsNull(code) {
							bits |= data.Method(code)
						}
					}
				}
				for _, name := range names {
					if !slices.EqualFunc(imputedColumn(t, preview, h.ID, name), imputedColumn(t, stored, h.ID, name), isSame) {
						t.Errorf("meters %v: household %d, %s differs", meters, h.ID, name)
					}
				}
			}
		}
		if bits&data.Analog != 1<<40 || meters == nil && bits&data.Spread != 1<<41 {
			t.Errorf("the types are %b", bits)
		}
	}
}

func isSame(a, b float64) bool { return a == b || data.IsNull(a) && data.IsNull(b) }

func imputedColumn(t *testing.T, a *audit.Audit, home int64, name string) []float64 {
	t.Helper()
	view, err := a.View(t.Context(), data.Imputed, home)
	storetest.Must(t, err)
	values, err := view.Series(t.Context(), name)
	storetest.Must(t, err)
	return values
}

func TestAnalogMakesTheMetersAgree(t *testing.T) {
	storetest.Long(t)
	negative := func(method transform.Method) (rows int) {
		options := demoOptions(t, method)
		mustRun(t, options)
		path, _ := options.Folders.TablePath(data.Calculated)
		for _, use := range storetest.Read(t, path).Floats(data.DomesticTotal.String()) {
			if use < -0.005 {
				rows++
			}
		}
		return rows
	}
	etd := negative(transform.ETD)
	analog := negative(transform.Analog)
	if 10*analog > etd {
		t.Errorf("%d rows have negative household use, against %d with the ETD's method", analog, etd)
	}
}

func TestAColumnOfZerosIsNoNeighbour(t *testing.T) {
	const step = 15 * time.Minute
	use := func(row int) float64 { return 1 + float64(row%7)/7 }
	stops := newMeter(data.HeatPump, step, 20, use).show(10*96, 21*96, data.Null()).table()
	neighbour := newMeter(data.HeatPump, step, 20, use).table()
	zeros := newMeter(data.HeatPump, step, 20, steady(0)).table()

	want, _ := runMeters(t, data.HeatPump, stops, neighbour)
	got, _ := runMeters(t, data.HeatPump, stops, neighbour, zeros, zeros)
	if !slices.EqualFunc(got.Filled, want.Filled, isSame) {
		t.Errorf("the home has %v kWh beside the zeros, and %v without them", total(got.Filled), total(want.Filled))
	}
}
