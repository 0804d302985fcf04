package faults

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// In this file, factors are logarithms unless their name says otherwise.

// scaled is some rows in which a channel counts too much or too little.
type scaled struct {
	impute.Rows
	channel channel
	// meters are all that have the factor, once that is known.
	meters   []data.Meter
	factor   float64
	evidence string
	// witnesses are the channels whose comparison gave the factor, if any did.
	witnesses []channel
	// isGross says that it is beyond any connection, and isExact that no other factor fits then.
	isGross, isExact bool
	// isUnsure says that the data does not tell the meter or the factor.
	isUnsure bool
}

func (own scaled) common(other scaled) int { return min(other.To, own.To) - max(other.From, own.From) }

// isLike reports about the same factor at about the same time.
func (own scaled) isLike(other scaled) bool {
	return math.Abs(other.factor-own.factor) < math.Ln2 && 2*own.common(other) >= max(other.Len(), own.Len())
}

// explains reports whether another stretch follows from this one, or would be corrected on top of it.
// Near is the rows within which two ends are one.
func (own scaled) explains(other scaled, near int) bool {
	touches := func(m data.Meter) bool {
		return slices.Contains(other.meters, m) || slices.Contains(other.witnesses, channelOf(m))
	}
	isInverse := math.Abs(own.factor+other.factor) < math.Ln2
	if own.common(other) > 0 {
		return isInverse && slices.Contains(own.witnesses, other.channel) || slices.ContainsFunc(own.meters, touches)
	}
	// The end of a factor looks like the start of its inverse.
	return isInverse && own.common(other) > -near && slices.ContainsFunc(own.meters, touches)
}

// findScales goes from the surest sign to the least sure, and gives no meter two factors at one time.
func (s *Sketcher) findScales() {
	s.ratios = s.exportRatios()
	var gross []scaled
	for _, c := range s.channels() {
		gross = append(gross, s.grossStretches(c)...)
	}
	changed, always := s.changedChannels(gross)
	var sure, lessSure []scaled
	for _, own := range changed {
		if own.isExact || own.witnesses == nil && math.Abs(own.factor) > math.Log(5) {
			sure = append(sure, own)
		} else {
			lessSure = append(lessSure, own)
		}
	}
	// Export tells the factor best, but import counts in every hour, and so tells when it starts.
	unlikePV := s.exportsUnlikePV()
	for i, own := range unlikePV {
		isOfImport := func(other scaled) bool { return other.channel == imports && own.isLike(other) }
		if at := slices.IndexFunc(lessSure, isOfImport); at >= 0 && own.channel == exports {
			if start := lessSure[at].From; max(start-own.From, own.From-start) < sideDays*hoursPerDay*s.perHour {
				unlikePV[i].From = start
			}
		}
	}
	found := slices.Concat(gross, s.changedRegisters(), sure, unlikePV, lessSure, always)
	if len(found) == 0 {
		found = s.scaledByBalance()
	}
	// Readings that are all but 0, or beyond all measure, give no factor that a correction could have.
	found = slices.DeleteFunc(found, func(own scaled) bool { return !(math.Abs(own.factor) < largestFactor) })

	var taken []scaled
	for _, own := range found {
		if own.meters == nil {
			own.meters = s.metersWithFactor(own, found)
		}
		if own.isGross && len(own.meters) > 0 {
			own.Rows = s.grossRows(own)
		} else if math.Abs(own.factor) > math.Log(5) {
			own.Rows = s.fittedRows(own)
		}
		explains := func(earlier scaled) bool { return earlier.explains(own, 3*hoursPerDay*s.perHour) }
		if len(own.meters) > 0 && own.Len() > 0 && !slices.ContainsFunc(taken, explains) && !s.isOfHabits(own) {
			taken = append(taken, own)
			s.addScaled(own)
		}
	}
}

