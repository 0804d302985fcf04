package query

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// Means returns the variable's mean in each of some steps, which are labelled by their start and may have any
// length. A step is null unless values cover about half of it. Only the days around the steps are read.
func (s FineSelection) Means(steps data.Grid) ([]float64, error) {
	means := data.Nulls(steps.Len)
	for _, names := range s.sums {
		sums := make([]float64, steps.Len)
		for _, name := range names {
			own, err := s.meansOf(name, steps)
			if err != nil {
				return nil, err
			}
			for i, mean := range own {
				sums[i] += mean
			}
		}
		for i, sum := range sums {
			if data.IsNull(means[i]) {
				means[i] = sum
			}
		}
	}
	return means, nil
}

// Spacing is the usual time between the variable's values: the median of some days from all over the table.
// It is 0 if none of those has a few.
func (s FineSelection) Spacing() (time.Duration, error) {
	const (
		few      = 10
		mostDays = 7
	)
	name := s.sums[0][0]
	days := slices.DeleteFunc(slices.Clone(s.days), func(day store.FineDay) bool { return day.AllNull(name) })
	var reader store.FineReader
	var values data.FineValues
	var spacings []time.Duration
	for i := 0; i < len(days); i += len(days)/mostDays + 1 {
		values.Truncate(0)
		if err := reader.Read(days[i], name, &values); err != nil {
			return 0, err
		}
		if len(values.Stamps) >= few {
			spacings = append(spacings, data.CommonestSpacing(values.Stamps))
		}
	}
	if len(spacings) == 0 {
		return 0, nil
	}
	slices.Sort(spacings)
	return spacings[len(spacings)/2], nil
}

func (s FineSelection) meansOf(name string, steps data.Grid) ([]float64, error) {
	// The values that are next to the steps may be of another day.
	from := data.DayOf(steps.Start.Add(-2 * data.BaseStep))
	to := data.DayOf(steps.At(steps.Len).Add(data.BaseStep))
	var reader store.FineReader
	days := slices.DeleteFunc(slices.Clone(s.days), func(day store.FineDay) bool {
		return day.Start < from || day.Start > to || day.AllNull(name)
	})
	rows := 0
	for _, day := range days {
		rows += day.Len()
	}
	v := data.Describe(name)
	var all data.FineValues
	all.Grow(rows, v.Role == data.RoleFine)
	for _, day := range days {
		if err := reader.Read(day, name, &all); err != nil {
			return nil, err
		}
	}
	if v.Role == data.RoleReading {
		all = ratesOf(all, v.Meter)
	} else if v.Role != data.RoleFine {
		all = heldSinceLast(all)
	}

	starts := slices.Clone(all.Stamps)
	for i, length := range all.Lengths {
		starts[i] = starts[i].Add(-length)
	}
	edges := data.Grid{Start: steps.Start, Step: steps.Step, Len: steps.Len + 1}
	binning := frame.Binning{Edges: edges.Stamps(), Coverage: 0.5}
	return binning.Bin(&frame.Column{Stamps: starts, Ends: all.Stamps, Values: all.Values}, frame.Mean)[0], nil
}

// sinceLast is the time from the value before, or 0 if that is so long that it is a gap.
func sinceLast(values data.FineValues, i int) time.Duration {
	if i == 0 || values.Stamps[i]-values.Stamps[i-1] > data.Stamp(data.BaseStep) {
		return 0
	}
	return time.Duration(values.Stamps[i] - values.Stamps[i-1])
}

// heldSinceLast lets each of a sensor's values stand for the time since the one before, as the home's table does.
func heldSinceLast(moments data.FineValues) (held data.FineValues) {
	held.Grow(len(moments.Stamps), true)
	for i, at := range moments.Stamps {
		if length := sinceLast(moments, i); length > 0 {
			held.Add(at, moments.Values[i], length)
		}
	}
	return held
}

// ratesOf leaves out the falls of readings, the rise after each, and leaps that no home can make.
func ratesOf(readings data.FineValues, m data.Meter) (rates data.FineValues) {
	const tick = 0.001 // what a smart meter counts in
	// A gas meter passes an hour's use on in one telegram, so a leap is judged as an amount and not as a rate.
	leap := data.Limits{}.PerStep(m, 15*time.Minute)
	hasFallen := false
	rates.Grow(len(readings.Stamps), true)
	for i := 1; i < len(readings.Stamps); i++ {
		rise := data.Round10(readings.Values[i] - readings.Values[i-1])
		if length := sinceLast(readings, i); length > 0 && rise >= 0 && rise <= leap && !hasFallen {
			if rise > 0 && rise <= tick+data.Epsilon {
				length = takeRest(&rates, readings.Stamps[i], length)
			}
			rates.Add(readings.Stamps[i], data.Round10(rise/length.Hours()), length)
		}
		hasFallen = rise < 0
	}
	return rates
}

// takeRest lengthens the time of a single tick by the rates of 0 just before it, and removes those.
// A small load would otherwise show as bursts: one Wh in one second is 3.6 kW.
func takeRest(rates *data.FineValues, end data.Stamp, length time.Duration) time.Duration {
	for last := len(rates.Stamps) - 1; last >= 0; last-- {
		isRest := rates.Values[last] == 0 && rates.Stamps[last] == end.Add(-length)
		if !isRest || length+rates.Lengths[last] > data.BaseStep {
			break
		}
		length += rates.Lengths[last]
		rates.Truncate(last)
	}
	return length
}
