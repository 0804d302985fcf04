package analysis

import (
	"slices"

	"github.com/etd-explorer/etd/data"
)

// comparableYears are the bills that a mean is of: whole years, and of those the ones that each contract has.
// Where there are no such bills, the others have to do.
func comparableYears(years []billedYear, needsPrices bool) []billedYear {
	prefer := func(isGood func(billedYear) bool) {
		if slices.ContainsFunc(years, isGood) {
			years = slices.DeleteFunc(slices.Clone(years), func(y billedYear) bool { return !isGood(y) })
		}
	}
	prefer(billedYear.isWhole)
	if needsPrices {
		prefer(billedYear.IsPriced)
	}
	return years
}

// compareContracts states and draws the mean of some of all the bills. The contracts come in pairs.
func (j *job) compareContracts(years []billedYear, all int, contracts []contract) {
	var days float64
	for _, y := range years {
		days += y.billed.Hours() / hoursPerDay / float64(len(years))
	}
	period := "a year"
	if !years[0].isWhole() {
		period = "for " + data.Amount(days) + " days"
	}
	j.Facts["days"] = days
	j.Facts["bills"] = float64(len(years))
	if len(years) < all {
		j.note("the means are of %d of the %d bills, and leave out those that lack part of a year or its prices",
			len(years), all)
	}

	aMeanOf := "a mean of "
	if len(years) == 1 {
		aMeanOf = ""
	}
	figure := Figure{Axis: Category, XLabel: "contract", YLabel: "EUR " + period}
	with := Line{Name: "with net metering", Style: Bars, RangeName: "quartiles of the homes"}
	without := Line{Name: "without", Style: Bars, RangeName: with.RangeName}
	for pair := range slices.Chunk(contracts, 2) {
		place := float64(len(figure.Categories))
		name := pair[0].name
		figure.Categories = append(figure.Categories, name)
		netted := addBar(&with, place, pair[0], years)
		plain := addBar(&without, place, pair[1], years)
		j.Facts[pair[0].column()] = netted
		if data.IsNull(plain) {
			j.fact(name, plain, "%s: no bill, for lack of prices", name)
		} else {
			j.fact(name, plain, "%s: %s%s EUR %s with net metering, and %s without",
				name, aMeanOf, euros(netted).Text, period, euros(plain).Text)
		}
	}
	figure.Lines = []Line{with, without}
	j.figure(figure)
}

// addBar adds the mean of some bills, and returns it.
func addBar(bars *Line, place float64, c contract, years []billedYear) (mean float64) {
	var totals []float64
	for _, y := range years {
		totals = append(totals, c.of(y).Total())
	}
	totals = data.Sorted(totals)
	bars.add(place, data.Mean(totals))
	bars.Low = append(bars.Low, data.Quantile(totals, 0.25))
	bars.High = append(bars.High, data.Quantile(totals, 0.75))
	return data.Mean(totals)
}
