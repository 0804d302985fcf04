package storetest

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Must stops the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Long marks a test that -short skips, since it would take minutes under the race detector.
func Long(t testing.TB) {
	if testing.Short() {
		t.Skip("it is long")
	}
}

// moduleRoot is found before any test changes the working folder.
var moduleRoot = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// TestData returns a path in the module's testdata folder.
func TestData(parts ...string) string {
	return filepath.Join(append([]string{moduleRoot, "testdata"}, parts...)...)
}

// Real returns a path among the public datasets that may not be committed. They are in $ETD_REAL_DATA, or else in
// ../shared/real. Without either it skips the test, and it fails one whose file they lack.
func Real(t testing.TB, parts ...string) string {
	t.Helper()
	root := os.Getenv("ETD_REAL_DATA")
	if root == "" {
		root = filepath.Join(moduleRoot, "..", "shared", "real")
		if info, err := os.Stat(root); err != nil || !info.IsDir() {
			t.Skip("the real data is not there: set ETD_REAL_DATA")
		}
	}
	path := filepath.Join(append([]string{root}, parts...)...)
	_, err := os.Stat(path)
	Must(t, err)
	return path
}

// CopyCase returns a new workspace with the mapped folder of a case in testdata.
func CopyCase(t testing.TB, name string) store.Folders {
	t.Helper()
	folders := store.Workspace(t.TempDir())
	Must(t, os.CopyFS(folders.Mapped, os.DirFS(TestData(name, "mapped"))))
	return folders
}

// Checksums returns a digest of each file below a folder whose name matches a pattern.
// It leaves out the records of runs, to which a failed run adds too.
func Checksums(t testing.TB, folder, pattern string) map[string]string {
	t.Helper()
	sums := map[string]string{}
	Must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if matches, _ := filepath.Match(pattern, entry.Name()); !matches || strings.Contains(name, ".etd/runs/") {
			return nil
		}
		content, err := os.ReadFile(filepath.Join(folder, name))
		sums[name] = fmt.Sprintf("%x", sha256.Sum256(content))
		return err
	}))
	return sums
}

// Start is the first stamp of the tables that tests make.
var Start = data.StampOf(time.Date(2023, time.June, 1, 0, 0, 0, 0, time.UTC))

// Minutes makes a ReadingDate column from minutes after [Start].
func Minutes(minutes ...int) store.NamedColumn {
	stamps := make([]data.Stamp, len(minutes))
	for i, m := range minutes {
		stamps[i] = Start.Add(time.Duration(m) * time.Minute)
	}
	return store.NamedColumn{Name: data.ReadingDate, Column: store.Ints(store.Time, stamps)}
}

// Floats makes a numeric column.
func Floats(name string, values ...float64) store.NamedColumn {
	return store.NamedColumn{Name: name, Column: store.Floats(values)}
}

// Texts makes a text column.
func Texts(name string, values ...string) store.NamedColumn {
	return store.NamedColumn{Name: name, Column: store.Texts(values)}
}

// Write writes a table, and the folders above it.
func Write(t testing.TB, path string, columns ...store.NamedColumn) {
	t.Helper()
	Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
	Must(t, store.WriteFile(path, columns))
}

// Project returns a new workspace with one project, whose households have the tables given and ids from 1.
func Project(t testing.TB, tables ...[]store.NamedColumn) store.Folders {
	t.Helper()
	folders := store.Workspace(t.TempDir())
	var ids, ones []float64
	for i, columns := range tables {
		ids = append(ids, float64(i+1))
		ones = append(ones, 1)
		Write(t, folders.HouseholdPath(int64(i+1)), columns...)
	}
	Write(t, folders.IndexPath(),
		Floats(data.HouseholdID, ids...), Floats(data.ProjectID, ones...), Floats(data.Include, ones...))
	return folders
}
