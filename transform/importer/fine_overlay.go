package importer

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// overlayFine joins a day's values of one variable. Where both have that time, the policy says which stay.
// If it would refuse, the home's table does that. Should that find no conflict, the finer values stay.
func overlayFine(stored, delivered *data.FineValues, policy Policy, both *data.FineValues) {
	both.Truncate(0)
	ofStored := spacingBeside(stored, delivered)
	ofDelivered := spacingBeside(delivered, stored)
	isFiner := ofDelivered > 0 && ofDelivered*3/2 < ofStored
	if policy == Replace || policy != Keep && isFiner {
		fillFine(delivered, ofDelivered, stored, both)
	} else {
		fillFine(stored, ofStored, delivered, both)
	}
}

// spacingBeside is the usual time between some values, around where others begin. It is 0 if either are lacking.
func spacingBeside(values, others *data.FineValues) time.Duration {
	const around = 16 // values on either side
	if len(others.Stamps) == 0 {
		return 0
	}
	at, _ := slices.BinarySearch(values.Stamps, others.Stamps[0])
	near := values.Stamps[max(at-around, 0):min(at+around, len(values.Stamps))]
	return min(spacingOf(near, true), data.BaseStep)
}

// fillFine gives all of the first values, which have some spacing, and those of the others that lie outside their time.
func fillFine(first *data.FineValues, spacing time.Duration, others, both *data.FineValues) {
	add := func(from *data.FineValues, i int) {
		length := from.Length(i)
		if n := len(both.Stamps); n > 0 {
			length = min(length, time.Duration(from.Stamps[i]-both.Stamps[n-1])) // so that no time counts twice
		}
		both.Add(from.Stamps[i], from.Values[i], length)
	}
	next := 0
	for i, at := range others.Stamps {
		for ; next < len(first.Stamps) && first.Stamps[next] < at; next++ {
			add(first, next)
		}
		if next == len(first.Stamps) || !coversFine(first, next, at, spacing) {
			add(others, i)
		}
	}
	for ; next < len(first.Stamps); next++ {
		add(first, next)
	}
}

// coversFine reports whether a value speaks for a moment after the value before it, and up to its own stamp.
// Readings speak for the time between them, or two meters' readings would alternate.
func coversFine(values *data.FineValues, i int, at data.Stamp, spacing time.Duration) bool {
	end := values.Stamps[i]
	if values.Length(i) > 0 {
		return at > end.Add(-values.Length(i))
	}
	return at == end || i > 0 && time.Duration(end-values.Stamps[i-1]) < spacing*3/2
}
