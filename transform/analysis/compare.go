package analysis

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/group"
)

const (
	// GroupsTable is the name of the table with a row for each group, which a request with By adds after the others.
	GroupsTable = "groups"
	groupColumn = "group"
)

// groupAnswer is a group's own job, or why it has no answer.
type groupAnswer struct {
	homeGroup
	job *job
	err error
}

// compareGroups runs an analysis on each group of the job's homes, and makes one result of their answers.
// A home is in one group, so it is read as often as without groups.
func (j *job) compareGroups(analysis Analysis) error {
	var err error
	if j.By, err = data.Resolve(j.By, j.audit.AttributeNames()); err != nil {
		return fmt.Errorf("the column to group by: %w", err)
	}
	groups, err := groupsBy(j.By, j.homes)
	if err != nil {
		return err
	}
	j.shareStep(groups)

	var answers, answered []groupAnswer
	done := 0
	for _, g := range groups {
		answer := groupAnswer{homeGroup: g, job: j.forGroup(g, done)}
		answer.err = analysis.run(answer.job)
		if errors.As(answer.err, new(readError)) {
			return answer.err
		}
		answers = append(answers, answer)
		if answer.err == nil {
			answered = append(answered, answer)
		}
		done += len(g.homes)
	}
	if len(answered) == 0 {
		return fmt.Errorf("no group has an answer; for %s %s: %w", j.By, answers[0].name(), answers[0].err)
	}
	j.mergeBasis(answered)
	if analysis.fallsWithSize {
		j.noteSizes(answered)
	}
	j.mergeNotes(answers)
	j.mergeTables(answered)
	j.overlayGroups(answered)
	return j.listGroups(answers)
}

// shareStep gives groups whose homes have different steps the longest of them, since a longer step lowers a peak.
func (j *job) shareStep(groups []homeGroup) {
	var steps []time.Duration
	for _, g := range groups {
		steps = append(steps, j.forGroup(g, 0).stepOfMost())
	}
	if slices.Min(steps) != slices.Max(steps) {
		j.stepOfGroups = slices.Max(steps)
	}
}

// forGroup returns a job with a result of its own. Done is how many homes the groups before it have.
func (j *job) forGroup(g homeGroup, done int) *job {
	own := j.aside()
	result := *j.Result
	result.Facts = map[string]float64{}
	result.Notes = nil
	own.Result = &result
	own.homes = g.homes
	if j.onProgress != nil {
		own.onProgress = func(p transform.Progress) {
			p.Fraction = (float64(done) + p.Fraction*float64(len(g.homes))) / float64(len(j.homes))
			j.onProgress(p)
		}
	}
	return own
}

// mergeBasis takes in what the groups rest on, and says where that makes them hard to compare.
func (j *job) mergeBasis(answers []groupAnswer) {
	const unnoticed = 7 * data.Day // a week hardly moves a season's figures
	first := answers[0].job
	j.Units = first.Units
	j.Subject = first.Subject
	all := first.chosenSpan()
	common := all
	var sentences []string
	for _, a := range answers {
		own := a.job
		maps.Copy(j.used, own.used)
		j.Steps = append(j.Steps, own.Steps...)
		span := own.chosenSpan()
		all = group.Span{From: min(all.From, span.From), To: max(all.To, span.To)}
		common = common.Within(span)
		headline, _, _ := strings.Cut(own.Answer, "; ")
		sentences = append(sentences, a.name()+": "+headline)
		if own.Subject != first.Subject {
			j.note("%s is of %s; choose a variable to compare the same in all groups", a.name(), own.Subject)
		}
	}
	j.Answer = strings.Join(sentences, "; ")
	j.Steps = slices.Compact(slices.Sorted(slices.Values(j.Steps)))
	j.grid = data.Grid{Start: all.From, Step: all.Length(), Len: 1} // only its span is used
	if all.Length()-common.Length() > unnoticed {
		j.note("the groups are of different dates, which the table %s has; choose a period to compare like with like",
			GroupsTable)
	}
}

func (j *job) noteSizes(answers []groupAnswer) {
	const unnoticed = 1.25 // a quarter more homes lowers their peak by less than chance moves it
	sizes := make([]float64, len(answers))
	for i, a := range answers {
		sizes[i] = float64(len(a.job.used))
	}
	if slices.Max(sizes) > unnoticed*slices.Min(sizes) {
		j.note("the groups differ in size, and fewer homes have a higher peak per home; " +
			"design-peak compares them at one size")
	}
}

// mergeNotes gives a note that all groups have only once, and any other under its group's name.
func (j *job) mergeNotes(answers []groupAnswer) {
	groupsWith := map[string]int{}
	answered := 0
	for _, a := range answers {
		if a.err != nil {
			j.note("%s has no answer: %v", a.name(), a.err)
			a.job.Notes = nil
			continue
		}
		answered++
		for _, note := range a.job.Notes {
			groupsWith[note]++
		}
	}
	for _, a := range answers {
		for _, note := range a.job.Notes {
			if groupsWith[note] < answered {
				note = a.name() + ": " + note
			}
			j.note("%s", note)
		}
	}
}

// overlayGroups draws the largest groups, of which a plot can tell only so many apart.
func (j *job) overlayGroups(answers []groupAnswer) {
	const mostDrawn = 8
	if len(answers) > mostDrawn {
		bySize := slices.Clone(answers)
		slices.SortStableFunc(bySize, func(a, b groupAnswer) int { return len(b.job.used) - len(a.job.used) })
		j.note("the plot has the %d largest of the %d groups, and the tables have all", mostDrawn, len(answers))
		answers = slices.DeleteFunc(slices.Clone(answers), func(a groupAnswer) bool {
			return !slices.ContainsFunc(bySize[:mostDrawn], func(large groupAnswer) bool { return large.job == a.job })
		})
	}
	layers := make([]Layer, len(answers))
	for i, a := range answers {
		layers[i] = Layer{Name: fmt.Sprintf("%s (%s)", a.name(), data.Count(len(a.job.used), "home")), Figures: a.job.Figures}
	}
	j.Figures = Overlay(layers...)
}
