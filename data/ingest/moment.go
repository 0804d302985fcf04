package ingest

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"time"

	"github.com/itchyny/timefmt-go"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
)

// timeStyle is how a column writes its moments.
type timeStyle struct {
	format string // as for strptime, or empty for any usual way
	DateReading
	// anyOrder reads a date that does not exist in the Order in another.
	anyOrder bool
	from1904 bool
	// typed says that a cell may be a stored date, whatever the format, and fractions that the time of day is a part of one.
	typed, fractions bool
}

// moment is a cell's time: in UTC if the cell names its offset, and else as the clock on the wall showed it.
type moment struct {
	data.Stamp
	zoned bool
	date  date
}

// Stamps in nanoseconds end in 2262.
const firstYear, lastYear = 1700, 2200

func (style timeStyle) parse(text string) (moment, error) {
	if style.format == "" {
		if m, ok := style.parseUsual(text); ok {
			return m, nil
		}
		if strings.Contains(text, sheet.Uncalculated) {
			return moment{}, errUncalculated
		}
		order := "day"
		if style.Order == MonthFirst {
			order = "month"
		}
		return moment{}, fmt.Errorf("%q is not a date and time with the year or the %s first; the key format takes any other, as in \"%%m/%%d/%%Y %%H:%%M\"", text, order)
	}
	t, err := timefmt.Parse(text, style.format)
	if m, ok := style.parseUsual(text); err != nil && style.typed && ok && m.date.form != threeNumber {
		return m, nil
	} else if err != nil || t.Year() < firstYear || t.Year() > lastYear {
		return moment{}, fmt.Errorf("%q does not have the format %q", text, style.format)
	}
	return moment{
		Stamp: data.StampOf(t),
		zoned: strings.Contains(style.format, "z") || strings.Contains(style.format, "%s"),
		date:  dateOf(spelled, t.Year(), int(t.Month()), t.Day()),
	}, nil
}

// IsMoment reports whether a cell is a date, written in any usual way.
func IsMoment(text string) bool {
	_, is := timeStyle{anyOrder: true}.parseUsual(text)
	return is
}

// scanner takes a cell apart from the left.
type scanner struct{ rest string }

func (s *scanner) number() (n, digits int) {
	for ; digits < len(s.rest) && digits < 18 && s.rest[digits]-'0' <= 9; digits++ {
		n = 10*n + int(s.rest[digits]-'0')
	}
	s.rest = s.rest[digits:]
	return n, digits
}

func (s *scanner) skip(c byte) bool {
	found := s.rest != "" && s.rest[0] == c
	if found {
		s.rest = s.rest[1:]
	}
	return found
}

func (s *scanner) skipMarks() {
	for s.rest != "" && (s.rest[0]-',' <= '/'-',' || s.rest[0] == ' ') { // one of , - . /
		s.rest = s.rest[1:]
	}
}

func (s *scanner) word() string {
	n := 0
	for n < len(s.rest) && s.rest[n]|0x20-'a' < 26 {
		n++
	}
	word := strings.ToLower(s.rest[:n])
	s.rest = s.rest[n:]
	return word
}

var months = map[string]int{
	"jan": 1, "feb": 2, "mar": 3, "maa": 3, "mrt": 3, "apr": 4, "may": 5, "mei": 5, "jun": 6,
	"jul": 7, "aug": 8, "sep": 9, "oct": 10, "okt": 10, "nov": 11, "dec": 12,
}

// monthOf knows the English and the Dutch names by their first three letters. It is 0 for another word.
func monthOf(word string) int { return months[word[:min(len(word), 3)]] }

func (style timeStyle) parseUsual(text string) (m moment, ok bool) {
	s := scanner{text}
	first, digits := s.number()
	var clock time.Duration
	switch {
	case digits == 5:
		return style.parseSerial(text)
	case s.rest == "" && digits == 13: // milliseconds since 1970
		return moment{Stamp: data.Stamp(first) * 1e6, zoned: true}, first < 7e12
	case s.rest == "" && (digits == 9 || digits == 10 && first < 1.9e9):
		// Seconds since 1970. From 1.9e9 on, ten digits are a date and an hour.
		return moment{Stamp: data.Stamp(first) * 1e9, zoned: true}, true
	case digits == 8 || digits == 10 || digits == 12 || digits == 14:
		for unit := [...]time.Duration{10: time.Hour, 12: time.Minute, 14: time.Second}; digits > 8; digits, first = digits-2, first/100 {
			clock += time.Duration(first%100) * unit[digits]
		}
		m.date = dateOf(fullYear, first/10000, first/100%100, first%100)
	case digits == 4:
		s.skipMarks()
		month, _ := s.number()
		s.skipMarks()
		day, _ := s.number()
		m.date = dateOf(fullYear, first, month, day)
	default:
		m.date = s.restOfDate(first, digits)
	}
	start, exists := m.date.in(style.DateReading)
	for i := 0; !exists && style.anyOrder && i < len(writtenOrders); i++ {
		start, exists = m.date.in(DateReading{Order: writtenOrders[i]})
	}
	if !exists {
		return m, false
	}
	if s.rest != "" {
		clock, m.zoned, ok = s.clock()
		if !ok {
			return m, false
		}
	}
	m.Stamp = start.Add(clock)
	return m, true
}

