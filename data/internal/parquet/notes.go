package parquet

import (
	"encoding/json"

	"github.com/apache/arrow/go/v17/parquet/metadata"

	"github.com/etd-explorer/etd/data"
)

// The keys of the notes in a footer.
const (
	testsKey   = "etd.qc"
	removedKey = "etd.removed"
	methodKey  = "etd.method"
	binsKey    = "etd.bins"
	fineKey    = "etd.fine"
)

// Notes are what etd keeps in a table's footer, so that they go wherever the file goes.
type Notes struct {
	// Tests says what the bits of each column of flags stand for, if an import made the table.
	Tests map[string][]data.Test
	// Removed is what imports have left out of each meter of a mapped table, in the meter's unit.
	Removed map[data.Meter]float64
	// Method filled the gaps of an output. The first release did not note it.
	Method string
	// Bins are those of a resampled table. A table without this note has etdtransform's.
	Bins data.Bins
	// FineFormat is the version of a fine table's layout.
	FineFormat string
}

// SetNotes stores notes in the footer.
func (w *Writer) SetNotes(notes Notes) error {
	add := func(key, value string) {
		if value == "" || value == "null" || value == "{}" {
			return
		}
		footer := w.meta.FileMetaData
		entry := newElement(footer.KeyValueMetadata)
		entry.Key = key
		entry.Value = &value
		footer.KeyValueMetadata = append(footer.KeyValueMetadata, entry)
	}
	tests, err := json.Marshal(notes.Tests)
	if err != nil {
		return err
	}
	removed, err := json.Marshal(notes.Removed)
	if err != nil {
		return err
	}
	add(testsKey, string(tests))
	add(removedKey, string(removed))
	add(methodKey, notes.Method)
	add(binsKey, string(notes.Bins))
	add(fineKey, notes.FineFormat)
	return nil
}

// storedNotes are a file's notes as text, since few callers need them parsed.
type storedNotes struct{ tests, removed, method, bins, fine string }

func findNotes(entries metadata.KeyValueMetadata) storedNotes {
	find := func(key string) string {
		if value := entries.FindValue(key); value != nil {
			return *value
		}
		return ""
	}
	return storedNotes{
		tests: find(testsKey), removed: find(removedKey), method: find(methodKey), bins: find(binsKey),
		fine: find(fineKey),
	}
}

// Tests is that field of the table's [Notes].
func (r Rows) Tests() (tests map[string][]data.Test) {
	_ = json.Unmarshal([]byte(r.files[0].notes.tests), &tests) // the flags can do without
	return tests
}

// Removed is that field of the table's [Notes].
func (r Rows) Removed() (removed map[data.Meter]float64) {
	_ = json.Unmarshal([]byte(r.files[0].notes.removed), &removed) // it is nil without the note
	return removed
}

// Method is that field of the table's [Notes].
func (r Rows) Method() string { return r.files[0].notes.method }

// Bins is that field of the table's [Notes].
func (r Rows) Bins() data.Bins {
	if r.files[0].notes.bins == string(data.ExactBins) {
		return data.ExactBins
	}
	return data.FloorBins
}

// FineFormat is that field of the table's [Notes].
func (r Rows) FineFormat() string { return r.files[0].notes.fine }

// IsOurs reports whether etd wrote the table.
func (r Rows) IsOurs() bool { return r.files[0].ours }
