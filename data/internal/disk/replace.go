package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/gofrs/flock"
)

// Replace has write make a file under a temporary name, and then puts that in a path's place.
// The file that was there passes on its mode, and a symbolic link stays one.
func Replace(path string, write func(temporary string) error) error {
	if !IsFolder(filepath.Dir(path)) {
		return fmt.Errorf("%s: there is no folder %s", path, filepath.Dir(path))
	}
	target := RealPath(path)
	temporary := temporaryFor(target)
	defer func() { _ = os.Remove(temporary) }() // It is gone already if all goes well.
	if err := writeInPlaceOf(target, temporary, write); err != nil {
		return err
	}
	if err := Rename(temporary, target); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(target))
}

func temporaryFor(target string) string { return fmt.Sprintf("%s.etd-%d.tmp", target, os.Getpid()) }

func writeInPlaceOf(target, temporary string, write func(temporary string) error) error {
	old, err := os.Lstat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return write(temporary)
	}
	if err != nil {
		return FileError(target, err)
	}
	if !old.Mode().IsRegular() {
		return fmt.Errorf("%s is not a plain file, and cannot be replaced", target)
	}
	// A private file is private while it is written too.
	const ownerWrites = 0o200
	mode := old.Mode().Perm()
	if err := change(temporary, func() error { return os.WriteFile(temporary, nil, mode|ownerWrites) }); err != nil {
		return err
	}
	if err := SetMode(temporary, mode|ownerWrites); err != nil { // the umask may have narrowed it
		return err
	}
	if err := write(temporary); err != nil {
		return err
	}
	if mode&ownerWrites != 0 {
		return nil
	}
	return SetMode(temporary, mode)
}

// ReplaceWith is Replace for a small file. It leaves the file [Sealed].
func ReplaceWith(path string, content []byte) error {
	return Replace(path, sealing(func(temporary string) error { return WriteSynced(temporary, content) }))
}

// ReplaceExport is Replace for a table that a user asked for. It leaves the file [Sealed],
// and first clears the folder of what killed exports left there.
func ReplaceExport(path string, write func(temporary string) error) error {
	target := RealPath(path)
	removeAbandoned(target)
	// The lock tells other exports that this one is alive. It ends with the process, however that ends.
	lock := flock.New(temporaryFor(target) + lockSuffix)
	_, _ = lock.TryLock() // writing reports what is wrong with the folder
	defer removeLock(lock)
	return Replace(path, sealing(func(temporary string) error {
		if err := write(temporary); err != nil {
			return err
		}
		markExported(temporary)
		return nil
	}))
}

const (
	lockSuffix = ".lock"
	// FooterSuffix ends the name of the file in which a large Parquet file's footer waits.
	FooterSuffix = ".footer"
)

func removeLock(lock *flock.Flock) {
	_ = lock.Close()
	_ = os.Remove(lock.Path())
}

// temporaryName has the file that is being made, and "etd-" unless the first release was making it.
var temporaryName = regexp.MustCompile(`^(.+)\.(etd-)?\d+\.tmp$`)

func removeAbandoned(target string) {
	folder, name := filepath.Split(target)
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		parts := temporaryName.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		temporary := filepath.Join(folder, entry.Name())
		isFirstReleases := parts[2] == "" && parts[1] == name
		// Only an export has a lock, so the others' files are never taken.
		if !isFirstReleases && !Exists(temporary+lockSuffix) {
			continue
		}
		lock := flock.New(temporary + lockSuffix)
		if free, _ := lock.TryLock(); free {
			_ = os.Remove(temporary + FooterSuffix)
			_ = os.Remove(temporary)
			removeLock(lock)
		}
	}
}
