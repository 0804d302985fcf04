package faults

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// A factor is found in one channel. This file asks each of the home's meters whether it has that factor too.

// partDays returns the days within a span, and the others.
func partDays(days []sizedDay, within span) (inside, outside []sizedDay) {
	for _, day := range days {
		if within.holds(day.day) {
			inside = append(inside, day)
		} else {
			outside = append(outside, day)
		}
	}
	return inside, outside
}

// sidesOf returns some days on the inner and on the outer side of a stretch's ends, less those that it ends in.
func (s *Sketcher) sidesOf(days []sizedDay, hours span, reach int) (inside, outside []sizedDay) {
	before, _ := partDays(days, span{to: hours.from / hoursPerDay})
	within, _ := partDays(days, hours.days())
	after, _ := partDays(days, span{from: (hours.to + hoursPerDay - 1) / hoursPerDay, to: s.hours})
	outside = slices.Concat(before[max(len(before)-reach, 0):], after[:min(reach, len(after))])
	for i, day := range within {
		if len(outside) == 0 || len(before) > 0 && i < reach || len(after) > 0 && i >= len(within)-reach {
			inside = append(inside, day)
		}
	}
	return inside, outside
}

func (c channel) followsSun() bool { return c == pv || c == exports }

// sunnyTop is the highest hour of the brighter days, as it would be with the sun of June.
func (s *Sketcher) sunnyTop(days []sizedDay) float64 {
	const (
		brighter = 0.9
		tilt     = 23.44 // of the earth's axis
		// Tilted panels lose less than flat ones to a low sun.
		dependence = 0.8
	)
	height := func(declination float64) float64 { return math.Log(math.Cos((latitude - declination) * math.Pi / 180)) }
	peaks := make([]float64, len(days))
	for i, day := range days {
		sinceDecember := float64(s.dayNumber()+day.day+10) / 365.25
		peaks[i] = day.peak + dependence*(height(tilt)-height(-tilt*math.Cos(2*math.Pi*sinceDecember)))
	}
	return data.QuantileOf(peaks, brighter)
}

// shiftBetween is how much more a channel counts on some days than on others. It is null without either.
func (s *Sketcher) shiftBetween(c channel, inside, outside []sizedDay) float64 {
	switch {
	case c.followsSun():
		return s.sunnyTop(inside) - s.sunnyTop(outside)
	case c == imports:
		return data.Median(medianOfDays(inside).minus(medianOfDays(outside)).amounts())
	}
	return topOf(inside) - topOf(outside)
}

// shiftIn is how much more a channel counts in some hours than in the weeks beside them.
// Without any such weeks it is how much more than a typical home, which tells far less.
func (s *Sketcher) shiftIn(c channel, days []sizedDay, hours span) (shift float64, isOwn bool) {
	const reach = 21
	inside, outside := s.sidesOf(days, hours, reach)
	if len(outside) < 2 {
		return topOf(inside) - s.typicalTop(c), false
	}
	return s.shiftBetween(c, inside, outside), true
}

