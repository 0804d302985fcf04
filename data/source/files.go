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
	"path"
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

// filesSource is a file of rows over time, or a folder of them.
// Folders named key=value, as Hive has them, count as columns.
type filesSource struct {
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
	// By are the columns that tell one series from another.
	// By default they are the folders' keys that Where does not name.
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
func (s *filesSource) Validate() error {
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

// wants reports whether Where lets a column have a text.
func (s *filesSource) wants(name, text string) bool {
	wanted, isFiltered := s.Where[name]
	return !isFiltered || slices.ContainsFunc(wanted, func(other string) bool { return strings.EqualFold(other, text) })
}

// list passes over names that start with a dot or an underscore, as Hive does.
func (s *filesSource) list() (files []file, err error) {
	root := string(s.Path)
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		return []file{{path: root}}, err
	}
	isUnwanted := func(part frame.KeyPart) bool { return s.Where[part.Name] != nil && !s.wants(part.Name, part.Value) }
	err = fs.WalkDir(os.DirFS(root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isHidden := name != "." && strings.ContainsAny(entry.Name()[:1], "._~")
		if isHidden && entry.IsDir() {
			return fs.SkipDir
		}
		if isHidden || entry.IsDir() || !isTableFile(name) {
			return nil
		}
		if key := keyOfFolders(name); !slices.ContainsFunc(key, isUnwanted) {
			files = append(files, file{path: filepath.Join(root, name), key: key})
		}
		return nil
	})
	if err == nil && files == nil {
		err = fmt.Errorf("%s has no file that fits", root)
	}
	return files, err
}

// isTableFile goes by the extension. A file without one is CSV.
func isTableFile(name string) bool {
	return ingest.ReaderFor(strings.TrimSuffix(name, ".gz")) != nil || filepath.Ext(name) == ""
}

// keyOfFolders reads those of a file's folders that are named key=value.
func keyOfFolders(name string) (key frame.Key) {
	for folder := range strings.SplitSeq(path.Dir(name), "/") {
		if column, value, isKey := strings.Cut(folder, "="); isKey {
			plain, _ := url.PathUnescape(value) // one with a stray % stays as it is
			key = append(key, frame.KeyPart{Name: column, Value: cmp.Or(plain, value)})
		}
	}
	return key
}

// Fetch implements Source.
func (s *filesSource) Fetch(ctx context.Context, r *Request) (Series, error) {
	return s.fetch(ctx, r, forecastColumns{}, func(rows *rowSet) ([]*frame.Column, error) {
		if err := rows.settle(); err != nil {
			return nil, err
		}
		frame.Place(rows.Columns, s.closesPeriods(), cmp.Or(s.Timezone.Location, time.UTC), r.Zone)
		return rows.Columns, nil
	})
}

func (s *filesSource) closesPeriods() bool { return s.Marks == "end" }

// Location returns the file or the folder that the source reads.
func (s *filesSource) Location() string { return string(s.Path) }

// open lists the files, and finds the columns in the first.
func (s *filesSource) open(ctx context.Context, r *Request, forecast forecastColumns) (*rowReader, []file, error) {
	if err := s.Validate(); err != nil {
		return nil, nil, err
	}
	files, err := s.list()
	if err != nil {
		return nil, nil, err
	}
	reader := &rowReader{
		filesSource:     s,
		forecastColumns: forecast,
		by:              s.By,
		note:            r.Note,
		holdBack:        r.HoldBack,
		pipelineZone:    r.Timezone,
	}
	for _, part := range files[0].key {
		if s.By == nil && s.Where[part.Name] == nil {
			reader.by = append(reader.by, part.Name)
		}
	}
	return reader, files, reader.findFields(ctx, files)
}

// finisher makes the columns of one key's rows.
type finisher func(*rowSet) ([]*frame.Column, error)

// fetch reads a key's files when they are needed, unless the keys are inside them.
func (s *filesSource) fetch(ctx context.Context, r *Request, own forecastColumns, finish finisher) (Series, error) {
	reader, files, err := s.open(ctx, r, own)
	if err != nil {
		return Series{}, err
	}
	fields, err := finish(reader.newSet(nil))
	if err != nil {
		return Series{}, err
	}

	hasKeysInside := false
	for _, f := range files {
		hasKeysInside = hasKeysInside || lackingPart(reader.keyOf(f.key.Get)) != ""
		r.Input(f.path)
	}
	if !hasKeysInside {
		return Series{Fields: fields, Parts: reader.partsByFolder(files, finish)}, nil
	}
	parts, err := reader.partsByRow(ctx, files, finish)
	return Series{Fields: fields, Parts: parts}, err
}

// lackingPart returns the name of the first part of a key that has no value, if there is one.
func lackingPart(key frame.Key) string {
	for _, part := range key {
		if part.Value == "" {
			return part.Name
		}
	}
	return ""
}

// partsByFolder gives each key a part that reads its own files.
func (r *rowReader) partsByFolder(files []file, finish finisher) (parts []Part) {
	byKey := map[string][]file{}
	for _, f := range files {
		name := r.keyOf(f.key.Get).String()
		byKey[name] = append(byKey[name], f)
	}
	for _, name := range slices.Sorted(maps.Keys(byKey)) {
		key := r.keyOf(byKey[name][0].key.Get)
		load := func(ctx context.Context) ([]*frame.Column, error) {
			sets, err := r.read(ctx, byKey[name])
			if err != nil {
				return nil, err
			}
			if len(sets) == 0 {
				return finish(r.newSet(key))
			}
			return finish(sets[0])
		}
		parts = append(parts, Part{Key: key, Load: load})
	}
	return parts
}

// partsByRow reads all files now, since only their rows tell which keys there are.
func (r *rowReader) partsByRow(ctx context.Context, files []file, finish finisher) (parts []Part, err error) {
	sets, err := r.read(ctx, files)
	if err != nil {
		return nil, err
	}
	for _, rows := range sets {
		columns, err := finish(rows)
		if err != nil {
			return nil, err
		}
		load := func(context.Context) ([]*frame.Column, error) { return columns, nil }
		parts = append(parts, Part{Key: rows.key, Load: load})
	}
	return parts, nil
}

// nameFields gives the columns their names in the table, and their nature.
func (s *filesSource) nameFields(own []store.Field) (fields []*frame.Column, err error) {
	names, err := renamed(own, s.Rename)
	if err != nil {
		return nil, err
	}
	for i, field := range own {
		name := prefixed(s.Prefix, strings.ToValidUTF8(names[i], ""))
		fields = append(fields, &frame.Column{Name: name, Kind: field.Kind})
	}
	for _, name := range s.Directions {
		at, err := findField(own, name)
		if err != nil {
			return nil, err
		}
		fields[at].Nature = frame.Angle
	}
	return fields, nil
}

func findField(fields []store.Field, name string) (int, error) {
	var header ingest.Table
	for _, field := range fields {
		header.Header = append(header.Header, field.Name)
	}
	return header.Column(name)
}
