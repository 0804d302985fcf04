package tui

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/themes"
	"github.com/etd-explorer/etd/transform/importer"
)

func (m *model) askImport() {
	if m.isBusy() {
		return
	}
	m.popup = &prompt{
		title: "Import", field: newField(m.lastImport),
		hint: "A file, a folder, an archive, or a pattern such as exports/*.csv. It goes into " + m.options.Folders.Mapped + ".",
		accept: func(m *model, text string) error {
			files, err := findFiles(text)
			if m.lastImport = text; err == nil {
				m.startImport(files, importer.Refuse)
			}
			return err
		},
	}
}

// findFiles does what a shell would: a terminal puts quotes around a file that is dropped on it.
func findFiles(text string) ([]string, error) {
	path := strings.Trim(text, `"'`)
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	}
	if _, err := os.Stat(path); err == nil {
		return []string{path}, nil
	}
	if files, _ := filepath.Glob(path); files != nil {
		return files, nil
	}
	return nil, fmt.Errorf("there is no file %q", path)
}

func (m *model) startImport(files []string, onConflict importer.Policy) {
	config := m.config
	m.open(&m.pipeline)
	m.startTask("import", "importing "+data.Some(files), func(ctx context.Context, t *task) (change, error) {
		file, err := config.pipelineFile()
		if err != nil {
			return nil, err
		}
		dataset, err := file.Resolve(config.Options)
		if err != nil {
			return nil, err
		}
		options := file.ImportOptions(files...)
		options.Folders = dataset.Folders
		options.Clock = *dataset.Clock
		options.OnConflict = onConflict
		options.OnProgress = t.show
		report, err := importer.Run(ctx, options)
		if errors.Is(err, importer.ErrConflict) && onConflict == importer.Refuse {
			return func(m *model) {
				first, _, _ := strings.Cut(err.Error(), "\n")
				m.popup = &question{text: first + "\n\nNothing was imported. Import again, and let the later values replace the earlier?", yes: func(m *model) { m.startImport(files, importer.Replace) }}
			}, err
		} else if err != nil {
			return nil, err
		}
		return func(m *model) {
			m.pipeline.log(m, themes.Good, report.Summary()...)
			m.tell(themes.Good, "the import is done: %d added, %d extended; r runs the pipeline, 1 browses", len(report.Added), len(report.Changed))
		}, nil
	})
}
