package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// Triage is how far a household or a project can be trusted.
type Triage struct {
	// Household has only its Project set in a project's triage.
	data.Household
	// Quality is nil for a project, and for a household that is not assessed yet or cannot be.
	Quality *coverage.Household
	// Homes counts a project's included households, and Assessed those that its measures rest on.
	Homes, Assessed int
	// Meters is per meter, and All over all of them, so its amounts mix units.
	Meters [data.NumMeters]coverage.Meter
	All    coverage.Meter

	// These are in kWh, over the electricity meters.
	Energy, ImputedEnergy, RemovedEnergy float64
	PeakImport                           float64 // kW
	Repeaters, FailedChecks              int

	// Score ranks: the higher, the worse. Reasons says why, worst first.
	Score   float64
	Reasons []string
}

// PoorScore is the score from which a household deserves a look.
const PoorScore = 10

// Weights of the score, which is about the percentage of the data that is not to be trusted.
const (
	unreadableScore = 1000
	missingWeight   = 2 // against imputed values
	faultScore      = 3 // per reset, jump over the limit or suspicious jump
	maxFaults       = 5 // of one kind in one meter that count
	repeaterScore   = 8
	coarseScore     = 1
	checkScore      = 0.25 // per failed check
	maxChecks       = 8
	// A single meter over 40% imputed is serious however many good ones the home has.
	heavyMeterScore = 10
	// mentionedShare is the imputed share from which it is given as a reason.
	mentionedShare = 0.01
)

type finding struct {
	weight float64
	text   string
}

// TriageHousehold judges a household by its quality, or by the error that assessing it gave.
func TriageHousehold(h data.Household, quality *coverage.Household, err error) *Triage {
	t := &Triage{Household: h, Quality: quality, Homes: 1, PeakImport: data.Null()}
	if err != nil {
		t.Score = unreadableScore
		t.Reasons = []string{err.Error()}
	}
	if quality == nil {
		return t
	}
	t.Assessed = 1
	t.Meters = quality.Meters
	var findings []finding
	for _, m := range data.Meters() {
		q := &quality.Meters[m]
		if !q.Present {
			continue
		}
		t.All.Add(q)
		if m.Unit() == data.KWh {
			t.Energy = t.Energy + q.Total
			t.ImputedEnergy = t.ImputedEnergy + q.ImputedAmount
			t.RemovedEnergy += q.Removed
		}
		if power := q.Peak / quality.Grid.Step.Hours(); m.IsImport() && (data.IsNull(t.PeakImport) || power > t.PeakImport) {
			t.PeakImport = power
		}
		if q.Repeats > 0 {
			t.Repeaters++
		}
		findings = append(findings, meterFindings(m, q)...)
	}
	findings = slices.Concat(t.gapFindings(), findings, t.checkFindings())
	slices.SortStableFunc(findings, func(a, b finding) int { return cmp.Compare(b.weight, a.weight) })
	for _, f := range findings {
		t.Score += f.weight
		if f.text != "" {
			t.Reasons = append(t.Reasons, f.text)
		}
	}
	return t
}

// gapFindings looks at all meters together, since a lost connection hits them all.
func (t *Triage) gapFindings() []finding {
	if !t.All.Present {
		return []finding{{100, "no meter has any readings"}}
	}
	if stored := t.Quality.Grid.Len - t.Quality.UnstoredRows; t.Quality.UnstoredRows > 0 {
		return []finding{{100, fmt.Sprintf("the file has only %s of %s rows", data.Thousands(int64(stored)), data.Thousands(int64(t.Quality.Grid.Len)))}}
	}
	rows := float64(t.All.Rows)
	imputed := float64(t.All.Imputed-t.All.CoarseRows) / rows
	missing := float64(t.All.StillMissing) / rows
	findings := []finding{{weight: 100 * imputed}, {weight: 100 * missingWeight * missing}}
	if imputed >= mentionedShare {
		findings[0].text = fmt.Sprintf("gaps of up to %s, in %s of the rows", data.FormatDuration(t.All.LongestGap), data.Percent(imputed))
	}
	if missing > 0 {
		findings[1].text = data.Percent(missing) + " still missing"
	}
	if !t.Meters[data.Solar].Present && t.Meters[data.ExportHigh].Total+t.Meters[data.ExportLow].Total+t.Meters[data.ExportSingle].Total > 0 {
		findings = append(findings, finding{faultScore, "exports without a PV meter, so its own use is unknown"})
	}
	for _, m := range data.Meters() {
		q := &t.Meters[m]
		if share := float64(q.Imputed-q.CoarseRows) / float64(max(q.Rows, 1)); share > coverage.HeavyShare && imputed <= coverage.HeavyShare {
			findings = append(findings, finding{heavyMeterScore, fmt.Sprintf("%s: %s imputed", m.Label(), data.Percent(share))})
		}
	}
	return findings
}

