package data_test

import (
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

const refused = ""

func TestAStepIsReadAsWrittenOrRefused(t *testing.T) {
	for text, want := range map[string]string{
		"30s": "30s", "15T": "15min", "15 Minutes": "15min", "15m": "15min", " +5  min ": "5min", "1H": "1h",
		"day": "1d", "1 day": "1d", "2 weeks": "2w", "604800s": "604800s",
		"months": "1month", "MS": "1month", "3MS": "3month", "all": "1all", "1all": "1all",
		"100ms": refused, "ms": refused, "1ms": refused, "1Ms": refused, "100MS": refused, "5mss": refused,
		"1m": refused, "m": refused, "1M": refused, "15M": refused,
		"5us": refused, "5ns": refused, "5ts": refused, "2all": refused,
		"0h": refused, "-1h": refused, "1.5h": refused, "1h30min": refused, "15": refused, "": refused,
		"8000d": refused, "99999999999999999999s": refused,
	} {
		var length data.Length
		got := refused
		if length.UnmarshalText([]byte(text)) == nil {
			got = length.String()
		}
		if got != want {
			t.Errorf("%q is read as %q, want %q", text, got, want)
		}
	}
}

func TestDurationsAndIntervalsTakeTheSameSpellings(t *testing.T) {
	for _, c := range []struct{ text, duration, interval string }{
		{"60min", "1h0m0s", "60min"},
		{"1H", "1h0m0s", "60min"},
		{"hour", "1h0m0s", "60min"},
		{"15m", "15m0s", "15min"},
		{"300 sec", "5m0s", "5min"},
		{"1 day", "24h0m0s", "24h"},
		{"1w", "168h0m0s", refused},
		{"0", "0s", refused},
		{"0h", "0s", refused},
		{"month", refused, refused},
		{"all", refused, refused},
	} {
		got := refused
		if duration, err := data.ParseDuration(c.text); err == nil {
			got = duration.String()
		}
		interval, _ := data.ParseInterval(c.text)
		if got != c.duration || string(interval) != c.interval {
			t.Errorf("%q gives %q and %q, want %q and %q", c.text, got, interval, c.duration, c.interval)
		}
	}
}

// In 2024, Dutch clocks went forward on 31 March and back on 27 October, both at 01:00 UTC.
func TestALengthMovesOnTheWallClock(t *testing.T) {
	for _, c := range []struct{ from, length, want string }{
		{"2024-03-30T11:00:00Z", "24h", "2024-03-31 11:00"},
		{"2024-03-30T11:00:00Z", "1d", "2024-03-31 10:00"},
		{"2024-03-30T01:30:00Z", "1d", refused},
		{"2024-10-26T00:30:00Z", "1d", "2024-10-27 00:30"},
		{"2024-03-14T23:00:00Z", "month", "2024-04-14 22:00"},
		{"2024-01-31T12:00:00Z", "month", refused},
	} {
		from, _ := time.Parse(time.RFC3339, c.from)
		var length data.Length
		if err := length.UnmarshalText([]byte(c.length)); err != nil {
			t.Fatal(err)
		}
		got := refused
		if moved := length.Move(data.StampOf(from), 1, amsterdam(t)); moved != data.NoStamp {
			got = moved.String()
		}
		if got != c.want {
			t.Errorf("%s after %s is %q, want %q", c.length, c.from, got, c.want)
		}
	}
}

func FuzzLength(f *testing.F) {
	for _, seed := range []string{"15m", "1 day", "3MS", "all", "0", "+604800s"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		var length, again data.Length
		isLength := length.UnmarshalText([]byte(text)) == nil
		if isLength {
			err := again.UnmarshalText([]byte(length.String()))
			if err != nil || again != length || length.Duration() <= 0 {
				t.Errorf("%q is %v, which is read back as %v: %v", text, length, again, err)
			}
		}
		duration, err := data.ParseDuration(text)
		if interval, err := data.ParseInterval(text); err == nil && interval.Step() != duration {
			t.Errorf("%q is the duration %v, but the interval %v", text, duration, interval)
		}
		if err == nil && duration != length.Duration() {
			t.Errorf("%q is the duration %v, but the length %v", text, duration, length)
		}
		if err != nil && isLength && length.Unit != data.Months && length.Unit != data.AllTime {
			t.Errorf("%q is a length, but no duration: %v", text, err)
		}
	})
}
