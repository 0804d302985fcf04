package importer_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
)

// street writes the rows of several homes on one day. Each is an id, and then times of day with their values.
func (d *desk) street(name string, homes ...string) string {
	text := "id,t,v\n"
	for _, home := range homes {
		fields := strings.Fields(home)
		for _, row := range fields[1:] {
			text += fields[0] + ",2023-07-01 " + strings.Replace(row, "=", ",", 1) + "\n"
		}
	}
	return d.write(name, text)
}

func (d *desk) wantChanges(report *importer.Report, want ...string) {
	d.Helper()
	var got []string
	for _, c := range report.Changes {
		text := fmt.Sprintln(c.Name, c.Kind, c.Settlement, c.From[11:], c.To[11:], c.Values, c.Amount)
		got = append(got, strings.Join(strings.Fields(text), " "))
	}
	if !slices.Equal(got, want) {
		d.Errorf("the changes are\n%s\nwant\n%s", strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// twoDeliveries imports the first, and returns the second: Jansen is revised, Bos backfilled and Smit absent.
func twoDeliveries(t *testing.T) (d *desk, later string) {
	d = newDesk(t, homesOf("readings"))
	d.imports(d.street("a.csv",
		"Jansen 12:00=1 12:05=1.1 12:10=1.2 12:15=1.3",
		"Bos 12:00=5 12:05= 12:10= 12:15=5.6",
		"Smit 12:00=9 12:05=9.1 12:10=9.2 12:15=9.3"))
	return d, d.street("b.csv",
		"Jansen 12:05=1.1 12:10=1.25 12:15=1.4 12:20=1.5",
		"Bos 12:05=5.2 12:10=5.4 12:15=5.6 12:20=5.9")
}

func TestADeliveryIsComparedWithTheEarlierOnes(t *testing.T) {
	d, later := twoDeliveries(t)
	d.refuses(later, "revised (in conflict): household 1 (Jansen)", "backfilled: household 2 (Bos)",
		"absent: household 3 (Smit)", "--on-conflict 1=keep or 1=replace")
	report, err := d.try(later)
	if !errors.Is(err, importer.ErrConflict) || !report.Refused || len(report.Totals) > 0 {
		t.Errorf("the refusal is %v, with %+v", err, report)
	}

	d.answers = map[string]string{importer.OnConflictFlag: "jansen=replace"}
	d.wantChanges(d.imports(later, "import-high +0.1 kWh"),
		"Jansen revised replaced 12:10 12:15 2 0.1",
		"Bos backfilled 12:05 12:10 2 0.6",
		"Smit absent 12:20 12:20 0 0",
		"Jansen new 12:20 12:20 1 0.1",
		"Bos new 12:20 12:20 1 0.3")
	for _, number := range []int{2, 4} {
		if changes := d.record(number).Changes; len(changes) != 5 {
			t.Errorf("record %d has %v", number, changes)
		}
	}
}

func TestConflictsAreSettledPerHome(t *testing.T) {
	d := newDesk(t, homesOf("energy"))
	d.imports(d.street("a.csv", "a 12:05=0.1 12:10=0.2", "b 12:05=0.1 12:10=0.2"))
	later := d.street("b.csv", "a 12:05=0.3 12:10=0.3", "b 12:05=0.1 12:10=0.1")
	for answer, refusal := range map[string]string{
		"1=replace":        "household 2: conflict",
		"replace,2=refuse": "household 2: conflict",
		"3=keep":           `there is no household "3"`,
		"1=keep,a=replace": "household 1 was given both",
	} {
		d.answers = map[string]string{importer.OnConflictFlag: answer}
		d.refuses(later, refusal)
	}
	d.answers = map[string]string{importer.OnConflictFlag: "keep,1=replace"}
	d.wantChanges(d.imports(later), "b revised earlier kept 12:10 12:10 1 -0.1", "a revised replaced 12:05 12:10 2 0.3")
	d.totals(highDiff, 0.6)
	if got := sum(d.table(2).Floats(highDiff)); !near(got, 0.3) {
		t.Errorf("the other home has %v", got)
	}
}

func TestRoundingIsNoConflict(t *testing.T) {
	reading := func(row int) float64 { return 70000 + 0.123457*float64(row) }
	written := func(format string, shift float64) func(int, time.Time) any {
		return func(row int, _ time.Time) any { return fmt.Sprintf(format, reading(row)+shift) }
	}
	for name, c := range map[string]struct {
		cells      func(int, time.Time) any
		isConflict bool
	}{
		"to Wh":          {written("%.3f", 0), false},
		"to two places":  {written("%.2f", 0), false},
		"as 32 bits":     {func(row int, _ time.Time) any { return float64(float32(reading(row))) }, false},
		"2 Wh higher":    {written("%.3f", 0.002), true},
		"to whole kWh":   {written("%.0f", 0), true},
		"0.2 Wh, finely": {written("%.6f", 0.0002), true},
	} {
		for _, deliveries := range [][]string{{"in/a.csv", "in/b.csv"}, {"in/b.csv", "in/a.csv"}, {"in"}} {
			d := newDesk(t, oneMeter("", ""))
			d.series("in/a.csv", "t,v", monday, quarter, 40, written("%.6f", 0))
			d.series("in/b.csv", "t,v", monday, quarter, 40, c.cells)
			var err error
			for _, file := range deliveries {
				_, err = d.try(file)
			}
			if errors.Is(err, importer.ErrConflict) != c.isConflict || err != nil && !c.isConflict {
				t.Errorf("%s, %v: %v", name, deliveries, err)
			}
		}
	}
}

func TestEstimatesAndTheirReplacementAreReported(t *testing.T) {
	d := newDesk(t, oneMeter("", "values: energy", "estimated_when: {status: guess}"))
	first := "t,v,status\n2023-07-01 12:05,0.1,ok\n2023-07-01 12:10,0.2,guess\n2023-07-01 12:15,0.2,guess\n"
	d.wantChanges(d.imports(d.write("a.csv", first)), "h estimated 12:10 12:15 2 0.4", "h new 12:05 12:15 3 0.5")
	later := "t,v,status\n2023-07-01 12:10,0.2,ok\n2023-07-01 12:15,0.05,ok\n"
	d.wantChanges(d.imports(d.write("b.csv", later)), "h revised estimate replaced 12:10 12:15 2 -0.15")
	d.totals(highDiff, 0.35)
}

func TestAMeterThatADeliveryLacksIsAbsent(t *testing.T) {
	d := newDesk(t, "")
	d.answers = map[string]string{importer.HomeFlag: "a"}
	d.imports(d.write("a.csv", "ReadingDate,Gasgebruik,"+high+"\n2023-07-01 12:00,1,5\n2023-07-01 12:05,1.1,5.1\n"))
	later := d.write("b.csv", "ReadingDate,"+high+"\n2023-07-01 12:10,5.2\n2023-07-01 12:15,5.3\n")
	d.imports(later, "absent meter: household 1 (a), from 2023-07-01 12:10 to 2023-07-01 12:15\n  gas\n")
}

func TestTheChangesOfManyHomesTakeAFewLines(t *testing.T) {
	d := newDesk(t, homesOf("energy"))
	var first, later []string
	for home := range 60 {
		first = append(first, fmt.Sprintf("h%02d 12:05=0.1 12:10=0.2", home))
		if home < 40 {
			later = append(later, fmt.Sprintf("h%02d 12:10=0.3 12:15=0.1", home))
		}
	}
	d.imports(d.street("a.csv", first...))
	report, err := d.try(d.street("b.csv", later...))
	if lines := strings.Count(err.Error(), "\n"); lines > 30 || len(report.Changes) != 100 {
		t.Errorf("%d changes, and %d lines in: %v", len(report.Changes), lines, err)
	}
	d.onConflict = importer.Replace
	report, err = d.try("b.csv")
	storetest.Must(t, err)
	d.wantText(strings.Join(report.Summary(), "\n"), []string{"and 35 more", "import-high +4 kWh", "and 15 more"})
}
