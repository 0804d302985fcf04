package analysis

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/signature"
)

// fewestSignatureDays is a week: a line with a knee has three numbers to fit.
const fewestSignatureDays = 7

const (
	// fewestColdDays lie below the heating limit. Through one or two, a line can have any slope.
	fewestColdDays = 5
	// leastExplained is the R² that a heating limit needs. A summer's scatter has a best knee too, at 0.1 to 0.4.
	leastExplained = 0.5
)

// signature fits daily use to the temperature. By default the use is the heat pumps', if there are any.
func (j *job) signature() error {
	heatPumps, err := j.metered(totalOf(data.HeatPumpTotal))
	if err != nil {
		return err
	}
	otherwise := data.ImportTotal
	if len(heatPumps) > 0 {
		otherwise = data.HeatPumpTotal
	}
	use, weather, err := j.dailyUse(otherwise)
	if err != nil {
		return err
	}

	unread, err := j.unreadDays(use)
	if err != nil {
		return err
	}

	points := Line{Name: "days", Style: Points}
	var dates []string
	for day, v := range use.values {
		if !data.IsNull(v) && !data.IsNull(weather.daily[day]) && !slices.Contains(unread, day) {
			points.add(weather.daily[day], v)
			dates = append(dates, j.days.date(day))
		}
	}
	const whyUnread = "the use is estimated, or shared out between readings that are over a day apart"
	if len(dates) < fewestSignatureDays {
		err := fmt.Errorf("a signature needs %d whole days with use and temperature, and there are %d",
			fewestSignatureDays, len(dates))
		if len(unread) > 0 {
			err = fmt.Errorf("%w; on %d others %s", err, len(unread), whyUnread)
		}
		return err
	}
	if len(unread) > 0 {
		j.note("left out, since %s: %s", whyUnread, data.Count(len(unread), "day"))
	}
	if lacking := len(j.chosenDays()) - len(dates) - len(unread); lacking > 0 {
		j.note("left out for lack of a whole day of use or a temperature: %s", data.Count(lacking, "day"))
	}

	lines := []Line{points}
	fit, found := signature.Fit(points.X, points.Y)
	fitted := func(float64) float64 { return data.Null() }
	switch {
	case !found:
		j.fact("stookgrens", data.Null(), "use does not rise as it gets colder, so there is no line to fit")
	case data.Sorted(points.X)[fewestColdDays-1] >= fit.Limit:
		j.fact("stookgrens", data.Null(),
			"use rises with the cold on fewer than %d of these days, so there is no line to fit", fewestColdDays)
	default:
		coldest, warmest := data.Extremes(points.X)
		lines = append(lines, lineOfSignature(fit, coldest, warmest))
		j.stateFit(fit, warmest)
		fitted = fit.At
	}
	table := j.curve("days", "day", data.Temperature, "value", "fitted")
	for i, date := range dates {
		table.Add(date, points.X[i], points.Y[i], fitted(points.X[i]))
	}
	j.figure(Figure{XLabel: "outdoor temperature, " + celsius, YLabel: j.Units, Lines: lines})
	return nil
}

// unreadDays lists those whose use is mostly a fill, and on which most of the homes have no readings that vouch
// for the day's amount. Such a day follows the fill's idea of the weather, and not the homes'.
func (j *job) unreadDays(use *usePerDay) ([]int, error) {
	var filled []int
	for day, v := range use.values {
		if !data.IsNull(v) && use.perStep.imputedShareIn(j.days.span(day).Rows(j.grid)) > 0.5 {
			filled = append(filled, day)
		}
	}
	if len(filled) == 0 {
		return nil, nil
	}

	// A home votes 1 for a day that it has not read, and -1 for one that it has.
	read := func(r *reader) map[int]int {
		fills := (&ledgerReader{reader: r}).fillsOf(use.variable)
		fills.guessed.addAll(fills.blurred)
		votes := map[int]int{}
		for _, day := range filled {
			from, to := r.rowsOfDay(day)
			unread := len(slices.Collect(fills.guessed.between(from, to)))
			votes[day] = cmp.Compare(2*unread, to-from)
		}
		return votes
	}
	votes := map[int]int{}
	err := eachHome(j, j.homes, read, func(_ *home, own map[int]int) {
		for day, vote := range own {
			votes[day] += vote
		}
	})
	return slices.DeleteFunc(filled, func(day int) bool { return votes[day] <= 0 }), err
}

// stateFit gives no heating limit that lies at an end of those tried, or above the warmest day,
// or that the scatter of the days may have made.
func (j *job) stateFit(fit signature.Line, warmest float64) {
	isWithin := fit.Limit > signature.LowestLimit && fit.Limit < min(warmest, signature.HighestLimit)
	if isWithin && fit.Explained >= leastExplained {
		j.fact("stookgrens", fit.Limit, "heating limit (stookgrens) %.1f %s", fit.Limit, celsius)
		j.fact("base", fit.Base, "base %s", data.Amount(fit.Base))
	} else {
		j.fact("stookgrens", data.Null(),
			"these days show no heating limit (stookgrens) between %d and %d %s",
			signature.LowestLimit, signature.HighestLimit, celsius)
	}
	j.fact("slope", fit.Slope, "%s %s more per degree colder", data.Amount(fit.Slope), j.Units)
	j.fact("r_squared", fit.Explained, "R² %.2f", fit.Explained)
}

func lineOfSignature(fit signature.Line, coldest, warmest float64) Line {
	knee := min(max(fit.Limit, coldest), warmest)
	line := Line{Name: "fit"}
	for _, temperature := range []float64{coldest, knee, warmest} {
		line.add(temperature, fit.At(temperature))
	}
	return line
}
