package transform_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

var cases = []string{"reference", "corrections", "edges"}

func mustRun(t testing.TB, options transform.Options) *transform.Report {
	t.Helper()
	report, err := transform.Run(t.Context(), options)
	storetest.Must(t, err)
	return report
}

// published returns the options that give etdtransform's tables, for some stages or all.
func published(folders store.Folders, stages ...transform.Stage) transform.Options {
	return transform.Options{Folders: folders, Method: transform.ETD, Bins: data.FloorBins, Stages: stages}
}

func outputs(t testing.TB, folders store.Folders) map[string]string {
	return storetest.Checksums(t, folders.Aggregate, "*.parquet")
}

func readOutput(t testing.TB, folders store.Folders, table data.Table) *storetest.Table {
	return storetest.Read(t, filepath.Join(folders.Aggregate, table.File()))
}

func wantError(t testing.TB, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

func TestCases(t *testing.T) {
	for _, name := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folders := storetest.CopyCase(t, name)
			mapped := storetest.Checksums(t, folders.Mapped, "*")
			if report := mustRun(t, published(folders)); len(report.Tables) != 19 {
				t.Errorf("wrote %d tables, want 19", len(report.Tables))
			}
			storetest.CompareFolders(t, storetest.TestData(name, "expected"), folders.Aggregate)
			if !maps.Equal(mapped, storetest.Checksums(t, folders.Mapped, "*")) {
				t.Error("the mapped folder changed")
			}
		})
	}
}

func TestStagesOneAtATime(t *testing.T) {
	for _, name := range cases {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			folders := storetest.CopyCase(t, name)
			for _, stage := range transform.Stages() {
				mustRun(t, published(folders, stage))
			}
			storetest.CompareFolders(t, storetest.TestData(name, "expected"), folders.Aggregate)
		})
	}
}

func TestAMeterThatCatchesUpInAGapIsNoNeighbourWhileItStandsStill(t *testing.T) {
	const (
		rows     = 1000
		stuckAt  = 400
		caughtUp = 500
	)
	// Both heat pumps use 0.2 kWh in each step. The second one's Diffs show only zeros and a gap.
	home := func(isStuck bool) []store.NamedColumn {
		minutes := make([]int, rows)
		readings := make([]float64, rows)
		diffs := make([]float64, rows)
		for row := range rows {
			minutes[row] = 5 * row
			readings[row] = 500 + 0.2*float64(row)
			if isStuck && row > stuckAt && row < caughtUp {
				readings[row] = readings[stuckAt]
			}
		}
		if isStuck {
			readings[caughtUp-1] = data.Null()
		}
		for row := 1; row < rows; row++ {
			diffs[row] = data.Round10(readings[row] - readings[row-1])
		}
		return []store.NamedColumn{
			storetest.Minutes(minutes...),
			storetest.Floats(data.HeatPump.String(), readings...),
			storetest.Floats(data.HeatPump.Diff(), diffs...),
		}
	}

	for name, runs := range map[string][][]transform.Stage{
		"in one run":        {transform.Stages()},
		"a stage at a time": {transform.Stages()[:1], transform.Stages()[1:2]},
	} {
		folders := storetest.Project(t, home(false), home(true))
		for _, stages := range runs {
			mustRun(t, transform.Options{Folders: folders, Method: transform.Analog, Stages: stages})
		}
		averages := readOutput(t, folders, data.Averages).Floats(data.HeatPump.Columns().Average)
		if got := averages[stuckAt+50]; got != 0.2 {
			t.Errorf("%s, the average is %v while one meter is stuck, want the other's 0.2", name, got)
		}
	}
}