// restOfDate reads the rest of 14-7-2023, 7/14/23, 23-07-14, 14 Jul 2023 or Jul 14, 2023.
func (s *scanner) restOfDate(first, firstDigits int) date {
	var mark byte
	if s.rest != "" {
		mark = s.rest[0]
	}
	s.skipMarks()
	month := monthOf(s.word())
	second := first
	if month == 0 || firstDigits == 0 {
		s.skipMarks()
		second, _ = s.number()
	}
	s.skipMarks()
	last, lastDigits := s.number()
	if month == 0 {
		written := dateOf(threeNumber, first, second, last)
		written.mark = mark
		written.yearFirst = firstDigits == 2 && lastDigits <= 2
		written.yearLast = lastDigits == 2 || lastDigits == 4 && last >= firstYear
		return written
	}
	if lastDigits == 2 {
		last = withCentury(last)
	}
	return dateOf(spelled, last, month, second)
}

// withCentury completes a year of two digits as strptime does.
func withCentury(year int) int { return year + 2000 - 100*(year/69) }

// clock reads a time of day, and takes off the offset from UTC if one follows.
func (s *scanner) clock() (since time.Duration, zoned, ok bool) {
	for s.rest != "" && (s.rest[0] == ' ' || s.rest[0] == ',' || s.rest[0]|0x20 == 't') {
		s.rest = s.rest[1:]
	}
	hour, digits := s.number()
	minute := 0
	second := 0
	nanos := 0
	if digits == 0 || digits > 2 {
		return 0, false, false
	}
	if s.skip(':') {
		minute, digits = s.number()
		if digits != 2 {
			return 0, false, false
		}
	}
	if s.skip(':') {
		second, _ = s.number()
		if s.skip('.') || s.skip(',') {
			nanos, digits = s.number()
			nanos = int(float64(nanos) * math.Pow10(9-digits))
		}
	}
	if s.rest != "" {
		s.skip(' ')
		switch word := s.word(); {
		case (word == "am" || word == "pm") && hour <= 12:
			hour = hour%12 + 12*strings.Count(word, "p")
		case word == "z" || word == "utc" || word == "gmt":
			zoned = true
		case word != "":
			return 0, false, false
		}
	}
	since = time.Duration(hour)*time.Hour + time.Duration(minute)*time.Minute + time.Duration(second)*time.Second + time.Duration(nanos)
	ok = hour <= 24 && minute < 60 && second <= 60 && since <= data.Day
	if behind := s.skip('-'); behind || s.skip('+') {
		offset, digits := s.number()
		if digits <= 2 {
			s.skip(':')
			minutes, _ := s.number()
			offset = 100*offset + minutes
		}
		zoned = true
		ok = ok && digits > 0 && offset <= 1400
		if behind {
			offset = -offset
		}
		since -= time.Duration(offset/100*60+offset%100) * time.Minute
	}
	return since, zoned, ok && s.rest == ""
}

// parseSerial reads a spreadsheet's number of days, which a time of day may follow as a fraction or on the clock.
func (style timeStyle) parseSerial(text string) (m moment, ok bool) {
	number, rest, hasClock := strings.Cut(text, " ")
	days, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
	var clock time.Duration
	if fraction, err := strconv.ParseFloat(rest, 64); err == nil && fraction >= 0 && (fraction < 1 || fraction == 1 && style.fractions) {
		days += fraction
	} else if hasClock {
		clock, m.zoned, ok = (&scanner{rest}).clock()
		if !ok {
			return m, false
		}
	}
	const daysTo1970, daysTo1904 = 25569, 1462
	days -= daysTo1970
	if style.from1904 {
		days += daysTo1904
	}
	if err != nil || !(days < 80000) {
		return m, false
	}
	stamp := data.Stamp(math.Round(days*86400)) * 1e9
	year, month, day := stamp.Time().Date()
	m.date = dateOf(stored, year, int(month), day)
	start, exists := m.date.in(style.DateReading)
	m.Stamp = (start + stamp - stamp.Floor(data.Day)).Add(clock)
	return m, exists
}
