package knmi

import (
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Station is one of KNMI's. Its position is in degrees, and zero if not known.
type Station struct {
	Number              int
	Name                string
	Latitude, Longitude float64
}

// Stations lists KNMI's land stations that measure temperature. The downloads name none of them.
func Stations() []Station {
	return []Station{
		{215, "Voorschoten", 52.14, 4.44}, {235, "De Kooy", 52.93, 4.78}, {240, "Schiphol", 52.32, 4.79}, {242, "Vlieland", 53.24, 4.92},
		{249, "Berkhout", 52.64, 4.98}, {251, "Hoorn Terschelling", 53.39, 5.35}, {257, "Wijk aan Zee", 52.51, 4.60}, {260, "De Bilt", 52.10, 5.18},
		{267, "Stavoren", 52.90, 5.38}, {269, "Lelystad", 52.46, 5.52}, {270, "Leeuwarden", 53.22, 5.75}, {273, "Marknesse", 52.70, 5.89},
		{275, "Deelen", 52.06, 5.87}, {277, "Lauwersoog", 53.41, 6.20}, {278, "Heino", 52.43, 6.26}, {279, "Hoogeveen", 52.75, 6.57},
		{280, "Eelde", 53.12, 6.58}, {283, "Hupsel", 52.07, 6.66}, {286, "Nieuw Beerta", 53.20, 7.15}, {290, "Twenthe", 52.27, 6.89},
		{310, "Vlissingen", 51.44, 3.60}, {319, "Westdorpe", 51.23, 3.86}, {323, "Wilhelminadorp", 51.53, 3.88}, {330, "Hoek van Holland", 51.99, 4.12},
		{340, "Woensdrecht", 51.45, 4.34}, {344, "Rotterdam", 51.96, 4.45}, {348, "Cabauw", 51.97, 4.93}, {350, "Gilze-Rijen", 51.57, 4.94},
		{356, "Herwijnen", 51.86, 5.15}, {370, "Eindhoven", 51.45, 5.38}, {375, "Volkel", 51.66, 5.71}, {377, "Ell", 51.20, 5.76},
		{380, "Maastricht", 50.91, 5.76}, {391, "Arcen", 51.50, 6.20},
	}
}

// Find looks a station up by number, or by name in any letter case and
// punctuation, among others and then [Stations]. An unknown number is still returned.
func Find(name string, others ...Station) (Station, bool) {
	fold := func(text string) string {
		return strings.Join(strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) }), "")
	}
	number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(name), ".0"))
	for _, s := range slices.Concat(others, Stations()) {
		if err == nil && s.Number == number || err != nil && fold(name) != "" && fold(s.Name) == fold(name) {
			return s, true
		}
	}
	return Station{Number: number}, false
}

// Nearest returns the station closest to a position, among those whose own is known.
func Nearest(stations []Station, latitude, longitude float64) (nearest Station, found bool) {
	least := math.Inf(1)
	for _, s := range stations {
		// Flat is close enough within one country.
		distance := math.Hypot(s.Latitude-latitude, (s.Longitude-longitude)*math.Cos(latitude*math.Pi/180))
		if s.Latitude != 0 && distance < least {
			nearest, least, found = s, distance, true
		}
	}
	return nearest, found
}
