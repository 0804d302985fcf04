package data

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // Windows has no zone database of its own.
)

// Zone is a time zone by its name, or a fixed offset. The zero Zone is none.
type Zone struct{ *time.Location }

// ParseZone reads a name such as Europe/Amsterdam, or a [Clock].
func ParseZone(text string) (Zone, error) {
	if clock, err := ParseClock(text); err == nil {
		return clock.Zone(), nil
	}
	// The machine's own zone would give other results on another machine.
	if location, err := time.LoadLocation(strings.TrimSpace(text)); err == nil && location != time.Local {
		return Zone{location}, nil
	}
	return Zone{}, fmt.Errorf("%q is not a time zone; write one such as Europe/Amsterdam, UTC or UTC+1", text)
}

// Zone returns the clock's fixed offset.
func (c Clock) Zone() Zone {
	return Zone{time.FixedZone(c.String(), int(time.Duration(c).Seconds()))}
}

// IsZero reports whether no zone is given.
func (z Zone) IsZero() bool { return z.Location == nil }

// MarshalText implements encoding.TextMarshaler.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText is [ParseZone].
func (z *Zone) UnmarshalText(text []byte) (err error) {
	*z, err = ParseZone(string(text))
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (c Clock) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText is [ParseClock].
func (c *Clock) UnmarshalText(text []byte) (err error) {
	*c, err = ParseClock(string(text))
	return err
}

// Duration is a length of time that is written as 30min, 2h, 1d or 1w.
type Duration time.Duration

var durationUnits = []struct {
	name   string
	length time.Duration
}{{"w", 7 * Day}, {"d", Day}, {"h", time.Hour}, {"min", time.Minute}, {"s", time.Second}}

// ParseDuration reads a whole number of seconds, minutes, hours, days or weeks.
func ParseDuration(text string) (time.Duration, error) {
	for _, unit := range durationUnits {
		number, found := strings.CutSuffix(strings.ToLower(strings.TrimSpace(text)), unit.name)
		if n, err := strconv.ParseInt(strings.TrimSpace(number), 10, 64); found && err == nil && n >= 0 && n <= int64(maxSpan/unit.length) {
			return time.Duration(n) * unit.length, nil
		}
	}
	return 0, fmt.Errorf("%q is not a length of time; write it as 30min, 2h, 1d or 1w", text)
}

// MarshalText takes the largest unit that fits.
func (d Duration) MarshalText() ([]byte, error) {
	for _, unit := range durationUnits {
		if time.Duration(d)%unit.length == 0 {
			return fmt.Appendf(nil, "%d%s", time.Duration(d)/unit.length, unit.name), nil
		}
	}
	return nil, fmt.Errorf("%v is not a whole number of seconds", time.Duration(d))
}

// UnmarshalText is [ParseDuration].
func (d *Duration) UnmarshalText(text []byte) error {
	length, err := ParseDuration(string(text))
	*d = Duration(length)
	return err
}
