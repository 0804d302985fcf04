package analysis

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sort"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

var seasonOfMonth = [...]string{6: "summer", 7: "summer", 8: "summer", 12: "winter", 1: "winter", 2: "winter"}

func (j *job) inCalendar(t time.Time) bool {
	weekend := t.Weekday() == time.Saturday || t.Weekday() == time.Sunday
	return (j.Season == "" || seasonOfMonth[t.Month()] == j.Season) && (j.DayType == "" || weekend == (j.DayType == "weekend"))
}

// profile groups the mean by the time on the wall, over a day or a week. The
// hour that comes twice in October so counts twice, and March's lost one not at all.
func (j *job) profile(days int) error {
	_, values, err := j.meanInUnit()
	if err != nil {
		return err
	}
	perDay := int(data.Day / j.grid.Step)
	slots := make([][]float64, days*perDay)
	for row, v := range values {
		if t := j.local(j.grid.At(row)); !data.IsNull(v) && j.inCalendar(t) {
			hour, minute, _ := t.Clock()
			slot := (int(t.Weekday())+6)%7%days*perDay + (hour*60+minute)/int(j.grid.Step/time.Minute)
			slots[slot] = append(slots[slot], v)
		}
	}
	for _, part := range []string{j.Season, j.DayType} {
		if part != "" {
			j.Subject += ", " + part
		}
	}
	table := j.table("profile", "time", "n", "mean", "min", "q1", "median", "q3", "max")
	figure := Figure{Axis: map[int]Axis{1: DayHours, 7: WeekHours}[days], YLabel: j.Units, Lines: []Line{{Name: "mean"}, {Name: "q1", Style: Light}, {Name: "q3", Style: Light}}}
	label := func(slot int) string {
		text := time.Time{}.Add(time.Duration(slot) * j.grid.Step).Format("15:04")
		if days > 1 {
			return weekday(slot/perDay) + " " + text
		}
		return text
	}
	for slot, samples := range slots {
		slices.Sort(samples)
		sum, n := data.Sum(samples)
		mean, q := sum/float64(n), func(share float64) float64 { return data.Quantile(samples, share) }
		table.Add(label(slot), n, mean, q(0), q(0.25), q(0.5), q(0.75), q(1))
		for i, y := range []float64{mean, q(0.25), q(0.75)} {
			line := &figure.Lines[i]
			line.X, line.Y = append(line.X, float64(slot)*j.grid.Step.Hours()), append(line.Y, y)
		}
	}
	means := figure.Lines[0].Y
	low, high := data.Extremes(means)
	if data.IsNull(high) {
		return fmt.Errorf("%w on such days", errNoValues)
	}
	j.fact("highest_mean", high, "highest %s %s at %s", data.Amount(high), j.Units, label(slices.Index(means, high)))
	j.fact("lowest_mean", low, "lowest %s at %s", data.Amount(low), label(slices.Index(means, low)))
	j.Figures = append(j.Figures, figure)
	return nil
}

