package frame

import (
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Stat is a way to sum up the values in a period.
type Stat string

// The stats. Direction is the mean of angles, as vectors.
const (
	Mean      Stat = "mean"
	Sum       Stat = "sum"
	Min       Stat = "min"
	Max       Stat = "max"
	First     Stat = "first"
	Last      Stat = "last"
	Median    Stat = "median"
	Direction Stat = "direction"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Stat) UnmarshalText(text []byte) error {
	return data.OneOf(s, text, Mean, Sum, Min, Max, First, Last, Median, Direction)
}

// UsualStat is the one that a column's nature calls for.
func (c *Column) UsualStat() Stat {
	switch c.Nature {
	case Amount:
		return Sum
	case Grade:
		return Max
	default:
		return Mean
	}
}

// Fitting returns a stat if it makes sense of the column's values, and else First.
func (c *Column) Fitting(stat Stat) Stat {
	if c.IsNumber() || stat == Last || c.Kind == store.Time && (stat == Min || stat == Max) {
		return stat
	}
	return First
}

// Binning says how values go into periods, which may be uneven and shorter than the values' own. The pipeline's
// intervals do not go through it: they add up whole rows of a grid by the ETD's rules, with no weights to work out.
type Binning struct {
	// Edges has the periods' starts, and then the end of the last.
	Edges []data.Stamp
	// Coverage is the share of a period that its values must cover, or it is null.
	Coverage float64
	// OnlyStarts gives a value that is longer than the periods only to the first of them.
	OnlyStarts bool
}

// jitter is what a period may lack, and still count as covered.
const jitter = data.Stamp(5 * time.Second)

// bin is what the values in one period add up to.
type bin struct {
	// The column's rows from and up to these overlap the period.
	from, to int
	// covered is the time that has a value, and weighted the sum of each value times its part of that, in nanoseconds.
	covered   data.Stamp
	weighted  float64
	amount    float64
	low, high float64
}

// Bin returns a series for each stat. A mean is weighted by time,
// and an amount is shared among the periods that it overlaps.
func (b Binning) Bin(c *Column, stats ...Stat) [][]float64 {
	starts, ends := c.periods()
	values := c.Values
	step := data.Stamp(c.Step)
	results := make([][]float64, len(stats))
	for i := range results {
		results[i] = data.Nulls(len(b.Edges) - 1)
	}
	endOf := func(i int) data.Stamp {
		if ends == nil {
			return starts[i] + step
		}
		return ends[i]
	}

	first := 0 // of the values that may still overlap a period
	for row := range len(b.Edges) - 1 {
		from := b.Edges[row]
		to := b.Edges[row+1]
		for first < len(starts) && (endOf(first) <= from || b.OnlyStarts && starts[first] < from) {
			first++
		}

		sum := bin{from: first, low: math.Inf(1), high: math.Inf(-1)}
		for sum.to = first; sum.to < len(starts) && starts[sum.to] < to; sum.to++ {
			v := values[sum.to]
			start := starts[sum.to]
			end := endOf(sum.to)
			if data.IsNull(v) {
				continue
			}
			part := v
			overlap := end - start
			if start < from || end > to {
				overlap = min(end, to) - max(start, from)
				if !b.OnlyStarts {
					part *= float64(overlap) / float64(end-start)
				}
			}
			sum.covered += overlap
			sum.weighted += v * float64(overlap)
			sum.amount += part
			if v < sum.low {
				sum.low = v
			}
			if v > sum.high {
				sum.high = v
			}
		}
		first = max(first, sum.to-1)

		if !b.isCovered(sum.covered, to-from) {
			continue
		}
		for i, stat := range stats {
			results[i][row] = sum.stat(stat, c.Nature, values[sum.from:sum.to])
		}
	}
	return results
}

// isCovered forgives a logger's jitter, but never more than a hundredth of the period.
func (b Binning) isCovered(covered, length data.Stamp) bool {
	return covered > 0 && float64(covered+min(jitter, length/100)) >= b.Coverage*float64(length)
}

func (b *bin) stat(stat Stat, nature Nature, values []float64) float64 {
	switch {
	case stat == Sum:
		return tidy(b.amount)
	case stat == Min || b.low == b.high:
		return b.low
	case stat == Max:
		return b.high
	case stat == Direction || stat == Mean && nature == Angle:
		return meanAngle(values)
	case stat == Mean:
		return tidy(b.weighted / float64(b.covered))
	case stat == Median:
		return data.Median(values)
	case stat == First:
		return data.SkipNulls(values)[0]
	}
	for data.IsNull(values[len(values)-1]) {
		values = values[:len(values)-1]
	}
	return values[len(values)-1]
}

// tidy takes off what adding decimals in binary leaves behind, where a float has the digits to spare.
func tidy(v float64) float64 {
	if size := math.Abs(v); size < 1e4 && size > 1e-4 {
		return data.Round12(v)
	}
	return v
}

// meanAngle averages degrees as vectors of one length, so 350 and 10 give 0. It is null if they cancel out.
func meanAngle(degrees []float64) float64 {
	var east, north float64
	for _, v := range degrees {
		if !data.IsNull(v) {
			sin, cos := math.Sincos(v * math.Pi / 180)
			east += sin
			north += cos
		}
	}
	if math.Hypot(east, north) < 1e-9 {
		return data.Null()
	}
	return data.Round10(math.Mod(data.Round10(math.Atan2(east, north)*180/math.Pi)+360, 360))
}
