package transform

import (
	"encoding/gob"
	"errors"
	"io"
	"math"
	"os"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// A side file is a cache of what a run found, in order of project: a gob
// stream of a header and then records. Everything works without one.
const (
	// qualityFile lets the explorer rank households without reading them.
	qualityFile = "quality.gob"
	// notesFile lets a run repeat the warnings of the projects that it copies.
	notesFile = "notes.gob"
	// sideVersion rises whenever a record's type or meaning changes.
	sideVersion = 3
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
	return w, w.encoder.Encode(sideHeader{sideVersion, run})
}

func (w *sideWriter[T]) add(project int64, value T) error {
	return w.encoder.Encode(sideRecord[T]{project, value})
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
	if r.decoder.Decode(&header) != nil || header != (sideHeader{sideVersion, run}) {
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

// each visits the records that are left, of the projects from first to last.
func (r *sideReader[T]) each(first, last int64, visit func(T)) error {
	for ; ; r.next = nil {
		if r.next == nil {
			record := &sideRecord[T]{}
			if err := r.decoder.Decode(record); errors.Is(err, io.EOF) {
				return nil
			} else if err != nil {
				return err
			}
			r.next = record
		}
		if r.next.Project > last {
			return nil
		}
		if r.next.Project >= first {
			visit(r.next.Value)
		}
	}
}

// ReadQuality returns what the last impute stage measured, by household. It is
// empty if there is no usable record of the imputed table that is there now.
func ReadQuality(folders store.Folders) map[int64]*coverage.Household {
	households := map[int64]*coverage.Household{}
	m, err := readManifest(folders)
	if err != nil {
		return households
	}
	r := openSide[*coverage.Household](folders, qualityFile, m.Outputs[data.Imputed].Run)
	defer r.close()
	if r == nil || r.each(0, math.MaxInt64, func(h *coverage.Household) { households[h.ID] = h }) != nil {
		clear(households)
	}
	return households
}
