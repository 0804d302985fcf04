package audit_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

// threeHomes have four steps of 5 minutes, in which they import 0.1, 0.2 and 0.6 kWh each.
// Home 2 lacks one reading, which makes a gap of two steps.
func threeHomes(t *testing.T) store.Folders {
	home := func(readings ...float64) []store.NamedColumn {
		meter := storetest.Floats(data.ImportLow.String(), readings...)
		return []store.NamedColumn{storetest.Minutes(0, 5, 10, 15, 20), meter}
	}
	return storetest.Project(t,
		home(1, 1.1, 1.2, 1.3, 1.4),
		home(1, 1.2, data.Null(), 1.6, 1.8),
		home(1, 1.6, 2.2, 2.8, 3.4))
}

func afterARun(t *testing.T, folders store.Folders) *audit.Audit {
	t.Helper()
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders, Method: transform.ETD})
	storetest.Must(t, err)
	return open(t, folders)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func column(table *export.ResultTable, name string) string {
	var values []any
	for _, record := range table.Records() {
		values = append(values, record[name])
	}
	return fmt.Sprint(values)
}

func TestCohort(t *testing.T) {
	for want, cohort := range map[string]audit.Cohort{
		"":                                   {},
		"a || b":                             {Where: "a || b"},
		"ProjectIdBSV == 1 && (a || b)":      {Projects: []int64{1}, Where: "a || b"},
		"(HuisIdBSV == 1 || HuisIdBSV == 2)": {Households: []int64{1, 2}, Where: " "},
	} {
		if got := cohort.Condition(); got != want {
			t.Errorf("%+v gives %q, want %q", cohort, got, want)
		}
	}
	a := open(t, threeHomes(t))
	storetest.Must(t, audit.Cohort{Projects: []int64{1}, Households: []int64{3}}.Check(a))
	wantError(t, audit.Cohort{Projects: []int64{1, 7}}.Check(a), "there is no project 7")
	wantError(t, audit.Cohort{Households: []int64{1, 7}}.Check(a), "there is no household 7")
}

func TestSummary(t *testing.T) {
	a := open(t, threeHomes(t))
	summary, err := a.Summary(t.Context(), audit.Cohort{})
	storetest.Must(t, err)
	if got := column(summary.Homes, "household"); got != "[2 1 3]" {
		t.Errorf("the homes are %s, and only 2 has a gap", got)
	}
	content, err := json.Marshal(summary)
	storetest.Must(t, err)
	for _, want := range []string{`"settings":[{"method":"etd"}]`, `"reasons":[]`, `"source":"preview"`} {
		if !strings.Contains(string(content), want) {
			t.Errorf("there is no %s in %s", want, content)
		}
	}

	summary, err = a.Summary(t.Context(), audit.Cohort{Where: "peak > 2 && imputed == 0"})
	storetest.Must(t, err)
	if got := column(summary.Homes, "household"); got != "[3]" {
		t.Errorf("the homes over 2 kW without gaps are %s", got)
	}
	_, err = a.Summary(t.Context(), audit.Cohort{Where: "peak > 99"})
	wantError(t, err, "no home that matches")
	_, err = a.Summary(t.Context(), audit.Cohort{Where: "peek > 1"})
	wantError(t, err, "peak")
}

func TestASummaryOfNamedHomesSumsThemAll(t *testing.T) {
	summary, err := open(t, threeHomes(t)).Summary(t.Context(), audit.Cohort{Households: []int64{1, 3}})
	storetest.Must(t, err)
	at := slices.IndexFunc(summary.Tables, func(table *export.ResultTable) bool { return table.Name == "meters" })
	if total := summary.Tables[at].Records()[0]["total"].(float64); !near(total, 0.4+2.4) {
		t.Errorf("homes 1 and 3 import %v kWh", total)
	}
}

func TestAnUnreadableHomeIsWorstAndSortsLastWithoutAValue(t *testing.T) {
	folders := threeHomes(t)
	storetest.Must(t, os.WriteFile(folders.HouseholdPath(1), []byte("damaged"), 0o666))
	a := open(t, folders)
	summary, err := a.Summary(t.Context(), audit.Cohort{})
	storetest.Must(t, err)
	wantError(t, summary.Unreadable, "household 1: ")

	var homes []*audit.Triage
	for _, h := range a.Households {
		homes = append(homes, a.Triage(t.Context(), h))
	}
	order := func(name string, ascending bool) string {
		a.Attributes(false).Sort(homes, name, ascending)
		return fmt.Sprint(homes[0].ID, homes[1].ID, homes[2].ID)
	}
	got := []string{order(audit.ScoreAttribute, false), order("peak", false), order("peak", true)}
	if want := []string{"1 2 3", "3 2 1", "2 3 1"}; !slices.Equal(got, want) {
		t.Errorf("the orders are %q, want %q", got, want)
	}
}

