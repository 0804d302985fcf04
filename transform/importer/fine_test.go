package importer_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
)

const inWatts = "values: power, input_units: W"

// steadily writes some rows with one value.
func (d *desk) steadily(name string, from, spacing time.Duration, rows int, value float64) string {
	return d.series(name, "t,v", monday.Add(from), spacing, rows, func(int, time.Time) any { return value })
}

// fineEnergy adds up household 1's fine rates, and the time that they last.
func (d *desk) fineEnergy(wantKWh float64, wantTime time.Duration) {
	d.Helper()
	table := storetest.Read(d, d.folders.FinePath(1))
	seconds := table.Floats(data.ImportHigh.Seconds())
	kWh := 0.0
	for row, kW := range table.Floats(data.ImportHigh.Rate()) {
		kWh += kW * seconds[row] / 3600
	}
	if !near(kWh, wantKWh) || !near(sum(seconds), wantTime.Seconds()) {
		d.Errorf("the fine table has %v kWh in %v s, want %v in %v", kWh, sum(seconds), wantKWh, wantTime)
	}
}

// fineMeans checks household 1's total import in some steps.
func (d *desk) fineMeans(from, step time.Duration, want ...float64) {
	d.Helper()
	opened, err := query.Open(d.folders, "")
	storetest.Must(d, err)
	selection, found, err := opened.SelectFine(1, data.ImportTotal.String())
	storetest.Must(d, err)
	got, err := selection.Means(data.Grid{Start: data.StampOf(monday.Add(from)), Step: step, Len: len(want)})
	if !found || err != nil || !slices.EqualFunc(got, want, near) {
		d.Errorf("the means are %v, want %v: %v", got, want, err)
	}
}

func TestFineReadingsAreKeptAsTheyAre(t *testing.T) {
	// 3.6 kW is 10 Wh in 10 s.
	reading := func(_ int, at time.Time) any { return milli(100 + at.Sub(monday).Seconds()/1000) }
	const day = 8640
	whole := newDesk(t, oneMeter("", ""))
	whole.imports(whole.series("a.csv", "t,v", monday, 10*time.Second, 3*day, reading), "in the table fine")
	got := storetest.Read(t, whole.folders.FinePath(1)).Floats(high)
	if len(got) != 3*day || got[1] != 100.01 || got[day] != 186.4 {
		t.Fatalf("%d rows, which start with %v", len(got), got[:3])
	}
	whole.fineMeans(data.Day-time.Second, time.Second, 3.6, 3.6, 3.6)
	want, err := os.ReadFile(whole.folders.FinePath(1))
	storetest.Must(t, err)

	d := newDesk(t, oneMeter("", ""))
	d.imports(d.series("b.csv", "t,v", monday.Add(36*time.Hour), 10*time.Second, 3*day/2, reading))
	d.imports(d.series("a.csv", "t,v", monday, 10*time.Second, 2*day, reading))
	d.imports("a.csv", "nothing has changed")
	if inParts, _ := os.ReadFile(d.folders.FinePath(1)); !slices.Equal(inParts, want) {
		t.Error("two deliveries that overlap give another file than one")
	}
}

func TestStepsOfFiveMinutesAreNotFine(t *testing.T) {
	d := newDesk(t, oneMeter("", inWatts))
	d.imports(d.steadily("a.csv", 0, data.BaseStep, 100, 500))
	if _, err := os.Stat(d.folders.FinePath(1)); err == nil {
		t.Error("there is a fine table")
	}
}

func TestFinePowerOnChangeHoldsPastMidnight(t *testing.T) {
	d := newDesk(t, oneMeter("", inWatts))
	d.imports(d.write("a.csv", "t,v\n"+strings.Join([]string{
		"2024-06-03 23:50:00,100", "2024-06-03 23:50:07,2000", "2024-06-03 23:53:00,100", "2024-06-03 23:53:31,400",
		"2024-06-03 23:59:00,1000", "2024-06-04 00:01:00,0", "2024-06-04 00:09:13,50", "2024-06-04 00:10:00,0",
	}, "\n")))
	const wattSeconds = 7*100 + 173*2000 + 31*100 + 329*400 + 120*1000 + 47*50
	d.fineEnergy(wattSeconds/3.6e6, 20*time.Minute)
	d.fineMeans(23*time.Hour+50*time.Minute+6*time.Second, time.Second, 0.1, 2)
	d.fineMeans(data.Day-time.Minute, time.Minute, 1, 1, 0)
}

