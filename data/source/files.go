package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
)

// Files is a file of rows over time, or a folder of them. Folders named key=value, as Hive has them, count as columns.
type Files struct {
	Path component.Path `yaml:"file_path" alias:"path folder"`
	// TimeColumn is by default one with a usual name.
	TimeColumn string    `yaml:"datetime_column,omitempty"`
	TimeFormat string    `yaml:"datetime_format,omitempty"`
	Timezone   data.Zone `yaml:"timezone,omitempty"` // of stamps that name no offset
	// Marks is "end" if a stamp closes the period that its values are for.
	Marks     string `yaml:"marks,omitempty"`
	Separator string `yaml:"separator,omitempty"`
	Decimal   string `yaml:"decimal,omitempty"`

	// Where keeps the rows in which each of some columns has one of some texts.
	Where map[string]component.List[string] `yaml:"where,omitempty"`
	// By are the columns that tell one series from another. By default they are the folders' keys that Where does not name.
	By      component.List[string] `yaml:"by,omitempty,flow"`
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	// Directions are the columns that hold angles in degrees.
	Directions component.List[string] `yaml:"directions,omitempty,flow"`
	// Duplicates settles rows of one moment that disagree: mean, first or last. By default they are an error.
	Duplicates frame.Stat        `yaml:"duplicates,omitempty"`
	Rename     map[string]string `yaml:"rename,omitempty"`
	Prefix     string            `yaml:"prefix,omitempty"`
}

// Validate implements the loader's check.
func (s *Files) Validate() error {
	switch {
	case s.Path == "":
		return errors.New("it needs a file_path")
	case !slices.Contains([]string{"", "start", "end"}, s.Marks):
		return errors.New("marks is start or end")
	case !slices.Contains([]string{"", ".", ","}, s.Decimal) || len(s.Separator) > 1:
		return errors.New(`decimal is "." or ",", and the separator one character`)
	}
	return nil
}

// file is one file, with the keys of the folders that it is in.
type file struct {
	path string
	key  frame.Key
}

func hasText(texts []string, text string) bool {
	return slices.ContainsFunc(texts, func(other string) bool { return strings.EqualFold(other, text) })
}

// list passes over names that start with a dot or an underscore, as Hive does.
func (s *Files) list() (files []file, err error) {
	root := string(s.Path)
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []file{{path: root}}, err
	}
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		hidden := name != "." && err == nil && strings.ContainsAny(entry.Name()[:1], "._~")
		if hidden && entry.IsDir() {
			return fs.SkipDir
		} else if err != nil || hidden || entry.IsDir() || ingest.ReaderFor(strings.TrimSuffix(name, ".gz")) == nil && filepath.Ext(name) != "" {
			return err
		}
		f := file{path: filepath.Join(root, name)}
		for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(name)), "/") {
			if key, value, is := strings.Cut(folder, "="); is {
				plain, _ := url.PathUnescape(value)
				f.key = append(f.key, frame.KeyPart{Name: key, Value: cmp.Or(plain, value)})
			}
		}
		if !slices.ContainsFunc(f.key, func(k frame.KeyPart) bool { return s.Where[k.Name] != nil && !hasText(s.Where[k.Name], k.Value) }) {
			files = append(files, f)
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s has no file that fits", root)
	}
	return files, err
}

// Fetch implements Source.
func (s *Files) Fetch(ctx context.Context, r *Request) (Series, error) {
	return s.fetch(ctx, r, forecastColumns{}, func(rows *rowSet) ([]*frame.Column, error) {
		if err := rows.settle(s.Duplicates, r.Note); err != nil {
			return nil, err
		}
		columns := rows.columns()
		frame.Place(columns, s.Marks == "end", cmp.Or(s.Timezone.Location, time.UTC), r.Zone)
		return columns, nil
	})
}

// Location returns the file or the folder that the source reads.
func (s *Files) Location() string { return string(s.Path) }

// open lists the files, and finds the columns in the first.
func (s *Files) open(ctx context.Context, r *Request, forecast forecastColumns) (*rowReader, []file, error) {
	if err := s.Validate(); err != nil {
		return nil, nil, err
	}
	files, err := s.list()
	if err != nil {
		return nil, nil, err
	}
	reader := &rowReader{Files: s, forecastColumns: forecast, by: s.By, note: r.Note, pipelineZone: r.Timezone}
	for _, part := range files[0].key {
		if s.By == nil && s.Where[part.Name] == nil {
			reader.by = append(reader.by, part.Name)
		}
	}
	return reader, files, reader.findFields(ctx, files)
}

// fetch has finish make the columns of each key's rows. It reads a key's files when they are needed, unless the keys are inside them.
func (s *Files) fetch(ctx context.Context, r *Request, forecast forecastColumns,
	finish func(*rowSet) ([]*frame.Column, error)) (series Series, err error) {
	reader, files, err := s.open(ctx, r, forecast)
	if err != nil {
		return series, err
	}
	if series.Fields, err = finish(reader.newSet(nil)); err != nil {
		return series, err
	}
	byKey := map[string][]file{}
	inside := false
	for _, f := range files {
		key := reader.keyOf(f.key.Get)
		byKey[key.String()] = append(byKey[key.String()], f)
		inside = inside || slices.ContainsFunc(key, func(k frame.KeyPart) bool { return k.Value == "" })
		r.Input(f.path)
	}
	if inside {
		sets, err := reader.read(ctx, files)
		for _, rows := range sets {
			columns, problem := finish(rows)
			series.Parts = append(series.Parts, Part{rows.key, Of(columns...).Parts[0].Load})
			err = cmp.Or(err, problem)
		}
		return series, err
	}
	for _, name := range slices.Sorted(maps.Keys(byKey)) {
		key := reader.keyOf(byKey[name][0].key.Get)
		series.Parts = append(series.Parts, Part{key, func(ctx context.Context) ([]*frame.Column, error) {
			sets, err := reader.read(ctx, byKey[name])
			if err != nil {
				return nil, err
			}
			return finish(append(sets, reader.newSet(key))[0])
		}})
	}
	return series, nil
}

// nameFields gives the columns their names in the table, and their nature.
func (s *Files) nameFields(own []store.Field) (fields []*frame.Column, err error) {
	names, err := renamed(own, s.Rename)
	for i, field := range own {
		fields = append(fields, &frame.Column{Name: prefixed(s.Prefix, strings.ToValidUTF8(names[i], "")), Kind: field.Kind})
	}
	for _, name := range s.Directions {
		at, problem := findField(own, name)
		err = cmp.Or(err, problem)
		if problem == nil {
			fields[at].Nature = frame.Angle
		}
	}
	return fields, err
}

func findField(fields []store.Field, name string) (int, error) {
	names, _ := renamed(fields, nil)
	return (&ingest.Table{Header: names}).Column(name)
}
