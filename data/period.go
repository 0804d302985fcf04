package data

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Period is the stamps from First to Last, both included. A bound of zero is open, so the zero Period is all time.
type Period struct{ First, Last Stamp }

// Holds reports whether a stamp is in the period.
func (p Period) Holds(s Stamp) bool {
	return (p.First == 0 || s >= p.First) && (p.Last == 0 || s <= p.Last)
}

// Rows returns the rows of a grid that are in the period.
func (p Period) Rows(g Grid) (from, to int) {
	to = g.Len
	if p.First != 0 {
		from = min(max(g.Row(p.First-1)+1, 0), g.Len)
	}
	if p.Last != 0 {
		to = min(g.Row(p.Last)+1, g.Len)
	}
	return from, max(to, from)
}

// Calendar reads the dates and times that users type. The zero Calendar reads them in UTC.
type Calendar struct {
	// Clock is that of the stamps that come out.
	Clock Clock
	// Zone is that of a text without an offset. If it is nil, the text is on Clock.
	Zone *time.Location
	// Now tells which day "today" is. If it is zero, the machine's time does.
	Now time.Time
	// Near, if it is set, supplies a year or a date that the text leaves out.
	Near time.Time
}

// ParsePeriod reads the first and the last date or moment of a period. Either may be empty, and is then open.
func (c Calendar) ParsePeriod(from, to string) (Period, error) {
	var period Period
	if strings.TrimSpace(from) != "" {
		first, err := c.ParseMoment(from)
		if err != nil {
			return Period{}, err
		}
		period.First = first.First
	}
	if strings.TrimSpace(to) == "" {
		return period, nil
	}
	last, err := c.ParseMoment(to)
	if err != nil {
		return Period{}, err
	}
	if period.First != 0 && last.Last < period.First {
		return Period{}, fmt.Errorf("the period ends (%s) before it starts (%s)", to, from)
	}
	period.Last = last.Last
	return period, nil
}

// dateLayout is a way to write a day, or a whole month.
type dateLayout struct {
	layout              string
	isMonth, lacksAYear bool
}

// Dates with the day first are read as the Dutch write them.
var dateLayouts = []dateLayout{
	{layout: "2006-1-2"},
	{layout: "2006/1/2"},
	{layout: "2-1-2006"},
	{layout: "2 Jan 2006"},
	{layout: "2 January 2006"},
	{layout: "2006-1", isMonth: true},
	{layout: "Jan 2006", isMonth: true},
	{layout: "2 Jan", lacksAYear: true},
	{layout: "2 January", lacksAYear: true},
	{layout: "Jan 2", lacksAYear: true},
	{layout: "Jan", lacksAYear: true, isMonth: true},
}

var timeLayouts = []string{" 15:04", "T15:04", " 15:04:05", "T15:04:05"}

// The years that can be typed lie well within those that a [Stamp] holds.
const (
	firstYear = 1700
	lastYear  = 2200
)

var errNoMoment = errors.New("write a date as 2023-07-14, 14-7-2023 or 14 Jul 2023, " +
	"with or without a time such as 18:30, or as today or today_d-7")

// ParseMoment reads a date with or without a time, and returns the period that it stands for.
// A date lasts a day, and a month a month. With a time, First and Last are the same.
func (c Calendar) ParseMoment(text string) (Period, error) {
	if c.Zone == nil {
		c.Zone = c.Clock.location()
	}
	text = c.spellOut(strings.TrimSpace(text))
	for _, date := range dateLayouts {
		if period, found := c.readAs(date, text); found {
			offset := time.Duration(c.Clock)
			return Period{First: period.First.Add(offset), Last: period.Last.Add(offset)}, nil
		}
	}
	return Period{}, errNoMoment
}

var relativeDate = regexp.MustCompile(`(?i)^(?:today|now)(?:_d([+-]\d{1,5}))?$`)

// spellOut gives a date to a text that counts from today, and to one that is only a time.
func (c Calendar) spellOut(text string) string {
	if parts := relativeDate.FindStringSubmatch(text); parts != nil {
		days, _ := strconv.Atoi(parts[1]) // Without a number, it is today.
		today := cmp.Or(c.Now, time.Now()).In(c.Zone)
		return today.AddDate(0, 0, days).Format(time.DateOnly)
	}
	if _, err := time.Parse("15:04", text); err == nil && !c.Near.IsZero() {
		return c.Near.Format(time.DateOnly) + " " + text
	}
	return text
}

// readAs returns the period in UTC of a text whose date has a layout.
func (c Calendar) readAs(date dateLayout, text string) (period Period, found bool) {
	parse := func(layout string) (time.Time, bool) {
		t, err := time.Parse(layout, text)
		if date.lacksAYear {
			t = t.AddDate(c.Near.Year(), 0, 0) // Without Near, that gives a year out of range.
		}
		return t, err == nil && t.Year() >= firstYear && t.Year() <= lastYear
	}

	if start, found := parse(date.layout); found {
		end := start.AddDate(0, 0, 1)
		if date.isMonth {
			end = start.AddDate(0, 1, 0)
		}
		return Period{First: StampOf(start).FromWall(c.Zone), Last: StampOf(end).FromWall(c.Zone) - 1}, true
	}
	for _, timeOfDay := range timeLayouts {
		if t, found := parse(date.layout + timeOfDay); found {
			moment := StampOf(t).FromWall(c.Zone)
			return Period{First: moment, Last: moment}, true
		}
		if t, found := parse(date.layout + timeOfDay + "Z07:00"); found {
			return Period{First: StampOf(t), Last: StampOf(t)}, true
		}
	}
	return Period{}, false
}
