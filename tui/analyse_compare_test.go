package tui

import (
	"os"
	"path/filepath"
	"testing"
)

func TestAnalyseComparesGroupsAndTimes(t *testing.T) {
	d := exploreDemo(t).press("7").option("compare groups").press("ProjectId", "enter")
	d.sees("All homes › Day profile", "by ProjectIdBSV", "1 (4 homes)", "2 (4 homes)", "groups: 1 of 2")
	d.press("tab").sees("profile: 1 of")
	d.option("type of day").option("weather").press("Temperatur < 9", "enter").sees("did you mean")
	d.press("ctrl+u", "Temperatuur < 9", "enter").sees("weekday, when Temperatuur < 9, by")
	d.press("A", "highest and", "enter").sees("not applied: extremes takes no type of day")
}

func TestAPinnedResultIsDrawnAgainstTheNext(t *testing.T) {
	d := exploreDemo(t).press("7", "c").sees("the next result is drawn against this one")
	d.press("[").sees("Project 1 › Day profile", "pinned Project 2", "pinned: highest")
	d.press("]").option("type of day").sees("weekday", "pinned").seesNo("pinned Project 2")
	d.press("n").sees("not drawn since its axes differ")
	d.press("N", "C").seesNo("pinned:")
}

func TestTheExplorerWritesTheReport(t *testing.T) {
	d := exploreDemo(t)
	d.press(":", "report of project", "enter", "enter").sees("etd report", "ProjectIdBSV == ", "--out report.html")
	d.press("esc", "e", "ctrl+u", "all.html", "enter").sees("etd report", "--out all.html").seesNo("--where")
	for _, page := range []string{"report.html", "all.html"} {
		must(os.Stat(page))
	}
}

func TestTheExplorerPublishes(t *testing.T) {
	d := exploreDemo(t)
	d.press(":", "publish", "enter", "enter").sees("etd publish", "--out public", "No project has 10 homes")
	d.press("esc", "e", "ctrl+u", "second/", "enter").sees("Wrote second/")
	for _, folder := range []string{"public", "second"} {
		must(os.Stat(filepath.Join(folder, "publication.json")))
	}
	d.press("esc", "e", "ctrl+u", "second/", "enter").sees("is there already")
}
