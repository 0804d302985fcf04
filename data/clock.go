package data

import (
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
	// These are the offsets that are in use on earth, in hours.
	const (
		westmost = -12
		eastmost = 14
	)
	if parts := clockPattern.FindStringSubmatch(strings.ToUpper(strings.TrimSpace(text))); parts != nil {
		hours, _ := strconv.Atoi(parts[1]) // Without a number, it is UTC.
		if hours >= westmost && hours <= eastmost {
			return Clock(time.Duration(hours) * time.Hour), nil
		}
	}
	return 0, fmt.Errorf("%q is not a clock; write UTC, or a fixed offset in whole hours such as UTC+1", text)
}

// UnmarshalText is [ParseClock].
func (c *Clock) UnmarshalText(text []byte) (err error) {
	*c, err = ParseClock(string(text))
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (c Clock) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// String gives UTC, or an offset such as UTC+1.
func (c Clock) String() string {
	if c == 0 {
		return "UTC"
	}
	return fmt.Sprintf("UTC%+d", time.Duration(c)/time.Hour)
}

// UTC converts a stored stamp.
func (c Clock) UTC(s Stamp) Stamp { return s.Add(-time.Duration(c)) }

func (c Clock) location() *time.Location {
	return time.FixedZone(c.String(), int(time.Duration(c).Seconds()))
}
