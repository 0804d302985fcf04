package importer

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// history is what a home's later deliveries need to know of its earlier ones, and its table does not show.
// It is a file in the mapped folder's own records, which a home with nothing to remember does not have.
type history struct {
	// Format is 0 in a file of format 1, which has no Amounts.
	Format int `json:"format,omitempty"`
	// Batches has the digest of each batch of files that is known to be this home's.
	Batches []string `json:"folders,omitempty"`
	// LowTariff is the register that a built-in import took for that.
	LowTariff string `json:"low_tariff,omitempty"`
	// Amounts lists the meters that were delivered as energy or power.
	Amounts []data.Meter `json:"amounts,omitempty"`
	// TwoWay lists the meters that were delivered with their counterpart in them.
	TwoWay  []data.Meter             `json:"two_way,omitempty"`
	LeftOut map[data.Meter][]leftOut `json:"left_out,omitempty"`
}

func historyName(id int64) string { return fmt.Sprintf("household_%d.json", id) }

const (
	historyFormat = 2
	noHistory     = "{}"
)

// readHistory gives a home its own, and returns the file's text. A new home starts afresh, whoever had its id before.
func (j *job) readHistory(h *home) (text []byte, err error) {
	path := j.Folders.MappedSidePath(historyName(h.id))
	text, err = os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return []byte(noHistory), nil
	}
	if err != nil || h.isNew {
		return text, err
	}
	return text, store.DecodeState(path, text, historyFormat, &h.history)
}

// writeHistory stages a home's own, if it differs from the text that was read.
func (j *job) writeHistory(h *home, before []byte) error {
	text, err := json.Marshal(h.history)
	if err != nil || bytes.Equal(text, before) {
		return err
	}
	h.history.Format = historyFormat
	if text, err = json.Marshal(h.history); err != nil {
		return err
	}
	return store.WriteSynced(j.staging.SidePath(historyName(h.id)), text)
}
