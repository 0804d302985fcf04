package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// The ends of its step that a stamp can be at.
const (
	marksStart = "start"
	marksEnd   = "end"
)

// Time is the guess for when a file's rows are.
type Time struct {
	// Title is the name of the column with the dates.
	Title string
	ofDay string
	// zone is empty for stamps that name their offset.
	zone, marks string
	// The reasons are for the guesses that the file does not prove.
	zoneReason, marksReason string
	zoneDoubt               string
}

// Guess says in a few words how the stamps are read.
func (t *Time) Guess() string { return cmp.Or(t.zoneKey(), "own offset") + ", marks the " + t.marks }

// Question is empty unless the time keeps its draft from being used.
func (t *Time) Question() string {
	if t.zoneDoubt == "" {
		return ""
	}
	return "what is its time zone? " + t.zoneDoubt
}

// Remark is the question, or else what to check. It may be empty.
func (t *Time) Remark() string { return cmp.Or(t.Question(), t.zoneReason, t.marksReason) }

func (t *Time) zoneKey() string {
	if t.zoneDoubt != "" {
		return open
	}
	return t.zone
}

var writtenOffset = regexp.MustCompile(`:\d\d(?:\.\d+)? ?[A-Z]*([+-]\d\d:?\d\d)$`)

// walls returns the stamps on the home's clock, as far as that is known.
func (c *contents) walls(usual *time.Location) []data.Stamp {
	if !c.zoned && !c.saysUTC() {
		return c.stamps
	}
	zone := usual
	if found := writtenOffset.FindStringSubmatch(cellOf(c.body[0], c.date)); found != nil {
		written, err := time.Parse("-0700", strings.Replace(found[1], ":", "", 1))
		_, offset := written.Zone()
		if _, own := c.stamps[0].Time().In(usual).Zone(); err == nil && offset != own && offset != 0 {
			zone = time.FixedZone("", offset)
		}
	}
	walls := make([]data.Stamp, len(c.stamps))
	for row, stamp := range c.stamps {
		walls[row] = stamp.Wall(zone)
	}
	return walls
}

// timeWords are those of the names of the date and the time of day.
func (l *layout) timeWords() string {
	return plainWords(l.heading(l.date) + " " + cellOf(l.Header, l.clock))
}

// saysUTC is false for a name with an offset, such as UTC+1.
func (l *layout) saysUTC() bool {
	found := utcWord.FindStringSubmatch(l.timeWords())
	return found != nil && strings.Trim(found[2], " 0") == ""
}

// timeline has the different stamps in order.
func timeline(stamps []data.Stamp) (s series) {
	for _, stamp := range slices.Compact(slices.Sorted(slices.Values(stamps))) {
		s = append(s, point{at: stamp})
	}
	return s
}

// guessMarks goes by the time's name, and then by which end of the rows is at midnight.
func (t *Time) guessMarks(c *contents, walls []data.Stamp) {
	local := timeline(walls)
	step := local.step()
	isMidnight := func(at data.Stamp) bool { return at.Floor(data.Day) == at }
	from := local[0].at
	to := local[len(local)-1].at
	isUTCDay := !writtenOffset.MatchString(cellOf(c.body[0], c.date)) && isMidnight(slices.Min(c.stamps))

	t.marks = marksStart
	switch words := c.timeWords(); {
	case startWord.MatchString(words) || c.hasEnd:
	case endWord.MatchString(words):
		t.marks = marksEnd
	case !tellsHours(step):
	case isMidnight(from) || isUTCDay || isMidnight(to.Add(step)) && !isMidnight(from.Add(-step)):
		t.marksReason = "check: the rows fill whole days if a stamp opens its step"
	case isMidnight(to) || isMidnight(from.Add(-step)):
		t.marks = marksEnd
		t.marksReason = "check: the rows fill whole days if a stamp closes its step"
	default:
		t.marks = marksEnd
		t.marksReason = "check: whether a stamp opens or closes its step; readings do not depend on it"
	}
}

// otherZones each change their clocks at another hour than most of Europe does.
var otherZones = []struct{ name, doubt string }{
	{name: "Europe/London"},
	{name: "Europe/Helsinki"},
	{name: "America/New_York", doubt: "It skips an hour when North America does"},
	{name: "Australia/Sydney", doubt: "It skips an hour when Australia does"},
}

var americanCell = regexp.MustCompile(`^-?\$\d|:\d\d ?[AP]M$`)

