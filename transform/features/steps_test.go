package features_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"
)

const dutch = "timezone: Europe/Amsterdam\n"

func step(class, params string) string {
	return fmt.Sprintf("transformers: [{class: %sTransformer, params: {%s}}]\n", class, params)
}

func count(n int) string {
	var text []byte
	for i := range n {
		text = fmt.Appendf(text, "%d ", i)
	}
	return string(text)
}

func TestDatesAreLocalDays(t *testing.T) {
	const calendar = "sources: [{class: CalendarSource, params: {country: NL, hour: true}}]\n"
	for _, c := range []struct {
		zone, start, end, first string
		rows                    int
	}{
		{dutch, "2023-03-26", "2023-03-26", "2023-03-25 23:00", 23},
		{dutch, "2023-10-29", "2023-10-29", "2023-10-28 22:00", 25},
		{"", "2023-10-29", "2023-10-29", "2023-10-29 00:00", 24},
		{dutch, "2023-07-01", "2023-07-01 06:00", "2023-06-30 22:00", 6},
		{dutch, "2023-07-01T00:00Z", "1-7-2023", "2023-07-01 00:00", 22},
		{dutch, "Today_d-2", "now_d+1", "2026-05-29 22:00", 96},
	} {
		s := newBench(t, c.start, c.end).build(c.zone + calendar).rows(c.rows)
		if s.cells["time_utc"][0] != c.first+":00" {
			t.Errorf("%s starts at %s, want %s", c.start, s.cells["time_utc"][0], c.first)
		}
	}
	newBench(t, "2023-07-02", "2023-07-01").refuses(calendar, "is not after the start")
	newBench(t, "yesterday", "today").refuses(calendar, "today_d-7")
	newBench(t, "today", "today").refuses("timezone: Europe/Warsaw\n"+
		strings.Replace(calendar, "hour:", "timezone: UTC, hour:", 1), "contradicts")
	newBench(t, "today", "today").refuses(dutch+calendar+step("Timezone", "target_tz: UTC"), "contradicts")
}

func TestCalendar(t *testing.T) {
	b := newBench(t, "2013-01-01", "2025-12-31")
	s := b.build(dutch + "sources: [{class: CalendarSource, params: {country: nl, freq: day, holidays: name, " +
		"weekday: onehot, month: name, daylight: true}}]")
	s.at("2013-04-29 22:00", "holiday_name=Koninginnedag", "is_tuesday=1", "is_monday=0", "month_name=April").
		at("2013-04-26 22:00", "holiday_name=")
	s.at("2025-04-25 22:00", "holiday_name=Koningsdag").at("2025-04-26 22:00", "holiday_name=").
		at("2024-03-30 23:00", "holiday_name=Eerste Paasdag")
		// Almanacs give Amsterdam 05:18 and 22:06 on 21 June, and 08:48 and 16:29 on 21 December.
	for stamp, want := range map[string][2]float64{
		"2023-06-20 22:00:00": {5.3, 22.1},
		"2023-12-20 23:00:00": {8.8, 16.483},
	} {
		row := slices.Index(s.cells["time_utc"], stamp)
		rise := s.numbers("sunrise")[row] - want[0]
		set := s.numbers("sunset")[row] - want[1]
		if max(rise, -rise, set, -set) > 0.05 {
			t.Errorf("on %s the sun is %v and %v hours off", stamp, rise, set)
		}
	}
	b.start = "2023-12-25"
	b.end = "2023-12-25"
	b.build("sources: [{class: CalendarSource, params: {country: NO, lat: 78, lon: 15, freq: 15min, prefix: c_, "+
		"holidays: binary, hour: number, daylight: true}}]").
		at("2023-12-25 00:15", "c_is_holiday=1", "c_hour=1", "c_period=5", "c_sunrise=", "c_daylight_hours=0")
}

