package main

import (
	"maps"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

var readingCommands = []string{
	"summary",
	"export --table household_60min --project 2 --out -",
	"export --table project_24h --out -",
	"export --table household_calculated --household 3 --columns ElektriciteitsgebruikTotaalNetto --out -",
	"analyse day-profile",
	"analyse peaks",
	"analyse balance --household 6",
	"faults",
	"carpet --household 2",
}

func TestCommandsAnswerTheSameFromPartsAndFromFewerTables(t *testing.T) {
	smallDemo(t)
	runNumber := regexp.MustCompile(`run \d+`)
	answer := func(line string) string { return runNumber.ReplaceAllString(says(t, 0, line), "") }
	want := map[string]string{}
	for _, line := range readingCommands {
		want[line] = answer(line)
	}
	for _, flags := range []string{"--layout parts", "--tables household_calculated,household_*min,project_*"} {
		says(t, 0, "run "+flags)
		says(t, 0, "verify")
		for _, line := range readingCommands {
			if got := answer(line); got != want[line] {
				t.Errorf("after %s, %s gives\n%s\nand not\n%s", flags, line, got, want[line])
			}
		}
	}
}

func TestASampleIsARunOfThoseHomesAlone(t *testing.T) {
	smallDemo(t)
	whole := storetest.Checksums(t, "aggregate", "*.parquet")
	says(t, 0, "run --project 2 --where HuisIdBSV!=8", "3 households", "aggregate-sample")
	if !maps.Equal(whole, storetest.Checksums(t, "aggregate", "*.parquet")) {
		t.Error("the sample has changed the outputs of all homes")
	}
	says(t, 0, "run --aggregate aggregate-sample --defaults", "up to date")
	listed := says(t, 0, "export --aggregate aggregate-sample --table project_24h --columns n --out -")
	if !strings.HasSuffix(listed, "3\n") {
		t.Errorf("the project's days are\n%s", listed)
	}
	says(t, exitFailure, "publish --aggregate aggregate-sample --out public", "a sample")

	// The same comes of leaving the other homes out.
	sample := storetest.Checksums(t, "aggregate-sample", "*.parquet")
	writeFile(t, "decisions.txt", others(t, "2", "8"))
	says(t, 0, "run")
	if got := storetest.Checksums(t, "aggregate", "*.parquet"); !maps.Equal(got, sample) {
		t.Errorf("the sample has %v, want %v", sample, got)
	}
}

// others returns the decisions that leave out a home, and all that are not in a project.
func others(t *testing.T, project, home string) string {
	lines := says(t, 0, "export --table household_24h --columns ProjectIdBSV,HuisIdBSV --out -")
	decisions := "exclude " + home + "\n"
	for _, line := range strings.Split(strings.TrimSpace(lines), "\n")[1:] {
		if ids := strings.Split(line, ","); ids[0] != project {
			decisions += "exclude " + ids[1] + "\n"
		}
	}
	return decisions
}

func TestASampleNeverTakesThePlaceOfAllHomes(t *testing.T) {
	smallDemo(t)
	says(t, exitFailure, "run --project 1 --aggregate aggregate", "folder of its own")
	says(t, exitWrongUse, "run --project 1,9", "no project 9")
	says(t, exitFailure, "run --where HuisIdBSV>100", "the sample is empty")
	storetest.Must(t, os.RemoveAll("aggregate"))
	says(t, exitWrongUse, "run --project 1 --aggregate aggregate", "runs of all homes")
}