// guessZone goes by the time's name, by the hour that spring skips, and by the sun.
func (d *Draft) guessZone(c *contents, usual *time.Location) {
	t := &d.Time
	switch {
	case c.zoned:
		return
	case c.saysUTC():
		t.zone = "UTC"
		return
	case utcWord.MatchString(c.timeWords()):
		t.zoneDoubt = "Its name has an offset from UTC, which may hold in summer or not"
		return
	}

	t.zone = usual.String()
	local := timeline(c.stamps)
	skips := d.skipsSpring(local, usual)
	if skips == yes {
		return
	}
	for _, other := range otherZones {
		zone, err := data.ParseZone(other.name)
		if err == nil && d.skipsSpring(local, zone.Location) == yes {
			t.zone = other.name
			t.zoneDoubt = other.doubt
			t.zoneReason = "check: the stamps skip an hour in spring when this zone does"
			return
		}
	}

	t.zoneReason = "check: the stamps name no zone"
	winter, summer := d.noons(usual)
	const (
		halfShift = 0.5 // hours
		// The sun of western Europe is highest before this hour in UTC, and after it in summer time.
		utcNoon = 12.3
	)
	switch {
	case summer-winter > halfShift:
	case usual.String() == data.DutchZone && summer < utcNoon:
		t.zoneDoubt = "The sun is highest too early for Dutch summer time, so it may be UTC"
	case tellsHours(local.step()) && slices.ContainsFunc(c.body[0], americanCell.MatchString):
		t.zoneDoubt = "It names none, and has dollars or AM and PM"
	case tellsHours(local.step()) && utcWord.MatchString(plainWords(strings.Join(slices.Concat(c.titles...), " "))):
		t.zoneDoubt = "A title above the header names UTC"
	case skips == no:
		t.zoneDoubt = "It has values in the hour that " + t.zone + " skips in spring, so it may be UTC"
	}
}

// skipsSpring tells whether the stamps leave out the hour that a zone does, and no other around it.
func (d *Draft) skipsSpring(local series, zone *time.Location) verdict {
	step := local.step()
	if step > time.Hour {
		return cannotTell
	}
	found := cannotTell
	for _, skipped := range skippedHours(local[0].at, local[len(local)-1].at, zone) {
		isInside := func(p point) bool { return p.at >= skipped && p.at < skipped.Add(time.Hour) }
		isNear := func(p point) bool { return p.at >= skipped.Add(-2*time.Hour) && p.at < skipped.Add(3*time.Hour) }
		inside := len(local.where(isInside))
		perHour := int(time.Hour / step)
		const hoursNear = 4
		if inside == 0 && len(local.where(isNear)) >= hoursNear*perHour*9/10+data.OneIf(perHour == 1) {
			return yes
		}
		isCounted := func(c *Column) bool { return c.IsUsed() && c.amounts().where(isInside).size() > 0 }
		if inside > perHour/2 && d.has(isCounted) {
			found = no
		}
	}
	return found
}

// skippedHours returns the start of each that a zone's clock leaves out between two times on it.
func skippedHours(from, to data.Stamp, zone *time.Location) (starts []data.Stamp) {
	const month = 30 * data.Day // in which no clock changes twice
	for day := from.Add(-month).Time().In(zone); day.Before(to.Time()); day = day.Add(month) {
		_, before := day.Zone()
		if _, after := day.Add(month).Zone(); after > before {
			change, _ := day.Add(month).ZoneBounds()
			starts = append(starts, data.StampOf(change).Add(time.Duration(before)*time.Second))
		}
	}
	return starts
}

// noons returns the hour halfway between the first and the last light, in winter time and in summer time.
// Each is null without enough days of PV.
func (d *Draft) noons(zone *time.Location) (winter, summer float64) {
	const fewestDays = 5
	panels := d.usedAs(data.Solar.String())
	if panels == nil || !tellsHours(panels[0].step) {
		return data.Null(), data.Null()
	}
	halfStep := panels[0].step / 2
	if d.Time.marks == marksEnd && panels[0].kind != readings {
		halfStep = -halfStep
	}
	days := map[point]series{}
	for _, p := range panels[0].amounts().where(point.isPositive) {
		day := point{at: p.at.Floor(data.Day), home: p.home}
		days[day] = append(days[day], p)
	}
	var hours [2][]float64
	for day, lit := range days {
		noon := time.Duration(lit[0].at-day.at)/2 + time.Duration(lit[len(lit)-1].at-day.at)/2 + halfStep
		season := data.OneIf(day.at.Time().In(zone).IsDST())
		hours[season] = append(hours[season], noon.Hours())
	}
	median := func(hours []float64) float64 {
		if len(hours) < fewestDays {
			return data.Null()
		}
		return data.Median(hours)
	}
	return median(hours[0]), median(hours[1])
}
