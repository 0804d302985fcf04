package features_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/source/sourcetest"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/pipeline"
)

// The answers in this file are synthetic, unless they are read from the real data.

const secret = "key-7f3a9"

// serve stands in for a service, and returns the list of what it is asked.
func (b *bench) serve(service string, answer func(asked url.Values) (int, string)) *[]url.Values {
	var asked []url.Values
	sourcetest.Serve(b.T, service, func(w http.ResponseWriter, r *http.Request) {
		_ = r.ParseForm()
		asked = append(asked, r.Form)
		status, body := answer(r.Form)
		if status == 0 {
			w.Header().Set("Content-Length", "100") // and then the connection breaks
		}
		w.WriteHeader(cmp.Or(status, http.StatusOK))
		fmt.Fprint(w, body)
	})
	return &asked
}

func (b *bench) always(service string, status int, body string) *[]url.Values {
	return b.serve(service, func(url.Values) (int, string) { return status, body })
}

func (b *bench) wantAsked(asked *[]url.Values, key string, want ...string) {
	b.Helper()
	var got []string
	for _, values := range *asked {
		got = append(got, values.Get(key))
	}
	*asked = nil
	if !slices.Equal(got, want) {
		b.Errorf("%s was %v, want %v", key, got, want)
	}
}

func entsoeSource(params string) string {
	return "sources: [{class: EntsoeSource, params: {" + params + "}}]\n"
}

// curve is a series of a document. Each point is "position=value".
func curve(head string, from, to time.Time, resolution, tag, points string) string {
	text := []byte(nil)
	for point := range strings.FieldsSeq(points) {
		position, value, _ := strings.Cut(point, "=")
		text = fmt.Appendf(text, "<Point><position>%s</position><%s>%s</%[2]s></Point>", position, tag, value)
	}
	const layout = "2006-01-02T15:04Z"
	return fmt.Sprintf("<TimeSeries>%s<Period><timeInterval><start>%s</start><end>%s</end></timeInterval>"+
		"<resolution>%s</resolution>%s</Period></TimeSeries>",
		head, from.Format(layout), to.Format(layout), resolution, text)
}

func document(series ...string) string {
	return `<GL_MarketDocument xmlns="urn:x">` + strings.Join(series, "") + "</GL_MarketDocument>"
}

func refusal(reason string) string {
	return "<Acknowledgement_MarketDocument><Reason><code>999</code><text>" + reason +
		"</text></Reason></Acknowledgement_MarketDocument>"
}

// madeUp is the price, or the load, in an hour.
func madeUp(at time.Time) float64 { return float64(10 + at.Hour() + 100*(at.YearDay()%3)) }

// market answers any range with those.
func market(asked url.Values) (int, string) {
	from, _ := time.Parse("200601021504", asked.Get("periodStart"))
	to, _ := time.Parse("200601021504", asked.Get("periodEnd"))
	if asked.Get("securityToken") != secret {
		return http.StatusUnauthorized, ""
	} else if asked.Get("processType") == "A31" {
		return http.StatusBadRequest, refusal("No matching data found")
	}
	points := []byte(nil)
	for at := from; at.Before(to); at = at.Add(time.Hour) {
		points = fmt.Appendf(points, "%d=%v ", at.Sub(from)/time.Hour+1, madeUp(at))
	}
	tag := "quantity"
	if asked.Get("documentType") == "A44" {
		tag = "price.amount"
	}
	return http.StatusOK, document(curve("", from, to, "PT60M", tag, string(points)))
}

var noon = time.Date(2024, 7, 1, 12, 0, 0, 0, time.UTC)

