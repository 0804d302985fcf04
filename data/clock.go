package data

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Clock is how far a dataset's stamps are ahead of UTC, all year. It governs
// joins and display, and never shifts what is stored.
type Clock time.Duration

var clockPattern = regexp.MustCompile(`^(?:UTC|GMT)?(?:([+-]\d{1,2})(?::?00)?)?$`)

// ParseClock reads UTC, or whole hours from it, as in "UTC+1" or "+01:00".
func ParseClock(text string) (Clock, error) {
	if parts := clockPattern.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text))); parts != nil {
		if hours, _ := strconv.Atoi(parts[1]); hours >= -12 && hours <= 14 {
			return Clock(time.Duration(hours) * time.Hour), nil
		}
	}
	return 0, fmt.Errorf("%q is not a clock; write UTC, or a fixed offset in whole hours such as UTC+1", text)
}

func (c Clock) String() string {
	if c == 0 {
		return "UTC"
	}
	return fmt.Sprintf("UTC%+d", time.Duration(c)/time.Hour)
}

// UTC converts a stored stamp.
func (c Clock) UTC(s Stamp) Stamp { return s.Add(-time.Duration(c)) }

// ParseMoment reads a date with or without a time, and returns its first and
// last moment: a date alone lasts a day, and a month a month. Dates with the day
// first are read as the Dutch write them. If near is not zero, it supplies a year or a date that is left out.
func ParseMoment(text string, near time.Time) (first, last Stamp, err error) {
	dates := []string{"2006-1-2", "2006/1/2", "2-1-2006", "2 Jan 2006", "2 January 2006", "2006-1", "Jan 2006"}
	text = strings.TrimSpace(text)
	if !near.IsZero() {
		dates = append(dates, "2 Jan", "2 January", "Jan 2", "Jan")
		if _, err := time.Parse("15:04", text); err == nil {
			text = near.Format(time.DateOnly) + " " + text
		}
	}
	for _, date := range dates {
		for _, clock := range []string{"", " 15:04", "T15:04", " 15:04:05", "T15:04:05"} {
			t, err := time.Parse(date+clock, text)
			if t.Year() == 0 {
				t = t.AddDate(near.Year(), 0, 0)
			}
			switch hasDay := strings.Contains(strings.ReplaceAll(date, "2006", ""), "2"); {
			case err != nil || t.Year() < 1700 || t.Year() > 2200:
			case clock != "":
				return StampOf(t), StampOf(t), nil
			case hasDay:
				return StampOf(t), StampOf(t.AddDate(0, 0, 1)) - 1, nil
			default:
				return StampOf(t), StampOf(t.AddDate(0, 1, 0)) - 1, nil
			}
		}
	}
	return 0, 0, errors.New("write a date as 2023-07-14, 14-7-2023 or 14 Jul 2023, with or without a time such as 18:30")
}

// Period is the stamps from First to Last, both included. The zero Period is all time.
type Period struct{ First, Last Stamp }

// Holds reports whether a stamp is in the period. A bound of zero is open.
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

// ParsePeriod reads the first and the last date or stamp of a period. Either may be empty.
func ParsePeriod(from, to string) (period Period, err error) {
	if strings.TrimSpace(from) != "" {
		period.First, _, err = ParseMoment(from, time.Time{})
	}
	if strings.TrimSpace(to) != "" && err == nil {
		if _, period.Last, err = ParseMoment(to, time.Time{}); err == nil && period.Last < period.First {
			err = fmt.Errorf("the period ends (%s) before it starts (%s)", to, from)
		}
	}
	return period, err
}
