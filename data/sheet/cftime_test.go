package sheet

import (
	"bufio"
	"bytes"
	"strings"
	"testing"
)

func TestCountsOfTime(t *testing.T) {
	for _, c := range []struct {
		units, calendar string
		count           float64
		want            string
	}{
		{"s since 2024-01-01 00:00:00", "", 90, "2024-01-01T00:01:30Z"},
		{"ms since 1970-01-01T00:00:00Z", "", 1704067200500, "2024-01-01T00:00:00.5Z"},
		{"Hrs after 2024-1-1", "", 25, "2024-01-02T01:00:00Z"},
		{"weeks since 2024-01", "standard", 1, "2024-01-08T00:00:00Z"},
		{"d since 20240101T0600", "", 0.25, "2024-01-01T12:00:00Z"},
		{"hours since 2024-01-01 06", "", 0, "2024-01-01T06:00:00Z"},
		{"seconds since 1992-10-8 15:15:42.5 -6:00", "", 0, "1992-10-08T21:15:42.5Z"},
		{"seconds since 2019-01-01 00:00:00 0:00", "", -1, "2018-12-31T23:59:59Z"},
		{"minutes since 2024-01-01 00:00 +0530", "", 0, "2023-12-31T18:30:00Z"},
		{"minutes since 2024-01-01 00:00:00 UTC+1", "", 0, "2023-12-31T23:00:00Z"},
		{"minutes since 2024-01-01 +1", "", 0, "2023-12-31T23:00:00Z"},
		// The first moment of the NCEP reanalysis.
		{"hours since 1-1-1 00:00:0.0", "", 17067072, "1948-01-01T00:00:00Z"},
		{"days since 1582-10-04", "gregorian", 1, "1582-10-15T00:00:00Z"},
		{"days since 0001-01-01", "proleptic_gregorian", 738885, "2024-01-01T00:00:00Z"},
		{"days since 2024-02-28", "noleap", 1, "2024-03-01T00:00:00Z"},
		{"days since 2000-01-01", "365_day", 24*365 + 59.5, "2024-03-01T12:00:00Z"},
		{"days since 2024-03-01", "noleap", -366, "2023-02-28T00:00:00Z"},
		{"days since 2024-01-01", "360_day", 0, `calendar "360_day"`},
		{"months since 2024-01-01", "", 0, "cannot tell time"},
		{"days since 2024-02-30", "", 0, "cannot tell time"},
		{"hours since 2024-01-01 00:00 CET", "", 0, "cannot tell time"},
	} {
		v := newCDFVariable("time")
		v.texts["units"] = c.units
		v.texts["calendar"] = c.calendar
		if !v.countsTime() {
			t.Fatalf("%q is not taken for time", c.units)
		}
		var got string
		if clock, err := v.parseClock(); err != nil {
			got = err.Error()
		} else {
			got = clock.format(c.count)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%v %s (%s) is %s, want %s", c.count, c.units, c.calendar, got, c.want)
		}
	}
}

func FuzzCDL(f *testing.F) {
	f.Add("netcdf a {\ndimensions:\n t = UNLIMITED ; // (2 currently)\nvariables:\n" +
		" float x(t) ;\n  x:_FillValue = 1.f ;\n" +
		" char c(t) ;\ndata:\n x = 2, _ ;\n c = \"a\\000\" ;\ngroup: g {\n}\n}\n")
	f.Fuzz(func(t *testing.T, text string) {
		var numbers bytes.Buffer
		p := &cdlParser{out: bufio.NewWriter(&numbers)}
		if p.parse(strings.NewReader(text)) != nil || p.out.Flush() != nil {
			return
		}
		if int64(numbers.Len()) != p.written {
			t.Errorf("wrote %d bytes, and counted %d", numbers.Len(), p.written)
		}
	})
}