// metersWithFactor returns all that have a stretch's factor. Others are the stretches of the other channels.
func (s *Sketcher) metersWithFactor(own scaled, others []scaled) []data.Meter {
	hours := s.hoursOf(own.Rows)
	has := map[channel]bool{own.channel: true}
	for _, other := range others {
		has[other.channel] = has[other.channel] || own.isLike(other)
	}
	if own.isGross {
		for _, c := range s.channels() {
			// The grid's meter has one unit, so a direction that stands still does not speak against it.
			isIdle := c == exports && has[imports] && s.exported.sum(hours) == 0
			has[c] = isIdle || has[c] || c.followsSun() && s.isGrossIn(c, s.channel(c), hours)
		}
	} else {
		// Export that goes with the PV has the same factor as the PV, or none.
		besidePV := s.exportBesidePV(hours)
		made := s.channel(pv).sum(hours)
		if own.channel == exports || own.channel == pv && math.Abs(besidePV) < leastFactor {
			has[imports] = has[imports] || s.importHasFactor(hours, own.factor)
		}
		switch {
		case math.Abs(besidePV) < leastFactor && own.channel == imports:
			has[pv] = has[pv] || s.sunHasFactor(pv, hours, own.factor, 0)
			has[exports] = has[pv]
		case math.Abs(besidePV) < leastFactor:
			has[pv] = has[pv] || has[exports]
			has[exports] = has[pv]
		case has[imports] && !data.IsNull(besidePV):
			has[exports] = math.Abs(besidePV-own.factor) < math.Abs(own.factor)/2
		case has[imports] && own.factor > 0 && made > 0 && s.exported.sum(hours) > made:
			has[exports] = true
		case has[imports] && s.exported.isPresent():
			// One meter counts both directions, so export gets the benefit of the doubt.
			const doubt = 0.3
			has[exports] = has[exports] || s.sunHasFactor(exports, hours, own.factor, doubt)
		}
		for _, c := range devices {
			has[c] = has[c] || has[imports] && s.deviceHasFactor(c, hours, own.factor)
		}
	}
	channels := slices.DeleteFunc(s.channels(), func(c channel) bool { return !has[c] })
	return slices.DeleteFunc(s.metersOf(channels...), func(m data.Meter) bool { return s.lacksFactor(m, own) })
}

// isGrossIn reports a meter whose hours are over the limit in a good part of those in which it counts.
func (s *Sketcher) isGrossIn(c channel, own *hourly, hours span) bool {
	const leastShare = 0.25
	amounts := hours.of(own.counted)
	return shareAbove(amounts, s.hourLimit(c)) > leastShare*shareAbove(amounts, 0)
}

// shiftOfImport goes by the heat pump's meter if it can, since the heating season moves import by itself.
func (s *Sketcher) shiftOfImport(hours span) (shift float64, isOwn bool) {
	shift, isOwn = s.shiftIn(imports, s.sized[imports], hours)
	if byPump := s.factorBesideGrid(heatPump, hours); isOwn && math.Abs(byPump) > leastFactor {
		return -byPump, true
	}
	return shift, isOwn
}

// importHasFactor gives a small factor the benefit of the doubt, since one meter counts both directions.
func (s *Sketcher) importHasFactor(hours span, factor float64) bool {
	if !s.imported.isPresent() {
		return false
	}
	shift, isOwn := s.shiftOfImport(hours)
	if math.Abs(factor) < math.Log(5) {
		return !isOwn || shift/factor > 0.25
	}
	return shift/factor > 0.5
}

// deviceHasFactor reports one that goes along with a large factor of import.
func (s *Sketcher) deviceHasFactor(c channel, hours span, factor float64) bool {
	if !s.channel(c).isPresent() || math.Abs(factor) < math.Log(5) {
		return false
	}
	if besideGrid := s.factorBesideGrid(c, hours); !data.IsNull(besideGrid) {
		return math.Abs(besideGrid) < leastFactor
	}
	shift, isOwn := s.shiftIn(c, s.sized[c], hours)
	return isOwn && math.Abs(shift-factor) < math.Ln2
}

// fittedRows moves a stretch's ends past the rows of any of its meters that would else be far too high:
// those just outside a factor over 1, and those just inside one under 1, once it is corrected.
func (s *Sketcher) fittedRows(own scaled) impute.Rows {
	rows := own.Rows
	reach := min(2*hoursPerDay*s.perHour, own.Len()/2)
	for _, m := range own.meters {
		highest := s.highestRow(m, own.Rows)
		isHigh := func(row int) bool {
			return row >= 1 && row < s.Grid.Len && s.meters[m].Diffs[row] > highest*math.Exp(min(own.factor, 0))
		}
		for i := range reach {
			switch {
			case own.factor > 0 && isHigh(own.From-1-i):
				rows.From = min(rows.From, own.From-1-i)
			case own.factor < 0 && own.From > 1 && isHigh(own.From+i):
				rows.From = max(rows.From, own.From+i+1)
			}
			switch {
			case own.factor > 0 && isHigh(own.To+i):
				rows.To = max(rows.To, own.To+i+1)
			case own.factor < 0 && own.To < s.Grid.Len && isHigh(own.To-1-i):
				rows.To = min(rows.To, own.To-1-i)
			}
		}
	}
	return rows
}

