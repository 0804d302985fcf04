package tui

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

// twoHomes has a gap of two rows and 1.2 kWh in house 1, where house 2 uses 0.1 and then 0.3.
func twoHomes(t *testing.T) store.Folders {
	stamps := storetest.Minutes(0, 5, 10, 15, 20)
	name := data.ImportLow.String()
	return storetest.Project(t,
		[]store.NamedColumn{stamps, storetest.Floats(name, 10, 10.2, data.Null(), 11.4, 11.5)},
		[]store.NamedColumn{stamps, storetest.Floats(name, 20, 20.2, 20.3, 20.6, 20.7)})
}

func TestOneKeyRunsThePipelineWhileBrowsingGoesOn(t *testing.T) {
	folders := enterCase(t, "corrections", false)
	d := explore(t, folders, 100, 30).sees("preview: r runs the pipeline", "9 homes")
	d.press("5", "M").option("bins").press("1")
	if _, err := os.Stat(folders.Aggregate); err == nil {
		t.Error("the preview wrote an aggregate folder")
	}
	d.send(keyNamed("r"))
	d.sees("[5 Pipeline]", "combine   waiting", "running 0%")
	d.send(keyNamed("1"))
	d.sees("[1 Browse]", "running")
	d.settle()
	d.sees("the run is done: 9 homes")
	d.press("enter", "enter").sees("calculated · 5min steps", "━", "up to date").seesNo("preview")
	storetest.CompareFolders(t, storetest.TestData("corrections", "expected"), folders.Aggregate)
	d.press("r").sees("everything is up to date")
}

func TestCancelAndQuitDuringARun(t *testing.T) {
	folders := enterCase(t, "edges", false)
	d := explore(t, folders, 100, 30)
	d.send(keyNamed("r"))
	d.send(keyNamed("q"))
	d.sees("The run is in progress")
	d.send(keyNamed("n"))
	d.send(keyNamed("ctrl+x"))
	d.settle()
	// The run may have won the race with the key; either way the screen and the folder agree.
	switch written := len(storetest.Checksums(t, folders.Aggregate, "*.parquet")); written {
	case 0:
		d.sees("the run was cancelled", "not run")
	case 19:
		d.sees("the run is done")
	default:
		t.Errorf("%d files were written", written)
	}
	if d.quit || !d.press("q").quit {
		t.Error("q must ask during a run, and quit after it")
	}
}

func TestOneStageAndAFailedRun(t *testing.T) {
	d := explore(t, enterCase(t, "reference", false), 100, 34)
	d.press("5", "enter").sees("combine   up to date", "average   not run")
	d.press("j", "j", "enter").sees("The run failed", "run stage average first")
	d.press("esc", "r").sees("running average, impute, calculate, resample, aggregate", "aggregate up to date")
}

func TestWhyThisValue(t *testing.T) {
	d := explore(t, twoHomes(t), 100, 30).about(data.ImportLow)
	d.press("5", "M").option("bins").press("1", "enter", "enter", "n", "y")
	d.sees("shape of the project's average", "0.3 kWh", "3 × the average")
	d.sees("10.2 kWh at 2023-06-01 02:05", "11.4 kWh at 2023-06-01 02:15", "2023-06-01 00:10 UTC")
	d.press("esc", "l").sees("10.8 kW  imputed")
	d.press("v", "netuitwisseling", "enter", "y")
	d.sees("ElektriciteitsgebruikTotaalNetto - TerugleveringTotaalNetto", "0.9 kWh, imputed", "no such meter")
	project := []string{"0.6 kWh", "2 of 2 have a value", "1: home 1", "0.9 kWh", "50.0% imputed"}
	d.press("esc", "u").sees("preview").press("y").sees(project...)
	d.press("esc", "r", "2").seesNo("preview").press("y").sees(project...)
	d.press("2").sees("Home 2 › Netuitwisseling", "02:15  3.6 kW")
	d.press("[", "D", "15min", "enter", "g", "y").sees("sum of the home's steps", "0.5 kWh", "50.0% imputed")
}

