package importer_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func TestADailyCounterKeepsWhatItCounted(t *testing.T) {
	const perDay = 96
	for seed := range uint64(5) {
		d := newDesk(t, oneMeter("", ""))
		random := rand.New(rand.NewPCG(seed, 1))
		var today, total float64
		// The row at midnight has the total of the day before.
		counter := func(row int, _ time.Time) any {
			if row%perDay == 1 {
				today = 0
			}
			used := milli(0.05 + random.Float64()/4)
			if row > 0 {
				today += used
				total += used
			}
			return milli(today)
		}
		d.imports(d.series("a.csv", "t,v", monday, quarter, 5*perDay+1, counter), "starts again each day")
		d.totals(highDiff, total)
	}
}

func TestARestartHidesTheLastStepOfItsDay(t *testing.T) {
	d := newDesk(t, oneMeter("", "values: daily_counter"))
	d.write("a.csv", "t,v\n2024-06-03 23:15,9\n2024-06-03 23:30,9.5\n2024-06-03 23:45,10\n"+
		"2024-06-04 00:00,0\n2024-06-04 00:15,0.25\n")
	d.imports("a.csv")
	d.has(highDiff, "03 23:15", 0, 0.5, 0.5, math.NaN(), 0.25)
}

func TestDailyAmountsAreEstimatesOfTheirOwnDay(t *testing.T) {
	d := newDesk(t, oneMeter(amsterdam, "values: energy"))
	// The clock skips an hour on the 31st, and the 2nd is missing.
	d.imports(d.write("a.csv", "t,v\n2024-03-29,24\n2024-03-30,48\n2024-03-31,23\n2024-04-01,12\n2024-04-03,6\n"),
		"shared among", "113 kWh")
	readings := d.table(1).Floats(high)
	for row, want := range map[int]float64{24: 24, 48: 72, 49: 73, 71: 95, 95: 107, 100: math.NaN(), 143: 113} {
		if !near(readings[row], want) {
			t.Errorf("the reading after %d hours is %v, want %v", row, readings[row], want)
		}
	}
	d.totals(highDiff, 0)
}

func TestPhasesAddUpWhereAllHaveAValue(t *testing.T) {
	const config = "imports: [{name: s, time: {column: t}, variables: [{name: %s, %s, values: energy}]}]"
	for _, key := range []string{"sum: [P L1, P L2]", "column: [P L1, P L2]"} {
		d := newDesk(t, fmt.Sprintf(config, high, key))
		d.write("in/home_L1.csv", "t,P L1\n2024-06-03 12:00,0.1\n2024-06-03 12:15,0.2\n2024-06-03 12:30,0.3\n")
		d.write("in/home_L2.csv", "t,P L2\n2024-06-03 12:00,0.01\n2024-06-03 12:15,\n2024-06-03 12:30,0.03\n")
		d.imports("in", "another column of their sum", "1 household")
		d.has(highDiff, "03 11:45", 0, 0.11, math.NaN(), 0.33)
	}
}

