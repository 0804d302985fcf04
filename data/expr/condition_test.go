package expr_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/store"
)

// texts is a table with a text for each name and row.
type texts map[string][]string

var homes = texts{
	"Oppervlakte": {"90", "100", ""},
	"WoningType":  {"EGW", "MGW hoek", "egw"},
	"Bouw":        {"2-onder-1-kap", "12-34", "2023-06"},
	"imputed":     {"2.5", "41", "12"},
	"missing":     {"1", "", "12"},
	"Zon-opwek":   {"0", "3", "8"},
	"solar":       {"false", "true", ""},
}

func (t texts) scope() expr.Scope {
	return expr.Scope{
		Names:    slices.Sorted(maps.Keys(t)),
		Values:   func(name string) []string { return t[name] },
		Searches: true,
	}
}

func (t texts) Len() int                       { return 3 }
func (t texts) Constant(string) (string, bool) { return "", false }
func (t texts) Bounds(string) *store.Column    { return nil }

func (t texts) Read(name string, into *store.Column) error {
	into.Repeat(store.Empty, "", t.Len())
	for row, text := range t[name] {
		into.SetText(row, text)
	}
	return nil
}

// matching returns the numbers of the rows that match, one row at a time.
func (t texts) matching(c expr.Condition) (rows string) {
	for row := range t.Len() {
		if c.Matches(func(name string) string { return t[name][row] }) {
			rows += fmt.Sprint(row)
		}
	}
	return rows
}

// masked is matching, a column at a time.
func masked(t *testing.T, c expr.Condition, table expr.Table) (rows string) {
	t.Helper()
	mask, err := c.Mask(table, &store.Column{})
	if err != nil {
		t.Fatal(err)
	}
	for row, holds := range mask {
		if holds {
			rows += fmt.Sprint(row)
		}
	}
	return rows
}

func TestConditions(t *testing.T) {
	for text, want := range map[string]string{
		"":                                      "012",
		"oppervlakte>=100":                      "1",
		"Oppervlakte != 90":                     "1",
		"not Oppervlakte == 90":                 "1",
		"Oppervlakte == null":                   "2",
		"WoningType == EGW && imputed < 10%":    "0",
		`WoningType="mgw hoek" || imputed<=2.5`: "01",
		"WoningType ~ gw":                       "012",
		"imputed >= 0.5d":                       "12",
		"imputed > missing":                     "0",
		"solar":                                 "1",
		"not solar":                             "0",

		// Words that would be arithmetic in a formula.
		"Bouw == 12-34":       "1",
		"Zon-opwek > 1":       "12",
		"2-onder-1-kap":       "0",
		"2023-06":             "2",
		"hoek imputed > 5":    "1",
		"imputed > 1 -onder-": "0",

		"imputed + missing < 10%":            "0",
		"not imputed + missing < 10%":        "2",
		"imputed > 2 * missing":              "0",
		"imputed>2*missing":                  "0",
		"imputed == missing+1.5":             "0",
		"imputed > 40 - 30":                  "12",
		"imputed > 40 -30":                   "12",
		"imputed * 2 >= 1d":                  "12",
		"5 < imputed < 20":                   "2",
		"(imputed + missing) / 2 > 5":        "2",
		"((imputed - 1) * 2 > 5 and hoek)":   "1",
		"abs(missing - imputed) > 1 or hoek": "01",
		"max(Zon-opwek, missing) >= 8":       "2",
		`"Zon-opwek" / imputed > 0.5`:        "2",
		`2*col("Zon-opwek") == 6`:            "1",
		"missing ?? 0 < 5":                   "01",
		"(solar ? imputed : 0) > 1":          "1",
		"isnull(missing)":                    "1",
		"imputed / Zon-opwek == null":        "0",
		"not imputed / Zon-opwek == null":    "12",
		"Oppervlakte % 20 = 0":               "1",
	} {
		condition, err := expr.ParseCondition(text, homes.scope())
		if got := homes.matching(condition); err != nil || got != want {
			t.Errorf("%q: got rows %q and error %v, want %q", text, got, err, want)
		}
		if slices.Contains(condition.Names(), "") {
			continue
		}
		if got := masked(t, condition, homes); got != want {
			t.Errorf("%q: the mask has rows %q, want %q", text, got, want)
		}
	}
}

