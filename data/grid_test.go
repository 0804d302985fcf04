package data_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data"
)

func TestPlace(t *testing.T) {
	const none = -1 << 40
	for name, c := range map[string]struct {
		minutes []int64
		want    string
	}{
		"regular":              {[]int64{0, 15, 30}, "15m0s 3 [] []"},
		"shuffled with a hole": {[]int64{20, 0, 5, 10}, "5m0s 5 [1 2 3 -1 0] []"},
		"repeated":             {[]int64{0, 60, 60, 120}, "1h0m0s 3 [0 1 3] [{2 1}]"},
		"tie goes to shorter":  {[]int64{0, 15, 20}, "5m0s 5 [0 -1 -1 1 2] []"},
		"before 1970":          {[]int64{-10, -5, 0}, "5m0s 3 [] []"},
		"without a stamp":      {[]int64{0, none, 5}, "5m0s 2 [0 2] []"},
		"one row":              {[]int64{5}, "5m0s 1 [0] []"},
		"off the grid":         {[]int64{0, 5, 10, 12}, "stamp 1970-01-01 00:12 is off the grid"},
		"all off the grid":     {[]int64{2, 7, 12}, "stamp 1970-01-01 00:02 is off the grid"},
		"unknown step":         {[]int64{0, 10, 20}, "are 10min apart"},
		"a stray stamp": {[]int64{0, 28e6, 28e6 + 5, 28e6 + 10},
			"from 1970-01-01 00:00 to 2023-03-28 10:50, which is over the limit of 20 years"},
	} {
		t.Run(name, func(t *testing.T) {
			stamps := make([]data.Stamp, len(c.minutes))
			for i, m := range c.minutes {
				stamps[i] = data.Stamp(m * int64(time.Minute))
				if m == none {
					stamps[i] = data.NoStamp
				}
			}
			p, err := data.Place(stamps, 0)
			got := fmt.Sprint(p.Grid.Step, p.Grid.Len, p.Source, p.Repeats)
			if err != nil {
				got = err.Error()
			}
			if !strings.Contains(got, c.want) {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNamesAndFormats(t *testing.T) {
	for _, c := range [][2]string{
		{data.Canonical("zonopwektotaalDIFF"), "Zon-opwekTotaalDiff"},
		{data.Canonical("TemperatuurWoonkamerSetpoint"), "TemperatuurSetpointWoonkamer"},
		{data.Canonical("Gasgebruik_is_imputed"), "GasgebruikDiff_is_imputed"},
		{data.Canonical("Eigen kolom"), "Eigen kolom"},
		{data.Method(8 + 128 + 1024).String(), "scaled fill + limit adjusted + type 1024"},
		{data.OlderMethod(13).String(), "older code 13"},
		{data.Percent(0.0001) + " " + data.Percent(0.99999) + " " + data.Percent(1), "<0.1% 99.9% 100%"},
		{data.Amount(-1234567.8) + " " + data.Amount(0.012345) + " " + data.Amount(120) + " " +
			data.Amount(1e-9), "-1,234,568 0.01235 120 0"},
		{data.FormatDuration(220*time.Hour+time.Minute) + ", " + data.FormatDuration(65*time.Minute), "9d 4h, 1h 5min"},
		{data.Printable("a\x1b[2J\tb\u202e"), "a?[2J b?"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}
