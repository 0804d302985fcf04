package data_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func storedAt(month time.Month, day, hour int) data.Stamp {
	return data.StampOf(time.Date(2023, month, day, hour, 0, 0, 0, time.UTC))
}

func TestTheWallClockTellsStoredStamps(t *testing.T) {
	london, _ := data.ParseZone("Europe/London")
	for _, c := range []struct {
		hoursAhead time.Duration
		zone       data.Zone
		stored     data.Stamp
		want       string
	}{
		{stored: storedAt(time.January, 9, 12), want: "2023-01-09 13:00"},
		{stored: storedAt(time.July, 9, 23), want: "2023-07-10 01:00"},
		{stored: storedAt(time.October, 29, 0), want: "2023-10-29 02:00 CEST"},
		{stored: storedAt(time.October, 29, 1), want: "2023-10-29 02:00 CET"},
		{hoursAhead: 1, stored: storedAt(time.January, 9, 12), want: "2023-01-09 12:00"},
		{hoursAhead: 1, stored: storedAt(time.July, 9, 12), want: "2023-07-09 13:00"},
		{hoursAhead: 10, stored: storedAt(time.July, 9, 12), want: "2023-07-09 12:00"},
		{zone: london, stored: storedAt(time.July, 9, 12), want: "2023-07-09 13:00"},
	} {
		wall := data.NewWallClock(data.Clock(c.hoursAhead*time.Hour), c.zone)
		if got := wall.Text(c.stored); got != c.want {
			t.Errorf("%v on %v is %s in %v, want %s", c.stored, wall.Stamps, got, wall, c.want)
		}
	}
}

func TestLocalDaysHave23To25Hours(t *testing.T) {
	days := data.NewWallClock(0, data.Zone{}).Days(storedAt(time.January, 1, 5), storedAt(time.December, 31, 5))
	odd := map[data.Stamp]time.Duration{
		storedAt(time.March, 25, 23):   23 * time.Hour,
		storedAt(time.October, 28, 22): 25 * time.Hour,
	}
	for _, run := range days.Runs() {
		if run.Step != data.Day && (odd[run.Start] != run.Step || run.Len != 1) {
			t.Errorf("there is a run %+v", run)
		}
		if run.Step != data.Day {
			delete(odd, run.Start)
		}
	}
	if days.Len != 365 || len(odd) > 0 {
		t.Errorf("%d days, without %v", days.Len, odd)
	}
}

func TestWallPeriodsLeaveNoStampOut(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 26))
	zones := []string{"Europe/Amsterdam", "America/Santiago", "Australia/Sydney", "Asia/Kolkata", "UTC+1"}
	for range 200 {
		zone, _ := data.ParseZone(zones[random.IntN(len(zones))])
		wall := data.NewWallClock(data.Clock(time.Duration(random.IntN(3))*time.Hour), zone)
		step := time.Duration(1+random.IntN(30)) * time.Hour
		periods := wall.Grid(data.Grid{Start: wall.Midnight(storedAt(time.March, 1, 12)), Step: step})
		periods = periods.Slice(random.IntN(20), int(300*data.Day/step/4))
		if random.IntN(2) == 0 {
			periods = periods.Slice(periods.Row(storedAt(time.September, 1, 0)), periods.Len)
		}
		for i, start := range data.PerPeriod(periods, data.Grid.Stamps) {
			if start != periods.At(i) || periods.Row(start) != i || periods.Row(start-1) != i-1 {
				t.Fatalf("period %d of %v in %v starts at %v, in row %d", i, step, wall, start, periods.Row(start))
			}
		}
	}
}
