package main

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestRepeatedIDsMeanAllOfThem(t *testing.T) {
	t.Chdir(t.TempDir())
	says(t, 0, "demo . --no-ui --days 3 --households 12 --projects 3")
	for flags, homes := range map[string]int{
		"--project 1 --project 2": 8, "--project 1,2": 8, "--household 1 --household 5,6": 3, "--project 1,1": 4,
		"--where house>1 --where house<5": 3, "--project 1,2 --where house==1||house==9": 1,
	} {
		says(t, 0, "analyse peaks --json "+flags, fmt.Sprintf(`"homes": %d, "`, homes))
		if rows := says(t, 0, "summary --out - "+flags); strings.Count(rows, "\n") != 1+homes {
			t.Errorf("summary %s gives:\n%s", flags, rows)
		}
		rows := says(t, 0, "export --table household_24h --to 2023-01-01 --out - "+flags)
		if strings.Count(rows, "\n") != 1+homes {
			t.Errorf("export %s gives:\n%s", flags, rows)
		}
	}
	says(t, 0, "report --project 1 --project 3 --out both.html")
	wantText(t, readText(t, "both.html"), "projects 1, 3", "8 homes included")
	says(t, 1, "analyse peaks --project 1,7", "there is no project 7")
	says(t, 1, "analyse peaks --project 1 --household 1,5", "household 5 is in project 2")
}

func TestEveryHomeIsPrinted(t *testing.T) {
	t.Chdir(t.TempDir())
	says(t, 0, "demo . --no-ui --days 2 --households 56")
	printed := says(t, 0, "analyse balance")
	for id := 1; id <= 56; id++ {
		wantText(t, printed, fmt.Sprintf("\n%d ", id))
	}
	says(t, 0, "analyse day-profile", "one in 8 of the 288 rows is shown")
}

func TestAnswersNameTheirMethod(t *testing.T) {
	t.Chdir(t.TempDir())
	importMeter(t, "a", 2023, 0.25)
	says(t, 0, "run")
	says(t, 0, "analyse peaks", "method analog")
	says(t, 0, "analyse peaks --method analog --bins floor --json", `"method": "analog"`, `"step": "15min"`)
	says(t, 0, "analyse peaks --out plot.svg")
	wantText(t, readText(t, "plot.svg"), "method analog", "(0% imputed)")
	says(t, 0, "report --out report.html")
	wantText(t, readText(t, "report.html"), "the tables are of method analog")

	for _, line := range []string{"analyse peaks --method etd", "report --out other.html --method etd"} {
		says(t, 1, line, "filled by method analog, and method etd is chosen", "run the pipeline first")
	}
	says(t, 1, "analyse peaks --limit ElektriciteitNetgebruikLaag=0.01", "the limits changed", "run the pipeline first")
	says(t, 1, "analyse peaks --meters Gasgebruik", "meters changed", "run the pipeline first")
	writeFile(t, "pipeline.yaml", "run: {method: etd}\n")
	says(t, 1, "analyse peaks", "method etd is chosen")
	says(t, 0, "run")
	says(t, 0, "analyse peaks", "method etd")

	// Without a choice, the outputs answer as they are.
	storetest.Must(t, os.Remove("pipeline.yaml"))
	says(t, 0, "analyse peaks", "method etd", "peak 1 kW")
}

func TestAnotherProgramsOutputsAnswer(t *testing.T) {
	outputs := storetest.TestData("reference", "expected")
	stdout, _ := etd(t, 0, "analyse", "peaks", outputs)
	wantText(t, stdout, "another program's method")
	_, stderr := etd(t, 1, "analyse", "peaks", outputs, "--method", "analog")
	wantText(t, stderr, "method analog is chosen")
}

func TestOutputsThatAreOutOfDate(t *testing.T) {
	t.Chdir(t.TempDir())
	importMeter(t, "a", 2023, 0.25)
	importMeter(t, "b", 2023, 0.75)
	says(t, 0, "run")
	writeFile(t, "decisions.txt", "exclude 2\n")
	says(t, 0, "analyse peaks", "1 home", "peak 1 kW", "outputs out of date", "since the last run: 1 home (2)")
	says(t, 0, "run")
	writeFile(t, "decisions.txt", "")
	says(t, 1, "analyse peaks", "lack 1 home (2), now included")
	says(t, 0, "analyse peaks --household 1", "peak 1 kW")
	says(t, 0, "run")

	writeFile(t, "a.csv", "time,Import T1 kWh,Import T2 kWh\n2023-07-03 00:15,150,0\n2023-07-03 00:30,152,0\n")
	says(t, 0, "import a.csv")
	says(t, 1, "analyse peaks", "other data than the outputs for 1 home (1)")
	says(t, 0, "analyse peaks --to 2023-07-01", "peak 2 kW")

	says(t, 0, "run")
	storetest.Must(t, os.CopyFS("copy", os.DirFS("mapped")))
	says(t, 0, "analyse peaks --mapped copy --aggregate aggregate --household 2", "peak 3 kW")
	writeFile(t, "a.csv", "time,Import T1 kWh,Import T2 kWh\n2023-07-03 00:15,150,0\n2023-07-03 00:30,151,0\n")
	says(t, 0, "import a.csv --on-conflict replace")
	says(t, 1, "analyse peaks", "other data than the outputs for 1 home (1)")
}
