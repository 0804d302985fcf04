package watch

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/runs"
)

const (
	// format is that of each file in the watch's folder.
	format     = 1
	memoryName = "memory.json"
	outboxName = "notify.json"
)

// memory is what a watch knows after a restart.
type memory struct {
	Format int `json:"format"`
	// Files has those in the inbox that were imported or set aside, by their path from it.
	Files map[string]*takenFile `json:"files"`
	// Heard has when each home last brought new values.
	Heard map[int64]time.Time `json:"heard"`
	// Faults are the proven ones of the last run, once KnowsFaults is set.
	Faults      []knownFault `json:"faults,omitempty"`
	KnowsFaults bool         `json:"knows_faults"`
	// Records are the last of those that telegrams have caused.
	Records []ownRecord `json:"records,omitempty"`
	Session session     `json:"session,omitzero"`

	path string
}

type takenFile struct {
	// Version has its size, time and mode when it was taken.
	Version string `json:"version"`
	// Reason is why it was set aside, or empty.
	Reason string `json:"reason,omitempty"`
}

type knownFault struct {
	// Key stays what it was while the period grows.
	Key     string      `json:"key"`
	Subject string      `json:"subject"`
	Period  data.Period `json:"period"`
}

type ownRecord struct {
	Series runs.Series `json:"series,omitempty"`
	Number int         `json:"number"`
	// Started tells it from another record that has come to have its number.
	Started time.Time `json:"started"`
}

func readMemory(folder string) (*memory, error) {
	m := &memory{
		Format: format,
		Files:  map[string]*takenFile{},
		Heard:  map[int64]time.Time{},
		path:   filepath.Join(folder, memoryName),
	}
	if err := store.ReadState(m.path, format, m); err != nil {
		return nil, err
	}
	hasNullFile := slices.Contains(slices.Collect(maps.Values(m.Files)), nil)
	if m.Files == nil || m.Heard == nil || hasNullFile {
		return nil, fmt.Errorf("%s is damaged: it has null in the place of files or homes", m.path)
	}
	return m, nil
}

func (m *memory) save() error { return store.WriteState(m.path, m) }

// lockFolder makes the watch's folder, and holds it until release is called or the process ends.
func lockFolder(ctx context.Context, folder string) (release func(), err error) {
	if err := store.MakeFolder(folder); err != nil {
		return nil, err
	}
	// An explorer holds the lock for a moment, to see whether a watch runs.
	ctx, cancel := context.WithTimeout(ctx, time.Second)
	defer cancel()
	lock := flock.New(filepath.Join(folder, store.LockName), flock.SetPermissions(0o666))
	_, err = lock.TryLockContext(ctx, pollEvery/4)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, fmt.Errorf("another watch is running on this mapped folder, and holds %s", folder)
	}
	if err != nil {
		return nil, err
	}
	return func() { _ = lock.Close() }, store.SyncFolder(filepath.Dir(folder))
}

// removeLeftovers deletes the temporary files of a watch that was killed.
func removeLeftovers(folder string) {
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".tmp") {
			_ = os.RemoveAll(filepath.Join(folder, entry.Name())) // the next start tries again
		}
	}
}
