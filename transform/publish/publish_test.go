package publish_test

import (
	"bytes"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/pipeline"
	"github.com/etd-explorer/etd/transform/publish"
)

func TestWhatRestsOnTooFewHomesIsWithheld(t *testing.T) {
	imported := data.ImportTotal.String()
	pumps := data.HeatPumpTotal.String()
	pump := with(data.HeatPump)
	idlePump := pump
	idlePump.change = func(m data.Meter, _ int, amount float64) float64 {
		if m == data.HeatPump {
			return 0
		}
		return amount
	}
	offline := made{change: func(_ data.Meter, quarter int, amount float64) float64 {
		if quarter >= 100 && quarter < 107 {
			return data.Null()
		}
		return amount
	}}
	type column struct {
		interval data.Interval
		name     string
	}
	for name, c := range map[string]struct {
		homes  []made
		method transform.Method
		want   map[column]string
	}{
		"nothing, of homes alike": {
			homes: []made{pump, pump, pump},
			want:  map[column]string{{"15min", pumps}: "384x", {"24h", data.HeatPump.Diff()}: "4x"},
		},
		"a small project": {
			homes: []made{{}, {}, {}, {project: 2}, {project: 2}},
			want:  map[column]string{{"24h", imported}: "4x"},
		},
		"the time before the third home starts": {
			homes: []made{{}, {}, {from: 2 * quartersPerDay}},
			want:  map[column]string{{"15min", imported}: "192x", {"24h", imported}: "2x"},
		},
		"a total in which most homes are zeros": {
			homes: []made{pump, pump, idlePump, {}},
			want: map[column]string{
				{"15min", pumps}: "384.", {"15min", data.HeatPump.Diff()}: "384.", {"15min", imported}: "384x",
			},
		},
		"the meter whose total would give one booster away": {
			homes: []made{pump, pump, pump, with(data.HeatPump, data.Booster)},
			want:  map[column]string{{"15min", pumps}: "384x", {"15min", data.HeatPump.Diff()}: "384."},
		},
		"the tariff whose total would give one home's other tariff away": {
			homes: []made{{}, {}, {}, with(data.ImportHigh)},
			want:  map[column]string{{"15min", imported}: "384x", {"15min", data.ImportLow.Diff()}: "384."},
		},
		"the hour and the day whose quarters would give a newcomer away": {
			homes: []made{{}, {}, {}, {from: quartersPerDay + 3}},
			want: map[column]string{
				{"15min", imported}: "384x", {"60min", imported}: "24x 1. 71x", {"24h", imported}: "1x 1. 2x",
			},
		},
		"a fill from the two other homes": {
			homes: []made{{}, {}, offline}, method: transform.ETD,
			want: map[column]string{{"15min", imported}: "100x 8. 276x", {"24h", imported}: "1x 1. 2x"},
		},
		"not a fill from the home's own days": {
			homes: []made{{}, {}, offline}, method: transform.Analog,
			want: map[column]string{{"15min", imported}: "384x"},
		},
	} {
		options := build(t, c.homes...)
		options.Method = c.method
		folder := published(t, run(t, options), publish.Options{})
		for column, want := range c.want {
			if got := valued(t, folder, column.interval, column.name); got != want {
				t.Errorf("%s: %v is %s, want %s", name, column, got, want)
			}
		}
	}
}

func TestACopyOfAHomeDoesNotCount(t *testing.T) {
	options := build(t, made{}, made{}, made{})
	storetest.Write(t, options.Folders.HouseholdPath(3), made{}.columns(2)...)
	folder := published(t, run(t, options), publish.Options{})
	if got := valued(t, folder, "24h", data.ImportTotal.String()); got != "4." {
		t.Errorf("two homes and a copy give %s", got)
	}
}

func TestPublishedMeansAreThePipelines(t *testing.T) {
	options := build(t, made{}, made{}, made{}, made{from: quartersPerDay})
	folder := published(t, run(t, options), publish.Options{})
	for _, name := range []string{data.ImportTotal.String(), data.ReadingDate, data.HouseholdCount} {
		got := columnOf(t, folder, "project_60min", name)
		want := columnOf(t, options.Folders.Aggregate, "project_60min", name)
		for row := range want.Len() {
			if got.Text(row) != want.Text(row) {
				t.Fatalf("row %d of %s is %s, want %s", row, name, got.Text(row), want.Text(row))
			}
		}
	}
}

