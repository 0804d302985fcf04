package faults

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// channel is what a home's meters measure, whatever the tariff. It has the number of the first such meter.
type channel data.Meter

const (
	imports  = channel(data.ImportHigh)
	exports  = channel(data.ExportHigh)
	pv       = channel(data.Solar)
	heatPump = channel(data.HeatPump)
	heat     = channel(data.HeatDelivered)
)

// devices are the channels that use part of the home's electricity.
var devices = []channel{
	heatPump, channel(data.Booster), channel(data.Boiler), channel(data.Ventilation), channel(data.Radiator),
}

func channelOf(m data.Meter) channel {
	switch {
	case m.IsImport():
		return imports
	case m.IsExport():
		return exports
	}
	return channel(m)
}

func (c channel) String() string {
	switch c {
	case imports:
		return "import"
	case exports:
		return "export"
	}
	return data.Meter(c).Label()
}

func (c channel) isOfGrid() bool { return c == imports || c == exports }

// kWhPerUnit makes the stakes of all meters comparable.
func (c channel) kWhPerUnit() float64 {
	switch data.Meter(c) {
	case data.HeatDelivered:
		return 1000 / 3.6
	case data.Gas:
		return 9.77 // the upper heating value of Dutch gas
	case data.HotWater:
		return 0.05 // to heat a litre by 43 degrees
	}
	return 1
}

// amount gives a value of the channel with its unit.
func (c channel) amount(v float64) string { return rounded(v) + " " + data.Meter(c).Unit() }

// rounded has the digits that an estimate deserves.
func rounded(v float64) string {
	if v >= 10 {
		return data.Amount(float64(int64(v + 0.5)))
	}
	return data.Amount(float64(int64(100*v+0.5)) / 100)
}

const hoursPerDay = 24

// span is the hours, or the days, from one up to another.
type span struct{ from, to int }

func (s span) len() int { return max(s.to-s.from, 0) }

func (s span) holds(i int) bool { return i >= s.from && i < s.to }

func (s span) within(other span) span {
	return span{from: max(s.from, other.from), to: min(s.to, other.to)}
}

// days returns those that lie wholly in some hours.
func (s span) days() span {
	return span{from: (s.from + hoursPerDay - 1) / hoursPerDay, to: s.to / hoursPerDay}
}

// hours returns those of some days.
func (s span) hours() span { return span{from: s.from * hoursPerDay, to: s.to * hoursPerDay} }

func (s span) of(values []float64) []float64 {
	s = s.within(span{to: len(values)})
	if s.len() == 0 {
		return nil
	}
	return values[s.from:s.to]
}

// around returns the values of the days on either side of a span of days.
func (s span) around(values []float64) []float64 {
	before := span{from: s.from - aroundDays, to: s.from}
	after := span{from: s.to, to: s.to + aroundDays}
	return slices.Concat(before.of(values), after.of(values))
}

// describeLength is in whole days from two days on.
func describeLength(d time.Duration) string {
	if d >= 2*data.Day {
		return data.Count(int(d.Round(data.Day)/data.Day), "day")
	}
	if d >= data.Day {
		return data.Count(int(d.Round(time.Hour)/time.Hour), "hour")
	}
	return data.FormatDuration(d)
}

// hourly is a meter or a channel per hour of whole days. It is empty if the home lacks it.
type hourly struct {
	// measured is null in a gap, and counted has the gap's jump spread evenly if readings vouch for that.
	measured, counted []float64
	// days has the sums of counted. A day with more than a few unknown hours is null.
	days  []float64
	total float64
}

func (h *hourly) isPresent() bool { return len(h.counted) > 0 }

func (h *hourly) reset(hours int) {
	h.measured = data.Resize(h.measured, hours)
	h.counted = data.Resize(h.counted, hours)
	h.days = data.Resize(h.days, hours/hoursPerDay)
	h.total = 0
}

func (h *hourly) sumDays() {
	const fewestHours = 22
	for day := range h.days {
		sum, known := data.Sum(h.counted[day*hoursPerDay:][:hoursPerDay])
		h.total += sum
		h.days[day] = data.Null()
		if known >= fewestHours {
			h.days[day] = sum * hoursPerDay / float64(known)
		}
	}
}

// at is a measured hour. An absent meter counts as 0.
func (h *hourly) at(hour int) float64 {
	if !h.isPresent() {
		return 0
	}
	return h.measured[hour]
}

// onDay is a day's sum. An absent meter counts as 0.
func (h *hourly) onDay(day int) float64 {
	if !h.isPresent() {
		return 0
	}
	return h.days[day]
}

// sum adds what is known of some hours.
func (h *hourly) sum(hours span) float64 {
	sum, _ := data.Sum(hours.of(h.counted))
	return sum
}

// unite makes a direction of the grid from its registers. The one for both tariffs
// may repeat the other two, or take over from them, so the larger counts.
func (h *hourly) unite(high, low, single *hourly) {
	h.reset(max(len(high.counted), len(low.counted), len(single.counted)))
	uniteRegisters(h.measured, high.measured, low.measured, single.measured)
	uniteRegisters(h.counted, high.counted, low.counted, single.counted)
	h.sumDays()
}

func uniteRegisters(into, high, low, single []float64) {
	switch {
	case len(high) > 0 && len(low) > 0:
		for i := range into {
			into[i] = high[i] + low[i]
		}
	case len(high)+len(low) > 0:
		copy(into, high)
		copy(into, low)
	default:
		data.Fill(into, data.Null())
	}
	for i, amount := range single {
		if amount > into[i] || data.IsNull(into[i]) {
			into[i] = amount
		}
	}
}

func countKnown(values []float64) int {
	_, count := data.Sum(values)
	return count
}

// shareAbove is the part of the known values that is over a level. It is null if none is known.
func shareAbove(values []float64, level float64) float64 {
	above := 0
	for _, v := range values {
		if v > level {
			above++
		}
	}
	return float64(above) / float64(countKnown(values))
}
