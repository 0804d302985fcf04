// Package manifest records what each output was made from, and tells from that whether it is up to date.
package manifest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/fingerprint"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

const (
	// FileName is the manifest's, among an aggregate folder's side files.
	FileName = "manifest.json"
	format   = 5
	// Rules rises whenever the same inputs would give other outputs, which makes all earlier ones out of date.
	Rules = 6
)

// Manifest describes an aggregate folder.
type Manifest struct {
	Format int `json:"format"`
	// Version is that of the etd that wrote the manifest.
	Version string `json:"version"`
	// Run counts the runs that have written to the folder.
	Run int `json:"run"`

	// Choices are the settings that runs were given, by name.
	Choices map[string]Choice `json:"choices,omitempty"`
	// Clock is the mapped folder's own, for when the outputs are read without that folder.
	Clock *data.Clock `json:"clock,omitempty"`

	// Outputs starts the fields that grow with the dataset, which [ParseHead] passes over.
	Outputs map[data.Table]Output `json:"outputs"`
	// Review and Homes are what the last combine stage read, and Inputs is the fingerprint of all those homes.
	Review string            `json:"review,omitempty"`
	Homes  fingerprint.Homes `json:"households,omitempty"`
	Inputs string            `json:"inputs,omitempty"`
	// Repairs are the corrections that the last combine stage made unasked, as lines of a decisions file.
	Repairs []string `json:"repairs,omitempty"`

	folders store.Folders
	// foreign has the tables that were there without an entry, or unlike it, when the manifest was read.
	foreign map[data.Table]bool
	// modified has the time of each table as it was then.
	modified map[data.Table]time.Time
	// stored is the file as it was read.
	stored []byte
}

// Output is the entry of one table. Its Run is 0 for a table that has no entry.
type Output struct {
	Run int `json:"run"`
	File
	// Parts has one for each file, in order of project, if the table is a folder of them.
	Parts []Part `json:"parts,omitempty"`
	// IsSkipped marks a table that was computed for the later stages, and not asked for.
	IsSkipped bool `json:"skipped,omitempty"`
	// Sources has the checksums of our own tables that it was made from.
	Sources map[data.Table]uint32 `json:"sources,omitempty"`
	Origin
}

// File identifies an output's content.
type File struct {
	// Bytes is 0 for an output that has no file.
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"crc32c"`
	Footer   uint32 `json:"footer_crc32c"`
	// Written is the time that the file got from its run, and Copied the time that a copy of it has now.
	// They are a shortcut: while the file has one of them, its checksum is taken on trust.
	Written time.Time `json:"written"`
	Copied  time.Time `json:"copied,omitzero"`
}

// Part identifies a file with rows of one project.
type Part struct {
	Project int64 `json:"project"`
	// Number counts a large project's parts, from 0.
	Number   int    `json:"number,omitempty"`
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"crc32c"`
	Footer   uint32 `json:"footer_crc32c"`
}

// Layout is that of an output that has a file.
func (o Output) Layout() data.Layout {
	if len(o.Parts) > 0 {
		return data.Parts
	}
	return data.SingleFiles
}

// Origin is what an output was made from, and how.
type Origin struct {
	Rules int `json:"rules"`
	// Inputs is the fingerprint of the homes, or empty if the output stems from another program's files.
	Inputs string `json:"inputs,omitempty"`
	// Settings has no Method if another program filled the gaps, and no Bins before the resample stage.
	// It has no Review, since all that a review does shows in Inputs.
	settings.Settings
}

// Choice is a setting that a run was given, which holds for its aggregate folder.
type Choice struct {
	Value string `json:"value"`
	// File is what the pipeline file said at the time. Changing that is a later choice, which wins.
	File string `json:"file,omitempty"`
	// Promotion is the one that was in force. The next one is a later choice too.
	Promotion int `json:"promotion,omitempty"`
}

// Parse reads the manifest as it was stored. It is empty if there is none.
func Parse(folders store.Folders) (*Manifest, error) {
	path := folders.SidePath(FileName)
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	m := &Manifest{}
	err = json.Unmarshal(content, m)
	if m.Format > format {
		return nil, fmt.Errorf("%s has format %d, from a newer etd than this one; please upgrade", path, m.Format)
	}
	if err != nil || m.Outputs == nil {
		// The outputs can do without a manifest, as another program's do.
		m = &Manifest{Format: format, Outputs: map[data.Table]Output{}}
	}
	m.folders = folders
	m.stored = content
	m.migrate()
	m.mapReviewPaths(m.fromWorkspace)
	return m, nil
}

