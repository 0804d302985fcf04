package audit

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

type (
	// Quality tells how much of a home's data was measured, meter by meter.
	Quality = coverage.Household
	// MeterQuality is one meter's part of a [Quality].
	MeterQuality = coverage.Meter
	// Tally counts gaps of one kind, with their rows and what was filled in.
	Tally = coverage.Tally
	// Coverage lists the stretches of a meter that were not measured.
	Coverage = coverage.Coverage
	// State says where the value of a row comes from.
	State = coverage.State
	// Cell counts the rows of a period by their [State].
	Cell = coverage.Cell
)

// The states of a row, from best to worst.
const (
	Measured = coverage.Measured
	Coarse   = coverage.Coarse
	Imputed  = coverage.Imputed
	Outage   = coverage.Outage
	Missing  = coverage.Missing
)

// HeavyShare is the imputed share of rows above which the ETD advises against using data.
const HeavyShare = coverage.HeavyShare

// GapLengths are the upper bounds of the classes in which gaps are counted. The last class has none.
var GapLengths = coverage.GapLengths

// MeterOf returns the meter that a variable is of, or the first one that it is derived from.
func MeterOf(variable string) (data.Meter, bool) {
	v := data.Describe(variable)
	if v.Role == data.RoleDerived {
		return derive.Meters(v.Derived)[0], true
	}
	return v.Meter, v.OfMeter()
}
