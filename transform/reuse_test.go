package transform_test

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/manifest"
)

func describeStatus(t *testing.T, options transform.Options) string {
	t.Helper()
	index, err := dataset.ReadIndex(options.Folders, "")
	storetest.Must(t, err)
	status, err := transform.CheckStatus(options, index)
	storetest.Must(t, err)
	return fmt.Sprint(status.Stages, status.Reasons)
}

func TestNothingChangedWritesNothing(t *testing.T) {
	options := transform.Options{Folders: storetest.CopyCase(t, "edges")}
	mustRun(t, options)
	before := storetest.Checksums(t, options.Folders.Aggregate, "*")
	report := mustRun(t, options)
	if !report.UpToDate || !maps.Equal(before, storetest.Checksums(t, options.Folders.Aggregate, "*")) {
		t.Error("the second run wrote something")
	}
	options.Force = true
	if report := mustRun(t, options); report.UpToDate || report.Copied > 0 || len(report.Tables) != 19 {
		t.Errorf("a forced run: %v", report.Summary())
	}
}

// Each change comes on top of the ones before, so that copies of copies are tried too.
func TestIncrementalRunEqualsAFullOne(t *testing.T) {
	storetest.Long(t)
	folders := storetest.CopyCase(t, "edges")
	options := transform.Options{Folders: folders}
	mustRun(t, options)
	decide := func(id int64, status data.Status) func() {
		return func() {
			_, err := dataset.Decide(folders, dataset.Decision{Household: id, Status: status})
			storetest.Must(t, err)
		}
	}
	damageAndLeaveOut := func(table data.Table, after string, id int64) func() {
		return func() {
			damageOutput(t, folders, table, after)
			decide(id, data.LeftOut)()
		}
	}
	rewrite := func(id int64, extra store.NamedColumn) func() {
		return func() { storetest.Write(t, folders.HouseholdPath(id), append(cleanTable(), extra)...) }
	}
	for _, step := range []struct {
		change func()
		reason string
		copied int
	}{
		{decide(41, data.LeftOut), "household 41 now left out", 3},
		{decide(32, data.Included), "household 32 now included", 3},
		{decide(50, data.LeftOut), "household 50 now left out", 3},
		{rewrite(60, floats("Stand", 1, 2, 3, 4, 5)), "household 60 changed", 2},
		{rewrite(60, storetest.Texts("Stand", "a", "b", "c", "d", "e")), "household 60 changed", 0},
		{rewrite(60, floats("CO2", 1, 2, 3, 4, 5)), "household 60 changed", 2},
		{func() { options.Limits = data.Limits{data.HeatPump: 0.04} }, "the limits changed", 0},
		{damageAndLeaveOut(data.Imputed, "GasgebruikOriginal", 40), "household 40 now left out", 0},
		{damageAndLeaveOut(data.Calculated, "PAR1", 60), "household 60 now left out", 0},
	} {
		step.change()
		status := describeStatus(t, options)
		if !strings.Contains(status, step.reason) || strings.Contains(status, "up to date") {
			t.Errorf("the status is %s, want all out of date for: %s", status, step.reason)
		}
		report := mustRun(t, options)
		full := options
		full.Folders.Aggregate = t.TempDir()
		fullReport := mustRun(t, full)
		if report.Copied != step.copied || !maps.Equal(outputs(t, folders), outputs(t, full.Folders)) {
			t.Fatalf(
				"%s: copied %d projects, want %d, or the files differ from a full run's",
				step.reason,
				report.Copied,
				step.copied,
			)
		}
		describe := func(r *transform.Report, folders store.Folders) string {
			var measured []int64
			for home, err := range engine.FindQualities(folders, manifest.LastRun(folders)).All() {
				storetest.Must(t, err)
				measured = append(measured, home.ID)
			}
			return fmt.Sprint(r.Summary()[:2], r.Notes[1:], r.NoteCounts[1:], measured)
		}
		want := describe(fullReport, full.Folders)
		if got := describe(report, folders); got != want {
			t.Errorf("%s: the report is\n%s\nand a full run's\n%s", step.reason, got, want)
		}
	}
}

