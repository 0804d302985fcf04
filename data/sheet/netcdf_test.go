package sheet_test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// readNetCDF returns each column's cells, joined by bars, under "sheet: column".
func readNetCDF(t *testing.T, name string) map[string]string {
	t.Helper()
	columns := map[string]string{}
	file := sheet.File{Name: name, Path: storetest.TestData("netcdf", name), Scratch: t.TempDir()}
	storetest.Must(t, sheet.NewNetCDF().Read(t.Context(), file, func(s *sheet.Sheet) error {
		var rows [][]string
		for batch, err := range s.Batches {
			storetest.Must(t, err)
			storetest.Must(t, batch(func(_ int, cells []string) error {
				rows = append(rows, cells)
				return nil
			}))
		}
		for i, heading := range rows[0] {
			var cells []string
			for _, row := range rows[1:] {
				cells = append(cells, row[i])
			}
			columns[strings.TrimPrefix(s.Name, "dimension ")+": "+heading] = strings.Join(cells, "|")
		}
		return nil
	}))
	return columns
}

func wantColumns(t *testing.T, name string, want map[string]string) {
	t.Helper()
	got := readNetCDF(t, name)
	for column, cells := range want {
		if got[column] != cells {
			t.Errorf("%s is %q, want %q", column, got[column], cells)
		}
	}
	if len(got) != len(want) {
		t.Errorf("got %d columns, want %d: %q", len(got), len(want), got)
	}
}

func needNcdump(t *testing.T) {
	t.Helper()
	if _, err := exec.LookPath("ncdump"); err != nil {
		t.Skip("ncdump is not installed")
	}
}

func TestNetCDFFollowsTheConventions(t *testing.T) {
	want := map[string]string{
		"time: time":            "2024-01-01T00:00:00Z|2024-01-01T00:05:00Z|2024-01-01T00:10:00Z",
		"time: late":            "2024-01-01T00:00:00Z|2024-01-01T00:15:00Z|2024-01-01T00:45:00Z",
		"time: unsigned":        "30000|40000|",
		"time: unsigned_packed": "0.5|100|",
		"time: wide_range":      "1|200|255",
		"time: packed":          "0.3||100",
		"time: bounds_unpacked": "0.2|0.3|",
		"time: falling":         "98||80",
		"time: bounded":         "0.1||",
		"time: missing":         "||2.5",
		"time: missing_text":    "1||3",
		"time: own_fill":        "-32767||1",
		"time: unwritten":       "1||",
		"time: squeezed":        "7|8|9",
		"time: total":           "5|6|7",
		"time: age":             "24|24|24",
		"time: state":           "on|a;\"\nb|",
		"time: name":            "Bilt|Bilt|Bilt",
		"station: name":         "Bilt",
	}
	t.Run("classic", func(t *testing.T) { wantColumns(t, "conventions.nc", want) })
	t.Run("NetCDF-4", func(t *testing.T) {
		needNcdump(t)
		wantColumns(t, "conventions4.nc", want)
	})
}

func TestNetCDFWithTheStationFirst(t *testing.T) {
	wantColumns(t, "station_first.nc", map[string]string{
		"time: time": "2024-01-01T00:00:00Z|2024-01-01T00:05:00Z|2024-01-01T00:10:00Z",
		"time: x":    "4|5|6",
		"time: id":   "H12|H12|H12",
	})
}

func TestNetCDFGroupsAndStrings(t *testing.T) {
	needNcdump(t)
	wantColumns(t, "groups.nc", map[string]string{
		"time: time":          "2024-01-01T00:00:00Z|2024-01-01T01:00:00Z",
		"time: x":             "1|2",
		"time: home":          "Anna, 1|é",
		"time: ean":           "871687120000000001|",
		"time: flag":          "y|",
		"time: meta/x":        "3|4",
		"time: data":          "0.1|",
		"house 2/time: time":  "2024-02-02T00:00:00Z",
		"house 2/time: x":     "9",
		"house 2/time: group": "house 2",
	})
}
