package transform

import (
	"errors"
	"slices"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/source"
	"github.com/etd-explorer/etd/transform/internal/bill"
)

// The units that a source's prices can have.
const (
	PerMWh = "EUR/MWh"
	PerKWh = "EUR/kWh"
)

// ErrNoPrices is why a dynamic contract without a source of prices has no bill.
var ErrNoPrices = errors.New("a dynamic contract needs prices: a source such as a CsvSource or an EntsoeSource")

// Billing is the section bill of a pipeline file. A run does not use it.
type Billing struct {
	// Example says that the rates are made up, which each answer then repeats.
	Example    bool `yaml:"example,omitempty"`
	bill.Rates `yaml:",inline"`

	// Prices are the market's, without taxes. PriceColumn is needed only if the source has several.
	Prices      component.Spec[source.Source] `yaml:"prices,omitempty"`
	PriceColumn string                        `yaml:"price_column,omitempty"`
	// PriceUnit is by default [PerMWh], as the market has it.
	PriceUnit string `yaml:"price_unit,omitempty"`
}

// Validate implements the loader's check.
func (b *Billing) Validate() error {
	switch {
	case !slices.Contains([]string{"", PerMWh, PerKWh}, b.PriceUnit):
		return errors.New("price_unit is " + PerMWh + " or " + PerKWh)
	case b.Dynamic != nil && b.Fixed == nil && b.Prices.IsZero():
		return ErrNoPrices
	}
	return b.Check()
}

// ExampleBilling shows a user what to write. Its rates are made up, of about the size that Dutch ones have.
const ExampleBilling = `bill:
  example: true         # take this line out once the rates are your own
  vat_percent: 21
  energy_tax: 0.09      # per kWh
  tax_rebate: 520       # a year
  grid_fee: 390         # a year
  fixed: {price: 0.12, feed_in_pay: 0.06, feed_in_fee: 0.04, standing_charge: 72}
  dynamic: {markup: 0.02, feed_in_fee: 0.02, standing_charge: 72}
  prices: {class: EntsoeSource, params: {country_code: NL, type: price, prefer_15min: true}}
`
