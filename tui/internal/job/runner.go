package job

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui/internal/dialog"
	"github.com/etd-explorer/etd/tui/internal/load"
	"github.com/etd-explorer/etd/tui/internal/opened"
	"github.com/etd-explorer/etd/tui/internal/screen"
)

// Runner starts jobs, and tells the user how they ended.
type Runner struct {
	// Now is the clock of the log.
	Now func() time.Time

	dataset *opened.Dataset
	loop    *load.Loop
	dialogs *dialog.Host
	last    *Job
	running *worker // nil between jobs
}

// worker is the side of a job that is in the background.
type worker struct {
	Reporter
	cancel context.CancelFunc
	done   chan struct{}

	// These are set before done is closed.
	then load.Change
	err  error
}

// NewRunner returns a runner that has the dataset opened again after each job.
func NewRunner(dataset *opened.Dataset, loop *load.Loop, dialogs *dialog.Host) *Runner {
	return &Runner{Now: time.Now, dataset: dataset, loop: loop, dialogs: dialogs, last: &Job{}}
}

// Last returns the job that is running or else the last one. Before the first, it is empty.
func (r *Runner) Last() *Job { return r.last }

// IsRunning reports whether a job is going on.
func (r *Runner) IsRunning() bool { return r.running != nil }

// Elapsed is the time since the last job started.
func (r *Runner) Elapsed() time.Duration { return r.Now().Sub(r.last.started) }

// TellIfBusy reports whether a job is going on, and if so tells the user.
func (r *Runner) TellIfBusy() bool {
	if r.IsRunning() {
		r.dialogs.Tell(themes.Warning, "the %s is still in progress; ctrl+x cancels it", r.last.Noun)
	}
	return r.IsRunning()
}

// Start starts a job, whose log opens with an announcement. No other job may be running.
func (r *Runner) Start(noun, announcement string, work Work) *Job {
	ctx, cancel := context.WithCancel(r.loop.Context())
	w := &worker{cancel: cancel, done: make(chan struct{})}
	w.counts = map[transform.Note]int{}
	go func() {
		defer close(w.done)
		defer cancel()
		w.err = parallel.Guarded(func() (err error) {
			w.then, err = work(ctx, &w.Reporter)
			return err
		})
	}()

	r.running = w
	r.last = &Job{Noun: noun, started: r.Now()}
	r.Log(themes.Text, announcement)
	r.watch(w)
	return r.last
}

// Log adds lines to the log of the last job.
func (r *Runner) Log(role themes.Role, lines ...string) {
	for _, text := range lines {
		r.last.Log = append(r.last.Log, Entry{At: r.Now(), Role: role, Text: text})
	}
}

// CancelKey asks the running job to stop.
func (r *Runner) CancelKey() screen.Binding {
	return screen.Binding{Keys: "ctrl+x", Help: "cancel the run, import, download or build", Do: r.cancel}
}

func (r *Runner) cancel() {
	if !r.IsRunning() {
		r.dialogs.Tell(themes.Muted, "no run to cancel")
		return
	}
	r.running.cancel()
	r.dialogs.Tell(themes.Warning, "cancelling…")
}

// Wait lets a cancelled job remove its staged files before the program ends.
func (r *Runner) Wait() {
	if r.IsRunning() {
		<-r.running.done
	}
}

// Status says how far the running job is, and how long it will take.
func (r *Runner) Status() string {
	progress := r.last.Progress
	text := fmt.Sprintf("running %.0f%%", 100*progress.Fraction)
	if left, known := progress.TimeLeft(r.Elapsed()); known {
		text += " · " + FormatTime(left) + " left"
	}
	return text
}

// FormatTime gives the time that something took or has left, as in "4.2 s" or "1:05".
func FormatTime(d time.Duration) string {
	if d < time.Minute {
		return fmt.Sprintf("%.1f s", d.Seconds())
	}
	return fmt.Sprintf("%d:%02d", d/time.Minute, d%time.Minute/time.Second)
}

// watch collects a job's news after a moment, or at once when it ends.
func (r *Runner) watch(w *worker) {
	r.loop.Go(func(context.Context) load.Change {
		next := r.watch
		select {
		case <-w.done:
			next = r.finish
		case <-time.After(load.RedrawEvery):
		}
		progress, notes := w.collect()
		return func() {
			r.record(progress, notes)
			next(w)
		}
	})
}

func (r *Runner) record(progress transform.Progress, notes []transform.Note) {
	last := r.last
	if progress.Activity != "" {
		last.Progress = progress
	}
	for stage, p := range progress.Stages {
		if p.Total > 0 && p.Done == p.Total && last.Finished[stage] == 0 {
			last.Finished[stage] = r.Elapsed()
		}
	}
	for _, note := range notes {
		last.Log = append(last.Log, Entry{At: r.Now(), Role: themes.Warning, Text: note.String(), Note: &note})
	}
}

func (r *Runner) finish(w *worker) {
	r.running = nil
	r.dataset.Reload()
	if w.err != nil {
		r.last.Progress = transform.Progress{}
		r.reportFailure(w.err)
	}
	if w.then != nil {
		w.then()
	}
}

func (r *Runner) reportFailure(err error) {
	noun := r.last.Noun
	if errors.Is(err, context.Canceled) {
		text := "the " + noun + " was cancelled; earlier files are as they were"
		r.Log(themes.Warning, text)
		r.dialogs.Tell(themes.Warning, "%s", text)
		return
	}
	r.Log(themes.Error, strings.Split(err.Error(), "\n")...)
	if r.dataset.Audit == nil {
		r.dialogs.Tell(themes.Error, "the %s failed", noun)
	} else {
		r.dialogs.Tell(themes.Error, "the %s failed; the Pipeline screen says why", noun)
	}
	if !r.dialogs.IsOpen() {
		r.dialogs.ShowError("The "+noun+" failed; earlier files are as they were", err)
	}
}