// ParseHead is Parse for whoever needs only the fields before the Outputs. It takes no longer for a large dataset.
func ParseHead(folders store.Folders) (*Manifest, error) {
	const (
		headBytes = 64 << 10
		// Earlier formats have their fields in another order.
		firstFormatWithHead = 5
	)
	file, err := os.Open(folders.SidePath(FileName))
	if err != nil {
		return Parse(folders)
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, headBytes))
	head, _, _ := bytes.Cut(start, []byte(",\n  \"outputs\":"))
	m := &Manifest{folders: folders}
	if json.Unmarshal(append(head, '}'), m) != nil || m.Format < firstFormatWithHead || m.Format > format {
		return Parse(folders)
	}
	m.mapReviewPaths(m.fromWorkspace)
	return m, nil
}

// Read is Parse without the entries of files that are gone, or that another program has replaced.
func Read(folders store.Folders) (*Manifest, error) {
	m, err := Parse(folders)
	if err != nil {
		return nil, err
	}
	m.foreign = map[data.Table]bool{}
	m.modified = map[data.Table]time.Time{}
	for _, table := range stage.AllTables() {
		path, _ := folders.TablePath(table)
		size, modified, err := store.StatOutput(path)
		m.modified[table] = modified
		isGone := err != nil && m.Outputs[table].Bytes > 0
		m.foreign[table] = err == nil && size != m.Outputs[table].Bytes
		if isGone || m.foreign[table] {
			delete(m.Outputs, table)
		}
	}
	return m, nil
}

// Enter adds the entry of a table that the current run made. It must follow those of the table's sources.
// It fills in the entry's Run and Sources.
func (m *Manifest) Enter(table data.Table, entry Output) {
	if table == data.Default {
		entry.Meters = nil
	}
	if stage.Of(table) < stage.Resample {
		entry.Bins = ""
	}
	entry.Run = m.Run
	entry.Sources = map[data.Table]uint32{}
	for _, source := range stage.Sources(table) {
		if theirs, isOurs := m.Outputs[source]; isOurs {
			entry.Sources[source] = theirs.Checksum
		}
	}
	m.Outputs[table] = entry
}

// Adopt takes over today's description of homes that have not changed. That renews the
// shortcuts after a copy, and gives the homes of an older manifest their fingerprints.
func (m *Manifest) Adopt(homes fingerprint.Homes) {
	inputs := homes.Whole()
	for table, output := range m.Outputs {
		if output.Inputs == m.Inputs {
			output.Inputs = inputs
			m.Outputs[table] = output
		}
	}
	m.Homes = homes
	m.Inputs = inputs
}

// Corrections returns, by home, those that the last combine stage applied: the user's, and then its repairs.
func (m *Manifest) Corrections() (map[int64][]data.Correction, error) {
	byHome := map[int64][]data.Correction{}
	add := func(lines []string, isRepair bool) error {
		for _, line := range lines {
			corrections, err := dataset.ParseCorrections(line)
			if err != nil {
				return fmt.Errorf("%s: %q: %w", m.folders.SidePath(FileName), line, err)
			}
			for _, c := range corrections {
				c.IsRepair = isRepair
				byHome[c.Household] = append(byHome[c.Household], c)
			}
		}
		return nil
	}
	for _, home := range m.Homes {
		if err := add(home.Corrections, false); err != nil {
			return nil, err
		}
	}
	return byHome, add(m.Repairs, true)
}

// Encode returns the manifest as a file, and whether that differs from the one that was read.
func (m *Manifest) Encode() (content []byte, changed bool, err error) {
	stored := *m
	stored.Format = format
	stored.Choices = maps.Clone(m.Choices)
	stored.mapReviewPaths(m.withinWorkspace)
	content, err = json.MarshalIndent(stored, "", "  ")
	if err != nil {
		return nil, false, err
	}
	content = append(content, '\n')
	return content, string(content) != string(m.stored), nil
}

// mapReviewPaths changes every path of a review. The file has them relative to the
// workspace where it can, so that a copy reads its own review and not the original's.
func (m *Manifest) mapReviewPaths(change func(path string) string) {
	m.Review = change(m.Review)
	if choice, chosen := m.Choices[settings.Review]; chosen {
		choice.Value = change(choice.Value)
		choice.File = change(choice.File)
		m.Choices[settings.Review] = choice
	}
}

func (m *Manifest) workspace() string {
	mapped, _ := filepath.Abs(m.folders.Mapped) // without a working folder, the paths stay as they are
	return filepath.Dir(mapped)
}

func (m *Manifest) withinWorkspace(path string) string {
	relative, err := filepath.Rel(m.workspace(), path)
	if err != nil || !filepath.IsLocal(relative) {
		return path
	}
	return filepath.ToSlash(relative)
}

func (m *Manifest) fromWorkspace(path string) string {
	if !filepath.IsLocal(path) {
		return path
	}
	return filepath.Join(m.workspace(), path)
}

// LastRun returns the number of runs that have been committed to a folder, or 0 if that is not known.
func LastRun(folders store.Folders) int {
	m, err := ParseHead(folders)
	if err != nil {
		return 0
	}
	return m.Run
}