func TestOverlaysAndRows(t *testing.T) {
	d := explore(t, twoHomes(t), 120, 30).about(data.ImportLow).press("enter", "enter", "K", "n", "p", "O")
	d.sees("project average: 0.1 kWh/5min", "as delivered: - kWh/5min")
	d.press("c", "]").sees("Home 2 ›", "0.1 kWh  ═ 0.3", "═ Home 1: 1.5 kWh  ─ 0.7 kWh, 53.3% less")
	d.press("[", "enter").sees("[3 Rows]", "> 2023-06-01 02:10 2023-06-01 00:10 imputed", "scaled fill", "3 of 5 rows")
	d.press("/").sees("1 of 2 rows").seesNo("00:05")
	d.option("columns").press("Original", "tab", "enter").sees("…Original", "11.4").seesNo("scaled fill")
	d.press("esc").sees("[Series]").press("esc").sees("[Home]").press("esc").sees("[1 Browse]")
}

func TestLeaveOutUndoAndRun(t *testing.T) {
	folders := twoHomes(t)
	d := explore(t, folders, 120, 30).press("r", "1", "j", "m", "only neighbour", "enter")
	d.sees("Home 2 · project 1 · left out · only neighbour").sees("peak 7.2 → 7.2 kW, import 1.1 → 1.5 kWh")
	d.press("b").sees("Project 1 without home 2", "+36.4%")
	d.press("esc", "5").sees("household 2 now left out", "out of date")
	d.press("1", "k", "4").sees("preview", "linear fill")
	d.press("U").sees("undid").press("5").sees("aggregate up to date")
	d.press("1", "m", "enter", "r").sees("1 household in 1 project, 5 rows; 1 left out")
	imputed := storetest.Read(t, filepath.Join(folders.Aggregate, data.Imputed.File()))
	if got := imputed.Floats(data.ImportLow.Diff()); !slices.Equal(got, []float64{0, 0.2, 0.6, 0.6, 0.1}) {
		t.Errorf("without its neighbour house 1 has %v", got)
	}
	d.press("1", "enter", "enter").sees("Home 2 ›", "preview")
}

func TestSortFilterJumpAndMouse(t *testing.T) {
	d := explore(t, enterCase(t, "corrections", true), 120, 40)
	d.press("s", "Oppervlakte", "enter").sees("Oppervlakte▲", "Home 3 · project 1 · 70 m2")
	d.press("S").sees("Home 9 · project 3 · 133 m2")
	d.press("/", "Opp > 9", "enter").sees("did you mean Oppervlakte?")
	d.press("ctrl+u", "ProjectIdBSV == 2 && Oppervlakte >= 89", "enter").sees("2 of 9", "Home 6 ·")
	d.press(":", "house 1", "enter").sees("Home 1 · project 1").seesNo("2 of 9")
	d.press(":", "next theme", "enter").sees("theme: light")
	d.click("heat pump").click("heat pump").sees("Home 1 › ElektriciteitsgebruikWarmtepompDiff", "mean per 2h")
	x, y := d.find("flags")
	d.mouse(tea.MouseButtonWheelUp, x+60, y).sees("mean per 30min", "Sun 29 Oct 2023")
	d.click("Coverage").sees("[6 Coverage]", "heat pump")
}

func TestGapListAndCoverageOpenThePlot(t *testing.T) {
	d := explore(t, twoHomes(t), 100, 30).press("4").sees("2023-06-01 02:10", "10min", "1.2", "scaled fill")
	d.press("enter", "enter").sees("[2 Plots]", "Thu 1 Jun 2023 02:05-02:10  3.6 kW  imputed")
	d.press("6").sees("█", "25.0% imputed on 1 Jun 2023")
	d.press("j", "l", "enter").sees("Home 2 ›", "02:15  3.6 kW  measured")
	d.press("6", "v", "gas", "enter").sees("----------")
	d.press("2", "t", "soon", "enter").sees("write a date as")
	d.press("ctrl+u", "1 Jul", "enter").sees("there is no data then")
}

func TestAnotherProgramsFolders(t *testing.T) {
	expected := storetest.TestData("reference", "expected")
	before := storetest.Checksums(t, expected, "*")
	d := explore(t, query.Locate(expected), 100, 30).sees("8 homes", "outputs only", "gaps of up to")
	d.press("enter", "enter").sees("━")
	d.press("u").sees("mean of 4 homes")
	d.press("u", "4").sees("no jump")
	d.press("m").sees("needs the mapped folder")
	d.press("5", "G", "enter").sees("Another program wrote files").press("n")
	if !maps.Equal(before, storetest.Checksums(t, expected, "*")) {
		t.Error("browsing changed the folder")
	}
}

