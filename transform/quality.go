package transform

import (
	"bufio"
	"encoding/gob"
	"errors"
	"io"
	"os"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/qc"
)

// The quality file lets the explorer rank households without reading them. It
// is a cache: a gob stream of a header and then a qc.Household each.
const (
	qualityFile = "quality.gob"
	// qualityVersion rises whenever a measure in package qc changes.
	qualityVersion = 1
)

type qualityHeader struct{ Version, Run int }

type qualityWriter struct {
	file    *os.File
	buffer  *bufio.Writer
	encoder *gob.Encoder
}

func createQuality(staging *store.Staging, run int) (*qualityWriter, error) {
	file, err := os.Create(staging.SidePath(qualityFile))
	if err != nil {
		return nil, err
	}
	w := &qualityWriter{file: file, buffer: bufio.NewWriter(file)}
	w.encoder = gob.NewEncoder(w.buffer)
	return w, w.encoder.Encode(qualityHeader{qualityVersion, run})
}

func (w *qualityWriter) add(h *qc.Household) error { return w.encoder.Encode(h) }

func (w *qualityWriter) close() error {
	return errors.Join(w.buffer.Flush(), w.file.Sync(), w.file.Close())
}

// ReadQuality returns what the last impute stage measured, by household. It is
// empty if there is no usable record of the imputed table that is there now.
func ReadQuality(folders store.Folders) map[int64]*qc.Household {
	households := map[int64]*qc.Household{}
	m, err := readManifest(folders)
	if err != nil {
		return households
	}
	file, err := os.Open(folders.SidePath(qualityFile))
	if err != nil {
		return households
	}
	defer file.Close()
	decoder := gob.NewDecoder(file)
	var header qualityHeader
	if decoder.Decode(&header) != nil || header != (qualityHeader{qualityVersion, m.Outputs[data.Imputed].Run}) {
		return households
	}
	for {
		h := &qc.Household{}
		if err := decoder.Decode(h); errors.Is(err, io.EOF) {
			return households
		} else if err != nil {
			return map[int64]*qc.Household{}
		}
		households[h.ID] = h
	}
}
