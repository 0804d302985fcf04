package store

import (
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// FineWriter makes a fine table, a day at a time and in order. End it with Close or Abandon.
type FineWriter struct {
	*Writer
	fields []Field
	// Each day reuses these.
	stamps []data.Stamp
	column []float64
}

// CreateFine starts a fine table of some variables.
func CreateFine(path string, variables []string) (*FineWriter, error) {
	fields := []Field{stampField}
	for _, name := range FineColumns(variables...) {
		fields = append(fields, Field{Name: name, Kind: Float})
	}
	w, err := Create(path, fields)
	if err != nil {
		return nil, err
	}
	if err := w.SetNotes(Notes{FineFormat: fineFormat}); err != nil {
		w.Abandon()
		return nil, err
	}
	return &FineWriter{Writer: w, fields: fields}, nil
}

// AddDay writes a day's values, which are in the order of the variables. At least one has any.
func (w *FineWriter) AddDay(all []data.FineValues) error {
	stamps := w.stamps[:0]
	for _, own := range all {
		if len(own.Stamps) > 0 && !slices.Equal(stamps, own.Stamps) {
			stamps = append(stamps, own.Stamps...)
			slices.Sort(stamps)
			stamps = slices.Compact(stamps)
		}
	}
	w.stamps = stamps
	if len(stamps) > MaxTableRows {
		return fmt.Errorf("the day of %v has %d rows, which is over the limit of %d", stamps[0], len(stamps), MaxTableRows)
	}

	chunks := []*Chunk{EncodeNamed(data.ReadingDate, Ints(Time, stamps))}
	w.column = data.Resize(w.column, len(stamps))
	encode := func(own data.FineValues, valueOf func(i int) float64) {
		data.Fill(w.column, data.Null())
		row := 0
		for i, at := range own.Stamps {
			for stamps[row] != at {
				row++
			}
			w.column[row] = valueOf(i)
		}
		chunks = append(chunks, Encode(Floats(w.column)))
	}
	for _, own := range all {
		isRate := secondsOf(w.fields[len(chunks)].Name) != ""
		encode(own, func(i int) float64 { return own.Values[i] })
		if isRate {
			encode(own, func(i int) float64 { return own.Lengths[i].Seconds() })
		}
	}
	return w.Append(chunks)
}

// CopyDay writes a day of another table without decoding it.
func (w *FineWriter) CopyDay(day FineDay) error {
	reader, err := day.OpenPlaced(data.Placement{Grid: data.Grid{Len: day.Len()}})
	if err != nil {
		return err
	}
	defer reader.Close()
	chunks := make([]*Chunk, len(w.fields))
	for i, field := range w.fields {
		if chunks[i], err = reader.Carry(field, nil); err != nil {
			return err
		}
	}
	return w.Append(chunks)
}
