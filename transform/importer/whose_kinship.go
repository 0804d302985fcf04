package importer

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// This file tells from the values whether the rows of several files, and those of earlier deliveries, are one home's.

// stretch is a meter's readings or amounts in one file, or in the stored table.
type stretch struct {
	where    string
	batch    string
	isStored bool
	stamps   []data.Stamp
	values   []float64
}

func (s *stretch) add(stamp data.Stamp, v float64) {
	if !data.IsNull(v) {
		s.stamps = append(s.stamps, stamp)
		s.values = append(s.values, v)
	}
}

// stretches takes the points apart by their file, and within one by the spelling of the id.
func (p *points) stretches() (all []*stretch) {
	type source struct {
		track    *track
		spelling int
	}
	bySource := map[source]*stretch{}
	var last source
	var current *stretch
	for i, o := range p.Origins {
		key := source{track: p.partOf(i).track}
		for n, s := range p.home.spellings {
			if s.from == key.track.from && s.line <= o.Line {
				key.spelling = n
			}
		}
		if key != last {
			last = key
			current = bySource[key]
		}
		if current == nil {
			current = &stretch{where: key.track.from.name, batch: key.track.from.batch}
			bySource[key] = current
			all = append(all, current)
		}
		if p.isAmounts() {
			current.add(p.Stamps[i], p.amountOf(i))
		} else {
			current.add(p.Stamps[i], p.values()[i])
		}
	}
	return all
}

func (t *homeTable) storedStretch(p *points) (*stretch, error) {
	name := p.name
	if p.isAmounts() {
		name = p.meter.Diff()
	}
	values, err := t.delivered(name)
	s := &stretch{where: "what was imported before", isStored: true}
	for row, v := range values {
		s.add(t.grid.At(row), v)
	}
	return s, err
}

// edgeRows are looked at where two stretches meet, so that one wrong reading does not count.
const edgeRows = 5

// levelAt returns the median of the readings from one row up to another.
func (s *stretch) levelAt(from, to int) float64 {
	return data.Median(s.values[max(from, 0):min(to, len(s.values))])
}

// perHour is the stretch's mean use.
func (s *stretch) perHour() float64 {
	n := len(s.values)
	hours := time.Duration(s.stamps[n-1] - s.stamps[0]).Hours()
	return (s.levelAt(n-edgeRows, n) - s.levelAt(0, edgeRows)) / max(hours, 1)
}

// kinship is what a meter's stretches show of being one home's.
type kinship struct {
	// compared says that there were readings to compare. Misfit describes two that cannot be of one meter.
	compared bool
	misfit   string
	// isNewMeter says that the later of those starts as a meter does that has just been put in,
	// or counts in another unit.
	isNewMeter bool
	// goesOn says that the delivery plainly continues the stored table.
	goesOn bool
	links  []link
}

// link notes that one stretch plainly goes on from another.
func (k *kinship) link(a, b *stretch) {
	k.goesOn = k.goesOn || a.isStored || b.isStored
	k.links = append(k.links, link{one: a.batch, other: b.batch})
}

// join compares the start of some readings with those of a stretch that started no later. The limit is per hour.
func (k *kinship) join(a, b *stretch, p *points, limit float64) {
	const (
		// A home may use this many times more between its exports than in them, or this share of the limit.
		busier      = 3
		modestShare = 0.03
		// On top of that, it may run at the limit for some hours.
		hoursAtLimit = 4
		// Readings that fit after a longer break than this may do so by chance.
		soon = 7 * data.Day
	)
	at, _ := slices.BinarySearch(a.stamps, b.stamps[0]+1)
	before := a.levelAt(at-edgeRows, at)
	after := b.levelAt(0, edgeRows)
	if before == 0 && after == 0 {
		return
	}
	k.compared = true
	hours := time.Duration(b.stamps[min(edgeRows, len(b.stamps))-1] - a.stamps[max(at-edgeRows, 0)]).Hours()
	most := hours*max(busier*a.perHour(), busier*b.perHour(), modestShare*limit) + limit*min(hours, hoursAtLimit)
	rise := after - before
	leastRise := -limit * data.BaseStep.Hours()
	if a.values[at-1] == b.values[0] || rise >= leastRise && rise <= most {
		if time.Duration(b.stamps[0]-a.stamps[at-1]) <= soon {
			k.link(a, b)
		}
		return
	}
	k.isNewMeter = after <= most || changesUnit([]float64{before, after})
	k.misfit = fmt.Sprintf("%s is %s at %v in %s, and %s at %v in %s", p.name,
		data.Exact(a.values[at-1]), a.stamps[at-1], a.where, data.Exact(b.values[0]), b.stamps[0], b.where)
}

// overlaps reports amounts that are the same wherever both have one, and that are enough to be no chance.
func overlaps(a, b *stretch) bool {
	const enough = 3
	same := 0
	other := 0
	for i, stamp := range b.stamps {
		at, found := slices.BinarySearch(a.stamps, stamp)
		if !found || b.values[i] == 0 {
			continue
		}
		if differ(a.values[at], b.values[i]) {
			other++
		} else {
			same++
		}
	}
	return same > other && (same >= enough || same == len(b.stamps))
}

// kinshipOfAmounts takes stretches in order of time. Amounts show nothing but where they overlap.
func kinshipOfAmounts(all []*stretch) (k kinship) {
	for i, a := range all {
		for _, b := range all[i+1:] {
			if b.stamps[0] > a.stamps[len(a.stamps)-1] {
				break
			}
			if overlaps(a, b) {
				k.link(a, b)
			}
		}
	}
	return k
}

func (j *job) kinshipOf(t *homeTable, p *points) (k kinship, err error) {
	stored, err := t.storedStretch(p)
	if err != nil {
		return k, err
	}
	all := append([]*stretch{stored}, p.stretches()...)
	all = slices.DeleteFunc(all, func(s *stretch) bool { return s.stamps == nil })
	slices.SortStableFunc(all, func(a, b *stretch) int { return cmp.Compare(a.stamps[0], b.stamps[0]) })
	if p.isAmounts() {
		return kinshipOfAmounts(all), nil
	}
	latest := all[0]
	for _, s := range all[1:] {
		k.join(latest, s, p, j.Limits.PerStep(p.meter, time.Hour))
		if k.misfit != "" {
			break
		}
		if s.stamps[len(s.stamps)-1] > latest.stamps[len(latest.stamps)-1] {
			latest = s
		}
	}
	return k, nil
}

// kinshipOfHome goes by all meters, since one of them may have a fault. A built-in import's files
// may have the same name or id for any home, so there one register of the grid's meter is enough.
func (j *job) kinshipOfHome(t *homeTable, all []*points, namesNoOne bool) (home kinship, err error) {
	fits := false
	for _, p := range all {
		if p.kind == kindSensor {
			continue
		}
		k, err := j.kinshipOf(t, p)
		if err != nil {
			return home, err
		}
		if k.misfit != "" && namesNoOne && (p.isOfGrid() || p.meter == data.Gas) {
			return k, nil
		}
		fits = fits || k.compared && (k.misfit == "" || k.isNewMeter)
		home.misfit = cmp.Or(home.misfit, k.misfit)
		home.goesOn = home.goesOn || k.goesOn
		home.links = append(home.links, k.links...)
	}
	if fits {
		home.misfit = ""
	}
	return home, nil
}
