package store

import (
	"github.com/etd-explorer/etd/data/internal/disk"
)

// Sink is a new file that is buffered and checksummed. Close waits until it is on disk, and Abandon gives it up.
type Sink = disk.Sink

// CreateSink starts a file.
func CreateSink(path string) (*Sink, error) { return disk.CreateSink(path) }

// WriteSynced writes a small file and waits until it is on disk.
func WriteSynced(path string, content []byte) error { return disk.WriteSynced(path, content) }

// MakeFolder makes a folder and those above it, unless they are there.
func MakeFolder(path string) error { return disk.MakeFolder(path) }

// AddFolder makes a new folder in one that is there.
func AddFolder(path string) error { return disk.AddFolder(path) }

// CreateFolder has write fill a folder under a temporary name, so that it appears whole or not at all.
// It replaces nothing but an empty folder.
func CreateFolder(path string, write func(temporary string) error) error {
	return disk.CreateFolder(path, write)
}

// SyncFolder waits until the names in a folder are on disk.
func SyncFolder(path string) error { return disk.SyncFolder(path) }

// Link gives a file a second name, or copies it where that cannot be done.
func Link(from, to string) error { return disk.Link(from, to) }

// Replace has write make a file under a temporary name, and then puts that in a path's place.
// The file that was there passes on its mode, and a symbolic link stays one.
func Replace(path string, write func(temporary string) error) error { return disk.Replace(path, write) }

// ReplaceWith is Replace for a small file. It marks the file as etd's, so that a later export may replace it.
func ReplaceWith(path string, content []byte) error { return disk.ReplaceWith(path, content) }

// RealPath returns the absolute path, free of symbolic links, at which writing to a path would end up.
// That need not exist.
func RealPath(path string) string { return disk.RealPath(path) }

// Within reports whether a path is another file or folder, or lies in it. Links count as what they lead to.
func Within(path, other string) bool { return disk.Within(path, other) }

// IsFolder reports whether a path is a folder, or a link to one.
func IsFolder(path string) bool { return disk.IsFolder(path) }
