package analysis_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/audit"
)

func loadBilling(text, dir string) (*transform.Billing, error) {
	var file struct{ Bill *transform.Billing }
	_, err := component.Load([]byte(text), dir, &file)
	return file.Bill, err
}

// setPrices gives an audit the example rates, and a file of prices in Dutch time. More are further keys.
func setPrices(t *testing.T, a *audit.Audit, rows, more string) {
	dir := t.TempDir()
	storetest.Must(t, os.WriteFile(filepath.Join(dir, "prices.csv"), []byte("time,price\n"+rows), 0o666))
	rates, _, _ := strings.Cut(transform.ExampleBilling, "prices:")
	source := "prices: {class: CsvSource, params: {file_path: prices.csv, timezone: Europe/Amsterdam}}\n  "
	var err error
	a.Options.Billing, err = loadBilling(rates+source+more, dir)
	storetest.Must(t, err)
}

// priceRows leaves out the steps whose price is null.
func priceRows(from, to time.Time, step time.Duration, price func(time.Time) float64) string {
	var rows strings.Builder
	for t := from; t.Before(to); t = t.Add(step) {
		if !data.IsNull(price(t)) {
			fmt.Fprintf(&rows, "%s,%.2f\n", t.In(data.Dutch()).Format(time.DateTime), price(t))
		}
	}
	return rows.String()
}

// scattered is as in testdata/analyses/bills.py.
func scattered(t time.Time, factor int64) float64 { return float64(t.Unix()/60*factor%1009) / 1009 }

func scatteredHome(project int, step time.Duration, from, to int, solar float64) made {
	home := made{project: project, step: step, from: from, to: to, meters: meters{
		data.ImportLow: func(t time.Time) float64 { return 0.1 + scattered(t, 37) },
	}}
	if solar > 0 {
		home.meters[data.ExportLow] = func(t time.Time) float64 {
			if t.Hour() < 9 || t.Hour() >= 15 {
				return 0
			}
			return solar * scattered(t, 91)
		}
	}
	return home
}

// The year has both changes of the clock, and its prices go from hours to quarters on 1 October.
func TestBillsEqualPandasToTheCent(t *testing.T) {
	storetest.Long(t)
	a := runAndOpen(t, build(t,
		scatteredHome(1, data.BaseStep, -10, 375, 2), scatteredHome(2, 15*time.Minute, -10, 375, 8),
		scatteredHome(3, time.Hour, -10, 375, 3), scatteredHome(4, 15*time.Minute, 60, 310, 0)))
	price := func(t time.Time) float64 { return math.Floor(40000*scattered(t, 53))/100 - 50 }
	october := at(272, 22)
	hourly := priceRows(at(-31, 0), october, time.Hour, price)
	setPrices(t, a, hourly+priceRows(october, at(396, 0), 15*time.Minute, price), "")

	content, err := os.ReadFile(storetest.TestData("analyses", "bills.json"))
	storetest.Must(t, err)
	var expected expectedCase
	storetest.Must(t, json.Unmarshal(content, &expected))
	result := analyse(t, a, expected.Request)
	expected.check(t, result)
	wantFacts(t, result, map[string]float64{"bills": 3, "days": 365})
	wantNotes(t, result,
		"readings per 1h are billed at the mean", "these rates are examples", "PV or export: 1 home (4)")
}

func wantNotes(t *testing.T, r *analysis.Result, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(r.Notes), part) {
			t.Errorf("there is no %q in %q", part, r.Notes)
		}
	}
}

// tenDays has a home that draws 1 kW, and whose readings lack 12 hours.
func tenDays(t *testing.T) *audit.Audit {
	home := made{from: 10, to: 20, meters: meters{data.ImportLow: steady(1)}, spoil: blank(at(12, 0), at(12, 12))}
	return runAndOpen(t, build(t, home))
}

func TestWhatABillLacksIsSaidAndIsNotZero(t *testing.T) {
	a := tenDays(t)
	lackingHours := func(hours float64) string {
		return priceRows(at(0, 0), at(30, 0), time.Hour, func(t time.Time) float64 {
			if !t.Before(at(15, 0)) && t.Before(at(15, hours)) {
				return data.Null()
			}
			return 100
		})
	}
	// Of the yearly amounts, 72 + 390 - 520 euros are left.
	total := func(hours, perKWh float64) float64 { return math.Round(121*(hours*perKWh-58*hours/8760)) / 100 }
	for _, c := range []struct {
		unpriced, billed float64
		dynamic          any
		remark           string
	}{
		{0, 240, total(240, 0.21), "part of a year"},
		{0, 228, total(228, 0.21), "part of a year; 12 h without readings are not billed"},
		{2, 240, total(240, 0.21), "part of a year; 2 kWh without a price are at the mean price"},
		{3, 240, nil, "part of a year; 3 kWh have no price"},
	} {
		setPrices(t, a, lackingHours(c.unpriced), "")
		result := analyse(t, a, analysis.Request{Name: "bill", MeasuredOnly: c.billed < 240})
		row := records(t, result, "bills")[0]
		if !agrees(row["fixed"], total(c.billed, 0.21)) || !agrees(row["dynamic"], c.dynamic) || row["remark"] != c.remark {
			t.Errorf("got %v, want %+v", row, c)
		}
		if strings.Contains(result.Answer, "a year") {
			t.Errorf("ten days pass for a year: %s", result.Answer)
		}
	}
}