// The cases of prices are from bug reports of other clients.
func TestPriceCurves(t *testing.T) {
	const omitsRepeats = "<curveType>A03</curveType>"
	prices := func(head, resolution, points string) string {
		return curve(head, noon, noon.Add(3*time.Hour), resolution, "price.amount", points)
	}
	auction := func(n int) string {
		return fmt.Sprintf("<%s>%d</%[1]s>", "classificationSequence_AttributeInstanceComponent.position", n)
	}
	both := document(prices(omitsRepeats, "PT15M", "1=1 2=2"), prices("", "PT60M", "1=7 2=8 3=9"))
	for _, c := range [][3]string{
		{document(prices(omitsRepeats, "PT60M", "1=5 3=-0.01"), curve(omitsRepeats, noon.Add(4*time.Hour),
			noon.Add(6*time.Hour), "PT60M", "price.amount", "1=2")), "5 5 -0.01 2 2"},
		{document(prices("<curveType>A01</curveType>", "PT60M", "1=5 3=6")), "5 6"},
		{document(prices(omitsRepeats, "PT15M", "1=1 5=2 9=3")), "1 1 1 1 2 2 2 2 3 3 3 3"},
		{document(prices("<contract_MarketAgreement.type>A07</contract_MarketAgreement.type>", "PT60M",
			"1=9 2=9 3=9"), prices("", "PT60M", "1=1 2=2")), "1 2"},
		{document(prices(auction(2), "PT60M", "1=9 2=9"), prices(auction(1), "PT60M", "1=1 2=2")), "1 2"},
		{both, "7 8 9"},
		{both, "1" + strings.Repeat(" 2", 11), ", prefer_15min: true"},
	} {
		b := newBench(t, "2024-07-01", "2024-07-01")
		asked := b.always("ENTSOE", http.StatusOK, c[0])
		b.build(entsoeSource("country_code: DE, type: price"+c[2])).has("price", c[1])
		b.wantAsked(asked, "in_Domain", "10Y1001A1001A82H")
	}
}

func TestRecordedAnswersOfEntsoe(t *testing.T) {
	for _, c := range []struct {
		file, params, start, end, column string
		rows                             int
	}{
		{"A44_NL.xml", "country_code: NL, type: price", "2024-09-02", "2024-09-02", "price", 24},
		{"A44_BE_60M_15M_mix.xml", "country_code: BE, type: price", "2024-10-06", "2024-10-06", "price", 96},
		{"A44_BE_60M_15M_mix.xml", "country_code: BE, type: price", "2024-10-06", "2024-10-08", "price", 288},
		{"A44_DE_60M_15M_overlap.xml", "country_code: DE_LU, type: price, prefer_15min: true", "2024-10-06",
			"2024-10-07", "price", 48},
		{"A44_FI_PT15M_A03.xml", "country_code: FI, type: price", "2025-10-12", "2025-10-13", "price", 192},
		{"A65_NL_day.xml", "country_code: NL, type: load", "2024-09-02", "2024-09-02", "load_actual", 96},
	} {
		path := storetest.Real(t, "entsoe", c.file)
		b := newBench(t, c.start, c.end)
		b.always("ENTSOE", http.StatusOK, b.read(path))
		values := b.build(dutch + entsoeSource(c.params)).rows(c.rows).numbers(c.column)
		first := regexp.MustCompile(`<(?:price.amount|quantity)>([^<]+)`).FindStringSubmatch(b.read(path))[1]
		if want, _ := strconv.ParseFloat(first, 64); values[0] != want || slices.ContainsFunc(values, data.IsNull) {
			t.Errorf("%s starts with %v, and gave %v", c.file, want, values)
		}
	}
	for _, name := range []string{"ack_invalid_request.xml", "ack_no_matching_data_load.xml"} {
		path := storetest.Real(t, "entsoe", name)
		b := newBench(t, "2023-07-03", "2023-07-03")
		b.always("ENTSOE", http.StatusOK, b.read(path))
		b.refuses(entsoeSource("country_code: NL, type: load"), "the sources have no rows",
			"ENTSO-E has no load_actual")
	}
}

