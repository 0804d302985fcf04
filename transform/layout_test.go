package transform_test

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
)

func inParts(options transform.Options) transform.Options {
	options.Layout = data.Parts
	return options
}

func partsOf(t *testing.T, folders store.Folders, table data.Table) (parts []os.FileInfo) {
	t.Helper()
	entries, err := os.ReadDir(filepath.Join(folders.Aggregate, table.File()))
	storetest.Must(t, err)
	for _, entry := range entries {
		info, err := entry.Info()
		storetest.Must(t, err)
		parts = append(parts, info)
	}
	return parts
}

func leaveOut(t *testing.T, folders store.Folders, home int64) {
	t.Helper()
	_, err := dataset.Decide(folders, dataset.Decision{Household: home, Status: data.LeftOut})
	storetest.Must(t, err)
}

func TestPartsHoldTheExpectedTables(t *testing.T) {
	folders := storetest.CopyCase(t, "edges")
	for _, stages := range [][]transform.Stage{transform.Stages()[:3], transform.Stages()[3:]} {
		mustRun(t, inParts(published(folders, stages...)))
	}
	storetest.CompareFolders(t, storetest.TestData("edges", "expected"), folders.Aggregate)
	if !mustRun(t, transform.Options{Folders: folders}).UpToDate {
		t.Error("the folder does not remember its layout")
	}
}

func TestARerunInPartsWritesOnlyWhatChanged(t *testing.T) {
	folders := storetest.CopyCase(t, "edges")
	mustRun(t, inParts(transform.Options{Folders: folders}))
	before := partsOf(t, folders, data.Calculated)
	leaveOut(t, folders, 41)
	report := mustRun(t, transform.Options{Folders: folders})

	kept := 0
	for i, part := range partsOf(t, folders, data.Calculated) {
		if part.Name() == before[i].Name() {
			t.Errorf("%s has the name that it had, so a reader can mix two runs", part.Name())
		}
		if part.ModTime().Equal(before[i].ModTime()) {
			kept++
		}
	}
	if kept != len(before)-1 || report.Copied != kept {
		t.Errorf("%d of %d parts were kept, and %d projects copied", kept, len(before), report.Copied)
	}
	full := transform.Options{Folders: folders}
	full.Folders.Aggregate = t.TempDir()
	mustRun(t, full)
	storetest.CompareFolders(t, full.Folders.Aggregate, folders.Aggregate)

	// Back to single files, nothing is computed, and those are a full run's to the byte.
	report = mustRun(t, transform.Options{Folders: folders, Layout: data.SingleFiles})
	if report.Copied != report.Projects || !maps.Equal(outputs(t, folders), outputs(t, full.Folders)) {
		t.Errorf("the files differ from a full run's: %v", report.Summary())
	}
}

func TestALostOrDamagedPartIsNoticed(t *testing.T) {
	for name, damage := range map[string]func(path string) error{
		"lost":      os.Remove,
		"cut short": func(path string) error { return os.Truncate(path, 100) },
	} {
		folders := storetest.CopyCase(t, "edges")
		mustRun(t, inParts(published(folders)))
		part := partsOf(t, folders, data.Imputed)[1].Name()
		storetest.Must(t, damage(filepath.Join(folders.Aggregate, data.Imputed.File(), part)))
		if _, problems, _ := transform.Verify(t.Context(), transform.Options{Folders: folders}); len(problems) != 1 {
			t.Errorf("%s: verify finds %v", name, problems)
		}
		mustRun(t, transform.Options{Folders: folders})
		storetest.CompareFolders(t, storetest.TestData("edges", "expected"), folders.Aggregate)
	}
}

func TestAUsersFileAmongThePartsIsNeverDeleted(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	mustRun(t, inParts(transform.Options{Folders: folders}))
	own := filepath.Join(folders.Aggregate, data.Calculated.File(), "notes.txt")
	storetest.Must(t, os.WriteFile(own, nil, 0o666))
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders, Force: true})
	wantError(t, err, "notes.txt", "move it away")
}

func TestOnlyTheChosenTablesAreWritten(t *testing.T) {
	folders := storetest.CopyCase(t, "edges")
	full := transform.Options{Folders: folders}
	full.Folders.Aggregate = t.TempDir()
	tables, err := transform.FindTables("Household_60min.parquet", "project_*")
	storetest.Must(t, err)
	wantChosen := func(when string) {
		t.Helper()
		mustRun(t, full)
		want := outputs(t, full.Folders)
		maps.DeleteFunc(want, func(name, _ string) bool {
			return !slices.ContainsFunc(tables, func(table data.Table) bool { return table.File() == name })
		})
		if got := outputs(t, folders); len(got) != 6 || !maps.Equal(got, want) {
			t.Errorf("%s: the folder has %v", when, slices.Sorted(maps.Keys(got)))
		}
	}

	mustRun(t, transform.Options{Folders: folders, Tables: tables})
	wantChosen("at first")
	if !mustRun(t, transform.Options{Folders: folders}).UpToDate {
		t.Error("the folder does not remember its tables")
	}
	_, err = transform.Run(t.Context(), transform.Options{Folders: folders, Stages: transform.Stages()[4:]})
	wantError(t, err, "household_calculated", "--tables")

	leaveOut(t, folders, 41)
	if report := mustRun(t, transform.Options{Folders: folders}); report.Copied != 3 {
		t.Errorf("after one change: %v", report.Summary())
	}
	wantChosen("after one change")

	if report := mustRun(t, transform.Options{Folders: folders, Defaults: true}); len(report.Tables) != 19 {
		t.Errorf("with the defaults: %v", report.Summary())
	}
	leaveOut(t, folders, 40)
	mustRun(t, transform.Options{Folders: folders, Tables: tables})
	wantChosen("over tables that are out of date")
}

func TestALargeProjectHasSeveralParts(t *testing.T) {
	const homes = 1100
	folders := store.Workspace(t.TempDir())
	storetest.Must(t, synth.Write(t.Context(), folders, synth.Size{Households: homes, Projects: 1, Days: 1}))
	options := inParts(transform.Options{Folders: folders, Tables: []data.Table{data.Table("household_60min")}})
	mustRun(t, options)
	if parts := partsOf(t, folders, options.Tables[0]); len(parts) != 3 {
		t.Fatalf("there are %d parts", len(parts))
	}
	opened, err := query.Open(folders, "")
	storetest.Must(t, err)
	for id := range int64(homes + 2) {
		held, err := opened.Holds(options.Tables[0], id)
		if want := id >= 1 && id <= homes; held != want || err != nil {
			t.Errorf("household %d is held: %v, %v", id, held, err)
		}
	}
}