// The expected folders have one row group for all households, as etdtransform's do.
func TestEachStageFromAnotherProgramsFiles(t *testing.T) {
	for _, name := range []string{"reference", "edges"} {
		for _, stage := range transform.Stages()[1:] {
			t.Run(name+"/"+stage.String(), func(t *testing.T) {
				t.Parallel()
				folders := store.Workspace(t.TempDir())
				expected := storetest.TestData(name, "expected")
				storetest.Must(t, os.CopyFS(folders.Aggregate, os.DirFS(expected)))
				for _, table := range stage.Tables(data.Intervals()) {
					storetest.Must(t, os.Remove(filepath.Join(folders.Aggregate, table.File())))
				}
				mustRun(t, published(folders, stage))
				for _, table := range stage.Tables(data.Intervals()) {
					storetest.CompareFiles(t, filepath.Join(expected, table.File()), filepath.Join(folders.Aggregate, table.File()))
				}
			})
		}
	}
}

func TestFilesDoNotDependOnTheNumberOfWorkers(t *testing.T) {
	for _, name := range cases[1:] {
		var first map[string]string
		for _, workers := range []int{1, 2, 7} {
			folders := storetest.CopyCase(t, name)
			mustRun(t, transform.Options{Folders: folders, Workers: workers})
			if first == nil {
				first = outputs(t, folders)
			} else if !maps.Equal(first, outputs(t, folders)) {
				t.Errorf("%s: %d workers give other bytes than one", name, workers)
			}
		}
	}
}

func TestReport(t *testing.T) {
	var last transform.Progress
	options := transform.Options{Folders: storetest.CopyCase(t, "edges"), Method: transform.ETD}
	options.OnProgress = func(p transform.Progress) {
		if p.Fraction < last.Fraction {
			t.Errorf("progress fell from %v to %v", last.Fraction, p.Fraction)
		}
		last = p
	}
	report := mustRun(t, options)
	got := fmt.Sprint(report.Households, report.Projects, report.LeftOut, report.Unreviewed, report.Rows, last.Fraction)
	if got != "35 4 1 1 27755 1" {
		t.Errorf("got %s", got)
	}
	warnings, err := os.ReadFile(report.WarningsPath)
	storetest.Must(t, err)
	if lines := strings.Count(string(warnings), "\n"); lines != report.Warnings() {
		t.Errorf("the warnings file has %d of %d warnings", lines, report.Warnings())
	}
	for kind, want := range map[transform.NoteKind]string{
		transform.NoteRaisedLimit: "household 7, ElektriciteitNetgebruikLaagDiff: limit raised from 1.5 to 1.849 kWh",
		transform.NoteOutlier: "household 6, ElektriciteitNetgebruikLaagDiff: " +
			"its largest Diff, 700 kWh, is over the project's bound of 3.159",
		transform.NoteBlanked:   "spiked and came back",
		transform.NoteOverLimit: "household 50",
	} {
		if got := fmt.Sprint(report.Notes[kind]); !strings.Contains(got, want) {
			t.Errorf("%v: got %s, want %s", kind, got, want)
		}
	}
}

func TestCancelLeavesEarlierOutputs(t *testing.T) {
	folders := storetest.CopyCase(t, "corrections")
	events := 0
	mustRun(t, transform.Options{Folders: folders, OnProgress: func(transform.Progress) { events++ }})
	before := storetest.Checksums(t, folders.Aggregate, "*")
	for stopAt := range events {
		ctx, cancel := context.WithCancel(t.Context())
		seen := 0
		options := transform.Options{Folders: folders, Limits: data.Limits{data.Solar: 0.1}}
		options.OnProgress = func(transform.Progress) {
			seen++
			if seen > stopAt {
				cancel()
			}
		}
		_, err := transform.Run(ctx, options)
		cancel()
		if !errors.Is(err, context.Canceled) || !maps.Equal(before, storetest.Checksums(t, folders.Aggregate, "*")) {
			t.Fatalf("cancelled at event %d: error %v, or the folder changed", stopAt, err)
		}
	}
}

