package backtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// Outage is what loses its data during a hidden stretch.
type Outage string

// Outages lists them, the default first.
var Outages = []Outage{HomeOutage, MeterOutage, ProjectOutage}

// The kinds of outage.
const (
	HomeOutage    Outage = "home"    // all meters of one home, as when its connection is lost
	MeterOutage   Outage = "meter"   // one meter, while the others work
	ProjectOutage Outage = "project" // all homes of a project, so that there are no neighbours
)

// Request describes a backtest. The zero Request is the usual one, of all included homes.
type Request struct {
	// Where is a condition on the ids and metadata of the homes to hide data in. All included homes are neighbours.
	Where string
	// Lengths are those of the stretches. Empty means 2 hours, 6 hours, a day and a week.
	Lengths []time.Duration
	// OwnLengths draws them from the homes' real gaps instead.
	OwnLengths bool
	Outage     Outage
	Seed       uint64
	// Rounds repeats it with other stretches. Zero suits the number to the size of the data.
	Rounds int
	// Examples keeps some stretches' fills in the result.
	Examples bool
}

const (
	mostLengths = 8
	longest     = 90 * data.Day
	mostRounds  = 1000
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
		if length < 2*data.BaseStep || length > longest || length%data.BaseStep != 0 {
			return fmt.Errorf("a length of %s cannot be hidden; it must be a multiple of 5min, from 10min to %s", data.FormatDuration(length), data.FormatDuration(longest))
		}
	}
	return nil
}

func (r Request) checkStep(step time.Duration) error {
	for _, length := range r.Lengths {
		if step > 0 && (length < 2*step || length%step != 0) {
			return fmt.Errorf("a length of %s is not two or more of its steps of %s", data.FormatDuration(length), data.FormatDuration(step))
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

func (r Request) lengthNames() (names []string) {
	for class := 0; r.OwnLengths && class <= len(coverage.GapLengths); class++ {
		names = append(names, audit.LengthLabel(class))
	}
	for i := 0; !r.OwnLengths && i < len(r.Lengths); i++ {
		names = append(names, data.FormatDuration(r.Lengths[i]))
	}
	return names
}
