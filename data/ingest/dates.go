package ingest

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// DateOrder is the order of day, month and year in a date that is three numbers.
type DateOrder string

// The orders. YearDayMonth is that of a workbook's own dates, after a spreadsheet took their days for months.
const (
	DayFirst     DateOrder = "dmy"
	MonthFirst   DateOrder = "mdy"
	YearFirst    DateOrder = "ymd"
	YearDayMonth DateOrder = "ydm"
)

// writtenOrders are those that text can have, the likeliest first.
var writtenOrders = []DateOrder{DayFirst, MonthFirst, YearFirst}

// UnmarshalText implements encoding.TextUnmarshaler.
func (o *DateOrder) UnmarshalText(text []byte) error {
	return data.OneOf(o, text, DayFirst, MonthFirst, YearFirst, YearDayMonth)
}

// DateReading says how a column's dates are read.
type DateReading struct {
	// Order is that of the dates that are three numbers.
	Order DateOrder
	// Swapped has day and month change places in the dates that are stored as such, or that start with their century.
	Swapped bool
}

// dateForm is a way to write a date.
type dateForm uint8

const (
	noDate      dateForm = iota // seconds since 1970
	spelled                     // with a month's name, or in a given format
	fullYear                    // 2022-09-01
	stored                      // a spreadsheet's number of days
	threeNumber                 // 01-09-22
)

// date is what a cell has before its time of day.
type date struct {
	// numbers are as written for threeNumber, and else year, month and day.
	numbers [3]int16
	form    dateForm
	// mark is between three numbers. It takes two digits to be a year, or four at the end.
	mark                byte
	yearFirst, yearLast bool
}

func dateOf(form dateForm, year, month, day int) date {
	return date{form: form, numbers: [3]int16{short(year), short(month), short(day)}}
}

// short keeps a number that is too large for a date from wrapping into one.
func short(n int) int16 { return int16(min(n, math.MaxInt16)) }

func (d date) canSwap() bool { return (d.form == fullYear || d.form == stored) && d.numbers[2] <= 12 }

// in returns the start of the day, if there is such a day.
func (d date) in(reading DateReading) (data.Stamp, bool) {
	year := int(d.numbers[0])
	month := int(d.numbers[1])
	day := int(d.numbers[2])
	if d.form == threeNumber {
		hasYear := d.yearLast
		switch reading.Order {
		case YearFirst:
			hasYear = d.yearFirst
		case MonthFirst:
			year, month, day = day, year, month
		default:
			year, day = day, year
		}
		if !hasYear {
			return 0, false
		}
		if year < 100 {
			year = withCentury(year)
		}
	} else if reading.Swapped && d.canSwap() {
		month, day = day, month
	}
	start := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	if year < firstYear || year > lastYear || month < 1 || month > 12 || day < 1 || day > 28 && start.Day() != day {
		return 0, false
	}
	return data.StampOf(start), true
}

// Dates are the different dates of some rows, as written and in order of appearance. They show how to read them.
type Dates struct {
	list []date
	seen map[date]bool
	// withinDays says that some date has several times. Such rows follow each other from day to day.
	withinDays bool
}

// see adds a cell that follows another, and reports whether its date is new.
func (d *Dates) see(m, before moment) bool {
	if m.date != before.date {
		return d.add(m.date)
	}
	d.withinDays = d.withinDays || m.Stamp != before.Stamp
	return false
}

func (d *Dates) add(one date) bool {
	if one.form == noDate || d.seen[one] {
		return false
	}
	if d.seen == nil {
		d.seen = map[date]bool{}
	}
	d.seen[one] = true
	d.list = append(d.list, one)
	return true
}

// Add appends the dates of later rows.
func (d *Dates) Add(later *Dates) {
	d.withinDays = d.withinDays || later.withinDays
	for _, one := range later.list {
		d.add(one)
	}
}

func (d *Dates) of(forms ...dateForm) []date {
	return slices.DeleteFunc(slices.Clone(d.list), func(one date) bool { return !slices.Contains(forms, one.form) })
}

// HasOrder reports whether some date is three numbers.
func (d *Dates) HasOrder() bool { return len(d.of(threeNumber)) > 0 }

// daysIn returns those of some dates that exist in a reading.
func daysIn(dates []date, reading DateReading) (days []data.Stamp) {
	for _, one := range dates {
		if day, exists := one.in(reading); exists {
			days = append(days, day)
		}
	}
	return days
}

// Fits reports whether every date exists in an order.
func (d *Dates) Fits(order DateOrder) bool {
	return len(daysIn(d.list, DateReading{Order: order})) == len(d.list)
}

// spanOf is in days, and counts both ends.
func spanOf(days []data.Stamp) int {
	return int(slices.Max(days).Time().Unix()-slices.Min(days).Time().Unix())/int(data.Day.Seconds()) + 1
}

// farApart is how many times as long a period a wrong reading must give, to be ruled out.
const farApart = 3

