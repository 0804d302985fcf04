package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func ExampleDataset_Select() {
	dataset, err := query.Open(store.Folders{Aggregate: "../../testdata/reference/expected"}, "")
	if err != nil {
		fmt.Println(err)
		return
	}
	household, err := dataset.Select("household_24h", 3)
	if err != nil {
		fmt.Println(err)
		return
	}
	solar, err := household.Series("ZonopwekBruto")
	fmt.Println(len(solar), "days, every", household.Grid.Step, err)
	// Output: 4 days, every 24h0m0s <nil>
}

func TestFilter(t *testing.T) {
	names := []string{"Oppervlakte", "WoningType", "imputed"}
	rows := [][]string{{"90", "EGW", "2.5"}, {"100", "MGW hoek", "41"}, {"", "egw", "12"}}
	for text, want := range map[string]string{
		"":                                      "012",
		"oppervlakte>=100":                      "1",
		"Oppervlakte != 90":                     "1",
		"WoningType == EGW && imputed < 10%":    "0",
		`WoningType="mgw hoek" || imputed<=2.5`: "01",
		"hoek imputed > 5":                      "1",
		"WoningType ~ gw":                       "012",
		"Opervlakte > 3":                        "did you mean Oppervlakte?",
		"imputed > 10,5":                        "needs a number with a decimal point",
		"imputed >= 0.5d":                       "12",
		"imputed >":                             `cannot read ">"`,
	} {
		got := ""
		filter, err := query.ParseFilter(text, names)
		for i, row := range rows {
			if filter.Matches(func(name string) string {
				return map[string]string{names[0]: row[0], names[1]: row[1], names[2]: row[2]}[name]
			}) {
				got += fmt.Sprint(i)
			}
		}
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && got != want {
			t.Errorf("%q: got rows %s and error %v, want %s", text, got, err, want)
		}
	}
}

func TestCacheDropsTheLeastRecentlyUsed(t *testing.T) {
	cache := query.NewCache(25_000)
	loads := ""
	for _, key := range "abacab" {
		_, _ = query.Cached(cache, key, func() (bool, int, error) {
			loads += string(key)
			return true, 10_000, nil
		})
	}
	if loads != "abcb" {
		t.Errorf("loaded %s, want abcb", loads)
	}
}

func TestLocate(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"work/mapped/index.parquet", "delivery/index.parquet", "theirs/household_60min.parquet"} {
		storetest.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		storetest.Must(t, os.WriteFile(path, nil, 0o666))
	}
	for dir, want := range map[string]string{
		"work": "{work/mapped work/aggregate}", "work/mapped": "{work/mapped work/aggregate}",
		"delivery": "{delivery delivery-aggregate}", "theirs": "{theirs/mapped theirs}", "new": "{new/mapped new/aggregate}",
	} {
		if got := filepath.ToSlash(fmt.Sprintf("{%s %s}", query.Locate(dir).Mapped, query.Locate(dir).Aggregate)); got != want {
			t.Errorf("%s: got %s, want %s", dir, got, want)
		}
	}
}

func FuzzFilter(f *testing.F) {
	f.Add(`a >= 1h && (b == "x y" || c != null) or word`)
	f.Fuzz(func(t *testing.T, text string) {
		filter, err := query.ParseFilter(text, []string{"a", "b", "c"})
		if err != nil {
			return
		}
		// Brackets around all of it change nothing.
		value := func(name string) string { return map[string]string{"a": "2", "b": "x y"}[name] }
		if wrapped, err := query.ParseFilter("("+strings.TrimSpace(text)+")", []string{"a", "b", "c"}); err == nil && wrapped.Matches(value) != filter.Matches(value) {
			t.Errorf("%q means something else in brackets", text)
		}
	})
}