func (j *job) loadDuration() error {
	const points = 1000
	v, values, err := j.meanInUnit()
	if err != nil {
		return err
	}
	names, curves := []string{"value"}, [][]float64{data.Sorted(values)}
	if j.Variable == "" {
		names[0], j.Subject = "import", "import and export"
		// The share imputed stays that of import: homes without an export meter would only dilute it.
		var exported []float64
		err := j.uncounted(func() (err error) {
			exported, err = j.mean(data.Describe(data.ExportTotal.String()))
			return err
		})
		if err != nil && !errors.Is(err, errNoValues) {
			return err
		}
		names, curves = append(names, "export"), append(curves, data.Sorted(scaled(exported, j.unit(v, j.grid.Step))))
	}
	figure := Figure{XLabel: "hours", YLabel: j.Units}
	for i, curve := range curves {
		above := len(curve) - sort.Search(len(curve), func(row int) bool { return curve[row] > j.Threshold })
		share, hours := float64(above)/float64(len(curve)), float64(above)*j.grid.Step.Hours()
		j.fact(names[i]+"_peak", data.Quantile(curve, 1), "%s: peak %s %s", strings.Replace(names[i], "value", v.Label, 1), data.Amount(data.Quantile(curve, 1)), j.Units)
		j.fact(names[i]+"_median", data.Quantile(curve, 0.5), "median %s", data.Amount(data.Quantile(curve, 0.5)))
		j.fact(names[i]+"_share_above", share, "above %s for %s of the time (%s h)", data.Amount(j.Threshold), data.Percent(share), data.Amount(hours))
		figure.Lines = append(figure.Lines, Line{Name: names[i], Style: Style(min(i, int(Light)))})
	}
	table, total := j.table("curve", append([]string{"percent_of_time", "hours"}, names...)...), float64(len(curves[0]))*j.grid.Step.Hours()
	for point := range points + 1 {
		share := float64(point) / points
		cells := []any{float64(point) * 100 / points, share * total}
		for i, curve := range curves {
			line, y := &figure.Lines[i], data.Quantile(curve, 1-share)
			cells, line.X, line.Y = append(cells, y), append(line.X, share*total), append(line.Y, y)
		}
		table.Add(cells...)
	}
	figure.Lines = append(figure.Lines, Line{Name: "threshold", X: []float64{0, total}, Y: []float64{j.Threshold, j.Threshold}, Style: Light})
	j.Figures = append(j.Figures, figure)
	return nil
}

func (j *job) peaks() error {
	const listed, around = 10, 3 * data.Day
	v, values, err := j.meanInUnit()
	if err != nil {
		return err
	}
	var rows []int // of the highest steps, highest first
	for row, value := range values {
		if !data.IsNull(value) && (len(rows) < listed || value > values[rows[len(rows)-1]]) {
			rows = slices.Insert(rows, sort.Search(len(rows), func(i int) bool { return values[rows[i]] < value }), row)
			rows = rows[:min(len(rows), listed)]
		}
	}
	parts, factor, byID := make([][]Part, len(rows)), j.unit(v, j.grid.Step), map[int64]*home{}
	err = j.uncounted(func() error {
		return eachHome(j, j.homes, func(r *reading) placed { return r.series(v, j.MeasuredOnly) }, func(h *home, s placed) {
			byID[h.ID] = h
			for i, row := range rows {
				if row -= s.offset; row >= 0 && row < len(s.values) && !data.IsNull(s.values[row]) {
					parts[i] = append(parts[i], Part{Household: h.ID, Value: s.values[row] * factor})
				}
			}
		})
	})
	if err != nil {
		return err
	}
	top, homes := j.table("peaks", "rank", "time", "mean", "homes", "largest_home", "its_percent"), j.table("homes", "rank", "time", data.HouseholdID, "value", "percent")
	for i, row := range rows {
		slices.SortStableFunc(parts[i], func(a, b Part) int { return cmp.Compare(b.Value, a.Value) })
		when := j.localText(j.grid.At(row))
		for k, p := range parts[i] {
			parts[i][k].Share = p.Value / (values[row] * float64(len(parts[i])))
			homes.Add(i+1, when, p.Household, p.Value, 100*parts[i][k].Share)
			homes.Links = append(homes.Links, j.link(byID[p.Household], v.Name, row, nil))
		}
		top.Add(i+1, when, values[row], len(parts[i]), parts[i][0].Household, 100*parts[i][0].Share)
		top.Links = append(top.Links, j.link(byID[parts[i][0].Household], v.Name, row, parts[i]))
	}
	highest := j.grid.At(rows[0])
	j.fact("peak", values[rows[0]], "peak %s %s at %s", data.Amount(values[rows[0]]), j.Units, j.localText(highest))
	week, line := j.table("HoogstePiekWeek", "time", "mean"), Line{Name: "the six days around the highest"}
	for row, to := (data.Period{First: highest.Add(-around), Last: highest.Add(around)}).Rows(j.grid); row < to; row++ {
		week.Add(j.localText(j.grid.At(row)), values[row])
		// One offset for all six days keeps X ascending on the night that the clocks go back.
		line.X, line.Y = append(line.X, j.wallSeconds(highest)+time.Duration(j.grid.At(row)-highest).Seconds()), append(line.Y, values[row])
	}
	j.Figures = append(j.Figures, Figure{Axis: WallTime, YLabel: j.Units, Lines: []Line{line}})
	return nil
}

