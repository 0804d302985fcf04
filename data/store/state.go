package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// WatchFolder has what a watch remembers. It lies beside the mapped folder, since
// it must outlive the outputs, and is there before the first import.
func (f Folders) WatchFolder() string {
	mapped := RealPath(f.Mapped)
	return filepath.Join(filepath.Dir(mapped), "."+filepath.Base(mapped)+"-watch")
}

// Version is a text that changes when one of some files does, or the names in one that is a folder.
func Version(paths ...string) string {
	version := ""
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil {
			version += fmt.Sprint(info.Size(), info.ModTime().UnixNano())
		}
		version += ";"
	}
	return version
}

// MappedVersion changes with each import, undo or removal.
func (f Folders) MappedVersion() string { return Version(f.Mapped, f.IndexPath()) }

// OutputsVersion changes with each run that writes outputs.
func (f Folders) OutputsVersion() string { return Version(f.SidePath("manifest.json")) }

// ReadState reads a JSON file with the key "format", and refuses a later one. Without a file it changes nothing.
func ReadState(path string, format int, state any) error {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	return DecodeState(path, content, format, state)
}

// DecodeState is ReadState for content that has been read.
func DecodeState(path string, content []byte, format int, state any) error {
	var head struct{ Format int }
	if json.Unmarshal(content, &head) == nil && head.Format > format {
		return fmt.Errorf("%s has format %d, from a newer etd than this one; please upgrade", path, head.Format)
	}
	if err := json.Unmarshal(content, state); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

// WriteState replaces such a file, and waits until it is on disk.
func WriteState(path string, state any) error {
	content, err := json.MarshalIndent(state, "", " ")
	if err != nil {
		return err
	}
	return ReplaceWith(path, append(content, '\n'))
}
