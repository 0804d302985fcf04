package faults

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
)

// fewestHomes is the number whose median one broken meter cannot move.
const fewestHomes = 3

// doubt is a meter that rests, which the weather may explain.
type doubt struct {
	Finding
	channel channel
	// holdsAlone says that it is a finding if there are no neighbours to ask.
	holdsAlone bool
}

// project is the homes that are each other's neighbours.
type project struct {
	homes []*Sketch
	// days counts from 1970, and spans all homes.
	days span
	// indexes has, per channel and day, the median of the homes' amounts as a multiple of their own mean.
	indexes map[channel][]float64
}

// Judge returns the findings of a project's homes, except duplicates, with most at stake first.
func Judge(id int64, homes []*Sketch) []Finding {
	if len(homes) == 0 {
		return nil
	}
	p := &project{homes: homes, days: span{from: math.MaxInt, to: math.MinInt}, indexes: map[channel][]float64{}}
	for _, s := range homes {
		_, own := s.mainLevel()
		p.days = span{from: min(p.days.from, s.dayNumber()), to: max(p.days.to, s.dayNumber()+len(own.days))}
	}

	usual := usualPeriodOf(homes)
	findings := slices.Concat(p.clockFindings(), p.scaleFindings())
	for _, s := range homes {
		findings = append(findings, slices.Concat(s.findings, s.absences(usual), p.settleDoubts(s))...)
	}
	for _, s := range homes {
		for i := 0; len(s.Corrections) > 0 && i < len(findings); i++ {
			if findings[i].Homes[0] == s.ID {
				s.blameCorrection(&findings[i])
			}
		}
	}
	findings = p.mergeShared(findings)
	for i := range findings {
		findings[i].Project = id
	}
	slices.SortFunc(findings, MostAtStakeFirst)
	return findings
}

// medianPerDay is over the project's days. It is null where too few homes have a value.
func (p *project) medianPerDay(of func(*Sketch) []float64) []float64 {
	onDay := make([][]float64, p.days.len())
	for _, s := range p.homes {
		for day, v := range of(s) {
			at := s.dayNumber() + day - p.days.from
			if !data.IsNull(v) {
				onDay[at] = append(onDay[at], v)
			}
		}
	}
	medians := data.Nulls(len(onDay))
	for day, values := range onDay {
		if len(values) >= fewestHomes {
			slices.Sort(values)
			medians[day] = data.Quantile(values, 0.5)
		}
	}
	return medians
}

// daysOf returns the values of the project's days from a home's first on.
func (p *project) daysOf(s *Sketch, values []float64, n int) []float64 {
	return values[s.dayNumber()-p.days.from:][:n]
}

// index says how hard the neighbours' meters of a channel run on each of a home's days.
func (p *project) index(s *Sketch, c channel) []float64 {
	if p.indexes[c] == nil {
		p.indexes[c] = p.medianPerDay(func(s *Sketch) (relative []float64) {
			if own := s.levels[c]; own != nil && own.perDay > 0 {
				for _, amount := range own.days {
					relative = append(relative, amount/own.perDay)
				}
			}
			return relative
		})
	}
	return p.daysOf(s, p.indexes[c], len(s.levels[c].days))
}

func (p *project) settleDoubts(s *Sketch) (findings []Finding) {
	// Under this share of their level around it, the neighbours rested too.
	const running = 0.4
	for _, d := range s.doubts {
		index := p.index(s, d.channel)
		days := s.daysIn(d.Period)
		level := data.Mean(days.of(index)) / data.Mean(days.around(index))
		switch {
		case !data.IsFinite(level) && d.holdsAlone:
			findings = append(findings, d.Finding)
		case data.IsFinite(level) && level >= running:
			d.Why += fmt.Sprintf(" The neighbours' ran at %.0f%% of their level in those weeks.", 100*level)
			d.KWh *= level
			d.Share = min(d.Share*level, 1)
			findings = append(findings, d.Finding)
		}
	}
	return findings
}

// mergeShared makes one finding of those that most homes have alike.
func (p *project) mergeShared(findings []Finding) (merged []Finding) {
	groups := map[string][]Finding{}
	var keys []string
	for _, f := range findings {
		key := f.sharedKey()
		if groups[key] == nil {
			keys = append(keys, key)
		}
		groups[key] = append(groups[key], f)
	}
	for _, key := range keys {
		group := groups[key]
		slices.SortFunc(group, func(a, b Finding) int { return cmp.Compare(a.Homes[0], b.Homes[0]) })
		homes := len(slices.CompactFunc(slices.Clone(group), func(a, b Finding) bool { return a.Homes[0] == b.Homes[0] }))
		if homes == len(group) && homes >= fewestHomes && 2*homes > len(p.homes) {
			merged = append(merged, p.asOne(group))
		} else {
			merged = append(merged, group...)
		}
	}
	return merged
}

// sharedKey is the same for findings that have one cause, and that one line can correct.
func (f *Finding) sharedKey() string {
	switch {
	case f.Fix != nil:
		return fmt.Sprint(f.Kind, f.State, f.Fix.For())
	case f.Outdated != nil:
		return fmt.Sprint(f.Kind, "outdated", f.Outdated.For())
	case f.Kind == data.Coarse:
		return fmt.Sprint(f.Kind, f.Meters)
	case len(f.Parts) > 0:
		return fmt.Sprint(f.Kind, f.Parts[0].Period, len(f.Parts))
	}
	return fmt.Sprint(f.Kind, f.State, f.Period.First.Floor(data.Day), f.Period.Last.Floor(data.Day))
}

func (p *project) asOne(group []Finding) Finding {
	one := group[0]
	one.Homes = slices.Clone(one.Homes)
	one.Parts = slices.Clone(one.Parts)
	for _, f := range group[1:] {
		one.Homes = append(one.Homes, f.Homes...)
		one.Period = data.Period{First: min(one.Period.First, f.Period.First), Last: max(one.Period.Last, f.Period.Last)}
		one.Proven = one.Proven && f.Proven
		one.KWh += f.KWh
		one.Share += f.Share
		for i, part := range f.Parts {
			one.Parts[i].KWh += part.KWh
		}
	}
	one.Share /= float64(len(group))
	one.Why = fmt.Sprintf("%d of the %d homes have this. In household %d: %s",
		len(group), len(p.homes), one.Homes[0], one.Why)
	return one
}
