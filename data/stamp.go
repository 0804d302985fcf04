package data

import (
	"math"
	"time"
)

// Stamp is a moment in nanoseconds since 1970, UTC.
type Stamp int64

// NoStamp is the stamp of a row that has none.
const NoStamp Stamp = math.MinInt64

// StampOf converts a time.
func StampOf(t time.Time) Stamp { return Stamp(t.UnixNano()) }

// Time converts a stamp, in UTC.
func (s Stamp) Time() time.Time { return time.Unix(0, int64(s)).UTC() }

// Add returns the stamp d later.
func (s Stamp) Add(d time.Duration) Stamp { return s + Stamp(d) }

// Floor returns the latest multiple of d that is not after s.
func (s Stamp) Floor(d time.Duration) Stamp {
	return s - (s%Stamp(d)+Stamp(d))%Stamp(d)
}

// String gives date and time, with seconds only if there are any.
func (s Stamp) String() string {
	if s.Floor(time.Minute) != s {
		return s.Time().Format("2006-01-02 15:04:05.999999999")
	}
	return s.Time().Format("2006-01-02 15:04")
}
