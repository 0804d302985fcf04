package pipeline_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/pipeline"
)

func load(t testing.TB, content string) (*pipeline.File, error) {
	path := filepath.Join(t.TempDir(), pipeline.FileName)
	storetest.Must(t, os.WriteFile(path, []byte(content), 0o666))
	return pipeline.Load(path)
}

func mustLoad(t *testing.T, content string) *pipeline.File {
	t.Helper()
	f, err := load(t, content)
	storetest.Must(t, err)
	return f
}

func readFile(t testing.TB, path string) string {
	content, err := os.ReadFile(path)
	storetest.Must(t, err)
	return string(content)
}

func TestFaultsHaveALineAndASuggestion(t *testing.T) {
	const anImport = "imports:\n- name: a\n  time: {column: t}\n  variables: [{name: Gasgebruik}]\n"
	for _, c := range []struct{ content, want string }{
		{
			"clock: UTC\ntimezon: UTC",
			`pipeline.yaml: line 2: unknown key: nothing is called "timezon"; did you mean timezone?`,
		},
		{"run:\n  metod: etd\n  workers: many", `line 3: workers: "many" is not a whole number`},
		{"limits:\n  Gasgebruik: 1,5", "line 2: Gasgebruik: \"1,5\" is not a number with a decimal point"},
		{"limits: {Gasgebruik: -1}", "must be a number above 0"},
		{"limits: {Gaz: 1}", `"Gaz" is not a meter`},
		{"clock: UTC\nClock: UTC+1", "line 2: clock is also on line 1"},
		{"clock: Europe/Amsterdam", "line 1: clock:"},
		{"review: ${NOT_SET_ANYWHERE}", "line 1: review: the environment variable NOT_SET_ANYWHERE is not set"},
		{"assertions: [most homes are fine]", "compares nothing"},
		{"assertions:\n- imputd < 5", "line 2: assertions: nothing is called \"imputd\"; did you mean imputed?"},
		{"run:\n\tmethod: etd", "not with tabs"},
		{"environments: {../up: {}}", "cannot name an environment"},
		{"environments: {a: {mapped: other}}", "unknown key"},
		{
			anImport + "  reader: CSVRedaer",
			"line 5: reader: unknown reader class: nothing is called \"CSVRedaer\"; did you mean CSVReader?",
		},
		{anImport + anImport[len("imports:\n"):], "two imports are called a"},
		{strings.Replace(anImport, "Gasgebruik", "Gasgebriuk", 1), "did you mean Gasgebruik?"},
		{
			"a: &a [x,x,x,x,x,x,x,x]\nb: &b [*a,*a,*a,*a,*a,*a,*a,*a]\nc: &c [*b,*b,*b,*b,*b,*b,*b,*b]\nd: &d [*c,*d,*c]",
			"nests over",
		},
		{"run: {meters: Gasgebruik, columns: Gasgebruik}", "meters and columns are the same key"},
	} {
		if _, err := load(t, c.content); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%q gave %v, want %q", c.content, err, c.want)
		}
	}
}

func describe(t *testing.T, f *pipeline.File, environment string) string {
	o, err := f.Options(environment)
	storetest.Must(t, err)
	text := fmt.Sprint(
		o.Folders.Mapped,
		" ",
		o.Folders.Aggregate,
		" ",
		o.Method,
		o.Limits,
		o.Intervals,
		len(o.Assertions),
		o.Backtest != nil,
	)
	return filepath.ToSlash(strings.ReplaceAll(text, filepath.Dir(f.Path), "."))
}

func TestEnvironmentsLayOver(t *testing.T) {
	f := mustLoad(t, `
folders: {mapped: in}
run: {intervals: 60min, backtest: true}
limits: {Gasgebruik: 1, Zon-opwekTotaal: 2}
assertions: homes > 1
environments:
  bare:
  trial:
    aggregate: out/trial
    run: {method: analog, backtest: false}
    limits: {gasgebruik: 3}
    assertions: [imputed < 5]
  clash: {aggregate: aggregate}`)
	for name, want := range map[string]string{
		"":      "./in ./aggregate map[Gasgebruik:1 Zon-opwekTotaal:2] [60min] 1 true",
		"bare":  "./in ./aggregate-bare map[Gasgebruik:1 Zon-opwekTotaal:2] [60min] 1 true",
		"trial": "./in ./out/trial analogmap[Gasgebruik:3 Zon-opwekTotaal:2] [60min] 2 false",
	} {
		if got := describe(t, f, name); got != want {
			t.Errorf("%q has %s, want %s", name, got, want)
		}
	}
	_, err := f.Options("trail")
	if err == nil || !strings.Contains(fmt.Sprint(f.Check()), "clash needs an aggregate folder of its own") {
		t.Errorf("got %v and %v", err, f.Check())
	}
}

