package tui

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/importer"
)

// kettleHome has readings of 0.72 kW every 10 s on 1 June, with 3.6 kW from 10:01:20 to 10:02:00.
// On 2 June it has a reading every 5 minutes.
func kettleHome(t *testing.T) store.Folders {
	t.Chdir(t.TempDir())
	start := time.Date(2023, 6, 1, 0, 0, 0, 0, time.UTC)
	lines := []string{"HuisIdLeverancier,ReadingDate," + data.ImportLow.String()}
	wattHours := 0
	for second := 0; second <= 2*86400; second += 10 {
		wattHours += 2
		if second > 36080 && second <= 36120 {
			wattHours += 8
		}
		if second <= 86400 || second%300 == 0 {
			at := start.Add(time.Duration(second) * time.Second)
			lines = append(lines, fmt.Sprintf("a,%s,%.3f", at.Format(time.DateTime), float64(wattHours)/1000))
		}
	}
	writeFile(t, "home.csv", strings.Join(lines, "\n"))
	folders := store.Workspace(".")
	_, err := importer.Run(t.Context(), importer.Options{Files: []string{"home.csv"}, Folders: folders})
	storetest.Must(t, err)
	return folders
}

func TestThePlotZoomsIntoFineData(t *testing.T) {
	d := explore(t, kettleHome(t), 80, 24).press("enter", "enter").sees("has fine data")
	d.press("t", "2023-06-01 12:00", "enter").press(strings.Fields("+ + + + + + + + + + + + + + +")...)
	d.sees("kW · mean per 1s · fine data", "12:00:00-12:00:01", "mean 0.72 kW")
	d.press("-", "-", "-", "P").sees("mean per 10s", "12:01:20-12:01:30", "mean 3.6 kW")

	d.press("e", "ctrl+u", "fine.csv", "enter").sees("--table fine")
	if text := string(must(os.ReadFile("fine.csv"))); !strings.Contains(text, "2023-06-01 10:01:30,7.228\n") {
		t.Errorf("the export is:\n%s", text)
	}

	d.press("esc", "t", "2023-06-02 12:00", "enter").sees("no fine data here", "0.72 kW")
	d.press("0", "K").sees("kWh/5min").seesNo("fine data, as delivered")
}
