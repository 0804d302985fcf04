package export_test

import (
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func ExampleResultTable() {
	oneDecimal := func(v float64) string { return fmt.Sprintf("%.1f", v) }
	table := &export.ResultTable{Title: "Imputed", Columns: []export.Column{
		{Name: "household", Heading: "Home"},
		{Name: "imputed_percent", Heading: "Share", Unit: "%", Format: oneDecimal},
	}}
	table.Add(7, 12.345)
	table.Add(1234, math.NaN())
	if err := table.Print(os.Stdout); err != nil {
		fmt.Println(err)
	}
	// Output:
	// Imputed
	// Home  Share
	// 7     12.3%
	// 1234  -
}

func everyKindOfCell() *export.ResultTable {
	table := export.NewResultTable("all", "id", "kWh", "share", "reasons", "nothing")
	table.Add(1, 2, export.Cell{Value: 0.02, Text: "<0.1%"}, []string{"flat", "late"}, nil)
	table.Add(int64(20), 1234.5678, export.Cell{Text: "-"}, []string(nil), nil)
	table.Add(nil, math.NaN(), math.Inf(1), []string{"a\x1b\tb"}, nil)
	return table
}

func TestPeopleSeeAlignedAndSafeText(t *testing.T) {
	var got strings.Builder
	storetest.Must(t, everyKindOfCell().Print(&got))
	want := "id  kWh    share  reasons  nothing\n" +
		"1   2      <0.1%  flat; late\n" +
		"20  1,235  -      \n" +
		"    -      +Inf   a? b\n"
	if got.String() != want {
		t.Errorf("got\n%s\nwant\n%s", &got, want)
	}
}

func TestHeadingsThatAreAllEmptyAreLeftOut(t *testing.T) {
	table := export.NewResultTable("", "", "")
	table.Add("impute", "up to date")
	var got strings.Builder
	storetest.Must(t, table.Print(&got))
	if got.String() != "impute  up to date\n" {
		t.Errorf("got %q", &got)
	}
}

func TestScriptsGetTheValuesInFull(t *testing.T) {
	got, err := json.Marshal(everyKindOfCell().Records())
	storetest.Must(t, err)
	want := `[{"id":1,"kWh":2,"nothing":null,"reasons":["flat","late"],"share":0.02},` +
		`{"id":20,"kWh":1234.5678,"nothing":null,"reasons":[],"share":null},` +
		`{"id":null,"kWh":null,"nothing":null,"reasons":["a\u001b\tb"],"share":null}]`
	if string(got) != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
	if export.NewResultTable("empty", "a").Records() == nil {
		t.Error("a table without rows would be null in JSON, and not a list")
	}

	var csv strings.Builder
	storetest.Must(t, everyKindOfCell().Write(t.Context(), export.Stdout, &csv))
	want = "id,kWh,share,reasons,nothing\n1,2.0,0.02,\"flat; late\",\n20,1234.5678,,,\n,,+Inf,\"a\x1b\tb\",\n"
	if csv.String() != want {
		t.Errorf("got  %q\nwant %q", &csv, want)
	}
}

func TestColumnsTakeTheKindOfTheirCells(t *testing.T) {
	path := filepath.Join(t.TempDir(), "all.parquet")
	storetest.Must(t, everyKindOfCell().Write(t.Context(), path, nil))
	file, err := store.Open(path)
	storetest.Must(t, err)
	want := "[{id integers} {kWh numbers} {share numbers} {reasons text} {nothing text}]"
	if got := fmt.Sprint(file.Rows().Fields()); got != want {
		t.Errorf("got %s", got)
	}
}
