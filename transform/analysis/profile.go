package analysis

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// cycle cuts a day or a week on the wall into slots of one step.
type cycle struct {
	days int
	step time.Duration
}

func (c cycle) slotsPerDay() int { return int(data.Day / c.step) }

func (c cycle) slotOf(t time.Time) int {
	sinceMonday := (int(t.Weekday()-time.Monday) + len(dayNames)) % len(dayNames)
	hour, minute, _ := t.Clock()
	sinceMidnight := time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute
	return sinceMonday%c.days*c.slotsPerDay() + int(sinceMidnight/c.step)
}

func (c cycle) label(slot int) string {
	text := time.Time{}.Add(time.Duration(slot) * c.step).Format("15:04")
	if c.days > 1 {
		return dayNames[slot/c.slotsPerDay()] + " " + text
	}
	return text
}

func (j *job) dayProfile() error  { return j.profile(1, DayHours) }
func (j *job) weekProfile() error { return j.profile(len(dayNames), WeekHours) }

// profile groups the mean by the time on the wall, over some days. The hour
// that comes twice in October so counts twice, and March's lost one not at all.
func (j *job) profile(days int, axis Axis) error {
	_, mean, err := j.meanInUnit()
	if err != nil {
		return err
	}
	wall := cycle{days: days, step: j.grid.Step}
	rowsOfSlot := make([][]int, days*wall.slotsPerDay())
	for row, v := range mean.values {
		if !data.IsNull(v) {
			slot := wall.slotOf(j.local(j.grid.At(row)))
			rowsOfSlot[slot] = append(rowsOfSlot[slot], row)
		}
	}

	table := j.curve("profile", "time", "n", "mean", "min", "q1", "median", "q3", "max", "max_"+ImputedColumn)
	means := Line{Name: "mean", RangeName: "quartiles of the days"}
	for slot, rows := range rowsOfSlot {
		samples := make([]float64, len(rows))
		for i, row := range rows {
			samples[i] = mean.values[row]
		}
		imputed := data.Null()
		if len(rows) > 0 {
			imputed = mean.imputedShare(rows[peakRow(samples)])
		}
		slices.Sort(samples)
		average := data.Mean(samples)
		q := func(share float64) float64 { return data.Quantile(samples, share) }
		table.Add(wall.label(slot), len(samples), average, q(0), q(0.25), q(0.5), q(0.75), q(1), 100*imputed)

		hours := float64(slot) * j.grid.Step.Hours()
		means.add(hours, average)
		means.Low = append(means.Low, q(0.25))
		means.High = append(means.High, q(0.75))
	}

	low, high := data.Extremes(means.Y)
	busiest := peakRow(means.Y)
	j.peakFact("highest_mean", high, mean.imputedShare(rowsOfSlot[busiest]...),
		"highest %s %s at %s", data.Amount(high), j.Units, wall.label(busiest))
	j.fact("lowest_mean", low, "lowest %s at %s", data.Amount(low), wall.label(slices.Index(means.Y, low)))
	j.figure(Figure{Axis: axis, YLabel: j.Units, Lines: []Line{means}})
	return nil
}
