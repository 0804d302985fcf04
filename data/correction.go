package data

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Fault is a kind of finding.
type Fault string

// The kinds of findings. docs/faults.md says how each is found.
const (
	Frozen           Fault = "frozen"
	Stopped          Fault = "stopped"
	Late             Fault = "late"
	WrongClock       Fault = "clock"
	SwappedTariffs   Fault = "swapped_tariffs"
	SwappedDirection Fault = "swapped_direction"
	WrongScale       Fault = "scale"
	Duplicate        Fault = "duplicate"
	Imbalance        Fault = "imbalance"
	Coarse           Fault = "coarse"
	Reset            Fault = "reset"
	Spike            Fault = "spike"
	Gap              Fault = "gap"
)

// Faults lists all kinds.
func Faults() []Fault {
	return []Fault{
		Frozen, Stopped, Late, WrongClock, SwappedTariffs, SwappedDirection, WrongScale,
		Duplicate, Imbalance, Coarse, Reset, Spike, Gap,
	}
}

// ParseFault finds a kind by its name, in any letter case.
func ParseFault(name string) (Fault, error) {
	kind := Fault(strings.ToLower(strings.ReplaceAll(name, "-", "_")))
	if !slices.Contains(Faults(), kind) {
		return "", Unknown(name, Texts(Faults()))
	}
	return kind, nil
}

// Words gives the kind as people say it.
func (f Fault) Words() string {
	switch f {
	case WrongClock, WrongScale:
		return "wrong " + string(f)
	case Late:
		return "starts late"
	}
	return strings.ReplaceAll(string(f), "_", " ")
}

// CanBeOpen is false for the kinds that the rules for counting and filling always deal with.
func (f Fault) CanBeOpen() bool { return f != Coarse && f != Reset && f != Spike && f != Gap }

// CanBeRepaired reports a kind for which a run may make a correction of its own.
func (f Fault) CanBeRepaired() bool { return f == Frozen || f == SwappedDirection || f == WrongScale }

// SpoilsAmounts reports a kind that makes a sum wrong. A wrong clock or swapped tariffs only move it.
func (f Fault) SpoilsAmounts() bool { return f.CanBeRepaired() || f == Duplicate || f == Imbalance }

// Verb is what a correction does. It is the first word of its line.
type Verb string

// The corrections.
const (
	// Blank makes a gap whose readings vouch for nothing.
	Blank Verb = "blank"
	// LeaveOut makes a gap that is not filled.
	LeaveOut Verb = "leave-out"
	// Replaced says that a new meter starts at a moment.
	Replaced Verb = "replaced"
	Swap     Verb = "swap"
	Shift    Verb = "shift"
	Scale    Verb = "scale"
	// Trust says that the data is true.
	Trust Verb = "trust"
	// Exclude leaves the whole home out. It sets the home's [Status], and is never among its Corrections.
	Exclude Verb = "exclude"
)

// Correction changes how a home's table is read. The table itself stays as it was delivered.
type Correction struct {
	Household int64
	Verb      Verb
	// Meters are those that it is about, or none for all. A swap has pairs.
	Meters []Meter `json:",omitempty"`
	// Period has the stamps as they were delivered, also if another correction shifts them.
	Period Period `json:",omitzero"`

	// Factor is that of a scale.
	Factor float64 `json:",omitempty"`
	// A shift takes the stamps from the wall clock in Zone to UTC, if it has a Zone, and then adds By.
	Zone string        `json:",omitempty"`
	By   time.Duration `json:",omitempty"`
	// Fault limits a trust to the findings of one kind.
	Fault Fault `json:",omitempty"`

	Note string `json:",omitempty"`
	// IsRepair says that it is not the user's, but follows from a proven fault.
	IsRepair bool `json:",omitempty"`
}

// TariffPairs are the Meters of a swap of the high and the low tariff.
func TariffPairs() []Meter { return []Meter{ImportHigh, ImportLow, ExportHigh, ExportLow} }

// DirectionPairs are the Meters of a swap of import and export.
func DirectionPairs() []Meter {
	return []Meter{ImportHigh, ExportHigh, ImportLow, ExportLow, ImportSingle, ExportSingle}
}

// IsAbout reports whether a meter is one of the correction's.
func (c Correction) IsAbout(m Meter) bool { return len(c.Meters) == 0 || slices.Contains(c.Meters, m) }

// KeepsRows reports a trust under which no rule may change a measured value.
// One that names a kind of finding does that only if the rules mend that kind.
func (c Correction) KeepsRows() bool {
	return c.Verb == Trust && (c.Fault == "" || c.Fault == Coarse || c.Fault == Spike)
}

// ChangesOutputs is false for a trust that only closes a finding, of a kind that is never repaired.
func (c Correction) ChangesOutputs() bool {
	return c.Verb != Trust || c.KeepsRows() || c.Fault.CanBeRepaired()
}

// String gives the correction as a line of the decisions file, without its note.
func (c Correction) String() string { return c.For(c.Household) }

// For is String for a line that says the same of several homes.
func (c Correction) For(homes ...int64) string {
	words := []string{string(c.Verb), strings.Join(Texts(homes), ",")}
	if c.Fault != "" {
		words = append(words, string(c.Fault))
	}
	if len(c.Meters) > 0 {
		words = append(words, c.metersWord())
	}
	if c.Zone != "" {
		words = append(words, "local", c.Zone)
	}
	if c.Verb == Scale {
		words = append(words, "by", strconv.FormatFloat(c.Factor, 'g', -1, 64))
	}
	if c.By < 0 {
		words = append(words, "by", "-"+shortDuration(-c.By))
	} else if c.By > 0 {
		words = append(words, "by", shortDuration(c.By))
	}
	return strings.Join(append(words, c.periodWords()...), " ")
}

func shortDuration(d time.Duration) string {
	if d%time.Hour == 0 {
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dmin", d/time.Minute)
}

func (c Correction) metersWord() string {
	switch {
	case c.Verb == Swap && slices.Equal(c.Meters, TariffPairs()):
		return "tariffs"
	case c.Verb == Swap && slices.Equal(c.Meters, DirectionPairs()):
		return "directions"
	}
	return ShortNames(c.Meters)
}

// ShortNames gives meters as one word of a correction.
func ShortNames(meters []Meter) string {
	names := make([]string, len(meters))
	for i, m := range meters {
		names[i] = m.Short()
	}
	return strings.Join(names, ",")
}

func (c Correction) periodWords() (words []string) {
	if c.Verb == Replaced {
		return []string{"at", c.Period.First.String()}
	}
	if c.Period.First != 0 {
		words = append(words, "from", c.Period.First.String())
	}
	if c.Period.Last != 0 {
		words = append(words, "to", c.Period.Last.String())
	}
	return words
}
