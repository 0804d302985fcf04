package frame

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Nature says how a column's values combine over time.
type Nature int

// The natures.
const (
	Level  Nature = iota // a mean
	Amount               // a sum
	Angle                // degrees, which average as vectors
	Grade                // a code that rises with severity, of which the highest counts
)

// Column is a series that never changes once it is in a frame.
type Column struct {
	Name string
	// Kind is Float, Int, Time or Text. A time's value is in seconds since 1970, and a text's is an index of Words.
	Kind   store.Kind
	Nature Nature
	// Stamps are in UTC and ascending, and each opens the period that its value is for. NaN is null.
	Stamps []data.Stamp
	Values []float64
	Words  []string
	// Step is the length of those periods, or 0 if only the stamps tell. Ends, if set, has their exact ends.
	Step time.Duration
	Ends []data.Stamp
	// Grain, if set, is a longer time that each value stems from, as when hours were spread over quarters.
	Grain time.Duration
	// Shared says that other frames have the column too.
	Shared bool
}

// Numbers makes a column of levels.
func Numbers(name string, stamps []data.Stamp, values []float64, step time.Duration) *Column {
	return &Column{Name: name, Kind: store.Float, Stamps: stamps, Values: values, Step: step}
}

// IsNumber reports whether the values can be reckoned with.
func (c *Column) IsNumber() bool { return c.Kind == store.Float || c.Kind == store.Int }

// Named returns the same series under another name.
func (c *Column) Named(name string) *Column {
	named := *c
	named.Name = name
	return &named
}

// Within returns the part whose stamps are from a start up to an end.
func (c *Column) Within(start, end data.Stamp) *Column {
	from, _ := slices.BinarySearch(c.Stamps, start)
	to, _ := slices.BinarySearch(c.Stamps, end)
	part := *c
	part.Stamps = c.Stamps[from:to]
	part.Values = c.Values[from:to]
	if c.Ends != nil {
		part.Ends = c.Ends[from:to]
	}
	return &part
}

// Present returns the stamps and the values that are not null.
func (c *Column) Present() (stamps []data.Stamp, values []float64) {
	if !slices.ContainsFunc(c.Values, data.IsNull) {
		return c.Stamps, c.Values
	}
	for i, v := range c.Values {
		if !data.IsNull(v) {
			stamps = append(stamps, c.Stamps[i])
			values = append(values, v)
		}
	}
	return stamps, values
}

// UsualStep is the Step if that is known, and else the commonest time between values, or 0.
func (c *Column) UsualStep() time.Duration {
	if c.Step > 0 {
		return c.Step
	}
	stamps, _ := c.Present()
	return data.CommonestSpacing(stamps)
}

// same compares stamps, at no cost if they share their memory.
func same(a, b []data.Stamp) bool {
	return len(a) == len(b) && (len(a) == 0 || &a[0] == &b[0] || slices.Equal(a, b))
}

// At returns the value at each of some stamps, and null where there is none. It may be the column's own memory.
func (c *Column) At(stamps []data.Stamp) []float64 {
	if same(c.Stamps, stamps) {
		return c.Values
	}
	values := data.Nulls(len(stamps))
	i := 0
	for row, stamp := range stamps {
		if stamp == data.NoStamp {
			continue
		}
		// The stamps mostly rise, but those of a lag go back when the clock does.
		if i > 0 && c.Stamps[i-1] >= stamp {
			i, _ = slices.BinarySearch(c.Stamps, stamp)
		}
		for i < len(c.Stamps) && c.Stamps[i] < stamp {
			i++
		}
		if i < len(c.Stamps) && c.Stamps[i] == stamp {
			values[row] = c.Values[i]
		}
	}
	return values
}

// Seconds is a stamp as the value of a Time column. It keeps the milliseconds.
func Seconds(s data.Stamp) float64 { return float64(s/1e6) / 1e3 }
