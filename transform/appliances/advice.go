package appliances

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// What the advice is reckoned against. docs/appliances.md has the sources.
const (
	// hotWashKWh heats 15 litres from 15 °C to 55 °C. To 40 °C takes 25 of the 45 degrees that 60 °C does.
	hotWashKWh    = 0.7
	savedAt40     = 1 - 25.0/45
	mostHotWashes = 0.25 // some are good for the machine and for bedding

	ecoDishwasherKWh     = 0.8
	thirstyDishwasherKWh = 1.2

	thirstyDryerKWh         = 2
	thirstyFridgeKWhPerYear = 350
	// savedByNew holds for a dryer with a heat pump, and for a fridge in place of one that is over ten years old.
	savedByNew = 0.5

	usualStandbyWatts = 50
	highStandbyWatts  = 150
)

const (
	leastSure   = 0.5 // below this, most of the cycles may be of something else
	leastSaving = 20  // kWh a year
)

// Advice is one way in which a home could use less.
type Advice struct {
	// Check names it in a few words. Words say what was seen, what to do, and how sure that is.
	Check, Words string
	// KWhPerYear is about what it would save.
	KWhPerYear float64
	Confidence Confidence
	// Example is the start of a cycle that shows it, or 0.
	Example data.Stamp
}

// CanAdvise reports whether the home has enough fine data for [Home.Advice].
func (h *Home) CanAdvise() bool { return h.Lacks == "" && h.hasEnoughDays() && h.seenShare() > 0 }

// Advice has the largest saving first. It is empty for a home with too few days, as its notes say.
func (h *Home) Advice() (all []Advice) {
	if !h.CanAdvise() {
		return nil
	}
	for _, s := range h.Summaries() {
		if s.Cycles < fewestCycles || s.Sure < leastSure {
			continue
		}
		advice := h.adviseOn(s)
		advice.Confidence = s.Confidence
		advice.Example = cmp.Or(advice.Example, s.Last.From)
		all = append(all, advice)
	}
	all = append(all, h.adviseOnStandby())

	all = slices.DeleteFunc(all, func(a Advice) bool { return a.KWhPerYear < leastSaving })
	for i := range all {
		a := &all[i]
		a.KWhPerYear = rough(a.KWhPerYear)
		a.Words += fmt.Sprintf(" (%s confidence, from %.0f days)", a.Confidence, h.Days())
	}
	slices.SortStableFunc(all, func(a, b Advice) int { return cmp.Compare(b.KWhPerYear, a.KWhPerYear) })
	return all
}

// adviseOn saves nothing if the appliance is sound.
func (h *Home) adviseOn(s Summary) Advice {
	switch {
	case s.Kind == WashingMachine:
		return h.adviseOnWashes()
	case s.Kind == Dishwasher && s.KWhPerCycle > thirstyDishwasherKWh:
		return Advice{
			Check:      "thirsty dishwasher",
			KWhPerYear: s.unrounded * (1 - ecoDishwasherKWh/s.KWhPerCycle),
			Words: fmt.Sprintf("its dishwasher takes %.1f kWh a cycle; the eco programme of a new one takes about %v",
				s.KWhPerCycle, ecoDishwasherKWh),
		}
	case s.Kind == TumbleDryer && s.KWhPerCycle > thirstyDryerKWh:
		return Advice{
			Check:      "thirsty dryer",
			KWhPerYear: s.unrounded * savedByNew,
			Words:      fmt.Sprintf("its dryer takes %.1f kWh a cycle; one with a heat pump takes half", s.KWhPerCycle),
		}
	case s.Kind == Fridge && s.KWhPerYear > thirstyFridgeKWhPerYear:
		return Advice{
			Check:      "thirsty fridge",
			KWhPerYear: s.unrounded * savedByNew,
			Words: fmt.Sprintf("its fridges and freezers take %s kWh a year; if they are old, new ones take half",
				data.Amount(s.KWhPerYear)),
		}
	}
	return Advice{}
}

func (h *Home) adviseOnWashes() Advice {
	washes := h.cyclesOf(WashingMachine)
	advice := Advice{Check: "hot washes"}
	hot := 0
	for _, c := range washes {
		if c.HeatingKWh >= hotWashKWh {
			hot++
			advice.KWhPerYear += c.HeatingKWh * savedAt40 / h.Days() * daysPerYear
			advice.Example = c.From
		}
	}
	if float64(hot) <= mostHotWashes*float64(len(washes)) {
		return Advice{}
	}
	advice.Words = fmt.Sprintf("%d of its %d washes heat as for 60 °C or more; wash at 40 °C", hot, len(washes))
	return advice
}

func (h *Home) adviseOnStandby() Advice {
	watts := h.StandbyWatts()
	if data.IsNull(watts) || watts <= highStandbyWatts {
		return Advice{}
	}
	// The watts are measured, but the meter cannot tell how many of them can be switched off.
	const shareNeedless = 0.6
	return Advice{
		Check:      "standby",
		KWhPerYear: (watts - usualStandbyWatts) / wattsPerKilowatt * data.Day.Hours() * daysPerYear,
		Confidence: h.confidence(shareNeedless),
		Words: fmt.Sprintf("draws %.0f W when nothing is on, and a usual home's standby is %d; look for what never stops",
			watts, usualStandbyWatts),
	}
}
