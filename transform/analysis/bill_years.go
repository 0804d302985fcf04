package analysis

import (
	"fmt"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/bill"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// billedYear is a home's use in one [billingYear].
type billedYear struct {
	bill.Use
	home int64
	year int
	// dates are those of a bill that is not of a calendar year.
	dates string
	// Of the year's length, billed has readings, and missing lies in the home's table without them.
	length, billed, missing time.Duration
	imputedKWh              float64
}

// isWhole forgives less than a day, since data that starts at midnight UTC lacks the first hour of a Dutch year.
func (y billedYear) isWhole() bool { return y.length-y.billed < data.Day }

func (y billedYear) imputedShare() float64 { return shareOf(y.imputedKWh, y.Import.KWh+y.Export.KWh) }

// calendarYear is on the dataset's clock.
func (j *job) calendarYear(year int) group.Span {
	start := func(year int) data.Stamp {
		return data.StampOf(time.Date(year, time.January, 1, 0, 0, 0, 0, j.zone)).Add(time.Duration(j.audit.Clock))
	}
	return group.Span{From: start(year), To: start(year + 1)}
}

// billable is a total without the estimates of a season or more, which would let a week pass for a year.
func (r *reader) billable(d data.Derived) placed {
	const season = 90 * data.Day
	own := r.amounts(totalOf(d), r.job.MeasuredOnly)
	r.dropEstimates(totalOf(d), own, season)
	return r.placeAmounts(own, r.step())
}

// billedYears adds up a home's steps that have both import and export. Without an export meter that is 0.
// The prices are those of marketPrices, or nil.
func (r *reader) billedYears(prices map[time.Duration][]float64) (years []billedYear) {
	j := r.job
	imported := r.billable(data.ImportTotal)
	exported := r.billable(data.ExportTotal)
	if imported.values == nil {
		return nil
	}
	starts := imported.starts
	if exported.values == nil {
		exported.values = make([]float64, starts.Len)
	}
	priceOf := func(int) float64 { return data.Null() }
	if prices != nil {
		own := prices[starts.Step][(starts.Start-j.days.starts[0])/data.Stamp(starts.Step):]
		priceOf = func(row int) float64 { return own[row] }
	}
	isBilled := func(row int) bool { return !data.IsNull(imported.values[row] + exported.values[row]) }

	covered := spanOfRows(starts, isBilled)
	for _, span := range j.billingYears(covered) {
		y := billedYear{home: r.ID, year: span.year, length: span.Length()}
		if !span.isCalendar {
			own := covered.Within(span.Span)
			y.dates = "from " + j.local(own.From).Format(time.DateOnly) + " to " + j.local(own.To).Format(time.DateOnly)
		}
		from, to := span.Rows(starts)
		for row := from; row < to; row++ {
			if isBilled(row) {
				price := priceOf(row)
				y.Import.Add(imported.values[row], price)
				y.Export.Add(exported.values[row], price)
				y.billed += starts.Step
			}
		}
		inYear := data.Grid{Start: starts.At(from), Step: starts.Step, Len: to - from}
		y.missing = time.Duration(j.timesOf(r.home).count(inYear))*starts.Step - y.billed
		y.ShareOfYear = float64(y.billed) / float64(y.length)
		for _, flow := range []placed{imported, exported} {
			for row, amount := range flow.imputed {
				if from <= row && row < to && isBilled(row) {
					y.imputedKWh += amount
				}
			}
		}
		years = append(years, y)
	}
	return years
}

// remark says in what a bill is less than that of a whole year of known use and prices.
func (y billedYear) remark(needsPrices bool) string {
	var parts []string
	if y.dates != "" {
		parts = append(parts, y.dates)
	}
	if !y.isWhole() {
		parts = append(parts, "part of a year")
	}
	if y.missing > 0 {
		parts = append(parts, fmt.Sprintf("%s h without readings are not billed", data.Amount(y.missing.Hours())))
	}
	unpriced := y.Import.Unpriced + y.Export.Unpriced
	switch {
	case !needsPrices || unpriced == 0:
	case y.IsPriced():
		parts = append(parts, data.Amount(unpriced)+" kWh without a price are at the mean price")
	default:
		parts = append(parts, data.Amount(unpriced)+" kWh have no price")
	}
	return strings.Join(parts, "; ")
}
