package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/at"
	"github.com/rickar/cal/v2/be"
	"github.com/rickar/cal/v2/bg"
	"github.com/rickar/cal/v2/ch"
	"github.com/rickar/cal/v2/cz"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/dk"
	"github.com/rickar/cal/v2/ee"
	"github.com/rickar/cal/v2/es"
	"github.com/rickar/cal/v2/fi"
	"github.com/rickar/cal/v2/fr"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/gr"
	"github.com/rickar/cal/v2/hr"
	"github.com/rickar/cal/v2/hu"
	"github.com/rickar/cal/v2/it"
	"github.com/rickar/cal/v2/lt"
	"github.com/rickar/cal/v2/lv"
	"github.com/rickar/cal/v2/nl"
	"github.com/rickar/cal/v2/no"
	"github.com/rickar/cal/v2/pl"
	"github.com/rickar/cal/v2/pt"
	"github.com/rickar/cal/v2/ro"
	"github.com/rickar/cal/v2/se"
	"github.com/rickar/cal/v2/si"
	"github.com/rickar/cal/v2/sk"

	"github.com/etd-explorer/etd/data"
)

// country has its capital's position. Area is its code at ENTSO-E.
type country struct {
	zone                string
	latitude, longitude float64
	holidays            []*cal.Holiday
	area                string
}

// The library's Dutch list lacks the Sundays, and has King's Day before there was a king. On a Sunday, either day moves to the Saturday.
var dutchHolidays = func() []*cal.Holiday {
	onSaturday := func(h *cal.Holiday, year int) time.Time {
		day := cal.CalcDayOfMonth(h, year)
		return day.AddDate(0, 0, map[time.Weekday]int{time.Sunday: -1}[day.Weekday()])
	}
	return []*cal.Holiday{
		nl.Nieuwjaar, nl.GoedeVrijdag, nl.EerstePaasdag, nl.TweedePaasdag, nl.BevrijdingsDag, nl.Hemelvaart, nl.EerstePinksterDag, nl.TweedePinksterDag, nl.EersteKerstdag, nl.TweedeKerstdag,
		{Name: "Koningsdag", Month: time.April, Day: 27, StartYear: 2014, Func: onSaturday}, {Name: "Koninginnedag", Month: time.April, Day: 30, EndYear: 2013, Func: onSaturday},
	}
}()

var countries = map[string]country{
	"AT": {"Europe/Vienna", 48.2082, 16.3738, at.Holidays, "10YAT-APG------L"},
	"BE": {"Europe/Brussels", 50.8503, 4.3517, be.Holidays, "10YBE----------2"},
	"BG": {"Europe/Sofia", 42.6977, 23.3219, bg.Holidays, "10YCA-BULGARIA-R"},
	"CH": {"Europe/Zurich", 46.9480, 7.4474, ch.Holidays, "10YCH-SWISSGRIDZ"},
	"CZ": {"Europe/Prague", 50.0755, 14.4378, cz.Holidays, "10YCZ-CEPS-----N"},
	"DE": {"Europe/Berlin", 52.5200, 13.4050, de.Holidays, "10Y1001A1001A83F"},
	"DK": {"Europe/Copenhagen", 55.6761, 12.5683, dk.Holidays, "10Y1001A1001A65H"},
	"EE": {"Europe/Tallinn", 59.4370, 24.7536, ee.Holidays, "10Y1001A1001A39I"},
	"ES": {"Europe/Madrid", 40.4168, -3.7038, es.Holidays, "10YES-REE------0"},
	"FI": {"Europe/Helsinki", 60.1699, 24.9384, fi.Holidays, "10YFI-1--------U"},
	"FR": {"Europe/Paris", 48.8566, 2.3522, fr.Holidays, "10YFR-RTE------C"},
	"GB": {"Europe/London", 51.5074, -0.1278, gb.Holidays, "10YGB----------A"},
	"GR": {"Europe/Athens", 37.9838, 23.7275, gr.Holidays, "10YGR-HTSO-----Y"},
	"HR": {"Europe/Zagreb", 45.8150, 15.9819, hr.Holidays, "10YHR-HEP------M"},
	"HU": {"Europe/Budapest", 47.4979, 19.0402, hu.Holidays, "10YHU-MAVIR----U"},
	"IT": {"Europe/Rome", 41.9028, 12.4964, it.Holidays, "10YIT-GRTN-----B"},
	"LT": {"Europe/Vilnius", 54.6872, 25.2797, lt.Holidays, "10YLT-1001A0008Q"},
	"LV": {"Europe/Riga", 56.9496, 24.1052, lv.Holidays, "10YLV-1001A00074"},
	"NL": {"Europe/Amsterdam", 52.3676, 4.9041, dutchHolidays, "10YNL----------L"},
	"NO": {"Europe/Oslo", 59.9139, 10.7522, no.Holidays, "10YNO-0--------C"},
	"PL": {"Europe/Warsaw", 52.2297, 21.0122, pl.Holidays, "10YPL-AREA-----S"},
	"PT": {"Europe/Lisbon", 38.7223, -9.1393, pt.Holidays, "10YPT-REN------W"},
	"RO": {"Europe/Bucharest", 44.4268, 26.1025, ro.Holidays, "10YRO-TEL------P"},
	"SE": {"Europe/Stockholm", 59.3293, 18.0686, se.Holidays, "10YSE-1--------K"},
	"SI": {"Europe/Ljubljana", 46.0569, 14.5058, si.Holidays, "10YSI-ELES-----O"},
	"SK": {"Europe/Bratislava", 48.1486, 17.1077, sk.Holidays, "10YSK-SEPS-----K"},
}

func findCountry(code string) (country, error) {
	c, known := countries[strings.ToUpper(strings.TrimSpace(code))]
	if !known {
		return c, fmt.Errorf("%q is not one of the countries %s", code, strings.Join(slices.Sorted(maps.Keys(countries)), ", "))
	}
	return c, nil
}

func (c country) location() *time.Location {
	zone, _ := data.ParseZone(c.zone) // the table has only known ones, or none for UTC
	return zone.Location
}
