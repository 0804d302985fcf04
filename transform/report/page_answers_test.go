package report

import (
	"errors"
	"testing"

	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

func TestAReasonNamesNoPathAddressOrCondition(t *testing.T) {
	const vague = "a file or a service that it needs gave an error"
	dataset := &query.Dataset{Folders: store.Workspace("tenants")}
	ask := asker{audit: &audit.Audit{Dataset: dataset}, cohort: audit.Cohort{Where: "Huurder == 'X'"}}
	for text, want := range map[string]string{
		"is price_unit EUR/MWh?":                                "is price_unit EUR/MWh?",
		"there is no weather folder " + dataset.Folders.Weather: "there is no weather folder",
		"none has Huurder == 'X'\nand more":                     "none has (the condition)",
		"/srv/my prices: line 3 is no number":                   vague,
		"get https://example.org/api?token=1: 401":              vague,
		`D:\prices: line 3`:                                     vague,
		"../x/prices.csv: line 3":                               vague,
	} {
		if got := ask.reasonOf(errors.New(text)); got != want {
			t.Errorf("%q gives %q, want %q", text, got, want)
		}
	}
	notes := ask.notesOf(&analysis.Result{Notes: []string{"no dynamic bill: open /srv/my prices.csv: denied"}})
	if notes[0] != "no dynamic bill: "+vague {
		t.Errorf("the note is %q", notes[0])
	}
}
