// Package counter recognises how a meter counts, and tells what it has counted.
// It works on slices and does no I/O.
//
// Real meters change their unit, show error values, fall back to a saved value,
// count in whole kWh, update once an hour, and catch up after a silence. None
// of that loses energy here: a rise is given up only if it cannot be true.
package counter

import (
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	// ceiling is the multiple of the table's limit that a home's connection can be, as in [impute.OwnLimit].
	ceiling = 3
	// A rise under the limit ÷ slight cannot make a peak that matters: 0.9 kW on the grid's meter.
	slight = 20
	// A device on standby stays under the limit ÷ standby: 230 W on PV or a heat pump.
	standby = 50
	// sameAmount is how far a delivered Diff may be from the rise of its readings.
	sameAmount = 1e-6
)

// Meter is what is known of a meter beforehand.
type Meter struct {
	data.Meter
	Grid data.Grid
	// Limit is the table's, per step.
	Limit float64
}

func (m Meter) rows(d time.Duration) int { return int(d / m.Grid.Step) }

func (m Meter) isOfDevice() bool { return m.Meter != data.Solar && !m.IsExport() && !m.IsImport() }

// Repair is some rows that were not taken as they were delivered.
type Repair struct {
	impute.Rows
	// Method is one bit of [data.Mended].
	Method data.Method
}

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

	meter     Meter
	delivered struct{ readings, diffs []float64 }
	own       struct{ readings, diffs []float64 }
	// negative has the rows whose Diff is below 0 and true. They are 0 in Diffs.
	negative []amount
	survey   survey
	daylight *impute.Daylight
}

type amount struct {
	row   int
	value float64
}

// Read takes a meter's delivered readings and Diffs, and changes neither.
func (c *Count) Read(m Meter, readings, diffs []float64) {
	c.start(m, readings, diffs)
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
	if c.survey.highest > m.Limit {
		c.OwnLimit = max(c.OwnLimit, impute.OwnLimit(c.Diffs, m.Limit))
	}
	if c.OwnLimit > m.Limit {
		c.survey.highestRunning = c.OwnLimit
	}
	c.findLateRises()
}

func (c *Count) start(m Meter, readings, diffs []float64) {
	*c = Count{
		Readings: readings, Diffs: diffs, OwnLimit: m.Limit, meter: m, own: c.own,
		Repairs: c.Repairs[:0], Spread: c.Spread[:0], negative: c.negative[:0],
	}
	c.delivered.readings = readings
	c.delivered.diffs = diffs
}

// IsPlain reports whether Diffs show nothing that [Count.Read] would mend, and gives the highest.
// It saves reading the readings where only the Diffs matter.
func IsPlain(m Meter, diffs []float64) (plain bool, highest float64) {
	s := newSurvey(diffs, m.Limit)
	if s.falls || s.highest > m.Limit || s.hasRecordAfterPause() {
		return false, s.highest
	}
	c := Count{Diffs: diffs, meter: m, survey: s}
	return len(c.findBeats()) == 0 && len(c.findUnits()) == 0, s.highest
}

// edit makes Readings and Diffs the count's own, so that they can be changed.
func (c *Count) edit() {
	if len(c.Diffs) == 0 || &c.Diffs[0] != &c.delivered.diffs[0] {
		return
	}
	c.own.readings = append(c.own.readings[:0], c.Readings...)
	c.own.diffs = append(c.own.diffs[:0], c.Diffs...)
	c.Readings = c.own.readings
	c.Diffs = c.own.diffs
}

func (c *Count) mark(from, to int, method data.Method) {
	if n := len(c.Repairs); n > 0 && c.Repairs[n-1].Method == method && c.Repairs[n-1].To == from {
		c.Repairs[n-1].To = to
	} else if from < to {
		c.Repairs = append(c.Repairs, Repair{impute.Rows{From: from, To: to}, method})
	}
}

// followsReadings reports whether a delivered Diff is no more than the rise of the delivered readings.
// Another program has corrected one that is not, and it stays.
func (c *Count) followsReadings(row int) bool {
	diff := c.delivered.diffs[row]
	rise := c.delivered.readings[row] - c.delivered.readings[row-1]
	return data.IsNull(diff) || math.Abs(diff-rise) <= sameAmount+1e-12*math.Abs(rise)
}

