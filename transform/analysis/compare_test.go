package analysis_test

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
	"github.com/etd-explorer/etd/transform/analysis"
)

func using(kW float64) made { return made{to: 2, meters: meters{data.ImportLow: steady(kW)}} }

func describeGroups(t *testing.T, result *analysis.Result, fact string) string {
	var groups []string
	for _, row := range records(t, result, analysis.GroupsTable) {
		groups = append(groups, fmt.Sprintf("%v: %v homes, %.4v", row["group"], row["homes"], row[fact]))
	}
	return strings.Join(groups, "; ")
}

func TestGroupsFollowTheValuesOfAColumn(t *testing.T) {
	var homes []made
	for kW := range 8 {
		homes = append(homes, using(float64(kW+1)))
	}
	folders := build(t, homes...)
	null := data.Null()
	storetest.Write(t, folders.IndexPath(),
		storetest.Floats(data.HouseholdID, 1, 2, 3, 4, 5, 6, 7, 8),
		storetest.Floats(data.ProjectID, 1, 1, 1, 1, 1, 1, 1, 1),
		storetest.Floats(data.Include, 1, 1, 1, 1, 1, 1, 1, 1),
		storetest.Floats(data.FloorArea, 71, 79, 83, 100, 104, 123, 139, null),
		storetest.Floats("Kamers", 10, 3, 3, 3, 4, 4, 10, 10),
		storetest.Texts(data.HouseType, "MGW", "EGW", "egw ", "", "MGW", "EGW", "EGW", ""))
	a := runAndOpen(t, folders)

	for column, want := range map[string]string{
		"woningtype": "EGW: 4 homes, 4.5; MGW: 2 homes, 3; <nil>: 2 homes, 6",
		"Kamers":     "3: 3 homes, 3; 4: 2 homes, 5.5; 10: 3 homes, 5.333",
		data.FloorArea: "<80: 2 homes, 1.5; 80 to <100: 1 homes, 3; 100 to <110: 2 homes, 4.5; " +
			"110 or more: 2 homes, 6.5; <nil>: 1 homes, 8",
	} {
		result := analyse(t, a, analysis.Request{Name: "peaks", By: column})
		if got := describeGroups(t, result, "peak"); got != want {
			t.Errorf("by %s:\n got %s\nwant %s", column, got, want)
		}
		if !strings.Contains(strings.Join(result.Notes, "\n"), "the groups differ in size") {
			t.Errorf("by %s the notes are %q", column, result.Notes)
		}
		groups := strings.Count(want, ":")
		if len(result.Figures) != 1 || len(result.Figures[0].Lines) != groups || result.Homes != 8 {
			t.Errorf("by %s, %d homes are in the figures %+v", column, result.Homes, result.Figures)
		}
	}
	if byID := analyse(t, a, analysis.Request{Name: "peaks", By: data.HouseholdID}); len(byID.Figures[0].Lines) != 8 {
		t.Errorf("ids are put in classes: %s", byID.Answer)
	}
	_, err := analysis.Run(t.Context(), a, analysis.Request{Name: "peaks", By: "Kamer"}, nil)
	if err == nil || !strings.Contains(err.Error(), "did you mean Kamers") {
		t.Errorf("a slip gives %v", err)
	}
}

func TestGroupsShareAStepAndOneMayHaveNoAnswer(t *testing.T) {
	fine := made{to: 2, meters: meters{data.ImportLow: peaking(4.5, at(1, 18))}}
	hourly := made{project: 2, step: time.Hour, to: 2, meters: meters{data.ImportLow: steady(2)}}
	gas := made{project: 3, to: 2, meters: meters{data.Gas: steady(0.1)}}
	a := runAndOpen(t, build(t, fine, hourly, gas))
	result := analyse(t, a, analysis.Request{Name: "peaks", By: data.ProjectID})
	const want = "1: 1 homes, 1.5; 2: 1 homes, 2; 3: 0 homes, <nil>"
	if got := describeGroups(t, result, "peak"); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	notes := strings.Join(result.Notes, "\n")
	if !strings.Contains(notes, "all are summed to 1h") || !strings.Contains(notes, "3 has no answer") {
		t.Errorf("the notes are %s", notes)
	}
}

func TestAGroupHasTheAnswerOfItsHomesAlone(t *testing.T) {
	storetest.Long(t)
	a := demo(t, synth.Size{Households: 8, Projects: 2, Days: 40, Seed: 2})
	for _, known := range analysis.All() {
		alone, err := analysis.Run(t.Context(), a, analysis.Request{Name: known.Name, Where: "WoningType == EGW"}, nil)
		if err != nil {
			continue
		}
		grouped := analyse(t, a, analysis.Request{Name: known.Name, By: data.HouseType})
		for _, table := range alone.Tables {
			rows := slices.DeleteFunc(records(t, grouped, table.Name), func(row map[string]any) bool {
				isOther := row["group"] != "EGW"
				delete(row, "group")
				return isOther
			})
			want := fmt.Sprint(table.Records())
			if got := fmt.Sprint(rows); got != want {
				t.Errorf("%s, %s:\n got %.300s\nwant %.300s", known.Name, table.Name, got, want)
			}
		}
	}
}

func TestAnAnswerNamesItsHomesItsRunAndItsCorrections(t *testing.T) {
	withGas := made{to: 2, meters: meters{data.ImportLow: steady(1), data.Gas: steady(0.1)}}
	folders := build(t, using(1), using(2), withGas, using(4), using(5))
	runAndOpen(t, folders)
	const decisions = "scale 2 ElektriciteitNetgebruikLaag by 0.1 # ask the tenant\nscale 3 Gasgebruik by 0.1\nexclude 4\n"
	storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte(decisions), 0o666))
	result := analyse(t, runAndOpen(t, folders), analysis.Request{Name: "peaks"})

	if !strings.Contains(result.RestsOn, "run 2 · 1 correction ·") || !strings.HasSuffix(result.Extent(), "1-3, 5") {
		t.Errorf("it rests on %s, %s", result.RestsOn, result.Extent())
	}
	content, err := json.Marshal(result)
	storetest.Must(t, err)
	for _, want := range []string{`"households":[1,2,3,5]`, `"run":"2"`, `"corrections":["scale 2 `, ` by 0.1"],`} {
		if !strings.Contains(string(content), want) {
			t.Errorf("there is no %s in %.600s", want, content)
		}
	}
}
