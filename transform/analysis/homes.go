package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/resample"
)

type home struct {
	data.Household
	*query.Selection
	scale float64 // to 100 m², or 1
}

// starts labels the home's rows by their start. It leaves out the first, which measures nothing.
func (h *home) starts() data.Grid {
	starts, _ := data.ExactBins.Starts(h.Grid)
	return starts
}

// number returns a cell of the metadata, or null.
func (h *home) number(name string) float64 {
	if v, err := strconv.ParseFloat(h.Metadata[name], 64); err == nil {
		return v
	}
	return data.Null()
}

// span is the time of a table's rows that start in the period asked for.
func (j *job) span(stamps data.Grid) resample.Span {
	starts, _ := data.ExactBins.Starts(stamps)
	from, to := j.Period.Rows(starts)
	if from == to {
		return resample.Span{}
	}
	return resample.Span{From: starts.At(from), To: starts.At(to)}
}

func (j *job) findHomes() error {
	if !j.audit.Has(data.Calculated) {
		return fmt.Errorf("analyses read %s, which is not there; run the pipeline first", data.Calculated.File())
	}
	cohort, err := j.audit.Cohort(j.Where)
	if err != nil {
		return err
	}
	if j.homes, err = j.open(cohort); err != nil {
		return err
	}
	switch {
	case len(j.homes) == 0 && j.PerArea:
		return fmt.Errorf("no home to analyse per 100 m²: none that matches and is in the outputs has an %s", data.FloorArea)
	case len(j.homes) == 0:
		return fmt.Errorf("no home to analyse: the selection has %s, and none is both included and in the outputs; "+
			"'etd summary' says which are left out", data.Count(len(cohort), "household"))
	}
	first := j.homes[0].Grid
	j.homes = j.inPeriod(j.homes)
	if len(j.homes) == 0 {
		return fmt.Errorf("there are no rows in that period; the first home's run from %v to %v", first.Start, first.Last())
	}
	return nil
}

