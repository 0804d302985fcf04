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
	dateReading
	// anyOrder reads a date that does not exist in that order in another.
	anyOrder bool
	from1904 bool
	// typed says that a cell may be a stored date, whatever the format.
	typed bool
	// fractions says that the time of day is written as a part of a day.
	fractions bool
}

// moment is a cell's time: in UTC if the cell names its offset, and else as the clock on the wall showed it.
type moment struct {
	data.Stamp
	zoned bool
	date  date
}

// Stamps in nanoseconds end in 2262.
const (
	firstYear = 1700
	lastYear  = 2200
)

func (style timeStyle) parse(text string) (moment, error) {
	if style.format != "" {
		return style.parseFormatted(text)
	}
	if m, ok := style.parseMoment(text); ok {
		return m, nil
	}
	if strings.Contains(text, sheet.Uncalculated) {
		return moment{}, errUncalculated
	}
	first := "day"
	if style.order == MonthFirst {
		first = "month"
	}
	return moment{}, fmt.Errorf("%q is not a date and time with the year or the %s first; "+
		`the key format takes any other, as in "%%m/%%d/%%Y %%H:%%M"`, text, first)
}

func (style timeStyle) parseFormatted(text string) (moment, error) {
	t, err := timefmt.Parse(text, style.format)
	if err != nil && style.typed {
		if m, ok := style.parseUsual(text); ok && m.date.form != threeNumber {
			return m, nil
		}
	}
	if err != nil || t.Year() < firstYear || t.Year() > lastYear {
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
	_, is := timeStyle{anyOrder: true}.parseMoment(text)
	return is
}

// scanner takes a cell apart from the left.
type scanner struct{ rest string }

// number reads the digits that come next, as many as an int can hold.
func (s *scanner) number() (n, digits int) {
	const mostDigits = 18
	for ; digits < len(s.rest) && digits < mostDigits && isDigit(s.rest[digits]); digits++ {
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

// skipMarks passes over what may be between the parts of a date.
func (s *scanner) skipMarks() {
	for s.rest != "" && (s.rest[0] >= ',' && s.rest[0] <= '/' || s.rest[0] == ' ') { // one of , - . /
		s.rest = s.rest[1:]
	}
}

func isLetter(c byte) bool { return c >= 'a' && c <= 'z' || c >= 'A' && c <= 'Z' }

// word reads the letters that come next, and makes them small.
func (s *scanner) word() string {
	n := 0
	for n < len(s.rest) && isLetter(s.rest[n]) {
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

// A number alone is a moment by its digits, within these bounds.
const (
	// lastMillisecond since 1970 is in 2191, and so before lastYear.
	lastMillisecond = 7e12
	// lastSecond since 1970 is in 2030. From there on, ten digits are a date and an hour in the 20th century or later.
	lastSecond = 1.9e9
)

// parseUsual goes by the number that a cell starts with.
func (style timeStyle) parseUsual(text string) (m moment, ok bool) {
	s := scanner{rest: text}
	first, digits := s.number()
	var clock time.Duration
	switch {
	case digits == 5:
		return style.parseSerial(text)
	case s.rest == "" && digits == 13:
		return since1970(first, time.Millisecond), first < lastMillisecond
	case s.rest == "" && (digits == 9 || digits == 10 && first < lastSecond):
		return since1970(first, time.Second), true
	case digits == 10 && first < lastSecond && (s.rest[0] == '.' || s.rest[0] == ','):
		m = since1970(first, time.Second)
		m.Stamp = m.Add(s.partOfSecond())
		return m, s.rest == ""
	case digits == 8 || digits == 10 || digits == 12 || digits == 14:
		m.date, clock = splitDigits(first, digits)
	case digits == 4:
		s.skipMarks()
		month, _ := s.number()
		s.skipMarks()
		day, _ := s.number()
		m.date = dateOf(fullYear, first, month, day)
	default:
		m.date = s.restOfDate(first, digits)
	}
	start, exists := m.date.in(style.dateReading)
	for i := 0; !exists && style.anyOrder && i < len(writtenOrders); i++ {
		start, exists = m.date.in(dateReading{order: writtenOrders[i]})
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

func since1970(count int, unit time.Duration) moment {
	return moment{Stamp: data.Stamp(count) * data.Stamp(unit), zoned: true}
}

// splitDigits reads 20230714, which the hour, the minute and the second may follow.
func splitDigits(number, digits int) (day date, clock time.Duration) {
	const dateDigits = 8
	unitAt := [...]time.Duration{10: time.Hour, 12: time.Minute, 14: time.Second}
	for ; digits > dateDigits; digits -= 2 {
		clock += time.Duration(number%100) * unitAt[digits]
		number /= 100
	}
	return dateOf(fullYear, number/10000, number/100%100, number%100), clock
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

// withCentury completes a year of two digits as strptime does: 68 is 2068, and 69 is 1969.
func withCentury(year int) int { return year + 2000 - 100*(year/69) }

// clock reads the rest of a cell as a time of day, and takes off the offset from UTC if one follows.
func (s *scanner) clock() (since time.Duration, zoned, ok bool) {
	for s.rest != "" && (s.rest[0] == ' ' || s.rest[0] == ',' || s.rest[0] == 'T' || s.rest[0] == 't') {
		s.rest = s.rest[1:]
	}
	hour, digits := s.number()
	if digits == 0 || digits > 2 {
		return 0, false, false
	}
	intoHour, ok := s.restOfHour()
	if !ok {
		return 0, false, false
	}

	if s.rest != "" {
		s.skip(' ')
		switch word := s.word(); {
		case word == "am" && hour <= 12:
			hour %= 12
		case word == "pm" && hour <= 12:
			hour = hour%12 + 12
		case word == "z" || word == "utc" || word == "gmt":
			zoned = true
		case (word == "cet" || word == "cest") && s.rest == "":
			s.rest = map[string]string{"cet": "+1", "cest": "+2"}[word]
		case word != "" && s.rest == "": // the name of any other zone counts only with its offset
			return 0, false, false
		}
	}
	since = time.Duration(hour)*time.Hour + intoHour
	if since > data.Day {
		return 0, false, false
	}
	if s.rest == "" {
		return since, zoned, true
	}
	offset, ok := s.offset()
	return since - offset, true, ok && s.rest == ""
}

// restOfHour reads as much of ":30:15.250" as there is. Second 60 is a leap second.
func (s *scanner) restOfHour() (since time.Duration, ok bool) {
	if !s.skip(':') {
		return 0, true
	}
	minute, digits := s.number()
	if digits != 2 || minute >= 60 {
		return 0, false
	}
	since = time.Duration(minute) * time.Minute
	if !s.skip(':') {
		return since, true
	}
	second, _ := s.number()
	return since + time.Duration(second)*time.Second + s.partOfSecond(), second <= 60
}

// partOfSecond reads ".250", if that comes next.
func (s *scanner) partOfSecond() time.Duration {
	if !s.skip('.') && !s.skip(',') {
		return 0
	}
	const nanoDigits = 9
	fraction, digits := s.number()
	return time.Duration(float64(fraction) * math.Pow10(nanoDigits-digits))
}

// offset reads +01:00, +0100 or +1.
func (s *scanner) offset() (ahead time.Duration, ok bool) {
	const furthest = 1400 // in hours and minutes, as the Line Islands have
	isBehind := s.skip('-')
	if !isBehind && !s.skip('+') {
		return 0, false
	}
	written, digits := s.number()
	if digits <= 2 {
		s.skip(':')
		minutes, _ := s.number()
		written = 100*written + minutes
	}
	ahead = time.Duration(written/100)*time.Hour + time.Duration(written%100)*time.Minute
	if isBehind {
		ahead = -ahead
	}
	return ahead, digits > 0 && written <= furthest
}

// A spreadsheet counts days from the end of 1899, or on an old Mac from 1904.
const (
	daysTo1970 = 25569
	daysTo1904 = 1462
	// lastDay since 1970 is in 2189, and so before lastYear.
	lastDay = 80000
)

// parseSerial reads a spreadsheet's number of days, which a time of day may follow as a fraction or on the clock.
func (style timeStyle) parseSerial(text string) (m moment, ok bool) {
	number, rest, hasClock := strings.Cut(text, " ")
	days, err := strconv.ParseFloat(strings.Replace(number, ",", ".", 1), 64)
	if err != nil {
		return m, false
	}
	var clock time.Duration
	if fraction, isFraction := style.fractionOfDay(rest); isFraction {
		days += fraction
	} else if hasClock {
		clock, m.zoned, ok = (&scanner{rest: rest}).clock()
		if !ok {
			return m, false
		}
	}

	days -= daysTo1970
	if style.from1904 {
		days += daysTo1904
	}
	if days >= lastDay {
		return m, false
	}
	stamp := data.Stamp(math.Round(days*data.Day.Seconds())) * data.Stamp(time.Second)
	year, month, day := stamp.Time().Date()
	m.date = dateOf(stored, year, int(month), day)
	start, exists := m.date.in(style.dateReading)
	m.Stamp = (start + stamp - stamp.Floor(data.Day)).Add(clock)
	return m, exists
}

// fractionOfDay takes 1 for a whole day only in a column that has fractions. In any other it is one o'clock.
func (style timeStyle) fractionOfDay(text string) (float64, bool) {
	fraction, err := strconv.ParseFloat(text, 64)
	return fraction, err == nil && fraction >= 0 && (fraction < 1 || fraction == 1 && style.fractions)
}
