package analysis

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// heatPumps tells how each home's heat pump runs, and what stands out.
func (j *job) heatPumps() error {
	if err := j.keepMetered(amountOf(data.HeatPump)); err != nil {
		return err
	}
	if len(j.homes) == 0 {
		return fmt.Errorf("%w: none of these homes has a meter for %v that rose", errNoValues, data.HeatPump)
	}
	if err := j.coverAll(); err != nil {
		return err
	}
	var temperature, lowest []float64
	if weather, err := j.outdoors(); err != nil {
		j.note("no hot-water runs, and no COP by temperature: %v", err)
	} else {
		temperature = weather.daily
		lowest = j.days.ofHours(weather.hourly, lowestOf)
	}
	pumps, err := j.readHeatPumps(lowest)
	if err != nil {
		return err
	}
	isUnused := func(h *home) bool { return j.used[h.ID].rows == 0 }
	j.homes = j.leaveOut(j.homes, "for lack of values that can be believed", isUnused)
	if len(pumps) == 0 {
		return fmt.Errorf("%w of %v that can be believed in this period", errNoValues, data.HeatPump)
	}

	j.Units = "starts a day"
	j.Steps = nil
	var remarks []remark
	for _, p := range pumps {
		remarks = append(remarks, p.remarks()...)
		j.Steps = append(j.Steps, p.step)
	}
	j.Steps = slices.Compact(slices.Sorted(slices.Values(j.Steps)))
	j.listHeatPumps(pumps)
	j.listRemarks(remarks)
	j.listDuties(pumps)
	j.plotStarts(pumps)
	j.listCOPs(pumps, temperature)
	j.listSteps(pumps)
	j.sumUpHeatPumps(pumps, remarks)
	j.noteLimits(pumps)
	return nil
}

// readHeatPumps returns those of the job's homes, on the job's days. Lowest is each day's temperature, or nil.
func (j *job) readHeatPumps(lowest []float64) (pumps []*heatPump, err error) {
	c := pumpContext{working: metersOfHomes{}, lowest: lowest}
	for _, m := range []data.Meter{data.HeatPump, data.Booster, data.Boiler, data.HeatDelivered} {
		if c.working[m], err = j.metered(amountOf(m)); err != nil {
			return nil, err
		}
	}
	if c.doubts, err = j.doubts(); err != nil {
		return nil, err
	}
	read := func(r *reader) *heatPump { return r.heatPump(c) }
	err = eachHome(j, j.homes, read, func(h *home, p *heatPump) {
		if p == nil {
			delete(j.used, h.ID)
		} else {
			pumps = append(pumps, p)
		}
	})
	return pumps, err
}

func (j *job) listHeatPumps(pumps []*heatPump) {
	table := j.table("homes", data.HouseholdID, "stands_out", "step", "days", "starts", "starts_per_day",
		"median_run_minutes", "short_runs_percent", "standby_w", "backup_percent", "cop")
	for _, p := range pumps {
		var checks []string
		for _, r := range p.remarks() {
			checks = append(checks, r.check)
		}
		table.Add(p.home.ID, orNull(data.List(checks)), data.FormatDuration(p.step), p.days, p.runs.starts, p.runs.perDay,
			p.runs.medianMinutes, 100*p.runs.shortShare, p.standbyWatts, 100*p.backup.share, sumOfDays(p.heat).cop())
		table.Links = append(table.Links, Link{Household: p.home.ID, Variable: data.HeatPump.Diff()})
	}
}

// listDuties says what the electricity goes to.
func (j *job) listDuties(pumps []*heatPump) {
	table := j.table("duties", data.HouseholdID, "kwh", "hours_per_day", "backup_kwh", "backup_days_percent",
		"hot_water_runs_per_day", "hot_water_kwh_per_day", "legionella_runs", "legionella_time", "legionella_kwh")
	for _, p := range pumps {
		link := Link{Household: p.home.ID, Variable: data.HeatPumpTotal.String()}
		var runs, when any // null unless a timer shows, since a run may hide in the compressor's others
		var kWh []float64
		for _, run := range p.legionella {
			kWh = append(kWh, run.kWh)
		}
		if count := len(p.legionella); count > 0 {
			link.At = p.legionella[count-1].start
			runs = count
			when = j.local(link.At).Format("Mon 15:04")
		}
		table.Add(p.home.ID, p.kWh, p.runs.hoursPerDay, p.backup.kWh, 100*p.backup.daysUsed,
			p.runs.hotWaterPerDay, p.runs.hotWaterKWh, runs, when, data.Median(kWh))
		table.Links = append(table.Links, link)
	}
}

