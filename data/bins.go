package data

import "time"

// Bins says which rows a resampled interval holds. A row's stamp marks the end of its step.
type Bins string

const (
	// ExactBins gives the interval labelled 10:00 all from 10:00 to 11:00.
	// The first row of a series measures nothing, and is in no interval.
	ExactBins Bins = "exact"
	// FloorBins are etdtransform's. They floor 5-minute stamps as they are, so
	// that the interval labelled 10:00 holds 09:55 to 10:55, and they count the first row.
	FloorBins Bins = "floor"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bins) UnmarshalText(text []byte) error { return OneOf(b, text, ExactBins, FloorBins) }

// Lag is how much later a row is stamped than the moment by which it goes to an interval.
func (b Bins) Lag(step time.Duration) time.Duration {
	if b == FloorBins && step == BaseStep {
		return 0
	}
	return step
}

// Starts returns the rows of a series that are in an interval, each labelled by
// the moment that puts it there. The rows before those are skipped.
func (b Bins) Starts(g Grid) (starts Grid, skipped int) {
	if b != FloorBins {
		skipped = min(g.Len, 1)
	}
	return Grid{Start: g.At(skipped).Add(-b.Lag(g.Step)), Step: g.Step, Len: g.Len - skipped}, skipped
}
