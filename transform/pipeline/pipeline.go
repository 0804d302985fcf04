// Package pipeline is the workspace. A [File] is its pipeline.yaml, with the folders, settings, imports
// and environments. A [Workspace] lays what the user has given over that, and gives each job its options.
package pipeline

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/features"
	"github.com/etd-explorer/etd/transform/importer"
	"github.com/etd-explorer/etd/transform/notify"
	"github.com/etd-explorer/etd/transform/tracking"
)

// FileName is what a workspace's pipeline file is called.
const FileName = "pipeline.yaml"

// File is a pipeline file. Every section is optional.
type File struct {
	Folders  Folders        `yaml:"folders,omitempty"`
	Stations component.Path `yaml:"stations,omitempty"`
	// Clock is that of the dataset's stamps. Timezone is where days begin and clock times are told.
	Clock    data.Clock `yaml:"clock,omitempty"`
	Timezone data.Zone  `yaml:"timezone,omitempty"`
	Settings `yaml:",inline"`

	Imports        []importer.Import           `yaml:"imports,omitempty"`
	Environments   component.Map[*Environment] `yaml:"environments,omitempty"`
	Bill           *transform.Billing          `yaml:"bill,omitempty"`
	MLflow         *tracking.Server            `yaml:"mlflow,omitempty"`
	Notify         notify.Config               `yaml:"notify,omitempty"`
	features.Steps `yaml:",inline"`

	// Path is where the file is, or would be if Exists is false.
	Path   string `yaml:"-"`
	Exists bool   `yaml:"-"`

	// usual are the workspace's folders, for those that the file does not name.
	usual    store.Folders
	document component.Document
}

// Folders are by default mapped, aggregate and weather beside the file.
type Folders struct {
	Mapped    component.Path `yaml:"mapped,omitempty"`
	Aggregate component.Path `yaml:"aggregate,omitempty"`
	Weather   component.Path `yaml:"weather,omitempty"`
}

// Open returns the pipeline of a workspace, which is empty if there is no file.
// Dir may also be its mapped or aggregate folder.
func Open(dir string) (*File, error) {
	folders := query.Locate(dir)
	root := filepath.Dir(folders.Weather)
	f, err := Load(filepath.Join(dir, FileName))
	if errors.Is(err, fs.ErrNotExist) {
		return loadOrEmpty(filepath.Join(root, FileName), folders)
	}
	if err != nil {
		return nil, err
	}
	f.usual = folders
	return f, nil
}

// loadOrEmpty is Load for a workspace with known folders, which can do without a file.
func loadOrEmpty(path string, usual store.Folders) (*File, error) {
	f, err := Load(path)
	if errors.Is(err, fs.ErrNotExist) {
		return &File{Path: path, usual: usual}, nil
	}
	if err != nil {
		return nil, err
	}
	f.usual = usual
	return f, nil
}

// Load reads a pipeline file. Its error has a line for each fault.
func Load(path string) (*File, error) {
	handle, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer handle.Close()
	content, err := io.ReadAll(io.LimitReader(handle, component.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	f := &File{Path: path, Exists: true, usual: store.Workspace(filepath.Dir(path))}
	f.document, err = component.Load(content, filepath.Dir(path), f)
	if err != nil {
		prefix := path + ": "
		return nil, errors.New(prefix + strings.ReplaceAll(err.Error(), "\n", "\n"+prefix))
	}
	return f, nil
}

// Reopen reads the file again, for the same workspace.
func (f *File) Reopen() (*File, error) { return loadOrEmpty(f.Path, f.usual) }

// Save writes the pipeline to a path. Comments and ${VAR} references stay, and
// a secret becomes a reference unless withSecrets is set.
func (f *File) Save(path string, withSecrets bool) error {
	content, err := f.document.Save(f, filepath.Dir(path), withSecrets)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return store.Replace(path, func(temporary string) error {
		if withSecrets {
			if err := createPrivate(temporary); err != nil {
				return err
			}
		}
		return store.WriteSynced(temporary, content)
	})
}

func createPrivate(path string) error {
	const onlyTheOwner = 0o600
	if err := os.WriteFile(path, nil, onlyTheOwner); err != nil {
		return err
	}
	return os.Chmod(path, onlyTheOwner) // if it was there already
}

// Validate implements the loader's check.
func (f *File) Validate() error {
	var names []string
	for _, i := range f.Imports {
		if slices.Contains(names, strings.ToLower(i.Name)) {
			return fmt.Errorf("two imports are called %s", i.Name)
		}
		names = append(names, strings.ToLower(i.Name))
		if err := checkFormulas(i); err != nil {
			return fmt.Errorf("import %s: %w", i.Name, err)
		}
	}
	for name := range f.Environments {
		if err := CheckName(name); err != nil {
			return err
		}
	}
	return f.validate()
}
