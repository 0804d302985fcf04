package features_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func askedPeriod(asked url.Values) (from, to time.Time) {
	from, _ = time.Parse("200601021504", asked.Get("periodStart"))
	to, _ = time.Parse("200601021504", asked.Get("periodEnd"))
	return from, to
}

func TestEntsoeIsAskedForAMonthAtMost(t *testing.T) {
	for _, start := range []string{"2023-01-31", "2023-02-01", "2023-04-30"} {
		b := newBench(t, start, "2023-06-30")
		b.serve("ENTSOE", func(asked url.Values) (int, string) {
			from, to := askedPeriod(asked)
			// A month from 31 January ends on the last of February.
			lastOfNext := time.Date(from.Year(), from.Month()+2, 0, 0, 0, 0, 0, time.UTC)
			if to.After(from.AddDate(0, 1, 0)) || to.After(lastOfNext) {
				return http.StatusBadRequest, refusal("larger than maximum allowed period 'P1M'")
			}
			return market(asked)
		})
		b.build(entsoeSource("country_code: NL, type: [price, load, generation]")).
			at("2023-06-30 05:00", "load_actual=115")
	}
}

func TestAFuelThatIsCutShortIsAskedForAgain(t *testing.T) {
	b := newBench(t, "2024-01-01", "2024-02-20")
	windEnds := time.Date(2024, 1, 11, 10, 0, 0, 0, time.UTC)
	reply := func(from, to time.Time) string {
		fuel := func(code string, to time.Time, points string) string {
			head := "<curveType>A03</curveType><MktPSRType><psrType>" + code + "</psrType></MktPSRType>"
			return curve(head, from, to, "PT15M", "quantity", points)
		}
		series := fuel("B16", to, "1=5")
		if windEnds.After(to) {
			series += fuel("B19", to, "1=7")
		} else if windEnds.After(from) {
			series += fuel("B19", windEnds, "1=7")
		}
		return document(series)
	}
	asked := b.serve("ENTSOE", func(asked url.Values) (int, string) { return http.StatusOK, reply(askedPeriod(asked)) })
	config := entsoeSource("country_code: NL, type: generation")
	b.build(config).at("2024-01-15 00:00", "generation_solar=5", "generation_wind_onshore=")
	january := time.Date(2024, 1, 1, 0, 0, 0, 0, time.UTC)
	short := reply(january, january.Add(28*data.Day))

	windEnds = windEnds.AddDate(1, 0, 0)
	b.build(config).at("2024-01-15 00:00", "generation_wind_onshore=7").
		at("2024-02-15 00:00", "generation_wind_onshore=7")
	*asked = nil
	b.build(config)
	b.wantAsked(asked, "periodStart")

	// An earlier version has kept such answers.
	kept, _ := filepath.Glob(".cache/sources/*/20240101-*")
	for _, path := range kept {
		b.write(path, short)
	}
	b.build(config).at("2024-01-15 00:00", "generation_wind_onshore=7")
	b.wantAsked(asked, "periodStart", "202401010000", "202401010000")
}

func TestEntsoesCurrenciesNumbersAndAreas(t *testing.T) {
	b := newBench(t, "2024-07-01", "2024-07-20")
	prices := func(currency string, from time.Time, days int, points string) string {
		head := "<curveType>A03</curveType><currency_Unit.name>" + currency + "</currency_Unit.name>"
		return curve(head, from, from.AddDate(0, 0, days), "PT15M", "price.amount", points)
	}
	b.always("ENTSOE", http.StatusOK, document(prices("RON", noon, 15, "1=5 1,001=1,234.5")))
	// Position 1001 starts 250 hours after the first.
	b.build(entsoeSource("country_code: RO, type: price")).hasColumns("time_utc price_ron").
		at("2024-07-11 21:45", "price_ron=5").at("2024-07-11 22:00", "price_ron=1234.5")
	b.reports("RON/MWh")

	b.always("ENTSOE", http.StatusOK,
		document(prices("PLN", noon, 1, "1=200"), prices("EUR", noon.AddDate(0, 0, 1), 1, "1=45")))
	b.build(entsoeSource("country_code: PL, type: price")).
		at("2024-07-01 12:00", "price=", "price_pln=200").at("2024-07-02 12:00", "price=45", "price_pln=")

	b.always("ENTSOE", http.StatusOK, document(prices("EUR", noon, 1, "1=4,5")))
	b.refuses(entsoeSource("country_code: NL, type: price"), `the value "4,5"`)

	for name, code := range map[string]string{
		"DK_1": "10YDK-1--------W", "dk2": "10YDK-2--------M", "SE-3": "10Y1001A1001A46L",
		"IT_NORD": "10Y1001A1001A73I", "LU": "10Y1001A1001A82H", "10YNO-1--------2": "10YNO-1--------2",
	} {
		asked := b.serve("ENTSOE", market)
		b.build(entsoeSource("type: price, country_code: " + name))
		b.wantAsked(asked, "in_Domain", code)
	}
	b.refuses(entsoeSource("type: price, country_code: DK"), "DK_1, DK_2")
}