// highestRow is more than a meter counts in a step, as far as its days outside some rows tell.
func (s *Sketcher) highestRow(m data.Meter, rows impute.Rows) float64 {
	const farAbove = 2.5
	c := channelOf(m)
	_, outside := s.sidesOf(s.sized[c], s.hoursOf(rows), s.hours)
	if len(outside) < sideDays {
		return s.meters[m].Limit()
	}
	top := max(topOf(outside), s.typicalTop(c)-math.Ln2)
	// A shorter step has less than the hour, but a higher power.
	return min(s.meters[m].Limit(), farAbove*math.Exp(top)/math.Sqrt(float64(s.perHour)))
}

// sunHasFactor judges PV or export by its brightest days, since the weather can lower any other.
func (s *Sketcher) sunHasFactor(c channel, hours span, factor, doubt float64) bool {
	const (
		// The brightest days of two seasons differ by up to this.
		seasons = 0.7
		// Few homes have a top that is this far under the typical one.
		small = 1.2
	)
	if s.channel(c).sum(hours) == 0 {
		return c == exports
	}
	inside, outside := s.sidesOf(s.sized[c], hours, s.hours)
	if byQuantum := medianOfDays(inside).quantum - medianOfDays(outside).quantum; math.Abs(byQuantum) > leastFactor {
		return math.Abs(byQuantum-factor) < leastFactor
	}
	if math.Abs(factor) < math.Log(5) {
		shift, isOwn := s.shiftIn(c, s.sized[c], hours)
		return !isOwn && doubt > 0 || isOwn && math.Abs(shift-factor) < math.Abs(shift)+doubt
	}
	top := s.sunnyTop(inside)
	usual := s.typicalTop(pv)
	if len(outside) >= sideDays {
		usual = max(s.sunnyTop(outside), usual-small)
	}
	return (top-usual)/factor > 0.5 && top-factor < usual+max(seasons, math.Abs(factor)/4)
}

// lacksFactor reports a register of the grid that goes on as before while another of its direction does not.
func (s *Sketcher) lacksFactor(m data.Meter, own scaled) bool {
	c := channelOf(m)
	hours := s.hoursOf(own.Rows)
	if len(s.metersOf(c)) == 1 || s.register(m).sum(hours) == 0 {
		return false
	}
	if own.isGross {
		return !s.isGrossIn(c, s.register(m), hours)
	}
	if math.Abs(own.factor) < math.Log(5) {
		return false
	}
	share := func(m data.Meter) float64 {
		if shift, isOwn := s.shiftIn(c, s.registerDays(m), hours); isOwn {
			return shift / own.factor
		}
		return data.Null()
	}
	return share(m) < 1.0/3 && slices.ContainsFunc(s.metersOf(c), func(m data.Meter) bool { return share(m) > 2.0/3 })
}

// changedRegisters finds a large factor that one tariff of import has alone.
func (s *Sketcher) changedRegisters() (found []scaled) {
	if !s.hasBoth(importTariffs) {
		return nil
	}
	for _, m := range []data.Meter{data.ImportHigh, data.ImportLow} {
		own := course{channel: imports, meters: []data.Meter{m}, days: s.registerDays(m), isRegister: true}
		for _, stretch := range s.stretchesBetween(own, s.changesOf(own)) {
			lacks := func(other data.Meter) bool { return other != m && s.lacksFactor(other, stretch) }
			if slices.ContainsFunc(s.metersOf(imports), lacks) {
				stretch.meters = own.meters
				found = append(found, stretch)
			}
		}
	}
	return found
}
