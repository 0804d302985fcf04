package data

import (
	"fmt"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // Windows has no zone database of its own.
)

// Zone is a time zone by its name, or a fixed offset. The zero Zone is none.
type Zone struct{ *time.Location }

// ParseZone reads a name such as Europe/Amsterdam, or a [Clock].
func ParseZone(text string) (Zone, error) {
	if clock, err := ParseClock(text); err == nil {
		return Zone{Location: clock.location()}, nil
	}
	// The machine's own zone would give other results on another machine.
	if location, err := time.LoadLocation(strings.TrimSpace(text)); err == nil && location != time.Local {
		return Zone{Location: location}, nil
	}
	return Zone{}, fmt.Errorf("%q is not a time zone; write one such as Europe/Amsterdam, UTC or UTC+1", text)
}

// IsZero reports whether no zone is given.
func (z Zone) IsZero() bool { return z.Location == nil }

// IsEuropean is false for no zone.
func (z Zone) IsEuropean() bool { return !z.IsZero() && strings.HasPrefix(z.String(), "Europe/") }

// MarshalText implements encoding.TextMarshaler.
func (z Zone) MarshalText() ([]byte, error) { return []byte(z.String()), nil }

// UnmarshalText is [ParseZone].
func (z *Zone) UnmarshalText(text []byte) (err error) {
	*z, err = ParseZone(string(text))
	return err
}

// Wall returns what the clock in a zone shows at a moment in UTC.
func (s Stamp) Wall(zone *time.Location) Stamp {
	_, offset := s.Time().In(zone).Zone()
	return s.Add(time.Duration(offset) * time.Second)
}

// FromWall is the reverse of [Stamp.Wall]. It takes the first pass of the hour
// that autumn repeats, and a time that spring skips as an hour later.
func (s Stamp) FromWall(zone *time.Location) Stamp {
	if moment := firstShowing(s, zone); moment != NoStamp {
		return moment
	}
	return firstShowing(s.Add(time.Hour), zone)
}

// firstShowing returns the first moment at which the clock in a zone shows a time, or NoStamp if it never does.
func firstShowing(wall Stamp, zone *time.Location) Stamp {
	// The offset is either that of the day before or that of the day after.
	for _, near := range []Stamp{wall.Add(-Day), wall.Add(Day)} {
		offset := near.Wall(zone) - near
		if moment := wall - offset; moment.Wall(zone) == wall {
			return moment
		}
	}
	return NoStamp
}

// DutchZone names the time of the homes that the ETD is about.
const DutchZone = "Europe/Amsterdam"

// Dutch returns that zone.
var Dutch = sync.OnceValue(func() *time.Location {
	zone, _ := time.LoadLocation(DutchZone) // the binary has the zones in it
	return zone
})
