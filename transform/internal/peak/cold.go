package peak

import (
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/etd-explorer/etd/data"
)

const (
	// heatingBelow is a day's mean in °C under which even well insulated homes heat.
	heatingBelow = 12
	// fewestColdDays are two weeks, which mostly have a milder and a colder spell.
	fewestColdDays = 14
	// seasonDays is a time in which the light and the habits hardly change, and the weather does.
	seasonDays = 28
	// daysAlike is how many days tell as much as one independent day, since a spell lasts.
	daysAlike = 2
)

// Cold is how the daily peak per home rises as the day's mean temperature falls.
type Cold struct {
	PerDegree float64
	// margin is half the 90% interval of PerDegree.
	margin float64
}

// FitCold takes a temperature and a peak for each day in a row, or null. It compares each heating day only with
// those of the same four weeks, so that the dark evenings of winter do not pass for cold.
// Its error says what the peak does, and reads on from "the daily peak".
func FitCold(temperatures, peaks []float64) (Cold, error) {
	var colder, higher []float64
	seasons := 0
	for first := 0; first < len(peaks); first += seasonDays {
		var ownTemperatures, ownPeaks []float64
		for day := first; day < min(first+seasonDays, len(peaks)); day++ {
			if temperatures[day] < heatingBelow && !data.IsNull(peaks[day]) {
				ownTemperatures = append(ownTemperatures, temperatures[day])
				ownPeaks = append(ownPeaks, peaks[day])
			}
		}
		if len(ownPeaks) < 2 {
			continue
		}
		seasons++
		for i := range ownPeaks {
			colder = append(colder, stat.Mean(ownTemperatures, nil)-ownTemperatures[i])
			higher = append(higher, ownPeaks[i]-stat.Mean(ownPeaks, nil))
		}
	}
	if len(colder) < fewestColdDays {
		return Cold{}, fmt.Errorf("is known for %s under %d °C, and a slope needs %d",
			data.Count(len(colder), "day"), heatingBelow, fewestColdDays)
	}

	_, slope := stat.LinearRegression(colder, higher, nil, true)
	var unexplained, spread float64
	for i := range colder {
		miss := higher[i] - slope*colder[i]
		unexplained += miss * miss
		spread += colder[i] * colder[i]
	}
	freedom := float64(len(colder) - seasons - 1)
	standardError := math.Sqrt(daysAlike * unexplained / freedom / spread)
	margin := distuv.StudentsT{Sigma: 1, Nu: freedom}.Quantile(upperShare) * standardError
	if !(slope > margin+data.Epsilon) {
		return Cold{}, errors.New("does not clearly rise as it gets colder")
	}
	return Cold{PerDegree: slope, margin: margin}, nil
}

// Raise returns an estimate for days that are some degrees colder. Its interval grows with the peak,
// since a sample of large homes has a steep slope too, and takes in the doubt of the slope.
func (c Cold) Raise(e Estimate, degrees float64) Estimate {
	rise := c.PerDegree * degrees
	growth := 1.0
	if e.Median > 0 {
		growth = 1 + rise/e.Median
	}
	raised := Estimate{Median: e.Median + rise, Groups: e.Groups}
	raised.P95 = raised.Median + growth*(e.P95-e.Median)
	raised.Low = max(raised.Median-math.Hypot(growth*(e.Median-e.Low), c.margin*degrees), 0)
	raised.High = raised.Median + math.Hypot(growth*(e.High-e.Median), c.margin*degrees)
	return raised
}
