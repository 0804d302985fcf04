package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// dating is what a delivery's dates show, and how they were read.
type dating struct {
	dates   ingest.Dates
	reading ingest.DateReading
	// european says that the file looks to be from where the day comes first. Guessed says that nothing more settled the order.
	european, guessed bool
}

func (j *job) givenOrder(d *delivery) ingest.DateOrder { return cmp.Or(j.DateOrder, d.Time.Order) }

// startDating tells the parser what is known of a delivery's dates.
func (j *job) startDating(d *delivery, table *ingest.Table) {
	d.european = table.DecimalComma || !d.Time.Zone.IsZero() && strings.HasPrefix(d.Time.Zone.String(), "Europe/")
	d.Provisional = true
	if reading, known := j.readings[d.name]; known {
		d.Dates = &reading
	} else if order := j.givenOrder(d); order == ingest.YearDayMonth {
		d.Dates = &ingest.DateReading{Swapped: true}
	} else if order != "" {
		d.Dates = &ingest.DateReading{Order: order}
	}
}

// datePool is what the files of one import show together. A day's file seldom shows anything alone.
type datePool struct {
	ingest.Dates
	european bool
	// order is empty if there is a doubt.
	order   ingest.DateOrder
	doubt   string
	guessed bool
	swap    ingest.Swap
}

func (p *datePool) judge() {
	order, sure := p.Likeliest(p.european)
	p.guessed = len(p.Orders()) > 1
	p.swap = p.Swap(order)
	switch {
	case !p.Fits(order):
		p.doubt = "its dates do not show their order, and the other files have more than one"
	case !sure:
		p.doubt = p.Doubt()
	case order == ingest.MonthFirst && p.european && p.Fits(ingest.DayFirst):
		p.doubt = "the files may be of days in a row with the month first, or of one day a month with the day first"
	default:
		p.order = order
	}
}

// settleDates decides how each delivery's dates are to be read, and reports whether all were read so.
func (j *job) settleDates() (asRead bool, err error) {
	pools := map[*Import]*datePool{}
	for _, d := range j.deliveries {
		if pools[d.Import] == nil {
			pools[d.Import] = &datePool{european: true}
		}
		pools[d.Import].Add(&d.dates)
		pools[d.Import].european = pools[d.Import].european && d.european
	}
	for _, pool := range pools {
		pool.judge()
	}
	asRead = true
	for _, d := range j.deliveries {
		reading, err := j.readingOf(d, pools[d.Import])
		if err != nil {
			return false, fmt.Errorf("%s: %w", d.name, err)
		}
		asRead = asRead && reading == d.reading && d.dates.Fits(reading.Order)
		j.readings[d.name] = reading
		d.report.noteDates(reading, d.dates.HasOrder())
	}
	return asRead, nil
}

func (j *job) readingOf(d *delivery, pool *datePool) (ingest.DateReading, error) {
	given := j.givenOrder(d)
	reading := d.reading
	switch orders := d.dates.Orders(); {
	case !d.dates.HasOrder() || given != "" && given != ingest.YearDayMonth:
	case len(orders) == 1:
		reading.Order = orders[0]
	case pool.order == "":
		return reading, askOrder(pool.doubt)
	default:
		reading.Order = pool.order
		d.guessed = pool.guessed
	}
	if given == ingest.YearFirst || given == ingest.YearDayMonth {
		return reading, nil
	}
	swap := d.dates.Swap(reading.Order)
	if swap == ingest.SwapUnseen || swap == ingest.MaybeSwapped && pool.swap == ingest.Swapped {
		swap = pool.swap
	}
	if swap == ingest.MaybeSwapped {
		return reading, &Question{
			Flag:    DateOrderFlag,
			Doubt:   "its dates are in the first 12 days of many months, as after a spreadsheet took days for months",
			Answers: "ydm to swap them back or ymd to take them as they are, or set the time's order",
		}
	}
	reading.Swapped = swap == ingest.Swapped
	return reading, nil
}

func askOrder(doubt string) error {
	return &Question{Flag: DateOrderFlag, Doubt: doubt, Answers: "dmy, mdy or ymd, or set the time's order or format"}
}

// checkGuess asks after all, if the customary order puts a delivery weeks away from what its home has.
func (t *homeTable) checkGuess(all []*points) error {
	const weeks = 20 * data.Day // the other order is at least 27 days off
	at := slices.IndexFunc(t.home.series, func(s *series) bool { return s.from.guessed && !s.from.builtIn })
	if at < 0 || t.grid.Len == 0 {
		return nil
	}
	for _, p := range all {
		if time.Duration(p.stamps[0]-t.grid.Last()) < weeks && time.Duration(t.grid.Start-p.stamps[len(p.stamps)-1]) < weeks {
			return nil
		}
	}
	d := t.home.series[at].from
	return askOrder(fmt.Sprintf("%s: %s, and the home has rows from %v to %v", d.name, d.dates.Doubt(), t.grid.Start, t.grid.Last()))
}
