package bill

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"
)

// Rates are in euros without VAT, as a pipeline file has them. Each must be given, since one that
// is forgotten would otherwise pass for 0. A contract that is nil gets no bills.
type Rates struct {
	VATPercent *float64 `yaml:"vat_percent"`
	// EnergyTax is per kWh. TaxRebate and GridFee are per year.
	EnergyTax *float64 `yaml:"energy_tax"`
	TaxRebate *float64 `yaml:"tax_rebate"`
	GridFee   *float64 `yaml:"grid_fee"`

	Fixed   *Fixed   `yaml:"fixed,omitempty"`
	Dynamic *Dynamic `yaml:"dynamic,omitempty"`
}

// Fixed is a contract with one price for all kWh imported, and one pay for all kWh exported.
type Fixed struct {
	Price     *float64 `yaml:"price"`
	FeedInPay *float64 `yaml:"feed_in_pay"`
	Fees      `yaml:",inline"`
}

// Dynamic is a contract that follows the market's price, both ways. Markup is per kWh imported.
type Dynamic struct {
	Markup *float64 `yaml:"markup"`
	Fees   `yaml:",inline"`
}

// Fees are a supplier's. FeedInFee is per kWh exported, and StandingCharge per year.
type Fees struct {
	FeedInFee      *float64 `yaml:"feed_in_fee"`
	StandingCharge *float64 `yaml:"standing_charge"`
}

const (
	// MostPerKWh is over twice any contract's price in the crisis of 2022. A higher rate is in cents.
	MostPerKWh  = 2
	mostPerYear = 100_000
)

// Check names each rate that is missing, or that cannot be in its unit.
func (r Rates) Check() error {
	var missing, faults []string
	check := func(name string, rate *float64, most float64, unit string) {
		switch {
		case rate == nil:
			missing = append(missing, name)
		case !(math.Abs(*rate) <= most):
			faults = append(faults, fmt.Sprintf("%s is %s, and cannot be %v", name, unit, *rate))
		}
	}
	perKWh := func(name string, rate *float64) { check(name, rate, MostPerKWh, "in euros per kWh") }
	perYear := func(name string, rate *float64) { check(name, rate, mostPerYear, "in euros a year") }
	fees := func(contract string, f Fees) {
		perKWh(contract+".feed_in_fee", f.FeedInFee)
		perYear(contract+".standing_charge", f.StandingCharge)
	}

	check("vat_percent", r.VATPercent, 100, "a percentage")
	perKWh("energy_tax", r.EnergyTax)
	perYear("tax_rebate", r.TaxRebate)
	perYear("grid_fee", r.GridFee)
	if r.Fixed != nil {
		perKWh("fixed.price", r.Fixed.Price)
		perKWh("fixed.feed_in_pay", r.Fixed.FeedInPay)
		fees("fixed", r.Fixed.Fees)
	}
	if r.Dynamic != nil {
		perKWh("dynamic.markup", r.Dynamic.Markup)
		fees("dynamic", r.Dynamic.Fees)
	}

	if vat := *cmp.Or(r.VATPercent, new(0.0)); vat != 0 && vat < 1 {
		faults = append(faults, fmt.Sprintf("vat_percent is a percentage such as 21, and cannot be %v", vat))
	}
	if r.TaxRebate != nil && *r.TaxRebate < 0 {
		faults = append(faults, "tax_rebate is taken off the bill, so write it without a minus")
	}
	if len(missing) > 0 {
		faults = append(faults, "it lacks "+strings.Join(missing, ", ")+"; write 0 for what is not charged")
	}
	if r.Fixed == nil && r.Dynamic == nil {
		faults = append(faults, "it needs a contract: fixed, dynamic or both")
	}
	if len(faults) == 0 {
		return nil
	}
	return errors.New(strings.Join(faults, "; "))
}

// Doubts names the yearly amounts that are so low that they may be a month's or a day's, as contracts state them.
// It needs rates that are checked.
func (r Rates) Doubts() (doubts []string) {
	// In euros. Each is above a usual month's, and far below a usual year's.
	const (
		leastLevy     = 60
		leastStanding = 20
	)
	doubt := func(name string, rate *float64, least float64) {
		if 0 < *rate && *rate < least {
			doubts = append(doubts, fmt.Sprintf("%s counts as %v EUR a year; is that a month's or a day's?", name, *rate))
		}
	}
	doubt("tax_rebate", r.TaxRebate, leastLevy)
	doubt("grid_fee", r.GridFee, leastLevy)
	if r.Fixed != nil {
		doubt("fixed.standing_charge", r.Fixed.StandingCharge, leastStanding)
	}
	if r.Dynamic != nil {
		doubt("dynamic.standing_charge", r.Dynamic.StandingCharge, leastStanding)
	}
	return doubts
}
