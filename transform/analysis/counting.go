package analysis

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/metered"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

// This file decides which homes count in a mean, by their meters, their steps and their dates.

// metered returns the ids of the job's homes that have the meters for a variable.
func (j *job) metered(v data.Variable) (map[int64]bool, error) {
	ids, err := j.meteredFor(v)
	if err != nil {
		return nil, err
	}
	return ids[0], nil
}

// meteredFor is metered for several variables, whose meters it looks at once.
func (j *job) meteredFor(variables ...data.Variable) ([]map[int64]bool, error) {
	tables := make([]*query.Selection, len(j.homes))
	for i, h := range j.homes {
		tables[i] = h.Selection
	}
	counts, err := metered.Among(j.ctx, tables, variables...)
	if err != nil {
		return nil, err
	}
	ids := make([]map[int64]bool, len(variables))
	for at := range ids {
		ids[at] = map[int64]bool{}
		for i, h := range j.homes {
			if counts[at][i] {
				ids[at][h.ID] = true
			}
		}
	}
	return ids, nil
}

// errNoValues starts an error about homes that have nothing to average, which an analysis may do without.
var errNoValues = errors.New("there are no values")

// keepMetered leaves out the homes that lack the meters for a variable.
func (j *job) keepMetered(v data.Variable) error {
	counts, err := j.metered(v)
	if err != nil {
		return err
	}
	why := "for lack of a meter for " + v.Label
	isExport := v.Name == data.ExportTotal.String() || v.OfMeter() && v.Meter.IsExport()
	if !isExport {
		why += ", or for one that never rose"
	}
	j.homes = j.leaveOut(j.homes, why, func(h *home) bool { return !counts[h.ID] })
	return nil
}

// Two steps for chooseHomes that follow from the homes.
const (
	usualStep   time.Duration = 0  // as in a Request without a Step
	longestStep time.Duration = -1 // for an analysis of whole days, which any step can give
)

// keepStep leaves out the homes that do not count at a step, and returns how long that is.
// A few homes with a longer step would flatten the others' peaks, so they count only if someone asks for it.
func (j *job) keepStep(step time.Duration) (time.Duration, error) {
	shortest := slices.Min(j.steps())
	longest := slices.Max(j.steps())
	switch {
	case step == usualStep && j.stepOfGroups != 0:
		step = j.stepOfGroups
		j.note("the groups differ in their steps, so all are summed to %s", data.FormatDuration(step))
	case step == longestStep:
		return longest, nil
	case step == usualStep:
		step = j.stepOfMost()
		if shortest < step {
			j.note("shorter steps are summed to %s, so that half of the homes or more count (--step %s keeps to the finest)",
				data.FormatDuration(step), data.FormatDuration(shortest))
		}
	case step < shortest:
		return 0, fmt.Errorf("%w per %s: the shortest step of these homes is %s",
			errNoValues, data.FormatDuration(step), data.FormatDuration(shortest))
	}
	why := fmt.Sprintf("for having longer steps than %s (--step %s takes them in)",
		data.FormatDuration(step), data.FormatDuration(longest))
	j.homes = j.leaveOut(j.homes, why, func(h *home) bool { return !resample.Fits(h.Grid.Step, step) })
	if len(j.homes) == 0 {
		return 0, fmt.Errorf("%w per %s in these homes", errNoValues, data.FormatDuration(step))
	}
	return step, nil
}

// stepOfMost gives no vote to a home with other dates, which will not count.
func (j *job) stepOfMost() time.Duration {
	roster := j.newRoster()
	var steps []time.Duration
	for _, h := range j.homes {
		if roster.CountedOf(j.span(h.Grid)) > 0 {
			steps = append(steps, h.Grid.Step)
		}
	}
	return group.CommonStep(steps)
}

func (j *job) steps() []time.Duration {
	steps := make([]time.Duration, len(j.homes))
	for i, h := range j.homes {
		steps[i] = h.Grid.Step
	}
	return steps
}

