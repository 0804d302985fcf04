package watch

import (
	"context"
	"errors"
	"time"

	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/notify"
	"github.com/etd-explorer/etd/transform/runs"
)

// runReason is what a run is for.
type runReason int

const (
	forChanges runReason = iota
	// forTelegrams is a run of which there are too many to keep each one's record, or to log its report.
	forTelegrams
	// firstLook is a run of a dataset as it was before it was ever watched.
	firstLook
)

// keptRecords is how many of the records stay that telegrams and retries have caused.
const keptRecords = 200

// inputsVersion changes with all that can make the outputs out of date, whoever changed it.
func (w *watcher) inputsVersion() string {
	folders := w.folders()
	return folders.MappedVersion() + store.Version(folders.DecisionsPath(), w.Workspace.Options.Review)
}

func (w *watcher) runIfChanged(ctx context.Context, reason runReason) {
	version := w.inputsVersion()
	isRetry := !w.runAgain.IsZero() && time.Now().After(w.runAgain)
	if version == w.ranVersion && !isRetry || ctx.Err() != nil {
		return
	}
	if !w.folders().HasIndex() {
		w.ranVersion = version
		w.clearFailure(notify.RunFailed) // of the pipeline file
		return
	}

	start := time.Now()
	report, err := w.runPipeline(ctx)
	if w.waitsForLock(err) || err != nil && ctx.Err() != nil {
		return
	}
	w.ranVersion = version
	w.runAgain = time.Time{}
	if isPassing(err) {
		w.runAgain = time.Now().Add(retryAfter)
	}
	record := w.recordSince(runs.Runs, start)
	if reason == forTelegrams || isPassing(err) {
		w.keepForAWhile(runs.Runs, record)
	}
	if err != nil {
		w.reportFailedRun(err, record)
	} else {
		w.logRun(report, reason)
		w.clearFailure(notify.RunFailed)
		w.clearFailure(notify.AssertionFailed)
		w.reportFaults(report.Findings, record, reason != firstLook)
	}
	w.remember()
}

func (w *watcher) runPipeline(ctx context.Context) (report *transform.Report, err error) {
	ws, err := w.resolve()
	if err != nil {
		return nil, err
	}
	w.Workspace = ws
	err = parallel.Guarded(func() (err error) {
		report, err = transform.Run(ctx, ws.Options)
		return err
	})
	return report, err
}

func (w *watcher) logRun(report *transform.Report, reason runReason) {
	lines := report.Summary()
	switch {
	case report.UpToDate:
		w.log("the outputs are up to date")
	case reason == forTelegrams:
		w.log("ran the pipeline: " + lines[len(lines)-1])
	default:
		w.logDetails("ran the pipeline", lines)
	}
}

// recordSince returns the record of the job that started at a moment, or nil. A job that fails does not return its own.
func (w *watcher) recordSince(series runs.Series, start time.Time) (found *runs.Record) {
	_ = series.Newest(w.folders(), func(r *runs.Record) bool {
		isOfJob := r.Command == runs.RunCommand || r.Command == runs.ImportCommand
		if isOfJob && !r.Started.Before(start.Truncate(time.Millisecond)) {
			found = r
		}
		return false
	})
	return found
}

// keepForAWhile has a record deleted once enough such records have followed. It never deletes any other.
func (w *watcher) keepForAWhile(series runs.Series, record *runs.Record) {
	if record == nil {
		return
	}
	m := w.memory
	m.Records = append(m.Records, ownRecord{Series: series, Number: record.Number, Started: record.Started})
	for ; len(m.Records) > keptRecords; m.Records = m.Records[1:] {
		old := m.Records[0]
		if stored, err := old.Series.Read(w.folders(), old.Number); err == nil && stored.Started.Equal(old.Started) {
			_ = old.Series.Remove(w.folders(), old.Number) // one more record does no harm
		}
	}
}

// failedAssertions is empty unless some have rejected the run.
func failedAssertions(err error, record *runs.Record) (assertions []string) {
	if !errors.Is(err, transform.ErrRejected) || record == nil {
		return nil
	}
	for _, check := range record.Checks {
		if !check.Passed {
			assertions = append(assertions, check.Name)
		}
	}
	return assertions
}
