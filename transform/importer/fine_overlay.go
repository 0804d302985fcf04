package importer

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// overlayFine joins a day's values of one variable. Where both have that time, the policy says which stay.
// If it would refuse, the home's table does that. Should that find no conflict, the finer values stay.
func overlayFine(stored, delivered data.FineValues, policy Policy) data.FineValues {
	switch {
	case len(stored.Stamps) == 0:
		return delivered
	case len(delivered.Stamps) == 0:
		return stored
	}
	isFiner := len(delivered.Stamps) > 1 && spacingOf(delivered.Stamps, true)*3/2 < spacingOf(stored.Stamps, true)
	if policy == Replace || policy != Keep && isFiner {
		return fillFine(delivered, stored)
	}
	return fillFine(stored, delivered)
}

// fillFine returns all of the first values, and those of the others that lie outside their time.
func fillFine(first, others data.FineValues) (both data.FineValues) {
	add := func(from *data.FineValues, i int) {
		length := from.Length(i)
		if n := len(both.Stamps); n > 0 {
			length = min(length, time.Duration(from.Stamps[i]-both.Stamps[n-1])) // so that no time counts twice
		}
		both.Add(from.Stamps[i], from.Values[i], length)
	}
	spacing := min(spacingOf(first.Stamps, true), data.BaseStep)
	next := 0
	for i, at := range others.Stamps {
		for ; next < len(first.Stamps) && first.Stamps[next] < at; next++ {
			add(&first, next)
		}
		if next == len(first.Stamps) || !coversFine(&first, next, at, spacing) {
			add(&others, i)
		}
	}
	for ; next < len(first.Stamps); next++ {
		add(&first, next)
	}
	return both
}

// coversFine reports whether a value speaks for a moment after the value before it, and up to its own stamp.
// Readings speak for the time between them, or two meters' readings would alternate.
func coversFine(values *data.FineValues, i int, at data.Stamp, spacing time.Duration) bool {
	end := values.Stamps[i]
	if values.Lengths != nil {
		return at > end.Add(-values.Lengths[i])
	}
	return at == end || i > 0 && time.Duration(end-values.Stamps[i-1]) < spacing*3/2
}

func sameFine(a, b data.FineValues) bool {
	return slices.Equal(a.Stamps, b.Stamps) && slices.Equal(a.Values, b.Values) && slices.Equal(a.Lengths, b.Lengths)
}
