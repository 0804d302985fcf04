package faults

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// In this file, factors are logarithms unless their name says otherwise.

// scaled is some rows in which a channel counts too much or too little.
type scaled struct {
	impute.Rows
	channel  channel
	factor   float64
	evidence string
}

func (s *Sketcher) findScales() {
	var found []scaled
	all := map[channel][]change{}
	for _, c := range s.channels() {
		all[c] = s.changesOf(c)
	}
	for _, c := range s.channels() {
		isEcho := func(own change) bool { return s.isEcho(own, all) }
		if changes := slices.DeleteFunc(slices.Clone(all[c]), isEcho); len(changes) > 0 {
			found = append(found, s.stretchesBetween(c, changes)...)
		} else if always, isOff := s.beyondAnyHome(c); isOff {
			found = append(found, always)
		}
	}
	if len(found) == 0 {
		found = s.scaledByBalance()
	}
	// Readings that are all but 0, or beyond all measure, give no factor that a correction could have.
	found = slices.DeleteFunc(found, func(own scaled) bool { return !(math.Abs(own.factor) < largestFactor) })
	for len(found) > 0 {
		first := found[0]
		isAlike := func(other scaled) bool {
			common := min(other.To, first.To) - max(other.From, first.From)
			return math.Abs(other.factor-first.factor) < math.Ln2 && 2*common >= max(other.Len(), first.Len())
		}
		channels := []channel{first.channel}
		for _, other := range found {
			if isAlike(other) {
				channels = append(channels, other.channel)
			}
		}
		found = slices.DeleteFunc(found[1:], isAlike)
		s.addScaled(first, channels)
	}
}

// isEcho reports a change beside the other meters that one of those explains better by a change of its own.
func (s *Sketcher) isEcho(own change, all map[channel][]change) bool {
	near := 2 * sideDays * hoursPerDay * s.perHour
	for _, changes := range all {
		for _, other := range changes {
			if other.misfit < own.misfit && other.factor*own.factor < 0 && max(other.row-own.row, own.row-other.row) < near {
				return true
			}
		}
	}
	return false
}

// stretchesBetween takes the meter's first unit as the right one, unless that is not a home's.
func (s *Sketcher) stretchesBetween(c channel, changes []change) (found []scaled) {
	// A home's highest hour is within this factor of the typical one.
	plausible := math.Log(6)
	total := 0.0
	for _, change := range changes {
		total += change.factor
	}
	factor := 0.0
	off := changes[0].topBefore - s.typicalTop(c)
	if min(math.Abs(off), math.Abs(total)) > plausible && math.Abs(off+total) < math.Abs(off) {
		factor = -total
	}
	from := 1
	for i := 0; i <= len(changes); i++ {
		to := s.Grid.Len
		if i < len(changes) {
			to = changes[i].row
		}
		if math.Abs(factor) > leastFactor && to > from {
			evidence := changes[max(i-1, 0)].evidence
			found = append(found, scaled{Rows: impute.Rows{From: from, To: to}, channel: c, factor: factor, evidence: evidence})
		}
		if i < len(changes) {
			factor += changes[i].factor
		}
		from = to
	}
	return found
}

// hourLimit is the most that the table's limit lets a channel count in an hour.
func (s *Sketcher) hourLimit(c channel) float64 {
	return s.meters[s.metersOf(c)[0]].Limit() * float64(s.perHour)
}

// typicalTop is the highest hour of a usual home: 4 kWh of import.
func (s *Sketcher) typicalTop(c channel) float64 { return math.Log(s.hourLimit(c) / 4.5) }

// beyondAnyHome finds a meter that has always counted more, or less, than a home's can.
func (s *Sketcher) beyondAnyHome(c channel) (always scaled, isOff bool) {
	const fewestDays = 2
	// No meter that is in use stays under a hundredth of the typical top.
	tooSmall := -math.Log(100)
	if len(s.sized[c]) < fewestDays {
		return always, false
	}
	own := s.levels[c]
	off := own.top - s.typicalTop(c)
	always = scaled{Rows: impute.Rows{From: 1, To: s.Grid.Len}, channel: c, factor: nearestUnit(off)}
	_, highest := data.Extremes(s.channel(c).measured)
	isInUse := c == imports || c == pv || c == heat || c == heatPump && s.channel(heat).total > 0
	switch {
	case own.usual.peak > math.Log(impute.LargestConnection*s.hourLimit(c)):
		// The home may be a large one.
		always.factor = nearestUnit(max(off-math.Ln2, math.Ln10))
		always.evidence = fmt.Sprintf("on most days it counts over %s in one hour, which no home does",
			c.amount(math.Exp(own.usual.peak)))
	case isInUse && math.Log(highest)-s.typicalTop(c) < tooSmall:
		always.evidence = fmt.Sprintf("it never counts more than %s %s in an hour",
			data.Amount(highest), data.Meter(c).Unit())
	default:
		return always, false
	}
	return always, true
}

