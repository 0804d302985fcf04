package tui

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

// firstStretch finds the start and the home in the first row of the hidden stretches.
var firstStretch = regexp.MustCompile(`Length  Start   Home.*\n│> \S+ +(\d+ Jan) +(\d+)`)

// wantInStretch checks that the plot is on the home of a stretch of a week, and its cursor within that week.
func wantInStretch(d *driver, stretch []string) {
	d.Helper()
	start := data.StampOf(must(time.Parse("2 Jan 2006", stretch[1]+" 2023")))
	isInside := d.window.Cursor >= start && d.window.Cursor < start.Add(7*data.Day)
	if fmt.Sprint(d.at.HomeID()) != stretch[2] || !isInside {
		d.Errorf("the plot is at home %d, %v, and the stretch is %q", d.at.HomeID(), d.window.Cursor, stretch[1:])
	}
}

func TestBacktestPanel(t *testing.T) {
	storetest.Long(t)
	d := exploreDemo(t).press(":", "Home 6", "enter", "4", "B")
	d.sees("[4 Imputation]", "Backtest · Project 2 › Home 6", "Peak kept", "analog")
	d.sees("home outages hidden in 4 homes", "2h", "filling took")
	d.press("j").sees("By gap length · export").press("k", "u", "l", "l", "l").sees("Top peak")
	d.option("whole homes").sees("meter outages").option("whole homes").option("whole homes")
	d.option("lengths").sees("up to 1h").option("lengths").option("other stretches").sees("seed 1")
	d.press("e", "enter").sees("etd backtest", "--seed 1", "project,length").press("esc")

	stretch := firstStretch.FindStringSubmatch(d.press("enter").View())
	d.press("enter").sees("[2 Plots]", "x analog fill: step").seesNo("etd fill")
	d.option("fill").sees("o etd fill").option("fill").option("fill")
	d.sees("- linear fill", "o etd fill", "x analog fill")
	wantInStretch(d, stretch)
	d.press("v", "heat pump", "enter").seesNo("analog fill").press("esc").sees("Backtest").press("B").sees("By method")
}

func TestSwitchingTheMethod(t *testing.T) {
	d := exploreDemo(t).press(":", "Home 1", "enter", "4").sees("analog fill").press("enter", "enter", "y")
	text := strings.Join(strings.Fields(strings.ReplaceAll(d.View(), "│", "")), " ")
	if !strings.Contains(text, "borrowed from this home's own history") {
		t.Error(d.View())
	}
	d.press("esc", "4", "M").sees("preview").seesNo("analog fill")
	d.press("5").sees("the method changed", "method etd").press("r").sees("the run is done")
	last, err := transform.Options{Folders: d.workspace.Options.Folders}.Resolve()
	storetest.Must(t, err)
	if last.Method != transform.ETD {
		t.Errorf("the run had method %q", last.Method)
	}
}

// An analog fill has one impute type where it replaces a linear fill, and another where it replaces a scaled one.
func TestMethodsWithOneNameShareARow(t *testing.T) {
	d := exploreDemo(t).press("4")
	row := regexp.MustCompile(`(?m)^│ analog fill +\d`)
	seen := 0
	for range d.dataset.Audit.Households {
		rows := len(row.FindAllString(d.View(), -1))
		if rows > 1 {
			t.Errorf("%d rows read the same:\n%s", rows, d.View())
		}
		seen += rows
		d.press("]")
	}
	if seen == 0 {
		t.Error("no home has an analog fill")
	}
}
