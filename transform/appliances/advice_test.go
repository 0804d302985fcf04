package appliances

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store/storetest"
)

// living is a home that has some cycles each day.
func living(days int, standbyKW float64, daily ...Cycle) *Home {
	h := &Home{ID: 1, Step: tick, slotLength: time.Hour}
	for _, start := range (data.Grid{Start: storetest.Start, Step: time.Hour, Len: 24 * days}).Stamps() {
		h.slots = append(h.slots, slot{start: start, kW: standbyKW + 0.01*float64(start.Time().Hour())})
		for _, c := range daily {
			if start.Time().Hour() == 0 {
				c.From = start
				c.To = start.Add(time.Hour)
				h.Cycles = append(h.Cycles, c)
			}
		}
	}
	return h
}

func TestAdvice(t *testing.T) {
	hotWash := Cycle{Kind: WashingMachine, KWh: 1.1, HeatingKWh: 0.9, Sure: 0.9}
	coolWash := Cycle{Kind: WashingMachine, KWh: 0.6, HeatingKWh: 0.4, Sure: 0.9}
	doubtfulWash := hotWash
	doubtfulWash.Sure = 0.4
	using := func(kind Kind, kWh float64) Cycle { return Cycle{Kind: kind, KWh: kWh, Sure: 0.7} }
	sunny := living(40, 0.1, hotWash, using(Fridge, 0.6))
	for i := range sunny.slots {
		if i%24 >= 12 {
			sunny.slots[i].hidden = bySun
		}
	}
	for name, c := range map[string]struct {
		home *Home
		want string
	}{
		"sound": {living(40, 0.1, coolWash, using(Dishwasher, 1), using(TumbleDryer, 1.5), using(Fridge, 0.5)), ""},
		// 365 × 0.9 × 20/45 is 146.
		"hot washes":        {living(200, 0.1, hotWash, coolWash), "hot washes 150 high"},
		"of one season":     {living(40, 0.1, hotWash), "hot washes 150 medium"},
		"a few hot washes":  {living(40, 0.1, hotWash, coolWash, coolWash, coolWash), ""},
		"doubtful washes":   {living(200, 0.1, doubtfulWash), ""},
		"too few days":      {living(20, 0.4, hotWash), ""},
		"a dishwasher":      {living(40, 0.1, using(Dishwasher, 1.6)), "thirsty dishwasher 290 medium"}, // 365 × 0.8
		"a dryer":           {living(40, 0.1, using(TumbleDryer, 3)), "thirsty dryer 550 medium"},       // 365 × 1.5
		"a fridge":          {living(40, 0.1, using(Fridge, 1.2)), "thirsty fridge 220 medium"},         // 365 × 0.6
		"a sure dryer":      {living(400, 0.1, Cycle{Kind: TumbleDryer, KWh: 4, Sure: 1}), "thirsty dryer 730 medium"},
		"standby":           {living(400, 0.25), "standby 1800 medium"}, // 8,760 × 0.2
		"hidden afternoons": {sunny, "thirsty fridge 220 low, hot washes 150 low"},
	} {
		var got []string
		for _, advice := range c.home.Advice() {
			got = append(got, fmt.Sprint(advice.Check, " ", advice.KWhPerYear, " ", advice.Confidence))
		}
		if data.List(got) != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestAFewDaysMakeNoYear(t *testing.T) {
	whole := living(70, 0.1, Cycle{Kind: Dishwasher, KWh: 2, Sure: 1})
	if s := whole.Summaries()[0]; s.PerWeek != 7 || s.KWhPerCycle != 2 || s.KWhPerYear != 730 {
		t.Errorf("ten weeks give %+v", s)
	}
	week := whole.Within(func(at data.Stamp) bool { return at < storetest.Start.Add(7*data.Day) })
	if s := week.Summaries()[0]; s.PerWeek != 7 || !data.IsNull(s.KWhPerYear) || s.Confidence != Low {
		t.Errorf("a week gives %+v", s)
	}
	if !slices.ContainsFunc(week.Notes(), func(note string) bool { return strings.Contains(note, "under 28 days") }) {
		t.Errorf("the notes are %q", week.Notes())
	}
}

func TestCyclesAreListedInUTC(t *testing.T) {
	start := data.StampOf(time.Date(2024, time.March, 5, 0, 30, 10, 0, time.UTC))
	home := &Home{ID: 7, Cycles: []Cycle{{Kind: Car, From: start, To: start.Add(time.Hour), KWh: 11.0004}}}
	got := fmt.Sprint(CycleTable([]*Home{home}, Kinds(), data.Clock(time.Hour)).Rows)
	if got != "[[7 car 2024-03-04T23:30:10Z 2024-03-05T00:30:10Z 11]]" {
		t.Error(got)
	}
}
