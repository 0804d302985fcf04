package analysis

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// This file decides which times count, by a request's season, type of day and condition on the weather.
// The reader makes the values of all other times null, so an analysis need not know of these choices.

const (
	weekday = "weekday"
	weekend = "weekend"
)

// Seasons lists what a request's Season can be. Each has three months, and winter starts in December.
func Seasons() []string { return []string{"winter", "spring", "summer", "autumn"} }

// DayTypes lists what a request's DayType can be.
func DayTypes() []string { return []string{weekday, weekend} }

func seasonOf(t time.Time) string {
	const monthsPerSeason = 3
	return Seasons()[t.Month()%time.December/monthsPerSeason]
}

func dayTypeOf(t time.Time) string {
	if day := t.Weekday(); day == time.Saturday || day == time.Sunday {
		return weekend
	}
	return weekday
}

// describeTimes is empty if the request takes all times.
func (r Request) describeTimes() string {
	parts := []string{r.Season, r.DayType}
	if r.When != "" {
		parts = append(parts, "when "+r.When)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func (r Request) choosesTimes() bool { return r.describeTimes() != "" }

// stretches are spans of time, in order and apart.
type stretches []group.Span

// stretchesOf joins the rows of a grid that count.
func stretchesOf(grid data.Grid, counts func(row int) bool) (all stretches) {
	for row := range grid.Len {
		last := len(all) - 1
		switch {
		case !counts(row):
		case last >= 0 && all[last].To == grid.At(row):
			all[last].To = grid.At(row + 1)
		default:
			all = append(all, group.Span{From: grid.At(row), To: grid.At(row + 1)})
		}
	}
	return all
}

// rows yields, as from and to, each run of a grid's rows that start in one of the stretches.
func (all stretches) rows(starts data.Grid) iter.Seq2[int, int] {
	return func(yield func(from, to int) bool) {
		for _, span := range all {
			from, to := span.Rows(starts)
			if from < to && !yield(from, to) {
				return
			}
		}
	}
}

// count is how many of a grid's rows start in the stretches.
func (all stretches) count(starts data.Grid) (rows int) {
	for from, to := range all.rows(starts) {
		rows += to - from
	}
	return rows
}

// keep makes the values null that start outside the stretches.
func (all stretches) keep(values []float64, starts data.Grid) {
	done := 0
	for from, to := range all.rows(starts) {
		data.Fill(values[done:from], data.Null())
		done = to
	}
	data.Fill(values[done:], data.Null())
}

// chosenTimes are the times that count in a job's grid.
type chosenTimes struct {
	// shared holds for all homes, unless ofHome has the home.
	shared stretches
	ofHome map[int64]stretches
}

// timesOf are those that count for a home. They have whole days or hours, and may reach beyond the job's grid.
func (j *job) timesOf(h *home) stretches {
	if own, has := j.times.ofHome[h.ID]; has {
		return own
	}
	return j.times.shared
}

// chosenRuns yields, as from and to, each run of a grid's rows that count for some home.
func (j *job) chosenRuns(starts data.Grid) iter.Seq2[int, int] { return j.times.shared.rows(starts) }

// chosenDays are those that count for some home, in an analysis of whole days.
func (j *job) chosenDays() (days []int) {
	for day := range j.days.count() {
		if j.times.shared.hold(j.days.starts[day]) {
			days = append(days, day)
		}
	}
	return days
}

// chooseTimes follows the grid. Homes that share a mean must share their times, or its peak would be of a few
// of them, so they go by the mean of their stations. Otherwise each home goes by its own station.
func (j *job) chooseTimes(shareMean bool) error {
	j.times = chosenTimes{shared: stretches{group.SpanOf(j.days.hours())}}
	if !j.choosesTimes() {
		return nil
	}
	slots := j.days.hours()
	if j.wholeDays {
		j.note("whole days count or do not, each by its date and its mean weather")
	}
	inCalendar := make([]bool, slots.Len)
	for slot := range inCalendar {
		t := j.local(slots.At(slot))
		inCalendar[slot] = (j.Season == "" || seasonOf(t) == j.Season) && (j.DayType == "" || dayTypeOf(t) == j.DayType)
	}

	if err := j.chooseWeather(slots, inCalendar, shareMean); err != nil {
		return err
	}
	if j.times.shared.count(j.grid) == 0 {
		period := j.days.extent()
		if shareMean && j.roster.Fewest > 1 {
			period += fmt.Sprintf(", when at least %d of these homes run; choose other dates or homes", j.roster.Fewest)
		}
		return fmt.Errorf("%w for the chosen times (%s): there are none from %s", errNoValues, j.describeTimes(), period)
	}
	hasNone := func(h *home) bool { return j.timesOf(h).count(j.grid) == 0 }
	j.homes = j.leaveOut(j.homes, "for lack of such weather", hasNone)
	return nil
}

// chooseWeather narrows the slots of the calendar down. Unless the homes share a mean,
// the shared times are those that count for any of them.
func (j *job) chooseWeather(slots data.Grid, inCalendar []bool, shareMean bool) error {
	if j.When == "" {
		j.times.shared = stretchesOf(slots, func(slot int) bool { return inCalendar[slot] })
		return nil
	}
	stations, err := j.stations()
	if err != nil {
		return err
	}
	if shareMean {
		stations = [][]*home{j.homes}
	}
	j.times.ofHome = map[int64]stretches{}
	anywhere := make([]bool, slots.Len)
	for _, homes := range stations {
		holds, err := j.weatherHolds(homes, slots)
		if err != nil {
			return err
		}
		for slot := range holds {
			holds[slot] = holds[slot] && inCalendar[slot]
			anywhere[slot] = anywhere[slot] || holds[slot]
		}
		own := stretchesOf(slots, func(slot int) bool { return holds[slot] })
		for _, h := range homes {
			j.times.ofHome[h.ID] = own
		}
	}
	j.times.shared = stretchesOf(slots, func(slot int) bool { return anywhere[slot] })
	return nil
}

// chosenSpan runs from the first moment of the job's grid that counts to the last.
func (j *job) chosenSpan() group.Span {
	whole := group.SpanOf(j.grid)
	shared := j.times.shared
	if len(shared) == 0 {
		return whole
	}
	return group.Span{From: shared[0].From, To: shared[len(shared)-1].To}.Within(whole)
}