// trailing returns the mean over the request's days, and how many rows those are.
func (j *job) trailing(values []float64, step time.Duration) ([]float64, int, error) {
	window := j.Days * int(data.Day/step)
	means := data.TrailingMean(values, window)
	// No period ends after the last value.
	for row := len(values) - 1; row >= 0 && data.IsNull(values[row]); row-- {
		means[row] = data.Null()
	}
	if len(data.SkipNulls(means)) == 0 {
		return nil, 0, fmt.Errorf("a mean over %s needs values for half of them; choose fewer days", data.Count(j.Days, "day"))
	}
	return means, window, nil
}

// atEndOfDays picks each day's last row.
func (j *job) atEndOfDays(values []float64) []float64 {
	days := j.intervals(data.Day)
	picked := make([]float64, days.Len)
	for i := range picked {
		picked[i] = values[min(j.grid.Row(days.At(i+1)-1), len(values)-1)]
	}
	return picked
}

func (j *job) extremes() error {
	_, values, err := j.meanInUnit()
	if err != nil {
		return err
	}
	means, window, err := j.trailing(values, j.grid.Step)
	if err != nil {
		return err
	}
	table := j.table("periods", "period", "from", "to", "mean")
	figure := Figure{Axis: WallTime, YLabel: j.Units, MarkName: "highest and lowest", Lines: []Line{
		{Name: "mean of the last " + data.Count(j.Days, "day"), X: daySeconds(j.intervals(data.Day)), Y: j.atEndOfDays(means)},
	}}
	low, high := data.Extremes(means)
	for i, mean := range []float64{high, low} {
		name, end := []string{"highest", "lowest"}[i], slices.Index(means, mean)+1
		from, to := j.grid.At(max(end-window, 0)), j.grid.At(end)
		if end < window {
			j.note("the %s mean is of only the first %s of the period", name, data.FormatDuration(time.Duration(to-from)))
		}
		table.Add(name, j.localText(from), j.localText(to), mean)
		j.fact(name, mean, "%s %s %s, %s to %s", name, data.Amount(mean), j.Units, j.local(from).Format("2 Jan"), j.local(to-1).Format("2 Jan 2006"))
		figure.Marks = append(figure.Marks, [2]float64{j.wallSeconds(from), j.wallSeconds(to)})
	}
	j.Figures = append(j.Figures, figure)
	return nil
}

func (j *job) simultaneity() error {
	_, values, err := j.meanInUnit()
	if err != nil {
		return err
	}
	daily := scaled(j.sum(placed{values: values}, data.Day), float64(j.grid.Step)/float64(data.Day))
	ofSteps, _, err := j.trailing(values, j.grid.Step)
	if err != nil {
		return err
	}
	ofDays, _, err := j.trailing(daily, data.Day)
	if err != nil {
		return err
	}
	highest := func(s []float64) float64 {
		_, high := data.Extremes(s)
		return high
	}
	table := j.table("ratios", "highest", "of_days", "of_steps", "ratio")
	table.Add("mean over "+data.Count(j.Days, "day"), highest(ofDays), highest(ofSteps), highest(ofDays)/highest(ofSteps))
	table.Add("single value", highest(daily), highest(values), highest(daily)/highest(values))
	j.fact("gelijktijdigheid", highest(ofDays)/highest(ofSteps), "Gelijktijdigheid %s", data.Amount(highest(ofDays)/highest(ofSteps)))
	j.fact("day_over_step", highest(daily)/highest(values), "the highest day is %s of the highest step", data.Percent(highest(daily)/highest(values)))
	x := daySeconds(j.intervals(data.Day))
	j.Figures = append(j.Figures, Figure{Axis: WallTime, YLabel: j.Units, Lines: []Line{
		{Name: "rolling mean of the days", X: x, Y: ofDays}, {Name: "of the steps", X: x, Y: j.atEndOfDays(ofSteps), Style: Light},
	}})
	return nil
}

