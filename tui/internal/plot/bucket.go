package plot

import (
	"math"

	"github.com/etd-explorer/etd/data"
)

// Bucket sums up the values in one period. Nothing is sampled, so no spike is lost.
type Bucket struct {
	Low, High, Sum float64
	Count          int
	From, To       int // the series' rows
}

// Buckets divides a series over periods. Infinite values are passed over.
func Buckets(values []float64, grid, periods data.Grid) []Bucket {
	rowAt := func(period int) int { return min(max(grid.Row(periods.At(period)-1)+1, 0), len(values)) }
	buckets := make([]Bucket, periods.Len)
	for i := range buckets {
		b := Bucket{Low: math.Inf(1), High: math.Inf(-1), From: rowAt(i), To: rowAt(i + 1)}
		if row := grid.Row(periods.At(i)); b.From == b.To && row >= 0 && row < len(values) {
			b.From = row
			b.To = row + 1 // a series coarser than the periods holds its value
		}
		for _, v := range values[b.From:b.To] {
			if !data.IsFinite(v) {
				continue
			}
			// The built-in min and max are slower, as they look out for NaN.
			if v < b.Low {
				b.Low = v
			}
			if v > b.High {
				b.High = v
			}
			b.Sum += v
			b.Count++
		}
		buckets[i] = b
	}
	return buckets
}

// Statistic chooses the one value that is drawn for a bucket.
type Statistic int

// The statistics.
const (
	Mean Statistic = iota
	Peak
	Minimum

	NumStatistics = 3
)

func (s Statistic) String() string { return [...]string{"mean", "peak", "minimum"}[s] }

// Of is null for a bucket without values.
func (s Statistic) Of(b Bucket) float64 {
	switch {
	case b.Count == 0:
		return data.Null()
	case s == Mean:
		return b.Sum / float64(b.Count)
	case s == Minimum:
		return b.Low
	}
	return b.High
}

// OfEach returns the statistic of each bucket, times a factor.
func (s Statistic) OfEach(buckets []Bucket, factor float64) []float64 {
	values := make([]float64, len(buckets))
	for i, bucket := range buckets {
		values[i] = s.Of(bucket) * factor
	}
	return values
}
