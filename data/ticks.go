package data

import "time"

// tickUnit is a fixed time or a number of months.
type tickUnit struct {
	every  time.Duration
	months int
}

var tickUnits = []tickUnit{
	{every: 10 * time.Second}, {every: 30 * time.Second}, {every: time.Minute}, {every: 2 * time.Minute},
	{every: 5 * time.Minute}, {every: 15 * time.Minute}, {every: 30 * time.Minute},
	{every: time.Hour}, {every: 2 * time.Hour}, {every: 3 * time.Hour}, {every: 6 * time.Hour}, {every: 12 * time.Hour},
	{every: Day}, {every: 2 * Day}, {every: 7 * Day}, {every: 14 * Day},
	{months: 1}, {months: 2}, {months: 3}, {months: 6}, {months: 12}, {months: 24}, {months: 60}, {months: 120},
}

// floor returns the last tick at or before a stamp. Weeks start on Monday, as Go's zero time does.
func (u tickUnit) floor(at Stamp) time.Time {
	t := at.Time()
	if u.months == 0 {
		return t.Truncate(u.every)
	}
	month := (t.Year()*12 + int(t.Month()) - 1) / u.months * u.months
	return time.Date(month/12, time.Month(month%12+1), 1, 0, 0, 0, 0, time.UTC)
}

func (u tickUnit) label(t time.Time) string {
	switch {
	case u.months > 0 && t.Month() == time.January:
		return t.Format("2006")
	case u.months > 0:
		return t.Format("Jan")
	case t.Second() != 0:
		return t.Format("15:04:05")
	case t.Hour() != 0 || t.Minute() != 0:
		return t.Format("15:04")
	case u.every <= Day && t.Day() != 1:
		return t.Format("Mon 2")
	}
	return t.Format("2 Jan")
}

// CalendarTick is a round moment on a time axis.
type CalendarTick struct {
	At    Stamp
	Label string
}

// CalendarTicks returns the finest ticks from one stamp up to another whose
// labels fit, given the time that a character takes, and that are at least some time apart.
func CalendarTicks(from, to Stamp, perCharacter, least time.Duration) (ticks []CalendarTick) {
	for _, unit := range tickUnits {
		length := unit.every
		room := time.Duration(len("Mon 22") + 3) // a label, and the space up to the next
		if unit.months > 0 {
			length = time.Duration(unit.months) * 30 * Day
			room = time.Duration(len("2024") + 1)
		}
		if length < room*perCharacter || length < least {
			continue
		}
		for t := unit.floor(from); StampOf(t) < to; t = t.Add(unit.every).AddDate(0, unit.months, 0) {
			if StampOf(t) >= from {
				ticks = append(ticks, CalendarTick{At: StampOf(t), Label: unit.label(t)})
			}
		}
		break
	}
	return ticks
}
