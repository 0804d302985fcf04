package analysis

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/knmi"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

const (
	celsius                   = "°C"
	kWhPerGigajoule           = 277.778
	lowestLimit, highestLimit = 5, 22 // °C, of the heating limit
	fewestHours               = 20    // that give a day a mean temperature
)

// outdoors is the temperature over the job's days, averaged over the stations of the homes that run at the time.
type outdoors struct {
	hours         data.Grid
	hourly, daily []float64
}

func (j *job) outdoors(homes []*home) (*outdoors, error) {
	days := j.intervals(data.Day)
	o := &outdoors{hours: data.Grid{Start: days.Start, Step: time.Hour, Len: 24 * days.Len}, daily: make([]float64, days.Len)}
	var mean resample.Mean
	mean.Reset(o.hours.Len)
	stations := map[int]bool{}
	for _, h := range homes {
		w, err := j.audit.WeatherOf(h.Household)
		if err != nil {
			return nil, err
		}
		stations[w.Number] = true
		span := j.span(h.Grid)
		ownDays := data.Period{First: span.From.Floor(data.Day), Last: (span.To - 1).Floor(data.Day).Add(data.Day - 1)}
		from, to := ownDays.Rows(o.hours)
		mean.Add(from, data.Regrid(w.Columns[data.Temperature], w.Grid, o.hours)[from:to])
		j.note("%s", w.DescribeLacking(j.grid.Start, j.grid.At(j.grid.Len)-1))
	}
	o.hourly = mean.Values(nil)
	if len(data.SkipNulls(o.hourly)) == 0 {
		return nil, fmt.Errorf("the weather has no temperature from %s to %s", dayText(days.Start), dayText(days.Last()))
	}
	if len(stations) > 1 {
		j.note("the temperature is the mean over the homes, which have %d stations", len(stations))
	}
	for i := range o.daily {
		o.daily[i] = data.Null()
		if sum, count := data.Sum(o.hourly[24*i:][:24]); count >= fewestHours {
			o.daily[i] = sum / float64(count)
		}
	}
	return o, nil
}

func (j *job) keepHomesWithWeather() (cause error) {
	before := len(j.homes)
	j.homes = slices.DeleteFunc(j.homes, func(h *home) bool {
		_, err := j.audit.WeatherOf(h.Household)
		if errors.Is(err, query.ErrNoStation) {
			cause = err
		}
		return errors.Is(err, query.ErrNoStation)
	})
	if cause == nil || len(j.homes) == 0 {
		return cause
	}
	j.note("%s left out: %v", data.Count(before-len(j.homes), "home"), cause)
	return nil
}

// dailyUse returns the mean of a variable per day in the result's unit, and the temperature.
func (j *job) dailyUse(otherwise data.Derived) ([]float64, *outdoors, error) {
	v, err := j.variable(otherwise)
	if err != nil {
		return nil, nil, err
	}
	if err := j.keepHomesWithWeather(); err != nil {
		return nil, nil, err
	}
	if err := j.chooseHomes(v, longestStep); err != nil {
		return nil, nil, err
	}
	mean, err := j.mean(v, nil)
	if err != nil {
		return nil, nil, err
	}
	use := scaled(j.sum(mean.values, j.grid, data.Day), j.unit(v, data.Day))
	if len(data.SkipNulls(use)) == 0 {
		return nil, nil, fmt.Errorf("%w of %s for a whole day", errNoValues, v.Name)
	}
	j.Steps = []time.Duration{data.Day}
	o, err := j.outdoors(j.homes)
	return use, o, err
}

func (j *job) againstTemperature() error {
	use, o, err := j.dailyUse(data.ImportTotal)
	if err != nil {
		return err
	}
	days := j.intervals(data.Day)
	coldest := data.Period{First: 1, Last: -1}
	var marks [][2]float64
	if first, mean, found := knmi.ColdestFortnight(o.hourly); found {
		// The days that lie in it for more than half.
		coldest = data.Period{First: o.hours.At(first + 11).Floor(data.Day), Last: o.hours.At(first + knmi.FortnightHours - 13).Floor(data.Day)}
		from, to := coldest.Rows(days)
		sum, count := data.Sum(use[from:to])
		j.fact("coldest_mean_temperature", mean, "coldest two weeks: %s to %s, %.2f %s", coldest.First.Time().Format("2 Jan"), coldest.Last.Time().Format("2 Jan 2006"), mean, celsius)
		j.fact("use_in_coldest", sum/float64(count), "%s %s then", data.Amount(sum/float64(count)), j.Units)
		marks = [][2]float64{{float64(coldest.First.Time().Unix()), float64(coldest.Last.Time().Unix())}}
	}
	sum, count := data.Sum(use)
	j.fact("use", sum/float64(count), "%s %s over all", data.Amount(sum/float64(count)), j.Units)
	table := j.table("days", "day", "value", data.Temperature, data.ColumnsOfTemperature(data.Temperature).ColdestFortnight)
	table.IsCurve = true
	for i, v := range use {
		table.Add(dayText(days.At(i)), v, o.daily[i], coldest.Holds(days.At(i)))
	}
	x := daySeconds(days)
	j.Figures = append(j.Figures,
		Figure{Axis: WallTime, YLabel: j.Units, Lines: []Line{{Name: "use", X: x, Y: use}}, Marks: marks, MarkName: "coldest two weeks"},
		Figure{Axis: WallTime, YLabel: celsius, Lines: []Line{{Name: "outdoor temperature", X: x, Y: o.daily}}, Marks: marks, MarkName: "coldest two weeks"})
	return nil
}