func meterFindings(m data.Meter, q *coverage.Meter) (findings []finding) {
	add := func(applies bool, weight float64, text string) {
		if applies {
			findings = append(findings, finding{weight, m.Label() + ": " + text})
		}
	}
	faults := func(n int, noun, more string) {
		add(n > 0, float64(faultScore*min(n, maxFaults)), data.Count(n, noun)+more)
	}
	faults(q.Resets, "reset", "")
	if byRun := q.Removed - q.RemovedAtImport; byRun > data.Epsilon {
		faults(q.OverLimit, "jump", fmt.Sprintf(" over the limit, %s %s removed", data.Amount(byRun), m.Unit()))
	} else {
		faults(q.OverLimit, "jump", " over the limit")
	}
	faults(q.SuspiciousJumps, "suspiciously large gap jump", "")
	faults(q.Blanked[impute.Spike], "spike", " in the readings, blanked")
	faults(q.Blanked[impute.Dip], "dip", " in the readings, blanked")
	add(q.Blanked[impute.Dead] > 0, faultScore, "the meter died")
	faults(q.Blanked[impute.ErrorValue], "error value", " in the readings, blanked")
	add(q.RemovedAtImport > data.Epsilon, min(100*q.RemovedAtImport/(max(q.Total, 0)+q.RemovedAtImport), heavyMeterScore),
		fmt.Sprintf("the import left out %s %s", data.Amount(q.RemovedAtImport), m.Unit()))
	add(q.Converted > 1, coarseScore, "its readings change their unit, converted")
	switch repeats := "repeats its value between updates every " + data.FormatDuration(q.Repeats); {
	case q.Repeats > 0 && q.Spread == 0:
		add(true, repeaterScore, repeats+", which makes false peaks")
	case q.Repeats > 0:
		add(true, coarseScore, repeats+", spread")
	case 10*q.Spread > q.Total:
		add(true, coarseScore, "counts in large units, spread")
	default:
		add(2*q.CoarseRows > q.Rows, coarseScore, "reports every "+data.FormatDuration(q.Cadence))
	}
	return findings
}

func (t *Triage) checkFindings() []finding {
	var failed []string
	for _, name := range slices.Sorted(maps.Keys(t.Metadata)) {
		if value := t.Metadata[name]; strings.HasPrefix(name, data.CheckPrefix) && (value == "false" || value == "0") {
			failed = append(failed, name)
		}
	}
	rows := t.Quality.FailedChecks
	for _, name := range slices.SortedFunc(maps.Keys(rows), func(a, b string) int { return cmp.Or(cmp.Compare(rows[b], rows[a]), cmp.Compare(a, b)) }) {
		if rows[name] > 0 {
			failed = append(failed, fmt.Sprintf("%s in %s", name, data.Count(rows[name], "row")))
		}
	}
	t.FailedChecks = len(failed)
	if len(failed) == 0 {
		return nil
	}
	text := "fails " + failed[0]
	if len(failed) > 1 {
		text += " and " + data.Count(len(failed)-1, "other check")
	}
	return []finding{{checkScore * float64(min(len(failed), maxChecks)), text}}
}

// TriageProject sums up the included households among some. Its score is the mean of theirs.
func TriageProject(project int64, households []*Triage) *Triage {
	t := &Triage{Household: data.Household{Project: project}, PeakImport: data.Null()}
	poor := 0
	for _, h := range households {
		if h.Status != data.Included {
			continue
		}
		t.Homes = t.Homes + 1
		t.Assessed = t.Assessed + h.Assessed
		t.Score = t.Score + h.Score
		for m := range h.Meters {
			t.Meters[m].Add(&h.Meters[m])
		}
		t.All.Add(&h.All)
		t.Energy = t.Energy + h.Energy
		t.ImputedEnergy = t.ImputedEnergy + h.ImputedEnergy
		t.RemovedEnergy += h.RemovedEnergy
		t.Repeaters = t.Repeaters + h.Repeaters
		t.FailedChecks = t.FailedChecks + h.FailedChecks
		if data.IsNull(t.PeakImport) || h.PeakImport > t.PeakImport {
			t.PeakImport = h.PeakImport
		}
		if h.Score >= PoorScore {
			poor++
		}
	}
	t.Score /= float64(max(t.Homes, 1))
	if poor > 0 {
		t.Reasons = append(t.Reasons, fmt.Sprintf("%d of %d homes score %d or worse", poor, t.Homes, PoorScore))
	}
	for _, m := range data.Meters() {
		if share := t.Meters[m].Share(); share > coverage.HeavyShare {
			t.Reasons = append(t.Reasons, fmt.Sprintf("%s: %s imputed", m.Label(), data.Percent(share)))
		}
	}
	return t
}

// TriageProjects sums up each project among some households, worst first.
func TriageProjects(households []*Triage) []*Triage {
	members := map[int64][]*Triage{}
	for _, h := range households {
		members[h.Project] = append(members[h.Project], h)
	}
	var projects []*Triage
	for id, homes := range members {
		projects = append(projects, TriageProject(id, homes))
	}
	slices.SortFunc(projects, WorstFirst)
	return projects
}

// WorstFirst orders by score, and then by project and id.
func WorstFirst(a, b *Triage) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Project, b.Project), cmp.Compare(a.ID, b.ID))
}

// Extent returns the time that some households span, at the shortest of their steps.
func Extent(households []*Triage) (extent data.Grid) {
	var last data.Stamp
	for _, t := range households {
		if t.Quality == nil {
			continue
		}
		g := t.Quality.Grid
		if extent.Step == 0 {
			extent = g
			last = g.Last()
		}
		extent.Start = min(extent.Start, g.Start)
		extent.Step = min(extent.Step, g.Step)
		last = max(last, g.Last())
		extent.Len = extent.Row(last) + 1
	}
	return extent
}
