package disk

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// CreateFolder has write fill a folder under a temporary name, and then gives that its path. It replaces
// nothing but an empty folder. What a killed process leaves behind is hidden, and only its owner can open it.
func CreateFolder(path string, write func(temporary string) error) error {
	target := RealPath(path)
	if err := checkFree(path, target); err != nil {
		return err
	}
	parent := filepath.Dir(target)
	if err := MakeFolder(parent); err != nil {
		return err
	}
	private, err := os.MkdirTemp(parent, ".etd-*.tmp")
	if err != nil {
		return FileError(parent, err)
	}
	defer func() { _ = os.RemoveAll(private) }() // It is empty if all goes well.

	temporary := filepath.Join(private, "new")
	if err := MakeFolder(temporary); err != nil {
		return err
	}
	if err := write(temporary); err != nil {
		return err
	}
	if err := SyncFolder(temporary); err != nil {
		return err
	}
	if err := takePlaceOfEmpty(temporary, target); err != nil {
		return err
	}
	if err := Rename(temporary, target); err != nil {
		return err
	}
	return SyncFolder(parent)
}

func checkFree(path, target string) error {
	info, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return FileError(path, err)
	}
	entries, err := os.ReadDir(target)
	if !info.IsDir() || err != nil || len(entries) > 0 {
		return fmt.Errorf("%s is there already; name a new or an empty folder", path)
	}
	if target == RealPath(".") {
		return fmt.Errorf("%s is the working folder, which cannot be replaced; name a new folder in it", path)
	}
	return nil
}

// takePlaceOfEmpty passes on the mode of an empty folder, which may have been made private, and removes it.
func takePlaceOfEmpty(temporary, target string) error {
	info, err := os.Stat(target)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err := checkFree(target, target); err != nil {
		return err
	}
	if err := SetMode(temporary, info.Mode().Perm()); err != nil {
		return err
	}
	return Remove(target)
}
