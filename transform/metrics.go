package transform

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/coverage"
	"github.com/etd-explorer/etd/transform/internal/faults"
)

// The metrics of a backtest.
const (
	stepErrorMetric        = "backtest_step_error"
	durationErrorMetric    = "backtest_duration_error"
	peakKeptMetric         = "backtest_peak_kept"
	projectPeakErrorMetric = "backtest_project_peak_error"
)

// BacktestMetrics are those that need [Options.Backtest].
func BacktestMetrics() []string {
	return []string{stepErrorMetric, durationErrorMetric, peakKeptMetric, projectPeakErrorMetric}
}

// MetricNames lists what a run measures, and assertions can name. Shares and errors are percentages.
func MetricNames() (names []string) {
	for _, metric := range append((&tally{}).measures(0), measureFindings(nil)...) {
		names = append(names, metric.name)
	}
	return append(names, BacktestMetrics()...)
}

// tally sums the homes' quality.
type tally struct {
	homes, withValues, heavy, resets, overLimit int
	values, imputed, missing                    int64
	worst                                       float64
	added, removed, removedAtImport             Amounts
}

func (t *tally) add(home *coverage.Household) {
	var values, imputed int
	hasValues := false
	for _, m := range data.Meters() {
		meter := &home.Meters[m]
		if !meter.Present {
			continue
		}
		values += meter.Rows
		imputed += meter.Imputed
		// The first row's Diff is 0 by convention. Readings that are a day apart rise without any Diff.
		hasValues = hasValues || meter.Rows-meter.Missing > 1 || meter.Range > 0
		t.missing += int64(meter.StillMissing)
		t.resets += meter.Resets
		t.overLimit += meter.OverLimit
		t.added.add(m, meter.Added)
		t.removed.add(m, meter.Removed-meter.RemovedAtImport)
		t.removedAtImport.add(m, meter.RemovedAtImport)
	}

	share := float64(imputed) / float64(max(values, 1))
	t.homes++
	t.values += int64(values)
	t.imputed += int64(imputed)
	t.worst = max(t.worst, share)
	if hasValues {
		t.withValues++
	}
	if share > coverage.HeavyShare {
		t.heavy++
	}
}

type measure struct {
	name  string
	value float64
}

// measures counts the included homes whose table is empty as homes without values.
func (t *tally) measures(included int) []measure {
	homes := int64(max(t.homes, included))
	percent := func(part, whole int64) float64 { return 100 * float64(part) / float64(max(whole, 1)) }
	return []measure{
		{"homes", float64(homes)},
		{"homes_with_values", percent(int64(t.withValues), homes)},
		{"imputed", percent(t.imputed, t.values)},
		{"missing", percent(t.missing, t.values)},
		{"worst_imputed", 100 * t.worst},
		{"heavy_homes", percent(int64(t.heavy), homes)},
		{"resets", float64(t.resets)},
		{"over_limit", float64(t.overLimit)},
		{"added_kwh", t.added[data.KWh]},
		{"removed_kwh", t.removed[data.KWh] + t.removedAtImport[data.KWh]},
	}
}

func (t *tally) metrics(included int) map[string]float64 {
	metrics := map[string]float64{}
	for _, metric := range t.measures(included) {
		metrics[metric.name] = data.Round10(metric.value)
	}
	return metrics
}

// measureFindings counts the open ones, also by kind, and the repairs.
func measureFindings(findings []Finding) []measure {
	open := faults.InState(findings, Open)
	homes := map[int64]bool{}
	byKind := map[data.Fault]float64{}
	atStake := 0.0
	for _, f := range open {
		atStake += f.KWh
		byKind[f.Kind]++
		for _, id := range f.Homes {
			homes[id] = true
		}
	}
	measures := []measure{
		{"faults", float64(len(open))},
		{"faults_kwh", atStake},
		{"faulty_homes", float64(len(homes))},
		{"repairs", float64(len(faults.InState(findings, Repaired)))},
	}
	for _, kind := range data.Faults() {
		if kind.CanBeOpen() {
			measures = append(measures, measure{"faults_" + string(kind), byKind[kind]})
		}
	}
	return measures
}