// listCOPs has each home's by temperature, and plots that of all together.
func (j *job) listCOPs(pumps []*heatPump, temperature []float64) {
	if temperature == nil || !slices.ContainsFunc(pumps, func(p *heatPump) bool { return p.heat != nil }) {
		return
	}
	classes := temperatureClasses(temperature)
	table := j.table("cop", data.HouseholdID, classes.name, "heat_kwh", "electricity_kwh", "cop")
	all := make([]heatAndPower, len(temperature))
	for _, p := range pumps {
		for degrees, sum := range classes.sums(p.heat) {
			table.Add(p.home.ID, degrees, sum.heat, sum.power, sum.cop())
		}
		for day, own := range p.heat {
			all[day].add(own)
		}
	}
	j.figure(classes.plot(all))
}

// listSteps shows what longer steps would hide, in the homes that have fine data.
func (j *job) listSteps(pumps []*heatPump) {
	var table *Table
	for _, p := range pumps {
		if p.coarser == nil || p.blind != "" {
			continue
		}
		if table == nil {
			table = j.table("steps", data.HouseholdID, "step", "starts", "lost_percent")
		}
		table.Add(p.home.ID, data.FormatDuration(p.step), p.runs.starts, 0.0)
		for _, step := range slices.Sorted(maps.Keys(p.coarser)) {
			starts := float64(p.coarser[step])
			table.Add(p.home.ID, data.FormatDuration(step), starts, 100*(1-ratio(starts, p.runs.starts)))
		}
	}
}

func (j *job) plotStarts(pumps []*heatPump) {
	points := Line{Name: "homes", Style: Points}
	for _, p := range pumps {
		points.add(float64(p.home.ID), p.runs.perDay)
	}
	first, last := data.Extremes(points.X)
	lines := []Line{points, level("many starts", manyStarts, first, last)}
	j.figure(Figure{XLabel: data.HouseholdID, YLabel: "starts on a running day", Lines: lines})
}

func (j *job) sumUpHeatPumps(pumps []*heatPump, remarks []remark) {
	var starts, perDay, minutes, watts []float64
	for _, p := range pumps {
		starts = append(starts, p.runs.starts)
		perDay = append(perDay, p.runs.perDay)
		minutes = append(minutes, p.runs.medianMinutes)
		watts = append(watts, p.standbyWatts)
	}
	j.Facts["starts"] = data.Null()
	if sum, count := data.Sum(starts); count > 0 {
		j.Facts["starts"] = sum
	}
	ofMedian := ""
	if len(pumps) > 1 {
		ofMedian = " in the median home"
	}
	state := func(name string, values []float64, format string) {
		j.Facts[name] = data.Median(values)
		if hasValues(values) {
			j.fact(name, j.Facts[name], format, j.Facts[name])
		}
	}
	state("starts_per_day", perDay, "%.1f starts on a running day"+ofMedian)
	state("median_run_minutes", minutes, "runs of %.0f minutes")
	state("standby_w", watts, "standby %.0f W")

	var named []string
	for _, r := range remarks {
		named = append(named, fmt.Sprintf("%s in household %d", r.check, r.home.ID))
	}
	j.fact("findings", float64(len(remarks)), "%s", cmp.Or(data.Some(named), "nothing stands out"))
}

// hiddenByStep says what was lost of the starts of a real heat pump that was logged every 30 seconds.
var hiddenByStep = map[time.Duration]string{
	data.BaseStep:  "15%",
	longestRunStep: "32%",
}

// noteLimits says what the meters and their steps do not allow.
func (j *job) noteLimits(pumps []*heatPump) {
	homes := map[string][]int64{}
	for _, p := range pumps {
		add := func(applies bool, note string) {
			if applies {
				homes[note] = append(homes[note], p.home.ID)
			}
		}
		hidden, hides := hiddenByStep[p.step]
		add(hides && p.blind == "", fmt.Sprintf(
			"short runs and rests hide in a step of %s, at which a real heat pump lost %s of its starts",
			data.FormatDuration(p.step), hidden))
		add(p.blind != "", "no runs are counted with "+p.blind)
		add(p.doubted != "", "the time of "+p.doubted+" does not count")
		add(p.fineUnused, "the fine data is not used, since it is too short or too coarse, or differs from the table")
		add(data.IsNull(p.backup.kWh), "the use of a backup element is unknown without a booster meter that rose")
	}
	for _, note := range slices.Sorted(maps.Keys(homes)) {
		j.note("%s: %s", note, nameHomes(homes[note]))
	}
}
