package transform_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/engine"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/runs"
)

// fuzzSideFile puts a file among the side files of a stored workspace, starting from those that the releases wrote.
func fuzzSideFile(f *testing.F, name string, read func(*testing.T, store.Folders)) {
	seeds, err := filepath.Glob(storetest.TestData("workspaces", "*", "aggregate", ".etd", name))
	storetest.Must(f, err)
	for _, path := range seeds {
		content, err := os.ReadFile(path)
		storetest.Must(f, err)
		f.Add(content)
	}
	dir := f.TempDir()
	storetest.Must(f, os.CopyFS(dir, os.DirFS(storetest.TestData("workspaces", "4"))))
	folders := store.Workspace(dir)
	f.Fuzz(func(t *testing.T, content []byte) {
		storetest.Must(t, os.WriteFile(folders.SidePath(name), content, 0o666))
		read(t, folders)
	})
}

// Whatever a manifest says, a forced run either names it as the cause or leaves outputs that are up to date.
func FuzzManifest(f *testing.F) {
	fuzzSideFile(f, "manifest.json", func(t *testing.T, folders store.Folders) {
		options := transform.Options{Folders: folders, Defaults: true, Force: true}
		if _, err := transform.CheckStatus(options, nil); err != nil {
			wantError(t, err, "manifest.json")
			return
		}
		if _, err := manifest.ParseHead(folders); err != nil {
			t.Errorf("the manifest can be read, but not its head: %v", err)
		}
		mustRun(t, options)
		if got := describeStatus(t, options); got != allUpToDate {
			t.Errorf("the status is %s", got)
		}
	})
}

func FuzzRecord(f *testing.F) {
	fuzzSideFile(f, filepath.Join("runs", "1.json"), func(t *testing.T, folders store.Folders) {
		record, err := runs.Runs.Read(folders, 1)
		if err != nil {
			if !errors.Is(err, fs.ErrNotExist) {
				wantError(t, err, "1.json")
			}
			return
		}
		for _, line := range runs.Compare(transform.MetricNames(), record, record) {
			if line.Differs() {
				t.Errorf("a record differs from itself in %v", line)
			}
		}
	})
}

func FuzzQualityCache(f *testing.F) {
	fuzzSideFile(f, "quality.gob", func(t *testing.T, folders store.Folders) {
		for home, err := range engine.FindQualities(folders, 1).All() {
			if (home == nil) == (err == nil) {
				t.Errorf("a record is %v, with the error %v", home, err)
			}
		}
	})
}
