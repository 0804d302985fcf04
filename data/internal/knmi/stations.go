package knmi

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/etd-explorer/etd/data"
)

// Station is one of KNMI's. Its position is in degrees, and zero if not known.
type Station struct {
	Number              int
	Name                string
	Latitude, Longitude float64
}

// stations are KNMI's on land that measure temperature, or did so since 2000. The downloads name none of them.
var stations = []Station{
	{210, "Valkenburg", 52.17, 4.43}, {215, "Voorschoten", 52.14, 4.44}, {235, "De Kooy", 52.93, 4.78},
	{240, "Schiphol", 52.32, 4.79}, {242, "Vlieland", 53.24, 4.92}, {249, "Berkhout", 52.64, 4.98},
	{251, "Hoorn Terschelling", 53.39, 5.35}, {257, "Wijk aan Zee", 52.51, 4.60}, {260, "De Bilt", 52.10, 5.18},
	{265, "Soesterberg", 52.13, 5.28}, {267, "Stavoren", 52.90, 5.38}, {269, "Lelystad", 52.46, 5.52},
	{270, "Leeuwarden", 53.22, 5.75}, {273, "Marknesse", 52.70, 5.89}, {275, "Deelen", 52.06, 5.87},
	{277, "Lauwersoog", 53.41, 6.20}, {278, "Heino", 52.43, 6.26}, {279, "Hoogeveen", 52.75, 6.57},
	{280, "Eelde", 53.12, 6.58}, {283, "Hupsel", 52.07, 6.66}, {286, "Nieuw Beerta", 53.20, 7.15},
	{290, "Twenthe", 52.27, 6.89}, {310, "Vlissingen", 51.44, 3.60}, {319, "Westdorpe", 51.23, 3.86},
	{323, "Wilhelminadorp", 51.53, 3.88}, {330, "Hoek van Holland", 51.99, 4.12}, {340, "Woensdrecht", 51.45, 4.34},
	{344, "Rotterdam", 51.96, 4.45}, {348, "Cabauw", 51.97, 4.93}, {350, "Gilze-Rijen", 51.57, 4.94},
	{356, "Herwijnen", 51.86, 5.15}, {370, "Eindhoven", 51.45, 5.38}, {375, "Volkel", 51.66, 5.71},
	{377, "Ell", 51.20, 5.76}, {380, "Maastricht", 50.91, 5.76}, {391, "Arcen", 51.50, 6.20},
	{392, "Horst", 51.49, 6.06},
}

// opened and closed have the dates of the stations that came or went since 2000.
// Those of Arcen and of Horst, which replaces it, are rounded to when each surely measured.
var (
	opened = map[int]string{215: "2014-07-15", 257: "2001-04-30", 323: "2017-12-15", 392: "2025-09-01"}
	closed = map[int]string{210: "2016-05-04", 265: "2008-11-16", 391: "2026-01-02"}
)

// otherNames are in use too. They are written as foldName returns them.
var otherNames = map[string]int{
	"twente": 290, "denhelder": 235, "denhelderdekooy": 235, "dekooij": 235, "terschelling": 251,
	"groningen": 280, "groningeneelde": 280, "rotterdamthehague": 344, "maastrichtaachen": 380,
	"amsterdamschiphol": 240, "valkenburgzh": 210, "horstaandemaas": 392,
}

// genericWords may stand beside a station's name, as in Cabauw Mast.
var genericWords = []string{"airport", "aws", "knmi", "mast", "meetstation", "vliegbasis", "vliegveld"}

// Stations lists those that measured all through a period.
func Stations(period data.Period) (open []Station) {
	first := period.First.Time().Format(time.DateOnly)
	last := period.Last.Time().Format(time.DateOnly)
	for _, s := range stations {
		end, hasClosed := closed[s.Number]
		if opened[s.Number] <= first && (!hasClosed || last < end) {
			open = append(open, s)
		}
	}
	return open
}

func foldName(name string) string {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	words = slices.DeleteFunc(words, func(word string) bool { return slices.Contains(genericWords, word) })
	return strings.Join(words, "")
}

// Find looks a station up by number, or by name in any letter case and
// punctuation, among others and then KNMI's own. An unknown number is still returned.
func Find(name string, others ...Station) (Station, bool) {
	folded := foldName(name)
	number, err := strconv.Atoi(strings.TrimSuffix(strings.TrimSpace(name), ".0"))
	if err != nil {
		number = otherNames[folded]
	}
	// Internationally, De Bilt is 06260.
	if number/1000 == 6 {
		number %= 1000
	}
	for _, s := range slices.Concat(others, stations) {
		if number != 0 && s.Number == number || folded != "" && foldName(s.Name) == folded {
			return s, true
		}
	}
	return Station{Number: number}, false
}

// Covering returns the stations whose temperatures cover about as much of a period as those of the best, in order of
// number. A station that closed halfway is thus no project's nearest while another has the whole period.
func Covering(all map[int]*Observations, period data.Period) (covering []Station) {
	const enough = 0.9 // of the best one's hours, which allows for an outage
	hours := map[int]int{}
	most := 0
	for number, o := range all {
		_, hours[number] = data.Sum(o.Within(period).Temperature)
		most = max(most, hours[number])
	}
	for _, number := range slices.Sorted(maps.Keys(all)) {
		_, ever := data.Sum(all[number].Temperature)
		if ever > 0 && float64(hours[number]) >= enough*float64(most) {
			covering = append(covering, all[number].Station)
		}
	}
	return covering
}

// Nearest returns the station closest to a position, among those whose own is known.
func Nearest(candidates []Station, latitude, longitude float64) (nearest Station, found bool) {
	least := math.Inf(1)
	for _, s := range candidates {
		// Flat is close enough within one country.
		distance := math.Hypot(s.Latitude-latitude, (s.Longitude-longitude)*math.Cos(latitude*math.Pi/180))
		if s.Latitude != 0 && distance < least {
			nearest = s
			least = distance
			found = true
		}
	}
	return nearest, found
}