// open returns the households that are included, and that the outputs have.
func (j *job) open(households []data.Household) ([]*home, error) {
	homes := make([]*home, len(households))
	err := parallel.Each(j.ctx, len(homes), func(i int) error {
		held, err := j.audit.Holds(data.Calculated, households[i].ID)
		if held {
			homes[i] = &home{Household: households[i], scale: 1}
			homes[i].Selection, err = j.audit.Select(data.Calculated, households[i].ID)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := j.checkComplete(households, homes); err != nil {
		return nil, err
	}
	homes = slices.DeleteFunc(homes, func(h *home) bool { return h == nil })
	homes = j.leaveOut(homes, "since the last run", func(h *home) bool { return h.Status != data.Included })
	if !j.PerArea {
		return homes, nil
	}
	for _, h := range homes {
		h.scale = 100 / h.number(data.FloorArea)
	}
	hasNoArea := func(h *home) bool { return !(h.scale > 0) || math.IsInf(h.scale, 0) }
	return j.leaveOut(homes, "for lack of an "+data.FloorArea, hasNoArea), nil
}

// leaveOut returns the other homes in a new slice, and says in a note which went and why.
func (j *job) leaveOut(homes []*home, why string, goes func(*home) bool) (kept []*home) {
	var gone []int64
	for _, h := range homes {
		if goes(h) {
			gone = append(gone, h.ID)
		} else {
			kept = append(kept, h)
		}
	}
	if len(gone) > 0 {
		j.note("left out %s: %s", why, nameHomes(gone))
	}
	return kept
}

func nameHomes(ids []int64) string {
	return fmt.Sprintf("%s (%s)", data.Count(len(ids), "home"), data.Some(ids))
}

// someOf labels a figure that may be of fewer homes than the answer.
func someOf(some, all int) string {
	if some == all {
		return data.Count(all, "home")
	}
	return fmt.Sprintf("%d of the %s", some, data.Count(all, "home"))
}

func (j *job) inPeriod(homes []*home) []*home {
	return j.leaveOut(homes, "for lack of rows in this period", func(h *home) bool { return j.span(h.Grid).Length() == 0 })
}

// metered returns the ids of the job's homes that have the meters for a variable.
func (j *job) metered(v data.Variable) (map[int64]bool, error) {
	tables := make([]*query.Selection, len(j.homes))
	for i, h := range j.homes {
		tables[i] = h.Selection
	}
	metered, err := audit.Metered(j.ctx, v, tables)
	ids := map[int64]bool{}
	for i, h := range j.homes {
		if metered[i] {
			ids[h.ID] = true
		}
	}
	return ids, err
}

var errNoValues = errors.New("there are no values")

// keepMetered leaves out the homes that lack the meters for a variable.
func (j *job) keepMetered(v data.Variable) error {
	metered, err := j.metered(v)
	if err != nil {
		return err
	}
	why := "for lack of a meter for " + v.Label
	isExport := v.Name == data.ExportTotal.String() || v.OfMeter() && v.Meter.IsExport()
	if !isExport {
		why += ", or for one that never rose"
	}
	j.homes = j.leaveOut(j.homes, why, func(h *home) bool { return !metered[h.ID] })
	return nil
}

// Two steps for chooseHomes that follow from the homes.
const (
	usualStep   time.Duration = 0  // as in a Request without a Step
	longestStep time.Duration = -1 // for an analysis of whole days, which any step can give
)

// keepStep leaves out the homes that do not count at a step, and returns how long that is.
// Homes with different steps share a mean only if someone asks for it.
func (j *job) keepStep(step time.Duration) (time.Duration, error) {
	longest := slices.Max(j.steps())
	switch {
	case step == longestStep:
		return longest, nil
	case step == usualStep:
		step = j.stepOfMost()
		why := fmt.Sprintf("for having shorter steps than %[1]s (--step %[1]s takes them in)", data.FormatDuration(step))
		j.homes = j.leaveOut(j.homes, why, func(h *home) bool { return h.Grid.Step < step })
	case step < slices.Min(j.steps()):
		return 0, fmt.Errorf("%w per %s: the shortest step of these homes is %s",
			errNoValues, data.FormatDuration(step), data.FormatDuration(slices.Min(j.steps())))
	}
	why := fmt.Sprintf("for having longer steps than %s (--step %s takes them in)",
		data.FormatDuration(step), data.FormatDuration(longest))
	j.homes = j.leaveOut(j.homes, why, func(h *home) bool { return !resample.Fits(h.Grid.Step, step) })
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
	return resample.CommonStep(steps)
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
	wholeSteps := resample.Span{From: whole.From.Add(step - 1).Floor(step), To: whole.To.Floor(step)}
	if wholeSteps.Length() == 0 {
		return fmt.Errorf("%w for a whole step of %s in this period", errNoValues, data.FormatDuration(step))
	}
	return j.setGrid(wholeSteps, step)
}

func (j *job) newRoster() resample.Roster {
	spans := make([]resample.Span, len(j.homes))
	for i, h := range j.homes {
		spans[i] = j.span(h.Grid)
	}
	return resample.NewRoster(spans)
}

// keepUsualDates leaves out the homes that run only while too few others do.
func (j *job) keepUsualDates() {
	j.roster = j.newRoster()
	j.homes = j.leaveOut(j.homes, "for having other dates than most", func(h *home) bool {
		return j.roster.CountedOf(j.span(h.Grid)) == 0
	})
}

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
	if len(shorter) > 0 {
		j.note("part of the period is without %s, and each step is the mean of at most %s",
			nameHomes(shorter), data.Count(j.roster.Most, "home"))
	}
}

// coverAll sets the grid for an analysis that takes each home by itself, at its own step.
func (j *job) coverAll() error {
	all := j.span(j.homes[0].Grid)
	for _, h := range j.homes {
		span := j.span(h.Grid)
		all = resample.Span{From: min(all.From, span.From), To: max(all.To, span.To)}
	}
	err := j.setGrid(all, slices.Min(j.steps()))
	j.Steps = slices.Compact(slices.SortedFunc(slices.Values(j.steps()), cmp.Compare))
	return err
}

func (j *job) setGrid(span resample.Span, step time.Duration) (err error) {
	first := data.Grid{Start: span.From.Floor(step), Step: step, Len: 1}
	last := data.Grid{Start: (span.To - 1).Floor(step), Step: step, Len: 1}
	j.grid, err = first.Union(last)
	j.Steps = []time.Duration{step}
	return err
}
