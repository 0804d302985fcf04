package importer

import (
	"fmt"
	"os"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/runs"
)

// Withdrawal is the outcome of [Undo] or [Remove].
type Withdrawal struct {
	// Import is the id of the record of the import that was taken back, if that is still there.
	Import string `json:"import,omitempty"`
	// Removed are the homes that are gone for good, by HuisIdBSV.
	Removed []int64 `json:"removed,omitempty"`
	// Files are those in the mapped folder that were put back or deleted.
	Files  []string `json:"files"`
	DryRun bool     `json:"dry_run"`
	// Record is the id of its own record, if it left one. RecordError says why that could not be written.
	Record      string `json:"record,omitempty"`
	RecordError string `json:"record_error,omitempty"`

	// summary says what was done, and consequences what the user has to know after that.
	summary, consequences []string
}

// Summary tells in some lines what was done.
func (w *Withdrawal) Summary() []string {
	if w.DryRun {
		return append([]string{dryRunLine}, w.summary...)
	}
	return slices.Concat(w.summary, recordLines(w.Record, w.RecordError), w.consequences)
}

// Headline is the first thing that was done, or would be.
func (w *Withdrawal) Headline() string { return w.summary[0] }

// Undo takes back the last import that changed the mapped folder, to the byte. Like an import, it happens as a whole
// or not at all. It refuses if anything else has changed the folder since.
func Undo(folders store.Folders, dryRun bool) (*Withdrawal, error) {
	if _, err := os.Stat(folders.Mapped); err != nil {
		return nil, fmt.Errorf("there is no folder %s, and so no import to take back", folders.Mapped)
	}
	record := runs.New(runs.UndoCommand, "", transform.Version())
	staging, err := store.StageFolder(folders.Mapped)
	if err != nil {
		return nil, err
	}
	undo, err := stageAndUndo(folders, staging, dryRun)
	staging.CloseWithoutTrace()
	if err != nil {
		return nil, err
	}

	w := &Withdrawal{Files: undo.Names(), DryRun: dryRun}
	w.describeUndo(folders, undo)
	if dryRun {
		return w, nil
	}
	if undo.MadeFolder {
		_ = os.Remove(folders.Mapped) // only if it is empty
	}
	record.Commit = undo.ID()
	if w.Import != "" {
		record.Settings[undoneSetting] = w.Import
	}
	w.record(folders, record)
	return w, nil
}

func stageAndUndo(folders store.Folders, staging *store.Staging, dryRun bool) (*store.Undo, error) {
	undo, err := staging.StageUndo()
	if err != nil || dryRun {
		return undo, err
	}
	if err := dataset.RecordDecisions(folders); err != nil {
		return nil, err
	}
	return undo, staging.Commit()
}

// describeUndo tells what the import had brought, as far as its record is still there.
func (w *Withdrawal) describeUndo(folders store.Folders, undo *store.Undo) {
	what := "the last import"
	var brought []string
	// The undo stands without the records, so one that cannot be read is passed over.
	_ = runs.Imports.Newest(folders, func(r *runs.Record) bool {
		if r.Command == runs.ImportCommand && r.Commit == undo.ID() {
			w.Import = r.ID()
			what = fmt.Sprintf("import %s of %s", r.ID(), startOf(r))
			brought = indented(runs.ChangeLines(r.Changes, nil))
		}
		return w.Import == ""
	})
	verb := "took back"
	if w.DryRun {
		verb = "would take back"
	}
	line := fmt.Sprintf("%s %s, which changed %s in %s", verb, what, data.Count(len(w.Files), "file"), folders.Mapped)
	w.summary = []string{line}
	if len(brought) > 0 {
		w.summary = append(append(w.summary, "that import had brought:"), brought...)
	}
	if store.IsAggregate(folders.Aggregate) {
		w.consequences = []string{"outputs that were made since that import still have its values, until the next run"}
	}
}

// record writes one. What was done stands in any case.
func (w *Withdrawal) record(folders store.Folders, record *runs.Record) {
	if folders.Aggregate == "" {
		return
	}
	if err := record.End(folders, nil); err != nil {
		w.RecordError = err.Error()
		return
	}
	w.Record = record.ID()
}
