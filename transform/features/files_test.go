package features_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

func csvSource(params string) string {
	return "sources: [{class: CsvSource, params: {file_path: a.csv, " + params + "}}]\n"
}

func TestFiles(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.write("a.csv", "Readings\n\nWhen;Site;V;Note;EAN\n1-7-2023 13:00;b;2,5;=x;1\n1-7-2023 12:00;b;1;;1\n"+
		"1-7-2023 12:00;a;7;ok;2\n1-7-2023 12:00;a;7;ok;2\n2-7-2023 12:00;c;7;;3\n")
	s := b.build(csvSource("datetime_column: when, by: Site, timezone: Europe/Amsterdam, prefix: p, columns: [V, "+
		"Note]")).has("p_V", "7 1 2.5")
	got := fmt.Sprint(s.names, s.cells["Site"], s.cells["p_Note"], s.cells["time_utc"][0])
	if got != "[Site time_utc p_V p_Note] [a b b] [ok  '=x]2023-07-01 10:00:00" {
		t.Error(got)
	}
	b.refuses(csvSource("datetime_column: when, columns: Site"),
		"Site has two values at 2023-07-01 12:00 UTC, in a.csv, line 5 and a.csv, line 6")
	b.build(csvSource("datetime_column: when, columns: V, duplicates: max, where: {Site: [a, B]}, marks: end")).
		has("V", "7 2.5").at("2023-07-01 11:00", "V=7")
	b.refuses(csvSource("columns: V"), "a.csv: datetime_column: no such column")
	b.refuses(csvSource("datetime_column: when, columns: W"), `nothing is called "W"`)
	b.out = "a.csv"
	b.refuses(csvSource("datetime_column: when, by: Site"), "which a source reads")
	b.out = "-"
	b.start = "2020-01-01"
	b.end = "2020-01-01"
	b.refuses(csvSource("datetime_column: when, by: Site"), "no rows from 2020-01-01")
}

func TestPartitions(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.out = "out"
	b.partitionBy = "site"
	b.write("a.csv", "time,site,v\n2023-07-01 12:00,../a,1\n2023-07-01 12:00,b,2\n")
	b.build(csvSource("by: site"))
	first := storetest.Checksums(t, "out", "*.parquet")
	b.now = b.now.Add(time.Hour)
	b.write("a.csv", "time,site,v\n2023-07-01 12:00,b,3\n2023-07-01 13:00,b,4\n")
	b.build(csvSource("by: site"))
	second := storetest.Checksums(t, "out", "*.parquet")
	if len(second) != 2 || second["site=..%2Fa/part.parquet"] != first["site=..%2Fa/part.parquet"] {
		t.Errorf("the files were %v, and are %v", first, second)
	}
	parseSheet(t, b.read("out-status.csv")).at("2026-06-01 12:00", "site=../a", "flag=1", "rows=1").
		at("2026-06-01 13:00", "site=b", "rows=2")
	b.refuses(csvSource("by: site, prefix: p"), "has other columns")
	b.write("out/site=b/000000_0", "time,v\n")
	b.refuses(csvSource("by: site"), "is another program's")
	b.write("out/site=b/000000_0", "time_utc,v\n2023-07-01 14:00,5\n")
	b.out = "-"
	b.partitionBy = ""
	b.build("sources: [{class: PartitionedSource, params: {folder: out}}]").has("v", "1 3 4 5").
		at("2023-07-01 12:00", "site=../a")
}

func TestRealWind(t *testing.T) {
	scada := storetest.Real(t, "wind", "scada_T1_2018.csv")
	contest := storetest.Real(t, "wind", "gefcom2014_Task15_W_Zone1.csv")
	b := newBench(t, "2018-01-01", "2018-12-31")
	source := "sources: [{class: CsvSource, params: {file_path: '" + scada +
		"', directions: Wind Direction, rename: {Wind Direction: wd}}}]\n"
	b.build(source).rows(strings.Count(b.read(scada), "\n")-1).
		at("2018-01-01 00:10", "ActivePower=453.7691956", "wd=268.6411133")
	b.build(source + step("Resample", "")).rows(8760)
	b.start = "2011-01-01"
	b.end = "2014-12-31"
	b.build("sources: [{class: CsvSource, params: {file_path: '"+contest+"', by: ZONEID}}]").
		rows(strings.Count(b.read(contest), "\n")-1).at("2012-01-01 02:00", "TARGETVAR=0.0548791196734229")
}