func TestResample(t *testing.T) {
	for _, c := range []struct {
		step                 time.Duration
		values, params, want string
	}{
		{15 * time.Minute, "1 2 3 6 1 1 - 1 5 5 5 5 9", "", "3 - 5 -"},
		{15 * time.Minute, "1 2 3 6 1 1 - 1", "agg: sum, min_coverage: 0.7", "12 3"},
		{15 * time.Minute, "1 2 3 6", "agg: median", "2.5"},
		{15 * time.Minute, "1 2 3 6", "agg: {V: last, default: first}", "6"},
		{30 * time.Minute, "350 10 90 270", "agg: direction", "0 -"},
		{40 * time.Minute, "3 6 9", "", "4 8"},
		{2 * time.Hour, "4 6 - 8 8", "", "4 4 6 6 - - 8 8 8 8"},
		{2 * time.Hour, "4 6", "agg: sum", "2 2 3 3"},
		{2 * time.Hour, "4 6", "fill: null", "4 - 6 -"},
	} {
		b := newBench(t, "2023-07-01", "2023-07-01")
		b.series("2023-07-01 00:00", c.step, c.values)
		if strings.Contains(c.params, "null") {
			c.params += ", min_coverage: 0"
		}
		b.build(fromFile+step("Resample", c.params)).has("v", c.want)
	}
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.series("2023-07-01 00:00", 30*time.Minute, "1 3")
	b.build(fromFile+step("Resample", "agg: [min, max, mean]")).has("v_min", "1").has("v_max", "3").has("v_mean", "2")
	b.refuses(fromFile+step("Resample", "agg: {w: sum}"), "ResampleTransformer: agg: no such column")
}

// These two cases are from bug reports of pandas.
func TestResampleAroundSpring(t *testing.T) {
	b := newBench(t, "2023-03-25", "2023-03-27")
	b.series("2023-03-24 23:00", time.Hour, strings.Repeat("1 ", 71))
	b.build(dutch+fromFile+step("Resample", "freq: 1d, agg: sum")).has("v", "24 23 24")
	b.build(dutch+fromFile+step("Resample", "freq: 24h, agg: sum")).has("v", "24 24 -")
	b.series("2023-03-24 23:00", time.Hour, strings.Repeat("1 ", 26))
	b.build(dutch+fromFile+step("Resample", "freq: 1d, agg: sum")).has("v", "24 -")
}

func TestLagsFollowTheWallClock(t *testing.T) {
	b := newBench(t, "2023-03-25", "2023-03-27")
	b.series("2023-03-24 23:00", time.Hour, count(71))
	b.build(dutch+fromFile+step("Lag", "lags: [1, 0, -1], freq: day")).
		at("2023-03-26 10:00", "v=35", "v_d-1=12", "v_d+1=59").at("2023-03-27 00:00", "v_d-1=").
		at("2023-03-27 01:00", "v_d-1=26")
	b.build(dutch+fromFile+step("Lag", "lags: 24")).at("2023-03-26 10:00", "v_h-24=11")
	b.start = "2023-10-29"
	b.end = "2023-10-30"
	b.series("2023-10-28 22:00", time.Hour, count(49))
	b.build(dutch+fromFile+step("Lag", "freq: 1d")).at("2023-10-30 01:00", "v_d-1=2").at("2023-10-30 02:00", "v_d-1=4")
	b.build(dutch+fromFile+step("Timezone", "")).at("2023-10-29 01:00", "time_local=2023-10-29 02:00:00")
}

func TestDailyAndRollingStats(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-05")
	b.series("2023-07-01 00:00", 12*time.Hour, "1 3 5 9 2 - 4 4 7 8")
	b.build(fromFile+step("DailyStats", "stats: [min, mean, last, peak, offpeak], peak_hours: [12, 18]")).
		has("v_day_min", "1 1 5 5 - - 4 4 7 7").has("v_day_mean", "2 2 7 7 - - 4 4 7.5 7.5").
		at("2023-07-02 00:00", "v_day_last=9", "v_day_peak=9", "v_day_offpeak=6.3333333333")
	b.build(fromFile+step("RollingStats", "column: v, window_days: 2")).has("v_roll2max_d-1", "- - - - 9 9 - - - -")
	b.build(fromFile+step("RollingStats", "column: v, window_days: 2, min_days: 1, stat: mean")).
		has("v_roll2mean_d-1", "- - 2 2 4.5 4.5 7 7 4 4")
}

