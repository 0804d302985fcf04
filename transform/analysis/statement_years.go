package analysis

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/group"
	"github.com/etd-explorer/etd/transform/internal/impute"
	"github.com/etd-explorer/etd/transform/internal/signature"
)

// homeYear is twelve months of a home.
type homeYear struct {
	home *home
	days data.Grid
	// entries are in the order of the quantities, and nil for those that the home lacks.
	entries []*entry
	hasSun  bool
}

// entry is one quantity in a homeYear.
type entry struct {
	signature.Account
	measured float64 // as a share of the year
	doubted  string
	// newDevices names those that were installed in this year, and that the normal year has all year.
	newDevices []string
}

// name is "2023" for a calendar year, and "2023/24" for another.
func (y *homeYear) name() string {
	first := y.days.Start.Time()
	if first.YearDay() == 1 {
		return strconv.Itoa(first.Year())
	}
	return fmt.Sprintf("%d/%02d", first.Year(), (first.Year()+1)%100)
}

// years reckons each year of a home, for the quantities that it has the meters for. The climate may be nil.
func (r *ledgerReader) years(quantities []quantity, climate *signature.Climate) (years []*homeYear) {
	days := r.job.days.dates
	ledgers := r.readLedgers(quantities, climate)
	known := make([]float64, days.Len)
	for _, l := range ledgers {
		for day := 0; l != nil && day < days.Len; day++ {
			known[day] = max(known[day], l.known[day])
		}
	}
	if slices.Max(known) == 0 { // all is in doubt, which the answer should say
		for day := range known {
			from, to := r.rowsOfDay(day)
			known[day] = float64(to-from) / float64(r.job.days.steps(day, r.Grid.Step))
		}
	}

	hasYield := hasRisen(ledgers[solarQuantity]) || hasRisen(ledgers[exportQuantity])
	for _, own := range yearsOf(days, known) {
		weather := climate.Year(own)
		y := &homeYear{home: r.home, days: own, entries: make([]*entry, len(quantities)), hasSun: weather.HasSun()}
		for i, l := range ledgers {
			if l != nil {
				y.entries[i] = r.reckon(weather, l, quantities[i], days.Row(own.Start), own.Len, hasYield)
			}
		}
		y.closeExport()
		years = append(years, y)
	}
	return years
}

func hasRisen(l *ledger) bool { return l != nil && impute.Rose(nil, l.counted) }

// closeExport takes export as import less net exchange. Those follow the weather more simply than export does,
// of which a winter has next to none, and the three then add up.
func (y *homeYear) closeExport() {
	imported := y.entries[importQuantity]
	exported := y.entries[exportQuantity]
	net := y.entries[netQuantity]
	for _, e := range []*entry{imported, exported, net} {
		if e == nil || e.Lack != "" || e.Counted == 0 {
			return
		}
	}
	if exported.LackingDays >= 1 {
		exported.Total = imported.Total.Minus(net.Total)
		exported.Total.Value = max(exported.Total.Value, exported.Counted)
	}
	normal := imported.Normal.Minus(net.Normal)
	exported.Normal.Value = max(normal.Value, 0)
	if exported.LackingDays >= 1 {
		exported.Normal.Error = math.Hypot(exported.Normal.Error, imported.Total.Error)
	}
}

// yearsOf cuts the days that a home has into calendar years. Known is the share of each day that it has.
// Twelve months or less around a New Year stay together, as one year from their first day.
func yearsOf(days data.Grid, known []float64) (years []data.Grid) {
	const (
		wholeDay = 0.5 // a logger's year often starts an hour before midnight
		stub     = 14  // days on one side of a New Year, which are too few to give up the calendar for
	)
	first := slices.IndexFunc(known, func(share float64) bool { return share >= wholeDay })
	if first < 0 {
		return nil
	}
	last := len(known) - 1
	for known[last] < wholeDay {
		last--
	}
	yearFrom := func(start time.Time) data.Grid {
		return data.Grid{Start: data.StampOf(start), Step: data.Day, Len: int(start.AddDate(1, 0, 0).Sub(start) / data.Day)}
	}
	together := yearFrom(days.At(first).Time())
	if last-first < together.Len && days.At(first+stub).Time().Year() < days.At(last-stub).Time().Year() {
		return []data.Grid{together}
	}
	for year := days.At(first).Time().Year(); year <= days.At(last).Time().Year(); year++ {
		years = append(years, yearFrom(time.Date(year, time.January, 1, 0, 0, 0, 0, time.UTC)))
	}
	return years
}

const (
	// NormalYears of weather make the normal year of a statement.
	NormalYears = signature.MostYears
	longRecord  = 9.5 // years, which is a decade with some outages
)

// climates returns each home's, or nil where the weather folder has less than a year. Notes say what they rest on.
func (j *job) climates() map[int64]*signature.Climate {
	type key struct{ station int }
	byHome := map[int64]*signature.Climate{}
	for _, h := range j.homes {
		weather, err := j.audit.WeatherOf(h.Household)
		if err != nil {
			j.note("without weather, no year is completed or corrected: %v", err)
			j.LacksWeather = true
			continue
		}
		byHome[h.ID], _ = remember(j, key{weather.Number}, func() (*signature.Climate, error) {
			return j.climateOf(weather), nil
		})
		j.note("%s", weather.DescribeAssumption())
		j.note("%s", describeClimate(weather, byHome[h.ID]))
		if byHome[h.ID] == nil || byHome[h.ID].Years < longRecord {
			j.LacksWeather = true
		}
	}
	return byHome
}

func (j *job) climateOf(weather *query.Weather) *signature.Climate {
	hours, temperature, radiation := weather.Record()
	days := calendarOf(j.wall(), group.SpanOf(hours))
	onWholeDays := frame.Series{Values: temperature, Grid: hours}.On(days.hours())
	return signature.NewClimate(days.dates, days.ofHours(onWholeDays, data.Mean), days.sums(radiation, hours))
}

func describeClimate(weather *query.Weather, c *signature.Climate) string {
	station := fmt.Sprintf("station %d %s", weather.Number, weather.Name)
	fetch := fmt.Sprintf("'etd weather fetch --years %d' gets a long record", NormalYears)
	if c == nil {
		return fmt.Sprintf("%s has %s, so no year is completed or corrected; %s", station, signature.NoClimate, fetch)
	}
	text := fmt.Sprintf("the normal year is that of %s from %s to %s", station, dayText(c.First), dayText(c.Last))
	if c.Years < longRecord {
		text += fmt.Sprintf("; the intervals are wider for resting on only %s, and %s",
			data.Count(int(math.Round(c.Years)), "year"), fetch)
	}
	return text
}
