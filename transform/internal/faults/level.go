package faults

import (
	"cmp"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// aroundDays on either side of a stretch tell what is usual then. More would reach into another season.
const (
	aroundDays  = 14
	aroundHours = aroundDays * hoursPerDay
)

// level is how much a channel of a home counts.
type level struct {
	meters        []data.Meter
	days          []float64
	total, perDay float64
	// usual is the median of the days, and top the logarithm of about the highest hour of all.
	usual size
	top   float64
	// drift is how far the top of its last days is from that of its first.
	drift float64
	// agreesWithGrid says that a device has the same factor as the grid's meter.
	agreesWithGrid bool
}

// size has the logarithms of a day's sum and of its highest and lowest hour, and of the meter's resolution.
// A wrong factor moves them all alike, and a change of habits does not. Each may be null.
type size struct{ sum, peak, base, quantum float64 }

func (a size) minus(b size) size {
	return size{sum: a.sum - b.sum, peak: a.peak - b.peak, base: a.base - b.base, quantum: a.quantum - b.quantum}
}

// amounts lists the known ones of the three that measure use.
func (a size) amounts() []float64 {
	return slices.DeleteFunc([]float64{a.sum, a.peak, a.base}, data.IsNull)
}

// medianSize leaves a part null unless most have it. They must also agree on the resolution.
func medianSize(sizes []size) size {
	const agreeing = 0.7
	values := make([]float64, len(sizes))
	middle := func(part func(size) float64) float64 {
		for i, own := range sizes {
			values[i] = part(own)
		}
		if 2*countKnown(values) <= len(values) {
			return data.Null()
		}
		return data.Median(values)
	}
	usual := size{
		sum:     middle(func(own size) float64 { return own.sum }),
		peak:    middle(func(own size) float64 { return own.peak }),
		base:    middle(func(own size) float64 { return own.base }),
		quantum: middle(func(own size) float64 { return own.quantum }),
	}
	for i, quantum := range values {
		values[i] = -math.Abs(quantum - usual.quantum)
	}
	if !(shareAbove(values, -data.Epsilon) >= agreeing) {
		usual.quantum = data.Null()
	}
	return usual
}

// sizedDay is one on which a channel counted something, and was measured in most hours.
type sizedDay struct {
	day int
	size
}

func (s *Sketcher) measureLevels() {
	if rows := s.knownRows(s.metersOf(s.channels()...)); rows.Len() > 0 {
		s.alive = s.periodOf(rows)
	}
	for _, c := range s.channels() {
		own := s.channel(c)
		s.sized[c] = s.sizeDays(own, s.metersOf(c), s.sized[c][:0])
		s.levels[c] = &level{
			meters: s.metersOf(c),
			days:   slices.Clone(own.days),
			total:  own.total,
			perDay: own.total * hoursPerDay / float64(max(countKnown(own.counted), 1)),
			usual:  usualOf(s.sized[c]),
			top:    topOf(s.sized[c]),
			drift:  s.driftOf(c),
		}
	}
}

// driftOf is 0 for a device, whose top goes with the season.
func (s *Sketcher) driftOf(c channel) float64 {
	days := s.sized[c]
	first := days[:len(days)/4]
	last := days[len(days)-len(first):]
	switch {
	case len(first) < sideDays:
		return 0
	case c == imports:
		const week = 7
		return topOf(last[len(last)-week:]) - topOf(first[:week])
	case c.followsSun():
		return s.shiftBetween(c, last, first)
	}
	return 0
}

// isSteadyBeside reports whether a factor can have been there all the time.
func (own *level) isSteadyBeside(factor float64) bool {
	return math.Abs(own.drift) < max(math.Abs(factor)*2/3, math.Log(4))
}

// usualOf is null for two days that are unlike each other. Their median is their mean, which one spike would decide.
func usualOf(days []sizedDay) size {
	const timesApart = 6
	if len(days) == 2 && math.Abs(days[0].peak-days[1].peak) > math.Log(timesApart) {
		return medianOfDays(nil)
	}
	return medianOfDays(days)
}

func medianOfDays(days []sizedDay) size {
	sizes := make([]size, len(days))
	for i, day := range days {
		sizes[i] = day.size
	}
	return medianSize(sizes)
}

// topOf passes over a few spikes.
func topOf(days []sizedDay) float64 {
	peaks := make([]float64, len(days))
	for i, day := range days {
		peaks[i] = day.peak
	}
	return data.QuantileOf(peaks, 0.97)
}

// mainLevel is that of import, or else of the first channel that the home has.
func (s *Sketch) mainLevel() (channel, *level) {
	for _, m := range data.Meters() {
		if own := s.levels[channel(m)]; own != nil {
			return channel(m), own
		}
	}
	return imports, &level{}
}

// registerDays are the days of one of a channel's registers.
func (s *Sketcher) registerDays(m data.Meter) []sizedDay {
	return s.sizeDays(s.register(m), []data.Meter{m}, nil)
}

func (s *Sketcher) sizeDays(own *hourly, meters []data.Meter, days []sizedDay) []sizedDay {
	const fewestHours = 18
	for day, sum := range own.days {
		hours := span{from: day, to: day + 1}.hours()
		if !(sum > 0) || countKnown(hours.of(own.measured)) < fewestHours {
			continue
		}
		if channelOf(meters[0]) == imports && s.exported.total > 0 {
			sum = cmp.Or(s.byNight(own, hours), sum)
		}
		_, peak := data.Extremes(hours.of(own.measured))
		days = append(days, sizedDay{day: day, size: size{
			sum:     math.Log(sum),
			peak:    logOrNull(peak),
			base:    logOrNull(s.baseOf(own, channelOf(meters[0]), hours)),
			quantum: logOrNull(s.quantumOf(meters, hours)),
		}})
	}
	return days
}

// byNight is a day's sum at the pace of its evening and night, which the sun does not change.
func (s *Sketcher) byNight(own *hourly, hours span) (sum float64) {
	const (
		evening = 19
		morning = 7
	)
	for hour := hours.from; hour < hours.to; hour++ {
		if ofDay, _ := s.onDutchClock(hour); (ofDay >= evening || ofDay < morning) && own.counted[hour] > 0 {
			sum += own.counted[hour]
		}
	}
	return sum * hoursPerDay / (hoursPerDay - evening + morning)
}

func logOrNull(v float64) float64 {
	if v > 0 {
		return math.Log(v)
	}
	return data.Null()
}

// baseOf is the lowest of some hours. For import, those in which the home makes power of its own do not count.
// Nor do those of the other tariff, for a register.
func (s *Sketcher) baseOf(own *hourly, c channel, hours span) float64 {
	base := data.Null()
	for hour := hours.from; hour < hours.to; hour++ {
		isOffset := c == imports && (s.exported.at(hour) > 0 || s.channel(pv).at(hour) > 0)
		amount := own.measured[hour]
		isWhole := own == s.channel(c) || amount >= s.channel(c).measured[hour]
		if isWhole && !isOffset && (amount < base || data.IsNull(base)) {
			base = amount
		}
	}
	return base
}

// finestUnit is the part of a meter's unit in which resolutions are counted.
const finestUnit = 1e-7

func inFinestUnits(amount float64) int64 { return int64(min(amount/finestUnit+0.5, 1<<62)) }

// quantumOf is the largest amount of which some meters' rises in some hours are all multiples.
// It is 0 if they are too few, or are not rounded at all.
func (s *Sketcher) quantumOf(meters []data.Meter, hours span) float64 {
	// Twelve numbers are all even once in 4,096 times.
	const enough = 12
	// Amounts that are not rounded have a smaller divisor than this by chance.
	const leastUnits = 5
	var divisor, previous int64
	seen := 0
	for _, m := range meters {
		for hour := hours.from; hour < hours.to; hour++ {
			if s.meters[m].measured[hour] == 0 {
				continue // most devices are idle in most hours
			}
			rows := s.rowsOf(span{from: hour, to: hour + 1})
			for _, diff := range s.meters[m].Diffs[rows.From:rows.To] {
				if !(diff > 0) || inFinestUnits(diff) == previous {
					continue
				}
				previous = inFinestUnits(diff)
				divisor = commonDivisor(previous, divisor)
				seen++
				if divisor < leastUnits {
					return 0
				}
				if seen == enough {
					return float64(divisor) * finestUnit
				}
			}
		}
	}
	return 0
}

func commonDivisor(a, b int64) int64 {
	if b == 0 {
		return a
	}
	return commonDivisor(b, a%b)
}
