// Package appliance finds the cycles of a home's appliances in its whole-house power, without labels.
package appliance

import "github.com/etd-explorer/etd/data"

// Kind is a kind of appliance.
type Kind int

// The kinds that Find looks for.
const (
	WashingMachine Kind = iota
	Dishwasher
	TumbleDryer
	Fridge
	Car
)

// Kinds lists every kind.
func Kinds() []Kind { return []Kind{WashingMachine, Dishwasher, TumbleDryer, Fridge, Car} }

// String returns the kind's name in tables.
func (k Kind) String() string {
	return [...]string{"washing_machine", "dishwasher", "tumble_dryer", "fridge", "car"}[k]
}

// Cycle is one programme of a machine, one run of a fridge's compressor, or one charge of a car.
type Cycle struct {
	Kind       Kind
	From, To   data.Stamp // To is the end of the last step
	KWh        float64    // the appliance's own energy, above the rest of the house
	HeatingKWh float64    // the part of KWh in heating blocks
	Sure       float64    // about the share of such cycles that are true, from 0 to 1
}

// Found is what one home's power shows.
type Found struct {
	Cycles     []Cycle         // in order of From
	CannotTell map[Kind]string // why the data is too coarse or too short for a kind
}
