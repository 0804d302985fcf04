package watch

import (
	"path/filepath"
	"reflect"
	"strings"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

const statusName = "status.json"

// Status is what the watch of a workspace is doing, or was when it stopped. It is zero if there never was one.
type Status struct {
	Format    int    `json:"format"`
	IsRunning bool   `json:"running,omitempty"`
	Inbox     string `json:"inbox,omitempty"`
	// Broker is its address, without a user.
	Broker      string `json:"broker,omitempty"`
	IsConnected bool   `json:"connected,omitempty"`
	// Trouble is why the last import or run failed.
	Trouble  string  `json:"trouble,omitempty"`
	Silent   []int64 `json:"silent,omitempty"`
	SetAside []Aside `json:"set_aside,omitempty"`
}

// Aside is a file that could not be imported.
type Aside struct {
	File   string `json:"file"`
	Reason string `json:"reason"`
}

// ReadStatus tells of the watch on a mapped folder.
func ReadStatus(folders store.Folders) (status Status, err error) {
	folder := folders.WatchFolder()
	if err := store.ReadState(filepath.Join(folder, statusName), format, &status); err != nil || status.Format == 0 {
		return Status{}, err
	}
	status.IsRunning = store.IsLocked(folder)
	status.IsConnected = status.IsConnected && status.IsRunning
	return status, nil
}

// Headline says in a line whether a watch runs, and on what.
func (s Status) Headline() string {
	if !s.IsRunning {
		return "no watch is running"
	}
	var sources []string
	if s.Inbox != "" {
		sources = append(sources, s.Inbox)
	}
	if s.IsConnected {
		sources = append(sources, s.Broker)
	} else if s.Broker != "" {
		sources = append(sources, s.Broker+" (not connected)")
	}
	return "watching " + strings.Join(sources, " and ")
}

// Concerns has a text for each thing that needs a look. One may have several lines.
func (s Status) Concerns() (texts []string) {
	if s.IsRunning && s.Trouble != "" {
		texts = append(texts, s.Trouble)
	}
	if s.IsRunning && len(s.Silent) > 0 {
		texts = append(texts, "silent: "+nameHomes(s.Silent))
	}
	for _, aside := range s.SetAside {
		texts = append(texts, aside.String())
	}
	return texts
}

// String names the file, and gives the reason.
func (a Aside) String() string { return "set aside " + a.File + ": " + a.Reason }

func nameHomes(ids []int64) string {
	if len(ids) == 1 {
		return "household " + data.Some(ids)
	}
	return "households " + data.Some(ids)
}

// statusFile writes a status whenever that changes.
type statusFile struct {
	path string

	mu      sync.Mutex
	current Status
}

func (f *statusFile) change(edit func(*Status)) (isNews bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	before := f.current
	f.current.Format = format
	edit(&f.current)
	if reflect.DeepEqual(before, f.current) {
		return false
	}
	_ = store.WriteState(f.path, f.current) // it is only for show, and the log tells of a full disk
	return true
}
