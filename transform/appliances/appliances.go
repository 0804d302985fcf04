// Package appliances tells what a home's appliances do, from its fine data alone. It needs no run.
//
// [Find] picks the best source of the home's power (source.go), takes PV and the metered devices out of it (power.go,
// coarse.go and sun.go), and has the cycles found in what is left. The [Home] that it returns sums them up per
// appliance (summary.go), and says which use more than they need (advice.go).
package appliances

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/appliance"
	"github.com/etd-explorer/etd/transform/internal/correct"
)

type (
	// Kind is a kind of appliance. It prints as its name in tables, such as washing_machine.
	Kind = appliance.Kind
	// Cycle is one programme of a machine, one run of a fridge, or one charge of a car, on the dataset's clock.
	Cycle = appliance.Cycle
)

// The kinds of appliances.
const (
	WashingMachine = appliance.WashingMachine
	Dishwasher     = appliance.Dishwasher
	TumbleDryer    = appliance.TumbleDryer
	Fridge         = appliance.Fridge
	Car            = appliance.Car
)

// Kinds lists them all.
func Kinds() []Kind { return appliance.Kinds() }

// ParseKind finds a kind by its name, in any letter case.
func ParseKind(name string) (Kind, error) {
	names := data.Texts(Kinds())
	at := slices.Index(names, strings.ToLower(strings.ReplaceAll(name, "-", "_")))
	if at < 0 {
		return 0, data.Unknown(name, names)
	}
	return Kinds()[at], nil
}

// Home is what one home's fine data shows.
type Home struct {
	ID int64
	// Cycles are in order of their start.
	Cycles []Cycle
	// Step is that of the power in which they were looked for. It is 0 if there was none, and Lacks then says why.
	Step  time.Duration
	Lacks string

	cannotTell map[Kind]string
	// slots are the steps of the home's table that have fine data, in order.
	slots      []slot
	slotLength time.Duration
}

// slot is one step of a home's table.
type slot struct {
	start data.Stamp
	// kW is the mean of household use. It means nothing if the slot is hidden.
	kW     float64
	hidden obstacle
}

// obstacle is why a home's appliances cannot be seen at some time, though it has fine data then.
type obstacle uint8

const (
	none obstacle = iota
	bySun
	byDevice
	byFault
)

func (o obstacle) String() string {
	return [...]string{
		bySun:    "PV or a battery is not metered finely enough",
		byDevice: "a metered device cannot be told from the rest",
		byFault:  "a meter has a fault or a correction, which fine data does not follow",
	}[o]
}

// NoFineData is what a home [Home.Lacks] whose fine table, if it has one, has no import.
const NoFineData = "there is no fine data of import or power"

// Find looks at all of a home's fine data, so that a cycle is the same whichever period is asked for.
func Find(ctx context.Context, a *audit.Audit, id int64) (*Home, error) {
	home := &Home{ID: id}
	meters, lacks, err := openMeters(ctx, a, id)
	if err != nil {
		return nil, fmt.Errorf("household %d: %w", id, err)
	}
	if lacks != "" {
		home.Lacks = lacks
		return home, nil
	}
	home.Step = meters.step
	home.slotLength = meters.rows.Step
	for i, days := range stretchesOf(meters.grid.Days()) {
		use, err := meters.householdUse(ctx, days)
		if err != nil {
			return nil, fmt.Errorf("household %d: %w", id, err)
		}
		found := appliance.Find(use.kW, use.starts)
		if i == 0 {
			home.cannotTell = maps.Clone(found.CannotTell)
		}
		maps.DeleteFunc(home.cannotTell, func(kind Kind, _ string) bool { return found.CannotTell[kind] == "" })
		home.Cycles = append(home.Cycles, use.keepSeen(found.Cycles)...)
		home.slots = use.appendSlots(home.slots)
	}
	household, _ := a.Household(id)
	home.shift(household.Corrections)
	return home, nil
}

