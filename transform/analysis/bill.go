package analysis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/bill"
)

// contract is one of the ways in which a year is billed.
type contract struct {
	name        string
	netMetering bool
	bill        func(bill.Use, bool) bill.Bill
}

const (
	fixedContract   = "fixed"
	dynamicContract = "dynamic"
)

// contractsOf has each of the user's with net metering, and then without.
func contractsOf(rates bill.Rates) (contracts []contract) {
	add := func(name string, billOf func(bill.Use, bool) bill.Bill) {
		contracts = append(contracts, contract{name: name, bill: billOf, netMetering: true})
		contracts = append(contracts, contract{name: name, bill: billOf})
	}
	if rates.Fixed != nil {
		add(fixedContract, rates.FixedBill)
	}
	if rates.Dynamic != nil {
		add(dynamicContract, rates.DynamicBill)
	}
	return contracts
}

func (c contract) column() string {
	if c.netMetering {
		return c.name + "_net_metering"
	}
	return c.name
}

func (c contract) of(y billedYear) bill.Bill { return c.bill(y.Use, c.netMetering) }

// bill gives what each home pays for electricity in each calendar year.
func (j *job) bill() error {
	billing, err := j.billing()
	if err != nil {
		return err
	}
	years, hasPrices, err := j.billYears(billing)
	if err != nil {
		return err
	}
	j.Subject = "electricity"
	if billing.Example {
		j.Subject += " at example rates"
	}
	j.Units = "EUR with VAT"
	for _, doubt := range billing.Doubts() {
		j.note("%s", doubt)
	}
	contracts := contractsOf(billing.Rates)
	j.listBills(years, contracts, hasPrices)
	j.listLines(years, contracts)
	j.noteBills(years, hasPrices)
	j.compareContracts(comparableYears(years, hasPrices), len(years), contracts)
	return nil
}

// billYears reads the homes that have the meters for a bill.
func (j *job) billYears(billing *transform.Billing) (years []billedYear, hasPrices bool, err error) {
	if err := j.keepMetered(totalOf(data.NetExchange)); err != nil {
		return nil, false, err
	}
	if len(j.homes) == 0 {
		const needs = "a home needs an import meter, and an export meter if it has PV"
		return nil, false, fmt.Errorf("%w to bill: %s", errNoValues, needs)
	}
	if err := j.coverAll(); err != nil {
		return nil, false, err
	}
	prices, hasPrices, err := j.pricesIfAny(billing)
	if err != nil {
		return nil, false, err
	}

	exports, err := j.metered(totalOf(data.ExportTotal))
	if err != nil {
		return nil, false, err
	}

	var unbilled, withoutExport []int64
	read := func(r *reader) []billedYear { return r.billedYears(prices) }
	err = eachHome(j, j.homes, read, func(h *home, own []billedYear) {
		own = slices.DeleteFunc(own, j.isTooShort)
		years = append(years, own...)
		switch {
		case len(own) == 0:
			unbilled = append(unbilled, h.ID)
			delete(j.used, h.ID)
		case !exports[h.ID]:
			withoutExport = append(withoutExport, h.ID)
		}
	})
	switch {
	case err != nil:
		return nil, false, err
	case len(years) == 0:
		return nil, false, fmt.Errorf("%w for a whole day in these homes", errNoValues)
	case len(unbilled) > 0:
		j.note("left out for lack of a day of readings: %s", nameHomes(unbilled))
	}
	if len(withoutExport) > 0 {
		j.note("taken to export nothing, for having no meter for PV or export: %s", nameHomes(withoutExport))
	}
	return years, hasPrices, nil
}

const shortestDay = 23 * time.Hour

// isTooShort notes a year that is no bill. Data that ends at midnight UTC has an hour of the next Dutch year.
func (j *job) isTooShort(y billedYear) bool {
	if y.billed > 0 && y.billed < shortestDay {
		j.note("a home with less than a day of %d gets no bill for it", y.year)
	}
	return y.billed < shortestDay
}

// euros rounds to cents, which only what is shown is.
func euros(amount float64) export.Cell {
	if data.IsNull(amount) {
		return export.Cell{Value: amount, Text: "-"}
	}
	amount = math.Round(100*amount)/100 + 0 // adding 0 takes the minus off a zero
	return export.Cell{Value: amount, Text: strconv.FormatFloat(amount, 'f', 2, 64)}
}

func yearCell(year int) export.Cell { return export.Cell{Value: year, Text: strconv.Itoa(year)} }

func (j *job) listBills(years []billedYear, contracts []contract, hasPrices bool) {
	columns := []string{data.HouseholdID, "year", "days", "import_kwh", "export_kwh"}
	for _, c := range contracts {
		columns = append(columns, c.column())
	}
	table := j.table("bills", append(columns, ImputedColumn, "remark")...)
	for _, y := range years {
		cells := []any{y.home, yearCell(y.year), y.billed.Hours() / hoursPerDay, y.Import.KWh, y.Export.KWh}
		for _, c := range contracts {
			cells = append(cells, euros(c.of(y).Total()))
		}
		table.Add(append(cells, 100*y.imputedShare(), y.remark(hasPrices))...)
		table.Links = append(table.Links, Link{Household: y.home, Variable: data.NetExchange.String()})
	}
}

func (j *job) listLines(years []billedYear, contracts []contract) {
	table := j.table("lines", data.HouseholdID, "year", "contract", "net_metering", "supply", "feed_in_fee",
		"standing_charge", "grid_fee", "energy_tax", "tax_rebate", "vat", "feed_in_pay", "total")
	for _, y := range years {
		for _, c := range contracts {
			b := c.of(y)
			table.Add(y.home, yearCell(y.year), c.name, yesOrNo(c.netMetering), euros(b.Supply), euros(b.FeedInFee),
				euros(b.StandingCharge), euros(b.GridFee), euros(b.EnergyTax), euros(b.TaxRebate),
				euros(b.VAT), euros(b.FeedInPay), euros(b.Total()))
		}
	}
}

// noteBills names the homes whose rows have a remark.
func (j *job) noteBills(years []billedYear, hasPrices bool) {
	noteOf := func(text string, applies func(billedYear) bool) {
		var homes []int64
		for _, y := range years {
			if applies(y) {
				homes = append(homes, y.home)
			}
		}
		if len(homes) > 0 {
			j.note("%s: %s", text, nameHomes(slices.Compact(homes)))
		}
	}
	noteOf("billed for part of a year, with that part of the yearly amounts, and netted within it alone",
		func(y billedYear) bool { return !y.isWhole() })
	noteOf("billed in years up to the last reading, for lack of a whole calendar year",
		func(y billedYear) bool { return y.dates != "" })
	noteOf("steps without readings are not billed", func(y billedYear) bool { return y.missing > 0 })
	const muchImputed = 0.1
	noteOf("over a tenth of the kWh is imputed", func(y billedYear) bool { return y.imputedShare() > muchImputed })
	if !hasPrices {
		return
	}
	const mostlyImputed = 0.5
	noteOf("the dynamic bill is a guess, since the readings do not tell in which hours most kWh went through the meter",
		func(y billedYear) bool { return y.IsPriced() && y.imputedShare() > mostlyImputed })
	noteOf("a few steps have no price, and are billed at the home's mean price",
		func(y billedYear) bool { return y.IsPriced() && y.Import.Unpriced+y.Export.Unpriced > 0 })
	noteOf(fmt.Sprintf("no dynamic bill, since over %v%% of the import or the export has no price", 100*bill.MostUnpriced),
		func(y billedYear) bool { return !y.IsPriced() })
}