// examples returns the manual's, and the template with all its examples in use.
func examples(t testing.TB) (contents []string) {
	path, err := pipeline.Init(t.TempDir())
	storetest.Must(t, err)
	template := readFile(t, path)
	uncommented := regexp.MustCompile(`(?m)^# ([a-z_]+:|  )`).ReplaceAllString(template, "$1")
	contents = append(contents, template, uncommented)
	paths, _ := filepath.Glob(storetest.TestData("..", "docs", "examples", "*.yaml"))
	for _, path := range paths {
		contents = append(contents, readFile(t, path))
	}
	pages, _ := filepath.Glob(storetest.TestData("..", "docs", "*.md"))
	for _, path := range pages {
		for _, block := range regexp.MustCompile("(?s)```yaml\n(.*?)```").FindAllStringSubmatch(readFile(t, path), -1) {
			if filepath.Base(path) != "explorer.md" { // that has a theme
				contents = append(contents, block[1])
			}
		}
	}
	return contents
}

// plain is what a pipeline is, without how its file was written.
func plain(t *testing.T, f *pipeline.File) string {
	bare := &pipeline.File{
		Folders:      f.Folders,
		Stations:     f.Stations,
		Clock:        f.Clock,
		Timezone:     f.Timezone,
		Settings:     f.Settings,
		Imports:      f.Imports,
		Bill:         f.Bill,
		Environments: f.Environments,
		Steps:        f.Steps,
	}
	path := filepath.Join(filepath.Dir(f.Path), "plain.yaml")
	storetest.Must(t, bare.Save(path, false))
	return readFile(t, path)
}

func TestLoadSaveLoad(t *testing.T) {
	t.Setenv("OUT", "tables")
	for _, content := range examples(t) {
		first := mustLoad(t, content)
		storetest.Must(t, first.Save(first.Path, false))
		second, err := first.Reopen()
		storetest.Must(t, err)
		want := plain(t, first)
		got := plain(t, second)
		viaPlain := plain(t, mustLoad(t, want))
		if got != want || viaPlain != want {
			t.Errorf("want:\n%s\ngot:\n%s\nand:\n%s", want, got, viaPlain)
		}
		saved := readFile(t, first.Path)
		lost := func(mark string) bool { return strings.Count(saved, mark) != strings.Count(content, mark) }
		if lost("#") || lost("${") {
			t.Errorf("comments or references were lost:\n%s", saved)
		}
	}
}

func TestPathsFollowTheFile(t *testing.T) {
	t.Setenv("SITE", "north")
	f := mustLoad(t, "# ours\nfolders:\n  mapped: data/${SITE} # by site\nreview: review.xlsx\n")
	f.Run.Workers = 2
	moved := filepath.Join(filepath.Dir(f.Path), "sub", "other.yaml")
	storetest.Must(t, os.Mkdir(filepath.Dir(moved), 0o777))
	storetest.Must(t, f.Save(f.Path, false))
	const want = "# ours\nfolders:\n  mapped: data/${SITE} # by site\nreview: review.xlsx\nrun:\n  workers: 2\n"
	if got := readFile(t, f.Path); got != want {
		t.Errorf("saved:\n%s", got)
	}
	storetest.Must(t, f.Save(moved, false))
	again, err := pipeline.Load(moved)
	storetest.Must(t, err)
	mapped := filepath.Join(filepath.Dir(f.Path), "data", "north")
	if again.Folders != f.Folders || again.Review != f.Review || string(f.Folders.Mapped) != mapped {
		t.Errorf("got %v, want %v", again.Folders, f.Folders)
	}
}

func TestNoResultReplacesWhatASourceReads(t *testing.T) {
	f := mustLoad(t, `
sources: [{class: CsvSource, params: {file_path: wind.csv}}]
bill:
  vat_percent: 21
  energy_tax: 0
  tax_rebate: 0
  grid_fee: 0
  dynamic: {markup: 0, feed_in_fee: 0, standing_charge: 0}
  prices: {class: CsvSource, params: {file_path: prices.csv}}
`)
	for name, isInput := range map[string]bool{"wind.csv": true, "prices.csv": true, "other.csv": false} {
		err := pipeline.Workspace{File: f}.CheckOut(filepath.Join(filepath.Dir(f.Path), name))
		if isRefused := err != nil; isRefused != isInput {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func FuzzLoad(f *testing.F) {
	for _, content := range examples(f) {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		if file, err := load(t, content); err == nil {
			storetest.Must(t, file.Save(file.Path, false))
			_, err = file.Reopen()
			storetest.Must(t, err)
		}
	})
}
