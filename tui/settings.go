package tui

import (
	"path/filepath"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// pipelineFile reads the file anew, so that the user can mend it and try again.
func (c Config) pipelineFile() (*pipeline.File, error) {
	if c.Pipeline == nil {
		return pipeline.Open(filepath.Dir(c.Options.Folders.Mapped))
	}
	return c.Pipeline.Reopen()
}

// resolve gives the options as they stand on disk now.
func (c Config) resolve() (transform.Options, error) {
	file, err := c.pipelineFile()
	if err != nil {
		return c.Options, err
	}
	return file.Resolve(c.Options)
}

// choose changes a setting. That makes the outputs out of date, so every screen previews it at once.
func (m *model) choose(set func(given *transform.Options), format string, args ...any) {
	if m.isBusy() {
		return
	}
	set(&m.config.Options)
	set(&m.options) // for a second key that comes before the dataset is open again
	m.reload()
	m.tell(themes.Good, format, args...)
}

func (m *model) switchMethod() {
	method := transform.Analog
	if m.options.Method == transform.Analog {
		method = transform.ETD
	}
	m.choose(func(given *transform.Options) { given.Method = method },
		"method: %s; r runs the pipeline with it, and M switches back", method)
}

func (m *model) switchBins() {
	bins := data.FloorBins
	if m.options.Bins == data.FloorBins {
		bins = data.ExactBins
	}
	m.choose(func(given *transform.Options) { given.Bins = bins },
		"bins: %s; r runs the pipeline with them, and N switches back", bins)
}

func (m *model) restoreDefaults() {
	m.choose(func(given *transform.Options) {
		forgetSettings(given)
		given.Defaults = true
	}, "the settings are the pipeline file's and the defaults; r runs the pipeline with them")
}

// forgetSettings takes out what a run has stored with its outputs, so that a later change of the pipeline file counts.
func forgetSettings(given *transform.Options) {
	given.Method = ""
	given.Bins = ""
	given.Review = ""
	given.Limits = nil
	given.Meters = nil
	given.Defaults = false
}
