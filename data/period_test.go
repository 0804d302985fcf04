package data_test

import (
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func amsterdam(t testing.TB) *time.Location {
	zone, err := data.ParseZone("Europe/Amsterdam")
	if err != nil {
		t.Fatal(err)
	}
	return zone.Location
}

// lateEvening is already 2 July in Amsterdam.
var lateEvening = time.Date(2024, time.July, 1, 23, 0, 0, 0, time.UTC)

func TestAMomentStandsForItsPeriod(t *testing.T) {
	utc := data.Calendar{Now: lateEvening}
	local := data.Calendar{Now: lateEvening, Zone: amsterdam(t)}
	winterTime := data.Calendar{Now: lateEvening, Clock: data.Clock(time.Hour)}
	near := data.Calendar{Near: lateEvening}
	for _, c := range []struct {
		calendar   data.Calendar
		text, want string
	}{
		{utc, "2023-07-14", "2023-07-14 00:00 for 1d"},
		{utc, " 14-7-2023 ", "2023-07-14 00:00 for 1d"},
		{utc, "14 July 2023 18:30", "2023-07-14 18:30"},
		{utc, "2023/7/14T18:30:15", "2023-07-14 18:30:15"},
		{utc, "2024-02", "2024-02-01 00:00 for 29d"},
		{utc, "2023-07-14T18:30+02:00", "2023-07-14 16:30"},
		{utc, "Today", "2024-07-01 00:00 for 1d"},
		{local, "now_d-7", "2024-06-24 22:00 for 1d"},
		{local, "2024-03-31", "2024-03-30 23:00 for 23h"},
		{local, "2024-10-27", "2024-10-26 22:00 for 1d 1h"},
		{local, "2024-03-31 02:30", "2024-03-31 01:30"},
		{local, "2024-10-27 02:30", "2024-10-27 00:30"},
		{local, "2024-10-27 02:30:00+01:00", "2024-10-27 01:30"},
		{winterTime, "2023-07-14 18:30", "2023-07-14 18:30"},
		{winterTime, "2023-07-14T18:30Z", "2023-07-14 19:30"},
		{winterTime, "today", "2024-07-02 00:00 for 1d"},
		{near, "18:30", "2024-07-01 18:30"},
		{near, "3 Mar", "2024-03-03 00:00 for 1d"},
		{near, "Apr", "2024-04-01 00:00 for 30d"},
		{utc, "18:30", refused},
		{utc, "3 Mar", refused},
		{utc, "2023-02-30", refused},
		{utc, "9999-01-01", refused},
		{utc, "", refused},
	} {
		got := refused
		period, err := c.calendar.ParseMoment(c.text)
		if err == nil {
			got = period.First.String()
		}
		if period.Last > period.First {
			got += " for " + data.FormatDuration(time.Duration(period.Last+1-period.First))
		}
		if got != c.want {
			t.Errorf("%q is %q, want %q", c.text, got, c.want)
		}
	}
}

func TestAPeriodIncludesBothEnds(t *testing.T) {
	hours := data.Grid{Start: data.StampOf(lateEvening), Step: time.Hour, Len: 72}
	for _, c := range []struct {
		from, to    string
		first, last int
	}{
		{"2024-07-02", "2024-07-02", 1, 24},
		{"2024-07-02 06:00", "2024-07-02 08:00", 7, 9},
		{"", "2024-07-01", 0, 0},
		{"2024-07-04", "", 49, 71},
	} {
		period, err := data.Calendar{}.ParsePeriod(c.from, c.to)
		if from, to := period.Rows(hours); err != nil || from != c.first || to != c.last+1 {
			t.Errorf("%q to %q has the rows from %d up to %d: %v", c.from, c.to, from, to, err)
		}
	}
	if _, err := (data.Calendar{}).ParsePeriod("2024-07-02", "2024-07-01"); err == nil {
		t.Error("a period may end before it starts")
	}
}

func FuzzMoment(f *testing.F) {
	for _, seed := range []string{"today_d-3", "2024-10-27 02:30", "Jan 2024", "2024-07-01T05:00:00+02:00", "2 Jan"} {
		f.Add(seed)
	}
	calendar := data.Calendar{Zone: amsterdam(f), Now: lateEvening, Near: lateEvening}
	f.Fuzz(func(t *testing.T, text string) {
		period, err := calendar.ParseMoment(text)
		if length := time.Duration(period.Last - period.First); err == nil && (length < 0 || length > 32*data.Day) {
			t.Errorf("%q runs from %v to %v", text, period.First, period.Last)
		}
		if both, _ := calendar.ParsePeriod(text, text); both != period {
			t.Errorf("%q is %v, but from it to itself is %v", text, period, both)
		}
	})
}

func FuzzZone(f *testing.F) {
	for _, seed := range []string{"UTC+1", "-03:00", "Europe/Amsterdam"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		zone, err := data.ParseZone(text)
		var clock data.Clock
		if clock.UnmarshalText([]byte(text)) == nil && clock.String() != zone.String() {
			t.Errorf("%q is the clock %v, but the zone %v", text, clock, zone)
		}
		if err != nil {
			return
		}
		if again, err := data.ParseZone(zone.String()); err != nil || again.String() != zone.String() {
			t.Errorf("%q is %v, which is read back as %v: %v", text, zone, again, err)
		}
	})
}