func TestABillRefusesPricesInAnotherUnit(t *testing.T) {
	a := tenDays(t)
	if _, err := analysis.Run(t.Context(), a, analysis.Request{Name: "bill"}, nil); !errors.Is(err, analysis.ErrNoRates) {
		t.Errorf("without rates: %v", err)
	}
	for _, c := range []struct {
		price  float64
		unit   string
		isGood bool
	}{{0.1, transform.PerKWh, true}, {0.1, transform.PerMWh, false}, {100, transform.PerKWh, false}} {
		setPrices(t, a, priceRows(at(0, 0), at(30, 0), time.Hour, steady(c.price)), "price_unit: "+c.unit)
		result := analyse(t, a, analysis.Request{Name: "bill"})
		switch {
		case data.IsNull(result.Facts["dynamic"]) == c.isGood:
			t.Errorf("%v %s: %v", c.price, c.unit, result.Answer)
		case !c.isGood:
			wantNotes(t, result, "is price_unit")
		case !agrees(result.Facts["dynamic"], result.Facts["fixed"]):
			t.Errorf("0.10 and a markup of 0.02 are not 0.12: %v", result.Facts)
		}
	}
}

func TestAFixedBillDoesNotWaitForPrices(t *testing.T) {
	a := tenDays(t)
	rates, _, _ := strings.Cut(transform.ExampleBilling, "prices:")
	for source, why := range map[string]string{
		"": "a dynamic contract needs prices",
		"prices: {class: CsvSource, params: {file_path: absent.csv}}": "absent.csv",
	} {
		var err error
		a.Options.Billing, err = loadBilling(rates+source, t.TempDir())
		storetest.Must(t, err)
		result := analyse(t, a, analysis.Request{Name: "bill"})
		wantFacts(t, result, map[string]float64{"fixed": 1.21 * (240*0.21 - 58.0*240/8760)})
		wantNotes(t, result, "no dynamic bill", why)
		if amount := records(t, result, "bills")[0]["dynamic"]; amount != nil {
			t.Errorf("the dynamic bill is %v", amount)
		}

		a.Options.Billing.Fixed = nil
		_, err = analysis.Run(t.Context(), a, analysis.Request{Name: "bill"}, nil)
		if err == nil || !strings.Contains(err.Error(), why) {
			t.Errorf("with only a dynamic contract: %v", err)
		}
	}
}

func TestADynamicBillOnFilledHoursIsAGuess(t *testing.T) {
	for days, isGuess := range map[int]bool{4: false, 6: true} {
		home := made{from: 10, to: 20, meters: meters{data.ImportLow: steady(1)}, spoil: blank(at(12, 0), at(12+days, 0))}
		a := runAndOpen(t, build(t, home))
		setPrices(t, a, priceRows(at(0, 0), at(30, 0), time.Hour, steady(100)), "")
		notes := fmt.Sprint(analyse(t, a, analysis.Request{Name: "bill"}).Notes)
		if strings.Contains(notes, "the dynamic bill is a guess") != isGuess {
			t.Errorf("with %d of 10 days filled: %s", days, notes)
		}
	}
}

func TestRatesMustBeCompleteAndInTheirUnits(t *testing.T) {
	for want, change := range map[string][2]string{
		"it lacks energy_tax":             {"energy_tax: 0.09", ""},
		"it lacks dynamic.feed_in_fee":    {"feed_in_fee: 0.02,", ""},
		"fixed.price is in euros per kWh": {"price: 0.12", "price: 12"},
		"a percentage such as 21":         {"vat_percent: 21", "vat_percent: 0.21"},
		"without a minus":                 {"tax_rebate: 520", "tax_rebate: -520"},
	} {
		_, err := loadBilling(strings.Replace(transform.ExampleBilling, change[0], change[1], 1), t.TempDir())
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

// From July to June, the home takes 1 kW throughout, and gives 2 kW for the first 100 days.
func TestTwelveMonthsOverNewYearAreOneBill(t *testing.T) {
	exported := func(t time.Time) float64 {
		if t.Before(at(281, 0)) {
			return 2
		}
		return 0
	}
	home := made{step: time.Hour, from: 181, to: 547, meters: meters{data.ImportLow: steady(1), data.ExportLow: exported}}
	a := runAndOpen(t, build(t, home))
	setPrices(t, a, priceRows(at(170, 0), at(560, 0), time.Hour, steady(100)), "")
	result := analyse(t, a, analysis.Request{Name: "bill"})
	const imports = 366 * 24
	const exports = 100 * 24 * 2
	wantFacts(t, result, map[string]float64{
		"bills": 1, "days": 366, "fixed_net_metering": 1.21 * (0.21*(imports-exports) + 0.04*exports - 58),
	})
	if remark := records(t, result, "bills")[0]["remark"]; remark != "from 2023-07-01 to 2024-07-01" {
		t.Errorf("the remark is %q", remark)
	}
	wantNotes(t, result, "if they include taxes")
}

func TestABillDoubtsCentsAndMonthlyAmounts(t *testing.T) {
	a := runAndOpen(t, build(t, made{step: time.Hour, from: 10, to: 110, meters: meters{data.ImportLow: steady(1)}}))
	setPrices(t, a, priceRows(at(0, 0), at(120, 0), time.Hour, steady(9.5)), "")
	*a.Options.Billing.GridFee = 32.5
	result := analyse(t, a, analysis.Request{Name: "bill"})
	wantNotes(t, result, "if they are in cents", "grid_fee counts as 32.5 EUR a year")
}