// Orders returns those that the dates may have, but for any that gives the same days as one before it.
// If none fits them all, it has those that fit the most.
func (d *Dates) Orders() []DateOrder {
	written := d.of(threeNumber)
	if len(written) == 0 {
		return []DateOrder{DayFirst}
	}
	days := map[DateOrder][]data.Stamp{}
	var orders []DateOrder
	for _, order := range writtenOrders {
		own := daysIn(written, DateReading{Order: order})
		if len(own) == 0 || len(orders) > 0 && len(own) < len(days[orders[0]]) {
			continue
		}
		orders = slices.DeleteFunc(orders, func(other DateOrder) bool { return len(days[other]) < len(own) })
		if !slices.ContainsFunc(orders, func(other DateOrder) bool { return slices.Equal(days[other], own) }) {
			days[order] = own
			orders = append(orders, order)
		}
	}
	if !d.withinDays {
		return orders // a reading on the first of each month is as likely as one on each day
	}
	shortest := math.MaxInt
	for _, order := range orders {
		shortest = min(shortest, spanOf(days[order]))
	}
	return slices.DeleteFunc(orders, func(order DateOrder) bool { return spanOf(days[order]) > farApart*shortest })
}

// Likeliest chooses among the [Dates.Orders] by custom, and reports whether custom can tell.
// European says that something shows the file to be from where the day comes first.
func (d *Dates) Likeliest(european bool) (DateOrder, bool) {
	orders := d.Orders()
	if len(orders) == 1 {
		return orders[0], true
	}
	written := d.of(threeNumber)
	if orders[len(orders)-1] == YearFirst {
		// It is ruled out if it gives the future, or an earlier time than the usual order does.
		own := daysIn(written, DateReading{Order: YearFirst})
		usual := daysIn(written, DateReading{Order: orders[0]})
		if slices.Min(own) > slices.Min(usual) && slices.Max(own).Time().Before(time.Now()) {
			return orders[0], false
		}
		if slices.Max(usual).Time().After(time.Now().AddDate(1, 0, 0)) {
			return orders[0], false
		}
		orders = orders[:len(orders)-1]
	}
	mark := written[0].mark
	return orders[0], len(orders) == 1 || mark == '.' || european && mark != '/'
}

// Doubt describes the first date that the orders read differently.
func (d *Dates) Doubt() string {
	orders := d.Orders()
	for _, one := range d.of(threeNumber) {
		var days []string
		for _, order := range orders {
			if day, exists := one.in(DateReading{Order: order}); exists {
				days = append(days, day.Time().Format("2 January 2006"))
			}
		}
		days = slices.Compact(days)
		if len(days) > 1 {
			first := "its day or its month"
			if slices.Contains(orders, YearFirst) {
				first = "its day, its month or its year"
			}
			return fmt.Sprintf("the date %02[1]d%[4]c%02[2]d%[4]c%02[3]d may have %[5]s first (%[6]s)",
				one.numbers[0], one.numbers[1], one.numbers[2], one.mark, first, data.List(days))
		}
	}
	return "the dates have no one order of day and month"
}

// Swap says whether a spreadsheet took the days of dates for their months.
type Swap int

// The verdicts of [Dates.Swap]. With SwapUnseen it could have, and nothing shows it.
const (
	NotSwapped Swap = iota
	SwapUnseen
	MaybeSwapped
	Swapped
)

// Swap looks for the work of a spreadsheet that expected another order. It makes dates of the first
// twelve days of a month, each in another month, and leaves the later days as text, which has an order.
func (d *Dates) Swap(order DateOrder) Swap {
	own := d.of(stored, fullYear)
	texts := d.of(threeNumber, spelled)
	asStored := DateReading{Order: order}
	swapped := DateReading{Order: order, Swapped: true}
	cannotSwap := func(one date) bool { return !one.canSwap() }
	isEarly := func(day data.Stamp) bool { return day.Time().Day() <= 12 }
	switch {
	case slices.ContainsFunc(own, cannotSwap) || slices.Equal(daysIn(own, asStored), daysIn(own, swapped)):
		return NotSwapped
	case slices.ContainsFunc(daysIn(texts, asStored), isEarly) || len(texts) == 0 && len(d.of(stored)) == 0:
		return NotSwapped
	}
	days := daysIn(d.list, asStored)
	other := daysIn(d.list, swapped)
	switch {
	case len(texts) == 0 && d.withinDays && spanOf(days) > farApart*spanOf(other):
		return MaybeSwapped
	case len(texts) == 0:
		return SwapUnseen
	case travel(other) < travel(days):
		return Swapped
	case travel(days) < spanOf(days):
		return NotSwapped // they are in order as they are
	}
	return MaybeSwapped
}

// travel adds up the days from each date to the next.
func travel(days []data.Stamp) (total int) {
	for i := 1; i < len(days); i++ {
		total += spanOf(days[i-1:i+1]) - 1
	}
	return total
}
