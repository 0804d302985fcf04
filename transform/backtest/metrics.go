package backtest

import (
	"context"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// Metrics is for transform.Options.Backtest. It scores a run's own method in the usual
// backtest, over all lengths, on the first variable that the homes have.
func Metrics(ctx context.Context, options transform.Options) (map[string]float64, error) {
	a, err := audit.Open(options)
	if err != nil {
		return nil, err
	}
	result, err := Run(ctx, a, Request{skipsRanges: true}, nil)
	if err != nil {
		return nil, err
	}
	method := ETD
	if options.Method == transform.Analog {
		method = Analog
	}
	metrics := map[string]float64{}
	for _, measure := range result.Rows(Grouping{})[0].Measures {
		name := "backtest_" + measure.Name
		value := measure.Values[method]
		if slices.Contains(transform.BacktestMetrics(), name) && !data.IsNull(value) {
			metrics[name] = data.Round10(value)
		}
	}
	return metrics, nil
}
