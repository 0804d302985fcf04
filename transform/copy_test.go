package transform_test

import (
	"fmt"
	"maps"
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
)

const allUpToDate = "[up to date up to date up to date up to date up to date up to date] []"

// copyWorkspace gives every file a new time, as cp -r and git clone do.
func copyWorkspace(t *testing.T, from store.Folders) store.Folders {
	t.Helper()
	dir := t.TempDir()
	storetest.Must(t, os.CopyFS(dir, os.DirFS(filepath.Dir(from.Mapped))))
	return store.Workspace(dir)
}

func statusOf(t *testing.T, options transform.Options) transform.Status {
	t.Helper()
	options, err := options.Resolve()
	storetest.Must(t, err)
	index, err := dataset.ReadIndex(options.Folders, options.Review)
	storetest.Must(t, err)
	status, err := transform.CheckStatus(options, index)
	storetest.Must(t, err)
	return status
}

func TestACopyIsUpToDate(t *testing.T) {
	original := transform.Options{Folders: storetest.CopyCase(t, "edges")}
	mustRun(t, original)
	copied := transform.Options{Folders: copyWorkspace(t, original.Folders)}
	if got := describeStatus(t, copied); got != allUpToDate {
		t.Errorf("the status is %s", got)
	}
	theirs := statusOf(t, original)
	ours := statusOf(t, copied)
	if ours.Fingerprint == "" || ours.Fingerprint != theirs.Fingerprint || ours.Written != theirs.Written {
		t.Errorf("the copy has %s of %v, the original %s of %v",
			ours.Fingerprint, ours.Written, theirs.Fingerprint, theirs.Written)
	}
	if !mustRun(t, copied).UpToDate {
		t.Error("a run in the copy had work to do")
	}

	// That run has renewed the shortcuts, so the next has nothing to write at all.
	before := storetest.Checksums(t, copied.Folders.SideFolder(""), "*.json")
	mustRun(t, copied)
	if !maps.Equal(before, storetest.Checksums(t, copied.Folders.SideFolder(""), "*.json")) {
		t.Error("the second run in the copy wrote its manifest")
	}
}

func TestACopyRecomputesOnlyTheProjectThatChanged(t *testing.T) {
	original := transform.Options{Folders: storetest.CopyCase(t, "edges")}
	projects := mustRun(t, original).Projects
	copied := transform.Options{Folders: copyWorkspace(t, original.Folders)}
	storetest.Write(t, copied.Folders.HouseholdPath(60), cleanTable()...)

	status := statusOf(t, copied)
	differing := 0
	for project, theirs := range statusOf(t, original).Projects {
		if status.Projects[project] != theirs {
			differing++
		}
	}
	if got := fmt.Sprint(status.Reasons, status.ChangedHomes, differing); got != "[household 60 changed] map[60:true] 1" {
		t.Errorf("got %s", got)
	}
	if report := mustRun(t, copied); report.Copied != projects-1 {
		t.Errorf("copied %d projects of %d", report.Copied, projects)
	}
}

func TestACopyReadsItsOwnReview(t *testing.T) {
	folders := storetest.CopyCase(t, "reference")
	reviewIn := func(f store.Folders) string { return filepath.Join(filepath.Dir(f.Mapped), "review.csv") }
	storetest.Must(t, os.WriteFile(reviewIn(folders), []byte("HuisIdBSV,Meenemen\n1,0\n"), 0o666))
	mustRun(t, transform.Options{Folders: folders, Review: reviewIn(folders)})
	copied := transform.Options{Folders: copyWorkspace(t, folders)}
	storetest.Must(t, os.RemoveAll(filepath.Dir(folders.Mapped)))

	report := mustRun(t, copied)
	if !report.UpToDate || !strings.Contains(report.Settings, reviewIn(copied.Folders)) {
		t.Errorf("got %v", report.Summary())
	}
}

func TestVerifyAndRerunTakeNoShortcut(t *testing.T) {
	options := transform.Options{Folders: storetest.Project(t, cleanTable())}
	path := options.Folders.HouseholdPath(1)
	// The name of the program that wrote a file is in its footer, and can change without harm.
	rewrite := func(old, replacement string) {
		content, err := os.ReadFile(path)
		storetest.Must(t, err)
		storetest.Must(t, os.WriteFile(path, []byte(strings.ReplaceAll(string(content), old, replacement)), 0o666))
		storetest.Must(t, os.Chtimes(path, time.Time{}, time.Unix(100, 0)))
	}
	rewrite("etd", "abc")
	first := mustRun(t, options).Record.Inputs["tables"]
	rewrite("abc", "xyz")

	_, problems, err := transform.Verify(t.Context(), options)
	storetest.Must(t, err)
	if len(problems) != 1 || !strings.Contains(problems[0].Error(), "household 1: its table has the size and the time") {
		t.Errorf("the problems are %v", problems)
	}
	options.Rerun = true
	if second := mustRun(t, options).Record.Inputs["tables"]; second == first {
		t.Errorf("both runs have the fingerprint %s", first)
	}
}

func TestASkimSeesAReplacedOutput(t *testing.T) {
	original := storetest.CopyCase(t, "reference")
	mustRun(t, transform.Options{Folders: original})
	folders := copyWorkspace(t, original)
	index, err := dataset.ReadIndex(folders, "")
	storetest.Must(t, err)
	skim := func() string {
		status, err := transform.SkimStatus(transform.Options{Folders: folders}, index)
		storetest.Must(t, err)
		return fmt.Sprint(status.Stages, status.Reasons)
	}
	if got := skim(); got != allUpToDate {
		t.Errorf("the status is %s", got)
	}
	damageOutput(t, folders, data.Calculated, "pandas")
	if got := skim(); !strings.Contains(got, "household_calculated.parquet has changed") {
		t.Errorf("the status is %s", got)
	}
}
