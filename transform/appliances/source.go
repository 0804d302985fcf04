package appliances

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/audit"
)

// steps are those at which cycles are looked for. Values that are closer than the first tell no more.
var steps = []time.Duration{10 * time.Second, 15 * time.Second, 20 * time.Second, 30 * time.Second, time.Minute}

// source is a power in a home's fine table.
type source struct {
	query.FineSelection
	// step is the shortest that its values can fill, or 0 if they are too coarse for any.
	step time.Duration
}

// read returns its means in kW.
func (s *source) read(starts data.Grid) ([]float64, error) {
	means, err := s.Means(starts)
	if s.Unit == "W" {
		for i := range means {
			means[i] /= wattsPerKilowatt
		}
	}
	return means, err
}

// bestSource returns the finest of some variables, unless another has far more days. It is nil if none is fine enough.
func bestSource(a *audit.Audit, id int64, variables ...string) (best *source, hasAny bool, err error) {
	const farMore = 2
	for _, variable := range variables {
		selection, found, err := a.SelectFine(id, variable)
		if err != nil {
			return nil, false, err
		}
		if !found || len(selection.Days()) == 0 {
			continue
		}
		hasAny = true
		s := &source{FineSelection: selection}
		if err := s.chooseStep(); err != nil {
			return nil, false, err
		}
		switch {
		case s.step == 0:
		case best == nil, len(s.Days()) > farMore*len(best.Days()):
			best = s
		case s.step < best.step && len(best.Days()) <= farMore*len(s.Days()):
			best = s
		}
	}
	return best, hasAny, nil
}

func (s *source) chooseStep() error {
	spacing, err := s.Spacing()
	if err != nil || spacing == 0 {
		return err
	}
	if s.IsOfReadings() {
		// One Wh is 0.36 kW in 10 s, which would pass for a drum, and 0.06 kW in a minute.
		spacing = max(spacing, time.Minute)
	}
	days := s.Days()
	for _, step := range steps {
		if slack := step / 5; spacing > step+slack {
			continue
		}
		kW, err := s.read(data.Grid{Start: days[len(days)/2], Step: step, Len: int(data.Day / step)})
		if err != nil {
			return err
		}
		if !showsTicks(kW) {
			s.step = step
			break
		}
	}
	return nil
}

// showsTicks reports power that often leaps for one step and then is exactly what it was, as a counter's ticks do.
func showsTicks(kW []float64) bool {
	const (
		leastTickKW = 0.1
		mostShare   = 0.02 // 0.1 kWh at 200 W is a tick in 30 minutes
	)
	ticks := 0
	for i := 2; i < len(kW); i++ {
		if math.Abs(kW[i]-kW[i-2]) < data.Epsilon && math.Abs(kW[i-1]-kW[i]) > leastTickKW {
			ticks++
		}
	}
	_, count := data.Sum(kW)
	return float64(ticks) > mostShare*float64(count)
}

// meters is all that tells what a home's household uses.
type meters struct {
	// grid is import or the power sensor. Export is nil unless it is needed and fine enough.
	grid, export *source
	step         time.Duration

	// rows labels the rows of the home's table by their start. The slices here and in devices have one value for each.
	rows data.Grid
	// surplus is when the home needed nothing from the grid, and sunny when its PV may have run.
	surplus, sunny []bool
	spoiled        []bool
	// devices starts with PV, which has no values in a home without its meter.
	devices []*device
}

// openMeters says what a home lacks if its appliances cannot be looked for.
func openMeters(ctx context.Context, a *audit.Audit, id int64) (m *meters, lacks string, err error) {
	grid, hasAny, err := bestSource(a, id, data.Power, data.ImportTotal.String())
	switch {
	case err != nil:
		return nil, "", err
	case !hasAny:
		return nil, NoFineData, nil
	case grid == nil:
		return nil, "the fine data is over a minute apart, or counts in too large ticks", nil
	}
	m = &meters{grid: grid, step: grid.step}
	if err := m.readTable(a, id); err != nil {
		return nil, "", err
	}
	if err := m.findFineDevices(a, id); err != nil {
		return nil, "", err
	}
	return m, "", m.markFaults(ctx, a, id)
}

// findFineDevices lengthens the step to that of the coarsest, since a finer one would leave its edges in the rest.
func (m *meters) findFineDevices(a *audit.Audit, id int64) (err error) {
	for _, d := range m.devices {
		var variables []string
		if d.meter == data.Solar {
			variables = append(variables, data.SolarPower)
		}
		// Ventilation is too small and steady to be worth a longer step.
		if d.kW != nil && d.meter != data.Ventilation {
			variables = append(variables, d.meter.Diff())
		}
		if d.fine, _, err = bestSource(a, id, variables...); err != nil {
			return err
		}
		if d.fine != nil {
			m.step = max(m.step, d.fine.step)
		}
	}
	if pv := m.devices[0]; pv.fine == nil && pv.kW == nil || !slices.Contains(m.surplus, true) {
		return nil // there is no export, or all of it is in hours that are hidden
	}
	m.export, _, err = bestSource(a, id, data.ExportTotal.String())
	if m.export != nil {
		m.step = max(m.step, m.export.step)
	}
	return err
}
