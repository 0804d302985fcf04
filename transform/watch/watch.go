// Package watch keeps a workspace up to date with data that keeps coming: files in a folder, and P1 telegrams
// from an MQTT broker. It imports and runs with the same code as a batch, and tells package notify what needs a look.
//
// Nothing here has to happen exactly once. An import of values that a home has already changes nothing,
// so the watch imports first and notes that afterwards, and a kill in between only repeats the import.
package watch

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/notify"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// Options describe a watch, which needs an inbox, a broker or both.
type Options struct {
	// Workspace is resolved again for each round.
	Workspace pipeline.Workspace
	Inbox     string
	// Answers hold for every file in the inbox.
	Answers importer.Answers
	Broker  *Broker
	// Every is the time between two imports of telegrams, in the long run. Zero stands for DefaultEvery.
	Every time.Duration
	// Log gets a line for all that happens, from one goroutine at a time.
	Log func(string)
}

const (
	// pollEvery is the pause between two looks at the inbox and the spool.
	pollEvery = 200 * time.Millisecond
	// retryAfter is the pause after trouble with the disk.
	retryAfter = 30 * time.Second
)

// watcher is the state of the main loop. The broker's goroutines share only the spool, the log and the status.
type watcher struct {
	Options
	folder  string
	started time.Time
	memory  *memory
	status  *statusFile
	outbox  *notify.Outbox
	inbox   *inbox  // nil without one
	stream  *stream // nil without a broker

	// settingsVersion is that of the pipeline file when it was last read, and settingsError why that failed.
	settingsVersion string
	settingsError   error
	// ranVersion is that of the inputs of the last run.
	ranVersion string
	// importAfter and runAgain are when to try once more after trouble with the disk.
	importAfter, runAgain time.Time
	// isWaiting says that another etd has a lock, and that the log has said so.
	isWaiting bool
	// included has the homes that count, as of a version of the inputs.
	included        []data.Household
	includedVersion string

	logTurn sync.Mutex
}

// Run watches until the context ends, and then returns nil. It fails only if it cannot start.
func Run(ctx context.Context, options Options) error {
	w := &watcher{Options: options, started: time.Now()}
	if err := w.checkOptions(); err != nil {
		return err
	}
	w.folder = w.folders().WatchFolder()
	release, err := lockFolder(ctx, w.folder)
	if err != nil {
		return err
	}
	defer release()
	if err := w.open(); err != nil {
		return err
	}

	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	var background sync.WaitGroup
	background.Go(func() { w.outbox.Deliver(ctx) })
	if w.stream != nil {
		background.Go(func() { stop(w.stream.receiver.run(ctx)) })
	}
	w.loop(ctx)
	background.Wait()
	if refusal, is := errors.AsType[refusedError](context.Cause(ctx)); is {
		return refusal
	}
	w.finish(context.WithoutCancel(ctx))
	return nil
}

func (w *watcher) folders() store.Folders { return w.Workspace.Options.Folders }

func (w *watcher) checkOptions() (err error) {
	if w.Inbox == "" && w.Broker == nil {
		return errors.New("a watch needs an inbox or a broker")
	}
	if w.Workspace, err = w.Workspace.Resolve(); err != nil {
		return err
	}
	if _, err := w.Workspace.File.Notify.Webhook.Reveal(); err != nil {
		return fmt.Errorf("%s: notify: %w", w.Workspace.File.Path, err)
	}
	if w.Inbox == "" {
		return nil
	}
	return checkInbox(w.Inbox, w.folders())
}

