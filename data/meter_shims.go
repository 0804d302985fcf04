package data

// IsImputed is one of [Meter.Columns].
//
// SHIM
func (m Meter) IsImputed() string { return m.Columns().IsImputed }
