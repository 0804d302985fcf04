package analysis

import (
	"math"
	"time"

	"github.com/etd-explorer/etd/data"
)

const hoursPerDay = 24

// dayNames starts on Monday, as the week profile does.
var dayNames = [...]string{"Mon", "Tue", "Wed", "Thu", "Fri", "Sat", "Sun"}

func (j *job) wall() data.WallClock { return data.WallClock{Stamps: j.audit.Clock, Zone: j.zone} }

// local is a stamp as the clock on the wall tells it.
func (j *job) local(s data.Stamp) time.Time { return j.wall().Time(s) }

func (j *job) localText(s data.Stamp) string { return j.local(s).Format("2006-01-02 15:04-07:00") }

// wallSeconds is the X value of a moment.
func (j *job) wallSeconds(s data.Stamp) float64 {
	t := j.local(s)
	_, offset := t.Zone()
	return float64(t.Unix() + int64(offset))
}

func dayText(s data.Stamp) string { return s.Time().Format(time.DateOnly) }

// describeDates gives the first and the last day of a period within a year or so.
func describeDates(first, last time.Time) string {
	return first.Format("2 Jan") + " to " + last.Format("2 Jan 2006")
}

// checkClock compares the middle of the PV curve with noon in the Netherlands, and notes a clock that seems wrong.
func (j *job) checkClock() error {
	const (
		sampledHomes = 6     // enough to even out the directions of the roofs, and quick to read
		solarNoon    = 11.65 // hours UTC, at 5° east
		tolerance    = 0.7   // hours; a roof that faces east or west shifts the curve too
	)
	var homes []*home
	for _, h := range j.homes {
		if len(homes) < sampledHomes && !h.AllNull(data.Solar.Columns().Original) {
			homes = append(homes, h)
		}
	}
	quiet := j.aside()
	quiet.onProgress = nil

	var yield, yieldTimesHour float64
	read := func(r *reader) []float64 { return r.stored(data.Solar.Columns().OldDiff) }
	err := eachHome(quiet, homes, read, func(h *home, diffs []float64) {
		leap := limitsInLeap * data.Limits{}.PerStep(data.Solar, h.Grid.Step)
		for row, diff := range diffs {
			if diff > 0 && diff <= leap {
				middle := j.audit.Clock.UTC(h.Grid.At(row).Add(-h.Grid.Step / 2))
				yield += diff
				yieldTimesHour += diff * time.Duration(middle-middle.Floor(data.Day)).Hours()
			}
		}
	})
	if err != nil {
		return err
	}
	if late := yieldTimesHour/yield - solarNoon; math.Abs(late) > tolerance {
		likely := j.audit.Clock + data.Clock(time.Duration(math.Round(late))*time.Hour)
		j.note("the PV curve's middle is %.1f h from noon, so the stamps look like %v and not %v; --clock sets that",
			math.Abs(late), likely, j.audit.Clock)
	}
	return nil
}
