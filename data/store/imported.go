package store

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
)

// importedFile has a line with the size and the time of each file that went into a mapped folder.
// Paths could name a person, and would not follow a file that is moved.
const importedFile = "imported.txt"

// importedLine starts with the end of the line before it, so that only a whole line matches.
func importedLine(info fs.FileInfo) []byte {
	return fmt.Appendf(nil, "\n%d %d\n", info.Size(), info.ModTime().UnixNano())
}

// RecordImported adds files to those that the mapped folder being staged was made from.
func (s *Staging) RecordImported(f Folders, files []fs.FileInfo) error {
	lines, err := os.ReadFile(f.MappedSidePath(importedFile))
	if errors.Is(err, fs.ErrNotExist) {
		lines = []byte("# format 1\n")
	} else if err != nil {
		return err
	}
	known := map[string]bool{}
	for line := range bytes.Lines(lines) {
		known["\n"+string(line)] = true
	}
	for _, info := range files {
		if line := importedLine(info); !known[string(line)] {
			lines = append(lines, line[1:]...)
		}
	}
	return WriteSynced(s.SidePath(importedFile), lines)
}

// wasImported reports whether a file went into the mapped folder, and has not changed since.
func (f Folders) wasImported(path string) bool {
	info, err := os.Stat(path)
	if err != nil {
		return false
	}
	lines, _ := os.ReadFile(f.MappedSidePath(importedFile)) // a folder from etdmap has none
	return bytes.Contains(lines, importedLine(info))
}
