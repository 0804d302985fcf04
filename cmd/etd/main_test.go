package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

// asCommand makes the test binary act as etd, for tests that need a real process.
const asCommand = "ETD_TEST_AS_COMMAND"

func TestMain(m *testing.M) {
	if os.Getenv(asCommand) != "" {
		main()
	}
	os.Exit(m.Run())
}

// etd runs a command, checks its exit code and returns its standard output and then its standard error.
func etd(t *testing.T, wantCode int, args ...string) (stdout, stderr string) {
	t.Helper()
	var out, errs strings.Builder
	if code := execute(t.Context(), args, &out, &errs); code != wantCode {
		t.Fatalf("etd %v: exit code %d, want %d\n%s%s", args, code, wantCode, &out, &errs)
	}
	return out.String(), errs.String()
}

func wantText(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("want %q in:\n%s", part, got)
		}
	}
}

func TestRunInAPipe(t *testing.T) {
	t.Chdir(filepath.Dir(storetest.CopyCase(t, "edges").Mapped))
	stdout, stderr := etd(t, 0, "run")
	wantText(t, stdout, "35 households in 4 projects, 27,755 rows; 2 left out (1 not reviewed", "imputed", "wrote 19 files", "raised limits (1)")
	if wantText(t, stderr, "impute: 35/35\n"); strings.Contains(stdout+stderr, "\x1b") {
		t.Error("escape codes in a pipe")
	}
	stdout, _ = etd(t, 0, "run", "--aggregate", "pv", "--stages", "combine,Average", "--columns", "zonopwektotaal", "--limit", "Gasgebruik=2")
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
		"run --columns CO2":                      `"CO2" is not a meter`,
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
	for line, want := range map[string]string{"run": "index.parquet", "summary": "no index.parquet", "explore nowhere": "no folder nowhere"} {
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
	if wantText(t, stderr, "data that the demo did not make"); !maps.Equal(before, storetest.Checksums(t, theirs.Mapped, "*")) {
		t.Error("the demo changed other data")
	}
}

func TestSummary(t *testing.T) {
	dir := storetest.TestData("corrections")
	stdout, _ := etd(t, 0, "summary", dir, "--project", "1")
	if wantText(t, stdout, "Households, worst first", "preview", "scaled fill"); strings.Contains(stdout, "H0001") {
		t.Error("the summary shows a supplier's id")
	}

	stdout, _ = etd(t, 0, "summary", dir, "--household", "1", "--json")
	var summary map[string][]map[string]any
	storetest.Must(t, json.Unmarshal([]byte(stdout), &summary))
	// As in testdata/corrections/expected/impute_summary_household.parquet.
	if meter := summary["meters"][2]; meter["meter"] != "ElektriciteitTerugleveringHoog" || meter["imputed_rows"] != 33.0 || len(summary["households"]) != 1 {
		t.Errorf("got %v", summary)
	}
	etd(t, exitFailure, "summary", dir, "--household", "99")
}