// group sums consecutive homes until it has its size.
type group struct {
	size, members int
	sum           []float64
	ownPeaks      float64
	factors       []float64
	peaks         []float64 // per home
}

// add counts a home in. A step is null in the sum unless every member has a value.
func (g *group) add(values []float64, peak float64) {
	if g.members == 0 {
		g.sum, g.ownPeaks = append(g.sum[:0], values...), 0
	} else {
		for row, v := range values[:len(g.sum)] {
			g.sum[row] += v
		}
	}
	g.members, g.ownPeaks = g.members+1, g.ownPeaks+peak
	if g.members == g.size {
		g.finish()
	}
}

func (g *group) finish() {
	if _, high := data.Extremes(g.sum); !data.IsNull(high) && g.ownPeaks > 0 {
		g.factors, g.peaks = append(g.factors, high/g.ownPeaks), append(g.peaks, high/float64(g.members))
	}
	g.size, g.members = g.members, 0
}

// coincidence cuts the homes, in order of project and id, into groups of each size.
func (j *job) coincidence() error {
	v, err := j.variable(data.ImportTotal)
	if err != nil {
		return err
	}
	var groups []*group
	for decade := 1; decade < len(j.homes); decade *= 10 {
		for _, size := range []int{decade, 2 * decade, 5 * decade} {
			groups = append(groups, &group{size: size})
		}
	}
	whole, homes := &group{size: len(j.homes) + 1}, 0
	groups = append(slices.DeleteFunc(groups, func(g *group) bool { return g.size >= len(j.homes) }), whole)
	err = eachHome(j, j.homes, func(r *reading) []float64 {
		s := r.series(v, j.MeasuredOnly)
		return data.Regrid(s.values, data.Grid{Start: j.grid.At(s.offset), Step: j.grid.Step}, j.grid)
	}, func(_ *home, values []float64) {
		if _, peak := data.Extremes(values); !data.IsNull(peak) {
			homes++
			for _, g := range groups {
				g.add(values, peak)
			}
		}
	})
	if err != nil {
		return err
	}
	if _, shared := data.Sum(whole.sum); shared < j.grid.Len {
		j.note("a group's peak is among the steps that all its homes have: %s of them for the whole", data.Percent(float64(shared)/float64(j.grid.Len)))
	}
	whole.finish()
	factor := j.unit(v, j.grid.Step)
	table, line := j.table("sizes", "homes", "groups", "factor", "lowest", "highest", "peak_per_home"), Line{Name: "coincidence factor"}
	for _, g := range groups {
		if sum, n := data.Sum(g.factors); n > 0 && (g == whole || g.size < homes) {
			low, high := data.Extremes(g.factors)
			peaks, _ := data.Sum(g.peaks)
			table.Add(g.size, n, sum/float64(n), low, high, peaks/float64(n)*factor)
			line.X, line.Y = append(line.X, float64(g.size)), append(line.Y, sum/float64(n))
		}
	}
	if len(line.X) == 0 {
		return fmt.Errorf("%w above 0 of %s for these homes", errNoValues, v.Name)
	}
	last := len(line.X) - 1
	j.fact("factor", line.Y[last], "%s for %s", data.Amount(line.Y[last]), data.Count(int(line.X[last]), "home"))
	j.Figures = append(j.Figures, Figure{XLabel: "homes in the group", YLabel: "factor", Lines: []Line{line}})
	return nil
}