// open reads what earlier watches have left.
func (w *watcher) open() (err error) {
	removeLeftovers(w.folder)
	if w.memory, err = readMemory(w.folder); err != nil {
		return err
	}
	if w.outbox, err = notify.Open(filepath.Join(w.folder, outboxName), w.log); err != nil {
		return err
	}
	w.status = &statusFile{path: filepath.Join(w.folder, statusName)}
	if w.Inbox != "" {
		w.inbox = newInbox(w.Inbox, w.memory, w.folders().HasIndex())
		w.status.change(func(s *Status) { s.Inbox = store.RealPath(w.Inbox) })
		w.log("watching the inbox " + w.Inbox)
	}
	if w.Broker != nil {
		if w.stream, err = w.openStream(); err != nil {
			return err
		}
	}
	return w.memory.save()
}

func (w *watcher) loop(ctx context.Context) {
	// The faults that a dataset had before its first watch are no news.
	if !w.memory.KnowsFaults && w.folders().HasIndex() && w.readSettings() {
		w.runIfChanged(ctx, firstLook)
	}
	for ctx.Err() == nil {
		w.round(ctx)
		sleep(ctx, pollEvery)
	}
}

// round imports what is ready, runs what changed, and notifies.
func (w *watcher) round(ctx context.Context) {
	if !w.readSettings() {
		return
	}
	reason := forChanges
	if time.Now().After(w.importAfter) {
		hadFiles := w.importFiles(ctx)
		if w.importTelegrams(ctx, false) && !hadFiles {
			reason = forTelegrams
		}
	}
	w.reportSetAside()
	w.reportSilence(time.Now())
	w.runIfChanged(ctx, reason)
}

// finish brings the telegrams that wait into the outputs.
func (w *watcher) finish(ctx context.Context) {
	if w.settingsError == nil && w.importTelegrams(ctx, true) {
		w.runIfChanged(ctx, forTelegrams)
	}
	w.reportSetAside()
	w.log("stopped")
}

// readSettings reads the pipeline file if it has changed, and reports whether it is sound.
func (w *watcher) readSettings() bool {
	version := store.Version(w.Workspace.File.Path)
	if version == w.settingsVersion && w.settingsError == nil {
		return true
	}
	ws, err := w.resolve()
	if err != nil {
		// An editor may be halfway through saving, so the same fault must be there twice.
		isSure := version == w.settingsVersion
		w.settingsVersion = version
		w.settingsError = err
		if isSure {
			w.reportFailure(notify.RunFailed, "the pipeline file cannot be used, so nothing is imported or run", err)
		}
		return false
	}
	w.Workspace = ws
	w.settingsVersion = version
	w.settingsError = nil
	w.ranVersion = ""
	w.outbox.Configure(ws.File.Notify, filepath.Dir(ws.File.Path))
	if w.inbox != nil {
		w.inbox.retrySetAside()
	}
	return true
}

// resolve reads the pipeline file, and the settings that earlier runs were given.
func (w *watcher) resolve() (pipeline.Workspace, error) {
	ws, err := w.Workspace.Resolve()
	if err != nil {
		return ws, err
	}
	if ws.Options.Folders.WatchFolder() != w.folder {
		return ws, errors.New("the mapped folder is another one now; start the watch again")
	}
	return ws, ws.CheckAggregate()
}

// waitsForLock reports whether another etd is writing, which the next round tries again.
func (w *watcher) waitsForLock(err error) bool {
	isLocked := errors.Is(err, store.ErrLocked)
	if isLocked && !w.isWaiting {
		w.log("waiting for another etd that is writing")
	}
	w.isWaiting = isLocked
	return isLocked
}

// remember stores the memory. If that fails, a restart repeats some imports.
func (w *watcher) remember() {
	if err := w.memory.save(); err != nil {
		w.log(err.Error())
	}
}

func (w *watcher) log(text string) {
	if w.Log == nil {
		return
	}
	w.logTurn.Lock()
	defer w.logTurn.Unlock()
	for line := range strings.SplitSeq(text, "\n") {
		w.Log(line)
	}
}

// logDetails logs a headline, and the lines of a report below it.
func (w *watcher) logDetails(headline string, details []string) {
	w.log(strings.Join(append([]string{headline}, details...), "\n  "))
}
