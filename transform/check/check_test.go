package check_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/check"
)

var null = data.Null()

// run applies managers to a variable a with a row a second, and to b, which is always 2.
func run(t *testing.T, managers string, values ...float64) (*check.Table, error) {
	var loaded []check.Manager
	_, err := component.Load([]byte(managers), "", &loaded)
	storetest.Must(t, err)
	a := &check.Variable{Name: "a", Values: values,
		Attributes: map[string]component.List[float64]{"fail_range": {1, 3}}}
	b := &check.Variable{Name: "b"}
	table := &check.Table{Variables: []*check.Variable{a, b}}
	for row := range values {
		table.Stamps = append(table.Stamps, data.Stamp(row)*1e9)
		table.Rows = append(table.Rows, int32(row))
		b.Values = append(b.Values, 2)
	}
	return table, table.Run(loaded, table.Time(), a, b)
}

func TestCheckers(t *testing.T) {
	for _, c := range []struct {
		checker string
		values  []float64
		want    string
	}{
		{"CheckMissing", []float64{0, null}, "[0 1]"},
		{"CheckMonotonic", []float64{1, 3, 2, 3, null, 4}, "[0 0 1 1 0 0]"},
		{"CheckMonotonic", []float64{4, 3, 5, 2}, "[0 0 1 0]"},
		{"CheckMonotonic, params: {require_increasing: true, allow_equal: true}", []float64{4, 4, 3, 2}, "[0 0 1 1]"},
		{"CheckFailRange", []float64{0, 1, 3, 4, null}, "[1 0 0 1 0]"},
		{"CheckFailRangeMin", []float64{0, 4}, "[1 0]"},
		{"CheckFailRangeMax, params: {allow_equal: false}", []float64{0, 3}, "[0 1]"},
		{"CheckValidMin", []float64{-1}, "[]"}, // it has no such attribute
		{"CheckValidMin, params: {bound: 0}", []float64{-1, 0}, "[1 0]"},
		{"CheckWarnMax, params: {bound: 0}", []float64{1, 0}, "[1 0]"},
		{"CheckValidDelta, params: {bound: 0.1}", []float64{0.7, 0.8, 0.5, null, 9}, "[0 0 1 0 0]"},
		{"CheckValidStd, params: {bound: 1.5}", []float64{-9, 0, 0, 0, 0, 0, 9}, "[1 0 0 0 0 0 1]"},
		{"CheckStuck, params: {rows: 3, ignore: 0}", []float64{1, 1, 2, 2, 2, 0, 0, 0}, "[0 0 0 1 1 0 0 0]"},
		{"CheckExpression, params: {fail_if: x > b * previous}", []float64{1, 2, 5, null}, "[0 0 1 0]"},
	} {
		table, err := run(t, "[{checker: {class: "+c.checker+"}, handlers: [RecordQualityResults], exclude: b}]",
			c.values...)
		if got := fmt.Sprint(table.Variables[0].Flags); got != c.want || err != nil || table.Variables[1].Flags != nil {
			t.Errorf("%s on %v gave %s, %v; want %s", c.checker, c.values, got, err, c.want)
		}
	}
}

func TestHandlers(t *testing.T) {
	for handler, want := range map[string]string{
		"RemoveFailedValues": "[NaN 1 8 NaN NaN 125 216]",
		"LinearInterp":       "[NaN 1 8 47 86 125 216]",
		// A cubic spline through points of a cubic is that cubic.
		"CubicSplineInterp":                               "[NaN 1 8 27 64 125 216]",
		"{class: LinearInterp, params: {max_gap: 1}}":     "[NaN 1 8 NaN NaN 125 216]",
		"{class: FailPipeline, params: {tolerance: 0.5}}": "[-1 1 8 -1 -1 125 216]",
		"{class: FailPipeline, params: {context: Ask.}}":  "low: a: 3 of 7 values failed; -1 at 1970-01-01 00:00;",
	} {
		table, err := run(t, "[{name: low, checker: {class: CheckValidMin, params: {bound: 0}}, handlers: ["+
			handler+"]}]", -1, 1, 8, -1, -1, 125, 216)
		if got := fmt.Sprint(table.Variables[0].Values, err); !strings.Contains(got, want) {
			t.Errorf("%s gave %s, want %s", handler, got, want)
		}
	}
}

func TestBitsCountTheRecordedTests(t *testing.T) {
	table, err := run(t, `
- {checker: CheckMissing, handlers: [RecordQualityResults]}
- {checker: CheckValidMax, handlers: [RecordQualityResults]}
- checker: CheckFailRange
  handlers:
  - RemoveFailedValues
  - {class: RecordQualityResults, params: {bit: 10, assessment: Indeterminate, meaning: odd}}
- {name: after, checker: CheckMissing, handlers: [RecordQualityResults]}`, 2, 9, null)
	const want = "[0 6 5] [{2 CheckFailRange odd indeterminate} {4 after after bad}] <nil>"
	if got := fmt.Sprint(table.Variables[0].Flags, table.Variables[0].Tests[1:], err); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestTheTimeSortsAndDropsRows(t *testing.T) {
	table, err := run(t, `
- {checker: {class: CheckExpression, params: {fail_if: a == 6}}, handlers: [RemoveFailedValues], apply_to: COORDS}
- checker: {class: CheckMonotonic, params: {require_decreasing: true}}
  handlers: [{class: SortDatasetByCoordinate, params: {ascending: false}}]
  apply_to: time`, 5, 6, 7)
	const want = "[7 5] [1] <nil>"
	if got := fmt.Sprint(table.Variables[0].Values, table.Findings[0].Dropped, err); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