func TestEachShapeOfAFileGivesTheSameAmounts(t *testing.T) {
	const config = "imports: [{name: s, time: {%s}, variables: [{name: %s, values: energy, %s}]}]"
	const plain = "2024-06-03 12:00,0.1\n2024-06-03 12:15,0.2\n2024-06-03 12:30,\n2024-06-03 12:45,0.4\n"
	for _, c := range []struct{ name, time, variable, text string }{
		{"headless.csv", "column: column 1", "column: column 2", plain},
		{"footers.csv", "column: t", "column: v", "t,v\n" + plain + "4 rows\nMade 2024-07-01 10:00,\nhttps://a.b/12\n"},
		{"twice.csv", "column: t", "column: v", "t,v\n" + strings.Replace(plain, "0.2\n", "0.2\n#note,a\nt,v\n", 1)},
		{"units.csv", "column: t", "column: v", "t;v\n2024-06-03 12:00;100 Wh\n2024-06-03 12:15;0,2 kWh\n" +
			"2024-06-03 12:30;unavailable\n2024-06-03 12:45;400Wh\n"},
		{"repeated.csv", "column: t", "column: Grid", ",PV,Grid\nt,[kWh],[kWh]\n" + strings.ReplaceAll(plain, ",", ",9,")},
		{"across.csv", "column: time", "column: value, when: {id: grid}", "id,2024-06-03T12:00,2024-06-03T12:15," +
			"2024-06-03T12:30,2024-06-03T12:45\npv,1,1,1,1\ngrid,0.1,0.2,,0.4\n"},
		{"day.csv", "column: day, time_of_day: time", "column: value",
			"day,12:00,12:15,12:30,12:45,total\n2024-06-03,0.1,0.2,,0.4,0.7\n"},
		{"periods.csv", "column: day, time_of_day: time", "column: value",
			"day;11:45-12:00;12:00-12:15;12:15-12:30;12:30-12:45\n2024-06-03;0,1;0,2;;0,4\n"},
		{"ranges.csv", "column: t", "column: v", "t,v\n2024-06-03 11:45 - 12:00,0.1\n2024-06-03 12:00 to 12:14,0.2\n" +
			"2024-06-03 12:15 tot 12:30,\n2024-06-03 12:30 to 2024-06-03 12:45,0.4\n"},
		{"fill.csv", "column: t", "column: v, attrs: {units: kWh, _FillValue: -999, long_name: Import}",
			"t,v\n" + strings.Replace(plain, ",\n", ",-999\n", 1)},
		{"records.json", "column: t", "column: v.kwh, when: {meter: grid}", `{"meter": "grid", "rows": [
			{"t": "2024-06-03 14:00 CEST", "v": {"kwh": 0.1}}, {"t": "2024-06-03 14:15 CEST+0200", "v": {"kwh": 0.2}},
			{"t": "2024-06-03 12:30Z", "v": null}, {"t": "2024-06-03 12:45Z", "v": {"kwh": "0.4"}}]}`},
		{"columns.json", "column: t", "column: v", `{"t": [1717416000, 1717416900, 1717417800, 1717418700],
			"v": [0.1, 0.2, null, 0.4]}`},
		{"keys.json", "column: time", "column: value", `{"data": {"2024-06-03 12:00": 0.1, "2024-06-03 12:15": 0.2,
			"2024-06-03 12:30": null, "2024-06-03 12:45": 0.4}}`},
		{"pairs.jsonl", "column: column 1", "column: column 2",
			"[1717416000.0, 0.1]\n[1717416900, 0.2]\n[1717417800, null]\n[1717418700, 0.4]\n"},
	} {
		t.Run(c.name, func(t *testing.T) {
			d := newDesk(t, fmt.Sprintf(config, c.time, high, c.variable))
			d.imports(d.write(c.name, c.text))
			d.has(highDiff, "03 11:45", 0, 0.1, 0.2, math.NaN(), 0.4)
		})
	}
}

func TestARefusalOfAShapeNamesItsCause(t *testing.T) {
	d := newDesk(t, oneMeter("", "input_units: Wh"))
	d.refuses(d.write("a.csv", "t,v,w\n2024-06-03 12:00,1,5\nt,w,v\n2024-06-03 12:15,6,2\n"), "line 3 starts a table")
	d.refuses(d.write("a.csv", "t,v,v\n2024-06-03 12:00,1,5\n"), `say which with "v (1)" or "v (2)"`)
	d.refuses(d.write("a.csv", "t,v\n2024-06-03 12:00,1 kWh\n"), "are in kWh, and its input_units say Wh")
	d.refuses(d.write("a.csv", "t,v\n2024-06-03 12:00,1 Wh\n2024-06-03 12:15,2 m3\n"), "line 3", "m3 measures volume")
	d.refuses(d.write("a.json", `[{"t": "2024-06-03 12:00", "v": 1}`), "a.json", "cannot be read as JSON")
}

