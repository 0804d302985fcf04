package peak

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/etd-explorer/etd/data"
)

// FewestHomes is the smallest sample that gives an estimate. With fewer, one home decides the interval.
const FewestHomes = 10

const (
	// decay is the power of the size by which a group's peak exceeds that of very many homes. It is 1/2 if many
	// steps are equally heavy, since chance then picks the highest. It is 1 or more if a tariff or ripple control
	// makes one step stand out. Real loads lie between. A sample's own power scatters too much to be of use.
	decay = 0.75
	// decayDoubt is the standard error of an extrapolation, as a share of the fall that it predicts.
	decayDoubt = 0.25
	// widening makes up for the homes that a sample lacks: large ones are rare, so most samples are too alike.
	widening = 1.15
	// upperShare is the quantile of p95, and that of the upper end of a 90% interval.
	upperShare = 0.95
)

// Estimate is the peak per home of groups of some size, out of all homes that are like the sample's.
type Estimate struct {
	// Median and P95 are over the groups. Low and High are a 90% interval for the median.
	Median, P95, Low, High float64
	// Groups are those of the sample that it rests on most.
	Groups []Group
}

// Curve gives an estimate for each size.
type Curve struct {
	homes  int
	groups map[int][]Group
	// floor is the mean load, which no peak lies below.
	floor float64
}

// Curve is for some sizes, which may pass that of the sample. That needs [FewestHomes] and a step.
func (s *Sample) Curve(ctx context.Context, sizes []int) (Curve, error) {
	n := len(s.homes)
	within := slices.DeleteFunc(slices.Clone(sizes), func(size int) bool { return size > n })
	groups, err := s.Groups(ctx, append(within, n/4, n/2, n))
	sum, count := data.Sum(s.Mean)
	return Curve{homes: n, groups: groups, floor: sum / float64(count)}, err
}

// Whole is the sample as one group.
func (c Curve) Whole() Group { return c.groups[c.homes][0] }

// Halves are the largest groups that still differ as much as two samples do.
func (c Curve) Halves() []Group { return c.groups[c.homes/2] }

// At estimates one of the curve's sizes.
//
// A random group of the sample is a random group of all such homes, so up to the sample's size the median needs
// no correction. The spread does: groups of k out of n share homes, which takes k/n of their variance away.
func (c Curve) At(size int) Estimate {
	e := Estimate{Groups: c.groups[min(size, c.homes)]}
	peaks := sortedPeaks(e.Groups)
	e.Median = data.Quantile(peaks, 0.5)
	mean := stat.Mean(peaks, nil)
	var fall float64
	if size > c.homes {
		e.Median = c.extrapolate(size)
		fall = math.Log(mean / e.Median)
		mean = e.Median
	}

	// Groups of more than half the sample are too alike to show a spread, so that of the halves is scaled.
	k := float64(min(size, c.homes/2))
	n := float64(c.homes)
	varied := sortedPeaks(c.groups[int(k)])
	above := data.Quantile(varied, upperShare) - data.Quantile(varied, 0.5)
	e.P95 = e.Median + above/math.Sqrt(1-k/n)*math.Sqrt(k/float64(size))

	// A mean over all groups of k varies between samples by at most k/n of the variance between groups.
	variedMean, deviation := stat.PopMeanStdDev(varied, nil)
	sampling := widening * deviation / variedMean * math.Sqrt(k/(n-k))
	errors := distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(upperShare)
	factor := math.Exp(errors * math.Hypot(sampling, decayDoubt*fall))
	e.Low = max(e.Median-mean*(1-1/factor), 0)
	e.High = e.Median + mean*(factor-1)
	return e
}

// extrapolate goes on from the sample's own peak, by the fall that it shows from groups of a quarter of its size.
func (c Curve) extrapolate(size int) float64 {
	excess := func(homes int) float64 { return math.Pow(float64(homes), -decay) }
	quarter := c.homes / 4
	own := c.Whole().Peak
	fallSoFar := max(stat.Mean(sortedPeaks(c.groups[quarter]), nil)-own, 0)
	fallToCome := fallSoFar * (excess(c.homes) - excess(size)) / (excess(quarter) - excess(c.homes))
	return max(own-fallToCome, c.floor)
}

func sortedPeaks(groups []Group) []float64 {
	peaks := make([]float64, len(groups))
	for i, g := range groups {
		peaks[i] = g.Peak
	}
	slices.Sort(peaks)
	return peaks
}

// Velander fits a + b/√size to the medians of some of the curve's sizes, with the least relative errors.
func (c Curve) Velander(sizes []int) (a, b float64) {
	var roots, peaks, weights []float64
	for _, size := range sizes {
		median := c.At(size).Median
		roots = append(roots, 1/math.Sqrt(float64(size)))
		peaks = append(peaks, median)
		weights = append(weights, 1/(median*median))
	}
	// Gonum takes weights for counts, so their sum must be well above 1.
	floats.Scale(float64(len(sizes))/floats.Sum(weights), weights)
	return stat.LinearRegression(roots, peaks, weights, false)
}