// changedChannels finds the factors that start or end on some day, and those that no home can always have had.
func (s *Sketcher) changedChannels(gross []scaled) (changed, always []scaled) {
	all := map[channel][]change{}
	for _, c := range s.channels() {
		all[c] = s.changesOf(s.courseOf(c))
	}
	for _, c := range s.channels() {
		if slices.ContainsFunc(gross, func(own scaled) bool { return own.channel == c }) {
			continue
		}
		isEcho := func(own change) bool { return s.isEcho(own, all) }
		changes := slices.DeleteFunc(slices.Clone(all[c]), isEcho)
		if own := s.stretchesBetween(s.courseOf(c), changes); len(own) > 0 {
			changed = append(changed, own...)
		} else if own, isOff := s.beyondAnyHome(c); isOff {
			always = append(always, own)
		}
	}
	return changed, always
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
func (s *Sketcher) stretchesBetween(of course, changes []change) (found []scaled) {
	if len(changes) == 0 {
		return nil
	}
	c := of.channel
	// A home's highest hour is within this factor of the typical one.
	plausible := math.Log(6)
	changes = paired(changes)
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
			cause := changes[max(i-1, 0)]
			own := scaled{Rows: impute.Rows{From: from, To: to}, channel: c, factor: factor, evidence: cause.evidence}
			own.isExact = cause.quantum > 0
			if cause.misfit > 0 {
				own.witnesses = []channel{imports, exports, pv, heatPump}
			}
			own.Rows = s.narrowed(of, own)
			if own.isExact || cause.misfit > 0 || c != exports && math.Abs(factor) > leastGross || s.standsOut(of, &own) {
				own.isUnsure = c == imports && cause.misfit == 0 && s.beganSo(of, own)
				found = append(found, own)
			}
		}
		if i < len(changes) {
			factor += changes[i].factor
		}
		from = to
	}
	return found
}

// paired makes a change that about undoes the one before it do so exactly. Of two estimates, a power of ten wins.
func paired(changes []change) []change {
	changes = slices.Clone(changes)
	for i := 1; i < len(changes); i++ {
		start := &changes[i-1]
		end := &changes[i]
		if ratio := -end.factor / start.factor; ratio < 0.55 || ratio > 1/0.55 || min(start.quantum, end.quantum) > 0 {
			continue
		}
		isRounder := math.Abs(math.Remainder(end.factor, math.Ln10)) < data.Epsilon
		if start.quantum == 0 && (end.quantum > 0 || isRounder) {
			start.factor = -end.factor
		}
		end.factor = -start.factor
		i++
	}
	return changes
}

// standsOut holds a stretch that only its amounts show against all the meter's other days.
// The days after a holiday are far above those before them, but not above those before the holiday.
func (s *Sketcher) standsOut(of course, own *scaled) bool {
	const leastShare = 0.5
	hours := s.hoursOf(own.Rows)
	inside, outside := s.sidesOf(of.days, hours, s.hours)
	if of.channel.followsSun() {
		shift := s.shiftBetween(of.channel, inside, outside)
		// Snow and dull weeks can all but end export, so only an export that is far too high counts.
		isHigh := of.channel == pv || own.factor > 0 && topOf(inside) > s.typicalTop(exports)
		return isHigh && shift/own.factor > leastShare && s.sunHasFactor(of.channel, hours, own.factor, 0)
	}
	if besidePV := s.exportBesidePV(hours); of.channel == imports && math.Abs(besidePV) > math.Log(1.7) {
		if math.Abs(besidePV-own.factor) < math.Ln2 {
			own.factor = nearestUsual(besidePV)
			return true
		}
	}
	inside, outside = s.sidesOf(of.days, hours, lastingDays)
	byTop := topOf(inside) - topOf(outside)
	byDays := s.shiftBetween(of.channel, inside, outside)
	if byBoth := (byTop + byDays) / 2; math.Abs(own.factor) > math.Log(6) && math.Abs(byBoth) > math.Log(6) {
		own.factor = math.Copysign(nearestUnit(byBoth), own.factor) // these weeks tell it better than the first days
	}
	return min(byTop/own.factor, byDays/own.factor) > leastShare
}

