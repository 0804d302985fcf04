// Package carpet folds a series into days across and the time of day down, on the wall clock.
// The explorer, the command line and the report all draw these numbers.
package carpet

import (
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
)

// MarkedShare is how much of a cell must be imputed or missing for a picture to mark it.
// A week then shows even if it is split over two columns of a fortnight.
const MarkedShare = 0.25

// Source is a series to fold.
type Source struct {
	// Steps are labelled by their start, on the dataset's clock.
	Steps    frame.Series
	Variable data.Variable
	// Imputed has the share of each step that is, or is nil if none is.
	Imputed []float64
	// Wall must have a zone.
	Wall data.WallClock
}

// Carpet has a column for each day or run of days, and in that a cell for each slot of the day.
type Carpet struct {
	// Days has the midnight on the wall at which each column starts.
	Days data.Grid
	Slot time.Duration
	// Variable is that of the source. Its amounts have become rates, so the cells are in Unit.
	Variable data.Variable
	Unit     string
	// Changes are the days on which the clock is put forward or back.
	Changes []Change

	cells []Cell // column after column
	// runs finds the weekly runs once, since each zoom and pan needs them again.
	runs func() [][]bool
}

// Change is a day that does not have 24 hours.
type Change struct {
	Day    data.Stamp
	Length time.Duration
}

// String gives the hours that the day has.
func (c Change) String() string { return data.Amount(c.Length.Hours()) + "h" }

// Cell is one slot of one column. The zero Cell lies outside the series, or in the hour that spring skips.
type Cell struct {
	// Length is all the time that the series has in the cell. The hour that autumn repeats is in it twice.
	Length time.Duration
	// Run is the value on the day of a weekly run, and RunDay that day. That is 0 if the cell has no run.
	Run    float64
	RunDay data.Stamp

	valued  time.Duration // the part of the length that has a value
	sum     float64       // of values times their nanoseconds
	imputed float64       // nanoseconds
}

// Mean is over the time that has a value. It is null if there is none.
func (c Cell) Mean() float64 { return c.sum / float64(c.valued) }

// Drawn is the value that a picture shows: that of a weekly run, which a mean would water down, and else the mean.
func (c Cell) Drawn() float64 {
	if c.RunDay != 0 {
		return c.Run
	}
	return c.Mean()
}

// Imputed is the share of the cell's time that is. It is null for a cell without time, as Missing is.
func (c Cell) Imputed() float64 { return c.imputed / float64(c.Length) }

// Missing is the share of the cell's time that has no value.
func (c Cell) Missing() float64 { return float64(c.Length-c.valued) / float64(c.Length) }

// Add takes the time of another cell in, but not its run.
func (c *Cell) Add(other Cell) {
	c.Length += other.Length
	c.valued += other.valued
	c.sum += other.sum
	c.imputed += other.imputed
}

// Slots is the number of cells in a column.
func (c *Carpet) Slots() int { return int(data.Day / c.Slot) }

// Column returns the cells of one, from midnight on. They are the carpet's own.
func (c *Carpet) Column(column int) []Cell { return c.cells[column*c.Slots():][:c.Slots()] }

// Total is all cells as one.
func (c *Carpet) Total() Cell { return Sum(c.cells) }

// Sum is some cells as one.
func Sum(cells []Cell) (sum Cell) {
	for _, cell := range cells {
		sum.Add(cell)
	}
	return sum
}

// Fold gives each day of a series a column. A slot must divide the day.
// A step that lies in several slots counts in each for the time that it is there.
func Fold(source Source, slot time.Duration) *Carpet {
	steps := source.Steps.Grid
	steps.Start = source.Wall.Stamps.UTC(steps.Start)
	unit, factor := rateOf(source.Variable, steps.Step)
	c := &Carpet{Days: daysOf(steps, source.Wall.Zone), Slot: slot, Variable: source.Variable, Unit: unit}
	c.cells = make([]Cell, c.Days.Len*c.Slots())
	c.runs = sync.OnceValue(c.findRuns)
	c.Changes = changesIn(c.Days, source.Wall.Zone)

	zone := offsets{zone: source.Wall.Zone}
	for row, value := range source.Steps.Values {
		end := steps.At(row + 1)
		for at := steps.At(row); at < end; {
			sinceStart := time.Duration(zone.shows(at) - c.Days.Start)
			length := min(time.Duration(min(end, zone.until)-at), slot-sinceStart%slot)
			// A zone that puts its clock back over midnight can step out of the first or the last day.
			cell := &c.cells[min(max(int(sinceStart/slot), 0), len(c.cells)-1)]
			cell.Length += length
			if data.IsFinite(value) {
				cell.valued += length
				cell.sum += value * factor * float64(length)
				if source.Imputed != nil {
					cell.imputed += source.Imputed[row] * float64(length)
				}
			}
			at = at.Add(length)
		}
	}
	return c
}

// rateOf turns amounts per step into amounts per hour, which are the same for a cell of any size.
func rateOf(v data.Variable, step time.Duration) (unit string, factor float64) {
	if v.PerStep() && v.Unit != data.KWh {
		return v.Unit + "/h", 1 / step.Hours()
	}
	return v.UnitAt(step, true)
}

// daysOf returns the days on the wall that some steps in UTC touch.
func daysOf(steps data.Grid, zone *time.Location) data.Grid {
	days := data.Grid{Start: steps.Start.Wall(zone).Floor(data.Day), Step: data.Day}
	if steps.Len > 0 {
		days.Len = max(days.Row((steps.At(steps.Len)-1).Wall(zone)), 0) + 1
	}
	return days
}

func changesIn(days data.Grid, zone *time.Location) (changes []Change) {
	for i := range days.Len {
		length := time.Duration(days.At(i+1).FromWall(zone) - days.At(i).FromWall(zone))
		if length != data.Day {
			changes = append(changes, Change{Day: days.At(i), Length: length})
		}
	}
	return changes
}

// offsets is [data.Stamp.Wall] for moments that rise. It asks the zone only when the offset may have changed.
type offsets struct {
	zone   *time.Location
	offset data.Stamp
	until  data.Stamp
	isSet  bool
}

func (w *offsets) shows(moment data.Stamp) data.Stamp {
	if !w.isSet || moment >= w.until {
		w.isSet = true
		w.offset = moment.Wall(w.zone) - moment
		w.until = moment.Add(data.Day)
		if _, end := moment.Time().In(w.zone).ZoneBounds(); end.After(moment.Time()) && end.Before(w.until.Time()) {
			w.until = data.StampOf(end)
		}
	}
	return moment + w.offset
}
