package tui

import (
	"cmp"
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
	hint := "A file, a folder, an archive, or a pattern such as exports/*.csv. It goes into " + m.options.Folders.Mapped + "."
	if m.lastImport != "" {
		hint += " Enter alone imports " + m.lastImport + " again."
	}
	m.popup = &prompt{
		title: "Import", field: newField(""), hint: hint,
		accept: func(m *model, text string) error {
			text = cmp.Or(text, m.lastImport)
			files, err := findFiles(text)
			if err != nil {
				return err
			}
			m.lastImport = text
			m.startImport(importer.Options{Files: files})
			return nil
		},
	}
}

// askAbout opens a popup in which the user can settle what stopped an import. It is nil if there is none.
func askAbout(err error, answers importer.Options) change {
	if q, is := errors.AsType[*importer.Question](err); is {
		return func(m *model) {
			m.popup = &prompt{
				title: "Import: " + q.Flag, field: newField(""),
				hint: q.Doubt + ". Nothing was imported. Answer " + q.Answers + ".",
				accept: func(m *model, text string) error {
					if err := answers.Answer(q.Flag, text); err != nil {
						return err
					}
					m.startImport(answers)
					return nil
				},
			}
		}
	}
	if !errors.Is(err, importer.ErrConflict) || answers.OnConflict == importer.Replace {
		return nil
	}
	answers.OnConflict = importer.Replace
	first, _, _ := strings.Cut(err.Error(), "\n")
	return func(m *model) {
		m.popup = &question{
			text: first + "\n\nNothing was imported. Import again, and let the later values replace the earlier?",
			yes:  func(m *model) { m.startImport(answers) },
		}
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

// startImport takes the files and the answers to earlier questions, and the other options from the workspace.
func (m *model) startImport(answers importer.Options) {
	config := m.config
	m.open(&m.pipeline)
	m.startTask("import", "importing "+data.Some(answers.Files), func(ctx context.Context, t *task) (change, error) {
		file, err := config.pipelineFile()
		if err != nil {
			return nil, err
		}
		dataset, err := file.Resolve(config.Options)
		if err != nil {
			return nil, err
		}
		options := file.ImportOptions(answers.Files...)
		options.Folders = dataset.Folders
		options.Clock = *dataset.Clock
		options.OnConflict = answers.OnConflict
		options.Home = answers.Home
		options.DateOrder = answers.DateOrder
		options.LowTariff = answers.LowTariff
		options.OnProgress = t.advance
		report, err := importer.Run(ctx, options)
		if err != nil {
			return askAbout(err, answers), err
		}
		return func(m *model) {
			m.pipeline.log(m, themes.Good, report.Summary()...)
			m.tell(themes.Good, "the import is done: %d added, %d extended; r runs the pipeline, 1 browses", len(report.Added), len(report.Changed))
		}, nil
	})
}