func TestGenerationAndTheWeekAhead(t *testing.T) {
	b := newBench(t, "2024-10-27", "2024-10-28")
	midnight := time.Date(2024, 10, 26, 22, 0, 0, 0, time.UTC)
	fuel := func(code, more, points string) string {
		return curve("<curveType>A03</curveType><MktPSRType><psrType>"+code+"</psrType></MktPSRType>"+more,
			midnight, midnight.Add(49*time.Hour), "PT60M", "quantity", points)
	}
	b.serve("ENTSOE", func(asked url.Values) (int, string) {
		return http.StatusOK, cmp.Or(map[string]string{
			"A75A16": document(fuel("B10", "<outBiddingZone_Domain.mRID>x</outBiddingZone_Domain.mRID>", "1=99"),
				fuel("B10", "", "1=5"), fuel("B16", "", "1=6")),
			"A69A01": document(fuel("B19", "", "1=7")),
			"A65A31": document(curve("<businessType>A61</businessType>", midnight, midnight.Add(49*time.Hour),
				"P1D", "quantity", "1=100 2=200")),
		}[asked.Get("documentType")+asked.Get("processType")], refusal("No matching data found"))
	})
	b.build(dutch+entsoeSource("country_code: NL, type: [generation, load], prefix: nl")).rows(49).
		at("2024-10-27 22:00", "nl_generation_pumped_storage=5", "nl_generation_solar=6",
			"nl_generation_wind_onshore_forecast=7", "nl_load_forecast_daily_max=100", "nl_load_actual=").
		at("2024-10-27 23:00", "nl_load_forecast_daily_max=200")
}

func TestTheCacheFetchesOnlyWhatItLacks(t *testing.T) {
	b := newBench(t, "2026-04-10", "2026-04-19")
	config := entsoeSource("country_code: NL, type: price")
	asked := b.serve("ENTSOE", market)
	b.build(config)
	b.wantAsked(asked, "periodStart", "202604100000")
	b.start = "2026-04-01"
	b.end = "today"
	whole := b.build(config).rows(62 * 24)
	b.wantAsked(asked, "periodStart", "202604010000", "202604200000", "202605180000", "202605300000")
	if again := b.build(config); !slices.Equal(again.cells["price"], whole.cells["price"]) {
		t.Error("the cache gave other prices")
	}
	b.wantAsked(asked, "periodStart", "202605300000") // the last two days may still change
	files, _ := filepath.Glob(".cache/sources/*/*")
	b.write(files[0], "damaged")
	b.end = "2026-05-01"
	b.build(config).at("2026-04-01 05:00", fmt.Sprint("price=", madeUp(time.Date(2026, 4, 1, 5, 0, 0, 0, time.UTC))))
	b.wantAsked(asked, "periodStart", "202604010000")
	t.Setenv("ENTSOE_API_KEY", "")
	b.build(config).rows(31 * 24)

	t.Setenv("ENTSOE_API_KEY", secret)
	b.start = "2024-07-01"
	b.end = "2024-07-01"
	asked = b.always("ENTSOE", http.StatusOK,
		document(curve("", noon, noon.Add(time.Hour), "PT60M", "price.amount", "1=5")))
	b.build(config)
	b.build(config)
	b.reports("no price for NL in part of this period")
	b.wantAsked(asked, "periodStart", "202407010000", "202407010000")
}