// hinge is use = base + slope × the degrees below a limit.
type hinge struct{ limit, base, slope, explained float64 }

func (h hinge) at(temperature float64) float64 { return h.base + h.slope*max(h.limit-temperature, 0) }

// fitHinge tries each tenth of a degree as the limit, and keeps the least squares.
func fitHinge(temperatures, use []float64) (best hinge) {
	n := float64(len(use))
	for tenths := 10 * lowestLimit; tenths <= 10*highestLimit; tenths++ {
		limit := float64(tenths) / 10
		var sx, sy, sxx, sxy, syy float64
		for i, y := range use {
			x := max(limit-temperatures[i], 0)
			sx = sx + x
			sy = sy + y
			sxx = sxx + x*x
			sxy = sxy + x*y
			syy = syy + y*y
		}
		covariance := sxy - sx*sy/n
		spread := sxx - sx*sx/n
		if explained := covariance * covariance / (spread * (syy - sy*sy/n)); covariance > 0 && explained > best.explained+1e-12 {
			best = hinge{limit: limit, slope: covariance / spread, base: (sy - sx*covariance/spread) / n, explained: explained}
		}
	}
	return best
}

func (j *job) signature() error {
	const fewestDays = 7
	heatPumps, err := j.metered(data.Describe(data.HeatPumpTotal.String()))
	if err != nil {
		return err
	}
	otherwise := data.ImportTotal
	if len(heatPumps) > 0 {
		otherwise = data.HeatPumpTotal
	}
	use, o, err := j.dailyUse(otherwise)
	if err != nil {
		return err
	}
	points := Line{Name: "days", Style: Points}
	days := []int{}
	for i, v := range use {
		if !data.IsNull(v + o.daily[i]) {
			points.X = append(points.X, o.daily[i])
			points.Y = append(points.Y, v)
			days = append(days, i)
		}
	}
	if len(days) < fewestDays {
		return fmt.Errorf("a signature needs %d whole days with use and temperature, and there are %d", fewestDays, len(days))
	}
	if len(days) < len(use) {
		j.note("%s without a whole day of use or a temperature do not count", data.Count(len(use)-len(days), "day"))
	}
	fit := fitHinge(points.X, points.Y)
	figure := Figure{XLabel: "outdoor temperature, " + celsius, YLabel: j.Units, Lines: []Line{points}}
	coldest, warmest := data.Extremes(points.X)
	if fit.slope == 0 {
		fit.base = data.Null()
		j.note("use does not rise as it gets colder, so there is no line to fit")
	} else {
		knee := min(max(fit.limit, coldest), warmest)
		figure.Lines = append(figure.Lines, Line{Name: "fit", X: []float64{coldest, knee, warmest}, Y: []float64{fit.at(coldest), fit.at(knee), fit.at(warmest)}})
		if fit.limit > lowestLimit && fit.limit < min(warmest, highestLimit) {
			j.fact("stookgrens", fit.limit, "heating limit (stookgrens) %.1f %s", fit.limit, celsius)
			j.fact("base", fit.base, "base %s", data.Amount(fit.base))
		} else {
			j.fact("stookgrens", data.Null(), "these days show no heating limit (stookgrens) between %d and %d %s", lowestLimit, highestLimit, celsius)
		}
		j.fact("slope", fit.slope, "%s %s more per degree colder", data.Amount(fit.slope), j.Units)
		j.fact("r_squared", fit.explained, "R² %.2f", fit.explained)
	}
	table := j.table("days", "day", data.Temperature, "value", "fitted")
	table.IsCurve = true
	for i, day := range days {
		table.Add(dayText(j.intervals(data.Day).At(day)), points.X[i], points.Y[i], fit.at(points.X[i]))
	}
	j.Figures = append(j.Figures, figure)
	return nil
}

