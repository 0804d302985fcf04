package appliances

import (
	"math"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

const (
	daysPerWeek = 7
	daysPerYear = 365
	// fewestDays are needed to speak of a year. A household's weeks differ too much for fewer.
	fewestDays = 28
)

// Words names a kind for people.
func Words(kind Kind) string { return strings.ReplaceAll(kind.String(), "_", " ") }

// Summary is one kind of appliance in one home.
type Summary struct {
	Kind   Kind
	Cycles int
	// PerWeek and KWhPerYear are of the cycles that were seen. KWhPerYear is null if there are too few days.
	PerWeek, KWhPerYear float64
	// KWhPerCycle is the median.
	KWhPerCycle float64
	// Sure is about the share of the cycles that are true, and Confidence how far the figures can be trusted.
	Sure       float64
	Confidence Confidence
	// Last is the latest of the cycles.
	Last Cycle

	// unrounded is the kWh a year that savings are reckoned from.
	unrounded float64
}

// Confidence is low, medium or high.
type Confidence string

// The confidences.
const (
	Low    Confidence = "low"
	Medium Confidence = "medium"
	High   Confidence = "high"
)

// fewestCycles are needed for a habit.
const fewestCycles = 8

// Summaries has one for each kind that was seen.
func (h *Home) Summaries() (summaries []Summary) {
	for _, kind := range Kinds() {
		if cycles := h.cyclesOf(kind); len(cycles) > 0 {
			summaries = append(summaries, h.summarise(cycles))
		}
	}
	return summaries
}

func (h *Home) cyclesOf(kind Kind) []Cycle {
	return slices.DeleteFunc(slices.Clone(h.Cycles), func(c Cycle) bool { return c.Kind != kind })
}

// summarise takes some cycles of one kind.
func (h *Home) summarise(cycles []Cycle) Summary {
	count := float64(len(cycles))
	s := Summary{Kind: cycles[0].Kind, Cycles: len(cycles), Last: cycles[len(cycles)-1], KWhPerYear: data.Null()}
	var kWh []float64
	for _, c := range cycles {
		kWh = append(kWh, c.KWh)
		s.Sure += c.Sure / count
	}
	// A fridge runs in hidden hours as it does in the others. When people wash in those is not known.
	days := h.Days()
	if s.Kind == Fridge {
		days *= h.seenShare()
	}
	s.PerWeek = count / days * daysPerWeek
	s.KWhPerCycle = data.Median(kWh)
	if h.hasEnoughDays() {
		total, _ := data.Sum(kWh)
		s.unrounded = total / days * daysPerYear
		s.KWhPerYear = rough(s.unrounded)
	}
	s.Confidence = h.confidence(s.Sure)
	isUnproven := s.Kind == TumbleDryer || s.Kind == Car // no real home with their meters was there to score them on
	switch {
	case len(cycles) < fewestCycles:
		s.Confidence = Low
	case isUnproven && s.Confidence == High:
		s.Confidence = Medium
	}
	return s
}

// hasEnoughDays forgives the hours that any logger loses in four weeks.
func (h *Home) hasEnoughDays() bool { return h.Days() > fewestDays-1 }

// confidence is high only if the data has more than one season, since drying and cooling change with those.
func (h *Home) confidence(sure float64) Confidence {
	const halfAYear = daysPerYear / 2
	switch seen := h.seenShare(); {
	case sure >= 0.8 && seen >= 0.9 && h.Days() >= halfAYear:
		return High
	case sure >= 0.6 && seen >= 0.75 && h.hasEnoughDays():
		return Medium
	}
	return Low
}

// StandbyWatts is what the home draws when nothing is on: the median of its days' lowest steps.
// It is null without a day of which a quarter is seen.
func (h *Home) StandbyWatts() float64 {
	const leastSeen = data.Day / 4
	byDay := map[data.Stamp][]float64{}
	for _, s := range h.slots {
		if s.hidden == none {
			day := s.start.Floor(data.Day)
			byDay[day] = append(byDay[day], s.kW)
		}
	}
	var lowest []float64
	for _, kW := range byDay {
		// One below 0 shows meters that disagree.
		if low := slices.Min(kW); len(kW) >= int(leastSeen/h.slotLength) && low >= 0 {
			lowest = append(lowest, low)
		}
	}
	return wattsPerKilowatt * data.Median(lowest)
}

// rough keeps two digits, which is all that an estimate of a year has.
func rough(kWh float64) float64 {
	unit := math.Pow(10, max(math.Floor(math.Log10(kWh))-1, 0))
	return math.Round(kWh/unit) * unit
}
