package importer

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/runs"
)

// Remove deletes homes from the mapped folder for good, as a whole or not at all. No other home gets their numbers.
// What was kept to undo the last import goes too, since that may have their values and their names.
func Remove(folders store.Folders, ids []int64, dryRun bool) (*Withdrawal, error) {
	if len(ids) == 0 {
		return nil, errors.New("name a household to remove")
	}
	if !folders.HasIndex() {
		return nil, fmt.Errorf("%s has no homes to remove", folders.Mapped)
	}
	record := runs.New(runs.RemoveCommand, "", transform.Version())
	j := newJob(Options{Folders: folders, DryRun: dryRun}, nil)
	defer j.unstage()
	if err := j.stage(); err != nil {
		return nil, err
	}
	w := &Withdrawal{Removed: slices.Compact(slices.Sorted(slices.Values(ids))), DryRun: dryRun}
	if err := j.stageRemoval(w); err != nil {
		return nil, err
	}
	if dryRun {
		return w, nil
	}
	if err := dataset.RecordDecisions(folders); err != nil {
		return nil, err
	}
	if err := j.staging.Commit(); err != nil {
		return nil, err
	}
	record.Settings[removedSetting] = data.List(w.Removed)
	w.record(folders, record)
	return w, nil
}

func (j *job) stageRemoval(w *Withdrawal) error {
	x, err := j.readIndex()
	if err != nil {
		return err
	}
	verb := "removed"
	if w.DryRun {
		verb = "would remove"
	}
	left := count(x.rows)
	for _, id := range w.Removed {
		row, isListed := x.byID[id]
		if x.removed.Has(id) && !isListed {
			return fmt.Errorf("household %d has been removed already", id)
		}
		if !isListed {
			return fmt.Errorf("there is no household %d", id)
		}
		left = slices.DeleteFunc(left, func(other int32) bool { return int(other) == row })
		files, err := j.removeFiles(id)
		if err != nil {
			return err
		}
		w.Files = append(w.Files, files...)
		name := runs.HomeName(id, x.get(data.SupplierHouseholdID, row))
		gone := data.List(append([]string{"its row in the index"}, files...))
		w.summary = append(w.summary, fmt.Sprintf("%s household %s: %s", verb, name, gone))
	}

	outputs := "the outputs still have what was removed, until the next run in each environment; so do your exports"
	if len(left) == 0 {
		outputs = "no home is left to run on, so delete the outputs and your exports, which still have what was removed"
	}
	w.consequences = []string{outputs, "a delivery that still has a removed home brings it back, under a new number"}

	for i := range x.columns {
		x.columns[i].Column = x.columns[i].Take(left)
	}
	if err := store.WriteFile(j.staging.Mapped().IndexPath(), x.columns); err != nil {
		return err
	}
	if err := dataset.StageRemoved(j.Folders, j.staging, w.Removed); err != nil {
		return err
	}
	return j.staging.ForgetUndo()
}

// removeFiles has the commit delete those of a home, and returns their names in the mapped folder.
func (j *job) removeFiles(id int64) (names []string, err error) {
	f := j.Folders
	for _, path := range []string{f.HouseholdPath(id), f.FinePath(id), f.MappedSidePath(historyName(id))} {
		if _, err := os.Lstat(path); err != nil {
			continue
		}
		name, err := filepath.Rel(f.Mapped, path)
		if err != nil {
			return nil, err
		}
		if err := j.staging.RemoveFile(name); err != nil {
			return nil, err
		}
		names = append(names, filepath.ToSlash(name))
	}
	return names, nil
}
