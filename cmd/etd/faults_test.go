package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
)

// brokenDemo enters a workspace with one home in project 1, and the demo's broken homes as 2 to 9.
func brokenDemo(t *testing.T) {
	t.Chdir(t.TempDir())
	size := synth.Size{Households: 1, Projects: 1, Days: 120, Seed: 1, WithBroken: true}
	storetest.Must(t, synth.Write(t.Context(), store.Workspace("."), size))
}

type listedFinding struct {
	Household   int64
	Kind, State string
	KWh         float64
	Correction  *string
}

// listFaults leaves out what every run mends.
func listFaults(t *testing.T, flags string) (findings []listedFinding, text string) {
	var document struct{ Findings []listedFinding }
	storetest.Must(t, json.Unmarshal([]byte(says(t, 0, "faults --project 2 --json "+flags)), &document))
	if !slices.IsSortedFunc(document.Findings, func(a, b listedFinding) int { return int(1000 * (b.KWh - a.KWh)) }) {
		t.Error("the findings are not in order of kWh")
	}
	findings = slices.DeleteFunc(document.Findings, func(f listedFinding) bool { return f.State == "mended" })
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprint(f.Household, " ", f.Kind, " ", f.State))
	}
	slices.Sort(lines)
	return findings, strings.Join(lines, "; ")
}

func TestEachPlantedFaultIsFoundBeforeAndAfterARun(t *testing.T) {
	brokenDemo(t)
	const planted = "3 frozen repaired; 4 swapped_tariffs open; 5 clock open; 6 swapped_direction repaired; " +
		"7 scale open; 8 imbalance open; 9 duplicate open"
	findings, before := listFaults(t, "")
	says(t, 0, "run", "household 4, swapped tariffs", "2 faults proven and repaired")
	if _, after := listFaults(t, ""); before != planted || after != planted {
		t.Fatalf("found %q, and after a run %q", before, after)
	}
	if _, published := listFaults(t, "--method etd"); published != strings.ReplaceAll(planted, "repaired", "open") {
		t.Errorf("the published method makes no repairs, but has %q", published)
	}
	twin := regexp.MustCompile(`as in household (\d+)`).FindStringSubmatch(says(t, 0, "faults --kind duplicate"))
	says(t, 0, "faults --household "+twin[1], "household 9, duplicate")
	says(t, 0, "analyse peaks --project 2", "open faults", "household 5 (wrong clock)")
	says(t, 0, "analyse peaks --household 4 --variable ElektriciteitNetgebruikHoogDiff", "1 open fault")
	if text := says(t, 0, "analyse peaks --household 4"); strings.Contains(text, "open fault") {
		t.Error("swapped tariffs do not change total import")
	}

	mapped := storetest.Checksums(t, "mapped", "*.parquet")
	for _, f := range findings {
		if f.Correction != nil {
			etd(t, 0, "fix", *f.Correction)
		}
	}
	says(t, 0, "status", "corrected", "household 9 now left out")
	says(t, 1, "analyse peaks --project 2", "lack the latest corrections")
	says(t, 0, "run", "recomputed 1 project and copied 1")
	says(t, 0, "verify", "0 problems")
	if _, left := listFaults(t, ""); left != "8 imbalance open" {
		t.Errorf("after the corrections there is still %q", left)
	}
	if fmt.Sprint(storetest.Checksums(t, "mapped", "*.parquet")) != fmt.Sprint(mapped) {
		t.Error("the mapped folder has changed")
	}

	says(t, 0, "fix trust 8 imbalance")
	says(t, 0, "run", "up to date")
	says(t, 0, "fix", "swap 4 tariffs user", "trust 8 imbalance")
	says(t, 0, "report --out report.html")
	wantText(t, readText(t, "report.html"), "Corrections", "shift 5 by -1h")
}

func TestAssertionsCountOpenFaults(t *testing.T) {
	brokenDemo(t)
	writeFile(t, "pipeline.yaml", "assertions: [faults_clock == 0]\n")
	says(t, 1, "run", "faults_clock is 1")
	etd(t, 0, "fix", "shift 5 by -1h # the logger was on winter time")
	says(t, 0, "run", "1 assertion held")
}

func TestTheSuppliersListHasItsIDsOnlyOnRequest(t *testing.T) {
	brokenDemo(t)
	if list := says(t, 0, "faults --out -", ",gap,", "There are no readings."); strings.Contains(list, "SYN-") {
		t.Error("the list has the supplier's ids unasked")
	}
	says(t, 0, "faults --out - --supplier-ids --kind duplicate", "SYN-H9", "The other is SYN-H2.")
	says(t, 0, "faults --out list.xlsx", "wrote")
}

func TestTheSuppliersListKeepsWhatWasCorrectedAndDropsWhatWasDismissed(t *testing.T) {
	brokenDemo(t)
	before := says(t, 0, "faults --out -", ",swapped_tariffs,", ",clock,", ",scale,", ",duplicate,", ",imbalance,")
	findings, _ := listFaults(t, "")
	for _, f := range findings {
		if f.Correction != nil {
			etd(t, 0, "fix", *f.Correction)
		}
	}
	if after := says(t, 0, "faults --out -"); after != before {
		t.Errorf("the supplier's data is as it was, but the list went from\n%s\nto\n%s", before, after)
	}
	says(t, 0, "fix trust 8 imbalance")
	if strings.Contains(says(t, 0, "faults --out -"), ",imbalance,") {
		t.Error("the list has a dismissed finding")
	}
}

// A correction of sound data is what is left when a supplier has delivered the home again.
func TestACorrectionThatHasBecomeTheFaultIsTakenOut(t *testing.T) {
	brokenDemo(t)
	for _, line := range []string{"swap 2 tariffs", "shift 2 by -1h", "scale 2 heat-pump by 0.1 from 2023-02-01 00:00"} {
		etd(t, 0, "fix", line)
		says(t, 0, "faults --household 2", "etd fix --remove '"+line+"'")
		says(t, 0, "faults --household 2 --json", `"outdated": "`+line+`"`)
		etd(t, 0, "fix", "--remove", line)
	}
}

func TestBadCorrectionsChangeNothing(t *testing.T) {
	brokenDemo(t)
	for line, want := range map[string]string{
		"blank 99 pv from 2023-01-02":        "there is no household 99",
		"blank 2 gas from 2023-01-02":        "no such meter",
		"blank 2 pv from 2024-01-02":         "no rows then",
		"leave-out 2 from 2022-01-01":        "it leaves nothing of the home",
		"scale 2 pv by 0":                    "is not a factor",
		"shift 2 by 7min":                    "a whole number of steps",
		"swap 2 pv":                          "name two meters",
		"blank 2 heatpomp from 2023-01-02":   "heat-pump",
		"blank 2 pv from 2023-02-02 to 2023": "write a date as",
	} {
		var out, errs strings.Builder
		if execute(t.Context(), []string{"fix", "swap 4 tariffs", line}, &out, &errs) == 0 {
			t.Errorf("%q was accepted", line)
		}
		wantText(t, errs.String(), want)
	}
	if text := says(t, 0, "fix"); strings.Contains(text, "swap 4 tariffs") {
		t.Error("a correction was added beside a bad one")
	}
}
