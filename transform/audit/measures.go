package audit

import (
	"fmt"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// Measure is one number of a triage.
type Measure struct {
	// Name is for filters and JSON, and Title for a narrow column.
	Name, Title, Help string
	value             func(*Triage) float64
	format            func(float64) string
}

// Value is null while nothing is assessed.
func (m Measure) Value(t *Triage) float64 {
	if t.Assessed == 0 && (m.Name != "score" || t.Score == 0) {
		return data.Null()
	}
	return m.value(t)
}

// Text gives the value with its unit.
func (m Measure) Text(t *Triage) string {
	if v := m.Value(t); !data.IsNull(v) {
		return m.format(v)
	}
	return "-"
}

func percentage(v float64) string { return data.Percent(v / 100) }
func oneDecimal(v float64) string { return fmt.Sprintf("%.1f", v) }
func whole(v float64) string      { return data.Thousands(int64(v)) }

func hours(v float64) string {
	if v == 0 {
		return "0"
	}
	return data.FormatDuration(time.Duration(v * float64(time.Hour)).Round(time.Minute))
}

// Measures lists every measure. The first is the score.
var Measures = []Measure{
	{"score", "Score", "how bad, in all", func(t *Triage) float64 { return t.Score }, oneDecimal},
	{"imputed", "Imputed", "% of rows imputed", func(t *Triage) float64 { return 100 * t.All.Share() }, percentage},
	{"coarse", "Coarser", "% of rows imputed only for coarser reporting", func(t *Triage) float64 { return 100 * float64(t.All.CoarseRows) / float64(t.All.Rows) }, percentage},
	{"imputed_energy", "By kWh", "% of electricity imputed", func(t *Triage) float64 { return 100 * t.ImputedEnergy / t.Energy }, percentage},
	{"missing", "Missing", "% of rows still missing", func(t *Triage) float64 { return 100 * float64(t.All.StillMissing) / float64(t.All.Rows) }, percentage},
	{"longest_gap", "Longest", "longest gap, in hours", func(t *Triage) float64 { return t.All.LongestGap.Hours() }, hours},
	{"resets", "Resets", "times that a meter fell", func(t *Triage) float64 { return float64(t.All.Resets) }, whole},
	{"over_limit", "Limit", "jumps over the limit", func(t *Triage) float64 { return float64(t.All.OverLimit) }, whole},
	{"large_jumps", "Jumps", "suspiciously large gap jumps", func(t *Triage) float64 { return float64(t.All.SuspiciousJumps) }, whole},
	{"blanked", "Blanked", "stretches of readings that cannot be true", func(t *Triage) (n float64) {
		for _, stretches := range t.All.Blanked {
			n += float64(stretches)
		}
		return n
	}, whole},
	{"repeaters", "Repeat", "meters that repeat their reading between updates", func(t *Triage) float64 { return float64(t.Repeaters) }, whole},
	{"failed_checks", "Checks", "validate_ flags that are false somewhere", func(t *Triage) float64 { return float64(t.FailedChecks) }, whole},
	{"removed", "Removed", "kWh that the import or the run left out", func(t *Triage) float64 { return t.RemovedEnergy }, data.Amount},
	{"peak", "Peak kW", "a home's highest import in one step, in kW", func(t *Triage) float64 { return t.PeakImport }, oneDecimal},
}

// MethodLabel names a tally of coverage.Meter.ByMethod.
func MethodLabel(method data.Method) string {
	if method == 0 {
		return "left missing"
	}
	return method.String()
}

// LengthLabel names a class of coverage.Meter.ByLength.
func LengthLabel(class int) string {
	if class == len(coverage.GapLengths) {
		return "longer"
	}
	return "up to " + data.FormatDuration(coverage.GapLengths[class])
}
