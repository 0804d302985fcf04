package analysis

import (
	"cmp"
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/cycles"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// longestRunStep is the longest at which runs are counted. Most runs and rests would fit in a longer one.
const longestRunStep = 15 * time.Minute

// heatPump is how one home's heat pump behaves. A figure that its meters cannot give is null.
type heatPump struct {
	home *home
	// step is that of the power in which runs were looked for, and days how much time that has.
	step time.Duration
	days float64
	// blind says why no runs are counted, or is empty.
	blind   string
	doubted string
	// fineUnused says that the home has fine data that could not stand for its table.
	fineUnused bool

	kWh, standbyWatts, restingHours float64
	runs                            runFigures
	// coarser has the starts that longer steps would show of fine data.
	coarser    map[time.Duration]int
	backup     backupFigures
	legionella []timedRun
	heat       []heatAndPower // per day, or nil without a heat meter
}

type runFigures struct {
	starts, runningDays, perDay float64
	// The lengths are of runs that were measured from start to end.
	medianMinutes, shortShare, hoursPerDay float64
	// On warm days, every run is for hot water.
	hotWaterPerDay, hotWaterKWh float64
}

type backupFigures struct {
	kWh, share, kW float64
	// daysUsed is the share of the days on which it ran.
	daysUsed float64
}

type timedRun struct {
	start data.Stamp
	kWh   float64
}

// pumpContext is what the homes' readers share.
type pumpContext struct {
	working metersOfHomes
	doubts  map[int64][]doubt
	lowest  []float64 // temperature of each day, or nil
}

// heatPump is nil if the home has no measured step of one.
func (r *reader) heatPump(c pumpContext) *heatPump {
	defer r.release()
	p := &heatPump{home: r.home}
	believed := func(m data.Meter) placed {
		if !c.working[m][r.ID] {
			return placed{}
		}
		s := r.inService(m)
		if m == data.HeatPump || m == data.HeatDelivered {
			s = sinceFirstUse(s)
		}
		p.doubted = cmp.Or(p.doubted, r.dropDoubted(amountOf(m), s.own.all, c.doubts[r.ID]))
		return r.placeAmounts(s.own, r.step())
	}
	pump := believed(data.HeatPump)
	if !hasValues(pump.values) {
		return nil
	}
	booster := believed(data.Booster)
	p.kWh, _ = data.Sum(pump.values)
	p.heat = r.heatPerDay(believed(data.HeatDelivered), pump)
	p.backup = shareOfBackup(booster, pump)

	power := r.measuredPower(pump)
	isFine := false
	if r.job.Step == 0 {
		power, isFine = r.finePower(p, power)
	}
	levels := r.findRuns(p, power, c.lowest)
	if isFine {
		p.coarser = startsAtLongerSteps(power)
	}

	for _, element := range []placed{booster, believed(data.Boiler)} {
		if element.values != nil && p.legionella == nil {
			own := r.measuredPower(element)
			p.legionella = timedRuns(own, own.Levels())
		}
	}
	if booster.values != nil {
		p.backup.kW, p.backup.daysUsed = r.job.useOfBackup(r.measuredPower(booster))
	}
	if p.legionella == nil && p.blind == "" {
		// An element behind the heat pump's own meter, or the compressor at its hottest, draws well over the usual.
		const overUsual = 1.5
		levels.On = overUsual * levels.Running
		p.legionella = timedRuns(power, levels)
	}
	return p
}

// measuredPower is null where the meter is imputed. It spoils the amounts, whose memory it uses.
func (r *reader) measuredPower(s placed) cycles.Power {
	for row := range s.own.flags.between(0, r.Grid.Len) {
		s.own.all[row] = data.Null()
	}
	s = r.placeAmounts(s.own, r.step())
	return cycles.Power{KW: scaled(s.values, 1/s.starts.Step.Hours()), Starts: s.starts}
}

// finePower returns the fine table's power in the steps that the home's table has measured, so that corrections and
// the chosen times hold for it too. If it lacks half of those, or tells another story, it returns the table's.
func (r *reader) finePower(p *heatPump, table cycles.Power) (power cycles.Power, isFine bool) {
	const mostApart = 0.1 // of the table's energy
	selection, found, err := r.job.audit.SelectFine(r.ID, data.HeatPump.Diff())
	r.err = cmp.Or(r.err, err)
	if !found {
		return table, false
	}
	spacing, err := selection.Spacing()
	r.err = cmp.Or(r.err, err)
	step := fineStep(spacing)
	perRow := int(table.Starts.Step / step)
	power.Starts = data.Grid{Start: table.Starts.Start, Step: step, Len: perRow * len(table.KW)}
	rowsPerWeek := int(7 * data.Day / step) // bounds the memory for values that are a second apart
	for from := 0; from < power.Starts.Len && r.err == nil; from += rowsPerWeek {
		week := data.Grid{Start: power.Starts.At(from), Step: step, Len: min(rowsPerWeek, power.Starts.Len-from)}
		var means []float64
		means, r.err = selection.Means(week)
		power.KW = append(power.KW, means...)
	}
	if r.err != nil {
		return table, false
	}

	power.Bridge()
	var ofFine, ofTable float64
	var shared, measured int
	for row, kW := range table.KW {
		own := power.KW[row*perRow:][:perRow]
		if data.IsNull(kW) {
			data.Fill(own, kW)
			continue
		}
		measured++
		if mean := data.Mean(own); !data.IsNull(mean) {
			shared++
			ofFine += mean
			ofTable += kW
		}
	}
	if 2*shared <= measured || math.Abs(ofFine-ofTable) > mostApart*ofTable || flickers(power) {
		p.fineUnused = true
		return table, false
	}
	return power, true
}

// fineStep is the shortest that values with a spacing can fill, and that divides a table's step.
// No compressor stops and starts again within the first.
func fineStep(spacing time.Duration) time.Duration {
	const slack = 5 * time.Second // of a logger's clock
	for _, step := range []time.Duration{30 * time.Second, time.Minute} {
		if spacing <= step+slack {
			return step
		}
	}
	return data.BaseStep / 2
}

// flickers reports fine power in which most runs last a single step, as a meter's ticks do and a compressor does not.
func flickers(power cycles.Power) bool {
	runs := power.Runs(power.Levels())
	ticks := 0
	for _, run := range runs {
		if run.To-run.From == 1 {
			ticks++
		}
	}
	return power.IsCoarse() || 2*ticks > len(runs)
}

// startsAtLongerSteps shows what a table's step would hide of this very heat pump.
func startsAtLongerSteps(fine cycles.Power) map[time.Duration]int {
	starts := map[time.Duration]int{}
	for _, step := range []time.Duration{data.BaseStep, longestRunStep} {
		sums := resample.Sum(nil, fine.KW, fine.Starts, step)
		power := cycles.Power{
			KW:     scaled(sums, float64(fine.Starts.Step)/float64(step)),
			Starts: resample.Grid(fine.Starts, step),
		}
		for _, run := range power.Runs(power.Levels()) {
			if run.HasStart {
				starts[step]++
			}
		}
	}
	return starts
}

func timedRuns(power cycles.Power, levels cycles.Levels) (timed []timedRun) {
	for _, run := range power.Weekly(power.Runs(levels)) {
		timed = append(timed, timedRun{start: power.Starts.At(run.From), kWh: run.KWh})
	}
	return timed
}

// shareOfBackup compares the steps in which both meters have a value.
func shareOfBackup(booster, pump placed) backupFigures {
	b := backupFigures{kWh: data.Null(), share: data.Null(), kW: data.Null(), daysUsed: data.Null()}
	if !hasValues(booster.values) {
		return b
	}
	var own, both float64
	for row, kWh := range booster.values {
		if !data.IsNull(kWh + pump.values[row]) {
			own += kWh
			both += kWh + pump.values[row]
		}
	}
	b.kWh, _ = data.Sum(booster.values)
	b.share = ratio(own, both)
	return b
}

// useOfBackup returns the element's power, and the share of the measured days on which it runs.
func (j *job) useOfBackup(power cycles.Power) (kW, daysUsed float64) {
	levels := power.Levels()
	days := map[int]bool{}
	var peaks []float64
	for _, run := range power.Runs(levels) {
		days[j.days.dayOf(power.Starts.At(run.From))] = true
		peaks = append(peaks, peakOf(power.KW[run.From:run.To]))
	}
	return data.Median(peaks), min(ratio(float64(len(days)), measuredDays(power)), 1)
}

func measuredDays(power cycles.Power) float64 {
	_, steps := data.Sum(power.KW)
	return float64(steps) * float64(power.Starts.Step) / float64(data.Day)
}