// nearestUnit rounds a factor to a power of ten, and to a thousand if that is near.
func nearestUnit(factor float64) float64 {
	const nearThousand = 0.9 // powers of ten
	powers := factor / math.Ln10
	if thousands := 3 * math.Round(powers/3); thousands != 0 && math.Abs(powers-thousands) < nearThousand {
		return thousands * math.Ln10
	}
	return math.Round(powers) * math.Ln10
}

// nearestUsual rounds an estimated factor to one that mistakes give: of units, of transformers and of steps.
func nearestUsual(factor float64) float64 {
	size := math.Abs(factor)
	if size > math.Log(6) {
		return nearestUnit(factor)
	}
	return math.Copysign(nearest([]float64{math.Log(2), math.Log(3), math.Log(4)}, size), factor)
}

func nearest(values []float64, to float64) float64 {
	return slices.MinFunc(values, func(a, b float64) int { return cmp.Compare(math.Abs(a-to), math.Abs(b-to)) })
}

// plain gives a factor as a number of four digits.
func plain(factor float64) float64 {
	v, _ := strconv.ParseFloat(strconv.FormatFloat(math.Exp(factor), 'g', 4, 64), 64) // it has just been written
	return v
}

func describeFactor(factor float64) string {
	if factor < 0 {
		return data.Amount(plain(-factor)) + " times too little"
	}
	return data.Amount(plain(factor)) + " times too much"
}

// scaleFinding is for some meters, which have counted an amount of the first one's channel in a period.
func (s *Sketch) scaleFinding(meters []data.Meter, p data.Period, counted, factor float64, evidence string) Finding {
	f := s.newFinding(data.WrongScale, p, channelOf(meters[0]), counted*math.Abs(1-math.Exp(-factor)))
	f.Meters = meters
	subject := strings.ReplaceAll(f.Subject(), ", ", " and ")
	f.Why = fmt.Sprintf("For %s, the meter for %s seems to count %s: %s.",
		describeLength(s.lengthOf(s.rowsIn(p))), subject, describeFactor(factor), evidence)
	s.suggest(&f, data.Correction{Verb: data.Scale, Meters: meters, Factor: plain(-factor)})
	return f
}

func (s *Sketcher) addScaled(first scaled, channels []channel) {
	hours := s.hoursOf(first.Rows)
	if s.isExplained(hours, data.SwappedDirection, data.Frozen) {
		return
	}
	// The grid's meter has one factor for both directions, and export is too fickle to show it.
	apart := math.Abs(s.quantumIn(exports, hours) - s.quantumIn(imports, hours))
	if first.channel.isOfGrid() && apart < math.Abs(first.factor)/2 || first.channel == imports && data.IsNull(apart) {
		channels = append(channels, imports, exports)
	}
	own := s.channel(first.channel)
	f := s.scaleFinding(s.metersOf(channels...), s.periodOf(first.Rows), own.sum(hours), first.factor, first.evidence)
	f.Proven = mean(hours.of(own.counted)) > impute.LargestConnection*s.hourLimit(first.channel)
	isPart := first.Len() < s.Grid.Len-1
	isMended := func(m data.Meter) bool { return len(s.meters[m].Untrue) > 0 }
	if f.Proven && isPart && plain(first.factor) == 1000 && !slices.ContainsFunc(f.Meters, isMended) {
		s.repair(&f)
	}
	s.findings = append(s.findings, f)
}

// quantumIn is a channel's resolution in some hours, or null.
func (s *Sketcher) quantumIn(c channel, hours span) float64 {
	if !s.channel(c).isPresent() {
		return data.Null()
	}
	return medianOfDays(slices.DeleteFunc(slices.Clone(s.sized[c]), func(d sizedDay) bool {
		return d.day < hours.days().from || d.day >= hours.days().to || data.IsNull(d.quantum)
	})).quantum
}