func TestConditionFaults(t *testing.T) {
	for text, want := range map[string]string{
		"Opervlakte > 3":              "did you mean Oppervlakte? (at character 1)",
		"imputed > 10,5":              "needs a number with a decimal point",
		"Oppervlakte > 100m":          "needs a number with a decimal point",
		"imputed >":                   `cannot read ">"`,
		"imputed > 1 and":             "a comparison is missing beside an and, an or or a not (at character 16)",
		"(imputed > 1":                "the brackets do not match (at character 13)",
		"imputed > 1)":                "the brackets do not match (at character 12)",
		"solar and imputed == EGW":    `imputed cannot be compared with "EGW": it holds numbers (at character 11)`,
		"imputed + mising > 3":        "did you mean missing? (at character 11)",
		"imputed > 1 + mising":        "did you mean missing? (at character 15)",
		"(imputed + 1) > mising":      "did you mean missing? (at character 17)",
		"imputed + missing":           "a calculation needs a comparison",
		"imputed + WoningType > 3":    "WoningType holds text, and arithmetic needs numbers",
		`imputed + 1 == "missing"`:    "is text, and a calculation gives a number",
		"imputed + 1 < null":          "nothing is less or more than null",
		"imputed > missing * 10%":     "is missing",
		"Oppervlakte > 2023-06":       "cannot be compared",
		"Oppervlakte + 1 > 2023-06":   "2023-06 is a date",
		"imputed > 1 and nowhere":     "no value has nowhere in it",
		strings.Repeat("(", 5000):     "limit of 200",
		strings.Repeat("a ", 40_000):  "limit of 64 KiB",
		strings.Repeat("1 + ", 5_000): "no value has + in it",
	} {
		_, err := expr.ParseCondition(text, homes.scope())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.200v, want %q", text, err, want)
		}
	}
}

// day is three stamps around midnight in a home of project 7.
type day struct{}

var midnight = data.StampOf(time.Date(2023, time.June, 1, 0, 0, 0, 0, time.UTC))

func (day) Len() int                            { return 3 }
func (day) Constant(name string) (string, bool) { return "7", name == "project" }

func (day) Bounds(string) *store.Column {
	return store.Ints(store.Time, []data.Stamp{midnight.Add(-time.Hour), midnight})
}

func (day) Read(_ string, into *store.Column) error {
	*into = *store.Ints(store.Time, []data.Stamp{midnight.Add(-time.Hour), data.NoStamp, midnight})
	return nil
}

func TestMomentsAndConstants(t *testing.T) {
	kinds := map[string]store.Kind{"project": store.Int, "time": store.Time}
	scope := expr.Scope{
		Names: []string{"project", "time"},
		Kind:  func(name string) store.Kind { return kinds[name] },
		Clock: data.Clock(time.Hour),
	}
	for text, want := range map[string]string{
		"time >= 2023-06":                  "2",
		"time != 2023-06-01":               "0",
		"time == 2023-05-31T23:00Z":        "2",
		"time > 2023-06":                   "",
		"project * 2 == 14":                "012",
		"project + 1 < 8 or time < 2023-5": "",
	} {
		condition, err := expr.ParseCondition(text, scope)
		if err != nil {
			t.Fatalf("%q: %v", text, err)
		}
		if got := masked(t, condition, day{}); got != want {
			t.Errorf("%q: got rows %q, want %q", text, got, want)
		}
		if got := condition.MayHold(day{}); got != (want != "") {
			t.Errorf("%q: MayHold is %v", text, got)
		}
	}
}

func FuzzCondition(f *testing.F) {
	f.Add(`imputed >= 1h && (WoningType == "x y" || missing != null) or hoek`)
	f.Add(`not (imputed + 1) * abs(Zon-opwek) < 10% solar`)
	f.Fuzz(func(t *testing.T, text string) {
		condition, err := expr.ParseCondition(text, homes.scope())
		if err != nil {
			return
		}
		want := homes.matching(condition)
		wrapped, err := expr.ParseCondition("( "+text+" )", homes.scope())
		if err == nil && homes.matching(wrapped) != want {
			t.Errorf("%q means something else in brackets", text)
		}
	})
}
