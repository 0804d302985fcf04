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

// Calendar is what the local date and time say about each step.
type Calendar struct {
	Country  string      `yaml:"country"`
	Timezone data.Zone   `yaml:"timezone,omitempty"`
	Freq     data.Length `yaml:"freq"`
	Holidays Form        `yaml:"holidays,omitempty"`
	Weekday  Form        `yaml:"weekday,omitempty"`
	Hour     Form        `yaml:"hour,omitempty"`
	Month    Form        `yaml:"month,omitempty"`
	Daylight bool        `yaml:"daylight,omitempty"`
	// Latitude and Longitude are by default the capital's.
	Latitude  *float64 `yaml:"lat,omitempty" alias:"latitude"`
	Longitude *float64 `yaml:"lon,omitempty" alias:"longitude"`
	// Prefix goes before each name as it is.
	Prefix string `yaml:"prefix,omitempty"`
}

// Form is how a calendar gives a fact: as a number (or for holidays 0 and 1), as a column of 0 and 1 for each value, or by name. Empty leaves it out.
type Form string

const (
	asNumber Form = "number"
	asFlags  Form = "onehot"
	asName   Form = "name"
)

// UnmarshalText implements encoding.TextUnmarshaler.
func (f *Form) UnmarshalText(text []byte) error {
	form, known := map[string]Form{"false": "", "true": asNumber, "binary": asNumber, "number": asNumber, "onehot": asFlags, "name": asName}[strings.ToLower(string(text))]
	*f = form
	if !known {
		return fmt.Errorf("%q is not one of true, false, binary, number, onehot and name", text)
	}
	return nil
}

