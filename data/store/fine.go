package store

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// fineFormat rises when an earlier release would misread a fine table.
const fineFormat = "1"

var stampField = Field{Name: data.ReadingDate, Kind: Time}

// FineTable is a home's values that are under five minutes apart, as docs/fine.md describes them.
// It has only the footer.
type FineTable struct {
	// Variables are readings, rates and sensors. A rate's seconds are part of it.
	Variables []string
	// Days are those that have rows, in order. Each is a row group.
	Days []FineDay
}

// FineDay is the rows after a midnight, up to and including the next. No rate reaches back beyond its day.
type FineDay struct {
	Start data.Stamp
	Rows
}

// OpenFine reads the footer of a home's fine table. The result is empty for a home that has none.
func (f Folders) OpenFine(id int64) (FineTable, error) {
	file, err := Open(f.FinePath(id))
	if errors.Is(err, fs.ErrNotExist) {
		return FineTable{}, nil
	}
	if err != nil {
		return FineTable{}, err
	}
	switch format := file.Rows().FineFormat(); format {
	case fineFormat:
	case "":
		return FineTable{}, fmt.Errorf("%s: etd did not write it; move it away, and bring it in with etd import", file.Path)
	default:
		return FineTable{}, fmt.Errorf("%s: it has format %q, which needs a newer etd", file.Path, format)
	}

	var table FineTable
	for _, field := range file.Rows().Fields() {
		isSeconds := func(m data.Meter) bool { return m.Seconds() == field.Name }
		if field.Name != data.ReadingDate && !slices.ContainsFunc(data.Meters(), isSeconds) {
			table.Variables = append(table.Variables, field.Name)
		}
	}
	for _, rows := range file.Batches(MaxTableRows) {
		start, isOneDay := dayOfRows(rows)
		if n := len(table.Days); !isOneDay || n > 0 && table.Days[n-1].Start >= start {
			return FineTable{}, fmt.Errorf("%s: %w: its row groups are not days in order", file.Path, ErrDamaged)
		}
		table.Days = append(table.Days, FineDay{Start: start, Rows: rows})
	}
	return table, nil
}

func dayOfRows(rows Rows) (start data.Stamp, isOneDay bool) {
	bounds := rows.Bounds(data.ReadingDate)
	if bounds == nil || bounds.Kind != Time {
		return 0, false
	}
	start = data.DayOf(bounds.Stamps()[0])
	return start, start == data.DayOf(bounds.Stamps()[1])
}

// secondsOf names the column that goes with a rate. It is empty for any other variable.
func secondsOf(variable string) string {
	for _, m := range data.Meters() {
		if m.Rate() == variable {
			return m.Seconds()
		}
	}
	return ""
}

// FineColumns returns the columns that hold some variables.
func FineColumns(variables ...string) (names []string) {
	for _, name := range variables {
		names = append(names, name)
		if seconds := secondsOf(name); seconds != "" {
			names = append(names, seconds)
		}
	}
	return names
}

// FineReader reads days of fine tables, and reuses its memory from one to the next.
type FineReader struct {
	stamps Column
	// columns has the values, and the seconds of a rate.
	columns [2]Column
}

// Read adds a day's values of a variable, which the table need not have, to some earlier ones.
func (r *FineReader) Read(day FineDay, variable string, values *data.FineValues) error {
	if day.AllNull(variable) {
		return nil
	}
	reader, err := day.Open()
	if err != nil {
		return err
	}
	defer reader.Close()
	if err := reader.Read(stampField, &r.stamps); err != nil {
		return err
	}
	names := FineColumns(variable)
	for i, name := range names {
		if err := reader.Read(Field{Name: name, Kind: Float}, &r.columns[i]); err != nil {
			return err
		}
	}

	isRate := len(names) > 1
	for row, at := range r.stamps.Stamps() {
		value := r.columns[0].Floats()[row]
		if data.IsNull(value) {
			continue
		}
		var length time.Duration
		if isRate {
			length = time.Duration(math.Round(r.columns[1].Floats()[row] * float64(time.Second)))
		}
		if isRate && (length <= 0 || length > data.Day) {
			return fmt.Errorf("%s: %w: %s has no length at %v", day.Path(), ErrDamaged, variable, at)
		}
		values.Add(at, value, length)
	}
	return nil
}
