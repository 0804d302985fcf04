package source

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/at"
	"github.com/rickar/cal/v2/ee"
	"github.com/rickar/cal/v2/fi"
	"github.com/rickar/cal/v2/fr"

	"github.com/etd-explorer/etd/data"
)

// country has its capital's position.
type country struct {
	zone                string
	latitude, longitude float64
	holidays            []*cal.Holiday
}

var countries = map[string]country{
	"AT": {"Europe/Vienna", 48.2082, 16.3738, at.Holidays},
	"BE": {"Europe/Brussels", 50.8503, 4.3517, holidaysBE},
	"BG": {"Europe/Sofia", 42.6977, 23.3219, holidaysBG},
	"CH": {"Europe/Zurich", 46.9480, 7.4474, holidaysCH},
	"CZ": {"Europe/Prague", 50.0755, 14.4378, holidaysCZ},
	"DE": {"Europe/Berlin", 52.5200, 13.4050, holidaysDE},
	"DK": {"Europe/Copenhagen", 55.6761, 12.5683, holidaysDK},
	"EE": {"Europe/Tallinn", 59.4370, 24.7536, ee.Holidays},
	"ES": {"Europe/Madrid", 40.4168, -3.7038, holidaysES},
	"FI": {"Europe/Helsinki", 60.1699, 24.9384, fi.Holidays},
	"FR": {"Europe/Paris", 48.8566, 2.3522, fr.Holidays},
	"GB": {"Europe/London", 51.5074, -0.1278, holidaysGB},
	"GR": {"Europe/Athens", 37.9838, 23.7275, holidaysGR},
	"HR": {"Europe/Zagreb", 45.8150, 15.9819, holidaysHR},
	"HU": {"Europe/Budapest", 47.4979, 19.0402, holidaysHU},
	"IT": {"Europe/Rome", 41.9028, 12.4964, holidaysIT},
	"LT": {"Europe/Vilnius", 54.6872, 25.2797, holidaysLT},
	"LV": {"Europe/Riga", 56.9496, 24.1052, holidaysLV},
	"NL": {"Europe/Amsterdam", 52.3676, 4.9041, holidaysNL},
	"NO": {"Europe/Oslo", 59.9139, 10.7522, holidaysNO},
	"PL": {"Europe/Warsaw", 52.2297, 21.0122, holidaysPL},
	"PT": {"Europe/Lisbon", 38.7223, -9.1393, holidaysPT},
	"RO": {"Europe/Bucharest", 44.4268, 26.1025, holidaysRO},
	"SE": {"Europe/Stockholm", 59.3293, 18.0686, holidaysSE},
	"SI": {"Europe/Ljubljana", 46.0569, 14.5058, holidaysSI},
	"SK": {"Europe/Bratislava", 48.1486, 17.1077, holidaysSK},
}

func findCountry(code string) (country, error) {
	c, known := countries[strings.ToUpper(strings.TrimSpace(code))]
	if !known {
		return c, fmt.Errorf("%q is not one of the countries %s", code,
			strings.Join(slices.Sorted(maps.Keys(countries)), ", "))
	}
	return c, nil
}

func (c country) location() *time.Location {
	zone, _ := data.ParseZone(c.zone) // the table has only known ones, or none for UTC
	return zone.Location
}
