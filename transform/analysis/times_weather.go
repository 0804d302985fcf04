package analysis

import (
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
	"github.com/etd-explorer/etd/data/store"
)

// weatherKinds has what a condition on the weather may name: the measured and the derived columns.
func weatherKinds() (names []string, kinds map[string]store.Kind) {
	labels := []string{data.Station, data.StationNumber, data.WeatherDate, data.WeatherHour}
	kinds = map[string]store.Kind{}
	for _, v := range data.WeatherVariables() {
		if slices.Contains(labels, v.Name) {
			continue
		}
		names = append(names, v.Name)
		kinds[v.Name] = store.Float
		if v.Unit == "" {
			kinds[v.Name] = store.Bool
		}
	}
	return names, kinds
}

// WeatherNames lists what a request's When may name.
func WeatherNames() []string {
	names, _ := weatherKinds()
	return names
}

func parseWhen(text string) (expr.Condition, error) {
	names, kinds := weatherKinds()
	kindOf := func(name string) store.Kind { return kinds[name] }
	condition, err := expr.ParseCondition(text, expr.Scope{Names: names, Kind: kindOf})
	if err != nil {
		err = fmt.Errorf("the condition on the weather: %w", err)
	}
	return condition, err
}

// stations cuts the job's homes into those of each weather station.
func (j *job) stations() ([][]*home, error) {
	var stations [][]*home
	places := map[int]int{}
	for _, h := range j.homes {
		weather, err := j.audit.WeatherOf(h.Household)
		if err != nil {
			return nil, err
		}
		if _, isKnown := places[weather.Number]; !isKnown {
			places[weather.Number] = len(stations)
			stations = append(stations, nil)
		}
		place := places[weather.Number]
		stations[place] = append(stations[place], h)
	}
	return stations, nil
}

// weatherHolds applies the request's condition to the mean weather of some homes, per hour or per day.
func (j *job) weatherHolds(homes []*home, slots data.Grid) ([]bool, error) {
	condition, err := parseWhen(j.When)
	if err != nil {
		return nil, err
	}
	return condition.Mask(weatherTable{job: j, homes: homes, slots: slots}, &store.Column{})
}

// weatherTable implements [expr.Table].
type weatherTable struct {
	job   *job
	homes []*home
	slots data.Grid
}

func (w weatherTable) Len() int                     { return w.slots.Len }
func (weatherTable) Constant(string) (string, bool) { return "", false }
func (weatherTable) Bounds(string) *store.Column    { return nil }

func (w weatherTable) Read(name string, into *store.Column) error {
	days := w.job.days
	values, err := w.job.weatherOf(name, w.homes)
	if err != nil {
		return err
	}
	if !hasValues(values) {
		return fmt.Errorf("the weather has no %s from %s", name, days.extent())
	}
	if w.job.wholeDays {
		values = days.overHours(days.ofHours(values, data.Mean))
	}
	_, kinds := weatherKinds()
	into.Reset(kinds[name], len(values))
	for slot, v := range values {
		if into.Kind == store.Bool {
			v = math.Round(v)
		}
		// A mean of equal values must equal them, or 0.3 °C would pass for less than 0.3.
		into.SetNumber(slot, data.Round10(v))
	}
	return nil
}
