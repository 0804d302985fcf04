package store

import (
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gofrs/flock"
)

// Replace has write make a file under a temporary name, and then puts that in a path's place.
// The file that was there passes on its mode, and a symbolic link stays one.
func Replace(path string, write func(temporary string) error) error {
	if info, err := os.Stat(filepath.Dir(path)); err != nil || !info.IsDir() {
		return fmt.Errorf("%s: there is no folder %s", path, filepath.Dir(path))
	}
	target := RealPath(path)
	temporary := temporaryFor(target)
	err := writeInPlaceOf(target, temporary, write)
	if err == nil {
		err = rename(temporary, target)
	}
	if err != nil {
		_ = os.Remove(temporary)
		return err
	}
	return syncFolder(filepath.Dir(target))
}

func temporaryFor(target string) string { return fmt.Sprintf("%s.etd-%d.tmp", target, os.Getpid()) }

func writeInPlaceOf(target, temporary string, write func(temporary string) error) error {
	old, err := os.Lstat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return write(temporary)
	}
	if err != nil {
		return fileError(target, err)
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
	if err := setMode(temporary, mode|ownerWrites); err != nil { // the umask may have narrowed it
		return err
	}
	if err := write(temporary); err != nil || mode&ownerWrites != 0 {
		return err
	}
	return setMode(temporary, mode)
}

func setMode(path string, mode fs.FileMode) error {
	return change(path, func() error {
		// A share or a memory stick may have one fixed mode, and refuse to set even that.
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() == mode {
			return err
		}
		return os.Chmod(path, mode)
	})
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

const lockSuffix = ".lock"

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
		if !isFirstReleases && !exists(temporary+lockSuffix) {
			continue
		}
		lock := flock.New(temporary + lockSuffix)
		if free, _ := lock.TryLock(); free {
			_ = os.Remove(temporary + ".footer") // where a large Parquet file's footer waits
			_ = os.Remove(temporary)
			removeLock(lock)
		}
	}
}

// A CSV file has no room to say who wrote it, so a file is sealed by its modification time: the digits
// below sealSpan are a checksum of the other digits and of its size. Any edit breaks that.
const (
	sealSpan = 10 * time.Millisecond
	// sealTick is the finest time that Windows stores.
	sealTick = 100 * time.Nanosecond
)

func sealedTime(info fs.FileInfo) time.Time {
	start := info.ModTime().Truncate(sealSpan)
	checksum := crc32.Checksum(fmt.Appendln(nil, start.UnixNano(), info.Size()), castagnoli)
	// It is never 0, which all files on a disk with coarse times have.
	ticks := 1 + time.Duration(checksum)%(sealSpan/sealTick-1)
	return start.Add(ticks * sealTick)
}

func sealing(write func(temporary string) error) func(string) error {
	return func(temporary string) error {
		if err := write(temporary); err != nil {
			return err
		}
		if info, err := os.Stat(temporary); err == nil {
			_ = os.Chtimes(temporary, time.Time{}, sealedTime(info)) // without a seal, replacing it takes the user's word
		}
		return nil
	}
}

// Sealed reports whether etd wrote a file, and nothing has changed it since.
func Sealed(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.ModTime().Equal(sealedTime(info))
}

// Edited reports whether a file is known to have been a sealed export, and has been written to since.
// It tells an export with a changed cell from one that never had a seal.
func Edited(path string) bool { return isMarkedExported(path) && !Sealed(path) }
