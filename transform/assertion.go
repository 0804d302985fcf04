package transform

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/runs"
)

// Assertion is a condition on a run's metrics, as in "homes_with_values >= 90".
type Assertion struct {
	text   string
	filter query.Filter
}

// ErrRejected marks a run whose results were not good enough to keep.
var ErrRejected = runs.ErrRejected

// ParseAssertion reads one. It may join comparisons with &&, || and not.
func ParseAssertion(text string) (Assertion, error) {
	filter, err := query.ParseFilter(text, MetricNames())
	if err != nil {
		return Assertion{}, err
	}
	if names := filter.Names(); len(names) == 0 || slices.Contains(names, "") {
		return Assertion{}, fmt.Errorf(`%q compares nothing; write a metric and a bound, as in "homes_with_values >= 90"`, text)
	}
	noValues := func(string) []string { return nil }
	isNumber := func(string) bool { return true }
	return Assertion{strings.TrimSpace(text), filter}, filter.Check(noValues, isNumber)
}

// MarshalText implements encoding.TextMarshaler.
func (a Assertion) MarshalText() ([]byte, error) { return []byte(a.text), nil }

// UnmarshalText is [ParseAssertion].
func (a *Assertion) UnmarshalText(text []byte) (err error) {
	*a, err = ParseAssertion(string(text))
	return err
}

// NeedsBacktest reports whether it names one of the [BacktestMetrics].
func (a Assertion) NeedsBacktest() bool {
	return slices.ContainsFunc(a.filter.Names(), func(name string) bool { return slices.Contains(BacktestMetrics(), name) })
}

func (a Assertion) check(metrics map[string]float64) runs.Check {
	c := runs.Check{Name: a.text, Passed: a.filter.Matches(func(name string) string {
		if v, measured := metrics[name]; measured {
			return strconv.FormatFloat(v, 'f', -1, 64)
		}
		return ""
	})}
	for _, name := range slices.Compact(a.filter.Names()) {
		if v, measured := metrics[name]; measured {
			c.Details = append(c.Details, name+" is "+data.Exact(v))
		} else {
			c.Details = append(c.Details, name+" could not be measured")
		}
	}
	return c
}