// beganSo reports a meter whose first days are like a later stretch. The days between may then be the wrong ones.
func (s *Sketcher) beganSo(of course, own scaled) bool {
	const leastShare = 0.35
	days := s.hoursOf(own.Rows).days()
	inside, _ := partDays(of.days, days)
	before, _ := partDays(of.days, span{to: days.from})
	if len(before) <= sideDays {
		return false
	}
	first := before[:sideDays]
	inside = inside[:min(len(inside), lastingDays)]
	byQuantum := medianOfDays(inside[:min(len(inside), sideDays)]).quantum - medianOfDays(first).quantum
	if own.isExact && !data.IsNull(byQuantum) {
		return byQuantum/own.factor < leastShare
	}
	return min(s.shiftBetween(of.channel, inside, first)/own.factor, (topOf(inside)-topOf(first))/own.factor) < leastShare
}

// scaleFinding is for some meters, which have counted an amount of the first one's channel in a period.
func (s *Sketch) scaleFinding(meters []data.Meter, p data.Period, counted, factor float64, evidence string) Finding {
	f := s.newFinding(data.WrongScale, p, channelOf(meters[0]), counted*math.Abs(1-math.Exp(-factor)))
	f.Meters = meters
	subject := strings.ReplaceAll(f.Subject(), ", ", " and ")
	if len(meters) == 1 && len(s.metersIn(channelOf(meters[0]))) > 1 {
		subject = meters[0].Label() + ","
	}
	f.Why = fmt.Sprintf("For %s, the meter for %s seems to count %s: %s.",
		describeLength(s.lengthOf(s.rowsIn(p))), subject, describeFactor(factor), evidence)
	s.suggest(&f, data.Correction{Verb: data.Scale, Meters: meters, Factor: plain(-factor)})
	return f
}

// withoutFactor takes back a correction that may well be wrong.
func (f *Finding) withoutFactor() {
	f.Fix = nil
	f.Why += " The data does not tell for sure which meter has which factor since when, so ask the supplier."
}

func (s *Sketcher) addScaled(own scaled) {
	hours := s.hoursOf(own.Rows)
	// A device that rests seems frozen if the rest of the home seems to use more, which a factor explains better.
	if own.witnesses == nil || own.channel.followsSun() {
		s.findings = slices.DeleteFunc(s.findings, func(f Finding) bool {
			isWitness := func(m data.Meter) bool { return slices.Contains(own.meters, m) }
			return f.Kind == data.Frozen && !f.Proven && f.Overlaps(s.periodOf(own.Rows)) &&
				slices.ContainsFunc(f.Witnesses, isWitness)
		})
	}
	if s.isExplained(hours, data.SwappedDirection) || !own.isGross && s.isExplained(hours, data.Frozen, data.Imbalance) {
		return
	}
	first := channelOf(own.meters[0])
	counted := 0.0
	for _, m := range own.meters {
		if channelOf(m) == first {
			counted += s.register(m).sum(hours)
		}
	}
	counted = min(counted, s.channel(first).sum(hours))
	f := s.scaleFinding(own.meters, s.periodOf(own.Rows), counted, own.factor, own.evidence)
	perHour := data.Mean(hours.of(s.channel(own.channel).counted))
	f.Proven = own.isGross || perHour > impute.LargestConnection*s.hourLimit(own.channel)
	isPart := own.Len() < s.Grid.Len-1
	// Where readings at an end of the stretch were untrue, that end is not known.
	isMended := func(m data.Meter) bool {
		return slices.ContainsFunc(s.meters[m].Untrue, func(b impute.Blanked) bool {
			isAt := func(row int) bool { return row > 1 && row < s.Grid.Len && b.From <= row && row <= b.To+1 }
			return isAt(own.From) || isAt(own.To)
		})
	}
	switch {
	case own.isUnsure:
		f.withoutFactor()
	case own.isGross && own.isExact && isPart && plain(own.factor) == 1000 && !slices.ContainsFunc(f.Meters, isMended):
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
