package importer

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// move is an amount that is not 0, or a change of a register, in kWh.
type move struct {
	at     data.Stamp
	amount float64
}

// backflow is what the negative moves of a meter look like.
// Those that no connection could carry are left out before.
type backflow struct {
	moves, falls int
	first        data.Stamp
	// total is their energy, inRuns that of three or more in a row, and inDark that of the night.
	total, inRuns, inDark float64
	// rise is what the meter counted forward, and darkRise that of the night.
	rise, darkRise float64
	// unexplained are by day, and no dip, spike or jitter.
	// Of those, amidCalm have little use around them, as when PV just covers the load.
	unexplained, amidCalm int
	// atNight counts the runs in the dark that are no jitter and are not undone.
	atNight int
	// varied says that they differ in size, which an error value does not.
	varied bool
}

// jitter is the most, in kWh, that a register's last digits flicker.
const jitter = 0.005

// backflowOf takes the offset from the stamps to the local time.
func backflowOf(moves []move, offset time.Duration) backflow {
	b := backflow{moves: len(moves)}
	var rises []float64
	for _, m := range moves {
		if m.amount > 0 {
			rises = append(rises, m.amount)
			b.rise += m.amount
		}
		if m.amount > 0 && isDark(m.at.Add(offset)) {
			b.darkRise += m.amount
		}
	}
	slices.Sort(rises)
	usual := data.Quantile(rises, 0.5)
	size := 0.0
	for from := 0; from < len(moves); from++ {
		if moves[from].amount > 0 {
			continue
		}
		to := from
		for ; to < len(moves) && moves[to].amount < 0; to++ {
			if b.falls == 0 {
				b.first = moves[to].at
				size = moves[to].amount
			}
			b.falls++
			b.varied = b.varied || differ(size, moves[to].amount)
		}
		b.addRun(moves, from, to, usual, offset)
		from = to
	}
	return b
}

// isDark is for the hours without sun all year, with room for a clock that is two hours off.
func isDark(local data.Stamp) bool {
	hour := time.Duration(local - local.Floor(data.Day))
	return hour < 4*time.Hour || hour > 22*time.Hour
}

// addRun takes the falls from one move up to another.
func (b *backflow) addRun(moves []move, from, to int, usual float64, offset time.Duration) {
	depth := 0.0
	dark := 0.0
	for _, m := range moves[from:to] {
		depth -= m.amount
		if isDark(m.at.Add(offset)) {
			dark -= m.amount
		}
	}
	b.total += depth
	b.inDark += dark
	if to-from >= 3 && depth > 2*jitter {
		b.inRuns += depth
	}
	at := func(i int) float64 { return moves[min(max(i, 0), len(moves)-1)].amount }
	larger := max(at(from-1), at(to))
	// The reading after a dip has the dip and two steps' use in it, which is well over one step's.
	stepUse := max((at(from-2)+at(to+1))/2, usual/4)
	madeUp := larger-depth >= 1.5*stepUse
	undone := !differ(at(to), depth)
	switch isLone := to-from == 1; {
	case depth <= jitter+data.Epsilon || isLone && (undone || returnsToSaved(moves[:from], depth)):
	case dark > 0:
		b.atNight++
	case isLone && madeUp:
	default:
		b.unexplained += to - from
		if !isLone || larger < usual/2 {
			b.amidCalm++
		}
	}
}

// returnsToSaved reports a fall that undoes exactly some of the moves before it.
func returnsToSaved(before []move, fall float64) bool {
	const lookBack = 2000 // a week
	for i := len(before) - 1; i >= max(len(before)-lookBack, 0) && fall > sumNoise; i-- {
		fall -= before[i].amount
	}
	return math.Abs(fall) <= sumNoise
}

// verdict is what negative moves are.
type verdict int

const (
	faults verdict = iota
	unclear
	twoWay
)

// isSustained reports falls that go on. Noise has a seventh of its falls in runs.
func (b backflow) isSustained() bool { return b.inRuns > 0 && 3*b.inRuns >= b.total }

// verdict is certain only of what the sun explains, on a meter that also counts forward.
func (b backflow) verdict(k kind) verdict {
	const enoughFalls = 3 // to be no accident
	if b.falls == 0 {
		return faults
	}
	canBe := b.falls < b.moves && (b.varied || k == kindReadings)
	byDay := 20*b.inDark <= b.total // all but a twentieth
	// Faults come at any hour, and so one in four at night.
	favoursDay := 6*b.atNight < b.unexplained
	switch {
	case k == kindPower && canBe && b.inDark <= b.darkRise: // power has no reading that could fall back
		return twoWay
	case canBe && byDay && b.isSustained():
		return twoWay
	case k == kindEnergy && canBe && b.atNight == 0 && b.unexplained >= enoughFalls:
		return twoWay
	case k == kindPower || b.isSustained():
		return unclear
	case favoursDay && (k == kindEnergy || b.amidCalm > 0 || b.unexplained >= enoughFalls):
		return unclear
	}
	return faults
}

// batteryVerdict does not look at the hour, since a battery gives back at any. It gives back no more than it took,
// though, so a column that says otherwise has its sign the wrong way round or is no battery's.
func (b backflow) batteryVerdict(m data.Meter, k kind) verdict {
	const largestBattery = 30 // kWh, which it may hold at the start
	charged := b.rise
	discharged := b.total
	if m == data.BatteryOut {
		charged, discharged = discharged, charged
	}
	// Lone falls are faults, unless they add up: a battery can empty itself within one long step.
	areLone := k != kindPower && !b.isSustained() && (k == kindReadings || b.total < b.rise/2)
	switch {
	case b.falls == 0 || areLone:
		return faults
	case b.falls == b.moves || discharged > charged+largestBattery:
		return unclear
	}
	return twoWay
}
