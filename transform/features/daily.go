package features

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"gonum.org/v1/gonum/stat"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// days are the local days that a frame's rows are in.
type days struct {
	*frame.Frame
	edges []data.Stamp
}

// addDaily adds what a transformer makes of each of some columns, by the day.
func addDaily(f *frame.Frame, t Transformer, patterns []string,
	derive func(days, *frame.Column) []*frame.Column) error {
	columns, err := numbers(f, patterns)
	if err != nil {
		return err
	}
	edges, err := edgesAround(f, oneDay, f.Rows[0], f.Rows[len(f.Rows)-1])
	if err != nil {
		return err
	}
	for _, c := range columns {
		made := f.Derive(t, c, f.Rows, func() []*frame.Column { return derive(days{Frame: f, edges: edges}, c) })
		if err := f.Add(made...); err != nil {
			return err
		}
	}
	return nil
}

// stats has a value for each day that a column covers in full.
func (d days) stats(c *frame.Column, stats ...frame.Stat) [][]float64 {
	return frame.Binning{Edges: d.edges, Coverage: 1}.Bin(c, stats...)
}

// column gives each row the value of its day.
func (d days) column(like *frame.Column, name string, byDay []float64) *frame.Column {
	c := d.Like(like, name)
	values := data.Nulls(len(c.Stamps))
	day := 0
	for row, stamp := range c.Stamps {
		for day < len(byDay) && stamp >= d.edges[day+1] {
			day++
		}
		if day < len(byDay) && stamp >= d.edges[0] {
			values[row] = byDay[day]
		}
	}
	c.Values = values
	c.Kind = store.Float
	c.Grain = 0
	if c.Nature == frame.Amount {
		c.Nature = frame.Level
	}
	return c
}

// numbers picks columns to reckon with. If none is named, it passes over those that hold something else.
func numbers(f *frame.Frame, patterns []string) (columns []*frame.Column, err error) {
	picked, err := f.Pick(patterns)
	for _, c := range picked {
		if c.IsNumber() {
			columns = append(columns, c)
		} else if len(patterns) > 0 {
			return nil, fmt.Errorf("%s holds %v, and no numbers", c.Name, c.Kind)
		}
	}
	return columns, err
}

// dailyStats gives each row figures of its whole local day, as in price_day_max. Lag them before training on them.
type dailyStats struct {
	Columns component.List[string] `yaml:"columns,omitempty,flow"`
	// Stats are those of resample, and peak and offpeak: the means within and outside PeakHours.
	Stats     component.List[string] `yaml:"stats,flow"`
	PeakHours []int                  `yaml:"peak_hours,flow"`
}

// Validate implements the loader's check.
func (t *dailyStats) Validate() error {
	for _, name := range t.Stats {
		if err := new(frame.Stat).UnmarshalText([]byte(name)); err != nil && name != "peak" && name != "offpeak" {
			return fmt.Errorf("%w, peak or offpeak", err)
		}
	}
	if h := t.PeakHours; len(h) != 2 || h[0] < 0 || h[0] >= h[1] || h[1] > 24 || h[1]-h[0] == 24 {
		return errors.New("peak_hours has the first hour and the one after the last, as in [8, 20]")
	}
	return nil
}

// Transform implements Transformer.
func (t *dailyStats) Transform(f *frame.Frame) error {
	return addDaily(f, t, t.Columns, func(d days, c *frame.Column) (made []*frame.Column) {
		for _, name := range t.Stats {
			name = strings.ToLower(name)
			column := d.column(c, c.Name+"_day_"+name, t.byDay(d, c, name))
			column.Grain = data.Day
			made = append(made, column)
		}
		return made
	})
}

func (t *dailyStats) byDay(d days, c *frame.Column, name string) []float64 {
	if name != "peak" && name != "offpeak" {
		return d.stats(c, frame.Stat(name))[0]
	}
	// These edges alternate, so every other bin is a day's peak.
	var edges []data.Stamp
	for _, start := range d.edges[:len(d.edges)-1] {
		midnight := start.Wall(d.Zone).Floor(data.Day)
		for _, hour := range t.PeakHours {
			edges = append(edges, midnight.Add(time.Duration(hour)*time.Hour).FromWall(d.Zone))
		}
	}
	means := d.stats(c, frame.Mean)[0]
	peaks := frame.Binning{Edges: edges}.Bin(c, frame.Mean)[0]
	for day, mean := range means {
		peak := peaks[2*day] + 0*mean // It is null on an incomplete day, as the mean is.
		share := float64(edges[2*day+1]-edges[2*day]) / float64(d.edges[day+1]-d.edges[day])
		means[day] = peak
		if name == "offpeak" {
			means[day] = data.Round10((mean - share*peak) / (1 - share))
		}
	}
	return means
}

// rollingStats gives each row a figure of the WindowDays that ended LagDays before its own,
// as in load_roll365max_d-1.
type rollingStats struct {
	Column     component.List[string] `yaml:"column,flow" alias:"columns"`
	WindowDays int                    `yaml:"window_days"`
	Stat       frame.Stat             `yaml:"stat"`
	LagDays    int                    `yaml:"lag_days"`
	// MinDays must be whole. By default that is all of the window.
	MinDays int `yaml:"min_days,omitempty"`
}

// Validate implements the loader's check.
func (t *rollingStats) Validate() error {
	const longest = 366 * data.MaxSpanYears
	windowFits := t.WindowDays >= 1 && t.WindowDays <= longest
	lagFits := t.LagDays >= 0 && t.LagDays <= longest
	switch {
	case len(t.Column) == 0 || !slices.Contains([]frame.Stat{frame.Min, frame.Max, frame.Mean, frame.Sum}, t.Stat):
		return errors.New("it needs a column, and the stat min, max, mean or sum")
	case !windowFits || !lagFits || t.MinDays < 0 || t.MinDays > t.WindowDays:
		return fmt.Errorf("window_days is from 1 to %d, lag_days from 0, and min_days at most the window", longest)
	}
	return nil
}

// Transform implements Transformer.
func (t *rollingStats) Transform(f *frame.Frame) error {
	return addDaily(f, t, t.Column, func(d days, c *frame.Column) []*frame.Column {
		name := fmt.Sprintf("%s_roll%d%s_d-%d", c.Name, t.WindowDays, t.Stat, t.LagDays)
		daily := d.stats(c, t.Stat)[0]
		return []*frame.Column{d.column(c, name, t.roll(d, daily))}
	})
}

func (t *rollingStats) roll(d days, daily []float64) []float64 {
	rolled := data.Nulls(len(daily))
	var values, hours []float64
	for day := t.LagDays; day < len(daily); day++ {
		values = values[:0]
		hours = hours[:0]
		for past := max(day-t.LagDays-t.WindowDays+1, 0); past <= day-t.LagDays; past++ {
			if !data.IsNull(daily[past]) {
				values = append(values, daily[past])
				hours = append(hours, time.Duration(d.edges[past+1]-d.edges[past]).Hours())
			}
		}
		switch {
		case len(values) < cmp.Or(t.MinDays, t.WindowDays):
		case t.Stat == frame.Min:
			rolled[day] = slices.Min(values)
		case t.Stat == frame.Max:
			rolled[day] = slices.Max(values)
		case t.Stat == frame.Sum:
			sum, _ := data.Sum(values)
			rolled[day] = data.Round10(sum)
		case t.Stat == frame.Mean:
			rolled[day] = data.Round10(stat.Mean(values, hours))
		}
	}
	return rolled
}
