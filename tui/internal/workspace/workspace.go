// Package workspace holds what the explorer was opened with, and the settings that the user has chosen since.
package workspace

import (
	"path/filepath"

	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// Workspace is changed only in the main loop. Work in the background takes a copy.
type Workspace struct {
	// Given is what the user has given. It lies over the pipeline file, as flags do.
	Given transform.Options
	// File is the pipeline file as it was at the start. Nil stands for the one beside the mapped folder.
	File *pipeline.File
	// Options are the options as they were last resolved.
	Options transform.Options
}

// New returns a workspace with its options resolved as far as they can be.
func New(given transform.Options, file *pipeline.File) *Workspace {
	w := &Workspace{Given: given, File: file}
	_, w.Options, _ = w.Resolve() // opening the dataset reports the error
	return w
}

// ReadFile reads the pipeline file anew, so that the user can mend it and try again.
func (w Workspace) ReadFile() (*pipeline.File, error) {
	if w.File == nil {
		return pipeline.Open(filepath.Dir(w.Given.Folders.Mapped))
	}
	return w.File.Reopen()
}

// Resolve returns the pipeline file and the options as they stand on disk now.
func (w Workspace) Resolve() (*pipeline.File, transform.Options, error) {
	file, err := w.ReadFile()
	if err != nil {
		return nil, w.Given, err
	}
	options, err := file.Resolve(w.Given)
	return file, options, err
}
