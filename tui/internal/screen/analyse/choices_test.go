package analyse

import (
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func TestAMonthByItselfIsThatWholeMonth(t *testing.T) {
	february := data.Period{
		First: data.StampOf(time.Date(2024, time.February, 1, 0, 0, 0, 0, data.Dutch())),
		Last:  data.StampOf(time.Date(2024, time.March, 1, 0, 0, 0, 0, data.Dutch())) - 1,
	}
	for _, text := range []string{"2024-02", "2024-02-01 to 2024-02-29"} {
		if got, err := parsePeriod(text, data.NewWallClock(0, data.Zone{})); err != nil || got != february {
			t.Errorf("%q gives %v, %v", text, got, err)
		}
	}
}

func FuzzPeriod(f *testing.F) {
	for _, seed := range []string{"", "2023-01", "2023-01-18 to 2023-01-31", " to 2023", "2024 to 2023", "today to "} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		period, err := parsePeriod(text, data.NewWallClock(0, data.Zone{}))
		if err == nil && period.First != 0 && period.Last != 0 && period.Last < period.First {
			t.Errorf("%q ends before it starts: %v", text, period)
		}
	})
}
