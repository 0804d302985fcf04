package importer

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// This file chooses a home's step.

// leaderOf returns the variable that sets a home's step: the one with the most rows, from the import that has it
// finest. A meter of the grid takes its place if that is finer still, since the home's peaks are in it.
func leaderOf(all []*points) *points {
	most := slices.MaxFunc(all, func(a, b *points) int { return len(a.Stamps) - len(b.Stamps) })
	leader := most
	step := most.step()
	for _, p := range all {
		mayLead := p.name == most.name || p.isOfGrid() && p.isFinerThan(step)
		if p == most || !mayLead || len(p.Stamps) < 2 {
			continue
		}
		if own := p.step(); own < step {
			leader = p
			step = own
		}
	}
	return leader
}

// isFinerThan goes by the rows' spacing. Rows that are far apart may have the shortest step only because
// no longer one divides that.
func (p *points) isFinerThan(step time.Duration) bool {
	return slices.ContainsFunc(p.parts, func(own part) bool { return own.spacing > 0 && own.spacing < step })
}

// step returns the import's, or else the longest of the ETD's steps that divides each spacing of a variable.
func (p *points) step() time.Duration {
	if p.from.Step != 0 {
		return time.Duration(p.from.Step)
	}
	// A part that has lost all its points does not count.
	spacings := make([]time.Duration, len(p.parts))
	for _, o := range p.Origins {
		spacings[o.Part] = p.parts[o.Part].spacing
	}
	if slices.Max(spacings) == 0 { // each file has one row
		spacings[0] = spacingOf(p.Stamps, isOrdered(p.Stamps))
	}
	if slices.Max(spacings) == 0 {
		return data.BaseStep
	}
	for _, step := range slices.Backward(data.Steps()) {
		if !slices.ContainsFunc(spacings, func(spacing time.Duration) bool { return spacing%step != 0 }) {
			return step
		}
	}
	return data.BaseStep
}

// finerStep returns the step of a delivery whose detail the stored step would lose. A sensor or a
// sub-meter does not change the step of a home's main meter, which would be left with mostly gaps.
func (t *homeTable) finerStep(all []*points) (step time.Duration, isFiner bool) {
	if t.grid.Len <= 1 {
		return 0, false
	}
	hasMainMeter := slices.ContainsFunc(data.Meters(), func(m data.Meter) bool {
		return isGridMeter(m) && t.hasValues(m)
	})
	deciding := slices.DeleteFunc(slices.Clone(all), func(p *points) bool {
		return p.kind == kindSensor || hasMainMeter && !p.isOfGrid() || len(p.Stamps) < 2
	})
	if len(deciding) == 0 {
		return 0, false
	}
	own := t.stored.Grid.Step
	leader := leaderOf(deciding)
	step = leader.step()
	return step, step < own && own%step == 0 && leader.isFinerThan(own)
}
