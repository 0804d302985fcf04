package report_test

import (
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/report"
)

// oneHome has been run, and has no weather and no heat meter.
func oneHome(t *testing.T) *audit.Audit {
	meter := storetest.Floats(data.ImportLow.String(), 1, 1.1, 1.3, data.Null(), 1.5, 1.6)
	folders := storetest.Project(t, []store.NamedColumn{storetest.Minutes(0, 5, 10, 15, 20, 25), meter})
	options := transform.Options{Folders: folders, Method: transform.ETD}
	_, err := transform.Run(t.Context(), options)
	storetest.Must(t, err)
	a, err := audit.Open(options)
	storetest.Must(t, err)
	return a
}

func TestThePageSaysWhatItLacksAndNamesNoFolder(t *testing.T) {
	a := oneHome(t)
	content, err := report.HTML(t.Context(), a, audit.Cohort{Projects: []int64{1}})
	storetest.Must(t, err)
	page := string(content)
	for _, want := range []string{"report: project 1", "1 home included", "peak 2.4 kW", "COP", "Could not be made"} {
		if !strings.Contains(page, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	if strings.Contains(page, `<img alt="Yearly statement`) {
		t.Error("a statement without a number has a plot")
	}
	if strings.Contains(page, filepath.Dir(a.Folders.Mapped)) {
		t.Error("the page names the dataset's folder")
	}
}

func TestThereIsNoPageOfAnotherMethodsOutputs(t *testing.T) {
	a, err := audit.Open(transform.Options{Folders: oneHome(t).Folders, Method: transform.Analog})
	storetest.Must(t, err)
	if _, err := report.HTML(t.Context(), a, audit.Cohort{}); !errors.Is(err, analysis.ErrOtherSettings) {
		t.Errorf("got %v", err)
	}
}

func TestTheExtensionChoosesTheFormat(t *testing.T) {
	result, err := analysis.Run(t.Context(), oneHome(t), analysis.Request{Name: "peaks"}, nil)
	storetest.Must(t, err)
	for name, start := range map[string]string{"a.svg": "<?xml", "a.PNG": "\x89PNG", "a.csv": "rank,time,mean"} {
		path := filepath.Join(t.TempDir(), name)
		storetest.Must(t, report.CheckPath(path))
		storetest.Must(t, report.Write(t.Context(), path, nil, result, result.Tables[0]))
		content, err := os.ReadFile(path)
		storetest.Must(t, err)
		if !strings.HasPrefix(string(content), start) {
			t.Errorf("%s starts with %.20q", name, content)
		}
	}
	if report.CheckPath("a.gif") == nil {
		t.Error("a.gif is accepted")
	}
}

func TestThePageNamesItsRunFaultsAndExclusionsButNoNotes(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	size := synth.Size{Households: 4, Projects: 1, Days: 40, Seed: 1, WithBroken: true}
	storetest.Must(t, synth.Write(t.Context(), folders, size))
	storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte("exclude 2 # SECRET <b>tenant\n"), 0o666))
	_, err := transform.Run(t.Context(), transform.Options{Folders: folders})
	storetest.Must(t, err)
	storetest.Must(t, os.RemoveAll(folders.Weather))
	a, err := audit.Open(transform.Options{Folders: folders})
	storetest.Must(t, err)
	content, err := report.HTML(t.Context(), a, audit.Cohort{Where: "HuisIdLeverancier != 'SECRET'"})
	storetest.Must(t, err)

	words := regexp.MustCompile(`(?s)<style>.*</style>|<[^>]*>`).ReplaceAllString(string(content), " ")
	words = strings.Join(strings.Fields(words), " ")
	for _, want := range []string{
		"11 homes included and 1 left out", "Day by day", "swapped tariffs", "as delivered", "chosen by a condition",
		"Run 1 of", "method analog", "fingerprints: decisions", "2 1 left out a decision", "swap 9 directions repair",
	} {
		if !strings.Contains(words, want) {
			t.Errorf("the page lacks %q", want)
		}
	}
	passedOver := []string{"week-profile", "extremes", "simultaneity", "coincidence", "balance"}
	// Each is there with its answer, or with the reason why it has none.
	for _, about := range analysis.All() {
		if !slices.Contains(passedOver, about.Name) && !strings.Contains(words, about.Title) {
			t.Errorf("the page says nothing of %s", about.Name)
		}
	}
	for _, private := range []string{"SECRET", filepath.Dir(folders.Mapped)} {
		if strings.Contains(string(content), private) {
			t.Errorf("the page has %q", private)
		}
	}
}
