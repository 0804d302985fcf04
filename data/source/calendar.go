package source

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// calendarSource is what the local date and time say about each step.
type calendarSource struct {
	Country  string      `yaml:"country"`
	Timezone data.Zone   `yaml:"timezone,omitempty"`
	Freq     data.Length `yaml:"freq"`
	Holidays form        `yaml:"holidays,omitempty"`
	Weekday  form        `yaml:"weekday,omitempty"`
	Hour     form        `yaml:"hour,omitempty"`
	Month    form        `yaml:"month,omitempty"`
	Daylight bool        `yaml:"daylight,omitempty"`
	// Latitude and Longitude are by default the capital's.
	Latitude  *float64 `yaml:"lat,omitempty" alias:"latitude"`
	Longitude *float64 `yaml:"lon,omitempty" alias:"longitude"`
	// Prefix goes before each name as it is.
	Prefix string `yaml:"prefix,omitempty"`
}

// form is how a calendar gives a fact. Empty leaves it out.
type form string

const (
	asNumber form = "number" // for holidays, 0 and 1
	asFlags  form = "onehot" // a column of 0 and 1 for each value
	asName   form = "name"
)

var formSpellings = map[string]form{
	"false": "", "true": asNumber, "binary": asNumber, "number": asNumber, "onehot": asFlags, "name": asName,
}

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *form) UnmarshalText(text []byte) error {
	read, known := formSpellings[strings.ToLower(string(text))]
	if !known {
		return fmt.Errorf("%q is not one of true, false, binary, number, onehot and name", text)
	}
	*f = read
	return nil
}

// Validate implements the loader's check.
func (s *calendarSource) Validate() error {
	switch {
	case s.Holidays+s.Weekday+s.Hour+s.Month == "" && !s.Daylight:
		return errors.New("turn on at least one of holidays, weekday, hour, month and daylight")
	case (s.Latitude == nil) != (s.Longitude == nil) || s.Latitude != nil && !onEarth(*s.Latitude, *s.Longitude):
		return errors.New("lat and lon go together, in degrees")
	case s.Holidays != "" && s.Freq.Duration() > data.Day:
		return errors.New("holidays needs a freq of a day at most; resample it to get their share of a longer step")
	case s.Hour == asName:
		return errors.New("an hour has no name")
	}
	_, err := findCountry(s.Country)
	return err
}

// mostColumns bounds their number, so that a table that is too large is refused before it is made.
func (s *calendarSource) mostColumns() int {
	const (
		singleColumns = 10
		mostHolidays  = 24 // of any one country
	)
	columns := singleColumns
	if s.Holidays == asFlags {
		columns += mostHolidays
	}
	for _, c := range s.cycles() {
		if c.form == asFlags {
			columns += c.count
		}
	}
	return columns
}

// cycle is a fact that goes round a number of values, from a first on.
type cycle struct {
	fact         string
	form         form
	first, count int
	name         func(value int) string
	valueAt      func(time.Time) int
}

// cycles lists them in the order of their columns.
func (s *calendarSource) cycles() []cycle {
	weekday := cycle{
		fact: "weekday", form: s.Weekday, count: 7,
		// Here Monday is 0, and in Go it is Sunday.
		name:    func(n int) string { return time.Weekday((n + 1) % 7).String() },
		valueAt: func(t time.Time) int { return (int(t.Weekday()) + 6) % 7 },
	}
	hour := cycle{fact: "hour", form: s.Hour, count: 24, name: strconv.Itoa, valueAt: time.Time.Hour}
	month := cycle{
		fact: "month", form: s.Month, first: 1, count: 12,
		name:    func(n int) string { return time.Month(n).String() },
		valueAt: func(t time.Time) int { return int(t.Month()) },
	}
	step := s.Freq.Duration()
	if step >= time.Hour || step < time.Minute {
		return []cycle{weekday, hour, month}
	}
	period := cycle{
		fact: "period", form: s.Hour, count: int((data.Day-1)/step) + 1,
		name:    func(n int) string { return "period_" + strconv.Itoa(n) },
		valueAt: func(t time.Time) int { return int(sinceMidnight(t) / step) },
	}
	return []cycle{weekday, hour, period, month}
}

func onEarth(latitude, longitude float64) bool {
	return math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180
}

// almanac makes a calendar's columns.
type almanac struct {
	*calendarSource
	edges   []data.Stamp
	times   []time.Time
	columns []*frame.Column
}