func TestOpenMeteoIsAskedNoFurtherThanItForecasts(t *testing.T) {
	b := newBench(t, "today", "today_d+15")
	b.serve("OPENMETEO", func(asked url.Values) (int, string) {
		if asked.Get("end_date") > "2026-06-16" || asked.Has("models") {
			return http.StatusBadRequest, `{"error": true, "reason": "out of allowed range, or not the best model"}`
		}
		return weatherService(asked)
	})
	hours := time.Date(2026, 6, 16, 23, 0, 0, 0, time.UTC).Sub(noon).Hours()
	b.build(meteoSource("api: forecast")).rows(16*24).
		at("2026-06-16 23:00", fmt.Sprint("temperature_2m=", hours), "rain=")
	b.reports("no values in part of this period of rain")
	b.build(meteoSource("columns: temperature_2m")).rows(15 * 24)
}

func TestOpenMeteosVariablesInEverySpelling(t *testing.T) {
	b := newBench(t, "2024-07-01 12:00", "2024-07-01 14:00")
	b.serve("OPENMETEO", weatherService)
	// The service's values are 0 at noon, then 1 and 2.
	for name, want := range map[string]string{
		"windgusts_10m": "1.5", "wind_gusts_10m": "1.5", "shortwave_radiation": "1.5", "rain_probability": "1.5",
		"runoff": "3", "snowfall_water_equivalent": "3", "shortwave_radiation_instant": "0.5", "weathercode": "1",
	} {
		b.build(meteoSource("api: archive, columns: "+name)+step("Resample", "freq: 2h")).has(name, want)
	}
	// These are -1 and 0 degrees.
	b.start = "2024-07-01 11:00"
	b.end = "2024-07-01 13:00"
	for _, name := range []string{"winddirection_10m", "wind_direction_100m"} {
		b.build(meteoSource("api: archive, columns: "+name)+step("Resample", "freq: all")).has(name, "359.5")
	}
}

func TestWeatherThatIsCutShortIsAskedForAgain(t *testing.T) {
	b := newBench(t, "2024-07-01", "2024-07-01")
	short := true
	asked := b.serve("OPENMETEO", func(asked url.Values) (int, string) {
		_, body := weatherService(asked)
		var reply struct {
			Hourly map[string][]any `json:"hourly"`
		}
		if json.Unmarshal([]byte(body), &reply) == nil && short {
			clear(reply.Hourly["cloud_cover"][12:])
		}
		changed, _ := json.Marshal(reply)
		return http.StatusOK, string(changed)
	})
	b.serve("KNMI", func(asked url.Values) (int, string) {
		from, _ := time.Parse("20060102", asked.Get("start")[:8])
		var text strings.Builder
		text.WriteString("# STN,YYYYMMDD,HH,T,FH,U\n")
		for at := from; at.Before(noon.Add(12 * time.Hour)); at = at.Add(time.Hour) {
			wind := "30"
			if short && at.After(noon) {
				wind = ""
			}
			fmt.Fprintf(&text, "260,%s,%d,100,%s,80\n", at.Format("20060102"), at.Hour()+1, wind)
		}
		return http.StatusOK, text.String()
	})
	const config = `sources:
  - {class: OpenMeteoSource, params: {latitude: 52, longitude: 5, api: archive, columns: [temperature_2m, cloud_cover]}}
  - {class: KnmiSource, params: {station: 260}}`
	b.build(config).at("2024-07-01 20:00", "cloud_cover=", "Windsnelheid=")
	short = false
	b.build(config).at("2024-07-01 20:00", "cloud_cover=8", "Windsnelheid=3")
	b.build(config)
	b.wantAsked(asked, "start_date", "2024-07-01", "2024-07-01")
}
