package tui

import (
	"os"
	"strings"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// yearOfHours has 1 kWh in each hour of 2023 by its stamps, but 5 in the one from 14 July 16:00.
func yearOfHours(t *testing.T) store.Folders {
	minuteOf := func(at time.Time) int { return int(at.Sub(storetest.Start.Time()) / time.Minute) }
	peakEnds := time.Date(2023, time.July, 14, 17, 0, 0, 0, time.UTC)
	var minutes []int
	var readings []float64
	total := 100.0
	for hour := range 365*24 + 1 {
		at := time.Date(2023, time.January, 1, hour, 0, 0, 0, time.UTC)
		total++
		if at.Equal(peakEnds) {
			total += 4
		}
		minutes = append(minutes, minuteOf(at))
		readings = append(readings, total)
	}
	home := []store.NamedColumn{storetest.Minutes(minutes...), storetest.Floats(data.ImportLow.String(), readings...)}
	return storetest.Project(t, home)
}

func TestAllScreensTellOneTime(t *testing.T) {
	d := explore(t, yearOfHours(t), 120, 30).press("r")
	d.plotHome(1).press("t", "14 Jul 18:00", "enter").sees("Fri 14 Jul 2023 18:00-19:00", " 5 kW", "Europe/Amsterdam")
	d.press("y").sees("18:00-19:00 · Europe/Amsterdam", "2023-07-14 17:00 UTC")
	d.press("esc", "3").sees("> 2023-07-14 19:00 2023-07-14 17:00")
	d.press("6").sees("Fri 14 Jul 2023 18:00-")
	d.press("7", "A", "Peaks", "enter").sees("2023-07-14 18:00+02:00")
}

func TestStampsOnALocalClockStayRight(t *testing.T) {
	for clock, want := range map[string]string{"UTC+1": "17:00-18:00", "UTC+10": "16:00-17:00"} {
		d := explore(t, yearOfHours(t), 120, 30)
		d.workspace.Given.Clock = new(must(data.ParseClock(clock)))
		d.press("ctrl+r").plotHome(1).press("P", "y").sees("Fri 14 Jul 2023 "+want, "2023-07-14 17:00 "+clock)
	}
}

func TestColumnsKeepToLocalDays(t *testing.T) {
	d := explore(t, yearOfHours(t), 400, 30).plotHome(1).sees("mean per 1d")
	for _, day := range []string{"Sun 26 Mar 2023", "Mon 27 Mar 2023", "Sun 29 Oct 2023", "Mon 30 Oct 2023"} {
		d.press("t", day[len("Sun "):], "enter", "0").sees(day + "  mean 1")
	}
	d.press("t", "29 Oct 01:00", "enter", "l").sees("02:00 CEST-02:00 CET").press("l").sees("02:00 CET-03:00 CET")
}

// The plot of a year has a day for each of its 366 columns, from column 10 on.
func TestADraggedStretchZoomsAndExportsItsRows(t *testing.T) {
	d := explore(t, yearOfHours(t), 378, 30).press("r").plotHome(1)
	d.drag(100, 101).sees("mean per 1d")

	d.mouse(tea.MouseButtonLeft, 100, 8)
	d.send(tea.MouseMsg{X: 130, Y: 40, Button: tea.MouseButtonLeft, Action: tea.MouseActionMotion})
	d.sees(" 31d ").press("l").seesNo(" 31d ")
	d.send(tea.MouseMsg{X: 130, Y: 8, Action: tea.MouseActionRelease})
	d.sees("mean per 1d")

	// 1 April to 30 April, backwards. Their 360 columns of two hours leave three on either side.
	d.drag(129, 100).sees("mean per 2h", "31 Mar - 1 May 2023 · 732 kWh")
	path := t.TempDir() + "/april.csv"
	d.press("e", "ctrl+u", path, "enter").sees("--from '2023-03-31 17:00'", "--to '2023-05-01 04:00'")
	if rows := strings.Count(string(must(os.ReadFile(path))), "\n") - 1; rows != 732 {
		t.Errorf("the export has %d rows", rows)
	}
}
