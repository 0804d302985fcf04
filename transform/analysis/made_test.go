package analysis_test

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/analysis"
)

var newYear = time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC)

// at is a moment in the made homes' year.
func at(day int, hour float64) time.Time {
	return newYear.AddDate(0, 0, day).Add(time.Duration(hour * float64(time.Hour)))
}

// power is a meter's rise per hour, in the step that starts at a moment.
type power func(time.Time) float64

func steady(perHour float64) power { return func(time.Time) float64 { return perHour } }

// peaking is 0.5 kW, but for one quarter of an hour.
func peaking(kW float64, when time.Time) power {
	return func(t time.Time) float64 {
		if t.Equal(when) {
			return kW
		}
		return 0.5
	}
}

// outdoors runs from 0 °C in January to 22 °C in July, and is the same all day.
func outdoors(t time.Time) float64 {
	return math.Round(110-110*math.Cos(2*math.Pi*float64(t.YearDay()-15)/365)) / 10
}

type meters map[data.Meter]power

// made is a home whose truth the test knows. By default it is in project 1, with steps of 15 minutes.
type made struct {
	project  int
	step     time.Duration
	from, to int // days
	meters   meters
	// spoil changes a reading as it is delivered.
	spoil func(m data.Meter, at time.Time, reading float64) float64
}

func (h made) columns() []store.NamedColumn {
	step := cmp.Or(h.step, 15*time.Minute)
	var moments []time.Time
	var minutes []int
	for t := at(h.from, 0); !t.After(at(h.to, 0)); t = t.Add(step) {
		moments = append(moments, t)
		minutes = append(minutes, int(t.Sub(storetest.Start.Time())/time.Minute))
	}
	columns := []store.NamedColumn{storetest.Minutes(minutes...)}
	for m, rate := range h.meters {
		var readings []float64
		total := 1000.0
		for _, t := range moments {
			reading := total
			if h.spoil != nil {
				reading = h.spoil(m, t, total)
			}
			readings = append(readings, reading)
			total += rate(t) * step.Hours()
		}
		columns = append(columns, storetest.Floats(m.String(), readings...))
	}
	return columns
}

// blank takes a home's readings away between two moments.
func blank(from, to time.Time) func(data.Meter, time.Time, float64) float64 {
	return func(_ data.Meter, t time.Time, reading float64) float64 {
		if t.After(from) && t.Before(to) {
			return data.Null()
		}
		return reading
	}
}

// build writes homes of 100 m² with 4 kWp, numbered from 1, and the weather of their year.
func build(t *testing.T, homes ...made) store.Folders {
	t.Helper()
	folders := store.Workspace(t.TempDir())
	var ids, projects []float64
	for i, h := range homes {
		ids = append(ids, float64(i+1))
		projects = append(projects, float64(cmp.Or(h.project, 1)))
		storetest.Write(t, folders.HouseholdPath(int64(i+1)), h.columns()...)
	}
	all := func(name string, v float64) store.NamedColumn {
		return storetest.Floats(name, slices.Repeat([]float64{v}, len(homes))...)
	}
	storetest.Write(t, folders.IndexPath(), storetest.Floats(data.HouseholdID, ids...),
		storetest.Floats(data.ProjectID, projects...),
		all(data.Include, 1), all(data.FloorArea, 100), all(data.SolarPanels, 10), all(data.PanelPower, 400),
		storetest.Texts("Weerstation", slices.Repeat([]string{"De Bilt"}, len(homes))...))
	weather := []byte("# STN,YYYYMMDD,HH,T\n")
	for hour := newYear; hour.Year() == newYear.Year(); hour = hour.Add(time.Hour) {
		weather = fmt.Appendf(weather, "260,%s,%d,%.0f\n", hour.Format("20060102"), hour.Hour()+1, 10*outdoors(hour))
	}
	storetest.Must(t, os.MkdirAll(folders.Weather, 0o777))
	storetest.Must(t, os.WriteFile(filepath.Join(folders.Weather, "260.txt"), weather, 0o666))
	return folders
}

func fact(t *testing.T, r *analysis.Result, name string) float64 {
	t.Helper()
	value, found := r.Facts[name]
	if !found {
		t.Fatalf("%s has no fact %s among %v", r.Analysis, name, r.Facts)
	}
	return value
}

func wantFacts(t *testing.T, r *analysis.Result, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if got := fact(t, r, name); !agrees(got, value) {
			t.Errorf("%s: %s is %v, want %v; %s; %q", r.Analysis, name, got, value, r.RestsOn, r.Notes)
		}
	}
}
