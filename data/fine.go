package data

import (
	"slices"
	"time"
)

// Rate names the column of a fine table with what a meter counted per hour, which for electricity is kW.
func (m Meter) Rate() string { return m.String() + "Rate" }

// Seconds names the column of a fine table with the time that each [Meter.Rate] lasted.
func (m Meter) Seconds() string { return m.String() + "Seconds" }

// RateUnit is the unit of the meter's [Meter.Rate].
func (m Meter) RateUnit() string {
	if m.Unit() == KWh {
		return "kW"
	}
	return m.Unit() + "/h"
}

// FineValues are values of one variable at their own resolution, in order of time and without nulls.
type FineValues struct {
	Stamps []Stamp
	Values []float64
	// Lengths has the time up to its stamp for which each rate held. It is empty for readings and
	// a sensor's values, which are of a moment.
	Lengths []time.Duration
}

// Add appends a value, with a length of 0 if it is of a moment.
func (f *FineValues) Add(at Stamp, value float64, length time.Duration) {
	f.Stamps = append(f.Stamps, at)
	f.Values = append(f.Values, value)
	if length > 0 {
		f.Lengths = append(f.Lengths, length)
	}
}

// Grow makes room for a number of values more, and for their lengths if they have those.
func (f *FineValues) Grow(count int, withLengths bool) {
	f.Stamps = slices.Grow(f.Stamps, count)
	f.Values = slices.Grow(f.Values, count)
	if withLengths {
		f.Lengths = slices.Grow(f.Lengths, count)
	}
}

// Equal reports whether others are the same values at the same times.
func (f *FineValues) Equal(other *FineValues) bool {
	return slices.Equal(f.Stamps, other.Stamps) &&
		slices.Equal(f.Values, other.Values) &&
		slices.Equal(f.Lengths, other.Lengths)
}

// Truncate drops all but the first values, and keeps their memory.
func (f *FineValues) Truncate(count int) {
	f.Stamps = f.Stamps[:count]
	f.Values = f.Values[:count]
	f.Lengths = f.Lengths[:min(count, len(f.Lengths))]
}

// Length is the time for which a value held, which is 0 if it is of a moment.
func (f *FineValues) Length(i int) time.Duration {
	if len(f.Lengths) == 0 {
		return 0
	}
	return f.Lengths[i]
}

// DayOf returns the midnight that begins the day of a stamp. As a stamp closes its time, midnight is of the day before.
func DayOf(s Stamp) Stamp { return (s - 1).Floor(Day) }
