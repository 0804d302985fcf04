package sheet

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// This file reads time as the CF conventions count it, in units such as "seconds since 2019-01-01 00:00:00 0:00".

var (
	countedUnits = regexp.MustCompile(`(?i)^\s*(\S+)\s+(?:since|after|from|ref|@)\s+(\d.*?)\s*$`)
	dashedDate   = regexp.MustCompile(`^(\d{1,4})-(\d\d?)(?:-(\d\d?))?(.*)$`)
	packedDate   = regexp.MustCompile(`^(\d{4})(\d\d)(\d\d)(.*)$`)
	// The hour may stand alone. A zone without a sign needs a time of day before it.
	timeAndZone = regexp.MustCompile(`(?i)^(?:(?:\s+|T)(\d\d?)(?::?(\d\d?)(?::?(\d\d?(?:\.\d*)?))?)?)?` +
		`\s*(?:Z|UTC|GMT)?(?:\s*([+-]|\s)(\d\d?)(?::?(\d\d))?)?$`)
)

// tickNames are those of UDUNITS, without a plural's s.
// Months and years have no length that fits a calendar: theirs is 0.
var tickNames = map[string]time.Duration{
	"nanosecond": time.Nanosecond, "nsec": time.Nanosecond, "ns": time.Nanosecond,
	"microsecond": time.Microsecond, "microsec": time.Microsecond, "usec": time.Microsecond, "us": time.Microsecond,
	"millisecond": time.Millisecond, "millisec": time.Millisecond, "msec": time.Millisecond, "ms": time.Millisecond,
	"second": time.Second, "sec": time.Second, "s": time.Second,
	"minute": time.Minute, "min": time.Minute,
	"hour": time.Hour, "hr": time.Hour, "h": time.Hour,
	"day": data.Day, "d": data.Day, "week": 7 * data.Day,
	"month": 0, "year": 0, "yr": 0, "common_year": 0,
}

func findTick(name string) (tick time.Duration, isTime bool) {
	name = strings.ToLower(name)
	tick, isTime = tickNames[name]
	if isTime {
		return tick, true
	}
	tick, isTime = tickNames[strings.TrimSuffix(name, "s")]
	return tick, isTime
}

// countsTime reports whether a variable is a time since a date. One in "kWh since 2020-01-01" is not.
func (v *cdfVariable) countsTime() bool {
	parts := countedUnits.FindStringSubmatch(v.texts["units"])
	if parts == nil || v.kind == cdfChar {
		return false
	}
	_, isTime := findTick(parts[1])
	return isTime
}

// cfClock turns counts into moments.
type cfClock struct {
	tick time.Duration
	// epoch is on the clock of the units, which is zone ahead of UTC.
	epoch time.Time
	zone  time.Duration
	// noLeap is for a calendar in which every year has 365 days.
	noLeap bool
}

func (v *cdfVariable) parseClock() (*cfClock, error) {
	units := v.texts["units"]
	parts := countedUnits.FindStringSubmatch(units)
	c := &cfClock{}
	c.tick, _ = findTick(parts[1])
	if c.tick == 0 || !c.parseEpoch(parts[2]) {
		return nil, fmt.Errorf(`variable %s: cannot tell time in %q; `+
			`it needs units such as "hours since 2024-01-31 00:00 +01:00"`, v.name, units)
	}
	switch calendar := strings.ToLower(strings.TrimSpace(v.texts["calendar"])); calendar {
	case "proleptic_gregorian":
	case "", "standard", "gregorian":
		c.epoch = fromJulian(c.epoch)
	case "noleap", "365_day":
		c.noLeap = true
	default:
		return nil, fmt.Errorf("variable %s: the days of calendar %q are not those of real readings", v.name, calendar)
	}
	return c, nil
}

func (c *cfClock) parseEpoch(text string) bool {
	date := dashedDate.FindStringSubmatch(text)
	if date == nil {
		date = packedDate.FindStringSubmatch(text)
	}
	if date == nil {
		return false
	}
	rest := timeAndZone.FindStringSubmatch(date[4])
	if rest == nil {
		return false
	}
	number := func(text string) int {
		n, _ := strconv.Atoi(text) // a part that is left out is 0
		return n
	}
	month := time.Month(number(date[2]))
	day := 1
	if date[3] != "" {
		day = number(date[3])
	}
	midnight := time.Date(number(date[1]), month, day, 0, 0, 0, 0, time.UTC)
	seconds, _ := strconv.ParseFloat(rest[3], 64)
	sinceMidnight := time.Duration(number(rest[1]))*time.Hour + time.Duration(number(rest[2]))*time.Minute +
		time.Duration(seconds*float64(time.Second))
	c.epoch = midnight.Add(sinceMidnight)
	c.zone = time.Duration(number(rest[5]))*time.Hour + time.Duration(number(rest[6]))*time.Minute
	if rest[4] == "-" {
		c.zone = -c.zone
	}
	const furthestZone = 14 * time.Hour
	return midnight.Month() == month && sinceMidnight <= data.Day && c.zone.Abs() <= furthestZone
}

// fromJulian reads a date before the Gregorian calendar began as a Julian one, as the standard calendar does.
func fromJulian(date time.Time) time.Time {
	if !date.Before(time.Date(1582, time.October, 15, 0, 0, 0, 0, time.UTC)) {
		return date
	}
	// The calendars agreed in the third century, and part by a day at the end of February in three centuries of four.
	year := date.Year()
	if date.Month() <= time.February {
		year--
	}
	return date.AddDate(0, 0, year/100-year/400-2)
}

// format gives the moment of a count in UTC, to the millisecond. A count beyond all dates stays a number.
func (c *cfClock) format(count float64) string {
	const furthestSeconds = 1e12 // over 30,000 years
	seconds, fraction := math.Modf(count * c.tick.Seconds())
	if math.Abs(seconds) > furthestSeconds {
		return strconv.FormatFloat(count, 'g', -1, 64)
	}
	nanoseconds := int64(c.epoch.Nanosecond()) + int64(fraction*1e9)
	moment := time.Unix(c.epoch.Unix()+int64(seconds), nanoseconds).UTC().Round(time.Millisecond)
	if c.noLeap {
		moment = skipLeapDays(c.epoch, moment)
	}
	return moment.Add(-c.zone).Format(time.RFC3339Nano)
}

// skipLeapDays moves a moment to where the time since the epoch would have led without any 29 February.
func skipLeapDays(epoch, moment time.Time) time.Time {
	const (
		commonYear  = 2001
		yearSeconds = 365 * 24 * 60 * 60
	)
	newYear := time.Date(commonYear, time.January, 1, 0, 0, 0, 0, time.UTC)
	seconds := epoch.AddDate(commonYear-epoch.Year(), 0, 0).Unix() - newYear.Unix() + moment.Unix() - epoch.Unix()
	years := int64(math.Floor(float64(seconds) / yearSeconds))
	inYear := time.Unix(newYear.Unix()+seconds-years*yearSeconds, int64(moment.Nanosecond())).UTC()
	return inYear.AddDate(epoch.Year()+int(years)-commonYear, 0, 0)
}
