package audit

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// MaxListedGaps bounds a list's memory: one meter that reports every quarter of an hour has 35,000 gaps a year.
const MaxListedGaps = 5000

// Gap is a gap of one meter, placed in time.
type Gap struct {
	impute.Gap
	Household int64
	Start     data.Stamp
	Length    time.Duration
}

// Gaps lists the gaps in one meter of some households: those where the meter
// misbehaved, then the others, each longest first. It passes over households that cannot be read.
func (a *Audit) Gaps(ctx context.Context, households []int64, m data.Meter) ([]Gap, error) {
	var gaps []Gap
	var firstErr error
	for _, id := range households {
		filled, err := a.loadMeter(ctx, a.keyOf(id, m, Current))
		firstErr = cmp.Or(ctx.Err(), firstErr, err)
		if err != nil {
			continue
		}
		for _, gap := range filled.Gaps {
			// Coarse rises that follow each other would pass for the longest gaps.
			if !gap.IsSpread() {
				gaps = append(gaps, Gap{gap, id, filled.Grid.At(gap.From), time.Duration(gap.Rows()) * filled.Grid.Step})
			}
		}
		if len(gaps) > 2*MaxListedGaps {
			gaps = mostNotable(gaps)
		}
	}
	if len(gaps) > 0 {
		firstErr = ctx.Err()
	}
	return mostNotable(gaps), firstErr
}

func mostNotable(gaps []Gap) []Gap {
	ordinary := func(g *Gap) int {
		if g.Jump < 0 || g.Stuck || g.Rejected() {
			return 0
		}
		return 1
	}
	slices.SortFunc(gaps, func(a, b Gap) int {
		return cmp.Or(ordinary(&a)-ordinary(&b), cmp.Compare(b.Length, a.Length), cmp.Compare(a.Start, b.Start), cmp.Compare(a.Household, b.Household))
	})
	return gaps[:min(len(gaps), MaxListedGaps)]
}