// Fetch implements Source.
func (s *calendarSource) Fetch(_ context.Context, r *Request) (Series, error) {
	land, err := findCountry(s.Country)
	if err != nil {
		return Series{}, err
	}
	zone, err := r.ZoneFor(s.Timezone, land.location())
	if err != nil {
		return Series{}, err
	}
	edges, err := r.Edges(s.Freq)
	if err != nil {
		return Series{}, err
	}
	if err := frame.CheckSize(len(edges), s.mostColumns()); err != nil {
		return Series{}, err
	}

	a := &almanac{calendarSource: s, edges: edges}
	for _, stamp := range edges[:len(edges)-1] {
		a.times = append(a.times, stamp.Time().In(zone))
	}
	a.addHolidays(land)
	for _, c := range s.cycles() {
		a.addCycle(c)
	}
	if s.Daylight {
		a.addDaylight(*cmp.Or(s.Latitude, &land.latitude), *cmp.Or(s.Longitude, &land.longitude))
	}
	return Of(a.columns...), nil
}

func sinceMidnight(t time.Time) time.Duration {
	hour, minute, second := t.Clock()
	return time.Duration(3600*hour+60*minute+second) * time.Second
}

func (a *almanac) add(name string, kind store.Kind, value func(row int) float64) *frame.Column {
	c := &frame.Column{
		Name:   a.Prefix + name,
		Kind:   kind,
		Stamps: a.edges[:len(a.times)],
		Ends:   a.edges[1:],
		Step:   a.Freq.Duration(),
		Values: make([]float64, len(a.times)),
	}
	for row := range c.Values {
		c.Values[row] = value(row)
	}
	a.columns = append(a.columns, c)
	return c
}

func (a *almanac) addFlag(name string, holds func(row int) bool) {
	a.add(name, store.Int, func(row int) float64 {
		if holds(row) {
			return 1
		}
		return 0
	})
}

func (a *almanac) addCycle(c cycle) {
	if c.form == "" {
		return
	}
	values := make([]int, len(a.times))
	for row, t := range a.times {
		values[row] = c.valueAt(t)
	}
	names := make([]string, c.count)
	for i := range names {
		names[i] = c.name(c.first + i)
	}
	switch c.form {
	case asNumber:
		a.add(c.fact, store.Int, func(row int) float64 { return float64(values[row]) })
	case asName:
		column := a.add(c.fact+"_name", store.Text, func(row int) float64 { return float64(values[row] - c.first) })
		column.Words = names
	case asFlags:
		for i, name := range names {
			a.addFlag("is_"+strings.ToLower(name), func(row int) bool { return values[row] == c.first+i })
		}
	}
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

func (a *almanac) addHolidays(land country) {
	if a.Holidays == "" {
		return
	}
	names, ofRow := a.findHolidays(land)
	if a.Holidays == asName {
		column := a.add("holiday_name", store.Text, func(row int) float64 {
			if ofRow[row] == nil {
				return data.Null()
			}
			return float64(slices.Index(names, ofRow[row][0]))
		})
		column.Words = names
		return
	}
	a.addFlag("is_holiday", func(row int) bool { return ofRow[row] != nil })
	if a.Holidays != asFlags {
		return
	}
	for _, name := range names {
		plain := strings.Trim(notInName.ReplaceAllString(strings.ToLower(name), "_"), "_")
		a.addFlag("holiday_"+plain, func(row int) bool { return slices.Contains(ofRow[row], name) })
	}
}

// findHolidays returns the names of all of a country's, and of those that each row falls on.
// The day that is given off in a holiday's place counts too.
func (a *almanac) findHolidays(land country) (names []string, ofRow [][]string) {
	dayOf := func(t time.Time) data.Stamp {
		return data.StampOf(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC))
	}
	// A day off may lie in another year than its holiday.
	firstYear := a.times[0].Year() - 1
	lastYear := a.times[len(a.times)-1].Year() + 1
	onDay := map[data.Stamp][]string{}
	for _, holiday := range land.holidays {
		if !slices.Contains(names, holiday.Name) {
			names = append(names, holiday.Name)
		}
		for year := firstYear; year <= lastYear; year++ {
			actual, observed := holiday.Calc(year)
			if actual.IsZero() {
				continue
			}
			for _, day := range []data.Stamp{dayOf(actual), dayOf(observed)} {
				onDay[day] = append(onDay[day], holiday.Name)
			}
		}
	}
	ofRow = make([][]string, len(a.times))
	for row, t := range a.times {
		ofRow[row] = onDay[dayOf(t)]
	}
	return names, ofRow
}
