// Package disk changes files so that a crash or a full disk leaves either the old one or the new one:
// write under a temporary name, sync, rename, and sync the folder. Its errors name the path once.
package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"syscall"
)

// BeforeChange is called with the path before each change that this package makes, which fails if it does.
// Only tests set it, to make each step of a commit fail in turn.
var BeforeChange = func(string) error { return nil }

// change does something to a path on the disk.
func change(path string, do func() error) error {
	if err := BeforeChange(path); err != nil {
		return FileError(path, err)
	}
	if err := do(); err != nil {
		return FileError(path, err)
	}
	return nil
}

// FileError puts a path before an error, in place of the one that package os put there.
func FileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	} else if linkErr, ok := errors.AsType[*os.LinkError](err); ok {
		err = linkErr.Err
	}
	return fmt.Errorf("%s: %w", path, err)
}

// Rename is [os.Rename].
func Rename(from, to string) error {
	return change(to, func() error { return os.Rename(from, to) })
}

// Remove is [os.Remove].
func Remove(path string) error {
	return change(path, func() error { return os.Remove(path) })
}

// RemoveAll is [os.RemoveAll].
func RemoveAll(path string) error {
	return change(path, func() error { return os.RemoveAll(path) })
}

// MakeFolder makes a folder and those above it, unless they are there.
func MakeFolder(path string) error {
	return change(path, func() error { return os.MkdirAll(path, 0o777) })
}

// AddFolder makes a new folder in one that is there.
func AddFolder(path string) error {
	return change(path, func() error { return os.Mkdir(path, 0o777) })
}

// SetMode gives a file some permissions, unless it has them.
func SetMode(path string, mode fs.FileMode) error {
	return change(path, func() error {
		// A share or a memory stick may have one fixed mode, and refuse to set even that.
		if info, err := os.Stat(path); err != nil || info.Mode().Perm() == mode {
			return err
		}
		return os.Chmod(path, mode)
	})
}

// SyncFolder waits until the names in a folder are on disk.
func SyncFolder(path string) error {
	if runtime.GOOS == "windows" {
		return nil // Windows cannot sync a folder.
	}
	return change(path, func() error {
		folder, err := os.Open(path)
		if err != nil {
			return err
		}
		defer folder.Close()
		// Some network file systems cannot either, and have no need to.
		if err := folder.Sync(); !errors.Is(err, syscall.EINVAL) && !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
		return nil
	})
}
