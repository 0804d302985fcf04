package ingest

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// writtenOrders are those that text can have, the likeliest first.
var writtenOrders = []DateOrder{DayFirst, MonthFirst, YearFirst}

// dateReading says how a column's dates are read.
type dateReading struct {
	// order is that of the dates that are three numbers.
	order DateOrder
	// swapped has day and month change places in the dates that are stored as such, or that start with their century.
	swapped bool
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

// canSwap reports a date whose day could be a month.
func (d date) canSwap() bool { return (d.form == fullYear || d.form == stored) && d.numbers[2] <= 12 }

// in returns the start of the day, if there is such a day.
func (d date) in(reading dateReading) (data.Stamp, bool) {
	year := int(d.numbers[0])
	month := int(d.numbers[1])
	day := int(d.numbers[2])
	if d.form == threeNumber {
		hasYear := d.yearLast
		switch reading.order {
		case YearFirst:
			hasYear = d.yearFirst
		case MonthFirst:
			month = int(d.numbers[0])
			day = int(d.numbers[1])
			year = int(d.numbers[2])
		default:
			year, day = day, year
		}
		if !hasYear {
			return 0, false
		}
		if year < 100 {
			year = withCentury(year)
		}
	} else if reading.swapped && d.canSwap() {
		month, day = day, month
	}
	start := time.Date(year, time.Month(month), day, 0, 0, 0, 0, time.UTC)
	const shortestMonth = 28
	hasDay := day >= 1 && (day <= shortestMonth || start.Day() == day)
	if year < firstYear || year > lastYear || month < 1 || month > 12 || !hasDay {
		return 0, false
	}
	return data.StampOf(start), true
}

// calendar has the different dates of some rows, as written and in order of appearance. They show how to read them.
type calendar struct {
	list []date
	seen map[date]bool
	// withinDays says that some date has several times. Such rows follow each other from day to day.
	withinDays bool
}

// see adds a cell that follows another, and reports whether its date is new.
func (c *calendar) see(m, before moment) bool {
	if m.date != before.date {
		return c.add(m.date)
	}
	c.withinDays = c.withinDays || m.Stamp != before.Stamp
	return false
}

func (c *calendar) add(one date) bool {
	if one.form == noDate || c.seen[one] {
		return false
	}
	if c.seen == nil {
		c.seen = map[date]bool{}
	}
	c.seen[one] = true
	c.list = append(c.list, one)
	return true
}

// extend appends the dates of later rows.
func (c *calendar) extend(later *calendar) {
	c.withinDays = c.withinDays || later.withinDays
	for _, one := range later.list {
		c.add(one)
	}
}

// of returns the dates that are written in some ways.
func (c *calendar) of(forms ...dateForm) []date {
	return slices.DeleteFunc(slices.Clone(c.list), func(one date) bool { return !slices.Contains(forms, one.form) })
}

// daysIn returns those of some dates that exist in a reading.
func daysIn(dates []date, reading dateReading) (days []data.Stamp) {
	for _, one := range dates {
		if day, exists := one.in(reading); exists {
			days = append(days, day)
		}
	}
	return days
}

// fits reports whether every date exists in an order.
func (c *calendar) fits(order DateOrder) bool {
	return len(daysIn(c.list, dateReading{order: order})) == len(c.list)
}

// spanOf is in days, and counts both ends.
func spanOf(days []data.Stamp) int {
	return int(slices.Max(days).Time().Unix()-slices.Min(days).Time().Unix())/int(data.Day.Seconds()) + 1
}

// farApart is how many times as long a period a wrong reading must give, to be ruled out.
const farApart = 3

// orders returns those that the dates may have, but for any that gives the same days as one before it.
// If none fits them all, it has those that fit the most.
func (c *calendar) orders() []DateOrder {
	written := c.of(threeNumber)
	if len(written) == 0 {
		return []DateOrder{DayFirst}
	}
	days := map[DateOrder][]data.Stamp{}
	var orders []DateOrder
	for _, order := range writtenOrders {
		own := daysIn(written, dateReading{order: order})
		if len(own) == 0 || len(orders) > 0 && len(own) < len(days[orders[0]]) {
			continue
		}
		orders = slices.DeleteFunc(orders, func(other DateOrder) bool { return len(days[other]) < len(own) })
		if !slices.ContainsFunc(orders, func(other DateOrder) bool { return slices.Equal(days[other], own) }) {
			days[order] = own
			orders = append(orders, order)
		}
	}
	if !c.withinDays {
		return orders // a reading on the first of each month is as likely as one on each day
	}
	shortest := math.MaxInt
	for _, order := range orders {
		shortest = min(shortest, spanOf(days[order]))
	}
	return slices.DeleteFunc(orders, func(order DateOrder) bool { return spanOf(days[order]) > farApart*shortest })
}

// likeliest chooses among the orders by custom, and reports whether custom can tell.
// European says that something shows the file to be from where the day comes first.
func (c *calendar) likeliest(european bool) (DateOrder, bool) {
	orders := c.orders()
	if len(orders) == 1 {
		return orders[0], true
	}
	written := c.of(threeNumber)
	if orders[len(orders)-1] == YearFirst {
		// It is ruled out if it gives the future, or an earlier time than the usual order does.
		own := daysIn(written, dateReading{order: YearFirst})
		usual := daysIn(written, dateReading{order: orders[0]})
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

// doubt describes the first date that the orders read differently.
func (c *calendar) doubt() string {
	orders := c.orders()
	for _, one := range c.of(threeNumber) {
		var days []string
		for _, order := range orders {
			if day, exists := one.in(dateReading{order: order}); exists {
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

// swapVerdict says whether a spreadsheet took the days of dates for their months.
type swapVerdict int

const (
	notSwapped swapVerdict = iota
	swapUnseen             // it could have, and nothing shows it
	maybeSwapped
	swapped
)

// swap looks for the work of a spreadsheet that expected another order. It makes dates of the first
// twelve days of a month, each in another month, and leaves the later days as text, which has an order.
func (c *calendar) swap(order DateOrder) swapVerdict {
	own := c.of(stored, fullYear)
	texts := c.of(threeNumber, spelled)
	asStored := dateReading{order: order}
	asSwapped := dateReading{order: order, swapped: true}
	cannotSwap := func(one date) bool { return !one.canSwap() }
	isEarly := func(day data.Stamp) bool { return day.Time().Day() <= 12 }
	switch {
	case slices.ContainsFunc(own, cannotSwap) || slices.Equal(daysIn(own, asStored), daysIn(own, asSwapped)):
		return notSwapped
	case slices.ContainsFunc(daysIn(texts, asStored), isEarly) || len(texts) == 0 && len(c.of(stored)) == 0:
		return notSwapped
	}
	days := daysIn(c.list, asStored)
	other := daysIn(c.list, asSwapped)
	switch {
	case len(texts) == 0 && c.withinDays && spanOf(days) > farApart*spanOf(other):
		return maybeSwapped
	case len(texts) == 0:
		return swapUnseen
	case travel(other) < travel(days):
		return swapped
	case travel(days) < spanOf(days):
		return notSwapped // they are in order as they are
	}
	return maybeSwapped
}

// travel adds up the days from each date to the next.
func travel(days []data.Stamp) (total int) {
	for i := 1; i < len(days); i++ {
		total += spanOf(days[i-1:i+1]) - 1
	}
	return total
}
