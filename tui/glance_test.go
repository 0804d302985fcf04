package tui

import (
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// steadyMeters is a home whose meters each count so many kW, in steps of an hour.
func steadyMeters(days int, kW map[data.Meter]float64) []store.NamedColumn {
	minutes := make([]int, 24*days+1)
	for hour := range minutes {
		minutes[hour] = 60 * hour
	}
	columns := []store.NamedColumn{storetest.Minutes(minutes...)}
	for meter, power := range kW {
		readings := make([]float64, len(minutes))
		for hour := range readings {
			readings[hour] = 100 + power*float64(hour)
		}
		columns = append(columns, storetest.Floats(meter.String(), readings...))
	}
	return columns
}

// allFlows has a household use of 0.5 + 0.25 - 0.125 + 0.375 - 0.25 = 0.75 kW.
var allFlows = map[data.Meter]float64{
	data.ImportLow: 0.5, data.ImportHigh: 0.25, data.ExportLow: 0.125, data.Solar: 0.375, data.HeatPump: 0.25,
}

func (d *driver) openHome(id int64) *driver {
	d.at.SelectHome(id)
	return d.press("1", "enter").sees("[Home]")
}

// seesInLine wants some texts on one line, in their order.
func (d *driver) seesInLine(texts ...string) *driver {
	d.Helper()
	hasAll := func(line string) bool {
		for _, text := range texts {
			_, rest, found := strings.Cut(line, text)
			if !found {
				return false
			}
			line = rest
		}
		return true
	}
	for line := range strings.SplitSeq(d.View(), "\n") {
		if hasAll(line) {
			return d
		}
	}
	d.Fatalf("no line has %q:\n%s", texts, d.View())
	return d
}

func TestTheBalanceAddsUpBeforeAndAfterARun(t *testing.T) {
	homes := storetest.Project(t, steadyMeters(10, allFlows), steadyMeters(10, allFlows))
	d := explore(t, homes, 160, 50)
	for _, origin := range []string{"preview ·", "calculated · 1h"} {
		d.openHome(1).sees(origin)
		for range 2 { // the home, and its project of like homes
			d.sees("Balance of 10 days", "Not a whole year").seesInLine("> import", "0.75 kW")
			d.seesInLine("│ import", " 180 kWh").seesInLine("│ export", " 30 kWh").seesInLine("│ PV", " 90 kWh")
			d.seesInLine("│ heat pump", " 60 kWh").seesInLine("│ household", " 180 kWh").seesInLine("net import", " 150 kWh")
			d.press("u")
		}
		d.press("r")
	}
}

func TestAMeterThatAHomeLacksHasNoRow(t *testing.T) {
	d := explore(t, storetest.Project(t,
		steadyMeters(3, map[data.Meter]float64{data.ImportLow: 1, data.HeatPump: 0}),
		steadyMeters(3, map[data.Meter]float64{data.Gas: 0.5}),
		steadyMeters(3, map[data.Meter]float64{data.ImportLow: 1, data.ExportLow: 0.5}),
	), 160, 50)
	for range 2 {
		d.openHome(1).seesInLine("│ import", " 72 kWh").seesNo("heat pump").seesNo("export").seesNo("household")
		d.openHome(2).seesInLine("> gas", "0.5 m3/1h").seesInLine("│ gas", " 36 m3").seesNo("import")
		// What a home uses is unknown if it exports without a PV meter.
		d.openHome(3).seesInLine("net import", " 36 kWh").seesNo("household")
		d.press("r")
	}
}

func TestTheBalanceIsOfTheYearAtTheCursor(t *testing.T) {
	home := steadyMeters(800, map[data.Meter]float64{data.ImportLow: 1}) // from 1 June 2023
	d := explore(t, storetest.Project(t, home), 160, 50).inUTC().openHome(1)
	d.sees("Balance of a year", "1 Jun 2023 - 30 May 2024", "8,760 kWh").seesNo("Not a whole")
	d.press("t", "2024-07-01", "enter").sees("1 Jan - 31 Dec 2024", "8,784 kWh")
	d.press("G").sees("9 Aug 2024 - 8 Aug 2025", "8,760 kWh")
}

func TestASumThatLacksAPartIsInDoubt(t *testing.T) {
	folders := storetest.Project(t, steadyMeters(10, allFlows))
	writeFile(t, folders.Mapped+"/../decisions.txt", "leave-out 1 import-low from 2023-06-03 01:00 to 2023-06-05 00:00\n")
	d := explore(t, folders, 160, 50).inUTC().openHome(1)
	d.seesInLine("│ import", "~144 kWh").sees("20.0% missing", "****").seesNo("net import")
	d.seesInLine("│ PV", " 90 kWh").press("j", "j", "n").sees("* leave-out import-low (corrected)")
	d.seesInLine("> import", "no value")
}

func TestHomeWalksToAFindingAndOpensItsRow(t *testing.T) {
	d := exploreBroken(t).openHome(3).press("n").seesInLine("> heat pump", "* frozen (repaired)")
	d.press("n").sees("no more findings").press("enter").sees("[Series]", data.HeatPumpTotal.String())
	d.press("esc", "v", "room temp", "enter").sees("[Home]", "> living room temperature")
	d.press("k").sees("> household", "  living room temperature")
}

func TestAPinIsDrawnInHomeAndGrid(t *testing.T) {
	d := explore(t, steadyHomes(t, 1, 2, 6), 160, 50).openHome(1).press("c")
	d.openHome(2).sees("2 kW ⠒⠒ 1", "⠒⠒ Home 1").press("shift+tab").sees("⠒⠒ Home 1")
	with := d.View()
	_, line := d.press("C").seesNo("⠒⠒ Home").find("0┤")
	plots := func(view string) string { return strings.Join(strings.Split(view, "\n")[3:line+1], "") }
	if plots(with) == plots(d.View()) {
		t.Error("the pin leaves no trace in the plots")
	}
}

func TestTotalImportHasItsDeliveredValuesAndAverageInAPreview(t *testing.T) {
	d := explore(t, steadyHomes(t, 1, 2, 6), 160, 50).plotHome(1).press("O", "p")
	d.sees(data.ImportTotal.String(), "as delivered: 1 kW", "project average: 3 kW")
}

func TestTheGridFollowsBrowseAndOpensAHome(t *testing.T) {
	var kW []float64
	for home := range 30 {
		kW = append(kW, 1+float64(home)/10)
	}
	d := explore(t, steadyHomes(t, kW...), 80, 24).press("/", "house > 2", "enter", "s", "peak", "enter")
	d.press("enter", "shift+tab").sees("[Grid]", "1-12 of 28", "4┤")
	d.seesInLine("> Home 30", "3.9 kW", "Home 29", "3.8 kW", "Home 28", "3.7 kW")
	d.press("j", "l").sees("> Home 26").press("G").sees("> Home 3 ", "25-28 of 28").seesNo("Home 2 ")
	d.click("Home 5").click("Home 5").sees("[Home]", "Home 5", "1.4 kW")
}

func TestTheGridShowsEachHomesOwnState(t *testing.T) {
	one := map[data.Meter]float64{data.ImportLow: 0.5}
	folders := storetest.Project(t, steadyMeters(3, one), steadyMeters(3, one), steadyMeters(3, one),
		steadyMeters(3, map[data.Meter]float64{data.ImportLow: 9}),
		steadyMeters(3, map[data.Meter]float64{data.Gas: 1}), steadyMeters(3, one))
	writeFile(t, folders.HouseholdPath(6), "PAR1")
	// The home that uses eighteen times as much goes off the scale, and does not flatten the others.
	explore(t, folders, 160, 50).press("2", "shift+tab").sees("0.5┤", "↑↑↑", "no such meter", "Parquet")
}

func TestTheGridsMeanWeighsEachStepAlike(t *testing.T) {
	// 1 kWh in each of 4,800 hours, and 12 more in the last, whose column is shorter than the others.
	minutes := make([]int, 4801)
	readings := make([]float64, len(minutes))
	for hour := range minutes {
		minutes[hour] = 60 * hour
		readings[hour] = 100 + float64(hour)
	}
	readings[4800] += 12
	home := []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportLow.String(), readings...)}
	explore(t, storetest.Project(t, home), 80, 24).press("2", "shift+tab").sees(" " + data.Amount(4812.0/4800) + " kW")
}

