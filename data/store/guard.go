package store

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// CheckSeparate refuses an aggregate folder that is the mapped folder or lies in it.
func (f Folders) CheckSeparate() error {
	if Within(f.Aggregate, f.Mapped) {
		return fmt.Errorf("the aggregate folder %s must be outside the mapped folder, which a run never writes to", f.Aggregate)
	}
	return nil
}

// InMapped reports whether a path is the mapped folder or lies in it.
func (f Folders) InMapped(path string) bool { return Within(path, f.Mapped) }

// CheckExport refuses a path that would add to or overwrite the dataset's own files, or some other inputs.
func (f Folders) CheckExport(path string, inputs ...string) error {
	replacesOutput := Within(path, f.Aggregate) && exists(path) && strings.EqualFold(filepath.Ext(path), ".parquet")
	if replacesOutput || slices.ContainsFunc(append(inputs, f.Mapped, f.Stations), func(input string) bool { return Within(path, input) }) {
		return fmt.Errorf("%s belongs to the dataset; write the result somewhere else", path)
	}
	return nil
}

// Within reports whether a path is an existing file or folder, or lies in it.
func Within(path, other string) bool {
	target, err := os.Stat(other)
	if err != nil {
		return false
	}
	dir, err := filepath.Abs(path)
	for ; err == nil && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if resolved, err := filepath.EvalSymlinks(dir); err == nil {
			dir = resolved
		}
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, target) {
			return true
		}
	}
	return false
}