// heatAndPower is kWh in steps in which both meters have a value.
type heatAndPower struct {
	heat, power float64
	steps       int
}

func (p *heatAndPower) add(other heatAndPower) {
	p.heat += other.heat
	p.power += other.power
	p.steps += other.steps
}

func (p heatAndPower) cop() float64 { return ratio(p.heat, p.power) }

// heatPerDay is nil for a home that lacks either meter. Heat that a defrost takes back counts.
func (r *reading) heatPerDay(heat, power placed) []heatAndPower {
	if heat.values == nil || power.values == nil {
		return nil
	}
	days := r.job.intervals(data.Day)
	perDay := make([]heatAndPower, days.Len)
	steps := int(data.Day / heat.starts.Step)
	first := -heat.starts.Row(days.Start)
	for row, h := range heat.values {
		if p := power.values[row]; !data.IsNull(h + p) {
			perDay[(first+row)/steps].add(heatAndPower{h * kWhPerGigajoule, p, 1})
		}
	}
	return perDay
}

// keepHomesWithHeatMeters is for the COP.
func (j *job) keepHomesWithHeatMeters() error {
	for _, m := range []data.Meter{data.HeatDelivered, data.HeatPump} {
		if err := j.keepMetered(data.Describe(m.Diff())); err != nil {
			return err
		}
	}
	if len(j.homes) == 0 {
		return fmt.Errorf("%w: COP needs a home with both %v and %v", errNoValues, data.HeatDelivered, data.HeatPump)
	}
	return j.coverAll()
}

func (j *job) cop() error {
	const binDegrees = 2
	if err := j.keepHomesWithHeatMeters(); err != nil {
		return err
	}
	days := j.intervals(data.Day)
	perDay := make([]heatAndPower, days.Len)
	err := eachHome(j, j.homes, func(r *reading) []heatAndPower {
		return r.heatPerDay(r.inService(data.HeatDelivered), r.inService(data.HeatPump))
	}, func(h *home, own []heatAndPower) {
		if own == nil {
			delete(j.used, h.ID)
		}
		for day, p := range own {
			perDay[day].add(p)
		}
	})
	if err != nil {
		return err
	}
	j.homes = j.leaveOut(j.homes, "for lack of values of heat or its electricity", func(h *home) bool {
		return j.used[h.ID].rows == 0
	})
	if !slices.ContainsFunc(perDay, func(p heatAndPower) bool { return p.power > 0 }) {
		return fmt.Errorf("%w: no step has both heat and the electricity for it", errNoValues)
	}
	j.Units = "kWh of heat per kWh"
	var all heatAndPower
	// byKey sums the days by a number, and makes a table and a figure of that.
	byKey := func(name string, figure Figure, key func(day int) float64, label func(key float64) any) {
		sums := map[float64]heatAndPower{}
		for day, p := range perDay {
			if k := key(day); !data.IsNull(k) && p.steps > 0 {
				p.add(sums[k])
				sums[k] = p
			}
		}
		table := j.table(name+"s", name, "heat_kwh", "electricity_kwh", "cop")
		line := Line{Name: "COP by " + name}
		for _, k := range slices.Sorted(maps.Keys(sums)) {
			table.Add(label(k), sums[k].heat, sums[k].power, sums[k].cop())
			line.X = append(line.X, k)
			line.Y = append(line.Y, sums[k].cop())
		}
		figure.YLabel = "COP"
		figure.Lines = []Line{line}
		j.Figures = append(j.Figures, figure)
	}
	for _, p := range perDay {
		all.add(p)
	}
	j.fact("cop", all.cop(), "COP %s over all", data.Amount(all.cop()))
	byKey("month", Figure{Axis: WallTime}, func(day int) float64 {
		t := days.At(day).Time()
		return float64(t.AddDate(0, 0, 1-t.Day()).Unix())
	}, func(seconds float64) any { return time.Unix(int64(seconds), 0).UTC().Format("2006-01") })
	if o, err := j.outdoors(j.homes); err != nil {
		j.note("no COP by temperature: %v", err)
	} else {
		byKey("temperature", Figure{XLabel: "the day's mean outdoor temperature, " + celsius},
			func(day int) float64 { return math.Floor(o.daily[day]/binDegrees+0.5+data.Epsilon) * binDegrees }, func(degrees float64) any { return degrees })
	}
	return nil
}
