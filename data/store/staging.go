package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gofrs/flock"
	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/internal/disk"
)

// A run writes into .etd/staging, a mirror of the aggregate folder. Renaming
// that to .etd/ready commits it in one step. Its files are then moved into
// place, and until they all are, readers prefer those that are still in ready.
const (
	sideFolder    = ".etd"
	stagingFolder = "staging"
	readyFolder   = "ready"
	// replacedFolder has tables in parts between their replacement and their removal.
	replacedFolder = "replaced"
	// An empty file with this suffix stands for an output that the run removes.
	removedSuffix = ".removed"
)

// LockName is the file whose lock a process holds while it writes, until it ends in any way.
const LockName = "lock"

// ErrLocked is the refusal of a second run on one folder.
var ErrLocked = errors.New("another run or import is writing to this folder; wait for it to end")

// SidePath returns where to read one of our own records, such as the manifest.
func (f Folders) SidePath(name string) string {
	return current(f.Aggregate, filepath.Join(sideFolder, name))
}

// MappedSidePath returns where to read one of the imports' own records.
func (f Folders) MappedSidePath(name string) string {
	return current(f.Mapped, filepath.Join(sideFolder, name))
}

// SideFolder returns a folder for records that outlive a run.
func (f Folders) SideFolder(name string) string { return filepath.Join(f.Aggregate, sideFolder, name) }

// current returns the path of a file in a folder's last committed set.
func current(folder, name string) string {
	waiting := filepath.Join(folder, sideFolder, readyFolder, name)
	if disk.Exists(waiting) || disk.Exists(waiting+removedSuffix) {
		return waiting
	}
	return filepath.Join(folder, name)
}

// Staging collects a run's files, which replace the earlier ones together or not at all.
type Staging struct {
	folder, staging, ready, replaced string
	lock                             *flock.Flock
}

// Stage locks the aggregate folder and clears up after any run that was killed.
func (f Folders) Stage() (*Staging, error) {
	around := disk.FoldersAround(f.Aggregate)
	if at := slices.IndexFunc(around, isMapped); at >= 0 {
		return nil, fmt.Errorf("the aggregate folder %s must be outside %s, which is a mapped folder",
			f.Aggregate, around[at])
	}
	return StageFolder(f.Aggregate)
}

