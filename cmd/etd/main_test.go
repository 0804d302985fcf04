package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestRunInAPipe(t *testing.T) {
	enterCase(t, "edges")
	stdout, stderr := etd(t, 0, "run")
	wantText(t, stdout, "35 households in 4 projects, 27,755 rows; 2 left out (1 not reviewed", "imputed")
	wantText(t, stdout, "wrote 19 files", "household 10, wrong scale", "every warning is listed in")
	wantText(t, stderr, "impute: 35/35\n")
	if strings.Contains(stdout+stderr, "\x1b") {
		t.Error("escape codes in a pipe")
	}
	stdout = says(t, 0, "run --aggregate pv --stages combine,Average --meters zonopwektotaal --limit Gasgebruik=2")
	wantText(t, stdout, "wrote 3 files", "to pv")
}

func TestExitCodes(t *testing.T) {
	t.Chdir(t.TempDir())
	for line, want := range map[string]string{
		"rnu":                                    `did you mean "run"?`,
		"run a b":                                "at most 1 arg",
		"run --fast":                             "unknown flag",
		"run --stages clean":                     `"clean" is not a stage`,
		"run --stages=":                          "--stages is empty",
		"run --intervals 10min":                  `"10min" is not an interval`,
		"run --meters CO2":                       `"CO2" is not a meter`,
		"run --limit Gasgebruik=1,5":             "needs a number with a decimal point",
		"run --limit Gasgebruik=-1":              "must be a number above 0",
		"run --stages resample --review my.xlsx": "--review has no effect",
		"demo --households 2 --projects 3":       "number of projects",
		"explore --theme neon":                   "neither a theme file nor",
		"explore":                                "needs a terminal",
	} {
		_, stderr := etd(t, exitWrongUse, strings.Fields(line)...)
		wantText(t, stderr, want, "--help")
	}
	for line, want := range map[string]string{
		"run":             "index.parquet",
		"summary":         "no index.parquet",
		"explore nowhere": "no folder nowhere",
	} {
		_, stderr := etd(t, exitFailure, strings.Fields(line)...)
		wantText(t, stderr, want)
	}
	for _, command := range rootCommand().Commands() {
		stdout, _ := etd(t, 0, command.Name(), "--help")
		wantText(t, stdout, "Examples:\n  etd "+command.Name())
	}
	if entries, _ := os.ReadDir("."); len(entries) > 0 {
		t.Errorf("failed commands left %v", entries)
	}
}

func TestDemoReplacesOnlyItself(t *testing.T) {
	dir := t.TempDir()
	demo := func(households, seed string) map[string]string {
		stdout, _ := etd(t, 0, "demo", dir, "--no-ui", "--days", "1", "--households", households, "--seed", seed)
		wantText(t, stdout, "synthetic", "wrote 19 files")
		return storetest.Checksums(t, dir, "*.parquet")
	}
	first := demo("2", "1")
	if other := demo("4", "2"); maps.Equal(first, other) || !maps.Equal(first, demo("2", "1")) {
		t.Error("the data must depend on the flags, and on nothing else")
	}

	theirs := storetest.CopyCase(t, "reference")
	before := storetest.Checksums(t, theirs.Mapped, "*")
	_, stderr := etd(t, exitFailure, "demo", filepath.Dir(theirs.Mapped), "--no-ui")
	wantText(t, stderr, "data that the demo did not make")
	if !maps.Equal(before, storetest.Checksums(t, theirs.Mapped, "*")) {
		t.Error("the demo changed other data")
	}
}

func TestSummary(t *testing.T) {
	dir := storetest.TestData("corrections")
	stdout, _ := etd(t, 0, "summary", dir, "--project", "1", "--method", "etd")
	wantText(t, stdout, "Households, worst first", "preview", "scaled fill")
	if strings.Contains(stdout, "H0001") {
		t.Error("the summary shows a supplier's id")
	}

	stdout, _ = etd(t, 0, "summary", dir, "--household", "1", "--json")
	var summary map[string][]map[string]any
	storetest.Must(t, json.Unmarshal([]byte(stdout), &summary))
	// As in testdata/corrections/expected/impute_summary_household.parquet.
	meter := summary["meters"][2]
	isExpected := meter["meter"] == "ElektriciteitTerugleveringHoog" && meter["imputed_rows"] == 33.0
	if !isExpected || len(summary["households"]) != 1 {
		t.Errorf("got %v", summary)
	}
	etd(t, exitFailure, "summary", dir, "--household", "99")
}

