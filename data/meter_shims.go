package data

// OldDiff is one of [Meter.Columns].
//
// SHIM
func (m Meter) OldDiff() string { return m.Columns().OldDiff }

// Original is one of [Meter.Columns].
//
// SHIM
func (m Meter) Original() string { return m.Columns().Original }

// Check is one of [Meter.Columns].
//
// SHIM
func (m Meter) Check() string { return m.Columns().Check }

// Average is one of [Meter.Columns].
//
// SHIM
func (m Meter) Average() string { return m.Columns().Average }

// ImputeType is one of [Meter.Columns].
//
// SHIM
func (m Meter) ImputeType() string { return m.Columns().ImputeType }

// IsImputed is one of [Meter.Columns].
//
// SHIM
func (m Meter) IsImputed() string { return m.Columns().IsImputed }

// HouseholdMax is one of [Meter.Columns].
//
// SHIM
func (m Meter) HouseholdMax() string { return m.Columns().HouseholdMax }

// UpperBound is one of [Meter.Columns].
//
// SHIM
func (m Meter) UpperBound() string { return m.Columns().UpperBound }
