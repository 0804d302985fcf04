package query_test

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func ExampleDataset_Select() {
	opened, err := query.Open(store.Folders{Aggregate: "../../testdata/reference/expected"}, "")
	if err != nil {
		fmt.Println(err)
		return
	}
	household, err := opened.Select("household_24h", 3)
	if err != nil {
		fmt.Println(err)
		return
	}
	solar, err := household.Series("ZonopwekBruto")
	fmt.Println(len(solar), "days, every", household.Grid.Step, err)
	// Output: 4 days, every 24h0m0s <nil>
}

func TestLocate(t *testing.T) {
	t.Chdir(t.TempDir())
	paths := []string{"work/mapped/index.parquet", "delivery/index.parquet", "theirs/household_60min.parquet"}
	for _, path := range paths {
		storetest.Must(t, os.MkdirAll(filepath.Dir(path), 0o777))
		storetest.Must(t, os.WriteFile(path, nil, 0o666))
	}
	for dir, want := range map[string]string{
		"work": "{work/mapped work/aggregate}", "work/mapped": "{work/mapped work/aggregate}",
		"delivery": "{delivery delivery-aggregate}", "theirs": "{theirs/mapped theirs}", "new": "{new/mapped new/aggregate}",
	} {
		folders := query.Locate(dir)
		if got := filepath.ToSlash(fmt.Sprintf("{%s %s}", folders.Mapped, folders.Aggregate)); got != want {
			t.Errorf("%s: got %s, want %s", dir, got, want)
		}
	}
}
