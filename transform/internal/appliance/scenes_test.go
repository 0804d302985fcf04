package appliance

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// scene is a home's power with its true cycles. Times are minutes since its start.
type scene struct {
	Home   string // whose house it is, and so when it is left out of a fit
	Name   string // the house and the devices laid over it
	Group  string // of overlaid scenes that are scored together
	Step   time.Duration
	KW     []float64
	Cycles []trueCycle
}

// trueCycle is a cycle by the rule on the sub-meter.
type trueCycle struct {
	Appliance string
	From, To  float64
	KWh       float64
	Asked     bool      // false if most of the mains is missing
	KW        []float64 // the sub-meter, at traceStep
}

const (
	traceStep = 5 * time.Second

	// This home's mains shows a programme of two blocks, 63 minutes apart, of which its sub-meter has half of one.
	faultyDishwasher = "ideal_175"
	// This home's column for the washing machine has a dishwasher's cycle in it.
	mixedUpWasher = "refit_21"
)

func (s scene) grid() data.Grid { return data.Grid{Step: s.Step, Len: len(s.KW)} }

func (s scene) row(minute float64) int { return max(0, min(len(s.KW), int(minute/s.Step.Minutes()))) }

// coarser returns the scene as means of a longer step.
func (s scene) coarser(step time.Duration) scene {
	s.KW = averaged(s.KW, int(step/s.Step))
	s.Step = step
	return s
}

// inWholeWh returns the scene as the differences of a register in whole Wh.
func (s scene) inWholeWh() scene {
	s.KW = slices.Clone(s.KW)
	s.Name += " in whole Wh"
	perWh := 0.001 / s.Step.Hours()
	carried := 0.0
	for row, kW := range s.KW {
		if !data.IsNull(kW) {
			s.KW[row] = math.Floor((carried+kW)/perWh) * perWh
			carried += kW - s.KW[row]
		}
	}
	return s
}

// without returns the power with the times of washing machines and dishwashers cut out, and the gaps too.
func (s scene) without() (kW []float64) {
	kW = slices.Clone(s.KW)
	for _, c := range s.Cycles {
		if !c.isFridge() {
			data.Fill(kW[s.row(c.From-10):s.row(c.To+10)], data.Null())
		}
	}
	if s.Home == faultyDishwasher {
		h := newHome(newPower(s.KW, s.Step))
		for _, c := range proposeDishes(h) {
			if math.Abs(c.pause()-63) < 5 && min(c.first.minutes(), c.last.minutes()) > 10 {
				data.Fill(kW[s.row(c.from):s.row(c.to)], data.Null())
			}
		}
	}
	return slices.DeleteFunc(kW, data.IsNull)
}

func (c trueCycle) isFridge() bool {
	return strings.Contains(c.Appliance, "fridge") || strings.Contains(c.Appliance, "freezer")
}

// lay adds about four cycles a week of a device, mostly while the house is busy. No two are the same: the voltage
// differs, and each heating block is longer or shorter, as with another load or colder water. One wash in four has
// another right after it.
func (s *scene) lay(random *rand.Rand, d device) {
	s.Name += " " + d.Name
	minutes := float64(len(s.KW)) * s.Step.Minutes()
	usual := data.Median(s.KW)
	slots := math.Round(4 * minutes / week)
	for slot := range int(slots) {
		c := d.Cycles[random.IntN(len(d.Cycles))]
		c.KW = varied(random, c.KW)
		length := float64(len(c.KW)) * traceStep.Minutes()
		for range 3 {
			c.From = float64(slot)*minutes/slots + random.Float64()*(minutes/slots-length-1)
			if s.KW[s.row(c.From)] > 1.2*usual {
				break
			}
		}
		s.add(&c)
		if c.Appliance == WashingMachine.String() && random.IntN(4) == 0 {
			next := d.Cycles[random.IntN(len(d.Cycles))]
			next.KW = varied(random, next.KW)
			next.From = c.To + 5 + 30*random.Float64()
			s.add(&next)
		}
	}
}

// add adds a cycle's power from its start, if it ends in time, and sets its end and energy.
func (s *scene) add(c *trueCycle) {
	c.To = c.From + float64(len(c.KW))*traceStep.Minutes()
	if s.row(c.To) == len(s.KW) {
		return
	}
	c.KWh = 0
	for i, kW := range c.KW {
		s.KW[s.row(c.From+float64(i)*traceStep.Minutes())] += kW * traceStep.Seconds() / s.Step.Seconds()
		c.KWh += kW * traceStep.Hours()
	}
	s.Cycles = append(s.Cycles, *c)
}

