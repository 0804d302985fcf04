package main

import (
	"bytes"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// writeForeign writes a table that does not name etd as its writer.
func writeForeign(t *testing.T, path string, columns ...store.NamedColumn) {
	t.Helper()
	storetest.Write(t, path, columns...)
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	storetest.Must(t, os.WriteFile(path, bytes.ReplaceAll(content, []byte("etd version"), []byte("any version")), 0o666))
}

// gasBatch has four steps from a minute on, each with the same amount.
func gasBatch(firstMinute, step int, amount float64) []store.NamedColumn {
	var minutes []int
	var readings []float64
	for row := range 5 {
		minutes = append(minutes, firstMinute+row*step)
		readings = append(readings, 100+float64(row)*amount)
	}
	return []store.NamedColumn{
		storetest.Minutes(minutes...), storetest.Floats("Gasgebruik", readings...),
		storetest.Floats("GasgebruikDiff", 0, amount, amount, amount, amount),
	}
}

func shardPath(root string, batch int) string {
	return filepath.Join(root, "HuisIdBSV=1", fmt.Sprint("HuisBatchIdBSV=", batch), "part.parquet")
}

const mappedShards = "mapped/sharded"

// twoBatches makes a workspace in which home 1 used 0.5 in batch 1, and a day later 0.25 in batch 7.
func twoBatches(t *testing.T, projects, included []float64) {
	t.Helper()
	t.Chdir(t.TempDir())
	writeForeign(t, "mapped/index.parquet",
		storetest.Floats(data.HouseholdID, 1, 1), storetest.Floats("HuisBatchIdBSV", 1, 7),
		storetest.Floats(data.ProjectID, projects...), storetest.Floats(data.Include, included...))
	writeForeign(t, shardPath(mappedShards, 1), gasBatch(0, 5, 0.125)...)
	writeForeign(t, shardPath(mappedShards, 7), gasBatch(1440, 5, 0.0625)...)
}

// wantGas compares the sums of a table, given as "project/household=sum".
func wantGas(t *testing.T, want string, table data.Table, flags ...string) {
	t.Helper()
	args := []string{"export", "--table", string(table), "--columns", "GasgebruikDiff", "--out", "-"}
	stdout, _ := etd(t, 0, append(args, flags...)...)
	var order []string
	sums := map[string]float64{}
	for _, line := range strings.Split(strings.TrimSpace(stdout), "\n")[1:] {
		cells := strings.Split(strings.TrimSpace(line), ",")
		unit := cells[0] + "/" + cells[1]
		if _, seen := sums[unit]; !seen {
			order = append(order, unit)
		}
		amount, _ := strconv.ParseFloat(cells[3], 64)
		sums[unit] += amount
	}
	for i, unit := range order {
		order[i] = fmt.Sprint(unit, "=", sums[unit])
	}
	if got := strings.Join(order, " "); got != want {
		t.Errorf("%s has %s, want %s", table, got, want)
	}
}

func TestAnIndexWithARowPerBatch(t *testing.T) {
	const heading = "HuisIdBSV,HuisBatchIdBSV,ProjectIdBSV,Meenemen\n"
	both := []float64{1, 1}
	apart := []float64{1, 2}
	for name, c := range map[string]struct {
		projects, included      []float64
		review, decisions, want string
	}{
		"one project":                  {both, both, "", "", "1/1=0.75"},
		"two projects":                 {apart, both, "", "", "1/1=0.5 2/1000007=0.25"},
		"the first is left out":        {apart, []float64{0, 1}, "", "", "2/1=0.25"},
		"the last is not reviewed":     {both, []float64{1, math.NaN()}, "", "", "1/1=0.5"},
		"a review leaves one out":      {both, both, heading + "1,7,,False\n", "", "1/1=0.5"},
		"a review brings one back":     {both, []float64{1, 0}, heading + "1,7,,True\n", "", "1/1=0.75"},
		"a review joins them":          {apart, both, heading + "1,,3,\n", "", "3/1=0.75"},
		"a review includes the home":   {both, []float64{1, 0}, heading + "1,,,1\n", "", "1/1=0.5"},
		"a decision includes the home": {both, []float64{1, 0}, "", "include 1\n", "1/1=0.5"},
		"a decision on one part":       {apart, both, "", "exclude 1000007\n", "1/1=0.5"},
		"a decision on each part":      {apart, both, "", "exclude 1\ninclude 1000007\n", "2/1000007=0.25"},
	} {
		t.Run(name, func(t *testing.T) {
			twoBatches(t, c.projects, c.included)
			args := []string{"run"}
			if c.review != "" {
				writeFile(t, "review.csv", c.review)
				args = append(args, "--review", "review.csv")
			}
			writeFile(t, "decisions.txt", c.decisions)
			etd(t, 0, args...)
			wantGas(t, c.want, data.Default)
			says(t, 0, "verify")
		})
	}
}

func TestBatchesAreNeverLostOrJoinedSilently(t *testing.T) {
	both := []float64{1, 1}
	t.Run("the home is left out in all its projects", func(t *testing.T) {
		twoBatches(t, []float64{1, 2}, both)
		wantGas(t, "1/1=0.5 2/1000007=0.25", "mapped")
		writeFile(t, "decisions.txt", "exclude 1\n")
		_, stderr := etd(t, 1, "run")
		wantText(t, stderr, "no household is included (2 left out")
	})
	t.Run("a shard that the index lacks", func(t *testing.T) {
		twoBatches(t, both, []float64{1, 0})
		writeForeign(t, shardPath(mappedShards, 9), gasBatch(3000, 5, 0.125)...)
		wantGas(t, "1/1=0.5", "mapped")
		stdout, stderr := etd(t, 0, "status")
		wantText(t, stdout+stderr, "does not list it: batch 9 of household 1", "not reviewed: batch 7 of household 1")
	})
	t.Run("a batch without its shard", func(t *testing.T) {
		twoBatches(t, both, both)
		storetest.Must(t, os.Remove(shardPath(mappedShards, 7)))
		_, stderr := etd(t, 1, "run")
		wantText(t, stderr, "HuisBatchIdBSV=7", "is missing")
	})
	t.Run("other steps", func(t *testing.T) {
		twoBatches(t, both, both)
		writeForeign(t, shardPath(mappedShards, 7), gasBatch(1440, 15, 0.125)...)
		_, stderr := etd(t, 1, "run")
		wantText(t, stderr, "HuisBatchIdBSV=7: its rows are 15", "another ProjectIdBSV")
	})
	t.Run("one table for batches that differ", func(t *testing.T) {
		twoBatches(t, both, []float64{1, 0})
		storetest.Must(t, os.RemoveAll(mappedShards))
		writeForeign(t, "mapped/household_1_table.parquet", gasBatch(0, 5, 0.125)...)
		_, stderr := etd(t, 1, "run")
		wantText(t, stderr, "does not tell them apart")
	})
}

func TestShardsWinOverALeftOverTable(t *testing.T) {
	twoBatches(t, []float64{1, 1}, []float64{1, 1})
	writeForeign(t, "mapped/household_1_table.parquet", gasBatch(0, 5, 0.03125)...)
	says(t, 0, "run")
	wantGas(t, "1/1=0.75", data.Default)
}

func TestATableThatEtdExtendedWinsOverItsShards(t *testing.T) {
	const table = "mapped/household_1_table.parquet"
	t.Chdir(t.TempDir())
	writeForeign(t, "mapped/index.parquet",
		storetest.Floats(data.HouseholdID, 1), storetest.Floats(data.ProjectID, 1), storetest.Floats(data.Include, 1))
	writeForeign(t, shardPath(mappedShards, 1),
		storetest.Minutes(0, 5), storetest.Floats("Gasgebruik", 100, 100.125), storetest.Floats("GasgebruikDiff", 0, 0.125))
	date := func(path string, year int) {
		moment := time.Date(year, time.May, 1, 0, 0, 0, 0, time.UTC)
		storetest.Must(t, os.Chtimes(path, moment, moment))
	}
	date(shardPath(mappedShards, 1), 2025)
	for _, c := range []struct {
		amount float64
		year   int
		want   string
	}{{0.0625, 2026, "1/1=0.25"}, {0.125, 2024, "1/1=0.5"}, {0.0625, 2024, "1/1=0.125"}} {
		storetest.Write(t, table, gasBatch(0, 5, c.amount)...)
		date(table, c.year)
		wantGas(t, c.want, "mapped")
	}
}

func TestShardedOutputsAreReadUntilEtdRuns(t *testing.T) {
	twoBatches(t, []float64{1, 2}, []float64{1, 1})
	for _, table := range []data.Table{data.Imputed, "household_5min"} {
		root := filepath.Join("aggregate", "sharded", string(table))
		writeForeign(t, shardPath(root, 1), gasBatch(0, 5, 1)...)
		writeForeign(t, shardPath(root, 7), gasBatch(1440, 5, 2)...)
	}
	writeForeign(t, filepath.Join("aggregate", data.Imputed.File()), gasBatch(0, 5, 9)...)
	wantGas(t, "1/1=4 2/1000007=8", data.Imputed)

	before := storetest.Checksums(t, filepath.Join("aggregate", "sharded"), "*")
	says(t, 0, "run --intervals 60min")
	wantGas(t, "1/1=0.5 2/1000007=0.25", data.Imputed)
	_, stderr := etd(t, 1, "export", "--table", "household_5min", "--out", "-")
	wantText(t, stderr, "has no household_5min")
	after := storetest.Checksums(t, filepath.Join("aggregate", "sharded"), "*")
	if len(after) != 4 || !maps.Equal(before, after) {
		t.Error("the run changed the shards")
	}
}

func TestAReviewAsCSV(t *testing.T) {
	for name, text := range map[string]string{
		"pandas": ",HuisIdBSV,HuisBatchIdBSV,ProjectIdBSV,Meenemen\n0,1,1.0,4.0,<NA>\n1,1,7.0,,False\n",
		"R":      "\"HuisIdBSV\",\"HuisBatchIdBSV\",\"ProjectIdBSV\",\"Meenemen\"\n1,1,4,NA\n1,7,NA,FALSE\n",
		"Dutch Excel": "\ufeffsep=;\r\nBeoordeling;;;\r\nhuisidbsv;huisbatchidbsv ;projectidbsv;meenemen\r\n" +
			"1;1;4,0;WAAR\r\n;;;\r\n1;7;;ONWAAR\r\n",
		"tabs": "HuisIdBSV\tHuisBatchIdBSV\tProjectIdBSV\tMeenemen\r1\t1\t4\tja\r1\t7\t\tnee",
	} {
		t.Run(name, func(t *testing.T) {
			twoBatches(t, []float64{1, 1}, []float64{1, 1})
			writeFile(t, "review.CSV", text)
			wantGas(t, "4/1=0.5", "mapped", "--review", "review.CSV")
		})
	}
	twoBatches(t, []float64{1, 1}, []float64{1, 1})
	writeFile(t, "review.csv", "HuisIdBSV;Meenemen\n1.000;nee\n")
	_, stderr := etd(t, 1, "run", "--review", "review.csv")
	wantText(t, stderr, "row 2: column HuisIdBSV", "two ways")
}

// nestedHome makes a workspace whose only table has a variant, a struct and a map beside its readings.
func nestedHome(t *testing.T) {
	t.Helper()
	folders := storetest.Project(t, gasBatch(0, 5, 1))
	content, err := os.ReadFile(storetest.TestData("engines", "unusual", "nested.parquet"))
	storetest.Must(t, err)
	storetest.Must(t, os.WriteFile(folders.HouseholdPath(1), content, 0o666))
	t.Chdir(filepath.Dir(folders.Mapped))
}

func TestANestedColumnDoesNotStopARun(t *testing.T) {
	nestedHome(t)
	stdout := says(t, 0, "run")
	wantText(t, stdout, "the outputs go without a column", "column map")
	wantGas(t, "1/1=0.5", data.Default)
}

func TestLeavingOutABatchMakesTheOutputsOutOfDate(t *testing.T) {
	twoBatches(t, []float64{1, 1}, []float64{1, 1})
	writeFile(t, "review.csv", "HuisIdBSV,HuisBatchIdBSV,Meenemen\n1,7,ja\n")
	says(t, 0, "run --review review.csv")
	writeFile(t, "review.csv", "HuisIdBSV,HuisBatchIdBSV,Meenemen\n1,7,nee\n")
	says(t, 0, "run --review review.csv")
	wantGas(t, "1/1=0.5", data.Default)
}