func TestRetriesAndRefusalsKeepTheKey(t *testing.T) {
	b := newBench(t, "2024-07-01", "2024-07-01")
	config := entsoeSource("country_code: NL, type: price, api_key: " + secret)
	for _, c := range []struct {
		status     int
		body, want string
		asked      int
	}{
		{0, "", "ENTSO-E cannot be reached", 5},
		{http.StatusServiceUnavailable, "<html>", "503 Service Unavailable; try again later", 5},
		{http.StatusOK, "<html>maintenance</html>", "something other than its documents", 1},
		{http.StatusBadRequest, refusal("Bad securityToken=" + secret),
			"refused the request: Bad securityToken=***", 1},
		{http.StatusUnauthorized, "", "does not accept the api_key", 1},
		{http.StatusTooManyRequests, "", "ten minutes", 1},
	} {
		asked := b.always("ENTSOE", c.status, c.body)
		b.refuses(config, "sources.EntsoeSource: 2024-07-01 to 2024-07-01", c.want)
		if len(*asked) != c.asked {
			t.Errorf("status %d was asked %d times", c.status, len(*asked))
		}
	}
	failures := 2
	b.serve("ENTSOE", func(asked url.Values) (int, string) {
		failures--
		if failures >= 0 {
			return http.StatusBadGateway, ""
		}
		return market(asked)
	})
	b.build(config).rows(24)
	records, _ := filepath.Glob("aggregate/.etd/runs/*")
	for _, path := range records {
		b.wantText(b.read(path), "${ENTSOE_API_KEY}")
	}

	file, err := pipeline.Open(".")
	storetest.Must(t, err)
	storetest.Must(t, file.Save("shared.yaml", false))
	storetest.Must(t, file.Save("private.yaml", true))
	b.wantText(b.read("shared.yaml")+fmt.Sprintf("%v %#v", file.Sources[0].Value, file.Sources[0].Value),
		"${ENTSOE_API_KEY}")
	if !strings.Contains(b.read("private.yaml"), secret) {
		t.Error("the key was asked for")
	}
}

func meteoSource(params string) string {
	return "sources: [{class: OpenMeteoSource, params: {latitude: 52, longitude: 5, " + params + "}}]\n"
}

// weatherService gives each value the hours from noon to when it was predicted.
// Like the real one, it tells all times with one offset unless it is asked for GMT.
func weatherService(asked url.Values) (int, string) {
	from, _ := time.Parse(time.DateOnly, asked.Get("start_date"))
	to, _ := time.Parse(time.DateOnly, asked.Get("end_date"))
	hourly := map[string][]any{}
	for at := from; at.Before(to.Add(data.Day)); at = at.Add(time.Hour) {
		hourly["time"] = append(hourly["time"], at.Format("2006-01-02T15:04"))
		for name := range strings.SplitSeq(asked.Get("hourly"), ",") {
			_, day, _ := strings.Cut(name, "_previous_day")
			days, _ := strconv.Atoi(day)
			hourly[name] = append(hourly[name], at.Sub(noon).Hours()-24*float64(days))
		}
	}
	offset := 7200
	if asked.Get("timezone") == "GMT" {
		offset = 0
	}
	body, _ := json.Marshal(map[string]any{"utc_offset_seconds": offset, "hourly": hourly})
	return http.StatusOK, string(body)
}

func TestOpenMeteoSeesNoFuture(t *testing.T) {
	b := newBench(t, "2024-07-01", "2024-11-30")
	asked := b.serve("OPENMETEO", weatherService)
	s := b.build(dutch + meteoSource("columns: [temperature_2m, rain], prefix: w")).rows(153*24 + 1)
	b.wantAsked(asked, "timezone", "GMT", "GMT")
	for _, name := range s.names[1:] {
		for row, predicted := range s.numbers(name) {
			// A model run is published within some six hours.
			at, _ := time.Parse(time.DateTime, s.cells["time_utc"][row])
			if age := at.Sub(noon).Hours() - predicted; !(age >= 23 && age <= 24) {
				t.Fatalf("%s at %v was predicted at hour %v", name, at, predicted)
			}
		}
	}
	s.at("2024-07-01 12:00", "w_temperature_2m_d+6=-24")
	b.build(meteoSource("api: archive, columns: [temperature_2m, rain]")).
		at("2024-07-01 12:00", "temperature_2m=0", "rain=1")

	for reason, times := range map[string]int{
		"Minutely API request limit exceeded.": 5,
		"Daily API request limit exceeded.":    1,
	} {
		asked := b.always("OPENMETEO", http.StatusTooManyRequests, `{"error": true, "reason": "`+reason+`"}`)
		b.refuses(meteoSource("columns: rain, horizon: 1"), reason)
		if len(*asked) != times {
			t.Errorf("%s was asked %d times", reason, len(*asked))
		}
	}
}

