package frame

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Freq is a step in time. Days, weeks and months follow the wall clock, so 1d is not always 24h.
type Freq struct {
	Count int
	// Unit is s, min, h, d, w or month, or all for a table's whole span.
	Unit string
}

// Hourly is the usual Freq.
var Hourly = Freq{1, "h"}

var (
	freqPattern = regexp.MustCompile(`^(\d{0,5}) ?([a-z]+)$`)
	// freqUnits has every spelling, in lower case. T is pandas' minute.
	freqUnits = map[string]string{
		"s": "s", "sec": "s", "second": "s", "seconds": "s",
		"min": "min", "mins": "min", "minute": "min", "minutes": "min", "t": "min",
		"h": "h", "hour": "h", "hours": "h",
		"d": "d", "day": "d", "days": "d",
		"w": "w", "week": "w", "weeks": "w",
		"month": "month", "months": "month",
		"all": "all",
	}
	unitLengths = map[string]time.Duration{"s": time.Second, "min": time.Minute, "h": time.Hour, "d": data.Day, "w": 7 * data.Day, "month": 30 * data.Day, "all": 0}
)

// UnmarshalText reads 15min, 1h, day, 7d, week, month or all.
func (f *Freq) UnmarshalText(text []byte) error {
	refusal := fmt.Errorf("%q is not a step such as 30s, 15min, 1h, day, week, month or all", text)
	written := strings.TrimSpace(string(text))
	parts := freqPattern.FindStringSubmatch(strings.ToLower(written))
	if parts == nil {
		return refusal
	}
	count, _ := strconv.Atoi(cmp.Or(parts[1], "1")) // the pattern allows only a few digits
	unit := freqUnits[parts[2]]
	// To pandas, MS is the start of a month and ms a millisecond. Whoever writes 500MS means the second.
	if strings.HasSuffix(written, "MS") && parts[2] == "ms" && count <= 12 {
		unit = "month"
	}
	isTooLong := unitLengths[unit].Hours()*float64(count) > 24*366*data.MaxSpanYears
	if unit == "" || count < 1 || isTooLong || unit == "all" && count > 1 {
		return refusal
	}
	*f = Freq{count, unit}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (f Freq) MarshalText() ([]byte, error) { return []byte(f.String()), nil }

func (f Freq) String() string { return strconv.Itoa(f.Count) + f.Unit }

// IsZero reports whether no step is given.
func (f Freq) IsZero() bool { return f.Count == 0 }

// IsFixed reports whether every step is equally long.
func (f Freq) IsFixed() bool { return f.Unit == "s" || f.Unit == "min" || f.Unit == "h" }

// Length is that of a usual step.
func (f Freq) Length() time.Duration {
	if f.Unit == "all" {
		return math.MaxInt64
	}
	return time.Duration(f.Count) * unitLengths[f.Unit]
}

// Move returns the moment some steps later. On the wall clock that is data.NoStamp on a day
// that a month lacks or in the hour that spring skips, and the first pass of the hour that autumn repeats.
func (f Freq) Move(s data.Stamp, steps int, zone *time.Location) data.Stamp {
	if f.IsFixed() {
		return s.Add(time.Duration(steps) * f.Length())
	}
	months, days := f.calendar(steps)
	from := Wall(s, zone).Time()
	to := from.AddDate(0, months, days)
	if days == 0 && to.Day() != from.Day() {
		return data.NoStamp
	}
	return fromWall(data.StampOf(to), zone)
}

func (f Freq) calendar(steps int) (months, days int) {
	if f.Unit == "month" {
		return steps * f.Count, 0
	}
	return 0, steps * int(f.Length()/data.Day)
}

// Wall returns what the clock in a zone shows at a moment.
func Wall(s data.Stamp, zone *time.Location) data.Stamp {
	_, offset := s.Time().In(zone).Zone()
	return s.Add(time.Duration(offset) * time.Second)
}

// fromWall returns the first moment at which the clock in a zone shows a time, or data.NoStamp if it never does.
func fromWall(wall data.Stamp, zone *time.Location) data.Stamp {
	for _, near := range []data.Stamp{wall.Add(-data.Day), wall.Add(data.Day)} {
		if moment := wall - (Wall(near, zone) - near); Wall(moment, zone) == wall {
			return moment
		}
	}
	return data.NoStamp
}

// AtWall is fromWall, and takes a time that the clock skips as an hour later.
func AtWall(wall data.Stamp, zone *time.Location) data.Stamp {
	if moment := fromWall(wall, zone); moment != data.NoStamp {
		return moment
	}
	return fromWall(wall.Add(time.Hour), zone)
}

// LastAtWall is AtWall, and takes the second pass of the hour that autumn repeats.
func LastAtWall(wall data.Stamp, zone *time.Location) data.Stamp {
	moment := AtWall(wall, zone)
	if later := moment.Add(time.Hour); Wall(later, zone) == wall {
		return later
	}
	return moment
}

// MaxRows is 19 years of minutes.
const MaxRows = 10_000_000

// Edges returns the starts of the steps that cover a span, and then the end of the last. They count from
// the midnight before its start; weeks start on Monday and months on the first.
func (f Freq) Edges(span Span) ([]data.Stamp, error) {
	if f.Unit == "all" {
		return []data.Stamp{span.Start, span.End}, nil
	} else if time.Duration(span.End-span.Start)/f.Length() > MaxRows {
		return nil, fmt.Errorf("steps of %v would make over %s rows", f, data.Thousands(MaxRows))
	}
	first := Wall(span.Start, span.Zone).Floor(data.Day).Time()
	first = first.AddDate(0, 0, -map[string]int{"w": (int(first.Weekday()) + 6) % 7, "month": first.Day() - 1}[f.Unit])
	edges := []data.Stamp{AtWall(data.StampOf(first), span.Zone)}
	if f.IsFixed() {
		edges[0] += (span.Start - edges[0]).Floor(f.Length())
	}
	for last := edges[0]; last < span.End; edges = append(edges, last) {
		last = last.Add(f.Length())
		if !f.IsFixed() {
			months, days := f.calendar(len(edges))
			last = AtWall(data.StampOf(first.AddDate(0, months, days)), span.Zone)
		}
	}
	return edges, nil
}
