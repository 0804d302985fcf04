package impute

import (
	"github.com/etd-explorer/etd/data"
)

// Rows is the rows from From up to To.
type Rows struct{ From, To int }

// Len is the number of rows.
func (r Rows) Len() int { return r.To - r.From }

// IsSpread reports whether the gap is the rises of a meter that counts coarsely, of which none was lost.
func (g Gap) IsSpread() bool { return g.Method&^(data.Analog|data.Converted) == data.Spread }

// mendedFrom returns the gap at a row whose delivered values were not taken as they stand.
// Those do not show where it ends, so it has all the rows that were mended alike.
func (s *Series) mendedFrom(from int) Gap {
	const differsWithinGap = data.Analog | data.Standby
	to := from + 1
	for to < len(s.Methods) && (s.Methods[to]^s.Methods[from])&^differsWithinGap == 0 && s.isTouched(to) {
		to++
	}
	gap := s.Measured(Gap{From: from, To: to, Jump: data.Null()})
	gap.Stuck = gap.Method&data.CaughtUp != 0
	if gap.Stuck && data.AnyPositive(s.Original[from:to-1]) {
		gap.Excess = max(s.Original[to-1]-s.Filled[to-1], 0)
	}
	switch moved := s.Reading(to-1) - s.Reading(from-1); {
	case gap.Method&data.NegativeJump != 0:
		gap.Jump = -data.Epsilon // a fall, also if the delivered readings are in two units
		if moved < 0 {
			gap.Jump = moved
		}
	case gap.Method&(data.AverageStart|data.AverageEnd|data.ZeroStart) != 0:
	case gap.Method.IsEstimate():
		gap.Jump = moved
	case gap.Imputed == gap.Rows():
		gap.Jump = gap.Filled
	}
	return gap
}