func TestRecordedAnswersOfOpenMeteo(t *testing.T) {
	forecast := storetest.Real(t, "openmeteo", "eos_forecast.json")
	short := storetest.Real(t, "openmeteo", "short_historical.json")
	b := newBench(t, "2026-03-01", "2026-03-05")
	b.always("OPENMETEO", http.StatusOK, b.read(forecast))
	b.build(meteoSource("api: forecast")).at("2026-03-01 23:00", "temperature_2m=3.2", "wind_speed_10m=1.1944444444")
	b.start = "2024-05-31"
	b.end = "2024-06-01"
	b.always("OPENMETEO", http.StatusOK, b.read(short))
	b.build(meteoSource("api: archive, columns: temperature_2m")).rows(1).at("2024-05-31 22:00", "temperature_2m=14.4")
	b.refuses(meteoSource("api: archive, columns: rain"), "lacks rain")
}

// Both cases are from bug reports of other clients.
func TestKNMI(t *testing.T) {
	const config = "sources: [{class: KnmiSource, params: {station: De Bilt, columns: temperatuur}}]"
	const page = "<html><body>Query Error</body></html>"
	b := newBench(t, "2020-01-01", "2022-12-31")
	b.always("KNMI", http.StatusOK, page)
	b.refuses(config, "station 260", "a page and no data")
	b.always("KNMI", http.StatusBadGateway, page)
	b.refuses(config, "KNMI answered 502 Bad Gateway")
	if len(storetest.Checksums(t, ".", "knmi_*")) > 0 {
		t.Error("a page was kept")
	}
	asked := b.serve("KNMI", func(asked url.Values) (int, string) {
		from, _ := time.Parse("20060102", asked.Get("start")[:8])
		to, _ := time.Parse("20060102", asked.Get("end")[:8])
		text := []byte("# STN,YYYYMMDD,HH,T,FH,U\n")
		for at := from; at.Before(to.Add(data.Day)); at = at.Add(time.Hour) {
			text = fmt.Appendf(text, "260,%s,%d,%d,10,80\n", at.Format("20060102"), at.Hour()+1, at.Hour()+1)
		}
		if to.Sub(from).Hours() > 9400 {
			return http.StatusOK, page
		}
		return http.StatusOK, string(text)
	})
	b.build(config).rows(1096*24).at("2021-06-01 04:00", "Temperatuur=0.5")
	b.build(config)
	b.wantAsked(asked, "end", "2019123124", "2020123124", "2021123124", "2022123124")
	if kept, _ := filepath.Glob("weather/knmi_260_*.txt"); len(kept) != 4 {
		t.Errorf("the weather folder has %v", kept)
	}

	// A later build adds only the year that the folder lacks, and does without it if the service is down.
	b.end = "2023-01-01"
	b.build(config).at("2023-01-01 04:00", "Temperatuur=0.5")
	b.wantAsked(asked, "end", "2023123124")
	b.end = "2024-01-01"
	b.always("KNMI", http.StatusBadGateway, page)
	b.build(config).rows(1461 * 24)
	b.reports("KNMI answered 502", "lacks some hours")
}

func TestWeatherThatAUserPutThereIsNotAddedTo(t *testing.T) {
	b := newBench(t, "2020-01-01", "2020-01-02")
	b.write("weather/mine.txt", "# STN,YYYYMMDD,HH,T\n260,20200101,1,15\n")
	asked := b.always("KNMI", http.StatusBadGateway, "")
	b.build("sources: [{class: KnmiSource, params: {station: 260}}]").has("Temperatuur", "1.5")
	b.reports("'etd weather fetch' adds years")
	b.wantAsked(asked, "end")
}
