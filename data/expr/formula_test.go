package expr_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
)

// eval gives a formula's values for three rows, in which x and a-b are -2, 0 and null.
func eval(text string) (string, error) {
	f, err := expr.ParseFormula(text)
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

func TestFormulaValues(t *testing.T) {
	for text, want := range map[string]string{
		"1 + x * 3 / 2":         "[-2 1 NaN]",
		"7 / 2":                 "[3.5 3.5 3.5]",
		"1 / x":                 "[-0.5 NaN NaN]",
		"x % 360":               "[358 0 NaN]",
		"x ^ 0":                 "[1 1 NaN]",
		"-x ** 2":               "[-4 0 NaN]",
		"2 ** 3 ** 2":           "[512 512 512]",
		"10 - 3 - 2":            "[5 5 5]",
		"max(-x, 1)":            "[2 1 NaN]",
		"x < 0 ? 5 : 6":         "[5 6 NaN]",
		"x ?? 7":                "[-2 0 7]",
		"1 + x ?? 7":            "[-1 1 8]",
		"-3 < x < 0":            "[1 0 NaN]",
		"not (x == 0) or false": "[1 0 NaN]",
		"not x > 5":             "[0 0 NaN]",
		"x < 0 || true":         "[1 1 NaN]",
		"x = 0 AND pi > 3":      "[0 1 NaN]",
		`isnull(col("a-b"))`:    "[0 0 1]",
		`"a-b" * 2`:             "[-4 0 NaN]",
		"col(`a-b`) + 1":        "[-1 1 NaN]",

		// The manual does not show these, but pipeline files may have them.
		"1_000 + 0x10 + 010 + .5e1": "[1031 1031 1031]",
		"x ?: 9":                    "[-2 9 NaN]",
		"x + 1 | abs()":             "[1 1 NaN]",
		"if x < 0 {1} else if x > 0 {2} else {3}": "[1 3 NaN]",
		"x /* W */ / 2 // halved":                 "[-1 0 NaN]",
	} {
		if got, err := eval(text); got != want || err != nil {
			t.Errorf("%s is %s, %v; want %s", text, got, err, want)
		}
	}
}

func TestFormulaFaults(t *testing.T) {
	for text, want := range map[string]string{
		"x +":        `cannot read the formula "x +": a number, a name or a bracket is missing (at character 4)`,
		"é * (x + 1": "a ) is missing (at character 11)",
		"x 2":        "an operator is missing, or there is a bracket too many (at character 3)",
		"1 + sqr(x)": "did you mean sqrt? (at character 5)",
		"min(x)":     "takes 2 values",
		"2x":         "2x is not a number",
		"x ?? 1 + 2": "put brackets",
		"col(x)":     "col takes a name in quotes",
		`col("x`:     "not closed",
		`"a"`:        "no a",
		"y":          "no y",
		"":           "is missing",

		strings.Repeat("(", 5000):    "limit of 200",
		strings.Repeat("x+", 40_000): "limit of 64 KiB",
	} {
		if _, err := eval(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.20s gave %.200v, want %q", text, err, want)
		}
	}
}

func TestWhichFormulasAddUpOverTime(t *testing.T) {
	for text, want := range map[string]bool{
		"use - solar":         true,
		"max(use, 0) * price": true,
		"price > 0 ? use : 0": true,
		"use / solar":         false,
		"use * solar":         false,
		"use > 0":             false,
		"price + 1":           false,
	} {
		f, err := expr.ParseFormula(text)
		got := f.IsAmount(func(name string) bool { return name != "price" })
		if err != nil || got != want {
			t.Errorf("%s: got %v, %v", text, got, err)
		}
	}
}

func FuzzFormula(f *testing.F) {
	f.Add("x < 0 ? sqrt(-x) : x ** 2")
	f.Add(`if col("a-b") {1} else {x ?? 0x1f} // c`)
	f.Fuzz(func(t *testing.T, text string) {
		if got, err := eval(text); err == nil && strings.Count(got, " ") != 2 {
			t.Errorf("three rows gave %s", got)
		}
	})
}