// StageFolder is Stage for any folder, such as the mapped one.
func StageFolder(folder string) (*Staging, error) {
	side := filepath.Join(folder, sideFolder)
	if err := disk.MakeFolder(side); err != nil {
		return nil, err
	}
	s := &Staging{
		folder:   folder,
		staging:  filepath.Join(side, stagingFolder),
		ready:    filepath.Join(side, readyFolder),
		replaced: filepath.Join(side, replacedFolder),
		lock:     flock.New(filepath.Join(side, LockName), flock.SetPermissions(0o666)),
	}
	locked, err := s.lock.TryLock()
	if err != nil {
		return nil, disk.FileError(folder, err)
	}
	if !locked {
		return nil, disk.FileError(folder, ErrLocked)
	}
	if err := s.startAfresh(); err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

// IsLocked reports whether a run, an import or a watch holds the lock in a folder of our own records.
func IsLocked(side string) bool {
	lock := flock.New(filepath.Join(side, LockName), flock.SetFlag(os.O_RDONLY))
	defer lock.Close()
	isFree, unknown := lock.TryRLock()
	return unknown == nil && !isFree
}

// IsImporting reports whether an import holds the mapped folder.
func (f Folders) IsImporting() bool { return IsLocked(filepath.Join(f.Mapped, sideFolder)) }

// startAfresh finishes what a killed run had committed, and drops what it had not.
func (s *Staging) startAfresh() error {
	if err := s.moveIntoPlace(); err != nil {
		return err
	}
	if err := disk.RemoveAll(s.staging); err != nil {
		return err
	}
	return disk.MakeFolder(filepath.Join(s.staging, sideFolder))
}

// TablePath returns where to write an output.
func (s *Staging) TablePath(table data.Table) string { return filepath.Join(s.staging, table.File()) }

// SidePath returns where to write one of our own records.
func (s *Staging) SidePath(name string) string { return filepath.Join(s.staging, sideFolder, name) }

// Path returns where to write any other file, or a folder of them.
func (s *Staging) Path(name string) string { return filepath.Join(s.staging, name) }

// Mapped returns where an import writes.
func (s *Staging) Mapped() Folders { return Folders{Mapped: s.staging} }

// Remove has the commit delete an output.
func (s *Staging) Remove(table data.Table) error { return s.RemoveFile(table.File()) }

// RemoveSide has the commit delete one of our own records.
func (s *Staging) RemoveSide(name string) error { return s.RemoveFile(filepath.Join(sideFolder, name)) }

// RemoveFile has the commit delete any other file, if it is there.
func (s *Staging) RemoveFile(name string) error {
	if err := makeFolderOf(s.Path(name)); err != nil {
		return err
	}
	return WriteSynced(s.Path(name)+removedSuffix, nil)
}

func makeFolderOf(path string) error {
	if folder := filepath.Dir(path); !disk.Exists(folder) {
		return disk.MakeFolder(folder)
	}
	return nil
}

// Commit replaces the earlier outputs. The staged files must be closed and synced.
func (s *Staging) Commit() error {
	if err := syncWithSide(s.staging); err != nil {
		return err
	}
	if err := disk.Rename(s.staging, s.ready); err != nil {
		return err
	}
	if err := disk.SyncFolder(filepath.Dir(s.ready)); err != nil {
		return err
	}
	return s.moveIntoPlace()
}

// syncWithSide waits until the names in a folder, and in those of our own records, are on disk.
func syncWithSide(folder string) error {
	if kept := filepath.Join(folder, keptName("")); disk.Exists(kept) {
		if err := disk.SyncFolder(kept); err != nil {
			return err
		}
	}
	if err := disk.SyncFolder(filepath.Join(folder, sideFolder)); err != nil {
		return err
	}
	return disk.SyncFolder(folder)
}

func (s *Staging) moveIntoPlace() error {
	if !disk.Exists(s.ready) {
		return nil
	}
	// Freeing the blocks of a replaced file takes a while, so files move side by side.
	var moves errgroup.Group
	err := fs.WalkDir(os.DirFS(s.ready), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case isFolderOfParts(s.ready, name):
			moves.Go(func() error { return s.moveParts(name) })
			return fs.SkipDir
		case !entry.IsDir():
			moves.Go(func() error { return s.move(name) })
		}
		return nil
	})
	if err := errors.Join(err, moves.Wait()); err != nil {
		return fmt.Errorf("%w; the new outputs are safe in %s, and the next run moves them into place", err, s.ready)
	}
	if err := syncWithSide(s.folder); err != nil {
		return err
	}
	if disk.Exists(s.replaced) {
		if err := disk.RemoveAll(s.replaced); err != nil {
			return err
		}
	}
	return disk.RemoveAll(s.ready)
}

func (s *Staging) moveParts(name string) error {
	from := filepath.Join(s.ready, name)
	target := filepath.Join(s.folder, name)
	if err := keepMode(from, target); err != nil {
		return err
	}
	if err := s.setAside(name); err != nil {
		return err
	}
	return disk.Rename(from, target)
}

func (s *Staging) move(name string) error {
	name, removed := strings.CutSuffix(name, removedSuffix)
	target := filepath.Join(s.folder, name)
	if err := makeFolderOf(target); err != nil {
		return err
	}
	if isFolderOfParts(s.folder, name) {
		if err := s.setAside(name); err != nil {
			return err
		}
	}
	if !removed {
		return moveOver(filepath.Join(s.ready, name), target)
	}
	if err := disk.Remove(target); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// moveOver keeps the mode of the file that it replaces. It writes through a symbolic
// link, unless that leads into another dataset, whose files are not ours to replace.
func moveOver(from, target string) error {
	_, notLink := os.Readlink(target)
	if notLink == nil && datasetOf(target) == "" {
		return moveThroughLink(from, target)
	}
	if old, err := os.Stat(target); err == nil && old.Mode().IsRegular() {
		if err := disk.SetMode(from, old.Mode().Perm()); err != nil {
			return err
		}
	}
	return disk.Rename(from, target)
}

// moveThroughLink copies, since a link often leads to another disk.
func moveThroughLink(from, link string) error {
	err := Replace(link, func(temporary string) error { return disk.Copy(from, temporary) })
	if err != nil {
		return err
	}
	return disk.RemoveAll(from)
}

// Close discards whatever was not committed and releases the lock.
func (s *Staging) Close() {
	_ = disk.RemoveAll(s.staging) // the next run tries again
	_ = s.lock.Close()
}

// CloseWithoutTrace is Close, and also takes away the folder of our own records if that has none.
func (s *Staging) CloseWithoutTrace() {
	s.Close()
	side := filepath.Join(s.folder, sideFolder)
	_ = os.Remove(filepath.Join(side, undoFolder)) // only if it is empty
	if entries, _ := os.ReadDir(side); len(entries) == 1 {
		_ = os.Remove(s.lock.Path())
		_ = os.Remove(side)
	}
}