func varied(random *rand.Rand, trace []float64) (kW []float64) {
	voltage := 1 + 0.02*random.NormFloat64()
	pace := 1.0
	for at := 0.0; int(at) < len(trace); {
		value := trace[int(at)]
		if data.IsNull(value) {
			value = 0
		}
		kW = append(kW, value*voltage)
		if value > 1 {
			at += pace
		} else {
			pace = 0.85 + 0.3*random.Float64()
			at++
		}
	}
	return kW
}

// houses returns the power of each long home, and of the short days end to end, without their own machines.
func houses(homes, days []scene) (bare []scene) {
	for _, s := range homes {
		bare = append(bare, scene{Home: s.Home, Name: s.Home, Step: s.Step, KW: s.without()})
	}
	joined := scene{Home: "days", Name: "days", Step: days[0].Step}
	for _, s := range days {
		joined.KW = append(joined.KW, s.without()...)
	}
	return append(bare, joined)
}

// busier returns a house with twice its own loads, and with a thermostat that heats now and then, as that of an
// oven, a boiler or a heat pump does. Half also get noise and a small load that pulses, as an aquarium's heater.
func (s scene) busier(random *rand.Rand) scene {
	s.Group = "overlaid, busy"
	between := func(low, high float64) float64 { return low + (high-low)*random.Float64() }
	shifted := slices.Clone(s.KW)
	shift := s.row(between(30, 150) + 24*60*float64(1+random.IntN(5)))
	for row := range s.KW {
		s.KW[row] += shifted[(row+shift)%len(shifted)]
	}
	if random.IntN(2) == 0 {
		pulseKW := between(0.03, 0.15)
		pulse := between(0.5, 5)
		noiseKW := between(0, 0.02)
		for at := 0.0; s.row(at) < len(s.KW); at += pulse * between(2, 4) {
			for row := s.row(at); row < s.row(at+pulse); row++ {
				s.KW[row] += pulseKW
			}
		}
		for row := range s.KW {
			s.KW[row] += noiseKW * random.NormFloat64()
		}
	}
	kW := between(1.2, 3)
	on := math.Exp(between(0, 3))
	off := on * between(1.5, 8)
	for day := 0.0; s.row(day) < len(s.KW); day += 24 * 60 {
		at := day + between(0, 12*60)
		length := on + between(3, 15)
		for range random.IntN(9) {
			for row := s.row(at); row < s.row(at+length); row++ {
				s.KW[row] += kW
			}
			at += length + off*between(0.8, 1.2)
			length = on * between(0.8, 1.2)
		}
	}
	return s
}

// repeated returns two weeks of a short day over and over, each time at another pace, without its own machines.
func (s scene) repeated(random *rand.Rand) scene {
	once := s.without()
	s.Group = "overlaid, repeated days"
	s.Cycles = nil
	s.KW = nil
	for s.row(2*week) == len(s.KW) {
		pace := 0.7 + 0.6*random.Float64()
		for at := 0.0; int(at) < len(once); at += pace {
			s.KW = append(s.KW, once[int(at)])
		}
	}
	return s
}

// overlay lays one device of each list over up to four weeks of each house, until each device has been in each house
// and each house has been without each kind. It does so again with a busier house, and once for each short day.
// Every third scene is at 1 minute.
func overlay(homes, days []scene, lists ...[]device) (scenes []scene) {
	const lacking = 2
	random := rand.New(rand.NewPCG(1, 2))
	count := 0
	for _, list := range lists {
		count = max(count, len(list)+lacking)
	}
	for _, house := range houses(homes, days) {
		for i := range 2 * count {
			s := house
			s.Group = "overlaid"
			rows := s.row(4 * week)
			if i%5 == 4 {
				rows = s.row(week)
			}
			from := random.IntN(len(s.KW) - rows + 1)
			s.KW = slices.Clone(s.KW[from : from+rows])
			if i >= count {
				s = s.busier(random)
			}
			scenes = append(scenes, s)
		}
	}
	for _, short := range days {
		scenes = append(scenes, short.repeated(random))
	}
	for i := range scenes {
		for l, list := range lists {
			if at := (i + l*(i/count)) % (len(list) + lacking); at < len(list) {
				scenes[i].lay(random, list[at])
			}
		}
		if random.IntN(3) == 0 {
			scenes[i] = scenes[i].coarser(time.Minute)
		}
	}
	return scenes
}