func TestSelectionOfMeters(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	mustRun(t, published(folders))
	full := readOutput(t, folders, data.Imputed)
	onlySolar := transform.Options{Folders: folders, Meters: []data.Meter{data.Solar}}
	_, err := transform.Run(t.Context(), onlySolar)
	wantError(t, err, "covers more meters", "--force")

	onlySolar.Force = true
	got := fmt.Sprint(mustRun(t, onlySolar).Notes[transform.NoteOutputs])
	if !strings.Contains(got, "only Zon-opwekTotaal averaged and imputed") {
		t.Errorf("the report says %s", got)
	}
	selected := readOutput(t, folders, data.Imputed)
	if !slices.Equal(selected.Cells[data.Solar.Diff()], full.Cells[data.Solar.Diff()]) {
		t.Error("the selected meter is filled differently")
	}
	other := data.HeatPump.Columns()
	keptItsDiffs := slices.Equal(selected.Cells[data.HeatPump.Diff()], full.Cells[other.OldDiff])
	if !keptItsDiffs || selected.Cells[other.IsImputed] != nil {
		t.Error("another meter did not keep its original Diffs")
	}
	settings, err := transform.Options{Folders: folders}.Resolve()
	if err != nil || !slices.Equal(settings.Meters, onlySolar.Meters) {
		t.Errorf("the manifest has meters %v (error %v)", settings.Meters, err)
	}
	mustRun(t, transform.Options{Folders: folders, Stages: []transform.Stage{transform.Calculate}})
	allMeters := transform.Options{Folders: folders, Defaults: true, Stages: []transform.Stage{transform.Impute}}
	_, err = transform.Run(t.Context(), allMeters)
	wantError(t, err, "avg_diffs.parquet", "run stage average too")
}

func TestIntervalsThatNoProjectFitsHaveEmptyTables(t *testing.T) {
	gas := func(minutes ...int) []store.NamedColumn {
		return []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.Gas.String(), 1, 1.1, 1.2)}
	}
	folders := storetest.Project(t, gas(0, 5, 10))
	mustRun(t, transform.Options{Folders: folders})
	storetest.Write(t, folders.HouseholdPath(1), gas(0, 30, 60)...)
	for _, stages := range [][]transform.Stage{nil, {transform.Aggregate}} {
		mustRun(t, transform.Options{Folders: folders, Stages: stages})
		for table, want := range map[data.Table]int{"household_5min": 0, "project_15min": 0, "household_60min": 1} {
			got := readOutput(t, folders, table)
			rows := len(got.Cells[data.ReadingDate])
			if rows != want || !slices.Contains(got.Columns, data.ImportTotal.String()) {
				t.Errorf("stages %v: %s has %d rows of %v", stages, table, rows, got.Columns)
			}
		}
	}
	if !mustRun(t, transform.Options{Folders: folders}).UpToDate {
		t.Error("the outputs are not up to date")
	}
}

func TestRealHomesKeepTheirEnergy(t *testing.T) {
	storetest.Long(t)
	for name, households := range map[string]int{"zonnedael": 56, "swiss_heat_pumps": 30} {
		t.Run(name, func(t *testing.T) {
			folders := store.Folders{Mapped: storetest.Real(t, name, "mapped"), Aggregate: t.TempDir()}
			report := mustRun(t, transform.Options{Folders: folders})
			if report.Households != households || report.Imputed == 0 {
				t.Errorf("used %d households and imputed %d values", report.Households, report.Imputed)
			}
			stats := readOutput(t, folders, data.GapStats)
			for row, column := range stats.Cells["column"] {
				bits := data.Method(stats.Floats("bitwise_methods")[row])
				deviation := stats.Floats("deviation")[row]
				closed := bits&(data.AverageStart|data.AverageEnd|data.LimitAdjusted) == 0
				if column == data.ImportLow.Diff() && closed && !(math.Abs(deviation) < 1e-6) {
					t.Errorf("household %v deviates from its meter by %v kWh", stats.Cells[data.HouseholdID][row], deviation)
				}
			}
		})
	}
}
