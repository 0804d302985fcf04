package transform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/runs"
)

// Assertion is a condition on a run's metrics, as in "homes_with_values >= 90".
type Assertion struct {
	text      string
	condition expr.Condition
}

// ErrRejected marks a run whose results were not good enough to keep.
var ErrRejected = runs.ErrRejected

// parseAssertion reads one. It can name the [MetricNames].
func parseAssertion(text string) (Assertion, error) {
	scope := expr.Scope{Names: MetricNames(), Kind: func(string) store.Kind { return store.Float }}
	condition, err := expr.ParseCondition(text, scope)
	if err != nil && strings.ContainsAny(text, "<>=") {
		return Assertion{}, err
	}
	if err != nil || len(condition.Names()) == 0 {
		return Assertion{}, fmt.Errorf(
			`%q compares nothing; write a metric and a bound, as in "homes_with_values >= 90"`, text)
	}
	return Assertion{text: strings.TrimSpace(text), condition: condition}, nil
}

// MarshalText implements encoding.TextMarshaler.
func (a Assertion) MarshalText() ([]byte, error) { return []byte(a.text), nil }

// UnmarshalText is [parseAssertion].
func (a *Assertion) UnmarshalText(text []byte) (err error) {
	*a, err = parseAssertion(string(text))
	return err
}

// NeedsBacktest reports whether it names one of the [BacktestMetrics].
func (a Assertion) NeedsBacktest() bool {
	isOfBacktest := func(name string) bool { return slices.Contains(BacktestMetrics(), name) }
	return slices.ContainsFunc(a.condition.Names(), isOfBacktest)
}

func (a Assertion) check(metrics map[string]float64) runs.Check {
	valueOf := func(name string) string {
		if v, isMeasured := metrics[name]; isMeasured {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
		return ""
	}
	c := runs.Check{Name: a.text, Passed: a.condition.Matches(valueOf)}
	for _, name := range slices.Compact(a.condition.Names()) {
		if v, isMeasured := metrics[name]; isMeasured {
			c.Details = append(c.Details, name+" is "+data.Exact(v))
		} else {
			c.Details = append(c.Details, name+" could not be measured")
		}
	}
	return c
}
