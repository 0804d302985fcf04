package tui

import (
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
)

func TestBacktestPanel(t *testing.T) {
	storetest.Long(t)
	d := exploreDemo(t).press(":", "House 6", "enter", "4", "B")
	d.sees("[4 Imputation]", "Backtest · Project 2 › House 6", "Peak kept", "analog", "home outages hidden in 4 homes", "2h", "filling took")
	d.press("j").sees("By gap length · export").press("k", "u", "l", "l", "l").sees("Top peak")
	d.press("o").sees("meter outages").press("o", "o", "L").sees("up to 1h").press("L", "s").sees("seed 1")
	d.press("e", "enter").sees("etd backtest", "--seed 1", "project,length").press("esc")

	d.press("enter", "enter").sees("[2 Series]", "x analog fill: step").seesNo("etd fill")
	d.press("f").sees("o etd fill").press("f", "f").sees("- linear fill", "o etd fill", "x analog fill")
	if e := d.series.hidden; d.at.household != e.Household || d.window.Cursor < e.Grid.Start || d.window.Cursor > e.Grid.Last() {
		t.Errorf("the plot is at house %d, %v", d.at.household, d.window.Cursor)
	}
	d.press("v", "heat pump", "enter").seesNo("analog fill").press("esc").sees("Backtest").press("B").sees("By method")
}

func TestSwitchingTheMethod(t *testing.T) {
	d := exploreDemo(t).press(":", "House 1", "enter", "4").sees("analog fill").press("enter", "enter", "y")
	if text := strings.Join(strings.Fields(strings.ReplaceAll(d.View(), "│", "")), " "); !strings.Contains(text, "borrowed from this home's own history") {
		t.Error(d.View())
	}
	d.press("esc", "4", "M").sees("preview").seesNo("analog fill")
	d.press("5").sees("the method changed", "method etd").press("r").sees("the run is done")
	last, err := transform.Options{Folders: d.options.Folders}.Resolve()
	storetest.Must(t, err)
	if last.Method != transform.ETD {
		t.Errorf("the run had method %q", last.Method)
	}
}