// Two homes run alone at first, and two more are a project of their own.
func TestTheReportDoesNotDependOnWhatIsWithheld(t *testing.T) {
	reportWith := func(factor float64) []byte {
		early := made{change: func(_ data.Meter, quarter int, amount float64) float64 {
			if quarter < quartersPerDay {
				return math.Round(1000*amount*factor) / 1000
			}
			return amount
		}}
		apart := early
		apart.project = 2
		options := build(t, early, early, made{from: quartersPerDay}, apart, apart)
		return read(t, published(t, run(t, options), publish.Options{}), "report.html")
	}
	report := reportWith(1)
	if !bytes.Equal(report, reportWith(2.5)) {
		t.Error("the report shows what too few homes did")
	}
	if !bytes.Contains(report, []byte("Project 1 · Load duration")) {
		t.Errorf("the report lacks its plots: %s", report)
	}
}

func TestTheReportHasNoRangeThatOneHomesGapMakes(t *testing.T) {
	offline := made{change: func(_ data.Meter, quarter int, amount float64) float64 {
		if quarter >= 100 && quarter < 150 {
			return data.Null()
		}
		return amount
	}}
	folder := published(t, run(t, build(t, made{}, made{}, offline)), publish.Options{})
	if report := everyByte(t, folder)["report.html"]; bytes.Contains(report, []byte("90% range")) {
		t.Error("it has one")
	}
}

// untidy has a review, decisions, limits and an environment, each with words of the user's.
func untidy(t *testing.T) transform.Options {
	options := build(t, made{}, made{}, made{}, made{}, made{project: 2}, made{project: 2})
	options.Review = filepath.Join(filepath.Dir(options.Folders.Mapped), secret+".csv")
	review := "HuisIdBSV,ProjectIdBSV,Meenemen,Notities\n5,1,1," + secret + "\n6,2,0," + secret + "\n"
	storetest.Must(t, os.WriteFile(options.Review, []byte(review), 0o666))
	decisions := fmt.Sprintf("# %[1]s\nexclude 1 # %[1]s\nscale 2 ElektriciteitNetgebruikLaag by 0.5 # %[1]s\n", secret)
	storetest.Must(t, os.WriteFile(options.Folders.DecisionsPath(), []byte(decisions), 0o666))
	options.Environment = secret
	options.Method = transform.ETD
	options.Bins = data.FloorBins
	options.Limits = data.Limits{data.ImportLow: 0.078}
	options.Intervals = []data.Interval{"15min", "24h"}
	return options
}

// everyByte has each file as it is stored, which takes in a Parquet footer, and also its pages and images decoded.
func everyByte(t *testing.T, folder string) map[string][]byte {
	images := regexp.MustCompile(`base64,([^"]+)`)
	files := map[string][]byte{}
	storetest.Must(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		content := read(t, folder, name)
		for _, image := range images.FindAllStringSubmatch(string(content), -1) {
			decoded, err := base64.StdEncoding.DecodeString(html.UnescapeString(image[1]))
			storetest.Must(t, err)
			content = append(content, decoded...)
		}
		if filepath.Ext(name) == ".parquet" {
			columns, err := store.ReadFile(filepath.Join(folder, name))
			storetest.Must(t, err)
			for _, c := range columns {
				for row := range c.Len() {
					content = append(content, c.Text(row)...)
				}
			}
		}
		files[name] = append(content, name...)
		return nil
	}))
	return files
}

