package coverage

import (
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/derive"
)

// Merge returns the coverage of a value that rests on several meters of one
// home: each row has the worst of their states.
func Merge(parts []*Coverage) *Coverage {
	parts = slices.DeleteFunc(slices.Clone(parts), func(c *Coverage) bool { return c.Absent })
	if len(parts) == 0 {
		return &Coverage{Absent: true}
	}
	if len(parts) == 1 {
		return parts[0]
	}
	merged := &Coverage{Grid: parts[0].Grid}
	states := make([]State, merged.Grid.Len)
	for _, part := range parts {
		for _, s := range part.Stretches {
			for row := s.From; row < s.To; row++ {
				states[row] = max(states[row], s.State)
			}
		}
	}
	for row, state := range states {
		if state != Measured {
			merged.add(row, row+1, state)
		}
	}
	return merged
}

// MergeOnce is [Merge] for parts that are given per meter, and are nil for a meter that the value does not rest on.
// Where registers count the same energy, each row has the state of the better, as in [derive.CountOnce].
func MergeOnce(parts [data.NumMeters]*Coverage) *Coverage {
	has := func(m data.Meter) bool { return parts[m] != nil && !parts[m].Absent }
	for _, r := range derive.Directions {
		if !has(r.Single) {
			continue
		}
		if has(r.High) && has(r.Low) {
			tariffs := Merge([]*Coverage{parts[r.High], parts[r.Low]})
			parts[r.Single] = better(parts[r.Single], tariffs)
		}
		parts[r.High] = nil
		parts[r.Low] = nil
	}
	return Merge(slices.DeleteFunc(parts[:], func(c *Coverage) bool { return c == nil }))
}

// better gives each row the better of its two states. Only where stretches overlap is that worse than measured.
func better(a, b *Coverage) *Coverage {
	both := &Coverage{Grid: a.Grid}
	left := a.Stretches
	right := b.Stretches
	for len(left) > 0 && len(right) > 0 {
		overlap := Stretch{
			From:  max(left[0].From, right[0].From),
			To:    min(left[0].To, right[0].To),
			State: min(left[0].State, right[0].State),
		}
		if overlap.From < overlap.To {
			both.Stretches = append(both.Stretches, overlap)
		}
		if left[0].To < right[0].To {
			left = left[1:]
		} else {
			right = right[1:]
		}
	}
	return both
}
