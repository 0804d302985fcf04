package importer

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/runs"
)

// recorder makes the record of an import. Records are shared and compared, so nothing in it may name a person:
// no supplier's id, no file's name, and no message that could quote either. The recorder of a dry run is nil.
type recorder struct {
	folders store.Folders
	record  *runs.Record
	// files has the paths that are being fingerprinted, or have been.
	files map[string]bool
	// Files are fingerprinted while the import goes on, one at a time.
	pending sync.WaitGroup
	turn    sync.Mutex
}

func newRecorder(options *Options) *recorder {
	if options.DryRun || options.Folders.Aggregate == "" {
		return nil
	}
	record := runs.New(runs.ImportCommand, "", transform.Version())
	record.Settings[OnConflictFlag] = string(cmp.Or(options.OnConflict, Refuse))
	if options.DateOrder != "" {
		record.Settings[DateOrderFlag] = string(options.DateOrder)
	}
	if options.LowTariff != "" {
		record.Settings[LowTariffFlag] = options.LowTariff
	}
	return &recorder{folders: options.Folders, record: record, files: map[string]bool{}}
}

// addFile fingerprints a file on disk, once. The record knows it by its number.
func (r *recorder) addFile(ctx context.Context, path string) {
	if r == nil || r.files[path] {
		return
	}
	r.files[path] = true
	name := fmt.Sprintf("file %d", len(r.files))
	r.pending.Go(func() {
		r.turn.Lock()
		defer r.turn.Unlock()
		if ctx.Err() == nil {
			r.record.AddInput(name, path)
		}
	})
}

// addPolicies notes those of single homes, by their number.
func (r *recorder) addPolicies(policies map[int64]Policy) {
	if r == nil {
		return
	}
	for id, policy := range policies {
		r.record.Settings[fmt.Sprintf("%s %d", OnConflictFlag, id)] = string(policy)
	}
}

// addCommit lets an undo find this record.
func (r *recorder) addCommit(undo *store.Undo) {
	if r != nil {
		r.record.Commit = undo.ID()
	}
}

// succeed writes the record, and tells the report how that went. The import stands in any case.
func (r *recorder) succeed(report *Report) {
	if r == nil {
		return
	}
	r.pending.Wait()
	for name, count := range report.counts() {
		r.record.Metrics[name] = float64(count)
	}
	r.record.Changes = report.anonymousChanges()
	if err := r.record.End(r.folders, nil); err != nil {
		report.RecordError = err.Error()
		return
	}
	report.Record = r.record.ID()
}

// fail writes the record of an import that stopped, unless that would be the first trace of a workspace.
// Only a conflict comes with a report.
func (r *recorder) fail(cause error, report *Report) {
	if r == nil {
		return
	}
	r.pending.Wait()
	if _, err := os.Stat(r.folders.Aggregate); err != nil && !r.folders.HasIndex() {
		return
	}
	if report != nil {
		r.record.Changes = report.anonymousChanges()
	}
	_ = r.record.End(r.folders, anonymous(cause)) // the import's own error is the one to tell
}

// anonymous tells the kind of an error, without the names and the values in it.
func anonymous(err error) error {
	if question, is := errors.AsType[*Question](err); is {
		return fmt.Errorf("the files can be read in more than one way, which --%s settles", question.Flag)
	}
	for _, kind := range []error{context.Canceled, context.DeadlineExceeded, store.ErrLocked} {
		if errors.Is(err, kind) {
			return kind
		}
	}
	if errors.Is(err, ErrConflict) {
		return fmt.Errorf("values are in conflict, which --%s settles", OnConflictFlag)
	}
	return errors.New("the files could not be imported")
}

// counts are the report's, as a record's metrics.
func (r *Report) counts() map[string]int {
	counts := map[string]int{
		"files":                len(r.Files),
		"rows":                 0,
		"homes_added":          len(r.Added),
		"homes_extended":       len(r.Changed),
		"homes_unchanged":      len(r.Unchanged),
		"homes_without_values": len(r.WithoutValues),
		"values_imported":      0,
		"values_known":         r.Known,
		"cells_empty":          r.Empty,
	}
	for _, file := range r.Files {
		counts["rows"] += file.Rows
	}
	for _, total := range r.Totals {
		counts["values_imported"] += total.Values
	}
	for _, a := range r.Adjustments {
		if a.Rows > 0 {
			counts["rows_"+a.Effect] += a.Rows
		}
		if a.Values > 0 {
			counts["values_"+a.Effect] += a.Values
		}
	}
	return counts
}