func TestImputeAndFormulas(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-05")
	b.series("2023-07-01 00:00", 12*time.Hour, "- 1 2 - - - 3 -")
	b.build(fromFile+step("Impute", "limit: 2")).has("v", "- 1 2 2 2 - 3 -").has("v_imputed", "0 0 0 1 1 0 0 0")
	b.build(fromFile+step("Impute", "method: previous_day, suffix: _filled")).has("v_filled", "- 1 2 1 2 1 3 -").
		has("v", "- 1 2 - - - 3 -")
	b.build(fromFile+step("Lambda", "columns: {w: v * 2, a: w + 1, v: 'v ?? 0'}")).has("a", "- 3 5 - - - 7 -").
		has("v", "0 1 2 0 0 0 3 0")
	withHours := strings.Replace(fromFile, "}}]", "}}, {class: CalendarSource, params: {country: NL, hour: true}}]", 1)
	b.refuses(withHours+step("Lambda", "columns: {w: v * hour}"), "v has steps of 12h and hour of 1h; resample first")
	b.refuses(strings.Replace(fromFile, "}}]", "}}, {class: CsvSource, params: {file_path: a.csv}}]", 1),
		"two columns are called v")
}

func TestValidators(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.series("2023-07-01 00:00", time.Hour, "1 2 - - 5 5 5 9")
	for params, want := range map[string]string{
		"CoverageValidator": "FAILED\n" +
			"  v covers 75.0% of its steps, with gaps of up to 2h in 2 rows, first at 2023-07-01 02:00 UTC",
		"CoverageValidator, params: {min_coverage: 0.7}": "passed\n" +
			"  warning: v covers 75.0%",
		"CoverageValidator, params: {min_coverage: 0.7, max_gap: 1h}":     "FAILED",
		"CoverageValidator, params: {min_coverage: 0.7, end: 2023-07-01}": "FAILED\n  v covers 25.0%",
		"CoverageValidator, params: {min_coverage: 0, freq: 2h}": "FAILED\n" +
			"  v has 3 values between its steps",
		"CoverageValidator, params: {columns: w}": "FAILED\n  no such column",
		"PlausibilityValidator, params: {ranges: {v: [null, 5]}}": "FAILED\n" +
			"  v is outside -Inf to 5 in 1 row, first at 2023-07-01 07:00 UTC with 9",
		"PlausibilityValidator, params: {constant_columns: v, max_constant_run: 2}": "passed\n" +
			"  warning: v stands still",
		"NullCheckValidator":                              "FAILED\n  v is null in 2 rows",
		"NullCheckValidator, params: {allow_nulls: true}": "passed",
		"ContinuityValidator":                             "passed",
		"ContinuityValidator, params: {freq: 30min}":      "FAILED\n  7 steps longer than 30min",
	} {
		b.build(fromFile + "validators: [{class: " + params + "}]").rows(8)
		b.reports("Validator " + want)
	}

	b.out = "out.csv"
	const strict = fromFile + "on_invalid: raise\n" +
		"source_validators: [NullCheckValidator, CoverageValidator, CoverageValidator]\n" +
		"validators: [NullCheckValidator]\n"
	b.write(b.out, "earlier")
	b.refuses(strict, "rejected by source_validators.NullCheckValidator",
		"rejected by source_validators.CoverageValidator#2")
	record := b.read("aggregate/.etd/runs/13.json")
	if b.read(b.out) != "earlier" || strings.Contains(record, `"validators.Null`) {
		t.Errorf("the output was replaced, or the last stage ran: %s", record)
	} else {
		b.wantText(record, `"outcome": "rejected"`, `"name": "source_validators.CoverageValidator"`,
			"{class: CsvSource, params: {file_path: a.csv}}")
	}
}

// Changing the data from some moment on changes nothing in the rows before it, nor the lags of that moment's own row.
func TestNoLagSeesTheFuture(t *testing.T) {
	for seed := range uint64(15) {
		random := rand.New(rand.NewPCG(seed, 1))
		month := []string{"03", "10"}[random.IntN(2)]
		b := newBench(t, "2023-"+month+"-18", "2023-"+month+"-31")
		values := strings.Fields(count(300))
		for range 30 {
			values[1+random.IntN(298)] = "-"
		}
		config := dutch + fromFile + fmt.Sprintf(`transformers:
- {class: ImputeTransformer, params: {method: %s, suffix: _filled, flag: false}}
- {class: RollingStatsTransformer, params: {column: v_filled, window_days: %d, min_days: 1, stat: mean}}
- {class: LagTransformer, params: {columns: [v, v_filled], lags: [1, %d], freq: %s}}`,
			[]string{"ffill", "previous_day"}[random.IntN(2)], 1+random.IntN(4), 2+random.IntN(6),
			[]string{"1h", "day", "6h"}[random.IntN(3)])
		b.series("2023-"+month+"-19 00:00", time.Hour, strings.Join(values, " "))
		before := b.build(config)
		moment := 150 + random.IntN(149)
		b.series("2023-"+month+"-19 00:00", time.Hour,
			strings.Join(values[:moment], " ")+strings.Repeat(" 9999", 300-moment))
		after := b.build(config)
		for _, name := range before.names[3:] {
			if !slices.Equal(before.cells[name][:moment+1], after.cells[name][:moment+1]) ||
				!slices.ContainsFunc(before.cells[name], func(cell string) bool { return cell != "" }) {
				t.Errorf("seed %d: %s is empty, or sees row %d before its time", seed, name, moment)
			}
		}
	}
}

