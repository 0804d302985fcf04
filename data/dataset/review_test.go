package dataset_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func writeFile(t *testing.T, path, content string) string {
	t.Helper()
	storetest.Must(t, os.WriteFile(path, []byte(content), 0o666))
	return path
}

func TestHeadingsAndCellsAreSpelledAsTheIndexDoes(t *testing.T) {
	for _, c := range []struct{ heading, cell, want string }{
		{"huis id bsv", "12.0", "HuisIdBSV true 12"},
		{"HuisId", "007,5", "HuisIdLeverancier true 007,5"},
		{"Project-ID", "1.50", "ProjectIdLeverancier true 1.50"},
		{"MEENEMEN", "Onwaar", "Meenemen true false"},
		{"Oppervlakte", "112,50", "Oppervlakte true 112.5"},
		{"Oppervlakte", "1,125", "Oppervlakte true 1,125"},
		{"Notities", "1,5", "Notities true 1,5"},
		{"Bewoners", "", "Bewoners false "},
	} {
		name, known := dataset.IndexColumn(c.heading)
		text, err := dataset.IndexText(name, c.cell)
		if got := fmt.Sprintf("%s %v %s", name, known, text); got != c.want || err != nil {
			t.Errorf("%s with %q: got %q and %v, want %q", c.heading, c.cell, got, err, c.want)
		}
	}
}

func TestAReviewAsCSV(t *testing.T) {
	for text, want := range map[string]string{
		"HuisIdBSV,Meenemen,ProjectIdBSV\n1,nee,\n3,,7\n": "1/1 left out, 1/2 left out, 7/3 not reviewed",
		"HuisIdBSV;Meenemen\r\n1;NA\r\n3,0;1\r\n":         "1/1 included, 1/2 left out, 2/3 included",
		"HuisIdBSV,Meenemen\n1.000,1\n":                   "can be read in two ways",
		"HuisIdBSV,Notities\n1,x\n":                       "there is no column Meenemen or ProjectIdBSV",
	} {
		review := writeFile(t, filepath.Join(t.TempDir(), "review.csv"), text)
		if got := describeIndex(t, indexOfThree(t), review); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestAReviewDoesNotFollowItsHomes(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	review := writeFile(t, filepath.Join(t.TempDir(), "review.csv"), "HuisIdBSV,Meenemen\n1,0\n")
	rebuild(t, folders, "abc", "abc")
	storetest.Must(t, dataset.Record(folders, review))
	rebuild(t, folders, "cab", "cab")
	if got := describeIndex(t, folders, review); !strings.Contains(got, "the home that was household 1 is now 2") {
		t.Errorf("got %q", got)
	}
}

func TestStations(t *testing.T) {
	for text, want := range map[string]string{
		"Title\n\nprojectidbsv;Latitude;\n1;52,1;x\n\n1;52,1\n2;\n": "[Latitude] map[1:map[Latitude:52.1] 2:map[]] <nil>",
		"ProjectIdBSV,Nummer\n1,260\n1,380\n":                       "row 3: column ProjectIdBSV: project 1 is listed twice",
		"ProjectIdBSV,Nummer\n,260\n":                               `row 2: column ProjectIdBSV: "" is not an id`,
	} {
		folders := store.Workspace(t.TempDir())
		folders.Stations = writeFile(t, filepath.Join(t.TempDir(), "stations.csv"), text)
		if got := fmt.Sprintln(dataset.ReadStations(folders)); !strings.Contains(got, want) {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

// FuzzRegisters gives any bytes to the readers of a review and a stations file, as CSV and as a workbook.
func FuzzRegisters(f *testing.F) {
	f.Add([]byte("Title\nHuisIdBSV;Meenemen;ProjectIdBSV;HuisBatchIdBSV\n1;ja;2,0;NA\n"), false)
	workbook, err := os.ReadFile(writeWorkbook(f, "Data", []any{data.HouseholdID, data.ProjectID}, []any{1, 2}))
	storetest.Must(f, err)
	f.Add(workbook, true)
	folders := storetest.Project(f, []store.NamedColumn{storetest.Minutes(0)})
	f.Fuzz(func(t *testing.T, content []byte, isWorkbook bool) {
		name := "register.csv"
		if isWorkbook {
			name = "register.xlsx"
		}
		path := writeFile(t, filepath.Join(t.TempDir(), name), string(content))
		if index, err := dataset.ReadIndex(folders, path); err == nil && index.Households[0].ID != 1 {
			t.Errorf("a review changed who is in the index: %v", index.Households)
		}
		_, _, err := dataset.ReadStations(store.Folders{Mapped: folders.Mapped, Stations: path})
		if err != nil && !strings.Contains(err.Error(), name) {
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}

// FuzzNumbers requires that no record of numbers, however damaged, makes a review apply to another home.
func FuzzNumbers(f *testing.F) {
	f.Add("# format 1\n[1=044a3fde/525003de] review.csv\n[2=unknown/] review.csv\n")
	table := []store.NamedColumn{storetest.Minutes(0, 5), storetest.Floats(data.Gas.String(), 1, 2)}
	folders := storetest.Project(f, table, table)
	workspace := filepath.Dir(folders.Mapped)
	f.Fuzz(func(t *testing.T, record string) {
		review := writeFile(t, filepath.Join(workspace, "review.csv"), "HuisIdBSV,Meenemen\n1,0\n")
		writeFile(t, filepath.Join(workspace, "etd-numbers.txt"), record)
		storetest.Must(t, dataset.Record(folders, review))
		got := describeIndex(t, folders, review)
		if got != "1/1 left out, 1/2 included" && !strings.Contains(got, "etd-numbers.txt") {
			t.Errorf("got %q", got)
		}
	})
}

// FuzzCells requires that a cell which is spelled as the index does stays as it is.
func FuzzCells(f *testing.F) {
	f.Add("huis id bsv", "1e2")
	f.Add("Oppervlakte", "-12,50")
	f.Fuzz(func(t *testing.T, heading, cell string) {
		column, _ := dataset.IndexColumn(heading)
		once, err := dataset.IndexText(column, cell)
		if err != nil {
			return
		}
		if twice, err := dataset.IndexText(column, once); err != nil || twice != once {
			t.Errorf("%q became %q and then %q, %v", cell, once, twice, err)
		}
	})
}
