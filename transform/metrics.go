package transform

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
)

// MetricNames lists what a run measures, and assertions can name. Shares and errors are percentages.
func MetricNames() []string {
	return append([]string{"homes", "homes_with_values", "imputed", "missing", "worst_imputed", "heavy_homes", "resets", "over_limit", "added_kwh", "removed_kwh"}, BacktestMetrics()...)
}

// BacktestMetrics are those that need [Options.Backtest].
func BacktestMetrics() []string {
	return []string{"backtest_step_error", "backtest_duration_error", "backtest_peak_kept", "backtest_project_peak_error"}
}

// tally sums the households' quality.
type tally struct {
	homes, withValues, heavy, resets, overLimit int
	values, imputed, missing                    int64
	worst                                       float64
	added, removed, removedAtImport             Amounts
}

func (t *tally) add(h *coverage.Household) {
	values := 0
	imputed := 0
	hasValues := false
	for m := range h.Meters {
		q := &h.Meters[m]
		if !q.Present {
			continue
		}
		// The first row's Diff is 0 by convention.
		values = values + q.Rows
		imputed = imputed + q.Imputed
		hasValues = hasValues || q.Rows-q.Missing > 1
		t.missing = t.missing + int64(q.StillMissing)
		t.resets = t.resets + q.Resets
		t.overLimit = t.overLimit + q.OverLimit
		t.added.add(data.Meter(m), q.Added)
		t.removed.add(data.Meter(m), q.Removed-q.RemovedAtImport)
		t.removedAtImport.add(data.Meter(m), q.RemovedAtImport)
	}
	share := float64(imputed) / float64(max(values, 1))
	t.homes = t.homes + 1
	t.values = t.values + int64(values)
	t.imputed = t.imputed + int64(imputed)
	t.worst = max(t.worst, share)
	if hasValues {
		t.withValues++
	}
	if share > coverage.HeavyShare {
		t.heavy++
	}
}

// metrics counts the included homes whose table is empty as homes without values.
func (t *tally) metrics(included int) map[string]float64 {
	homes := max(t.homes, included)
	percent := func(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
	metrics := map[string]float64{}
	for i, v := range []float64{
		float64(homes), percent(int64(t.withValues), int64(homes)), percent(t.imputed, t.values), percent(t.missing, t.values), 100 * t.worst,
		percent(int64(t.heavy), int64(homes)), float64(t.resets), float64(t.overLimit), t.added[data.KWh],
		t.removed[data.KWh] + t.removedAtImport[data.KWh],
	} {
		metrics[MetricNames()[i]] = data.Round10(v)
	}
	return metrics
}
