package formula_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/formula"
)

func eval(text string) (string, error) {
	f, err := formula.Parse(text)
	if err != nil {
		return "", err
	}
	values, err := f.Eval(3, func(name string) ([]float64, error) {
		if name != "x" && name != "a-b" {
			return nil, fmt.Errorf("no %s", name)
		}
		return []float64{-2, 0, data.Null()}, nil
	})
	return fmt.Sprint(values), err
}

func TestValues(t *testing.T) {
	for text, want := range map[string]string{
		"1 + x * 3 / 2": "[-2 1 NaN]", "1 / x": "[-0.5 NaN NaN]", "x % 360": "[358 0 NaN]", "x ^ 0": "[1 1 NaN]", "max(-x, 1)": "[2 1 NaN]",
		"x < 0 ? 5 : 6": "[5 6 NaN]", "x ?? 7": "[-2 0 7]", "not (x == 0) or false": "[1 0 NaN]", `isnull(col("a-b"))`: "[0 0 1]", "7 / 2": "[3.5 3.5 3.5]",
	} {
		if got, err := eval(text); got != want || err != nil {
			t.Errorf("%s is %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestFaults(t *testing.T) {
	for text, want := range map[string]string{
		"x +": "cannot read", "sqr(x)": "did you mean sqrt", "min(x)": "takes 2 values", `"a"`: "none of those", "y": "no y", strings.Repeat("(", 5000): "limit",
	} {
		if _, err := eval(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s gave %v, want %q", text, err, want)
		}
	}
}

func FuzzFormula(f *testing.F) {
	f.Add("x < 0 ? sqrt(-x) : x ** 2")
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := eval(text); err == nil && strings.Count(got, " ") != 2 {
			t.Errorf("three rows gave %s", got)
		}
	})
}
