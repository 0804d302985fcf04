package tui

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestImportRunAndSeeTheFlags(t *testing.T) {
	t.Chdir(t.TempDir())
	const export = `time,Import T1 kWh
2023-07-01 12:00,50
2023-07-01 12:15,50.5
2023-07-01 12:30,0
2023-07-01 12:45,51
2023-07-01 13:00,51.25
`
	writeFile(t, "P1e.csv", export)
	d := explore(t, store.Workspace("."), 100, 30).sees("press I to import")
	d.press("I", "none.csv", "enter").sees("there is no file")
	d.press("ctrl+u", "*.csv", "enter").sees("as HomeWizard: 5 rows", "the import is done: 1 added")
	d.press("r").sees("the run is done")
	d.press("3", "v", "NetgebruikLaagDiff", "enter", "g", "j", "j", "y")
	d.sees("flagged by", "ETD counter (bad)", "as delivered")

	writeFile(t, "P1e.csv", strings.Replace(export, "51.25", "51.5", 1))
	d.press("esc", "I", "enter").sees("is 51.5, and was 51.25", "Nothing was imported")
	d.press("replace", "enter").sees("1 extended", "out of date")
}

func TestImportStartsEmptyAndAsksWhoseFileItIs(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, rows := range map[string]string{
		"anna": "2023-07-01 12:00,5000\n2023-07-01 12:15,5000.5\n",
		"bert": "2023-08-05 12:00,700\n2023-08-05 12:15,700.5\n",
	} {
		storetest.Must(t, os.Mkdir(name, 0o777))
		writeFile(t, name+"/P1e.csv", "time,Import T1 kWh\n"+rows)
	}
	d := explore(t, store.Workspace("."), 100, 30).press("I", "anna/P1e.csv", "enter").sees("1 added")
	d.press("I", "bert/P1e.csv", "enter").sees("Import: home", "needs an answer")
	d.press("bert", "enter").sees("added 1 household: 2")
}

func TestALoneHomeTakesAnotherFileAndKeepsItsValues(t *testing.T) {
	t.Chdir(t.TempDir())
	writeFile(t, "first.csv", "time,Import T1 kWh\n2023-07-01 12:00,50\n2023-07-01 12:15,50.5\n")
	writeFile(t, "next.csv", "time,Import T1 kWh\n2023-07-01 12:15,50.75\n2023-07-01 12:30,51\n")
	folders := store.Workspace(".")
	d := explore(t, folders, 80, 24).press("I", "first.csv", "enter", "I", "next.csv", "enter")
	d.sees("the same home").press("enter", "keep", "enter").sees("1 extended")
	got := storetest.Read(t, folders.HouseholdPath(1)).Floats("ElektriciteitNetgebruikLaag")
	if !slices.Equal(got, []float64{50, 50.5, 51}) {
		t.Errorf("the readings are %v", got)
	}
	writeFile(t, "other.csv", "time,Import T1 kWh\n2023-07-01 12:00,900\n2023-07-01 12:15,901\n")
	d.press("I", "other.csv", "enter", "down", "enter", "bert", "enter").sees("1 added")
}

func TestRunsPanel(t *testing.T) {
	d := explore(t, enterCase(t, "reference", false), 100, 30).press("H").sees("No run has been recorded")
	d.press("r", "M", "r", "H").sees("What differs from run 1", "method", "analog").seesNo("workers")
	d.option("all facts").sees("workers")
	d.option("promote").press("enter").sees("pinned run 2", "Pinned to", "production")
	if saved, _ := os.ReadFile("pipeline.yaml"); !strings.Contains(string(saved), "method: etd") {
		t.Errorf("the pipeline file is:\n%s", saved)
	}
}

func TestARunIsComparedWithARunAndNotWithAnImport(t *testing.T) {
	d := explore(t, enterCase(t, "reference", true), 100, 30)
	writeFile(t, "P1e.csv", "time,Import T1 kWh\n2023-07-01 12:00,50\n2023-07-01 12:15,50.5\n")
	d.press("I", "P1e.csv", "enter").sees("recorded as i1")
	d.press("r", "H").sees("What differs from run 1")
	d.press("j").sees("Run i1").press("c", "k").sees("What differs from run i1")
}

func TestAPeakOpensItsOwnRowOnQuarterHours(t *testing.T) {
	t.Chdir(t.TempDir())
	const export = `time,Import T1 kWh,Import T2 kWh
2023-07-01 12:00,50,1
2023-07-01 12:15,50.25,1
2023-07-01 12:30,51.5,1
2023-07-01 12:45,52,1
`
	writeFile(t, "P1e.csv", export)
	d := explore(t, store.Workspace("."), 100, 30)
	d.press("I", "P1e.csv", "enter", "r", "7", "A", "Peaks", "enter").sees("peak 5 kW")
	d.press("enter", "3").sees("> 2023-07-01 12:30 2023-07-01 10:30")
}

func TestImportAsksWhichSuppliersHomeItIs(t *testing.T) {
	t.Chdir(t.TempDir())
	const header = "ReadingDate,HuisId,ElektriciteitNetgebruikHoog\n"
	writeFile(t, "acme.csv", header+"2023-07-01 12:00,1,1000\n2023-07-01 12:15,1,1000.5\n")
	writeFile(t, "bolt.csv", header+"2023-09-01 12:00,1,300\n2023-09-01 12:15,1,300.5\n")
	d := explore(t, store.Workspace("."), 100, 30).press("I", "acme.csv", "enter").sees("1 added")
	d.press("I", "bolt.csv", "enter").sees("Import: supplier")
	d.press("bolt", "enter").sees("the import is done: 1 added")
}

func TestAConflictIsSettledPerHome(t *testing.T) {
	t.Chdir(t.TempDir())
	const rows = "HuisId,ReadingDate,Gasgebruik\n" +
		"a,2023-07-01 12:00,5\na,2023-07-01 12:15,5.25\nb,2023-07-01 12:00,7\nb,2023-07-01 12:15,7.25\n"
	writeFile(t, "gas.csv", rows)
	folders := store.Workspace(".")
	d := explore(t, folders, 100, 30).press("I", "gas.csv", "enter").sees("2 added")

	writeFile(t, "gas.csv", strings.ReplaceAll(rows, ".25", ".5"))
	d.press("I", "enter").sees("household 1 (a)", "household 2 (b)", "0.25 m3 more")
	d.press("down", "tab", "enter").sees("1 extended")
	for id, want := range map[int64]float64{1: 5.25, 2: 7.5} {
		if got := storetest.Read(t, folders.HouseholdPath(id)).Floats("Gasgebruik")[1]; got != want {
			t.Errorf("household %d ends at %v, want %v", id, got, want)
		}
	}
}
