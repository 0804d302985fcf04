package impute

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Fault is why readings cannot be true.
type Fault int

// The faults of readings. [Blank] finds the first four.
const (
	Dip        Fault = iota // below the last good reading, and then back
	Spike                   // far above it, and then back
	Replaced                // below it, and counting on from there
	Dead                    // below it, and never changing again
	ErrorValue              // one number that stands for no reading, and is not followed by the old count

	NumFaults = 5
)

func (f Fault) String() string {
	return [NumFaults]string{
		Dip:        "dipped and came back",
		Spike:      "spiked and came back",
		Replaced:   "fell and counted on, as a new meter does",
		Dead:       "fell and never moved again",
		ErrorValue: "showed an error value",
	}[f]
}

// Blanked is the rows from From up to To, whose readings were made null.
type Blanked struct {
	From, To int
	Fault    Fault
}

// Blank makes the readings null that cannot be true by the published rules, and returns where and why.
// The limit is per step.
func Blank(readings []float64, limit float64, step time.Duration) []Blanked {
	var stretches []Blanked
	day := int(data.Day / step)
	good := -1 // the row of the last good reading
	for row := 0; row < len(readings); row++ {
		reading := readings[row]
		if data.IsNull(reading) {
			continue
		}

		end := row
		var fault Fault
		switch {
		case good < 0:
			// The first reading, and the first after a blanked stretch, counts as good.
		case reading < readings[good]:
			end, fault = endOfFall(readings, row, readings[good], day)
		case reading-readings[good] > limit*float64(row-good)+data.Epsilon:
			end = endOfSpike(readings, row, readings[good], day)
			fault = Spike
		}

		good = row
		if end > row {
			data.Fill(readings[row:end], data.Null())
			stretches = append(stretches, Blanked{From: row, To: end, Fault: fault})
			good = -1
			row = end - 1
		}
	}
	return stretches
}

// endOfSpike returns the row at which the readings come back down within a day, or else the row itself.
func endOfSpike(readings []float64, row int, good float64, day int) int {
	spike := readings[row]
	ahead := readings[row:min(row+day+1, len(readings))]
	back := slices.IndexFunc(ahead, func(reading float64) bool { return reading >= good && reading < spike })
	return row + max(back, 0)
}

// endOfFall returns the row up to which to blank after a reading below the last good one.
func endOfFall(readings []float64, row int, good float64, day int) (int, Fault) {
	frozen := true
	for later := row + 1; later < len(readings) && (frozen || later-row <= day); later++ {
		reading := readings[later]
		if reading >= good {
			return later, Dip
		}
		if !data.IsNull(reading) && reading != readings[row] {
			frozen = false
		}
	}
	if frozen {
		return len(readings), Dead
	}
	return row + 1, Replaced
}
