package audit

import (
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
)

// ScoreAttribute is the name of the [Attribute] that ranks homes and projects.
const ScoreAttribute = "score"

// measure is one number of a triage. Each is a column of the summary, and an [Attribute] to sort and filter on.
type measure struct {
	// name is for filters and JSON, and title for a narrow column.
	name, title, help string
	value             func(*Triage) float64
	format            func(float64) string
}

// valueOf is null while nothing is assessed, but for the score of a home that cannot be.
func (m measure) valueOf(t *Triage) float64 {
	isUnreadable := m.name == ScoreAttribute && t.Score != 0
	if t.Assessed == 0 && !isUnreadable {
		return data.Null()
	}
	return m.value(t)
}

// textOf gives the value with its unit.
func (m measure) textOf(t *Triage) string {
	if v := m.valueOf(t); !data.IsNull(v) {
		return m.format(v)
	}
	return "-"
}

var measures = []measure{{
	name: ScoreAttribute, title: "Score", help: "how bad, in all", format: oneDecimal,
	value: func(t *Triage) float64 { return t.Score },
}, {
	name: "faults", title: "Faults", help: "open findings", format: wholeNumber,
	value: func(t *Triage) float64 { return float64(t.openFindings) },
}, {
	name: "imputed", title: "Imputed", help: "% of rows imputed", format: percentage,
	value: func(t *Triage) float64 { return 100 * t.All.Share() },
}, {
	name: "coarse", title: "Coarser", help: "% of rows imputed only for coarser reporting", format: percentage,
	value: func(t *Triage) float64 { return 100 * float64(t.All.CoarseRows) / float64(t.All.Rows) },
}, {
	name: "imputed_energy", title: "By kWh", help: "% of electricity imputed", format: percentage,
	value: func(t *Triage) float64 { return 100 * t.imputedEnergy / t.energy },
}, {
	name: "missing", title: "Missing", help: "% of rows still missing", format: percentage,
	value: func(t *Triage) float64 { return 100 * float64(t.All.StillMissing) / float64(t.All.Rows) },
}, {
	name: "longest_gap", title: "Longest", help: "longest gap, in hours", format: hours,
	value: func(t *Triage) float64 { return t.All.LongestGap.Hours() },
}, {
	name: "resets", title: "Resets", help: "times that a meter fell", format: wholeNumber,
	value: func(t *Triage) float64 { return float64(t.All.Resets) },
}, {
	name: "over_limit", title: "Limit", help: "jumps over the limit", format: wholeNumber,
	value: func(t *Triage) float64 { return float64(t.All.OverLimit) },
}, {
	name: "large_jumps", title: "Jumps", help: "suspiciously large gap jumps", format: wholeNumber,
	value: func(t *Triage) float64 { return float64(t.All.SuspiciousJumps) },
}, {
	name: "blanked", title: "Blanked", help: "stretches of readings that cannot be true", format: wholeNumber,
	value: blankedStretches,
}, {
	name: "repeaters", title: "Repeat", help: "meters that repeat their reading between updates", format: wholeNumber,
	value: func(t *Triage) float64 { return float64(t.repeaters) },
}, {
	name: "failed_checks", title: "Checks", help: "validate_ flags that are false somewhere", format: wholeNumber,
	value: func(t *Triage) float64 { return float64(t.failedChecks) },
}, {
	name: "removed", title: "Removed", help: "kWh that the import or the run left out", format: data.Amount,
	value: func(t *Triage) float64 { return t.removedEnergy },
}, {
	name: "at_stake", title: "At stake", help: "kWh in open findings", format: data.Amount,
	value: func(t *Triage) float64 { return t.atStake },
}, {
	name: "peak", title: "Peak kW", help: "a home's highest import in one step, in kW", format: oneDecimal,
	value: func(t *Triage) float64 { return t.peakImport },
}}

func blankedStretches(t *Triage) float64 {
	all := 0
	for _, stretches := range t.All.Blanked {
		all += stretches
	}
	return float64(all)
}

func percentage(v float64) string  { return data.Percent(v / 100) }
func oneDecimal(v float64) string  { return fmt.Sprintf("%.1f", v) }
func wholeNumber(v float64) string { return data.Thousands(int64(v)) }

func hours(v float64) string {
	if v == 0 {
		return "0"
	}
	return data.FormatDuration(time.Duration(v * float64(time.Hour)).Round(time.Minute))
}
