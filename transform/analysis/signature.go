package analysis

import (
	"fmt"

	"github.com/etd-explorer/etd/data"
)

const (
	// The heating limits that are tried, in °C. They run from a passive house's to above any thermostat's.
	lowestLimit  = 5
	highestLimit = 22
	// fewestSignatureDays is a week: a line with a knee has three numbers to fit.
	fewestSignatureDays = 7
)

// signature fits daily use to the temperature. By default the use is the heat pumps', if there are any.
func (j *job) signature() error {
	heatPumps, err := j.metered(totalOf(data.HeatPumpTotal))
	if err != nil {
		return err
	}
	otherwise := data.ImportTotal
	if len(heatPumps) > 0 {
		otherwise = data.HeatPumpTotal
	}
	use, weather, err := j.dailyUse(otherwise)
	if err != nil {
		return err
	}

	points := Line{Name: "days", Style: Points}
	var dates []string
	for day, v := range use {
		if !data.IsNull(v) && !data.IsNull(weather.daily[day]) {
			points.add(weather.daily[day], v)
			dates = append(dates, dayText(j.days().At(day)))
		}
	}
	if len(dates) < fewestSignatureDays {
		return fmt.Errorf("a signature needs %d whole days with use and temperature, and there are %d",
			fewestSignatureDays, len(dates))
	}
	if lacking := j.times.shared.count(j.days()) - len(dates); lacking > 0 {
		j.note("%s without a whole day of use or a temperature do not count", data.Count(lacking, "day"))
	}

	lines := []Line{points}
	fit, found := fitHinge(points.X, points.Y)
	if found {
		coldest, warmest := data.Extremes(points.X)
		lines = append(lines, fit.line(coldest, warmest))
		j.stateFit(fit, warmest)
	} else {
		j.note("use does not rise as it gets colder, so there is no line to fit")
	}
	table := j.curve("days", "day", data.Temperature, "value", "fitted")
	for i, date := range dates {
		table.Add(date, points.X[i], points.Y[i], fit.at(points.X[i]))
	}
	j.figure(Figure{XLabel: "outdoor temperature, " + celsius, YLabel: j.Units, Lines: lines})
	return nil
}

// stateFit gives no heating limit that lies at an end of those tried, or above the warmest day.
func (j *job) stateFit(fit hinge, warmest float64) {
	if fit.limit > lowestLimit && fit.limit < min(warmest, highestLimit) {
		j.fact("stookgrens", fit.limit, "heating limit (stookgrens) %.1f %s", fit.limit, celsius)
		j.fact("base", fit.base, "base %s", data.Amount(fit.base))
	} else {
		j.fact("stookgrens", data.Null(),
			"these days show no heating limit (stookgrens) between %d and %d %s", lowestLimit, highestLimit, celsius)
	}
	j.fact("slope", fit.slope, "%s %s more per degree colder", data.Amount(fit.slope), j.Units)
	j.fact("r_squared", fit.explained, "R² %.2f", fit.explained)
}

// hinge is use = base + slope × the degrees below a limit. Explained is its R².
type hinge struct{ limit, base, slope, explained float64 }

func (h hinge) at(temperature float64) float64 { return h.base + h.slope*max(h.limit-temperature, 0) }

func (h hinge) line(coldest, warmest float64) Line {
	knee := min(max(h.limit, coldest), warmest)
	line := Line{Name: "fit"}
	for _, temperature := range []float64{coldest, knee, warmest} {
		line.add(temperature, h.at(temperature))
	}
	return line
}

// fitHinge tries each tenth of a degree as the limit, and keeps the least squares.
// If use rises with the cold below none of them, it returns a hinge whose values are null.
func fitHinge(temperatures, use []float64) (best hinge, found bool) {
	const roundingNoise = 1e-12 // so that of limits that fit equally well, every machine takes the lowest
	best.base = data.Null()
	for tenths := 10 * lowestLimit; tenths <= 10*highestLimit; tenths++ {
		fit := fitBelow(float64(tenths)/10, temperatures, use)
		if fit.slope > 0 && fit.explained > best.explained+roundingNoise {
			best = fit
			found = true
		}
	}
	return best, found
}

// fitBelow is the linear regression of use on the degrees below a limit.
func fitBelow(limit float64, temperatures, use []float64) hinge {
	var sumX, sumY, sumXX, sumXY, sumYY float64
	for i, y := range use {
		x := max(limit-temperatures[i], 0)
		sumX += x
		sumY += y
		sumXX += x * x
		sumXY += x * y
		sumYY += y * y
	}
	n := float64(len(use))
	covariance := sumXY - sumX*sumY/n
	spreadX := sumXX - sumX*sumX/n
	spreadY := sumYY - sumY*sumY/n
	return hinge{
		limit:     limit,
		base:      (sumY - sumX*covariance/spreadX) / n,
		slope:     covariance / spreadX,
		explained: covariance * covariance / (spreadX * spreadY),
	}
}
