package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// Outage is what loses its data during a hidden stretch.
type Outage string

// The kinds of outage.
const (
	HomeOutage    Outage = "home"    // all meters of one home, as when its connection is lost
	MeterOutage   Outage = "meter"   // one meter, while the others work
	ProjectOutage Outage = "project" // all homes of a project, so that there are no neighbours
)

// Outages lists them, the default first.
var Outages = []Outage{HomeOutage, MeterOutage, ProjectOutage}

// Request describes a backtest. The zero Request is the usual one, of all included homes.
type Request struct {
	// Where is a condition on the ids and metadata of the homes to hide data in. All included homes are neighbours.
	Where string
	// Lengths are those of the stretches. Empty means 2 hours, 6 hours, a day and a week.
	Lengths []time.Duration
	// OwnLengths draws them from the homes' real gaps instead.
	OwnLengths bool
	Outage     Outage
	// Seed decides where the stretches lie.
	Seed uint64
	// Rounds repeats it with other stretches. Zero suits the number to the size of the data.
	Rounds int
	// Examples keeps some stretches' fills in the result.
	Examples bool

	// skipsRanges saves the time that scoring them takes.
	skipsRanges bool
}

const (
	// fewestRows is the shortest stretch. The readings around a single row give its value away.
	fewestRows = 2
	// With more lengths, or longer ones, a year has too few stretches of each to score.
	mostLengths = 8
	longest     = 90 * data.Day
	// mostRounds is also how far apart the seeds of two homes are, so changing it changes the scores.
	mostRounds = 1000
)

// Validate reports a request that no dataset could answer.
func (r Request) Validate() error {
	switch {
	case r.Outage != "" && !slices.Contains(Outages, r.Outage):
		return fmt.Errorf("%q is not a kind of outage; they are home, meter and project", r.Outage)
	case r.Rounds < 0 || r.Rounds > mostRounds:
		return fmt.Errorf("the number of rounds must be from 1 to %d", mostRounds)
	case len(r.Lengths) > mostLengths:
		return fmt.Errorf("%d lengths are over the limit of %d", len(r.Lengths), mostLengths)
	}
	for _, length := range r.Lengths {
		if !canHide(length, data.BaseStep) || length > longest {
			return fmt.Errorf("a length of %s cannot be hidden; it must be a multiple of 5min, from 10min to %s",
				data.FormatDuration(length), data.FormatDuration(longest))
		}
	}
	return nil
}

func canHide(length, step time.Duration) bool { return length >= fewestRows*step && length%step == 0 }

// checkStep takes that of a project, which is 0 if it has no rows.
func (r Request) checkStep(step time.Duration) error {
	for _, length := range r.Lengths {
		if step > 0 && !canHide(length, step) {
			return fmt.Errorf("a length of %s is not two or more of its steps of %s",
				data.FormatDuration(length), data.FormatDuration(step))
		}
	}
	return nil
}

func (r Request) withDefaults() Request {
	r.Lengths = slices.Compact(slices.Sorted(slices.Values(r.Lengths)))
	if len(r.Lengths) == 0 {
		r.Lengths = []time.Duration{2 * time.Hour, 6 * time.Hour, data.Day, 7 * data.Day}
	}
	r.Outage = cmp.Or(r.Outage, HomeOutage)
	return r
}

// lengthName names a class of length: one of the request's lengths or, with OwnLengths, of the summary's classes.
func (r Request) lengthName(class int) string {
	switch {
	case class == pooled:
		return AllLengths
	case r.OwnLengths:
		return coverage.LengthLabel(class)
	}
	return data.FormatDuration(r.Lengths[class])
}