// telegram has its checksum by the bit-wise definition of CRC-16/ARC.
func telegram(at time.Time, reading float64) string {
	text := fmt.Sprintf("/ABC5\\meter\r\n\r\n0-0:1.0.0(%sS)\r\n1-0:1.8.1(%010.3f*kWh)\r\n"+
		"0-1:24.1.0(007)\r\n0-1:24.2.1(%[1]sS)(00500.000*m3)\r\n"+
		"0-2:24.1.0(003)\r\n0-2:24.2.1(%[1]sS)(%09.3[2]f*m3)\r\n!", at.Format("060102150405"), reading)
	var crc uint16
	for _, c := range []byte(text) {
		crc ^= uint16(c)
		for range 8 {
			crc = crc>>1 ^ (crc&1)*0xA001
		}
	}
	return fmt.Sprintf("%s%04X\r\n", text, crc)
}

func TestAGarbledTelegramIsDropped(t *testing.T) {
	d := newDesk(t, "")
	var log string
	for i := range 5 {
		log += telegram(monday.Add(time.Duration(i)*data.BaseStep), 10+float64(i)/10)
	}
	log = strings.Replace(log, "(000010.200*kWh)", "(000010.280*kWh)", 1)
	d.imports(d.write("p1.txt", log[:len(log)-20]), "dropped 2 rows in a telegram")
	for _, meter := range []data.Meter{data.ImportLow, data.Gas} {
		d.has(meter.String(), "02 22:00", 10, 10.1, math.NaN(), 10.3)
	}
	d.refuses(d.write("p2.txt", strings.ReplaceAll(log, "meter", "other")), "fails its checksum")
}

// A file of any shape is imported, or else it leaves no mapped folder.
func FuzzShapes(f *testing.F) {
	f.Add(telegram(monday, 1)+telegram(monday.Add(quarter), 2), false)
	f.Add("id,12:00,12:15,12:30,12:45\n2024-06-03,1 Wh,2,,4\n", false)
	f.Add(",a,a\nt,[Wh],v\n1717416000,1,2\n", false)
	f.Add(`{"a": [{"t": 1717416000, "v": 1, "b": {"2024-06-03": [1, 2]}}], "t": [1], "v": []}`, true)
	f.Fuzz(func(t *testing.T, text string, isJSON bool) {
		d := newDesk(t, oneMeter("", ""))
		before := d.state()
		name := "a.txt"
		if isJSON {
			name = "a.json"
		}
		if _, err := d.try(d.write(name, text)); err != nil && d.state() != before {
			t.Errorf("the folder changed, although the import gave %v", err)
		}
	})
}

func TestAnInverterThatSleepsMakesNothingAtNight(t *testing.T) {
	d := newDesk(t, strings.Replace(oneMeter("", "values: energy"), high, data.Solar.String(), 1))
	sunny := func(row int, at time.Time) any {
		isOutage := row >= 35 && row <= 37
		if hour := at.Hour(); hour >= 6 && hour <= 20 && !isOutage {
			return 7.5 - math.Abs(float64(hour-13))
		}
		return ""
	}
	d.imports(d.series("a.csv", "t,v", monday, time.Hour, 48, sunny), "changed 9 values from empty to 0")
	if _, filled := data.Sum(d.table(1).Floats(data.Solar.Diff())[1:]); filled != 15+9+12 {
		t.Errorf("%d hours have a value, want both days and the night, without the outage at noon", filled)
	}
}

func TestADayOfPVStaysOutOfTheDark(t *testing.T) {
	d := newDesk(t, strings.Replace(oneMeter("", "values: energy"), high, data.Solar.String(), 1))
	d.imports(d.write("a.csv", "t,v\n2024-12-20,3\n2024-12-21,2\n"))
	// At the Dutch solstice, the sun is up from 07:45 to 15:30 UTC.
	readings := d.table(1).Floats(data.Solar.String())
	for row, want := range map[int]float64{7: 0, 17: 3, 24 + 7: 3, 24 + 17: 5, 48: 5} {
		if !near(readings[row], want) {
			t.Errorf("the reading after %d hours is %v, want %v", row, readings[row], want)
		}
	}
}
