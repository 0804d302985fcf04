package transform_test

import (
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

var (
	null      = math.NaN()
	minutes   = storetest.Minutes
	floats    = storetest.Floats
	solar     = data.Solar.String()
	solarDiff = data.Solar.Diff()
)

func table(columns ...store.NamedColumn) []store.NamedColumn { return columns }

func cleanTable() []store.NamedColumn {
	return table(minutes(0, 5, 10, 15, 20), floats(solar, 1, 2, null, 3, 3), floats(solarDiff, 0, 0.9, null, null, 0))
}

func TestUntidyTablesGiveTheSameResult(t *testing.T) {
	clean := storetest.Project(t, cleanTable())
	mustRun(t, transform.Options{Folders: clean})
	wholeReadings := store.NamedColumn{Name: solar, Column: store.Ints(store.Int, []int64{1, 2, store.NullInt, 3, 3})}
	unstamped := minutes(0, 5, 0, 15, 20)
	unstamped.Stamps()[2] = data.NoStamp
	for name, untidy := range map[string][]store.NamedColumn{
		"newest first": table(minutes(20, 15, 10, 5, 0), floats(solar, 3, 3, null, 2, 1),
			floats(solarDiff, 0, null, null, 0.9, 0)),
		"a row twice": table(minutes(0, 5, 5, 15, 20, 10), floats(solar, 1, 2, 2, 3, 3, null),
			floats(solarDiff, 0, 0.9, 0.9, null, 0, null)),
		"an empty row":    table(unstamped, floats(solar, 1, 2, null, 3, 3), floats(solarDiff, 0, 0.9, null, null, 0)),
		"a bridging Diff": table(minutes(0, 5, 15, 20), floats(solar, 1, 2, 3, 3), floats(solarDiff, 0, 0.9, 1, 0)),
		"other spellings": table(store.NamedColumn{Name: "readingdate", Column: minutes(0, 5, 10, 15, 20).Column},
			floats("ZonopwekTotaal", 1, 2, null, 3, 3), floats("ZONOPWEKTOTAALDIFF", 0, 0.9, null, null, 0)),
		"integer readings": table(minutes(0, 5, 10, 15, 20), wholeReadings,
			floats(solarDiff, 0, 0.9, null, null, 0), storetest.Texts(data.Gas.String(), "", "", "", "", "")),
		"ids of its own": append(cleanTable(), floats(data.HouseholdID, 9, 9, 9, 9, 9)),
	} {
		t.Run(name, func(t *testing.T) {
			folders := storetest.Project(t, untidy)
			mustRun(t, transform.Options{Folders: folders})
			storetest.CompareFolders(t, clean.Aggregate, folders.Aggregate)
		})
	}

	t.Run("shards", func(t *testing.T) {
		folders := storetest.Project(t, cleanTable())
		storetest.Must(t, os.Remove(folders.HouseholdPath(1)))
		shard := func(batch string) string {
			return filepath.Join(folders.Mapped, "sharded", "HuisIdBSV=1", "HuisBatchIdBSV="+batch, "part-0.parquet")
		}
		storetest.Write(t, shard("9"), minutes(0, 5), floats("ZonopwekTotaal", 1, 2), floats("ZonopwekTotaalDiff", 0, 0.9))
		storetest.Write(
			t,
			shard("10"),
			minutes(15, 20),
			floats("ZonopwekTotaal", 3, 3),
			floats("ZonopwekTotaalDiff", null, 0),
		)
		mustRun(t, transform.Options{Folders: folders})
		storetest.CompareFolders(t, clean.Aggregate, folders.Aggregate)
	})
}

func TestUnknownColumnsPassThrough(t *testing.T) {
	onOff := store.NamedColumn{Name: "Stand", Column: store.Ints(store.Bool, []int64{1, 0})}
	folders := storetest.Project(t,
		table(minutes(0, 5), storetest.Texts("Mode", "eco", ""), floats("Stand", null, null), floats("index", 0, 1)),
		table(minutes(0, 5), floats("Mode", 2, 2.5), onOff, floats("Extra", 7, 8)),
		table(minutes(5)),
	)
	mustRun(t, transform.Options{Folders: folders})
	cells := readOutput(t, folders, data.Calculated).Cells
	const want = "[eco <nil> 2 2.5 <nil>] [<nil> <nil> true false <nil>] [<nil> <nil> 7 8 <nil>] []"
	if got := fmt.Sprint(cells["Mode"], cells["Stand"], cells["Extra"], cells["index"]); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestProjectTablesHaveOnlyStampsThatAHomeHas(t *testing.T) {
	gas := floats(data.Gas.String(), 1, 1.5)
	folders := storetest.Project(
		t,
		table(minutes(0, 5), gas),
		table(minutes(20, 25), gas),
		table(minutes(25, 30), gas),
		table(minutes(), floats(solar)),
	)
	report := mustRun(t, transform.Options{Folders: folders})
	if report.Households != 3 || !strings.Contains(fmt.Sprint(report.Notes), "household 4: left out") {
		t.Errorf("used %d households, with notes %v", report.Households, report.Notes)
	}
	homes := readOutput(t, folders, data.Interval("5min").Projects()).Cells["n"]
	averages := readOutput(t, folders, data.Averages).Cells[data.Gas.Columns().Average]
	const want = "[1 1 1] [0 0.5 0 0.25 0.5]"
	if got := fmt.Sprint(homes, averages); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAllBadTablesAreReportedAtOnce(t *testing.T) {
	bad := []struct {
		table []store.NamedColumn
		want  string
	}{
		{
			table(minutes(0, 5), storetest.Texts(solar, "1,5", "2")),
			"column Zon-opwekTotaal: it holds text where numbers are needed",
		},
		{
			table(storetest.Texts(data.ReadingDate, "2023-06-01")),
			"column ReadingDate: it holds text where timestamps are needed",
		},
		{table(floats(solar, 1)), "there is no column ReadingDate"},
		{
			table(minutes(0, 5, 5), floats("CO2", 400, 410, 420)),
			`column CO2: conflicting rows for stamp 2023-06-01 00:05: row 2 has "410" and row 3 has "420"`,
		},
		{table(minutes(0, 5, 10, 13)), "stamp 2023-06-01 00:13 is off the grid"},
		{
			table(minutes(0, 15, 30)),
			"its rows from 2023-06-01 00:00 on are 15min apart, but those of household 1 in project 1 are 5min apart",
		},
		{table(minutes(-28_000_000, 0, 5, 10)), "the stamps run from 1970-03-06"},
		{
			table(minutes(0, 5), floats(solar, 1, math.Inf(1))),
			"column Zon-opwekTotaal: the value at 2023-06-01 00:05 is infinite",
		},
		{cleanTable(), "the index lists this household but its table is missing"},
		{cleanTable(), "not a complete Parquet file"},
		{cleanTable(), "column ReadingDate: the file is damaged"},
	}
	tables := [][]store.NamedColumn{cleanTable()}
	for range bad {
		tables = append(tables, cleanTable())
	}
	folders := storetest.Project(t, tables...)
	mustRun(t, transform.Options{Folders: folders})
	before := storetest.Checksums(t, folders.Aggregate, "*")

	var wants []string
	for i, b := range bad {
		id := int64(i + 2)
		storetest.Write(t, folders.HouseholdPath(id), b.table...)
		wants = append(wants, fmt.Sprintf("household %d: %s: %s", id, folders.HouseholdPath(id), b.want))
	}
	content, err := os.ReadFile(folders.HouseholdPath(1))
	storetest.Must(t, err)
	storetest.Must(t, os.Remove(folders.HouseholdPath(10)))
	storetest.Must(t, os.WriteFile(folders.HouseholdPath(11), content[:len(content)/2], 0o666))
	content[40] ^= 1 // in the first page
	storetest.Must(t, os.WriteFile(folders.HouseholdPath(12), content, 0o666))

	_, err = transform.Run(t.Context(), transform.Options{Folders: folders})
	wantError(t, err, wants...)
	if strings.Count(fmt.Sprint(err), "\n") != len(bad)-1 {
		t.Errorf("want one line per table, got:\n%v", err)
	}
	if !maps.Equal(before, storetest.Checksums(t, folders.Aggregate, "*")) {
		t.Error("the earlier outputs changed")
	}
}

func TestTheStrayHomeIsBlamed(t *testing.T) {
	folders := storetest.Project(t, table(minutes(-28_000_000)), cleanTable(), cleanTable())
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	wantError(t, err, "household 1: ", "over the limit of 20 years")
	if strings.Contains(fmt.Sprint(err), "\n") {
		t.Errorf("more homes are blamed: %v", err)
	}
}

func TestFaultsFoundLateAreAlsoReportedTogether(t *testing.T) {
	conflict := table(minutes(0, 5, 5), storetest.Texts("Mode", "a", "b", "c"))
	folders := storetest.Project(t, conflict, cleanTable(), conflict)
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	wantError(t, err, "household 1: ", "household 3: ")
}

func TestBadFolders(t *testing.T) {
	withIndex := func(columns ...store.NamedColumn) transform.Options {
		folders := storetest.Project(t, cleanTable())
		storetest.Write(t, folders.IndexPath(), append(columns, floats(data.HouseholdID, 1))...)
		return transform.Options{Folders: folders}
	}
	unreviewed := withIndex(floats(data.ProjectID, 1), floats(data.Include, null))
	sound := storetest.Project(t, table(minutes(0, 60, 120)))
	for want, options := range map[string]transform.Options{
		"index.parquet: ": {Folders: store.Workspace(t.TempDir())},
		"no household is included (0 left out, 1 not reviewed)": unreviewed,
		"there is no column Meenemen":                           withIndex(floats(data.ProjectID, 1)),
		"household 1 included without a ProjectIdBSV":           withIndex(floats(data.Include, 1)),
		"must be outside the mapped folder": {
			Folders: store.Folders{Mapped: sound.Mapped, Aggregate: filepath.Join(sound.Mapped, "out")},
		},
		"stage impute reads the files of the stage before it": {
			Folders: store.Workspace(t.TempDir()),
			Stages:  []transform.Stage{transform.Impute},
		},
		"has no household_imputed.parquet; run stage impute": {
			Folders: sound,
			Stages:  []transform.Stage{transform.Combine, transform.Calculate},
		},
		"must be a number above 0": {Folders: sound, Limits: data.Limits{data.Gas: 0}},
	} {
		_, err := transform.Run(t.Context(), options)
		wantError(t, err, want)
	}
}
