package appliance

import (
	"encoding/csv"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// realData is the public data that the scores rest on.
type realData struct {
	homes, days                  []scene
	washers, dishwashers, dryers []device
}

var alreadyRead *realData

func readReal(t testing.TB) *realData {
	if alreadyRead == nil {
		days := readHomes(t, "days")
		alreadyRead = &realData{
			homes:       readHomes(t, "homes"),
			days:        days,
			washers:     append(readDevices(t, WashingMachine, "tracebase_washing_machine"), devicesOf(days, WashingMachine)...),
			dishwashers: append(readDevices(t, Dishwasher, "tracebase_dishwasher"), devicesOf(days, Dishwasher)...),
			dryers:      readDevices(t, TumbleDryer, "tracebase_tumble_dryer", "eco_tumble_dryer"),
		}
	}
	return alreadyRead
}

// readCycles returns the rows of a folder's cycles.csv by their first column.
func readCycles(t testing.TB, folder string) map[string][][]string {
	file, err := os.Open(storetest.Real(t, "appliances", folder, "cycles.csv"))
	storetest.Must(t, err)
	defer file.Close()
	rows, err := csv.NewReader(file).ReadAll()
	storetest.Must(t, err)
	byFile := map[string][][]string{}
	for _, row := range rows[1:] {
		byFile[row[0]] = append(byFile[row[0]], row)
	}
	return byFile
}

// recording is a file of stamped watts.
type recording struct {
	table *storetest.Table
	ms    []float64
}

func readRecording(t testing.TB, folder, name string) recording {
	table := storetest.Read(t, storetest.Real(t, "appliances", folder, name+".parquet"))
	at := slices.IndexFunc(table.Columns, func(column string) bool { return strings.HasPrefix(column, "time") })
	return recording{table, table.Floats(table.Columns[at])}
}

// resample holds each reading until the next, for up to two minutes, and returns kW at traceStep.
func resample(ms, watts []float64, fromMs, toMs float64) (kW []float64) {
	const heldMs = 120_000
	next, _ := slices.BinarySearch(ms, fromMs)
	for at := fromMs; at < toMs; at += float64(traceStep.Milliseconds()) {
		for next < len(ms) && ms[next] <= at {
			next++
		}
		if next == 0 || at-ms[next-1] > heldMs {
			kW = append(kW, data.Null())
		} else {
			kW = append(kW, watts[next-1]/1000)
		}
	}
	return kW
}

func parseCycle(t testing.TB, row []string, ms, watts []float64) trueCycle {
	var ends [2]float64
	for i := range ends {
		at, err := time.Parse(time.DateTime, row[2+i])
		storetest.Must(t, err)
		ends[i] = float64(at.UnixMilli())
	}
	kWh, err := strconv.ParseFloat(row[4], 64)
	storetest.Must(t, err)
	c := trueCycle{row[1], (ends[0] - ms[0]) / 60_000, (ends[1] - ms[0]) / 60_000, kWh, true, nil}
	if len(row) > 5 {
		missing, err := strconv.ParseFloat(row[5], 64)
		storetest.Must(t, err)
		c.Asked = missing <= 0.5
	}
	c.KW = resample(ms, watts, ends[0], ends[1])
	return c
}

// readHomes reads the long homes or the short days, with their sub-meters' cycles.
func readHomes(t testing.TB, folder string) (scenes []scene) {
	for name, rows := range readCycles(t, folder) {
		r := readRecording(t, folder, name)
		s := scene{Home: name, Name: name, KW: r.table.Floats("mains_w")}
		if folder == "days" {
			s.Home = folder
			s.Step = 10 * time.Second
			s.KW = averaged(resample(r.ms, s.KW, r.ms[0], r.ms[len(r.ms)-1]), int(s.Step/traceStep))
		} else {
			s.Step = time.Duration(r.ms[1]-r.ms[0]) * time.Millisecond
			for row := range s.KW {
				s.KW[row] /= 1000
			}
		}
		meters := map[string][]float64{}
		for _, row := range rows {
			if meters[row[1]] == nil {
				meters[row[1]] = r.table.Floats(row[1] + "_w")
			}
			s.Cycles = append(s.Cycles, parseCycle(t, row, r.ms, meters[row[1]]))
		}
		scenes = append(scenes, s)
	}
	slices.SortFunc(scenes, func(a, b scene) int { return strings.Compare(a.Name, b.Name) })
	return scenes
}

// device is one machine's recorded cycles.
type device struct {
	Name   string
	Cycles []trueCycle
}

// readDevices reads the single machines of a kind.
func readDevices(t testing.TB, kind Kind, files ...string) (devices []device) {
	cycles := readCycles(t, "traces")
	for _, file := range files {
		r := readRecording(t, "traces", file)
		watts := r.table.Floats("power_w")
		names := r.table.Cells["device"]
		for from := 0; from < len(names); {
			to := from
			for to < len(names) && names[to] == names[from] {
				to++
			}
			d := device{Name: fmt.Sprint(names[from])}
			for _, row := range cycles[file] {
				if row[1] == d.Name {
					c := parseCycle(t, row, r.ms[from:to], watts[from:to])
					c.Appliance = kind.String()
					d.Cycles = append(d.Cycles, c)
				}
			}
			devices = append(devices, d)
			from = to
		}
	}
	return devices
}

// devicesOf returns the machines of a kind in the short days whose cycles were recorded to their end.
func devicesOf(days []scene, kind Kind) (devices []device) {
	for _, short := range days {
		d := device{Name: short.Name}
		for _, c := range short.Cycles {
			if c.Appliance == kind.String() && short.row(c.To+5) < len(short.KW) {
				d.Cycles = append(d.Cycles, c)
			}
		}
		if len(d.Cycles) > 0 && d.Name != mixedUpWasher {
			devices = append(devices, d)
		}
	}
	return devices
}
