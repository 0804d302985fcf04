package transform

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"runtime/debug"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

const (
	manifestFile   = "manifest.json"
	manifestFormat = 2
	// rulesVersion rises whenever the same inputs would give other outputs, which makes all earlier ones out of date.
	rulesVersion = 2
)

// manifest records what each output was made from.
type manifest struct {
	Format int `json:"format"`
	// Version is that of the etd that wrote the manifest.
	Version string `json:"version"`
	// Run counts the runs that have written to the folder.
	Run int `json:"run"`
	// Review and Households are those of the last combine stage.
	Review     string                `json:"review,omitempty"`
	Households map[int64]input       `json:"households,omitempty"`
	Outputs    map[data.Table]record `json:"outputs"`
	// Choices are the settings that runs were given, by name.
	Choices map[string]choice `json:"choices,omitempty"`
	// Clock is the mapped folder's own, for when the outputs are read without that folder.
	Clock *data.Clock `json:"clock,omitempty"`

	// foreign has the tables that were there without a record, or unlike it, when the manifest was read.
	foreign map[data.Table]bool
}

// input is an included household as a run found it.
type input struct {
	Project  int64     `json:"project"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// record is the origin of one output.
type record struct {
	Run int `json:"run"`
	// Written is the file's modification time. While it holds, the checksum is taken on trust.
	Written time.Time `json:"written"`
	Rules   int       `json:"rules"`
	// Bytes is 0 for an output that has no file.
	Bytes    int64  `json:"bytes"`
	Checksum uint32 `json:"crc32c"`
	Footer   uint32 `json:"footer_crc32c"`
	// Sources has the checksums of our own tables that it was made from.
	Sources map[data.Table]uint32 `json:"sources,omitempty"`
	// Inputs is a digest of the households, or empty if the output stems from another program's files.
	Inputs string      `json:"inputs,omitempty"`
	Limits data.Limits `json:"limits,omitempty"`
	// Meters lists those that were imputed, if not all were.
	Meters []data.Meter `json:"meters,omitempty"`
	// Method is empty if another program filled the gaps.
	Method Method `json:"method,omitempty"`
	// Bins is empty before the resample stage.
	Bins data.Bins `json:"bins,omitempty"`
}

// parseManifest returns an empty manifest if there is none.
func parseManifest(folders store.Folders) (*manifest, error) {
	m := &manifest{}
	path := folders.SidePath(manifestFile)
	content, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if err := json.Unmarshal(content, m); m.Format > manifestFormat {
		return nil, fmt.Errorf("%s has format %d, from a newer etd than this one; please upgrade", path, m.Format)
	} else if err != nil || m.Outputs == nil {
		// The outputs can do without a manifest, as another program's do.
		m = &manifest{Outputs: map[data.Table]record{}}
	}
	if m.Format == 1 {
		m.migrate()
	}
	return m, nil
}

// migrate brings a manifest of format 1 up to date. That left out the method
// and the bins of its time, and did not tell a flag from the pipeline file.
func (m *manifest) migrate() {
	last := m.Outputs[data.Default]
	if imputed := m.Outputs[data.Imputed]; imputed.Run >= last.Run {
		last = imputed
	}
	chosen := Options{Review: m.Review, Limits: last.Limits, Meters: last.Meters, Method: m.Outputs[data.Imputed].Method}
	m.Choices = map[string]choice{}
	for name, value := range chosen.settings() {
		m.Choices[name] = choice{Value: value}
	}
	for _, stage := range Stages() {
		for _, table := range stage.Tables(data.Intervals()) {
			r, found := m.Outputs[table]
			if !found {
				continue
			}
			r.Method = cmp.Or(r.Method, ETD)
			if stage >= Resample {
				r.Bins = data.FloorBins
			}
			m.Outputs[table] = r
		}
	}
}

// readManifest leaves out the records of files that are gone or that another program has replaced.
func readManifest(folders store.Folders) (*manifest, error) {
	m, err := parseManifest(folders)
	if err != nil {
		return nil, err
	}
	m.foreign = map[data.Table]bool{}
	for _, stage := range Stages() {
		for _, table := range stage.Tables(data.Intervals()) {
			path, _ := folders.TablePath(table)
			info, err := os.Stat(path)
			m.foreign[table] = err == nil && info.Size() != m.Outputs[table].Bytes
			if m.foreign[table] || err != nil && m.Outputs[table].Bytes > 0 {
				delete(m.Outputs, table)
			}
		}
	}
	return m, nil
}

// LastRun returns the number of runs that have been committed to a folder, or 0 if that is not known.
func LastRun(folders store.Folders) int {
	m, err := parseManifest(folders)
	if err != nil {
		return 0
	}
	return m.Run
}

// version is set by the linker for a release.
var version string

// Version returns that of the release, or else of this program's module.
func Version() string {
	if version != "" {
		return version
	} else if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}

func (m *manifest) write(staging *store.Staging) error {
	m.Format = manifestFormat
	m.Version = Version()
	content, err := json.MarshalIndent(m, "", "  ")
	if err != nil {
		return err
	}
	return store.WriteSynced(staging.SidePath(manifestFile), append(content, '\n'))
}

// sourcesOf returns the tables that a table is made from.
func sourcesOf(table data.Table) []data.Table {
	for _, interval := range data.Intervals() {
		switch table {
		case interval.Projects():
			return []data.Table{interval.Households()}
		case interval.Households():
			return []data.Table{data.Calculated}
		}
	}
	switch table {
	case data.Default:
		return nil
	case data.MaxBounds, data.Averages:
		return []data.Table{data.Default}
	case data.Calculated:
		return []data.Table{data.Imputed}
	default:
		return []data.Table{data.Default, data.Averages}
	}
}

// isBehind reports whether something that a table rests on has since been replaced by other contents.
func (m *manifest) isBehind(table data.Table) bool {
	return slices.ContainsFunc(sourcesOf(table), func(source data.Table) bool {
		was, wasOurs := m.Outputs[table].Sources[source]
		now, isOurs := m.Outputs[source]
		return isOurs && (!wasOurs || was != now.Checksum) || wasOurs && !isOurs && m.foreign[source] || m.isBehind(source)
	})
}

// isIntact reports whether a table's file is the one that its record describes.
// It reads the file only if that has been touched, as by a copy.
func (m *manifest) isIntact(folders store.Folders, table data.Table) bool {
	r := m.Outputs[table]
	path, _ := folders.TablePath(table)
	if info, err := os.Stat(path); r.Bytes == 0 || err == nil && info.ModTime().Equal(r.Written) {
		return true
	}
	sum, err := store.Checksum(path)
	return err == nil && sum == r.Checksum
}

// currentInputs describes the included households' files as they are now.
func currentInputs(folders store.Folders, index *store.Index) map[int64]input {
	folders = folders.For(index.Households...)
	inputs := map[int64]input{}
	for _, h := range index.Households {
		if h.Status != data.Included {
			continue
		}
		in := input{Project: h.Project}
		for _, path := range folders.HouseholdFiles(h.ID) {
			if info, err := os.Stat(path); err == nil {
				in.Bytes += info.Size()
				if info.ModTime().After(in.Modified) {
					in.Modified = info.ModTime().UTC()
				}
			}
		}
		inputs[h.ID] = in
	}
	return inputs
}

func digest(inputs map[int64]input) string {
	hash := sha256.New()
	for _, id := range slices.Sorted(maps.Keys(inputs)) {
		in := inputs[id]
		fmt.Fprintln(hash, id, in.Project, in.Bytes, in.Modified.UnixNano())
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