func TestEffect(t *testing.T) {
	a := open(t, threeHomes(t))
	before, after, err := a.Effect(t.Context(), a.Households[2])
	storetest.Must(t, err)
	got := []float64{before.Peak, before.Totals[data.ImportTotal], after.Peak, after.Totals[data.ImportTotal]}
	if want := []float64{3.6, 1.2, 1.8, 0.6}; !slices.EqualFunc(got, want, near) || after.Homes != 2 {
		t.Errorf("with and without home 3: %v, want %v", got, want)
	}
}

func TestAGapFromEverySide(t *testing.T) {
	folders := threeHomes(t)
	previewed := open(t, folders)
	for _, a := range []*audit.Audit{previewed, afterARun(t, folders)} {
		gaps, err := a.Gaps(t.Context(), []int64{1, 2, 3}, data.ImportLow)
		storetest.Must(t, err)
		if len(gaps) != 1 || gaps[0].Household != 2 || gaps[0].Label != "scaled fill" || gaps[0].IsFault {
			t.Errorf("the gaps are %+v", gaps)
		}

		byMethod, byLength := a.Triage(t.Context(), a.Households[1]).Tallies(data.ImportLow)
		if got := fmt.Sprint(byMethod, byLength); got != "[{scaled fill 1 2}] [{up to 15min 1 2}]" {
			t.Errorf("the tallies are %s", got)
		}

		var coverages []*audit.Coverage
		for _, h := range a.Households {
			covered, err := a.CoverageOf(t.Context(), h.ID, data.ImportLow)
			storetest.Must(t, err)
			coverages = append(coverages, covered)
		}
		days := audit.ImputedPerDay(coverages, data.WallClock{})
		if !slices.EqualFunc(days.Values, []float64{2.0 / 12}, near) {
			t.Errorf("2 of 12 steps are imputed, which gives %v", days.Values)
		}

		view, err := a.View(t.Context(), data.Calculated, 2)
		storetest.Must(t, err)
		methods, err := view.Column(t.Context(), data.ImportLow.Columns().ImputeType)
		storetest.Must(t, err)
		if !methods.IsNull(1) || methods.Text(2) != "scaled fill" {
			t.Errorf("the methods are %q and %q", methods.Text(1), methods.Text(2))
		}
		explanation, err := view.Explain(t.Context(), data.ImportLow.Diff(), 2)
		storetest.Must(t, err)
		if explanation.Facts[0].Value != "0.2 kWh" || !strings.Contains(explanation.Rule, "the project's average") {
			t.Errorf("%+v", explanation)
		}
	}
}

func TestAnInterpolatedGapIsNotSaidToBeBorrowed(t *testing.T) {
	// Of every five readings, the second and the fourth are lost.
	var minutes []int
	var readings []float64
	for row := range 1001 {
		minutes = append(minutes, 5*row)
		readings = append(readings, float64(row*row)/10_000)
		if row%5 == 1 || row%5 == 3 {
			readings[row] = data.Null()
		}
	}
	home := []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportLow.String(), readings...)}
	a, err := audit.Open(transform.Options{Folders: storetest.Project(t, home), Method: transform.Analog})
	storetest.Must(t, err)
	view, err := a.View(t.Context(), data.Imputed, 1)
	storetest.Must(t, err)
	explanation, err := view.Explain(t.Context(), data.ImportLow.Diff(), 501)
	storetest.Must(t, err)
	if !strings.Contains(explanation.Rule, "joins the levels on either side") {
		t.Errorf("%+v", explanation)
	}
}

func TestExport(t *testing.T) {
	a := afterARun(t, threeHomes(t))
	var out strings.Builder
	job := audit.ExportJob{
		Query:  query.Query{Table: data.Imputed, Columns: []string{data.ImportLow.Diff()}, Where: "HuisIdBSV == 2"},
		Path:   export.Stdout,
		Stdout: &out,
	}
	rows, columns, notes, err := audit.Export(t.Context(), a.Dataset, a.Options, job)
	storetest.Must(t, err)
	if rows != 5 || columns != 4 || !strings.Contains(notes[0], "method etd") {
		t.Errorf("%d rows of %d columns; %q", rows, columns, notes)
	}

	out.Reset()
	other, err := transform.Options{Folders: a.Folders, Method: transform.Analog}.Resolve()
	storetest.Must(t, err)
	_, _, _, err = audit.Export(t.Context(), a.Dataset, other, job)
	wantError(t, err, "method analog is asked for")
	job.MayReplace = func(_, _ []string) error { return errors.New("the file is taken") }
	_, _, _, err = audit.Export(t.Context(), a.Dataset, a.Options, job)
	wantError(t, err, "the file is taken")
	if out.Len() > 0 {
		t.Errorf("a refused export wrote %q", &out)
	}
}

func TestVerify(t *testing.T) {
	options := transform.Options{Folders: threeHomes(t)}
	_, _, _, err := audit.Verify(t.Context(), options)
	wantError(t, err, "no outputs to verify")

	afterARun(t, options.Folders)
	files, homes, problems, err := audit.Verify(t.Context(), options)
	if err != nil || files == 0 || homes != 3 || len(problems) > 0 {
		t.Errorf("%d files and %d homes have the problems %v; %v", files, homes, problems, err)
	}
}
