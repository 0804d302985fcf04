package watch

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/notify"
	"github.com/etd-explorer/etd/transform/runs"
)

// isPassing reports an error that says nothing about the data: a lock, a stop, or trouble with a disk.
func isPassing(err error) bool {
	_, isOfSystem := errors.AsType[syscall.Errno](err)
	return isOfSystem || errors.Is(err, store.ErrLocked) || errors.Is(err, context.Canceled)
}

// importApart imports things together. If that fails it halves them, until the bad ones are alone and are refused.
// It stops at a passing error.
func importApart[T any](things []T, attempt func([]T) error, refuse func(T, error) error) error {
	err := attempt(things)
	switch {
	case err == nil || isPassing(err):
		return err
	case len(things) == 1:
		return refuse(things[0], err)
	}
	half := len(things) / 2
	if err := importApart(things[:half], attempt, refuse); err != nil {
		return err
	}
	return importApart(things[half:], attempt, refuse)
}

// runImport notes which homes were heard from.
func (w *watcher) runImport(ctx context.Context, options importer.Options) (report *importer.Report, err error) {
	if w.folders().IsImporting() {
		return nil, store.ErrLocked // without the record that each refused import would leave
	}
	start := time.Now()
	err = parallel.Guarded(func() (err error) {
		report, err = importer.Run(ctx, options)
		return err
	})
	if options.Streams != nil || isPassing(err) {
		w.keepForAWhile(runs.Imports, w.recordSince(runs.Imports, start))
	}
	if err != nil {
		return nil, err
	}
	for _, id := range slices.Concat(report.Added, report.Changed) {
		w.memory.Heard[id] = time.Now()
	}
	if len(report.Written) > 0 {
		w.ranVersion = "" // a coarse clock may not show it
	}
	return report, nil
}

// endImports takes the passing error that stopped some imports, or nil.
func (w *watcher) endImports(ctx context.Context, err error) {
	switch {
	case w.waitsForLock(err):
		return
	case err == nil:
		w.clearFailure(notify.ImportFailed)
	case ctx.Err() == nil:
		w.importAfter = time.Now().Add(retryAfter)
		w.reportFailure(notify.ImportFailed, "an import could not read or write its files, and is tried again", err)
	}
	w.remember()
}

// importFiles takes those in the inbox that are whole, and reports whether there were any.
func (w *watcher) importFiles(ctx context.Context) bool {
	in := w.inbox
	start := time.Now()
	if in == nil || start.Before(in.nextScan) {
		return false
	}
	earlierProblem := in.problem
	if in.scan(start) {
		w.remember()
	}
	in.nextScan = start.Add(scanShare * time.Since(start))
	if in.problem != earlierProblem && in.problem != "" {
		w.log("the inbox cannot be read: " + in.problem)
	}

	var files []*arrival
	for _, file := range in.ready(start) {
		if err := checkReadable(file.path); err != nil {
			_ = w.setFileAside(file, err)
			w.remember()
		} else {
			files = append(files, file)
		}
	}
	if len(files) == 0 {
		return false
	}
	attempt := func(files []*arrival) error { return w.importTogether(ctx, files) }
	w.endImports(ctx, importApart(files, attempt, w.setFileAside))
	return true
}

// checkReadable tells a file that is closed to us from trouble with the workspace's disk.
func checkReadable(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	return file.Close()
}

func (w *watcher) importTogether(ctx context.Context, files []*arrival) error {
	var paths, names []string
	for _, file := range files {
		paths = append(paths, file.path)
		names = append(names, file.name)
	}
	options := w.Workspace.ImportOptions(paths...)
	options.Answers = w.Answers
	report, err := w.runImport(ctx, options)
	if err != nil && slices.ContainsFunc(files, (*arrival).hasChanged) {
		return errors.New("it changed while it was read") // which is no trouble with the disk, even if it is gone
	}
	if err != nil {
		return err
	}
	for _, file := range files {
		w.inbox.take(file, "")
	}
	w.logDetails("imported "+data.Some(names), report.Summary())
	return nil
}

func (w *watcher) setFileAside(file *arrival, cause error) error {
	if file.hasChanged() {
		return nil // the next scan sees what it has become
	}
	reason := strings.TrimPrefix(cause.Error(), filepath.ToSlash(file.path)+": ")
	if errors.Is(cause, importer.ErrConflict) {
		reason += "\nif this file is right, import it with 'etd import --on-conflict replace'"
	}
	w.inbox.take(file, reason)
	w.logDetails("set aside "+file.name, strings.Split(reason, "\n"))
	return nil
}
