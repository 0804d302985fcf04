package tui

import (
	"fmt"
	"testing"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// steadyHomes use so many kW each, for 72 hours.
func steadyHomes(t *testing.T, kW ...float64) store.Folders {
	var homes [][]store.NamedColumn
	for _, own := range kW {
		homes = append(homes, homeFrom(0, func(int) float64 { return own }))
	}
	return storetest.Project(t, homes...)
}

func (d *driver) plotHome(id int64) *driver {
	d.at.SelectHome(id)
	d.plot.Show()
	return d.press("0")
}

func TestAHomeIsSeenAgainstAPinnedOne(t *testing.T) {
	d := explore(t, steadyHomes(t, 1, 2, 6), 120, 30).plotHome(1).press("c").seesNo("═")
	d.plotHome(2).sees("mean 2 kW  ═ 1 ", "═ Home 1: 72 kWh  ─ 144 kWh, 100% more", "════", "────")
	d.press("c").plotHome(3).sees("mean 6 kW  ═ 1  ^ 2 ", "^ Home 2: 144 kWh")

	d.press("r", "2", "D", "60min", "enter", "K").sees("6 kWh  ═ 1  ^ 2 ", "═ Home 1, calculated: 72 kWh")
	d.ascii = true
	d.sees("****", "^^^^", "----", "* Home 1")
	d.press("C").seesNo("Home 1")
}

func TestAGapIsNoSaving(t *testing.T) {
	steady := func(int) float64 { return 1 }
	d := explore(t, storetest.Project(t, homeFrom(24, steady), homeFrom(0, steady)), 120, 30)
	d.plotHome(1).press("c").plotHome(2).sees("═ Home 1: 48 kWh  ─ 48 kWh, where both have values")
	d.press("g", "+", "+", "+", "+").sees("═ Home 1: no values in this period")
}

func TestAPinFollowsTheVariableExceptOnItsOwnHome(t *testing.T) {
	d := explore(t, steadyHomes(t, 1, 2), 120, 30).plotHome(1).press("c")
	d.press("v", data.NetExchange.String(), "enter").sees("═ Home 1 › import: 72 kWh")
	d.plotHome(2).sees("═ Home 1: 72 kWh  ─ 144 kWh")
}

func TestTheListedHomesAndAProjectCanBePinned(t *testing.T) {
	d := explore(t, steadyHomes(t, 1, 2, 6), 120, 30)
	d.press("/", "house > 1", "enter", "c", "esc").plotHome(1)
	d.sees("═ mean of 2 homes (house > 1): 288 kWh  ─ 72 kWh, 75.0% less", "═ 4 ")
	d.press("u", "c", "u").sees("^ Project 1: 216 kWh", "^ 3 ")

	// A pin is no snapshot: a home that is left out leaves its mean.
	d.plotHome(3).press("m", "enter").plotHome(1).sees("═ mean of 1 home (house > 1): 144 kWh")
}

// In the first step of the gap, the published method takes a quarter of its 1.2 kWh, as the neighbour does.
func TestAMethodCanBePinned(t *testing.T) {
	d := explore(t, twoHomes(t), 120, 30).press("r").plotHome(1).press("K", "n")
	d.press("M", "c", "M").sees("═ Home 1, method etd: 1.5 kWh", "═ 0.3 ")
	d.press("C").option("pin the").press("etd", "enter").sees("═ method etd: 1.5 kWh", "═ 0.3 ")
	d.plotHome(2).sees("═ method etd: 0.7 kWh")

	// The stored intervals hold the other method's values, so they must not stand in for it.
	d.plotHome(1).press("D", "15min", "enter").option("mean, peak").sees("═ method etd, 5min steps")
}

func TestAnEnvironmentCanBePinned(t *testing.T) {
	folders := twoHomes(t)
	writeFile(t, folders.Mapped+"/../pipeline.yaml", "environments: {trial: {run: {method: etd}}}")
	d := explore(t, folders, 120, 30).plotHome(1).press("K", "n")
	d.option("pin the").press("trial", "enter").sees("═ environment trial: 1.5 kWh", "═ 0.3 ")
}

func TestGoldenFramesOfAComparison(t *testing.T) {
	folders := enterCase(t, "corrections", true)
	for _, size := range [][2]int{{80, 24}, {160, 50}} {
		d := explore(t, folders, size[0], size[1])
		d.plotHome(d.at.HomeID())
		checkGolden(t, storetest.TestData("frames", fmt.Sprintf("band_%dx%d.txt", size[0], size[1])), d.View()+"\n")
		d.press("c", "]")
		checkGolden(t, storetest.TestData("frames", fmt.Sprintf("pinned_%dx%d.txt", size[0], size[1])), d.View()+"\n")
	}
}