func TestStatusAndIncrementalRun(t *testing.T) {
	enterCase(t, "corrections")
	stdout := says(t, 0, "status")
	wantText(t, stdout, "combine    not run")
	says(t, 0, "run --limit Gasgebruik=2")
	stdout = says(t, 0, "run --limit Gasgebruik=2")
	wantText(t, stdout, "up to date", "--force")

	writeFile(t, "decisions.txt", "exclude 4\n")
	stdout = says(t, 0, "status")
	wantText(t, stdout, "impute     out of date")
	wantText(t, stdout, "because: household 4 now left out", "settings: method analog; limit Gasgebruik=2")
	stdout = says(t, 0, "run --limit Gasgebruik=2")
	wantText(t, stdout, "recomputed 1 project and copied 2")
	stdout = says(t, 0, "run")
	wantText(t, stdout, "from an earlier run: limit Gasgebruik", "up to date")
}

func TestVerify(t *testing.T) {
	for _, name := range []string{"reference", "corrections", "edges"} {
		stdout, _ := etd(t, 0, "verify", storetest.TestData(name, "expected"))
		wantText(t, stdout, "no checksums", "0 problems")
	}
	enterCase(t, "reference")
	etd(t, exitFailure, "verify")
	says(t, 0, "run")
	stdout := says(t, 0, "verify")
	wantText(t, stdout, "checksums of 19 files and the invariants of 8 homes: 0 problems")

	path := filepath.Join("aggregate", "project_6h.parquet")
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	content[len(content)/2] ^= 1
	storetest.Must(t, os.WriteFile(path, content, 0o666))
	storetest.Must(t, os.Remove(filepath.Join("aggregate", "avg_diffs.parquet")))
	_, stderr := etd(t, exitFailure, "verify")
	wantText(t, stderr, "project_6h.parquet: its checksum is not the manifest's")
	wantText(t, stderr, "avg_diffs.parquet is in the manifest but cannot be read")
}

func TestVerifyFindsBrokenInvariants(t *testing.T) {
	null := data.Null()
	gas := data.Gas
	for want, filled := range map[string][]float64{
		"filled with 0.5, but the meter rose 1": {0, 0.25, 0.25},
		"is not within 0 and the limit":         {0, 0.9, 0.1},
		"has no impute type":                    {0.5, 0.5, 0.5},
		"2 rows from 2023-06-01 00:00, where":   {0, 0.5, 0.5},
	} {
		dir := t.TempDir()
		storetest.Write(t, filepath.Join(dir, data.Imputed.File()),
			storetest.Minutes(0, 5, 10),
			storetest.Floats(data.HouseholdID, 1, 1, 1),
			storetest.Floats(data.ProjectID, 1, 1, 1),
			storetest.Floats(gas.Columns().Original, 1, null, 2),
			storetest.Floats(gas.Columns().OldDiff, 0, null, null),
			storetest.Floats(gas.Diff(), filled...),
			storetest.Floats(gas.Columns().ImputeType, null, 4, 4))
		storetest.Write(t, filepath.Join(dir, data.Default.File()),
			storetest.Minutes(0, 5),
			storetest.Floats(data.HouseholdID, 1, 1))
		_, stderr := etd(t, exitFailure, "verify", dir)
		wantText(t, stderr, "household 1: ", want)
	}
}

func TestASingleRowTakesItsProjectsStep(t *testing.T) {
	gas := data.Gas.String()
	folders := storetest.Project(t,
		[]store.NamedColumn{storetest.Minutes(0, 60, 120), storetest.Floats(gas, 1, 2, 3)},
		[]store.NamedColumn{storetest.Minutes(60), storetest.Floats(gas, 5)})
	etd(t, 0, "run", folders.Mapped)
	stdout, _ := etd(t, 0, "verify", folders.Mapped)
	wantText(t, stdout, "2 homes: 0 problems")
}

func TestTheHelpListsEachCommandUnderAJob(t *testing.T) {
	help, _ := etd(t, 0, "--help")
	wantText(t, help, "Get started:\n  demo", "Bring data in:\n  import")
	_, ungrouped, _ := strings.Cut(help, "Additional Commands:")
	for _, command := range rootCommand().Commands() {
		if strings.Contains(ungrouped, "\n  "+command.Name()+" ") {
			t.Errorf("%s has no job", command.Name())
		}
	}
	explorers, _ := etd(t, 0, "explore", "--help")
	if strings.Contains(help, "--theme") || !strings.Contains(explorers, "--theme") {
		t.Error("the explorer's flags belong in its own help")
	}
}