func TestFineOverlapsFollowThePolicy(t *testing.T) {
	for _, c := range []struct {
		policy  importer.Policy
		spacing time.Duration
		watts   float64
		kWh     float64
	}{
		{importer.Keep, time.Minute, 3000, 2 + 3},
		{importer.Keep, 10 * time.Second, 3000, 2 + 3},
		{importer.Replace, time.Minute, 3000, 1 + 6},
		{importer.Replace, 10 * time.Second, 3000, 1 + 6},
		{importer.Replace, 150 * time.Second, 3000, 1 + 6},
		{"", 10 * time.Second, 1000, 3},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			d := newDesk(t, oneMeter("marks: start", inWatts))
			d.imports(d.steadily("a.csv", 23*time.Hour, time.Minute, 120, 1000))
			d.onConflict = c.policy
			d.imports(d.steadily("b.csv", 24*time.Hour, c.spacing, int(2*time.Hour/c.spacing), c.watts))
			d.fineEnergy(c.kWh, 3*time.Hour)
			d.totals(highDiff, c.kWh)
		})
	}
}

func TestARefusedDeliveryLeavesTheFineTable(t *testing.T) {
	d := newDesk(t, oneMeter("marks: start", inWatts))
	d.imports(d.steadily("a.csv", 0, time.Minute, 120, 1000))
	d.refuses(d.steadily("b.csv", time.Hour, time.Minute, 120, 3000), "differs from what was imported")
	d.fineEnergy(2, 2*time.Hour)
}

func TestFineRatesOfReadings(t *testing.T) {
	d := newDesk(t, oneMeter("", ""))
	readings := []float64{5, 5, 5.001, 5.001, 5.011, 0, 5.031, 5.041}
	d.imports(d.series("a.csv", "t,v", monday, 10*time.Second, 100, func(row int, _ time.Time) any {
		return readings[min(row, len(readings)-1)]
	}))
	// A single Wh is spread over the rest before it, and an error value tells nothing.
	d.fineMeans(0, 10*time.Second, 0.18, 0.18, 0, 3.6, data.Null(), data.Null(), 3.6, 0)
}

func TestAnotherProgramsFineTableIsNotReplaced(t *testing.T) {
	d := newDesk(t, oneMeter("", inWatts))
	d.imports(d.steadily("a.csv", 0, time.Minute, 120, 1000))
	storetest.Write(t, d.folders.FinePath(1), storetest.Minutes(1, 2), storetest.Floats("x", 1, 2))
	d.refuses(d.steadily("b.csv", 3*time.Hour, time.Minute, 120, 1000), "etd did not write it")
}

func TestUndoTakesFineDataBack(t *testing.T) {
	d := newDesk(t, oneMeter("marks: start", inWatts))
	d.imports(d.steadily("a.csv", 0, time.Minute, 120, 1000))
	d.answers = map[string]string{importer.OnConflictFlag: "1=replace"}
	d.imports(d.steadily("b.csv", time.Hour, time.Minute, 120, 3000))
	d.fineEnergy(7, 3*time.Hour)
	d.undo()
	d.fineEnergy(2, 2*time.Hour)
}

func TestADeliveryThatOnlyAddsFineDataIsStored(t *testing.T) {
	d := newDesk(t, oneMeter("marks: start", inWatts))
	d.imports(d.steadily("a.csv", 0, data.BaseStep, 24, 1000))
	d.imports(d.steadily("b.csv", 0, time.Minute, 120, 1000), "extended 1 household")
	d.fineEnergy(2, 2*time.Hour)
}
