package backtest

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// Metrics is for transform.Options.Backtest. It scores a run's own method in the usual
// backtest, over all lengths, on the first of the [Variables] that the homes have.
func Metrics(ctx context.Context, options transform.Options) (map[string]float64, error) {
	a, err := audit.Open(options)
	if err != nil {
		return nil, err
	}
	result, err := Run(ctx, a, Request{}, nil)
	if err != nil {
		return nil, err
	}
	scores, _ := result.Scores(result.Keys(Grouping{})[0])
	method := map[bool]Method{true: Analog, false: ETD}[options.Method == transform.Analog]
	metrics := map[string]float64{}
	for _, m := range Measures {
		if name, v := "backtest_"+m.Name, m.Value(scores, method); slices.Contains(transform.BacktestMetrics(), name) && !data.IsNull(v) {
			metrics[name] = data.Round10(v)
		}
	}
	return metrics, nil
}
