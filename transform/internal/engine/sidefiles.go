package engine

import (
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/manifest"
)

// A side file is a cache of what a run found, in order of project: a gob
// stream of a header and then records. Everything works without one.
const (
	// qualityFile lets the explorer rank homes without reading them.
	qualityFile = "quality.gob"
	// notesFile lets a run repeat the warnings of the projects that it copies.
	notesFile = "notes.gob"
	// findingsFile has the faults that were found, and printsFile what it takes to find duplicates again.
	findingsFile = "findings.gob"
	printsFile   = "prints.gob"
	// sideVersion rises whenever a record's type or meaning changes.
	sideVersion = 5
)

type sideHeader struct{ Version, Run int }

type sideRecord[T any] struct {
	Project int64
	Value   T
}

type sideWriter[T any] struct {
	*store.Sink
	encoder *gob.Encoder
}

func createSide[T any](staging *store.Staging, name string, run int) (*sideWriter[T], error) {
	sink, err := store.CreateSink(staging.SidePath(name))
	if err != nil {
		return nil, err
	}
	w := &sideWriter[T]{Sink: sink, encoder: gob.NewEncoder(sink)}
	return w, w.encoder.Encode(sideHeader{Version: sideVersion, Run: run})
}

func (w *sideWriter[T]) add(project int64, value T) error {
	return w.encoder.Encode(sideRecord[T]{Project: project, Value: value})
}

type sideReader[T any] struct {
	file    *os.File
	decoder *gob.Decoder
	next    *sideRecord[T]
}

// openSide returns nil unless the file is there and was written by a given run.
func openSide[T any](folders store.Folders, name string, run int) *sideReader[T] {
	file, err := os.Open(folders.SidePath(name))
	if err != nil {
		return nil
	}
	r := &sideReader[T]{file: file, decoder: gob.NewDecoder(file)}
	var header sideHeader
	if r.decoder.Decode(&header) != nil || header != (sideHeader{Version: sideVersion, Run: run}) {
		r.close()
		return nil
	}
	return r
}

func (r *sideReader[T]) close() {
	if r != nil {
		_ = r.file.Close()
	}
}

// read returns the records of the projects from first to last, and passes over those before them.
func (r *sideReader[T]) read(first, last int64) (values []T, err error) {
	for {
		if r.next == nil {
			record := &sideRecord[T]{}
			err := r.decoder.Decode(record)
			if errors.Is(err, io.EOF) {
				return values, nil
			}
			if err != nil {
				return nil, err
			}
			r.next = record
		}
		if r.next.Project > last {
			return values, nil
		}
		if r.next.Project >= first {
			values = append(values, r.next.Value)
		}
		r.next = nil
	}
}

// readSide returns all records of a file, if the run that made a table wrote it.
func readSide[T any](folders store.Folders, name string, table data.Table) []T {
	m, err := manifest.Read(folders)
	if err != nil {
		return nil
	}
	r := openSide[T](folders, name, m.Outputs[table].Run)
	if r == nil {
		return nil
	}
	defer r.close()
	values, _ := r.read(0, math.MaxInt64) // a damaged cache is no cache
	return values
}

// ReadQuality returns what the last impute stage measured, by home. It is
// empty if there is no usable record of the imputed table that is there now.
func ReadQuality(folders store.Folders) map[int64]*coverage.Household {
	byID := map[int64]*coverage.Household{}
	for _, home := range readSide[*coverage.Household](folders, qualityFile, data.Imputed) {
		if home != nil {
			byID[home.ID] = home
		}
	}
	return byID
}
