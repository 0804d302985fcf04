package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/runs"
)

func TestFromAnEmptyFolderToARun(t *testing.T) {
	t.Chdir(t.TempDir())
	says(t, 1, "check", "'etd init' writes one")
	says(t, 0, "init")
	says(t, 1, "init", "exists already")
	writeFile(t, "own.csv", "When;Gas [m3]\n1-7-2023 12:00;5,5\n1-7-2023 13:00;6\n1-7-2023 14:00;6,25\n")
	says(t, 1, "import own.csv", "--suggest")
	template, _ := os.ReadFile("pipeline.yaml")
	writeFile(t, "pipeline.yaml", string(template)+says(t, 0, "import --suggest own.csv"))
	says(t, 0, "check", "valid: 1 import, 1 assertion")
	says(t, 0, "import own.csv --home anna --dry-run", "would write mapped")
	says(t, 0, "import own.csv --home anna --json", `"amount": 0.75`)
	says(t, 2, "import own.csv --on-conflict merge", "not one of [refuse keep replace]")
	says(t, 0, "run", "1 household in 1 project", "recorded as run 1; 1 assertion held")
	exported := says(t, 0, "export --table mapped --with-metadata --out -", "2023-07-01 10:00:00,,,,,5.5")
	if strings.Contains(exported+says(t, 0, "runs --json"), "anna") {
		t.Error("the supplier's id is in a record or an export")
	}
}

func TestAssertionsEnvironmentsAndPromotion(t *testing.T) {
	enterCase(t, "corrections")
	says(t, 0, "runs", "no run has been recorded")
	writeFile(t, "pipeline.yaml", `# mine
run: {intervals: 60min}
limits: {Gasgebruik: 2}
environments:
  trial: {run: {method: etd}}
  strict: {assertions: imputed < 0.01}
`)
	says(t, 0, "run", "wrote 11 files", "to aggregate")
	says(t, 0, "status", "aggregate up to date")
	before := storetest.Checksums(t, "aggregate", "*")
	says(t, 0, "run --env trial --limit Zon-opwekTotaal=3 --intervals 24h",
		"recorded as run trial-1", "to aggregate-trial")
	says(t, 2, "run --env trail", "the names are strict, trial")
	writeFile(t, "strict.yaml", "run: {intervals: 60min}\nlimits: {Gasgebruik: 2}\nassertions: imputed < 0.01\n")
	says(t, 1, "run --pipeline strict.yaml --method etd", "rejected by the assertion imputed < 0.01: imputed is")
	says(t, 1, "run --pipeline strict.yaml", "rejected") // also if there is nothing to do
	if !maps.Equal(before, storetest.Checksums(t, "aggregate", "*")) {
		t.Error("the outputs were replaced")
	}
	says(t, 0, "runs", "rejected etd", "trial-1")
	says(t, 0, "runs compare 1 trial-1", "* method analog etd", "* limit Zon-opwekTotaal 3", " limit Gasgebruik 2 2")
	says(t, 1, "runs show 9", "there is no run 9")
	says(t, 1, "runs promote 2 --env production", "outcome of run 2 is rejected")

	says(t, 0, "runs promote 1 --env production")
	says(t, 0, "runs promote trial-1 --env production")
	saved, _ := os.ReadFile("pipeline.yaml")
	wantText(t, string(saved), "# mine\n", `- run: "1"`, "- run: trial-1")
	// What is pinned holds, whatever becomes of the file's own settings.
	changed := strings.Replace(string(saved), "limits: {Gasgebruik: 2}", "limits: {ElektriciteitsgebruikWTW: 9}", 1)
	writeFile(t, "pipeline.yaml", changed)
	says(t, 0, "run --env production")
	promoted := storetest.Checksums(t, "aggregate-trial", "*.parquet")
	if !maps.Equal(storetest.Checksums(t, "aggregate-production", "*.parquet"), promoted) {
		t.Error("production's outputs are not those of the promoted run")
	}
	says(t, 0, "runs --env trial", "production")
}

func TestARecordHasInputsTimingsAndMetrics(t *testing.T) {
	enterCase(t, "edges")
	says(t, 0, "run")
	says(t, 0, "run --backtest", "backtest: step error", "recorded as run 2")
	says(t, 0, "run --backtest", "up to date")
	var records []runs.Record
	storetest.Must(t, json.Unmarshal([]byte(says(t, 0, "runs --json")), &records))
	if len(records) != 2 {
		t.Fatalf("the records are %+v", records)
	}
	last := records[0]
	if last.Outcome != runs.Measured || last.Inputs["index"] == "" || last.Version == "" || len(last.Households) != 35 {
		t.Errorf("the last record is %+v", last)
	}
	metrics := last.Metrics
	before := records[1].Metrics
	if metrics["homes"] != 35 || metrics["backtest_peak_kept"] <= 0 || metrics["imputed"] != before["imputed"] {
		t.Errorf("the metrics are %v, and were %v", metrics, before)
	}
	if _, timed := records[1].Seconds["impute"]; !timed {
		t.Errorf("the timings are %v", records[1].Seconds)
	}
	writeFile(t, "decisions.txt", "exclude 10\n")
	storetest.Must(t, os.Truncate(filepath.Join("mapped", "household_11_table.parquet"), 10))
	says(t, 1, "run")
	says(t, 0, "runs compare 1 3", "outcome done failed", "households changed 11", "households gone 10")
}
