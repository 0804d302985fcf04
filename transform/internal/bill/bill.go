// Package bill works out what a home pays for electricity under Dutch rules. docs/bill.md gives the formulas.
package bill

import "github.com/etd-explorer/etd/data"

// Flow is the kWh that went one way through the meter in the steps of a bill.
type Flow struct {
	KWh float64
	// Unpriced is the part in steps without a market price, and worth is what the rest had on the market.
	Unpriced, worth float64
}

// Add counts in a step's amount at a price in euros per kWh, which may be null.
func (f *Flow) Add(kWh, price float64) {
	f.KWh += kWh
	if data.IsNull(price) {
		f.Unpriced += kWh
	} else {
		f.worth += kWh * price
	}
}

// MostUnpriced is the share of a flow that may lack a price. Even at twice the usual price,
// that much moves the cost of the energy by one percent.
const MostUnpriced = 0.01

// marketValue takes the kWh without a price at the mean of the others. It is null if they are too many.
func (f Flow) marketValue() float64 {
	switch {
	case f.Unpriced == 0:
		return f.worth
	case f.Unpriced > MostUnpriced*f.KWh:
		return data.Null()
	}
	return f.worth * f.KWh / (f.KWh - f.Unpriced)
}

// Use is what a home took and gave in a year, or in part of one.
type Use struct {
	Import, Export Flow
	// ShareOfYear is that of the steps that are billed. The yearly amounts count for as much.
	ShareOfYear float64
}

// IsPriced reports whether the market's prices cover enough for a dynamic bill.
func (u Use) IsPriced() bool { return !data.IsNull(u.Import.marketValue() + u.Export.marketValue()) }

// netted is the export that net metering sets against import.
func (u Use) netted(netMetering bool) float64 {
	if !netMetering {
		return 0
	}
	return min(u.Import.KWh, u.Export.KWh)
}

// Bill has its lines in euros, unrounded. What the home gets is negative.
type Bill struct {
	Supply, FeedInFee, StandingCharge, GridFee, EnergyTax, TaxRebate float64
	// VAT is over the lines above. A household charges none on its FeedInPay.
	VAT, FeedInPay float64
}

func (b Bill) taxable() float64 {
	return b.Supply + b.FeedInFee + b.StandingCharge + b.GridFee + b.EnergyTax + b.TaxRebate
}

// Total is what the home pays.
func (b Bill) Total() float64 { return b.taxable() + b.VAT + b.FeedInPay }

// FixedBill needs rates that are checked, and have that contract.
func (r Rates) FixedBill(u Use, netMetering bool) Bill {
	netted := u.netted(netMetering)
	b := Bill{
		Supply:    *r.Fixed.Price * (u.Import.KWh - netted),
		FeedInPay: -*r.Fixed.FeedInPay * (u.Export.KWh - netted),
	}
	return r.complete(b, u, netted, r.Fixed.Fees)
}

// DynamicBill needs rates that are checked, and have that contract. Each step is settled at its own price
// either way. Net metering gives back the markup, the tax and the VAT of the export that it nets.
func (r Rates) DynamicBill(u Use, netMetering bool) Bill {
	netted := u.netted(netMetering)
	exportValue := u.Export.marketValue()
	nettedValue := 0.0
	if netted > 0 {
		nettedValue = exportValue * netted / u.Export.KWh
	}
	b := Bill{
		Supply:    u.Import.marketValue() - nettedValue + *r.Dynamic.Markup*(u.Import.KWh-netted),
		FeedInPay: nettedValue - exportValue,
	}
	return r.complete(b, u, netted, r.Dynamic.Fees)
}

// complete adds the lines that both contracts have alike.
func (r Rates) complete(b Bill, u Use, netted float64, fees Fees) Bill {
	b.FeedInFee = *fees.FeedInFee * u.Export.KWh
	b.StandingCharge = *fees.StandingCharge * u.ShareOfYear
	b.GridFee = *r.GridFee * u.ShareOfYear
	b.EnergyTax = *r.EnergyTax * (u.Import.KWh - netted)
	b.TaxRebate = -*r.TaxRebate * u.ShareOfYear
	b.VAT = *r.VATPercent / 100 * b.taxable()
	return b
}
