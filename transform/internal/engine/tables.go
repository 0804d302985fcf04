package engine

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/manifest"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// tablePath prefers what this run has already written.
func (j *Job) tablePath(table data.Table) (path string, found bool) {
	if slices.Contains(j.Result.Tables, table) {
		return j.Staging.TablePath(table), true
	}
	if j.manifest.Outputs[table].Run == j.manifest.Run {
		return "", false // this run drops it
	}
	return j.request.Folders.TablePath(table)
}

// needTable is tablePath for a table that a stage cannot do without.
func (j *Job) needTable(table data.Table) (string, error) {
	path, found := j.tablePath(table)
	if !found && j.manifest.Outputs[table].IsSkipped {
		return "", fmt.Errorf("%s has no %s, which --tables left out; run from stage %v on",
			j.request.Folders.Aggregate, table.File(), stage.Combine)
	}
	if !found {
		return "", fmt.Errorf("%s has no %s; run stage %v first", j.request.Folders.Aggregate, table.File(), stage.Of(table))
	}
	return path, nil
}

// dropTable gives an output an entry without a file. An earlier one is removed if we wrote it.
func (j *Job) dropTable(table data.Table, entry manifest.Output, reason string) error {
	_, found := j.request.Folders.TablePath(table)
	if found && j.manifest.Outputs[table].Bytes == 0 {
		j.notef(NoteOutputs, "%s is another program's and was left as it is, although %s", table.File(), reason)
		return nil
	}
	j.manifest.Enter(table, entry)
	if !found {
		return nil
	}
	j.notef(NoteOutputs, "removed %s: %s", table.File(), reason)
	return j.Staging.Remove(table)
}

// checkReplaceable refuses a run whose commit would delete files that are not ours.
func (j *Job) checkReplaceable() error {
	for _, s := range j.request.Stages {
		for _, table := range s.Tables(j.request.Intervals) {
			if err := j.request.Folders.CheckReplaceable(table, j.request.Settings.Layout); err != nil {
				return err
			}
		}
	}
	return nil
}

// protectFullerOutputs refuses to replace a table by one in which fewer meters are imputed.
func (j *Job) protectFullerOutputs() error {
	stages := j.request.Stages
	if j.request.Force || !slices.Contains(stages, stage.Average) && !slices.Contains(stages, stage.Impute) {
		return nil
	}
	selected := j.request.Settings.Imputed()
	isLost := func(m data.Meter) bool { return !slices.Contains(selected, m) }
	for _, s := range stages {
		for _, table := range s.Tables(j.request.Intervals) {
			_, found := j.request.Folders.TablePath(table)
			if found && s != stage.Combine && slices.ContainsFunc(j.manifest.Outputs[table].Imputed(), isLost) {
				return fmt.Errorf("%s covers more meters than this selection; "+
					"use --force to replace it, or --aggregate to write elsewhere", table.File())
			}
		}
	}
	return nil
}

// noteLeftBehind warns of outputs that no longer follow from the ones before them.
func (j *Job) noteLeftBehind() {
	for _, s := range stage.All() {
		var behind []data.Table
		for _, table := range s.Tables(data.Intervals()) {
			if _, found := j.tablePath(table); found && j.manifest.IsBehind(table) {
				behind = append(behind, table)
			}
		}
		if len(behind) > 0 {
			j.notef(NoteOutputs, "out of date until stage %v runs on the new files: %s", s, data.List(behind))
		}
	}
}