// stretchesOf cuts days into the stretches that are read at once. That bounds the memory, also after a stray stamp.
func stretchesOf(days []data.Stamp) (stretches []data.Grid) {
	const (
		longestGap = 90 * data.Day
		mostDays   = 500 // 35 MB at 10 s
	)
	for len(days) > 0 {
		count := 1
		for count < len(days) && days[count] <= days[count-1].Add(longestGap) {
			count++
		}
		all := data.Grid{Start: days[0], Step: data.Day}
		all.Len = all.Row(days[count-1]) + 1
		// Equal parts leave no stub that is too short to learn a home's machines from.
		parts := (all.Len + mostDays - 1) / mostDays
		for part := range parts {
			from := all.Len * part / parts
			to := all.Len * (part + 1) / parts
			stretches = append(stretches, data.Grid{Start: all.At(from), Step: data.Day, Len: to - from})
		}
		days = days[count:]
	}
	return stretches
}

// shift moves the stamps as the user's corrections of the home's clock do.
func (h *Home) shift(corrections []data.Correction) {
	if !slices.ContainsFunc(corrections, func(c data.Correction) bool { return c.Verb == data.Shift }) {
		return
	}
	seen := func(at data.Stamp) data.Stamp {
		return correct.AsSeen(data.Correction{Period: data.Period{First: at, Last: at}}, corrections).First
	}
	for i := range h.Cycles {
		c := &h.Cycles[i]
		by := seen(c.From) - c.From
		c.From += by
		c.To += by
	}
	for i := range h.slots {
		h.slots[i].start = seen(h.slots[i].start)
	}
}

// Within returns the home with only the cycles and the time that start when something holds.
func (h *Home) Within(holds func(data.Stamp) bool) *Home {
	part := *h
	part.Cycles = slices.DeleteFunc(slices.Clone(h.Cycles), func(c Cycle) bool { return !holds(c.From) })
	part.slots = slices.DeleteFunc(slices.Clone(h.slots), func(s slot) bool { return !holds(s.start) })
	if part.Lacks == "" && len(part.slots) == 0 {
		part.Lacks = "there is no fine data in this period"
	}
	return &part
}

// Span runs from the start of the home's fine data to its end. The home must not lack it.
func (h *Home) Span() (from, to data.Stamp) {
	return h.slots[0].start, h.slots[len(h.slots)-1].start.Add(h.slotLength)
}

// Days is how much time has fine data.
func (h *Home) Days() float64 { return float64(len(h.slots)) * h.slotLength.Hours() / data.Day.Hours() }

// hiddenShares has the share of the time with fine data that each obstacle hides.
func (h *Home) hiddenShares() (shares [byFault + 1]float64) {
	for _, s := range h.slots {
		shares[s.hidden]++
	}
	for i := range shares {
		shares[i] /= float64(max(len(h.slots), 1))
	}
	return shares
}

// seenShare is that of the time with fine data in which appliances can be seen.
func (h *Home) seenShare() float64 { return h.hiddenShares()[none] }

// Notes say what the home's data does not allow, and why. They do not name the home.
func (h *Home) Notes() (notes []string) {
	const unnoticed = 0.01 // of the time
	if h.Lacks != "" {
		return []string{"no appliances are looked for, since " + h.Lacks}
	}
	for why, share := range h.hiddenShares() {
		if obstacle(why) != none && share >= unnoticed {
			notes = append(notes, fmt.Sprintf("cycles may be missed in %.0f%% of the time, when %v", 100*share, obstacle(why)))
		}
	}
	for _, kind := range Kinds() {
		if why := h.cannotTell[kind]; why != "" {
			notes = append(notes, fmt.Sprintf("no %s is looked for (%s)", Words(kind), why))
		}
	}
	if !h.hasEnoughDays() {
		notes = append(notes, fmt.Sprintf("no kWh a year and no advice from under %d days of fine data", fewestDays))
	}
	return notes
}
