package store_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
)

func mappedIn(dir string) store.Folders { return store.Folders{Mapped: filepath.Join(dir, "mapped")} }

// deliver imports rows of an id, a time of day and a reading.
func deliver(dir, name, rows string) error {
	path := filepath.Join(dir, name)
	text := "HuisId,ReadingDate,Gasgebruik\n" + strings.ReplaceAll(rows, "@", ",2023-07-01 ")
	if _, err := os.Stat(path); err != nil {
		if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
			return err
		}
	}
	options := importer.Options{Files: []string{path}, Folders: mappedIn(dir)}
	options.OnConflict = importer.Replace
	options.Supplier = "acme"
	_, err := importer.Run(context.Background(), options)
	return err
}

const (
	firstRows  = "a@12:00,5\na@12:05,5.1\nb@12:00,7\nb@12:05,7.1\n"
	secondRows = "a@12:05,5.2\na@12:10,5.3\nc@12:00,9\nc@12:05,9.1\n"
	thirdRows  = "b@12:05,7.1\nb@12:10,7.3\n"
)

// mappedActions each change the mapped folder of a workspace that has had two deliveries.
var mappedActions = map[string]func(dir string) error{
	"import": func(dir string) error { return deliver(dir, "third.csv", thirdRows) },
	"undo": func(dir string) error {
		_, err := importer.Undo(mappedIn(dir), false)
		return err
	},
	"remove": func(dir string) error {
		_, err := importer.Remove(mappedIn(dir), []int64{1}, false)
		return err
	},
}

// visibleHomes returns the checksums of the index and the tables as etd sees them. A missing file has 0.
func visibleHomes(dir string) (sums [4]uint32) {
	f := mappedIn(dir)
	for i, path := range []string{f.IndexPath(), f.HouseholdPath(1), f.HouseholdPath(2), f.HouseholdPath(3)} {
		sums[i], _ = store.Checksum(path)
	}
	return sums
}

// settled returns the checksums of all files, once the next job has cleared up.
func settled(t *testing.T, dir string) map[string]string {
	staging, err := store.StageFolder(mappedIn(dir).Mapped)
	storetest.Must(t, err)
	staging.Close()
	return storetest.Checksums(t, mappedIn(dir).Mapped, "*")
}

// tryEachStep has a mishap strike each step of each action, and requires the folder from before or after it.
func tryEachStep(t *testing.T, mishap func(action, dir string, step int64)) {
	for action, do := range mappedActions {
		dir := t.TempDir()
		mapped := mappedIn(dir).Mapped
		saved := t.TempDir()
		storetest.Must(t, deliver(dir, "first.csv", firstRows))
		storetest.Must(t, deliver(dir, "second.csv", secondRows))
		storetest.Must(t, os.CopyFS(saved, os.DirFS(mapped)))
		visibleBefore := visibleHomes(dir)
		before := settled(t, dir)

		var steps atomic.Int64
		restore := beforeEachChange(func(string) error { steps.Add(1); return nil })
		storetest.Must(t, do(dir))
		restore()
		visibleAfter := visibleHomes(dir)
		after := settled(t, dir)

		outcomes := map[bool]int{}
		for step := range steps.Load() {
			storetest.Must(t, os.RemoveAll(mapped))
			storetest.Must(t, os.CopyFS(mapped, os.DirFS(saved)))
			mishap(action, dir, step)
			visible := visibleHomes(dir)
			files := settled(t, dir)
			isDone := visible == visibleAfter && maps.Equal(files, after)
			if !isDone && (visible != visibleBefore || !maps.Equal(files, before)) {
				t.Fatalf("%s, step %d: the folder is a mix: %v", action, step, files)
			}
			outcomes[isDone]++
		}
		if outcomes[false] < 5 || outcomes[true] < 5 {
			t.Errorf("%s: only %v steps were tried before and after the commit", action, outcomes)
		}
	}
}

func TestEveryWriteOfAnUndoMayFail(t *testing.T) {
	storetest.Long(t)
	for _, lasts := range []bool{false, true} {
		tryEachStep(t, func(action, dir string, step int64) {
			var steps atomic.Int64
			defer beforeEachChange(func(string) error {
				if n := steps.Add(1) - 1; n == step || lasts && n > step {
					return syscall.ENOSPC
				}
				return nil
			})()
			if err := mappedActions[action](dir); err != nil && !errors.Is(err, syscall.ENOSPC) {
				t.Fatalf("%s, step %d: %v", action, step, err)
			}
		})
	}
}

func TestAnUndoIsKilledAtEveryStep(t *testing.T) {
	storetest.Long(t)
	tryEachStep(t, func(action, dir string, step int64) {
		command := exec.CommandContext(t.Context(), os.Args[0])
		command.Env = append(os.Environ(), killDir+"="+dir, killAction+"="+action, fmt.Sprint(killStep, "=", step))
		if output, err := command.CombinedOutput(); err == nil {
			t.Fatalf("%s, step %d: it was not killed: %s", action, step, output)
		}
	})
}

func TestUndoIsOfAnyStagedFileAndCopiesNone(t *testing.T) {
	dir := t.TempDir()
	path := mappedIn(dir).FinePath(1)
	commit := func(stage func(*store.Staging) error) {
		staging, err := store.StageFolder(mappedIn(dir).Mapped)
		storetest.Must(t, err)
		defer staging.Close()
		storetest.Must(t, stage(staging))
		_, err = staging.KeepUndo(false)
		storetest.Must(t, err)
		storetest.Must(t, staging.Commit())
	}
	write := func(s *store.Staging) error { return store.WriteSynced(s.Mapped().FinePath(1), []byte("fine")) }
	remove := func(s *store.Staging) error { return s.RemoveFile(filepath.Base(path)) }
	commit(write)
	original, err := os.Stat(path)
	storetest.Must(t, err)
	for _, stage := range []func(*store.Staging) error{write, remove} {
		commit(stage)
		storetest.Must(t, mappedActions["undo"](dir))
		if now, err := os.Stat(path); err != nil || !os.SameFile(now, original) {
			t.Errorf("the file is not the one that it was: %v", err)
		}
	}
}