func TestHomeSaysThatItsHeatPumpHasTheBooster(t *testing.T) {
	const remark = "Booster counts as heat pump."
	d := explore(t, storetest.Project(t,
		steadyMeters(3, map[data.Meter]float64{data.ImportLow: 2, data.HeatPump: 1, data.Booster: 0.5}),
		steadyMeters(3, map[data.Meter]float64{data.ImportLow: 2, data.HeatPump: 1}),
	), 160, 50)
	d.openHome(1).seesInLine("│ heat pump", " 108 kWh").sees(remark)
	d.openHome(2).seesInLine("│ heat pump", " 72 kWh").seesNo(remark)
}

func TestARepairHasOneMarkInEveryView(t *testing.T) {
	d := exploreBroken(t).openHome(3).press("n", "enter", "0")
	for _, view := range []string{"[Series]", "[Carpet]", "[Home]"} {
		d.sees(view, "**", "* heat pump").seesNo("!!").press("shift+tab")
	}
}

func TestARemarkNeverRunsIntoTheCaption(t *testing.T) {
	d := exploreBroken(t).openHome(3).press("n", "enter", "0", "shift+tab")
	d.send(tea.WindowSizeMsg{Width: 100, Height: 24})
	d.seesInLine("frozen (repaired) ", " calculated · preview · 5min steps · Europe/Amsterdam")
	d.send(tea.WindowSizeMsg{Width: 60, Height: 24})
	d.sees("frozen (repaired) ──").seesNo("Amsterdam")
}
