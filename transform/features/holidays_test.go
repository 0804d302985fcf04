package features_test

import (
	"os"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/store/storetest"
)

func TestHolidaysAreThoseOfPythonHolidays(t *testing.T) {
	text, err := os.ReadFile("testdata/holidays.txt")
	storetest.Must(t, err)
	want := map[string]map[string]bool{}
	for line := range strings.Lines(string(text)) {
		words := strings.Fields(line)
		if words[0] == "#" {
			continue
		}
		if want[words[0]] == nil {
			want[words[0]] = map[string]bool{}
		}
		for _, day := range words[2:] {
			want[words[0]][words[1]+"-"+day[:2]+"-"+day[2:]] = true
		}
	}
	if len(want) != 26 {
		t.Fatalf("there are %d countries", len(want))
	}
	b := newBench(t, "2010-01-01", "2028-12-31")
	for country, days := range want {
		s := b.build("timezone: UTC\n" +
			"sources: [{class: CalendarSource, params: {freq: day, holidays: true, country: " + country + "}}]")
		for row, flag := range s.numbers("is_holiday") {
			if day := s.cells["time_utc"][row][:10]; (flag == 1) != days[day] {
				t.Errorf("%s: is_holiday is %v on %s", country, flag, day)
			}
		}
	}
	b.refuses("sources: [{class: CalendarSource, params: {freq: week, holidays: true, country: NL}}]", "a day at most")
}
