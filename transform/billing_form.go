package transform

import (
	"cmp"
	"strconv"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/transform/internal/bill"
)

// BillingForm is a [Billing] that is being filled in, so any rate may be missing.
type BillingForm struct {
	billing Billing
	fixed   bill.Fixed
	dynamic bill.Dynamic
}

// Rate is a line of a [BillingForm].
type Rate struct {
	Name, Unit, Help string
	// Value points at nil while the rate is blank.
	Value **float64
}

// NewBillingForm starts from a section, which it does not change. Example rates and nil give a blank form.
func NewBillingForm(from *Billing) *BillingForm {
	if from == nil || from.Example {
		return &BillingForm{}
	}
	return &BillingForm{
		billing: *from,
		fixed:   *cmp.Or(from.Fixed, &bill.Fixed{}),
		dynamic: *cmp.Or(from.Dynamic, &bill.Dynamic{}),
	}
}

// Rates lists those of any bill, then those of a fixed contract, and then those of a dynamic one.
func (f *BillingForm) Rates() []Rate {
	const (
		perKWh   = "EUR per kWh"
		perYear  = "EUR a year"
		feedIn   = "Terugleverkosten, per kWh exported. Write 0 if there are none."
		standing = "Vaste leveringskosten, for electricity alone. Multiply a month's by 12."
	)
	b := &f.billing
	return []Rate{
		{"VAT", "%", "Btw, such as 21. Give all amounts without it: at 21%, divide by 1.21.", &b.VATPercent},
		{"energy tax", perKWh, "Energiebelasting.", &b.EnergyTax},
		{"tax rebate", perYear, "Vermindering energiebelasting, without a minus.", &b.TaxRebate},
		{"grid fee", perYear, "Netbeheerkosten, for electricity alone. Multiply a month's by 12.", &b.GridFee},
		{"fixed: price", perKWh, "Leveringstarief, without the energy tax.", &f.fixed.Price},
		{"fixed: feed-in pay", perKWh, "Terugleververgoeding, per kWh exported.", &f.fixed.FeedInPay},
		{"fixed: feed-in fee", perKWh, feedIn, &f.fixed.FeedInFee},
		{"fixed: standing charge", perYear, standing, &f.fixed.StandingCharge},
		{"dynamic: markup", perKWh, "Inkoopvergoeding, on top of the market's price.", &f.dynamic.Markup},
		{"dynamic: feed-in fee", perKWh, feedIn, &f.dynamic.FeedInFee},
		{"dynamic: standing charge", perYear, standing, &f.dynamic.StandingCharge},
	}
}

// Prices is the class of the source of the market's prices. It is empty if there is none.
func (f *BillingForm) Prices() string { return f.billing.Prices.Class }

// SetPrices takes the prices from a CSV file whose times are Dutch unless they have an offset.
func (f *BillingForm) SetPrices(path string) error {
	text := "{class: CsvSource, params: {file_path: " + strconv.Quote(path) + ", timezone: " + data.Dutch().String() + "}}"
	var loaded Billing
	if _, err := component.Load([]byte(text), "", &loaded.Prices); err != nil {
		return err
	}
	f.billing.Prices = loaded.Prices
	f.billing.PriceColumn = ""
	return nil
}

// PriceUnit points at [PerMWh], [PerKWh], or nothing for the first.
func (f *BillingForm) PriceUnit() *string { return &f.billing.PriceUnit }

// Billing leaves out a contract of which nothing is filled in. It is not yet validated.
func (f *BillingForm) Billing() *Billing {
	b := f.billing
	b.Fixed = nil
	b.Dynamic = nil
	if f.fixed != (bill.Fixed{}) {
		b.Fixed = new(f.fixed)
	}
	if f.dynamic != (bill.Dynamic{}) {
		b.Dynamic = new(f.dynamic)
	}
	return &b
}
