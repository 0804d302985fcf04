package query_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func fourHomes(t *testing.T) *query.Dataset {
	null := data.Null()
	table := []store.NamedColumn{
		storetest.Minutes(0, 5, 10, 15),
		storetest.Floats(data.RoomTemperature, 18, 20, 22, null),
		storetest.Floats(data.RoomSetpoint, 20, 20, 20, 20),
	}
	folders := storetest.Project(t, table, table, table, table)
	storetest.Write(t, folders.IndexPath(),
		storetest.Floats(data.HouseholdID, 1, 2, 3, 4),
		storetest.Floats(data.ProjectID, 1, 1, 1, 1),
		storetest.Floats(data.Include, 1, 1, 0, 1),
		storetest.Floats(data.BuildYear, 1960, 2000, 1980, null),
		storetest.Floats("Renovatiejaar", 2020, 2000, 1970, 2020),
		storetest.Floats(data.FloorArea, 19, 20, 21, 22),
		storetest.Texts(data.HouseType, "EGW", "MGW", "Bouwjaar", "EGW"))
	opened, err := query.Open(folders, "")
	storetest.Must(t, err)
	return opened
}

func TestNamesOnTheRightAndNot(t *testing.T) {
	opened := fourHomes(t)
	for where, want := range map[string]string{
		"Bouwjaar == Bouwjaar":                      "123",
		"Bouwjaar != Bouwjaar":                      "",
		"Renovatiejaar > bouwjaar":                  "1",
		"not Renovatiejaar > Bouwjaar":              "23",
		"Renovatiejaar - Bouwjaar > 50":             "1",
		"not Renovatiejaar - Bouwjaar > 50":         "23",
		"WoningType == EGW":                         "14",
		"WoningType == Villa":                       "",
		`WoningType == "Bouwjaar"`:                  "3",
		"not WoningType == EGW":                     "23",
		"NOT (WoningType == EGW or house == 2)":     "3",
		"!(Bouwjaar > 1970 && Meenemen)":            "13",
		"not not Bouwjaar == null":                  "4",
		"not Bouwjaar == null and not Meenemen":     "3",
		"not WoningType ~ gw":                       "3",
		"WoningType == Bouwjaar":                    "cannot be compared",
		"Bouwjaar != Renovatiejar":                  "did you mean Renovatiejaar?",
		"Bouwjaar != oud":                           "cannot be compared",
		"Bouwjaar == 1960,5":                        "cannot be compared",
		"WoningType != WoningTyp":                   "neither a name nor a value",
		"Meenemen == ja":                            "cannot be compared",
		"Bouwjaar":                                  "needs a comparison",
		"not nonsense":                              "nonsense",
		"Bouwjaar > 1970 of Bouwjaar < 1900 || xyz": "xyz",
		"Bouwjaar > 1970 ||":                        "a comparison is missing",
		"and Bouwjaar > 1970":                       "a comparison is missing",
		"Bouwjaar > 1970 not":                       "a comparison is missing",
		"Bouwjaar < null":                           "nothing is less or more than null",
		"Bouwjaar < nan":                            "needs a number",
	} {
		households, errCohort := opened.Cohort(where)
		scan, errScan := opened.Scan(query.Query{Table: query.Mapped, Where: where})
		if errScan == nil {
			households = append(households, scan.Homes()...)
		}
		got := ""
		for _, h := range households {
			got += fmt.Sprint(h.ID)
		}
		if strings.Trim(want, "1234") == "" {
			if errCohort != nil || errScan != nil || got != want+want {
				t.Errorf("%s: a cohort and then a scan have %q (%v, %v), want %q in each", where, got, errCohort, errScan, want)
			}
		} else if !strings.Contains(fmt.Sprint(errCohort), want) || !strings.Contains(fmt.Sprint(errScan), want) {
			t.Errorf("%s: got the errors %v and %v, want %q", where, errCohort, errScan, want)
		}
	}
}

// A row has a condition, or its negation, or a null; never two of those.
func TestColumnsAgainstEachOther(t *testing.T) {
	opened := fourHomes(t)
	count := func(where string) int {
		lines, _ := scanCSV(t, opened, query.Query{Table: query.Mapped, Where: where})
		return len(lines) - 1
	}
	for where, want := range map[string]int{
		"TemperatuurWoonkamer >= TemperatuurSetpointWoonkamer":     8,
		"not TemperatuurWoonkamer >= TemperatuurSetpointWoonkamer": 4,
		"Oppervlakte < TemperatuurWoonkamer":                       4,
		"TemperatuurSetpointWoonkamer - TemperatuurWoonkamer > 1":  4,
		"not abs(TemperatuurWoonkamer - Oppervlakte) > 0":          2,
		"ReadingDate == ReadingDate":                               16,
	} {
		if got := count(where); got != want {
			t.Errorf("%s: %d rows, want %d", where, got, want)
		}
	}
	random := rand.New(rand.NewPCG(1, 4))
	comparison := func() string {
		operators := []string{"<", "<=", "==", "!=", ">=", ">"}
		rights := []string{"17", "20", "22", "23", data.FloorArea, data.RoomSetpoint}
		return fmt.Sprint(data.RoomTemperature, operators[random.IntN(len(operators))], rights[random.IntN(len(rights))])
	}
	for range 50 {
		where := fmt.Sprintf("%s and not (%s or %s)", comparison(), comparison(), comparison())
		with := count(where)
		without := count("not (" + where + ")")
		if with+without != 12 {
			t.Errorf("%s: %d rows and %d others, want the 12 with a temperature", where, with, without)
		}
	}
}
