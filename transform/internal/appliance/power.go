package appliance

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

const (
	workingStep = 30 * time.Second // finer data is averaged to about this, so that one set of constants serves
	longestHeld = 2.0              // minutes: a gap up to this long holds the value before it
	mostKW      = 100.0            // more than any home's connection gives, so a fault of the meter

	// A drum makes the mean jump from each step to the next, where most loads keep it still.
	stillKW    = 0.004 // a change that is the meter's own noise
	restlessKW = 0.1   // a change that counts in full
	switchKW   = 0.5   // a larger change is a heater that switches, and hides the drum
	mainsSway  = 0.004 // the share by which any load follows the voltage
)

// power is a home's power at the working step. Its times are minutes since its start.
type power struct {
	kW      []float64
	step    float64 // minutes
	factor  int     // delivered rows in a step
	wholeWh bool

	closed []float64 // kW without short dips, for heaters
	smooth []float64 // kW without short dips and peaks, for compressors

	energy totals // of kW
	dips   totals // of what closing added
	drum   totals // of how restless each step is, from 0 to 1

	scratch []float64
}

func newPower(kW []float64, step time.Duration) *power {
	p := &power{factor: max(1, int((workingStep+step/2)/step)), wholeWh: inWholeWh(kW, step)}
	p.step = step.Minutes() * float64(p.factor)
	if p.wholeWh {
		kW = steadied(kW, step)
	}
	p.kW = averaged(kW, p.factor)
	hold(p.kW, int(longestHeld/p.step))
	p.closed = closeDips(p.kW)
	p.smooth = medianOfFive(p.kW)
	p.energy = totalsOf(len(p.kW), func(row int) float64 { return p.kW[row] })
	p.dips = totalsOf(len(p.kW), func(row int) float64 { return p.closed[row] - p.kW[row] })
	p.drum = totalsOf(len(p.kW), p.restless)
	return p
}

// averaged returns the means of whole groups of values, without what no home can draw.
func averaged(kW []float64, factor int) []float64 {
	means := make([]float64, len(kW)/factor)
	for row := range means {
		sum := 0.0
		count := 0.0
		for _, value := range kW[row*factor : (row+1)*factor] {
			if math.Abs(value) <= mostKW {
				sum += value
				count++
			}
		}
		means[row] = max(0, sum/count)
	}
	return means
}

// hold fills each gap of up to longest rows with the value before it.
func hold(kW []float64, longest int) {
	last := -1
	for row, value := range kW {
		if data.IsNull(value) {
			continue
		}
		if last >= 0 && row-last-1 <= longest {
			data.Fill(kW[last+1:row], kW[last])
		}
		last = row
	}
}

// closeDips fills dips of one or two steps. A heater that pauses while its drum turns round is then one block.
func closeDips(kW []float64) []float64 {
	closed := slices.Clone(kW)
	for row := 2; row+2 < len(kW); row++ {
		rim := min(max(kW[row-2], kW[row-1]), max(kW[row-1], kW[row+1]), max(kW[row+1], kW[row+2]))
		if rim > kW[row] {
			closed[row] = rim
		}
	}
	return closed
}

// medianOfFive takes out what lasts one or two steps, such as the surge of a motor that starts.
func medianOfFive(kW []float64) []float64 {
	smooth := slices.Clone(kW)
	for row := 2; row+2 < len(kW); row++ {
		near := kW[row-2 : row+3]
		// The least and the most of any four are not the median of the five.
		a := max(min(near[0], near[1]), min(near[3], near[4]))
		b := min(max(near[0], near[1]), max(near[3], near[4]))
		smooth[row] = max(min(a, b), min(max(a, b), near[2]))
	}
	return smooth
}

// restless tells on a log scale how much a row differs from the one before. It is null next to a large switch.
func (p *power) restless(row int) float64 {
	if row < 2 || row+1 >= len(p.kW) {
		return data.Null()
	}
	near := p.kW[row-2 : row+2]
	change := math.Abs(near[2] - near[1])
	if !(max(change, math.Abs(near[1]-near[0]), math.Abs(near[3]-near[2])) < switchKW) {
		return data.Null()
	}
	if p.wholeWh && p.step < 1 {
		// A register shows a change only once it adds up to a Wh, which takes over a minute.
		change = math.Abs(near[3] - near[0])
	}
	change -= mainsSway * near[2]
	if change <= stillKW {
		return 0
	}
	return min(1, math.Log(change/stillKW)/math.Log(restlessKW/stillKW))
}

func (p *power) minutes() float64 { return float64(len(p.kW)) * p.step }

// row returns the row that starts nearest to a minute, from 0 to the number of rows.
func (p *power) row(minute float64) int { return max(0, min(len(p.kW), int(minute/p.step+0.5))) }

// meanKW returns the mean power between two minutes, or null.
func (p *power) meanKW(from, to float64) float64 {
	sum, count := p.energy.between(p.row(from), p.row(to))
	return sum / count
}

// drumming returns how restless the power is between two minutes. A few steps of doubt keep a window that is
// mostly hidden from counting as either still or restless.
func (p *power) drumming(from, to float64) float64 {
	const (
		doubtSteps = 2
		undecided  = 0.35 // between a still house and a drum
	)
	sum, count := p.drum.between(p.row(from), p.row(max(from, to)))
	return (sum + doubtSteps*undecided) / (count + doubtSteps)
}

// level returns a quantile of the power between two minutes, or null.
func (p *power) level(from, to, share float64) float64 { return p.quantile(p.kW, from, to, share) }

func (p *power) quantile(series []float64, from, to, share float64) float64 {
	p.scratch = p.scratch[:0]
	for _, value := range series[p.row(from):p.row(max(from, to))] {
		if !data.IsNull(value) {
			p.scratch = append(p.scratch, value)
		}
	}
	if len(p.scratch) == 0 {
		return data.Null()
	}
	slices.Sort(p.scratch)
	return data.Quantile(p.scratch, share)
}

// known returns the minutes between two minutes that have a value.
func (p *power) known(from, to float64) float64 {
	_, count := p.energy.between(p.row(from), p.row(to))
	return count * p.step
}

// kWh returns the whole house's energy between two minutes.
func (p *power) kWh(from, to float64) float64 {
	sum, _ := p.energy.between(p.row(from), p.row(to))
	return sum * p.step / 60
}