// rederive makes the Diffs of some rows again, from readings that have been mended.
func (c *Count) rederive(from, to int, method data.Method) {
	for row := max(from, 1); row < min(to, len(c.Diffs)); row++ {
		if !c.followsReadings(row) {
			continue
		}
		c.Diffs[row] = data.Round10(c.Readings[row] - c.Readings[row-1])
		c.mark(row, row+1, method)
	}
}

// endOfGap returns the end of the null Diffs that start at a row. A reading cuts them, as in package impute.
func (c *Count) endOfGap(row int) int {
	for row++; row < len(c.Diffs) && data.IsNull(c.Diffs[row]) && data.IsNull(c.Readings[row-1]); {
		row++
	}
	return row
}

// jump is the rise of the readings over some rows, or null.
func (c *Count) jump(from, to int) float64 {
	if from < 1 || c.Readings[from-1] < 0 {
		return data.Null()
	}
	return c.Readings[to-1] - c.Readings[from-1]
}

// reopen makes some rows one gap between the readings at its ends.
func (c *Count) reopen(from, to int, method data.Method) {
	c.edit()
	data.Fill(c.Diffs[from:to], data.Null())
	data.Fill(c.Readings[from:to-1], data.Null())
	c.mark(from, to, method)
}

// Flag finishes a series that was filled from the count: the rows that were mended get
// their bits, and so does the rest of a gap that holds any. It returns the bits of [data.Reread] that it set.
func (c *Count) Flag(s *impute.Series) (reread data.Method) {
	if len(c.Repairs) > 0 {
		gaps := slices.Collect(s.Gaps())
		for _, r := range c.Repairs {
			reread |= r.Method & data.Reread
			rows := widen(r.Rows, gaps)
			for row := rows.From; row < rows.To; row++ {
				s.Methods[row] |= r.Method
			}
		}
	}
	for _, a := range c.negative {
		if s.Methods[a.row]&^data.Converted == 0 {
			s.Filled[a.row] = a.value
		}
	}
	return reread
}

// widen extends rows over the gaps that they begin and end in.
func widen(rows impute.Rows, gaps []impute.Gap) impute.Rows {
	for _, row := range [...]int{rows.From, rows.To - 1} {
		at, _ := slices.BinarySearchFunc(gaps, row, func(g impute.Gap, row int) int { return g.To - 1 - row })
		if at < len(gaps) && gaps[at].From <= row && !gaps[at].IsSpread() {
			rows.From = min(rows.From, gaps[at].From)
			rows.To = max(rows.To, gaps[at].To)
		}
	}
	return rows
}

// survey is what one pass over the Diffs shows. For most meters it rules out all the rest.
type survey struct {
	falls   bool
	highest float64
	// running counts the rises that follow a rise, and highestRunning is the highest within the limit.
	running        int
	highestRunning float64
	// lone counts the rises between two zeros, and loneHighest is the highest.
	lone        int
	loneHighest float64
}

func newSurvey(diffs []float64, limit float64) (s survey) {
	s.highest = math.Inf(-1)
	for row, d := range diffs {
		if d > s.highest {
			s.highest = d
		}
		switch {
		case d < 0:
			s.falls = true
		case !(d > 0) || row == 0:
		case diffs[row-1] > 0:
			s.running++
			if d > s.highestRunning && d <= limit {
				s.highestRunning = d
			}
		case diffs[row-1] == 0 && (row+1 == len(diffs) || diffs[row+1] == 0):
			s.lone++
			s.loneHighest = max(s.loneHighest, d)
		}
	}
	if math.IsInf(s.highest, 0) {
		s.highest = data.Null()
	}
	return s
}

// neverRuns reports a meter that hardly ever rises twice in a row.
func (s survey) neverRuns() bool { return 50*s.running <= s.lone }

func (s survey) hasRecordAfterPause() bool {
	return s.highestRunning > 0 && s.highest > recordFactor*s.highestRunning
}
