package analysis

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// home is one that the outputs have, with its rows of household_calculated.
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
func (h *home) number(name string) float64 { return metadataNumber(h.Household, name) }

func metadataNumber(h data.Household, name string) float64 {
	if v, err := strconv.ParseFloat(h.Metadata[name], 64); err == nil {
		return v
	}
	return data.Null()
}

// span is the time of a table's rows that start in the period asked for.
func (j *job) span(stamps data.Grid) group.Span {
	starts, _ := data.ExactBins.Starts(stamps)
	from, to := j.Period.Rows(starts)
	if from == to {
		return group.Span{}
	}
	return group.Span{From: starts.At(from), To: starts.At(to)}
}

// findHomes gives the job those that were asked for, and have rows in the period.
func (j *job) findHomes() error {
	if !j.audit.Has(data.Calculated) {
		remedy := "run the pipeline first"
		if !j.audit.Options.Settings().Wants(data.Calculated) {
			remedy = "name it in --tables, and run again"
		}
		return fmt.Errorf("analyses read %s, which is not there; %s", data.Calculated.File(), remedy)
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
		return fmt.Errorf("no home to analyse per 100 m²: none that matches and is in the outputs has an %s",
			data.FloorArea)
	case len(j.homes) == 0:
		return fmt.Errorf("no home to analyse: the selection has %s, and none is both included and in the outputs; "+
			"'etd summary' says which are left out", data.Count(len(cohort), "home"))
	}
	first := j.homes[0].Grid
	j.homes = j.inPeriod(j.homes)
	if len(j.homes) == 0 {
		return fmt.Errorf("there are no rows in that period; the first home's run from %v to %v",
			first.Start, first.Last())
	}
	if j.When != "" {
		return j.keepHomesWithWeather()
	}
	return nil
}

// open returns the homes that are included, and that the outputs have.
func (j *job) open(cohort []data.Household) ([]*home, error) {
	homes := make([]*home, len(cohort))
	err := parallel.Each(j.ctx, len(homes), func(i int) error {
		held, err := j.audit.Holds(data.Calculated, cohort[i].ID)
		if held {
			homes[i] = &home{Household: cohort[i], scale: 1}
			homes[i].Selection, err = j.audit.Select(data.Calculated, cohort[i].ID)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	if err := j.checkComplete(cohort, homes); err != nil {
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
	hasNoArea := func(h *home) bool { return !data.IsFinite(h.scale) || h.scale <= 0 }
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
	hasNoRows := func(h *home) bool { return j.span(h.Grid).Length() == 0 }
	return j.leaveOut(homes, "for lack of rows in this period", hasNoRows)
}

// byProject cuts homes that are in order of project into one slice for each.
func byProject(homes []*home) [][]*home {
	var projects [][]*home
	for i, h := range homes {
		if i == 0 || h.Project != homes[i-1].Project {
			projects = append(projects, nil)
		}
		last := len(projects) - 1
		projects[last] = append(projects[last], h)
	}
	return projects
}