func TestHowLongAFilesValuesLast(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01")
	b.series("2023-07-01 00:00", time.Hour, "1 - - 2 - - - - 3 -")
	b.build(fromFile+step("Resample", "")).has("v", "1 - - 2 - - - - 3 -")
	b.series("2023-07-01 00:00", 30*time.Minute, "1 - 2 - 3 - 4 - 5 -")
	b.build(fromFile+step("Resample", "")).has("v", "1 2 3 4 5")
	b.write("a.csv", "time,v\n2023-07-01 00:00:02,1\n2023-07-01 00:20:00,1\n2023-07-01 00:40:01,1\n"+
		"2023-07-01 01:00:00,2\n")
	b.build(fromFile+step("Resample", "")).has("v", "1 -")
	b.write("a.csv", "time,v\n2023-07-01 01:00,1\n2023-07-01 02:00,2\n2023-07-01 03:00,3\n2023-07-01 04:00,4\n"+
		"2023-07-01 05:00,5\n2023-07-01 05:30,6\n2023-07-01 06:00,8\n")
	b.build(csvSource("marks: end")+step("Resample", "")).has("v", "1 2 3 4 5 7").at("2023-07-01 00:00", "v=1")

	b.write("a.csv", "time,v\n2023-01-01,1\n2023-02-01,2\n2023-03-01,3\n2023-04-01,4\n2023-05-01,5\n")
	b.start = "2023-01-01"
	b.end = "2023-12-31"
	monthly := dutch + csvSource("timezone: Europe/Amsterdam")
	b.build(monthly+step("Resample", "freq: month")+"validators: [CoverageValidator]").has("v", "1 2 3 4 5")
	b.reports("CoverageValidator passed")
	b.start = "2023-03-30"
	b.end = "2023-04-01"
	b.build(monthly+step("Resample", "freq: day")).has("v", "3 3 4")
	b.start = "2023-02-01"
	b.build(monthly+"transformers: [{class: ResampleTransformer, params: {freq: day}}, "+
		"{class: LagTransformer, params: {freq: month}}]").
		at("2023-03-27 22:00", "v_month-1=2").at("2023-03-28 22:00", "v_month-1=")
}

func TestAColumnKeepsItsOwnStep(t *testing.T) {
	b := newBench(t, "2023-07-01", "2023-07-01 06:00")
	b.series("2023-07-01 00:00", time.Hour, "1 1 - 1 1 1")
	const quarters = "sources: [{class: CsvSource, params: {file_path: a.csv}}, " +
		"{class: CalendarSource, params: {country: NL, freq: 15min, holidays: true}}]\ntransformers:\n"
	b.build(quarters+"- ImputeTransformer\n- {class: LambdaTransformer, params: {columns: {w: 2 * v}}}\n"+
		"- {class: ResampleTransformer, params: {freq: all, agg: sum}}").
		has("v", "6").has("w", "12").has("v_imputed", "1")
	b.refuses(quarters+"- {class: ResampleTransformer, params: {freq: 15min}}\n"+
		"- {class: LagTransformer, params: {columns: v, freq: 15min}}", "would see its own row")
	b.build(quarters+"- {class: ResampleTransformer, params: {agg: {v: sum}}}\n"+
		"- {class: LambdaTransformer, params: {columns: {cost: v * 3 / 2, share: v / (v + v)}}}\n"+
		"- {class: ResampleTransformer, params: {freq: all, min_coverage: 0}}").has("cost", "7.5").has("share", "0.5")
	b.start = "2023-01-01"
	b.end = "2023-12-31"
	b.refuses("sources: [{class: CalendarSource, params: {country: NL, freq: 1min, hour: onehot}}]", "over the limit")
}
