package importer

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/runs"
)

// The settings in the records of an undo and of a removal.
const (
	undoneSetting  = "import"
	removedSetting = "households"
)

// History returns the records of a workspace's imports, undos and removals, oldest first.
// It comes with an error if some cannot be read.
func History(folders store.Folders) (records []*runs.Record, err error) {
	err = runs.Imports.Newest(folders, func(r *runs.Record) bool {
		records = append(records, r)
		return true
	})
	slices.Reverse(records)
	return records, err
}

// HistoryLines tells in a few lines what each of those did.
func HistoryLines(records []*runs.Record) (lines []string) {
	undoneBy := map[string]string{}
	for _, r := range records {
		undoneBy[r.Settings[undoneSetting]] = r.ID()
	}
	for _, r := range records {
		line := Headline(r)
		if undo := undoneBy[r.ID()]; undo != "" {
			line += "; taken back by " + undo
		}
		lines = append(lines, line)
		lines = append(lines, indented(runs.ChangeLines(r.Changes, nil))...)
	}
	return lines
}

// Headline says when an import, an undo or a removal was, and how it ended.
func Headline(r *runs.Record) string {
	var what string
	switch {
	case r.Outcome == runs.Failed:
		what = "failed: " + r.Error
	case !r.Succeeded():
		what = string(r.Outcome)
	case r.Command == runs.UndoCommand && r.Settings[undoneSetting] == "":
		what = "took back the last import"
	case r.Command == runs.UndoCommand:
		what = "took back " + r.Settings[undoneSetting]
	case r.Command == runs.RemoveCommand:
		what = "removed household " + r.Settings[removedSetting]
	default:
		what = fmt.Sprintf("imported %s values; households: %s added, %s extended",
			r.Metric("values_imported"), r.Metric("homes_added"), r.Metric("homes_extended"))
	}
	return fmt.Sprintf("%s, %s: %s", r.ID(), startOf(r), what)
}

func startOf(r *runs.Record) string { return r.Started.UTC().Format("2006-01-02 15:04 UTC") }

func indented(lines []string) []string {
	for i := range lines {
		lines[i] = "  " + lines[i]
	}
	return lines
}
