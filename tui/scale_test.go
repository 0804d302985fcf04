package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/data/synth"
)

func TestTheExplorerRunsASampleAndComesBack(t *testing.T) {
	d := exploreDemo(t).sees("8 homes")
	d.press("5").option("sample").press("HuisIdBSV > 100", "enter").sees("the sample is empty")
	d.press("ctrl+u", "HuisIdBSV <= 3", "enter").sees("aggregate-sample")
	d.press("1").sees("3 homes", "preview")
	d.press("r").sees("the run is done").press("1").sees("3 homes", "up to date")
	d.press("5").option("sample").press("ctrl+u", "enter", "1").sees("8 homes", "up to date")
}

func TestTheExplorerWorksWithAFewTablesInParts(t *testing.T) {
	d := exploreDemo(t)
	want := d.press("enter").View()
	d.press("5").option("layout").option("tables to write").press("household_calculated", "enter")
	d.press("r").sees("the run is done")
	if got := d.press("1", "enter").View(); withoutLastLine(got) != withoutLastLine(want) {
		t.Errorf("the home is\n%s\nand was\n%s", got, want)
	}
	if left := storetest.Checksums(t, "aggregate", "household_imputed.parquet"); len(left) > 0 {
		t.Errorf("the folder still has %v", left)
	}
}

func TestALargeDatasetListsOneProjectAtATime(t *testing.T) {
	storetest.Long(t)
	const homes = 5100
	t.Chdir(t.TempDir())
	folders := store.Workspace(".")
	storetest.Must(t, synth.Write(t.Context(), folders, synth.Size{Households: 1, Projects: 1, Days: 1, Seed: 1}))
	var ids, projects, included []int64
	for id := range int64(homes) {
		ids = append(ids, id+1)
		projects = append(projects, id/100+1)
		included = append(included, 1)
		if id > 0 {
			storetest.Must(t, os.Link(folders.HouseholdPath(1), folders.HouseholdPath(id+1)))
		}
	}
	storetest.Must(t, store.WriteFile(folders.IndexPath(), []store.NamedColumn{
		{Name: "HuisIdBSV", Column: store.Ints(store.Int, ids)},
		{Name: "ProjectIdBSV", Column: store.Ints(store.Int, projects)},
		{Name: "Meenemen", Column: store.Ints(store.Bool, included)},
	}))

	d := explore(t, folders, 120, 30).sees("Project 1 · 100 homes")
	if whole := d.dataset.Whole(); whole.Homes != homes || whole.Assessed != homes {
		t.Errorf("%d of %d homes are assessed", whole.Assessed, whole.Homes)
	}
	d.press(":", fmt.Sprint("home ", homes), "enter", "1").sees("Project 51 · 100 homes")
	if d.at.Subject().Assessed != 1 {
		t.Error("the home in view has no measures")
	}
}

func withoutLastLine(frame string) string { return frame[:strings.LastIndex(frame, "\n")] }