// chooseHomes keeps the homes that count in a mean of a variable. The grid
// follows from those alone, so that a home that is left out changes nothing.
func (j *job) chooseHomes(v data.Variable, step time.Duration) error {
	if err := j.keepMetered(v); err != nil {
		return err
	}
	if len(j.homes) == 0 {
		return fmt.Errorf("%w of %s: none of these homes has the meters for it, or they never rose", errNoValues, v.Name)
	}
	if step == longestStep {
		j.keepUsualDates() // so that a home with other dates does not set the step
	}
	step, err := j.keepStep(step)
	if err != nil {
		return err
	}
	j.keepUsualDates()
	j.noteDates()
	whole := j.roster.Whole()
	wholeSteps := group.Span{From: whole.From.Add(step - 1).Floor(step), To: whole.To.Floor(step)}
	if wholeSteps.Length() == 0 {
		return fmt.Errorf("%w for a whole step of %s in this period", errNoValues, data.FormatDuration(step))
	}
	return j.setGrid(wholeSteps, step)
}

func (j *job) newRoster() group.Roster {
	spans := make([]group.Span, len(j.homes))
	for i, h := range j.homes {
		spans[i] = j.span(h.Grid)
	}
	return group.NewRoster(spans)
}

// keepUsualDates leaves out the homes that run only while too few others do.
func (j *job) keepUsualDates() {
	j.roster = j.newRoster()
	j.homes = j.leaveOut(j.homes, "for having other dates than most", func(h *home) bool {
		return j.roster.CountedOf(j.span(h.Grid)) == 0
	})
}

// noteDates names the homes that have dates that do not count, and those that lack some that do.
func (j *job) noteDates() {
	const unnoticed = time.Hour // homes with other steps end that far apart
	var longer, shorter []int64
	whole := j.roster.CountedOf(j.roster.Whole())
	for _, h := range j.homes {
		span := j.span(h.Grid)
		counted := j.roster.CountedOf(span)
		if counted+unnoticed < span.Length() {
			longer = append(longer, h.ID)
		}
		if counted+unnoticed < whole {
			shorter = append(shorter, h.ID)
		}
	}
	if len(longer) > 0 {
		j.note("a step needs %s, so some dates of %s do not count; choose those dates or homes to see them",
			data.Count(j.roster.Fewest, "home"), nameHomes(longer))
	}
	// An analysis that leaves out more homes tells this anew.
	const without = "part of the period is without "
	j.Notes = slices.DeleteFunc(j.Notes, func(note string) bool { return strings.HasPrefix(note, without) })
	if len(shorter) > 0 {
		j.note(without+"%s, and each step is the mean of at most %s",
			nameHomes(shorter), data.Count(j.newRoster().Most, "home"))
	}
}

// coverAll sets the grid for an analysis that takes each home by itself, at the step that the reader gives.
func (j *job) coverAll() error {
	steps := slices.Compact(slices.Sorted(slices.Values(j.steps())))
	if j.Step != 0 {
		if _, err := j.keepStep(j.Step); err != nil {
			return err
		}
		steps = []time.Duration{j.Step}
	}
	all := j.span(j.homes[0].Grid)
	for _, h := range j.homes {
		span := j.span(h.Grid)
		all = group.Span{From: min(all.From, span.From), To: max(all.To, span.To)}
	}
	if err := j.cover(all, steps[0]); err != nil {
		return err
	}
	j.Steps = steps
	return j.chooseTimes(false)
}

// setGrid is for homes that are taken together.
func (j *job) setGrid(span group.Span, step time.Duration) error {
	if err := j.cover(span, step); err != nil {
		return err
	}
	j.Steps = []time.Duration{step}
	return j.chooseTimes(true)
}

// cover makes the grid the whole steps that a span touches. It fails if those are too many, as after a stray stamp.
func (j *job) cover(span group.Span, step time.Duration) (err error) {
	first := data.Grid{Start: span.From.Floor(step), Step: step, Len: 1}
	last := data.Grid{Start: (span.To - 1).Floor(step), Step: step, Len: 1}
	if j.grid, err = first.Union(last); err != nil {
		return err
	}
	j.days = calendarOf(j.wall(), group.SpanOf(j.grid))
	return nil
}
