package analysis

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// conclude fills in what the result rests on.
func (j *job) conclude() error {
	span := j.chosenSpan()
	j.From = j.localText(span.From)
	j.To = j.localText(span.To)
	j.Households = slices.Sorted(maps.Keys(j.used))
	j.Homes = len(j.used)
	var all tally
	for _, own := range j.used {
		all = all.plus(own)
	}
	j.Imputed = float64(all.imputedRows) / float64(max(all.rows, 1))
	j.findCorrections()
	if err := j.noteFindings(); err != nil {
		return err
	}

	if j.choosesTimes() {
		j.Subject = strings.TrimPrefix(j.Subject+", "+j.describeTimes(), ", ")
	}
	if j.By != "" {
		j.Subject = strings.TrimPrefix(j.Subject+", by "+j.By, ", ")
	}
	j.RestsOn = j.describeBasis()
	j.Caption = j.title
	if j.Subject != "" {
		j.Caption += " · " + j.Subject
	}
	return nil
}

// findCorrections keeps those that the run applied to the meters that were read. It does not go by their period,
// since a correction also changes what gaps at other times are filled with.
func (j *job) findCorrections() {
	for _, id := range j.Households {
		for _, c := range j.audit.Status.Applied[id] {
			if j.used[id].meters&metersOf(c.IsAbout) != 0 {
				j.Corrections = append(j.Corrections, c)
			}
		}
	}
}

func (r *Result) describeSteps() string {
	texts := make([]string, len(r.Steps))
	for i, step := range r.Steps {
		texts[i] = data.FormatDuration(step)
	}
	return strings.Join(texts, " and ")
}

func (r *Result) describeBasis() string {
	imputed := data.Percent(r.Imputed) + " imputed"
	if r.ImputedLeftOut {
		imputed += " and not counted"
	}
	parts := []string{r.Units, r.describeSteps() + " steps", data.Count(r.Homes, "home"), imputed, r.Method.Describe()}
	if r.Run == "" {
		parts = append(parts, "run unknown")
	} else {
		parts = append(parts, "run "+r.Run)
	}
	parts = append(parts, data.Count(len(r.Corrections), "correction"))
	if len(r.Findings) > 0 {
		parts = append(parts, data.Count(len(r.Findings), "open fault"))
	}
	if r.OutOfDate {
		parts = append(parts, "outputs out of date")
	}
	return strings.Join(append(parts, r.Clock), " · ")
}

// Extent names the period and every home that counts, in one line.
func (r *Result) Extent() string {
	extent := r.From + " to " + r.To
	switch len(r.Households) {
	case 0:
		return extent
	case 1:
		return extent + " · household " + data.List(r.Households)
	}
	return extent + " · households " + listRuns(r.Households)
}

// listRuns shortens ascending ids, as in "1-4, 7, 8".
func listRuns(ids []int64) string {
	const shortestRun = 3 // two ids are no shorter as a run
	var parts []string
	for len(ids) > 0 {
		length := 1
		for length < len(ids) && ids[length] == ids[length-1]+1 {
			length++
		}
		if length >= shortestRun {
			parts = append(parts, fmt.Sprintf("%d-%d", ids[0], ids[length-1]))
		} else {
			parts = append(parts, data.List(ids[:length]))
		}
		ids = ids[length:]
	}
	return data.List(parts)
}

// CorrectionLines has the corrections as the decisions file would, without the user's notes.
func (r *Result) CorrectionLines() []string {
	lines := make([]string, len(r.Corrections))
	for i, c := range r.Corrections {
		lines[i] = c.String()
		if c.IsRepair {
			lines[i] += " (a repair)"
		}
	}
	return lines
}
