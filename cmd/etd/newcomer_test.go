package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
)

// importMeter imports two days of quarter hours in which a home uses the same amount in each.
func importMeter(t *testing.T, home string, year int, perStep float64) {
	text := "time,Import T1 kWh,Import T2 kWh\n"
	for step := range 193 {
		stamp := time.Date(year, time.July, 1, 0, 15*step, 0, 0, time.UTC)
		text += fmt.Sprintf("%s,%v,0\n", stamp.Format("2006-01-02 15:04"), 100+perStep*float64(step))
	}
	writeFile(t, home+".csv", text)
	says(t, 0, "import "+home+".csv")
}

func TestAHomeWithOtherDatesDoesNotMakeThePeak(t *testing.T) {
	t.Chdir(t.TempDir())
	importMeter(t, "a", 2023, 0.25)
	importMeter(t, "b", 2023, 0.75)
	importMeter(t, "c", 2022, 2)
	says(t, 0, "run")
	says(t, 0, "analyse peaks --variable import", "2 homes", "peak 2 kW", "other dates than most: 1 home")
	says(t, 0, "analyse peaks --to 2022-12", "1 home", "peak 8 kW")
	says(t, 0, "analyse peaks --where house!=1", "the mean of at most 1 home")
	says(t, 0, "analyse balance --part meters --out -",
		"1,ElektriciteitNetgebruikLaag,kWh,48.0,48.0,0.0",
		"3,ElektriciteitNetgebruikLaag,kWh,384.0,384.0,0.0")
}

func TestAFolderKeepsItsClock(t *testing.T) {
	t.Chdir(t.TempDir())
	importMeter(t, "a", 2023, 0.25)
	before := storetest.Checksums(t, "mapped", "*")
	says(t, 1, "import a.csv --clock UTC+1 --on-conflict replace", "are on UTC and not on UTC+1")
	says(t, 0, "import a.csv --clock UTC", "nothing has changed")
	if fmt.Sprint(storetest.Checksums(t, "mapped", "*")) != fmt.Sprint(before) {
		t.Error("the folder changed")
	}
}

func TestSlipsGetTheWayOn(t *testing.T) {
	root := t.TempDir()
	t.Chdir(root)
	says(t, 0, "init home")
	storetest.Must(t, os.Chdir("home")) //nolint:usetesting // The first Chdir undoes it.
	says(t, 1, "run", "'etd import FILE'")
	importMeter(t, "a", 2023, 0.25)
	says(t, 0, "run")
	writeFile(t, "decisions.txt", "exclude 99\n")
	says(t, 0, "run", "does not have: 99", "up to date")
	says(t, 0, "status", "does not have: 99")
	says(t, 1, "export --table household_5min --out -", "longer steps")
	says(t, 1, "export --table household_24h --columns GasgebruikDiff --out -", "household_calculated has every meter")
	says(t, 2, "summary --household anna", "HuisIdLeverancier")
	says(t, 2, "export --start 2023", "this command has --from")
	says(t, 2, "export --force", "this command has --overwrite")
	says(t, 2, "analyse", "load-duration")

	t.Chdir(root)
	says(t, 0, "import home home/a.csv", "nothing has changed")
	says(t, 2, "import home home/a.csv --pipeline home", "but not both")
	says(t, 0, "runs show 1 home", "homes_with_values")
	says(t, 0, "runs promote 1 home --env live", "added the new environment live")
	for line, want := range map[string]string{
		"analyse lo":       "load-duration",
		"run home --env l": "live",
		"export --table h": "household_60min",
		"run --method a":   "analog",
	} {
		if got := says(t, 0, "__complete "+line); !strings.Contains(got, want) {
			t.Errorf("%s completes to %s", line, got)
		}
	}
}

func TestEstimatesAreCounted(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "f.csv", "Van datum;Van tijdstip;EAN;Register;Volume;Eenheid;Validatiestatus\n"+
		"20-07-2023;12:00:00;54;Afname Dag;0,25;kWh;Gevalideerd\n"+
		"20-07-2023;12:15:00;54;Afname Dag;0,5;kWh;Geschat\n"+
		"20-07-2023;12:30:00;54;Afname Dag;0,5;kWh;Gevalideerd\n")
	says(t, 0, "import f.csv", "flagged 1 row that the supplier estimated", "line 3", "1.25 kWh")
}
