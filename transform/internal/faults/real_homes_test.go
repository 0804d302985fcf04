package faults

import (
	"archive/zip"
	"bufio"
	"math"
	"math/rand/v2"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// realSet is homes that are each other's neighbours.
type realSet struct {
	name  string
	homes []testHome
}

func realSets(t *testing.T) []realSet {
	zonnedael := readMapped(t, "zonnedael")
	swiss := readMapped(t, "swiss_heat_pumps")
	radiation := readRadiation(t)
	random := rand.New(rand.NewPCG(1, 1))
	var withPV, withTariffs []testHome
	for _, h := range zonnedael[:len(zonnedael)/2] {
		use := h.amounts[data.ImportLow]
		h = h.clone()
		h.amounts[data.Solar] = panels(h.grid, radiation, random)
		withPV = append(withPV, h.withGrid(use))
	}
	for _, h := range swiss {
		withTariffs = append(withTariffs, h.withGrid(h.amounts[data.ImportLow]))
	}
	return []realSet{
		{"Zonnedael", zonnedael},
		{"Zonnedael with PV", withPV},
		{"Swiss, 7 weeks", swiss},
		{"Swiss, with tariffs", withTariffs},
		{"Swiss, with sub-meters", readSubMetered(t)},
		{"Ausgrid", []testHome{readAusgrid(t)}},
	}
}

// readColumns returns a table's grid, and some of its columns.
func readColumns(t *testing.T, path, stamps string, names ...string) (data.Grid, [][]float64) {
	table := storetest.Read(t, path)
	first := table.Cells[stamps][0].(int64)
	step := table.Cells[stamps][1].(int64) - first
	// The files count in different units, and all have steps of minutes.
	unit := int64(1)
	for step*unit < int64(time.Minute) {
		unit *= 1000
	}
	var columns [][]float64
	for _, name := range names {
		columns = append(columns, table.Floats(name))
	}
	return data.Grid{Start: data.Stamp(first * unit), Step: time.Duration(step * unit), Len: table.Rows}, columns
}

func readMapped(t *testing.T, name string) (homes []testHome) {
	folders := store.Folders{Mapped: storetest.Real(t, name, "mapped")}
	paths, _ := filepath.Glob(filepath.Join(folders.Mapped, "household_*"))
	for id := int64(1); int(id) <= len(paths); id++ {
		grid, columns := readColumns(t, folders.HouseholdPath(id), data.ReadingDate, data.ImportLow.String())
		readings := columns[0]
		h := testHome{id: id, grid: grid, lost: make([]bool, grid.Len), decimals: 3}
		amounts := make([]float64, grid.Len)
		known := grid.Len - len(data.SkipNulls(readings))
		for row, reading := range readings {
			h.lost[row] = data.IsNull(reading)
			if !h.lost[row] && row > known {
				data.Fill(amounts[known+1:row+1], (reading-readings[known])/float64(row-known))
				known = row
			}
		}
		h.amounts = map[data.Meter][]float64{data.ImportLow: amounts}
		homes = append(homes, h)
	}
	return homes
}

// readSubMetered keeps each home's last year.
func readSubMetered(t *testing.T) (homes []testHome) {
	paths, _ := filepath.Glob(filepath.Join(storetest.Real(t, "heat_pumps", "swiss"), "*.parquet"))
	for i, path := range paths {
		grid, columns := readColumns(t, path, "time_utc", "total_kwh", "heat_pump_kwh")
		h := testHome{id: int64(i + 1), grid: grid, lost: make([]bool, grid.Len), decimals: 3}
		h.amounts = map[data.Meter][]float64{data.ImportLow: columns[0], data.HeatPump: columns[1]}
		for _, amounts := range h.amounts {
			usual := data.Mean(amounts)
			for row, amount := range amounts {
				if data.IsNull(amount) {
					amounts[row] = usual
					h.lost[row] = true
				}
			}
		}
		homes = append(homes, h.cut(max(grid.Len-365*h.rowsPerDay(), 0), grid.Len))
	}
	return homes
}

// readAusgrid takes Sydney's wall clock for the Dutch winter's, as someone who imports the file might.
// Its stamps are an hour late in the Australian summer, which is put right here.
func readAusgrid(t *testing.T) testHome {
	path := storetest.Real(t, "ausgrid_pv_home.parquet")
	grid, columns := readColumns(t, path, "time", "import_kwh", "export_kwh", "pv_kwh")
	sydney, err := time.LoadLocation("Australia/Sydney")
	storetest.Must(t, err)
	h := testHome{id: 1, grid: grid, lost: make([]bool, grid.Len), decimals: 3, amounts: map[data.Meter][]float64{}}
	for i, m := range []data.Meter{data.ImportLow, data.ExportLow, data.Solar} {
		h.amounts[m] = make([]float64, grid.Len)
		for row := 1; row < grid.Len; row++ {
			const standardTime = 10 * time.Hour
			wall := grid.At(row - 1).Add(-standardTime).Wall(sydney)
			h.amounts[m][row] = columns[i][min(grid.Row(wall), grid.Len-1)]
		}
	}
	return h
}

// readRadiation returns De Bilt's in kW/m², by the end of the hour.
func readRadiation(t *testing.T) map[data.Stamp]float64 {
	// These are the file's columns.
	const (
		date      = 1
		hour      = 2
		radiation = 11
	)
	archive, err := zip.OpenReader(storetest.Real(t, "knmi", "uurgeg_260_2011-2020.zip"))
	storetest.Must(t, err)
	defer archive.Close()
	file, err := archive.File[0].Open()
	storetest.Must(t, err)
	byHour := map[data.Stamp]float64{}
	for lines := bufio.NewScanner(file); lines.Scan(); {
		cells := strings.Split(strings.ReplaceAll(lines.Text(), " ", ""), ",")
		if len(cells) <= radiation {
			continue
		}
		day, _ := time.Parse("20060102", cells[date])
		end, _ := strconv.Atoi(cells[hour])
		joules, _ := strconv.ParseFloat(cells[radiation], 64)
		byHour[data.StampOf(day).Add(time.Duration(end)*time.Hour)] = joules / 360
	}
	return byHour
}

// panels makes PV from measured radiation, on a roof that faces anywhere from east to west.
func panels(grid data.Grid, radiation map[data.Stamp]float64, random *rand.Rand) []float64 {
	const inverterStart = 0.008 // of the peak power
	peakKW := 1.5 + 5*random.Float64()
	bestHour := 11.67 + 8*(random.Float64()-0.5)
	amounts := make([]float64, grid.Len)
	for row := range amounts {
		middle := grid.At(row).Add(-grid.Step / 2)
		before := middle.Add(30 * time.Minute).Floor(time.Hour)
		share := time.Duration(middle - before.Add(-30*time.Minute)).Hours()
		sun := radiation[before]*(1-share) + radiation[before.Add(time.Hour)]*share
		hour := time.Duration(middle - middle.Floor(data.Day)).Hours()
		sun *= (0.5 + 0.6*max(math.Cos((hour-bestHour)*math.Pi/12), 0)) * (0.9 + 0.2*random.Float64())
		if sun > inverterStart {
			amounts[row] = peakKW * sun * grid.Step.Hours()
		}
	}
	return amounts
}