func TestNothingPersonalGoesOutUnlessNamed(t *testing.T) {
	a := run(t, untidy(t))
	for _, options := range []publish.Options{
		{}, {HouseholdTables: true}, {HouseholdTables: true, Columns: []string{"woningtype"}},
	} {
		files := everyByte(t, published(t, a, options))
		for name, content := range files {
			isNamed := name == "households.csv"
			if bytes.Contains(content, []byte(secret)) != isNamed || bytes.Contains(content, []byte(os.TempDir())) {
				t.Errorf("%+v: %s has the secret or a path, or lacks what was named: %.2000s", options, name, content)
			}
		}
		if (files["household_24h.parquet"] != nil) != options.HouseholdTables {
			t.Errorf("%+v gives the files %v", options, slices.Sorted(maps.Keys(files)))
		}
	}
}

func TestPseudonymsAreFreshAndTheSameInEveryTable(t *testing.T) {
	a := run(t, build(t, made{}, made{}, made{}, made{}))
	pseudonyms := func(folder string, table data.Table) (all []string) {
		column := columnOf(t, folder, table, "pseudonym")
		for row := range column.Len() {
			all = append(all, column.Text(row))
		}
		return slices.Compact(all)
	}
	folder := published(t, a, publish.Options{HouseholdTables: true})
	first := pseudonyms(folder, "household_24h")
	if len(first) != 4 || !slices.IsSorted(first) || !slices.Equal(first, pseudonyms(folder, "household_15min")) {
		t.Errorf("the pseudonyms are %v", first)
	}
	again := pseudonyms(published(t, a, publish.Options{HouseholdTables: true}), "household_24h")
	if slices.ContainsFunc(again, func(name string) bool { return slices.Contains(first, name) }) {
		t.Errorf("%v and %v share one", first, again)
	}
}

func TestAColleagueRepeatsTheRun(t *testing.T) {
	options := untidy(t)
	folder := published(t, run(t, options), publish.Options{})

	theirs := t.TempDir()
	storetest.Must(t, os.CopyFS(theirs, os.DirFS(filepath.Join(folder, "repeat"))))
	storetest.Must(t, os.CopyFS(filepath.Join(theirs, "mapped"), os.DirFS(options.Folders.Mapped)))
	file, err := pipeline.Load(filepath.Join(theirs, "pipeline.yaml"))
	storetest.Must(t, err)
	repeated, err := file.Resolve(transform.Options{})
	storetest.Must(t, err)
	again := published(t, run(t, repeated), publish.Options{})

	for _, name := range []string{"project_15min.parquet", "project_24h.parquet", "README.md", "publication.json"} {
		if !bytes.Equal(read(t, folder, name), read(t, again, name)) {
			t.Errorf("%s is\n%.2000s\nand then\n%.2000s", name, read(t, folder, name), read(t, again, name))
		}
	}
	if got := valued(t, again, "24h", data.ImportTotal.String()); !strings.Contains(got, "x") {
		t.Errorf("the days are %s", got)
	}
}

func TestAFailedPublicationLeavesNothing(t *testing.T) {
	options := build(t, made{}, made{}, made{})
	a := run(t, options)
	parent := t.TempDir()
	folder := filepath.Join(parent, "public")
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelLate := func(p transform.Progress) {
		if p.Fraction > 0.8 {
			cancel()
		}
	}
	_, err := publish.Write(ctx, a, publish.Options{Folder: folder, MinHomes: minHomes, OnProgress: cancelLate})
	if left, _ := os.ReadDir(parent); !errors.Is(err, context.Canceled) || len(left) > 0 {
		t.Errorf("%v leaves %v", err, left)
	}

	storetest.Must(t, os.WriteFile(filepath.Join(parent, "mine.txt"), nil, 0o666))
	refuses := func(options publish.Options, why string) {
		t.Helper()
		if _, err := publish.Write(t.Context(), a, options); err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("%+v gives %v, want %q", options, err, why)
		}
	}
	refuses(publish.Options{Folder: parent}, "is there already")
	refuses(publish.Options{Folder: filepath.Join(options.Folders.Mapped, "public")}, "belongs to the dataset")
	refuses(publish.Options{Folder: folder, MinHomes: 1}, "at least 2 homes")
	refuses(publish.Options{Folder: folder, Columns: []string{data.HouseType}}, "only with the household tables")
	storetest.Write(t, options.Folders.HouseholdPath(3), made{}.columns(9)...)
	refuses(publish.Options{Folder: folder}, "household 3 changed")
}
