package audit

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

// reason is something wrong with a home. It adds its weight to the score, and its text, if any, to those shown.
type reason struct {
	weight float64
	text   string
}

// inspections are all that look for reasons in a home that has been assessed. A new one is added here.
// Reasons of equal weight are told in this order.
var inspections = []func(*Triage) []reason{inspectFindings, inspectHome, inspectMeters, inspectChecks}

// A weight of 1 is about as bad as 1% of the rows imputed.
const (
	unreadableScore = 1000 // above any home that can be read
	uselessScore    = 100  // as if every row were imputed
	missingWeight   = 2    // a missing row is worse than an imputed one, since it voids the sums that it is in
	faultScore      = 3    // per reset, jump over the limit or suspicious jump
	maxFaults       = 5    // of one kind in one meter that count, so that one meter cannot outweigh all else
	repeaterScore   = 8    // for false peaks, which are nearly enough to make a home poor
	coarseScore     = 1    // for what the run has put right, and is only worth knowing
	checkScore      = 0.25 // per failed check, since a supplier's checks fail often and overlap
	maxChecks       = 8
	// A single meter over 40% imputed makes a home poor, however many good ones it has.
	heavyMeterScore = PoorScore
)

// The shares from which something is worth a mention.
const (
	mentionedImputed = 0.01 // of the rows
	mentionedSpread  = 0.1  // of a meter's total, that came in large units
	mentionedCoarse  = 0.5  // of a meter's rows, that lie between coarser readings
)

// reasonsOf returns the worst first.
func reasonsOf(t *Triage) []reason {
	var reasons []reason
	for _, inspect := range inspections {
		reasons = append(reasons, inspect(t)...)
	}
	slices.SortStableFunc(reasons, func(a, b reason) int { return cmp.Compare(b.weight, a.weight) })
	return reasons
}

// inspectFindings weighs those that the other inspections cannot see, since they look like data.
// An open one makes a home poor.
func inspectFindings(t *Triage) (reasons []reason) {
	for _, f := range t.Findings {
		text := f.Title()
		switch f.State {
		case transform.Open:
			reasons = append(reasons, reason{weight: PoorScore + (uselessScore-PoorScore)*f.Share, text: text})
		case transform.Repaired:
			reasons = append(reasons, reason{weight: faultScore, text: text + ", repaired"})
		}
	}
	return reasons
}

// inspectHome looks at all meters together, since a lost connection hits them all.
func inspectHome(t *Triage) []reason {
	if !t.All.Present {
		return []reason{{weight: uselessScore, text: "no meter has any readings"}}
	}
	if t.Quality.UnstoredRows > 0 {
		all := int64(t.Quality.Grid.Len)
		stored := all - int64(t.Quality.UnstoredRows)
		text := fmt.Sprintf("the file has only %s of %s rows", data.Thousands(stored), data.Thousands(all))
		return []reason{{weight: uselessScore, text: text}}
	}

	imputed := shareInGaps(&t.All)
	gaps := reason{weight: 100 * imputed}
	if imputed >= mentionedImputed {
		longest := data.FormatDuration(t.All.LongestGap)
		gaps.text = fmt.Sprintf("gaps of up to %s, in %s of the rows", longest, data.Percent(imputed))
	}
	reasons := []reason{gaps}
	if missing := float64(t.All.StillMissing) / float64(t.All.Rows); missing > 0 {
		text := data.Percent(missing) + " still missing"
		reasons = append(reasons, reason{weight: 100 * missingWeight * missing, text: text})
	}
	if exports(t) && !t.Meters[data.Solar].Present {
		const text = "exports without a PV meter, so its own use is unknown"
		reasons = append(reasons, reason{weight: faultScore, text: text})
	}
	for _, m := range data.Meters() {
		share := shareInGaps(&t.Meters[m])
		if share > coverage.HeavyShare && imputed <= coverage.HeavyShare {
			reasons = append(reasons, reason{weight: heavyMeterScore, text: describeImputed(m, share)})
		}
	}
	return reasons
}

// shareInGaps is the share of the rows that is imputed for another reason than coarser reporting.
func shareInGaps(q *coverage.Meter) float64 {
	return float64(q.Imputed-q.CoarseRows) / float64(max(q.Rows, 1))
}

func exports(t *Triage) bool {
	total := 0.0
	for _, m := range derive.Meters(data.ExportTotal) {
		total += t.Meters[m].Total
	}
	return total > 0
}

