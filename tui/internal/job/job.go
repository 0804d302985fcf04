// Package job runs the work that writes files: a run, an import, a download or a feature table.
// One job goes on at a time, while the user browses.
package job

import (
	"context"
	"sync"
	"time"

	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/tui/internal/load"
)

// notesAlike keeps one jittery meter from filling the log. The warnings file has all notes.
const notesAlike = 3

// Job is what is known of a job in the main loop.
type Job struct {
	// Noun is what messages call it, as in "the import".
	Noun     string
	Progress transform.Progress
	// Finished is the time from the start to the end of each stage that is done.
	Finished [transform.NumStages]time.Duration
	Log      []Entry
	// GoesOn says that other machines do the work, also when the explorer has ended.
	GoesOn bool

	started time.Time
}

// Entry is a line of a job's log.
type Entry struct {
	At   time.Time
	Role themes.Role
	Text string
	// Note is the warning that the line tells of, if it does.
	Note *transform.Note
}

// Work does a job in the background. The change that it returns is applied once the log
// says how the job ended, also after an error.
type Work func(context.Context, *Reporter) (load.Change, error)

// Reporter takes a job's news. It never waits for the screen: it overwrites the
// progress, which the explorer collects when it can.
type Reporter struct {
	mu       sync.Mutex
	progress transform.Progress
	notes    []transform.Note // not yet collected
	counts   map[transform.Note]int
}

// Advance says how far the job is.
func (r *Reporter) Advance(progress transform.Progress) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.progress = progress
}

// Note adds a warning to the log.
func (r *Reporter) Note(note transform.Note) {
	r.mu.Lock()
	defer r.mu.Unlock()
	alike := transform.Note{Kind: note.Kind, Household: note.Household, Column: note.Column}
	r.counts[alike]++
	if r.counts[alike] <= notesAlike || note.Household == transform.NoHousehold {
		r.notes = append(r.notes, note)
	}
}

func (r *Reporter) collect() (transform.Progress, []transform.Note) {
	r.mu.Lock()
	defer r.mu.Unlock()
	notes := r.notes
	r.notes = nil
	return r.progress, notes
}
