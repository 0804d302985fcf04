package ingest

import "github.com/etd-explorer/etd/data"

// DateOrder is the order of day, month and year in a date that is three numbers.
type DateOrder string

// The orders. YearDayMonth is that of a workbook's own dates, after a spreadsheet took their days for months.
const (
	DayFirst     DateOrder = "dmy"
	MonthFirst   DateOrder = "mdy"
	YearFirst    DateOrder = "ymd"
	YearDayMonth DateOrder = "ydm"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *DateOrder) UnmarshalText(text []byte) error {
	return data.OneOf(o, text, DayFirst, MonthFirst, YearFirst, YearDayMonth)
}

// Dates is how one table's dates are to be read. A day's file seldom shows that by itself, so [Table.Parse] reads
// them as seems likely and gathers them here, and [SettleDates] judges once all files have been read.
type Dates struct {
	// Given is the order that the user named, if any.
	Given DateOrder
	// European says that something shows the file to be from where the day comes first.
	European bool

	// SettleDates sets the fields that follow.

	// Order is how to read the dates. It is empty if they are written in a way that has only one.
	Order DateOrder
	// Misread says that the rows were read otherwise. Parsing the table again with these Dates mends that.
	Misread bool
	// Doubt says why the order cannot be told. MaybeSwapped says that it is between YearFirst and YearDayMonth.
	Doubt        string
	MaybeSwapped bool
	// Guess describes a date that has several readings, if nothing but custom chose among them.
	Guess string

	written calendar
	// used is how the rows were read, and settled how they should be, once that is known.
	used    dateReading
	settled *dateReading
}

// known returns what there is to know before the rows are read, if anything. The Dates may be nil.
func (d *Dates) known() (reading dateReading, isKnown bool) {
	switch {
	case d == nil:
		return dateReading{}, false
	case d.settled != nil:
		return *d.settled, true
	case d.Given == YearDayMonth:
		return dateReading{swapped: true}, true
	}
	return dateReading{order: d.Given}, d.Given != ""
}

// hasOrder reports whether the order of three numbers is known.
func (d *Dates) hasOrder() bool {
	reading, _ := d.known()
	return reading.order != ""
}

func (d *Dates) add(batch *calendar, used dateReading) {
	d.written.extend(batch)
	d.used = used
}

// SettleDates judges the dates of some tables that were written alike, and sets the verdict in each.
func SettleDates(tables []*Dates) {
	all := datePool{european: true}
	for _, d := range tables {
		all.extend(&d.written)
		all.european = all.european && d.European
	}
	all.judge()
	for _, d := range tables {
		d.settle(&all)
	}
}

// datePool is what some tables show together.
type datePool struct {
	calendar
	european bool
	// order is empty if there is a doubt, and then problem says why.
	order   DateOrder
	problem string
	// byCustom says that other orders fit too.
	byCustom    bool
	swapVerdict swapVerdict
}

func (p *datePool) judge() {
	order, sure := p.likeliest(p.european)
	p.byCustom = len(p.orders()) > 1
	p.swapVerdict = p.swap(order)
	switch {
	case !p.fits(order):
		p.problem = "its dates do not show their order, and the other files have more than one"
	case !sure:
		p.problem = p.doubt()
	case order == MonthFirst && p.european && p.fits(DayFirst):
		p.problem = "the files may be of days in a row with the month first, or of one day a month with the day first"
	default:
		p.order = order
	}
}

// settle goes by the table's own dates where they tell, and else by those of all.
func (d *Dates) settle(all *datePool) {
	reading := d.used
	hasThreeNumbers := len(d.written.of(threeNumber)) > 0
	isGiven := d.Given != "" && d.Given != YearDayMonth
	if hasThreeNumbers && !isGiven {
		reading.order = d.chooseOrder(all)
	}
	if d.Doubt == "" && d.Given != YearFirst && d.Given != YearDayMonth {
		reading.swapped = d.isSwapped(reading.order, all)
	}
	if d.Doubt != "" {
		return
	}

	d.settled = &reading
	d.Misread = reading != d.used || !d.written.fits(reading.order)
	switch {
	case reading.swapped:
		d.Order = YearDayMonth
	case hasThreeNumbers:
		d.Order = reading.order
	}
}

func (d *Dates) chooseOrder(all *datePool) DateOrder {
	switch own := d.written.orders(); {
	case len(own) == 1:
		return own[0]
	case all.order == "":
		d.Doubt = all.problem
	case all.byCustom:
		d.Guess = d.written.doubt()
	}
	return all.order
}

func (d *Dates) isSwapped(order DateOrder, all *datePool) bool {
	verdict := d.written.swap(order)
	if verdict == swapUnseen || verdict == maybeSwapped && all.swapVerdict == swapped {
		verdict = all.swapVerdict
	}
	if verdict == maybeSwapped {
		d.Doubt = "its dates are in the first 12 days of many months, as after a spreadsheet took days for months"
		d.MaybeSwapped = true
	}
	return verdict == swapped
}