func TestShardedOutput(t *testing.T) {
	folders := store.Workspace(t.TempDir())
	shard := filepath.Join(folders.Aggregate, "household_60min", "HuisIdBSV=12", "HuisBatchIdBSV=1", "0.parquet")
	storetest.Write(t, shard, storetest.Minutes(0, 60), storetest.Floats("ZonopwekTotaalDiff", 1.25, 2))
	d := explore(t, folders, 100, 30).sees("Home 12")
	d.press("enter", "enter").sees("No project › Home 12 › Zon-opwekTotaalDiff", "1.25 kW")
}

func TestRealData(t *testing.T) {
	storetest.Long(t)
	t.Run("homes", func(t *testing.T) {
		folders := store.Folders{Mapped: storetest.Real(t, "swiss_heat_pumps", "mapped"), Aggregate: t.TempDir()}
		d := explore(t, folders, 100, 30)
		d.press("r", "1", "enter", "enter").sees("ElektriciteitsgebruikTotaalNetto", "15min steps", "━")
		d.press("u").sees("mean of")
	})
	t.Run("samples", func(t *testing.T) {
		d := explore(t, query.Locate(storetest.Real(t, "etdtransform_samples")), 100, 30)
		d.sees("the file has only").press("enter").sees("imputed · 5min steps").press("u").sees("60min")
	})
}

func TestProblemsShowInTheExplorer(t *testing.T) {
	t.Chdir(t.TempDir())
	explore(t, store.Workspace("."), 80, 24).sees("There is no ETD data here", "enter demo")

	folders := twoHomes(t)
	writeFile(t, folders.HouseholdPath(2), "PAR1")
	d := explore(t, folders, 200, 30).sees("household_2_table.parquet: not a complete")
	d.press("j", "enter", "enter").sees("Home 1 ›", "50.0% imputed").press("r").sees("The run failed", "household 2")

	storetest.Must(t, os.WriteFile(folders.IndexPath(), nil, 0o666))
	explore(t, folders, 200, 30).sees("This dataset cannot be opened", "index.parquet")
}

func TestSurvivesARunInAnotherProcess(t *testing.T) {
	folders := enterCase(t, "corrections", true)
	d := explore(t, folders, 120, 30).press("enter", "enter")
	_, err := dataset.Decide(folders, dataset.Decision{Household: 1, Status: data.LeftOut})
	storetest.Must(t, err)
	_, err = transform.Run(t.Context(), transform.Options{Folders: folders})
	storetest.Must(t, err)
	d.press("]").sees("mean per").seesNo("changed while").press("1").sees("all     8")
}

func TestTextFromFilesStaysText(t *testing.T) {
	folders := twoHomes(t)
	storetest.Write(t, folders.IndexPath(),
		storetest.Floats(data.HouseholdID, 1),
		storetest.Floats(data.ProjectID, 1),
		storetest.Floats(data.Include, 1),
		storetest.Texts(data.Notes, "\x1b]0;title\x07 caf\u00e9\n\u5bb6"))
	d := explore(t, folders, 100, 30).sees("?]0;title? café 家")
	d.ascii = true
	if strings.ContainsFunc(d.sees("cafe").View(), func(r rune) bool { return r > '~' || r < ' ' && r != '\n' }) {
		t.Errorf("not plain ASCII:\n%s", d.View())
	}
}

func TestFaultsThatTheOutputsNoLongerShow(t *testing.T) {
	for _, run := range []bool{false, true} {
		d := explore(t, enterCase(t, "edges", run), 160, 40).about(data.ImportLow)
		d.press(":", "house 3", "enter").sees("1 spike in the readings, blanked")
		d.press("enter", "enter", "O", "n", "y")
		d.sees("spiked and came back, so its readings were blanked", "where it read 99999 kWh")
		d.press("esc", "1", ":", "house 60", "enter").sees("exports without a PV meter")
		d.press("enter", "enter", "v", "zelfgebruik", "enter").sees("No values", "100% missing")
	}
}

func TestSpikesShowBothWaysAndGapsKeepTheirMoment(t *testing.T) {
	d := explore(t, enterCase(t, "corrections", true), 100, 30)
	d.press("enter", "enter", "v", "netuitwisseling", "enter").sees("lowest to peak")
	d.option("mean, peak").sees("_ minimum: ")
	d.press("D", "24h", "enter", "4", "tab", "enter", "y").sees("meter jump")
	d.press("esc", "1", "/", "imputed > 99", "enter", "m").sees("select a home first")
}