func describeImputed(m data.Meter, share float64) string {
	return fmt.Sprintf("%s: %s imputed", m.Label(), data.Percent(share))
}

func inspectMeters(t *Triage) []reason {
	var reasons []reason
	for _, m := range data.Meters() {
		q := &t.Meters[m]
		if !q.Present {
			continue
		}
		for _, f := range append(meterFaults(q, m.Unit()), meterHabits(q)...) {
			f.text = m.Label() + ": " + f.text
			reasons = append(reasons, f)
		}
	}
	return reasons
}

// meterFaults finds readings that cannot be true.
func meterFaults(q *coverage.Meter, unit string) []reason {
	var reasons []reason
	faults := func(n int, noun, more string) {
		if n > 0 {
			weight := float64(faultScore * min(n, maxFaults))
			reasons = append(reasons, reason{weight: weight, text: data.Count(n, noun) + more})
		}
	}
	overLimit := " over the limit"
	if byRun := q.Removed - q.RemovedAtImport; byRun > data.Epsilon {
		overLimit += fmt.Sprintf(", %s %s removed", data.Amount(byRun), unit)
	}
	const blanked = " in the readings, blanked"

	faults(q.Resets, "reset", "")
	faults(q.OverLimit, "jump", overLimit)
	faults(q.SuspiciousJumps, "suspiciously large gap jump", "")
	faults(q.Blanked[impute.Spike], "spike", blanked)
	faults(q.Blanked[impute.Dip], "dip", blanked)
	if q.Blanked[impute.Dead] > 0 {
		reasons = append(reasons, reason{weight: faultScore, text: "the meter died"})
	}
	faults(q.Blanked[impute.ErrorValue], "error value", blanked)
	if q.RemovedAtImport > data.Epsilon {
		percent := 100 * q.RemovedAtImport / (max(q.Total, 0) + q.RemovedAtImport)
		text := fmt.Sprintf("the import left out %s %s", data.Amount(q.RemovedAtImport), unit)
		reasons = append(reasons, reason{weight: min(percent, heavyMeterScore), text: text})
	}
	return reasons
}

// meterHabits finds readings that are true, but come in another form than the table's.
func meterHabits(q *coverage.Meter) []reason {
	var reasons []reason
	add := func(weight float64, text string) { reasons = append(reasons, reason{weight: weight, text: text}) }
	if q.Converted > 1 { // one row is only a counter that passed its highest value
		add(coarseScore, "its readings change their unit, converted")
	}
	repeats := "repeats its value between updates every " + data.FormatDuration(q.Repeats)
	switch {
	case q.Repeats > 0 && q.Spread == 0:
		add(repeaterScore, repeats+", which makes false peaks")
	case q.Repeats > 0:
		add(coarseScore, repeats+", spread")
	case q.Spread > mentionedSpread*q.Total:
		add(coarseScore, "counts in large units, spread")
	case float64(q.CoarseRows) > mentionedCoarse*float64(q.Rows):
		add(coarseScore, "reports every "+data.FormatDuration(q.Cadence))
	}
	return reasons
}

func inspectChecks(t *Triage) []reason {
	failed := failedChecks(t)
	if len(failed) == 0 {
		return nil
	}
	text := "fails " + failed[0]
	if len(failed) > 1 {
		text += " and " + data.Count(len(failed)-1, "other check")
	}
	return []reason{{weight: checkScore * float64(min(len(failed), maxChecks)), text: text}}
}

// failedChecks lists the validate_ flags that are false: those of the index, and then those in the most rows.
func failedChecks(t *Triage) []string {
	var failed []string
	for name, value := range t.Metadata {
		if strings.HasPrefix(name, data.CheckPrefix) && (value == "false" || value == "0") {
			failed = append(failed, name)
		}
	}
	slices.Sort(failed)

	rows := t.Quality.FailedChecks
	mostRowsFirst := func(a, b string) int { return cmp.Or(cmp.Compare(rows[b], rows[a]), cmp.Compare(a, b)) }
	for _, name := range slices.SortedFunc(maps.Keys(rows), mostRowsFirst) {
		if rows[name] > 0 {
			failed = append(failed, fmt.Sprintf("%s in %s", name, data.Count(rows[name], "row")))
		}
	}
	return failed
}
