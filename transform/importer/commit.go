package importer

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
)

const useOtherFolder = "etd import cannot extend that layout, so add the files with etdmap, " +
	"or name another folder with --mapped"

// errSharded refuses a folder in which a flat table would hide the shards, or be hidden by them.
var errSharded = errors.New("it keeps its homes in shards, as etdmap does since 2026; " + useOtherFolder)

// stage locks the mapped folder, when the first sheet turns out to be for it.
func (j *job) stage() (err error) {
	if j.staging != nil {
		return nil
	}
	if shards, _ := os.ReadDir(filepath.Join(j.Folders.Mapped, "sharded")); len(shards) > 0 {
		return fmt.Errorf("%s: %w", j.Folders.Mapped, errSharded)
	}
	_, err = os.Stat(j.Folders.Mapped)
	j.madeFolder = err != nil
	if j.staging, err = store.StageFolder(j.Folders.Mapped); err != nil {
		return err
	}
	j.spool = spool{path: j.staging.SidePath("spool"), budget: spoolBytes}
	return nil
}

// unstage discards what was not committed, and a mapped folder that was made for nothing.
func (j *job) unstage() {
	_ = j.spool.close() // closing the staging removes it too
	if j.staging == nil {
		return
	}
	if !j.madeFolder || j.Folders.HasIndex() {
		j.staging.Close()
		return
	}
	j.staging.CloseWithoutTrace()
	_ = os.Remove(j.Folders.Mapped) // only if it is empty
}

// settleClock takes the mapped folder's clock, and refuses another:
// the homes in one folder would otherwise be an hour apart without a trace.
func (j *job) settleClock() error {
	if j.Clock != 0 {
		return dataset.CheckClock(j.Folders, j.Clock)
	}
	own, err := dataset.Clock(j.Folders)
	if own != nil {
		j.Clock = *own
	}
	return err
}

// keepClock records the clock once it is known: the user named it, or stamps were converted to it.
func (j *job) keepClock() error {
	converted := func(s *track) bool { return s.zoned || !s.from.Time.Zone.IsZero() }
	hasConverted := func(h *home) bool { return slices.ContainsFunc(h.tracks, converted) }
	if j.Clock == 0 && !slices.ContainsFunc(j.homes, hasConverted) {
		return nil
	}
	if own, err := dataset.Clock(j.Folders); err != nil || own != nil {
		return err
	}
	return dataset.SetClock(j.staging, j.Clock)
}

// commit completes the index, and makes it and the staged tables the mapped folder's.
func (j *job) commit(ctx context.Context, index *index) error {
	if err := j.spool.close(); err != nil {
		return err
	}
	index.addHomes(j.homes, j.lists)
	if err := index.mergeLists(j.lists); err != nil {
		return err
	}
	j.report.addHomes(j.homes)
	if index.rows == 0 || len(j.lists) == 0 && len(j.report.WithoutValues) == len(j.homes) {
		return errors.New("the files have no rows with a value of any home")
	}
	if !index.changed && len(j.report.Changed) == 0 {
		return nil
	}
	j.report.Written = append(j.report.Written, j.Folders.Mapped)
	if j.DryRun {
		return nil
	}

	index.fillFrequencies()
	if index.changed {
		if err := store.WriteFile(j.staging.Mapped().IndexPath(), index.columns); err != nil {
			return err
		}
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := dataset.RecordDecisions(j.Folders); err != nil {
		return err
	}
	if err := j.staging.RecordImported(j.Folders, j.files); err != nil {
		return err
	}
	undo, err := j.staging.KeepUndo(j.madeFolder)
	if err != nil {
		return err
	}
	j.recorder.addCommit(undo)
	return j.staging.Commit()
}
