package tui

import (
	"context"
	"errors"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
)

const (
	progressEvery = 50 * time.Millisecond
	// notesAlike keeps one jittery meter from filling the log. The warnings file has them all.
	notesAlike = 3
)

// task is work that writes files, such as a run or an import. One goes on at a time, and logs to the Pipeline
// screen. It never waits for the screen: it overwrites its progress, which the explorer collects when it can.
type task struct {
	noun   string
	cancel context.CancelFunc
	done   chan struct{}

	mu       sync.Mutex
	progress transform.Progress
	notes    []transform.Note // not yet collected
	counts   map[transform.Note]int

	// These are set before done is closed.
	then change
	err  error
}

func (t *task) advance(p transform.Progress) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.progress = p
}

func (t *task) note(n transform.Note) {
	t.mu.Lock()
	defer t.mu.Unlock()
	alike := transform.Note{Kind: n.Kind, Household: n.Household, Column: n.Column}
	t.counts[alike]++
	if t.counts[alike] <= notesAlike || n.Household == transform.NoHousehold {
		t.notes = append(t.notes, n)
	}
}

// isBusy says so if a task is going on.
func (m *model) isBusy() bool {
	if m.pipeline.running() {
		m.tell(themes.Warning, "the %s is still in progress; x cancels it", m.pipeline.task.noun)
	}
	return m.pipeline.running()
}

// startTask applies the change that the work returns, if any, once it has logged how the work ended.
func (m *model) startTask(noun, announcement string, work func(context.Context, *task) (change, error)) {
	t := &task{noun: noun, done: make(chan struct{}), counts: map[transform.Note]int{}}
	s := &m.pipeline
	ctx, cancel := context.WithCancel(m.ctx)
	t.cancel = cancel
	go func() {
		defer close(t.done)
		defer cancel()
		t.err = parallel.Guarded(func() (err error) {
			t.then, err = work(ctx, t)
			return err
		})
	}()
	s.task = t
	s.started = m.now()
	s.finished = [transform.NumStages]time.Duration{}
	s.progress = transform.Progress{}
	s.entries = nil
	s.log(m, themes.Text, announcement)
	m.watch(t)
}

// watch collects a task's news after a moment, or at once when it ends.
func (m *model) watch(t *task) {
	m.background(func() change {
		ended := false
		select {
		case <-t.done:
			ended = true
		case <-time.After(progressEvery):
		}
		t.mu.Lock()
		defer t.mu.Unlock()
		progress := t.progress
		notes := t.notes
		t.notes = nil
		return func(m *model) {
			m.pipeline.record(m, progress, notes)
			if ended {
				m.taskEnded(t)
			} else {
				m.watch(t)
			}
		}
	})
}

func (m *model) cancelTask() {
	if !m.pipeline.running() {
		m.tell(themes.Muted, "no run to cancel")
		return
	}
	m.pipeline.task.cancel()
	m.tell(themes.Warning, "cancelling…")
}

func (m *model) taskEnded(t *task) {
	s := &m.pipeline
	s.task = nil
	m.reload()
	if t.err != nil {
		s.progress = transform.Progress{}
	}
	if errors.Is(t.err, context.Canceled) {
		m.tell(themes.Warning, "the %s was cancelled; earlier files are as they were", t.noun)
		s.log(m, themes.Warning, m.notice.text)
	} else if t.err != nil {
		s.log(m, themes.Error, strings.Split(t.err.Error(), "\n")...)
		m.tell(themes.Error, "the %s failed%s", t.noun, map[bool]string{true: "; the Pipeline screen says why"}[m.audit != nil])
		if m.popup == nil {
			m.showError("The "+t.noun+" failed; earlier files are as they were", t.err)
		}
	}
	if t.then != nil {
		t.then(m)
	}
}