// damageOutput flips a bit just after a text's first appearance, or in the page
// that follows it, and keeps the file's time as a failing disk would.
func damageOutput(t *testing.T, folders store.Folders, table data.Table, after string) {
	path := filepath.Join(folders.Aggregate, table.File())
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	info, err := os.Stat(path)
	storetest.Must(t, err)
	content[max(strings.Index(string(content), after)+1, 40)] ^= 1
	storetest.Must(t, os.WriteFile(path, content, 0o666))
	storetest.Must(t, os.Chtimes(path, info.ModTime(), info.ModTime()))
}

func TestNeverUpToDateOnOtherSources(t *testing.T) {
	folders := storetest.CopyCase(t, "corrections")
	limits := data.Limits{data.HeatPump: 0.01}
	mustRun(t, published(folders))
	mustRun(t, transform.Options{Folders: folders, Limits: limits, Stages: transform.Stages()[2:]})
	mustRun(t, transform.Options{Folders: folders, Limits: limits, Stages: transform.Stages()[:2]})
	if mustRun(t, transform.Options{Folders: folders, Limits: limits}).UpToDate {
		t.Error("the imputation rests on averages with other limits")
	}

	path := filepath.Join(folders.Aggregate, data.Averages.File())
	storetest.Must(t, os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)))
	if !mustRun(t, transform.Options{Folders: folders, Limits: limits}).UpToDate {
		t.Error("an output that was only touched counts as changed")
	}
	damageOutput(t, folders, data.Averages, "PAR1")
	storetest.Must(t, os.Chtimes(path, time.Unix(2, 0), time.Unix(2, 0)))
	if mustRun(t, transform.Options{Folders: folders, Limits: limits}).UpToDate {
		t.Error("an output with other contents of the same size counts as up to date")
	}
}

func TestStatusFollowsSingleStagesAndOtherPrograms(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	options := transform.Options{Folders: folders}
	const replaced = "[the files of an earlier stage were replaced]"
	want := func(status string) {
		t.Helper()
		if got := describeStatus(t, options); got != status {
			t.Errorf("got  %s\nwant %s", got, status)
		}
	}
	mustRun(t, transform.Options{Folders: folders, Stages: transform.Stages()[:5], Intervals: []data.Interval{"6h"}})
	want("[up to date up to date up to date up to date partly made not run] []")
	mustRun(t, options)

	_, err := dataset.Decide(folders, dataset.Decision{Household: 1, Status: data.LeftOut})
	storetest.Must(t, err)
	report := mustRun(t, transform.Options{Folders: folders, Stages: transform.Stages()[:1]})
	if notes := report.Notes[transform.NoteOutputs]; len(notes) != 5 {
		t.Errorf("want a warning for each later stage, got %v", notes)
	}
	want("[up to date out of date out of date out of date out of date out of date] " + replaced)
	_, err = transform.Run(t.Context(), transform.Options{Folders: folders, Stages: []transform.Stage{transform.Impute}})
	wantError(t, err, "made from other households")
	mustRun(t, options)

	theirs, err := os.ReadFile(storetest.TestData("reference", "expected", data.Calculated.File()))
	storetest.Must(t, err)
	storetest.Must(t, os.WriteFile(filepath.Join(folders.Aggregate, data.Calculated.File()), theirs, 0o666))
	want("[up to date up to date up to date out of date out of date out of date] " + replaced)
}

func TestDamagedInputNeverCrashesARun(t *testing.T) {
	storetest.Long(t)
	sound, err := os.ReadFile(storetest.TestData("edges", "mapped", "household_50_table.parquet"))
	storetest.Must(t, err)
	folders := storetest.Project(t, cleanTable())
	random := rand.New(rand.NewPCG(7, 7))
	refused := 0
	for trial := range 1100 {
		content := append([]byte{}, sound...)
		at := random.IntN(len(content))
		if trial < 1000 {
			content[at] ^= byte(1 + random.IntN(255))
		} else {
			content = content[:at]
		}
		storetest.Must(t, os.WriteFile(folders.HouseholdPath(1), content, 0o666))
		options := transform.Options{Folders: folders, Intervals: []data.Interval{"24h"}, Rerun: true}
		_, err := transform.Run(t.Context(), options)
		if err != nil || trial >= 1000 {
			refused++
			wantError(t, err, "household 1: ", "household_1_table.parquet")
			if strings.Contains(fmt.Sprint(err), "internal error") {
				t.Fatal(err)
			}
		}
	}
	if refused < 300 {
		t.Errorf("only %d damaged files were refused", refused)
	}
}
