package transform

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

const (
	manifestFile   = "manifest.json"
	manifestFormat = 1
)

// manifest records what each output was made from.
type manifest struct {
	Format int `json:"format"`
	// Run counts the runs that have written to the folder.
	Run int `json:"run"`
	// Review and Households are those of the last combine stage.
	Review     string                `json:"review,omitempty"`
	Households map[int64]input       `json:"households,omitempty"`
	Outputs    map[data.Table]record `json:"outputs"`
}

// input is an included household as a run found it.
type input struct {
	Project  int64     `json:"project"`
	Bytes    int64     `json:"bytes"`
	Modified time.Time `json:"modified"`
}

// record is the origin of one output.
type record struct {
	Run     int       `json:"run"`
	Written time.Time `json:"written"`
	Bytes   int64     `json:"bytes"`
	// Inputs is a digest of the households, or empty if the output stems from another program's files.
	Inputs string      `json:"inputs,omitempty"`
	Limits data.Limits `json:"limits,omitempty"`
	// Meters lists those that were imputed, if not all were.
	Meters []data.Meter `json:"meters,omitempty"`
}

// readManifest leaves out the records of files that are gone or that another program has replaced.
func readManifest(folders store.Folders) (*manifest, error) {
	m, path := &manifest{}, folders.SidePath(manifestFile)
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
	m.Format = manifestFormat
	maps.DeleteFunc(m.Outputs, func(table data.Table, r record) bool {
		path, _ := folders.TablePath(table)
		info, err := os.Stat(path)
		return err != nil || info.Size() != r.Bytes
	})
	return m, nil
}

func (m *manifest) write(staging *store.Staging) error {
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

// isBehind reports whether something that a table rests on has since been made differently.
func (m *manifest) isBehind(table data.Table) bool {
	own := m.Outputs[table]
	return slices.ContainsFunc(sourcesOf(table), func(source data.Table) bool {
		theirs := m.Outputs[source]
		same := own.Inputs != "" && own.Inputs == theirs.Inputs && maps.Equal(own.Limits, theirs.Limits) &&
			(source == data.Default || slices.Equal(own.Meters, theirs.Meters))
		return theirs.Run > own.Run && !same || m.isBehind(source)
	})
}

// currentInputs describes the included households' files as they are now.
func currentInputs(folders store.Folders, index *store.Index) map[int64]input {
	inputs := map[int64]input{}
	for _, h := range index.Households {
		if h.Status != data.Included {
			continue
		}
		in := input{Project: h.Project}
		for _, path := range folders.HouseholdFiles(h.ID) {
			if info, err := os.Stat(path); err == nil {
				if in.Bytes += info.Size(); info.ModTime().After(in.Modified) {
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

// joinAll lists values with commas.
func joinAll[T any](values []T) string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = fmt.Sprint(v)
	}
	return strings.Join(texts, ", ")
}