func forecastSource(params string) string {
	return "sources: [{class: ForecastSource, params: {file_path: a.csv, issue_column: issued, " + params + "}}]\n"
}

func TestForecasts(t *testing.T) {
	b := newBench(t, "2023-07-02", "2023-07-02 04:00")
	b.write("a.csv", `time,issued,wd,p,t
2023-07-02 00:00,2023-07-01 00:00,90,900,0
2023-07-02 02:00,2023-07-01 00:00,90,900,0
2023-07-02 00:00,2023-07-01 12:00,350,1013.25,15
2023-07-02 00:00,2023-07-01 12:00,10,1013.25,15
2023-07-02 01:00,2023-07-01 12:00,20,1013.25,15
2023-07-02 01:00,2023-07-02 00:01,180,1000,30
`)
	const params = "duplicates: mean, directions: wd, density: {pressure: p, temperature: t, " +
		"pressure_units: hPa, temperature_units: degC}, "
	b.build(forecastSource(params+`origin: "00:00"`)).has("wd", "0 20 90 90").has("lead", "12 13 26 27").
		has("horizon", "0 1 2 3").
		at("2023-07-02 01:00", "rho=1.225012", "issue_time=2023-07-01 12:00:00", "origin=2023-07-02 00:00:00")
	b.build(forecastSource(params+`origin: "12:00", delay: 1h`)).has("wd", "90 90 90 90").has("horizon", "12 13 14 15")
	b.build(forecastSource(params+`origin: 2023-07-02 01:00`)).has("wd", "- 180 90 90")
	b.refuses(forecastSource(strings.Replace(params, "hPa", "Pa", 1)+`origin: "00:00"`), "check pressure_units")
	b.refuses(forecastSource(params), "origin")
}

// Each synthetic forecast has its own issue time as its value. A row must have the latest that it could have known.
func TestNoForecastSeesTheFuture(t *testing.T) {
	zone, _ := time.LoadLocation("Europe/Amsterdam")
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 2))
		b := newBench(t, "2023-10-27", "2023-10-31")
		hour := random.IntN(24)
		delay := time.Duration(random.IntN(8)) * time.Hour
		ahead := time.Duration(random.IntN(30)) * time.Hour
		reach := 20 + random.IntN(60)
		text := []byte("time,issued,v\n")
		issues := []time.Time(nil)
		pause := func() time.Duration { return time.Duration(1+random.IntN(36)) * time.Hour / 2 }
		for at := time.Date(2023, 10, 24, 0, 0, 0, 0, time.UTC); at.Month() == 10; at = at.Add(pause()) {
			issues = append(issues, at)
			for lead := range reach {
				about := at.Truncate(time.Hour).Add(time.Duration(lead) * time.Hour)
				text = fmt.Appendf(text, "%s,%s,%d\n", about.Format(time.DateTime), at.Format(time.DateTime), at.Unix())
			}
		}
		b.write("a.csv", string(text))
		s := b.build(dutch + forecastSource(fmt.Sprintf(`timezone: UTC, columns: v, origin: "%02d:00", `+
			`delay: %dh, min_horizon: %dh`, hour, delay/time.Hour, ahead/time.Hour))).rows(121)
		for row, got := range s.numbers("v") {
			at, _ := time.Parse(time.DateTime, s.cells["time_utc"][row])
			var origin time.Time
			for day := 20; day <= 31; day++ {
				// In the night that has two, the origin is the first pass.
				candidate := time.Date(2023, 10, day, hour, 0, 0, 0, zone)
				if earlier := candidate.Add(-time.Hour); earlier.Hour() == hour {
					candidate = earlier
				}
				if !candidate.After(at.Add(-ahead)) {
					origin = candidate
				}
			}
			want := data.Null()
			for _, issue := range issues {
				if !issue.Add(delay).After(origin) &&
					at.Before(issue.Truncate(time.Hour).Add(time.Duration(reach)*time.Hour)) {
					want = float64(issue.Unix())
				}
			}
			if !near(got, want) {
				t.Fatalf("seed %d: at %v it has the issue of %v, want %v", seed, at, got, want)
			}
		}
	}
}
