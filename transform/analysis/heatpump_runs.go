package analysis

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/cycles"
)

const (
	// shortRun is in minutes. A compressor needs about that long to reach its efficiency.
	shortRun = 10
	// A day that stays at warmNight °C or above needs no heating, and fewestWarmDays of those tell what hot water takes.
	warmNight      = 15
	fewestWarmDays = 5
)

// pumpDay is a heat pump's runs on one day.
type pumpDay struct {
	measured, running    float64 // shares of the day
	starts, kWh, minutes float64
}

// findRuns sets a heat pump's standby and the figures of its runs. Lowest is each day's temperature, or nil.
func (r *reader) findRuns(p *heatPump, power cycles.Power, lowest []float64) cycles.Levels {
	const leastMeasured = 0.1 // of the steps in use; with less, the rest is a coarse meter's rises spread out
	levels := power.Levels()
	p.step = power.Starts.Step
	p.days = measuredDays(power)
	p.standbyWatts = data.Null()
	p.runs = unknownRuns()
	measuredKW, _ := data.Sum(power.KW)
	if measuredKW*p.step.Hours() < leastMeasured*p.kWh || power.IsCoarse() {
		p.blind = "a meter that counts too coarsely or is mostly imputed"
		return levels
	}
	p.standbyWatts = wattsPerKilowatt * levels.Standby

	runs := power.Runs(levels)
	p.restingHours = hoursPerDay * p.days
	for _, run := range runs {
		p.restingHours -= float64(run.To-run.From) * p.step.Hours()
	}
	if p.step > longestRunStep {
		p.blind = "a step of over " + data.FormatDuration(longestRunStep)
		return levels
	}
	days := r.job.pumpDays(power, runs)
	p.runs.count(days)
	p.runs.measure(runs)
	p.runs.findHotWater(days, lowest)
	return levels
}

func unknownRuns() runFigures {
	null := data.Null()
	return runFigures{
		starts: null, runningDays: null, perDay: null,
		medianMinutes: null, shortShare: null, hoursPerDay: null,
		hotWaterPerDay: null, hotWaterKWh: null,
	}
}

// pumpDays has one for each of the job's days.
func (j *job) pumpDays(power cycles.Power, runs []cycles.Run) []pumpDay {
	days := make([]pumpDay, j.days.count())
	for day := range days {
		from, to := j.days.span(day).Rows(power.Starts)
		_, rows := data.Sum(power.KW[from:to])
		days[day].measured = float64(rows) / float64(j.days.steps(day, power.Starts.Step))
	}
	dayOf := func(row int) int { return j.days.dayOf(power.Starts.At(row)) }
	for _, run := range runs {
		first := dayOf(run.From)
		days[first].kWh += run.KWh
		days[first].minutes += run.Minutes
		if run.HasStart {
			days[first].starts++
		}
		for day := first; day <= dayOf(run.To-1); day++ {
			days[day].running = days[day].measured
		}
	}
	return days
}

// count goes by the days on which the heat pump ran, each for the part that was measured.
func (f *runFigures) count(days []pumpDay) {
	var all pumpDay
	for _, day := range days {
		all.starts += day.starts
		all.running += day.running
		all.minutes += day.minutes
	}
	f.starts = all.starts
	f.runningDays = all.running
	f.perDay = ratio(all.starts, all.running)
	f.hoursPerDay = ratio(all.minutes/time.Hour.Minutes(), all.running)
}

func (f *runFigures) measure(runs []cycles.Run) {
	var minutes []float64
	var short float64
	for _, run := range runs {
		if !run.HasStart || !run.HasEnd {
			continue
		}
		minutes = append(minutes, run.Minutes)
		if run.Minutes < shortRun-data.Epsilon {
			short++
		}
	}
	f.medianMinutes = data.Median(minutes)
	f.shortShare = ratio(short, float64(len(minutes)))
}

func (f *runFigures) findHotWater(days []pumpDay, lowest []float64) {
	var warm pumpDay
	for i, degrees := range lowest {
		if degrees >= warmNight {
			warm.measured += days[i].measured
			warm.starts += days[i].starts
			warm.kWh += days[i].kWh
		}
	}
	if warm.measured >= fewestWarmDays {
		f.hotWaterPerDay = warm.starts / warm.measured
		f.hotWaterKWh = warm.kWh / warm.measured
	}
}
