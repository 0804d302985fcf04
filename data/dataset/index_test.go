package dataset_test

import (
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// indexOfThree has an included, an excluded and an unreviewed home, in an old file's spelling.
func indexOfThree(t *testing.T) store.Folders {
	folders := store.Workspace(t.TempDir())
	storetest.Write(t, folders.IndexPath(),
		storetest.Floats("HuisCode", 1, 2, 3), storetest.Floats(data.ProjectID, 1, 1, 2),
		storetest.Floats(data.Include, 1, 0, math.NaN()), storetest.Texts(data.HouseType, "EGW", "", "MGW"))
	return folders
}

func writeWorkbook(t testing.TB, sheet string, rows ...[]any) string {
	book := excelize.NewFile()
	path := filepath.Join(t.TempDir(), "review.xlsx")
	_, err := book.NewSheet(sheet)
	storetest.Must(t, err)
	for i, row := range rows {
		storetest.Must(t, book.SetSheetRow(sheet, fmt.Sprint("A", i+1), &row))
	}
	storetest.Must(t, book.SaveAs(path))
	return path
}

func describeIndex(t *testing.T, folders store.Folders, review string) string {
	t.Helper()
	index, err := dataset.ReadIndex(folders, review)
	if err != nil {
		return err.Error()
	}
	var parts []string
	for _, h := range index.Households {
		parts = append(parts, strings.TrimSpace(fmt.Sprintf("%d/%d %v %s", h.Project, h.ID, h.Status, h.Note)))
	}
	return strings.Join(parts, ", ")
}

func TestReviewOverridesTheIndex(t *testing.T) {
	header := []any{data.HouseholdID, data.ProjectID, data.Include}
	const reviewed = "1/1 left out, 2/3 included, 5/2 left out"
	for name, c := range map[string]struct {
		sheet string
		rows  [][]any
		want  string
	}{
		"blank cells override nothing": {"Data", [][]any{header, {1, nil, false}, {2, 5, nil}, {3, nil, true}}, reviewed},
		"as people save it": {"data", [][]any{
			{"Review of 2023"}, {}, {"meenemen ", "huisidbsv", "PROJECTIDBSV"},
			{"Nee", "1"}, {}, {"", 2.0, "5"}, {"WAAR", 3}, {1, 3},
		}, reviewed},
		"a stranger is no error": {
			"Data", [][]any{header, {99, 1, true}}, "1/1 included, 1/2 left out, 2/3 not reviewed",
		},
		"unclear word": {
			"Data", [][]any{header, {1, 1, "misschien"}}, `row 2: column Meenemen: "misschien" is neither`,
		},
		"half an id": {
			"Data", [][]any{header, {}, {1.5, 1, true}}, `row 3: column HuisIdBSV: "1.5" is not an id`,
		},
		"headings as an import takes them": {
			"Data", [][]any{{"Huis-id BSV", "Mee nemen?"}, {3, "ja"}}, "2/3 included",
		},
		"no id": {"Data", [][]any{header, {nil, 1, true}}, "row 2: HuisIdBSV is empty"},
		"contradiction": {
			"Data", [][]any{header, {1, 1, true}, {1, 1, false}}, "rows 2 and 3 disagree about household 1",
		},
		"another sheet": {"Blad", [][]any{header}, "there is no sheet Data"},
		"no header":     {"Data", [][]any{{"HuisId", "Weerstation"}}, "needs a header row with HuisIdBSV"},
	} {
		t.Run(name, func(t *testing.T) {
			got := describeIndex(t, indexOfThree(t), writeWorkbook(t, c.sheet, c.rows...))
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestReadsTheETDsOwnWorkbook(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	storetest.Write(t, folders.IndexPath(), storetest.Floats(data.HouseholdID, 1))
	got := describeIndex(t, folders, storetest.Real(t, "etd_workbooks", "example_processor_metadata.xlsx"))
	if !strings.HasPrefix(got, "1/1 included") {
		t.Errorf("got %q", got)
	}
}

func TestDecisionsOverrideBothAndUndo(t *testing.T) {
	folders := indexOfThree(t)
	review := writeWorkbook(t, "Data", []any{data.HouseholdID, data.Include}, []any{3, true})
	writeDecisions(t, folders, "\ufeff# ours\r\nINCLUDE 2\tchecked by phone\r\n")
	mapped := storetest.Checksums(t, folders.Mapped, "*")

	previous, err := dataset.Decide(folders, dataset.Decision{Household: 3, Status: data.LeftOut, Note: "two\nlines"})
	storetest.Must(t, err)
	want := "1/1 included, 1/2 included checked by phone, 2/3 left out two lines"
	if got := describeIndex(t, folders, review); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	_, err = dataset.Decide(folders, previous)
	storetest.Must(t, err)
	if got := describeIndex(t, folders, review); !strings.HasSuffix(got, "2/3 included") {
		t.Errorf("after undo: %q", got)
	}
	if content, _ := os.ReadFile(folders.DecisionsPath()); !strings.HasPrefix(string(content), "\ufeff# ours") {
		t.Errorf("the comment is gone from %q", content)
	}
	if fmt.Sprint(storetest.Checksums(t, folders.Mapped, "*")) != fmt.Sprint(mapped) {
		t.Error("the mapped folder changed")
	}

	storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte("\nskip 2\n"), 0o666))
	if got := describeIndex(t, folders, ""); !strings.Contains(got, "decisions.txt: line 2") {
		t.Errorf("got %q, want the file and line", got)
	}
}

func FuzzDecisions(f *testing.F) {
	f.Add("# format 1\nexclude 1 a note\r\nInclude 2.0\n")
	folders := storetest.Project(f, []store.NamedColumn{storetest.Minutes(0)})
	f.Fuzz(func(t *testing.T, text string) {
		storetest.Must(t, os.WriteFile(folders.DecisionsPath(), []byte(text), 0o666))
		if _, err := dataset.ReadIndex(folders, ""); err != nil {
			return
		}
		_, errDecide := dataset.Decide(folders, dataset.Decision{Household: 1, Status: data.LeftOut})
		index, err := dataset.ReadIndex(folders, "")
		if errDecide != nil || err != nil || index.Households[0].Status != data.LeftOut {
			t.Errorf("a decision did not hold: %v, %v", errDecide, err)
		}
	})
}

func TestAnIndexMayHaveDatesWithoutEnd(t *testing.T) {
	for _, name := range []string{"far", "far_int96"} {
		folders := store.Folders{Mapped: t.TempDir()}
		content, err := os.ReadFile(storetest.TestData("engines", "unusual", name+".parquet"))
		storetest.Must(t, err)
		storetest.Must(t, os.WriteFile(folders.IndexPath(), content, 0o666))
		index, err := dataset.ReadIndex(folders, "")
		storetest.Must(t, err)
		if got := index.Households[2].Metadata["Einddatum"]; got != "9999-12-31 23:59:59" {
			t.Errorf("%s: the date is %q", name, got)
		}
	}
}
