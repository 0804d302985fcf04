package data

import (
	"errors"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// TimeUnit is what a [Length] counts. Its value is the way that it is printed.
type TimeUnit string

// The units of a [Length].
const (
	Seconds TimeUnit = "s"
	Minutes TimeUnit = "min"
	Hours   TimeUnit = "h"
	Days    TimeUnit = "d"
	Weeks   TimeUnit = "w"
	Months  TimeUnit = "month"
	// AllTime is the whole of whatever period the length is applied to.
	AllTime TimeUnit = "all"
)

// usualDurations are exact for the units up to hours.
var usualDurations = map[TimeUnit]time.Duration{
	Seconds: time.Second,
	Minutes: time.Minute,
	Hours:   time.Hour,
	Days:    Day,
	Weeks:   7 * Day,
	Months:  30 * Day,
	AllTime: math.MaxInt64,
}

// unitSpellings are in lower case. T is pandas' name for a minute.
var unitSpellings = map[string]TimeUnit{
	"s": Seconds, "sec": Seconds, "second": Seconds, "seconds": Seconds,
	"min": Minutes, "mins": Minutes, "minute": Minutes, "minutes": Minutes, "t": Minutes,
	"h": Hours, "hour": Hours, "hours": Hours,
	"d": Days, "day": Days, "days": Days,
	"w": Weeks, "week": Weeks, "weeks": Weeks,
	"month": Months, "months": Months,
	"all": AllTime,
}

var lengthPattern = regexp.MustCompile(`^(\+?\d+)?\s*([a-zA-Z]+)$`)

// Length is a number of units of time. Days, weeks and months follow the wall clock, so 1d is not always 24h.
// The zero Length stands for none.
type Length struct {
	Count int
	Unit  TimeUnit
}

// parseLength is the one grammar of lengths: a count, which is 1 if it is left out, and a unit.
// It allows a count of 0, which only some of its callers do.
func parseLength(text string) (Length, error) {
	malformed := errors.New("write a whole number and a unit, such as 30s, 15min, 2h, 1 day or 1w")
	parts := lengthPattern.FindStringSubmatch(strings.TrimSpace(text))
	if parts == nil {
		return Length{}, malformed
	}
	digits := parts[1]
	spelling := parts[2]

	count := int64(1)
	if digits != "" {
		count, _ = strconv.ParseInt(digits, 10, 64) // Too many digits give the largest number, which is refused below.
	}

	const monthsPerYear = 12
	unit := unitSpellings[strings.ToLower(spelling)]
	switch {
	case spelling == "M", spelling == "m" && count == 1:
		// To pandas these are months, and to Go minutes. Nobody who writes 15m means months.
		return Length{}, fmt.Errorf("it could be minutes or months, so write %dmin or %[1]dmonth", count)
	case spelling == "m":
		unit = Minutes
	case spelling == "MS" && count <= monthsPerYear:
		// To pandas, MS is the start of a month and ms a millisecond. Whoever writes 500MS means the latter.
		unit = Months
	}

	switch {
	case unit == "", unit == AllTime && count != 1:
		return Length{}, malformed
	case unit != AllTime && count > int64(maxSpan/usualDurations[unit]):
		return Length{}, fmt.Errorf("it is over the limit of %d years", MaxSpanYears)
	}
	return Length{Count: int(count), Unit: unit}, nil
}

// UnmarshalText reads a length above 0, such as 15min, 1h, day, 2 weeks, month or all.
func (l *Length) UnmarshalText(text []byte) error {
	length, err := parseLength(string(text))
	if err == nil && length.Count == 0 {
		err = errors.New("it must be longer than 0")
	}
	if err != nil {
		return fmt.Errorf("%q is not a step: %w", text, err)
	}
	*l = length
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (l Length) MarshalText() ([]byte, error) { return []byte(l.String()), nil }

// String gives the count and the unit, as in 15min.
func (l Length) String() string { return strconv.Itoa(l.Count) + string(l.Unit) }

// IsZero reports whether no length is given.
func (l Length) IsZero() bool { return l.Count == 0 }

// IsFixed reports whether the length is the same wherever it starts.
func (l Length) IsFixed() bool { return l.Unit == Seconds || l.Unit == Minutes || l.Unit == Hours }

// Duration is how long the length usually lasts: a day counts as 24 hours, and a month as 30 days.
func (l Length) Duration() time.Duration {
	// The fixed units skip the map, since a lag asks this for every row.
	switch l.Unit {
	case Minutes:
		return time.Duration(l.Count) * time.Minute
	case Hours:
		return time.Duration(l.Count) * time.Hour
	default:
		return time.Duration(l.Count) * usualDurations[l.Unit]
	}
}

// Move returns the moment that is some lengths after another, or before it if times is negative.
//
// A length that is not fixed moves on a zone's wall clock. The result is then [NoStamp] on a day that the month
// lacks or in the hour that spring skips, and the first pass of the hour that autumn repeats.
func (l Length) Move(s Stamp, times int, zone *time.Location) Stamp {
	if l.IsFixed() {
		return s.Add(time.Duration(times) * l.Duration())
	}
	from := s.Wall(zone).Time()
	if l.Unit != Months {
		days := times * int(l.Duration()/Day)
		return firstShowing(StampOf(from.AddDate(0, 0, days)), zone)
	}
	to := from.AddDate(0, times*l.Count, 0)
	if to.Day() != from.Day() {
		return NoStamp
	}
	return firstShowing(StampOf(to), zone)
}

// ParseDuration reads a [Length] where there is no wall clock to follow. A day is then 24 hours,
// and months are refused. The result may be 0.
func ParseDuration(text string) (time.Duration, error) {
	if strings.TrimSpace(text) == "0" {
		return 0, nil
	}
	length, err := parseLength(text)
	if length.Unit == Months || length.Unit == AllTime {
		err = errors.New("here it must always be equally long, so write it in days or weeks")
	}
	if err != nil {
		return 0, fmt.Errorf("%q is not a length of time: %w", text, err)
	}
	return length.Duration(), nil
}

// Duration is a [time.Duration] as a setting in a file.
type Duration time.Duration

// UnmarshalText is [ParseDuration].
func (d *Duration) UnmarshalText(text []byte) error {
	duration, err := ParseDuration(string(text))
	*d = Duration(duration)
	return err
}

// MarshalText takes the largest unit that fits.
func (d Duration) MarshalText() ([]byte, error) {
	duration := time.Duration(d)
	for _, unit := range []TimeUnit{Weeks, Days, Hours, Minutes, Seconds} {
		if duration%usualDurations[unit] == 0 {
			return Length{Count: int(duration / usualDurations[unit]), Unit: unit}.MarshalText()
		}
	}
	return nil, fmt.Errorf("%v is not a whole number of seconds", duration)
}

// FormatDuration gives the two largest units of a duration, as in "9d 4h" or "5min".
func FormatDuration(d time.Duration) string {
	if d < time.Minute || d < time.Hour && d%time.Minute != 0 {
		return d.String()
	}
	parts := []Length{
		{Count: int(d / Day), Unit: Days},
		{Count: int(d % Day / time.Hour), Unit: Hours},
		{Count: int(d % time.Hour / time.Minute), Unit: Minutes},
	}
	for parts[0].IsZero() {
		parts = parts[1:]
	}
	if len(parts) == 1 || parts[1].IsZero() {
		return parts[0].String()
	}
	return parts[0].String() + " " + parts[1].String()
}
