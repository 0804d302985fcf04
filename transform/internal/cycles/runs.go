// Package cycles finds the runs of a heat pump or a heating element in its power. It works on slices and does no I/O.
// A step that was not measured is null, and is never part of a run. docs/heat-pump.md has the method.
package cycles

import (
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	// leastRunning is the kW over standby from which a compressor runs. A circulation pump alone draws less.
	leastRunning = 0.2
	// leastShare is the same as a share of the usual running power, since a large heat pump has larger pumps.
	leastShare = 0.1

	// From dipStep on, a stop may be shorter than a step. It shows as a step that is lower than both its neighbours
	// by a third, and by more than the ticks of a coarse meter.
	dipStep  = 5 * time.Minute
	dipShare = 2.0 / 3
	leastDip = 0.3 // kW
)

// Power is a device's mean kW in each step.
type Power struct {
	KW     []float64
	Starts data.Grid
}

// Levels are in kW. Standby is null if the device never rests, and Running if it never runs.
type Levels struct {
	Standby, Running float64
	// On is the power above which it runs.
	On float64
}

// Levels finds the device's own.
func (p Power) Levels() Levels {
	const (
		mostStandby = 0.3 // kW; a steady draw above this is a compressor's
		enough      = 2000
	)
	// A meter that counts in 10 Wh shows a standby as zeros and ticks, so the resting steps are taken by the hour.
	perHour := max(int(time.Hour/p.Starts.Step), 1)
	var hours, running []float64
	var sum float64
	var resting, seen int
	every := len(p.KW)/enough | 1 // odd, so as not to fall in with a timer
	for _, kW := range p.KW {
		if kW <= mostStandby {
			sum += kW
			resting++
		} else if kW > mostStandby {
			if seen%every == 0 {
				running = append(running, kW)
			}
			seen++
		}
		if resting == perHour {
			hours = append(hours, sum/float64(perHour))
			sum = 0
			resting = 0
		}
	}
	l := Levels{Standby: data.Median(hours), Running: data.Median(running), On: leastRunning}
	if len(running) > 0 {
		l.On = max(l.On, leastShare*l.Running)
	}
	if len(hours) > 0 {
		l.On += l.Standby
	}
	return l
}

// Run is steps in a row in which the device is on.
type Run struct {
	From, To int // rows
	// HasStart and HasEnd are false where it borders on steps that were not measured.
	HasStart, HasEnd bool
	// Minutes counts the first and the last step for the part that their power suggests.
	Minutes, KWh float64
}

// Runs lists them in order of time.
func (p Power) Runs(l Levels) (runs []Run) {
	kW := p.KW
	hasDips := p.Starts.Step >= dipStep
	for row := 0; row < len(kW); {
		if !(kW[row] > l.On) {
			row++
			continue
		}
		run := Run{From: row, HasStart: row > 0 && !data.IsNull(kW[row-1])}
		for row++; row < len(kW) && kW[row] > l.On; row++ {
			if hasDips && row+1 < len(kW) && isDip(kW[row-1], kW[row], kW[row+1]) {
				break
			}
		}
		run.To = row
		run.HasEnd = row < len(kW) && !data.IsNull(kW[row])
		p.measure(&run, l)
		runs = append(runs, run)
	}
	return runs
}

func isDip(before, now, after float64) bool {
	return now < before-leastDip && now < after-leastDip && now < dipShare*min(before, after)
}

func (p Power) measure(run *Run, l Levels) {
	kW := p.KW[run.From:run.To]
	sum, _ := data.Sum(kW)
	run.KWh = sum * p.Starts.Step.Hours()
	last := len(kW) - 1
	steps := float64(len(kW))
	switch {
	case len(kW) > 2:
		steps += min(kW[0]/kW[1], 1) + min(kW[last]/kW[last-1], 1) - 2
	case !data.IsNull(l.Running): // no step is known to be full
		steps = min(sum/l.Running, steps)
	}
	run.Minutes = steps * p.Starts.Step.Minutes()
}

// IsCoarse reports a meter whose own ticks would pass for runs: one that counts in
// units that look like a compressor at this step, or that passes its count on only every few steps.
func (p Power) IsCoarse() bool {
	const (
		fewest    = 24   // rises; fewer can fall on one minute of the hour by a timer
		nearlyAll = 0.95 // since an update may come a step late
	)
	perQuarter := max(int(15*time.Minute/p.Starts.Step), 1)
	perHour := max(int(time.Hour/p.Starts.Step), 1)
	byPhase := make([]int, perHour)
	smallest := math.Inf(1)
	var rises, phase int
	for _, kW := range p.KW {
		if kW > 0 {
			byPhase[phase]++
			rises++
			smallest = min(smallest, kW)
		}
		phase++
		if phase == perHour {
			phase = 0
		}
	}
	for _, unit := range []float64{0.01, 0.1, 1} {
		if smallest > leastRunning && math.Abs(smallest*p.Starts.Step.Hours()-unit) < data.Epsilon {
			return true
		}
	}
	for _, every := range []int{perQuarter, perHour / 2, perHour} {
		for first := 0; first < every && every > 1 && rises >= fewest; first++ {
			together := 0
			for phase := first; phase < perHour; phase += every {
				together += byPhase[phase]
			}
			if float64(together) >= nearlyAll*float64(rises) {
				return true
			}
		}
	}
	return false
}

// Bridge lets a value stand for the nulls after it, if those last no longer than a logger's hiccup.
func (p Power) Bridge() {
	const hiccup = time.Minute
	most := int(hiccup / p.Starts.Step)
	last := -1
	for row, kW := range p.KW {
		if data.IsNull(kW) {
			continue
		}
		if lost := row - last - 1; last >= 0 && lost > 0 && lost <= most {
			data.Fill(p.KW[last+1:row], p.KW[last])
		}
		last = row
	}
}