// Validate implements the loader's check.
func (s *Calendar) Validate() error {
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

func (s *Calendar) mostColumns() int {
	const others, mostHolidays = 10, 24
	periods := int(data.Day / max(s.Freq.Duration(), time.Minute))
	flags := map[Form]int{asFlags: 1}
	return others + mostHolidays*flags[s.Holidays] + 7*flags[s.Weekday] + 12*flags[s.Month] + (24+periods)*flags[s.Hour]
}

func onEarth(latitude, longitude float64) bool {
	return math.Abs(latitude) <= 90 && math.Abs(longitude) <= 180
}

// almanac makes a calendar's columns.
type almanac struct {
	*Calendar
	edges   []data.Stamp
	times   []time.Time
	columns []*frame.Column
}

// Fetch implements Source.
func (s *Calendar) Fetch(_ context.Context, r *Request) (Series, error) {
	land, err := findCountry(s.Country)
	if err != nil {
		return Series{}, err
	}
	a := &almanac{Calendar: s}
	zone, err := Inherit(s.Timezone, r.Timezone, land.location())
	if err == nil {
		a.edges, err = r.Edges(s.Freq)
	}
	if err := cmp.Or(err, frame.CheckSize(len(a.edges), s.mostColumns())); err != nil {
		return Series{}, err
	}
	for _, stamp := range a.edges[:len(a.edges)-1] {
		a.times = append(a.times, stamp.Time().In(zone))
	}
	a.addHolidays(land)
	a.addCycle("weekday", s.Weekday, 0, 7, func(n int) string { return time.Weekday((n + 1) % 7).String() }, func(t time.Time) int { return (int(t.Weekday()) + 6) % 7 })
	a.addCycle("hour", s.Hour, 0, 24, strconv.Itoa, time.Time.Hour)
	if step := s.Freq.Duration(); step < time.Hour && step >= time.Minute {
		a.addCycle("period", s.Hour, 0, int((data.Day-1)/step)+1, func(n int) string { return "period_" + strconv.Itoa(n) }, func(t time.Time) int { return int(sinceMidnight(t) / step) })
	}
	a.addCycle("month", s.Month, 1, 12, func(n int) string { return time.Month(n).String() }, func(t time.Time) int { return int(t.Month()) })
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
	c := &frame.Column{Name: a.Prefix + name, Kind: kind, Stamps: a.edges[:len(a.times)], Ends: a.edges[1:], Step: a.Freq.Duration(), Values: make([]float64, len(a.times))}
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

// addCycle adds a fact that has count values, from first on.
func (a *almanac) addCycle(fact string, form Form, first, count int, name func(int) string, of func(time.Time) int) {
	numbers := make([]int, len(a.times))
	names := make([]string, count)
	for row := 0; row < len(numbers) && form != ""; row++ {
		numbers[row] = of(a.times[row])
	}
	for i := range names {
		names[i] = name(first + i)
		if form == asFlags {
			a.addFlag("is_"+strings.ToLower(names[i]), func(row int) bool { return numbers[row] == first+i })
		}
	}
	switch form {
	case asNumber:
		a.add(fact, store.Int, func(row int) float64 { return float64(numbers[row]) })
	case asName:
		a.add(fact+"_name", store.Text, func(row int) float64 { return float64(numbers[row] - first) }).Words = names
	}
}

var notInName = regexp.MustCompile(`[^\pL\pN]+`)

// addHolidays counts a holiday, and also the day that is given off in its place.
func (a *almanac) addHolidays(land country) {
	if a.Holidays == "" {
		return
	}
	var names []string
	onDay := map[data.Stamp][]string{}
	ofRow := make([][]string, len(a.times))
	dayOf := func(t time.Time) data.Stamp {
		return data.StampOf(time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC))
	}
	for _, holiday := range land.holidays {
		for year := a.times[0].Year() - 1; year <= a.times[len(a.times)-1].Year()+1; year++ {
			if actual, observed := holiday.Calc(year); !actual.IsZero() {
				onDay[dayOf(actual)], onDay[dayOf(observed)] = append(onDay[dayOf(actual)], holiday.Name), append(onDay[dayOf(observed)], holiday.Name)
			}
		}
		if !slices.Contains(names, holiday.Name) {
			names = append(names, holiday.Name)
		}
	}
	for row, t := range a.times {
		ofRow[row] = onDay[dayOf(t)]
	}
	if a.Holidays == asName {
		a.add("holiday_name", store.Text, func(row int) float64 {
			if ofRow[row] == nil {
				return data.Null()
			}
			return float64(slices.Index(names, ofRow[row][0]))
		}).Words = names
		return
	}
	a.addFlag("is_holiday", func(row int) bool { return ofRow[row] != nil })
	for i := 0; i < len(names) && a.Holidays == asFlags; i++ {
		a.addFlag("holiday_"+strings.Trim(notInName.ReplaceAllString(strings.ToLower(names[i]), "_"), "_"), func(row int) bool { return slices.Contains(ofRow[row], names[i]) })
	}
}

// addDaylight has no sunrise or sunset on a polar day or night.
func (a *almanac) addDaylight(latitude, longitude float64) {
	days := map[int][3]float64{}
	facts := make([][3]float64, len(a.times))
	for row, t := range a.times {
		key := 400*t.Year() + t.YearDay()
		if _, known := days[key]; !known {
			noon, half := solarDay(t.YearDay(), latitude, longitude)
			_, offset := time.Date(t.Year(), t.Month(), t.Day(), 12, 0, 0, 0, t.Location()).Zone()
			noon += float64(offset) / 3600
			if half == 0 || half == 12 {
				noon = data.Null()
			}
			days[key] = [3]float64{noon - half, noon + half, 2 * half}
		}
		facts[row] = days[key]
	}
	for i, name := range []string{"sunrise", "sunset", "daylight_hours"} {
		a.add(name, store.Float, func(row int) float64 { return math.Round(facts[row][i]*1e4) / 1e4 })
	}
}

// solarDay returns the hour of solar noon in UTC, and the hours from there to sunset. It is NOAA's short series, good to a few minutes.
func solarDay(dayOfYear int, latitude, longitude float64) (noon, half float64) {
	const degree = math.Pi / 180
	g := 2 * math.Pi / 365 * float64(dayOfYear-1)
	declination := 0.006918 - 0.399912*math.Cos(g) + 0.070257*math.Sin(g) - 0.006758*math.Cos(2*g) + 0.000907*math.Sin(2*g) - 0.002697*math.Cos(3*g) + 0.00148*math.Sin(3*g)
	minutesAhead := 229.18 * (0.000075 + 0.001868*math.Cos(g) - 0.032077*math.Sin(g) - 0.014615*math.Cos(2*g) - 0.040849*math.Sin(2*g))
	cosine := math.Cos(90.833*degree)/(math.Cos(latitude*degree)*math.Cos(declination)) - math.Tan(latitude*degree)*math.Tan(declination)
	return (720 - 4*longitude - minutesAhead) / 60, data.Round10(math.Acos(min(max(cosine, -1), 1)) / degree / 15)
}
