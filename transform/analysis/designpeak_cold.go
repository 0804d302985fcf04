package analysis

import (
	"cmp"
	"math"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/peak"
)

const (
	// DefaultDesignTemperature is the mean of a day in °C. Dutch heating systems are sized for it.
	DefaultDesignTemperature = -10.0
	// A design temperature lies between the coldest day of any European town and a day without much heating.
	coldestDesign = -50
	warmestDesign = 10
)

// designForCold adds the peaks of a period whose heaviest days have the design temperature.
// Without weather, or if the peaks do not rise with the cold, a note says so.
func (j *job) designForCold(v data.Variable, d design, figure *Figure) {
	temperature := *cmp.Or(j.DesignTemperature, new(DefaultDesignTemperature))
	j.Facts["design_temperature"] = temperature
	j.Facts["design_peak_per_home"] = data.Null()
	none := func(why string) { j.note("no peak at %v %s: %s", temperature, celsius, why) }

	withWeather := j.aside()
	withWeather.Result = &Result{} // a home without weather still counts in the peak, so no note may leave it out
	err := withWeather.keepHomesWithWeather()
	var weather *outdoors
	if err == nil {
		weather, err = withWeather.outdoors()
	}
	if err != nil {
		none(err.Error())
		return
	}

	days := j.days
	dailyPeaks := data.Nulls(days.count())
	coldest := math.Inf(1)
	for day := range dailyPeaks {
		from, to := days.span(day).Rows(j.grid)
		_, steps := data.Sum(d.Mean[from:to])
		if float64(steps)*j.grid.Step.Hours() >= fewestHours && !data.IsNull(weather.daily[day]) {
			dailyPeaks[day] = peakOf(d.Mean[from:to]) * d.inUnit
			coldest = min(coldest, weather.daily[day])
		}
	}
	cold, err := peak.FitCold(weather.daily, dailyPeaks)
	if err != nil {
		none("the daily peak of " + v.Label + " " + err.Error())
		return
	}
	var onPeakDays []float64
	for _, g := range d.Halves() {
		onPeakDays = append(onPeakDays, weather.daily[days.dayOf(j.grid.At(g.Row))])
	}
	if _, known := data.Sum(onPeakDays); known < len(onPeakDays)/2 {
		none("the weather lacks the days of the peaks")
		return
	}

	colder := max(data.Mean(onPeakDays)-temperature, 0)
	switch {
	case temperature < coldest:
		j.note("%v %s is colder than anything measured: the coldest day had a mean of %.1f %[2]s. "+
			"The peak at %[1]v %[2]s follows a straight line beyond that, and is too low if backup elements then come on",
			temperature, celsius, coldest)
	case colder == 0:
		j.note("the measured peaks fell on days of %v %s or colder, so nothing is added to them", temperature, celsius)
	}
	j.Facts["coldest_day"] = coldest
	j.Facts["peak_day_temperature"] = data.Mean(onPeakDays)
	j.Facts["peak_per_degree"] = cold.PerDegree
	j.listCold(d, temperature, func(size int) peak.Estimate { return cold.Raise(d.estimate(size), colder) }, figure)
}

func (j *job) listCold(d design, temperature float64, at func(size int) peak.Estimate, figure *Figure) {
	table := j.table("cold", "homes", "peak_per_home", "p95", "low", "high", "temperature")
	var e peak.Estimate
	for _, size := range d.sizes {
		e = at(size)
		table.Add(size, e.Median, e.P95, e.Low, e.High, temperature)
	}
	name := "at " + data.Amount(temperature) + " " + celsius
	j.fact("design_peak_per_home", e.Median, "%s %s a home", name, data.Amount(e.Median))
	figure.Lines = append(figure.Lines, d.line(name, at))
}
