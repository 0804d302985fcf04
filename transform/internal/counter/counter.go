package counter

import (
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Sizes of a rise, against the table's limit.
const (
	// A rise under the limit ÷ slight cannot make a peak that matters: 0.9 kW on the grid's meter.
	slight = 20
	// A device on standby stays under the limit ÷ standby: 230 W on PV or a heat pump.
	standby = 50
	// A jump of wildJump × the limit is no coarse counter's, and no late update's.
	wildJump = 10
	// A reading that jumps errorJump × the limit and then never moves is an error value.
	errorJump = 1000
)

// sameAmount is how far two amounts can differ by rounding alone. It is a thousandth of a Wh.
const sameAmount = 1e-6

// share is a fraction that is compared in whole numbers, so that rounding never decides.
type share struct{ parts, of int }

var (
	aThird        = share{parts: 1, of: 3}
	half          = share{parts: 1, of: 2}
	twoThirds     = share{parts: 2, of: 3}
	threeQuarters = share{parts: 3, of: 4}
	nineTenths    = share{parts: 9, of: 10}
)

// reached reports whether a count is at least this share of a total.
func (s share) reached(count, total int) bool { return s.of*count >= s.parts*total }

// Meter is what is known of a meter beforehand.
type Meter struct {
	data.Meter
	Grid data.Grid
	// Limit is the table's, per step.
	Limit float64
}

// rows is the number of whole steps in a length of time.
func (m Meter) rows(length time.Duration) int { return int(length / m.Grid.Step) }

func (m Meter) isOfGrid() bool { return m.IsImport() || m.IsExport() }

func (m Meter) isOfDevice() bool { return m.Meter != data.Solar && !m.isOfGrid() }

// Count is what a meter counted. It reuses its memory for the next meter.
type Count struct {
	// Readings and Diffs are the delivered slices as long as nothing is mended.
	// A row whose amount is not known is null, and an ordinary gap.
	Readings, Diffs []float64
	// OwnLimit is the home's, per step.
	OwnLimit float64
	Repairs  []Repair
	// Spread has the time of each coarse rise, within which its course is not known.
	Spread []impute.Rows
	// Untrue has the stretches of readings that were made null.
	Untrue []impute.Blanked
	// Doubt is set if the meter cannot be understood without the user.
	Doubt error
	// IsSound says that [Count.Read] found nothing in the meter, so that [Count.Accept] gives the same count.
	IsSound bool

	meter Meter
	// delivered is never changed. own is the memory for Readings and Diffs once they are mended.
	delivered, own columns
	// negative has the rows whose Diff is below 0 and true. They are 0 in Diffs.
	negative []amount
	survey   survey
	// isSteady says that no delivered reading falls, or rises by more than the limit allows.
	isSteady bool
	daylight *impute.Daylight // while rises are spread that need the sun
}

type columns struct{ readings, diffs []float64 }

type amount struct {
	row   int
	value float64
}

// Read takes a meter's delivered readings and Diffs, and changes neither.
func (c *Count) Read(m Meter, readings, diffs []float64) {
	c.Accept(m, readings, diffs)
	if impute.Absent(readings, diffs) {
		return
	}

	breaks := c.judgeReadings()
	c.survey = newSurvey(c.Diffs, m.Limit)
	if c.survey.falls || len(breaks)+len(c.Untrue) > 0 {
		c.doubtDirection()
	}
	if c.survey.falls {
		c.judgeNegatives()
	}
	c.doubtSmallUnit()
	c.spreadCoarseRises()

	// A level that the home sustains is no late rise, so the limit must be its own by now.
	if c.survey.highest > m.Limit {
		c.OwnLimit = max(c.OwnLimit, impute.OwnLimit(c.Diffs, m.Limit))
	}
	if c.OwnLimit > m.Limit {
		c.survey.highestRunning = c.OwnLimit
	}
	c.findLateRises()

	c.IsSound = c.IsAsDelivered() && c.Doubt == nil && c.OwnLimit == m.Limit
}

// IsAsDelivered reports that nothing was mended.
func (c *Count) IsAsDelivered() bool {
	return len(c.Repairs)+len(c.Spread)+len(c.Untrue)+len(c.negative) == 0 && !c.isEdited()
}

// Highest is the largest of the Diffs after [Count.Read], or null.
func (c *Count) Highest() float64 {
	if c.IsSound {
		return c.survey.highest
	}
	_, highest := data.Extremes(c.Diffs)
	return highest
}

// Accept takes a meter as it was delivered. It forgets the last one, but keeps its memory.
func (c *Count) Accept(m Meter, readings, diffs []float64) {
	*c = Count{
		Readings:  readings,
		Diffs:     diffs,
		OwnLimit:  m.Limit,
		Repairs:   c.Repairs[:0],
		Spread:    c.Spread[:0],
		meter:     m,
		delivered: columns{readings: readings, diffs: diffs},
		own:       c.own,
		negative:  c.negative[:0],
	}
}

// jump is the rise of the readings over some rows, or null.
func (c *Count) jump(from, to int) float64 {
	if from < 1 || c.Readings[from-1] < 0 {
		return data.Null()
	}
	return c.Readings[to-1] - c.Readings[from-1]
}

// Limit is the table's, per step.
func (c *Count) Limit() float64 { return c.meter.Limit }
