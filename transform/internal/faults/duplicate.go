package faults

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Print has a hash of each of a home's days. It is of the hours' amounts, so
// that neither the readings' offset nor the step matters.
type Print struct {
	Project, Home int64
	// FirstDay counts from 1970. Days is 0 for a day with a gap, or too dull to tell homes apart.
	FirstDay int
	Days     []uint32
	// Grid is the home's, and PerDay its mean use in kWh.
	Grid   data.Grid
	PerDay float64
}

func (s *Sketcher) takePrint() {
	c, own := s.mainLevel()
	s.Print = Print{Home: s.ID, FirstDay: s.dayNumber(), Grid: s.Grid, PerDay: own.perDay * c.kWhPerUnit()}
	for hours := range slices.Chunk(s.channel(c).measured, hoursPerDay) {
		s.Print.Days = append(s.Print.Days, hashDay(hours, c.kWhPerUnit()))
	}
}

// hashDay is FNV-1a over the hours' classes.
func hashDay(hours []float64, kWhPerUnit float64) uint32 {
	const (
		// classKWh is wide beside a reading's last digit, and is no multiple of it.
		classKWh = 0.02513
		// fewestChanges of class from one hour to the next. An empty house has fewer.
		fewestChanges = 10
		basis         = 2166136261
		prime         = 16777619
	)
	hash := uint32(basis)
	changes := 0
	previous := uint32(0)
	for _, amount := range hours {
		if data.IsNull(amount) {
			return 0
		}
		class := uint32(min(amount*kWhPerUnit/classKWh, 1<<31))
		hash = (hash ^ class) * prime
		if class != previous {
			changes++
		}
		previous = class
	}
	if changes < fewestChanges {
		return 0
	}
	return hash
}

// likeness is the days that a home shares with an earlier one.
type likeness struct {
	days  span
	count int
}

// Duplicates finds the homes that repeat one with a lower id. Its time grows with the number of homes times their days.
func Duplicates(prints []Print) (findings []Finding) {
	prints = slices.SortedFunc(slices.Values(prints), func(a, b Print) int { return int(a.Home - b.Home) })
	likenesses := findLikenesses(prints)
	for _, copied := range slices.Sorted(maps.Keys(likenesses)) {
		original := -1
		for _, other := range slices.Sorted(maps.Keys(likenesses[copied])) {
			if likenesses[copied][other].count > likenesses[copied][original].count {
				original = other
			}
		}
		if f, found := duplicateOf(prints[copied], prints[original], likenesses[copied][original]); found {
			findings = append(findings, f)
		}
	}
	return findings
}

// findLikenesses goes day by day, and pairs each home with the first that has its hash. Homes go by their place.
func findLikenesses(prints []Print) map[int]map[int]likeness {
	starting := map[int][]int{}
	for i, p := range prints {
		starting[p.FirstDay] = append(starting[p.FirstDay], i)
	}
	likenesses := map[int]map[int]likeness{}
	firstWith := map[uint32]int{}
	var running []int
	for starts := slices.Sorted(maps.Keys(starting)); len(starts) > 0; {
		for day := starts[0]; len(running) > 0 || len(starts) > 0 && day == starts[0]; day++ {
			if len(starts) > 0 && day == starts[0] {
				running = append(running, starting[day]...)
				slices.Sort(running)
				starts = starts[1:]
			}
			running = slices.DeleteFunc(running, func(i int) bool { return day >= prints[i].FirstDay+len(prints[i].Days) })
			clear(firstWith)
			for _, i := range running {
				hash := prints[i].Days[day-prints[i].FirstDay]
				if first, seen := firstWith[hash]; seen {
					noteLikeness(likenesses, i, first, day)
				} else if hash != 0 {
					firstWith[hash] = i
				}
			}
		}
	}
	return likenesses
}

func noteLikeness(likenesses map[int]map[int]likeness, home, first, day int) {
	if likenesses[home] == nil {
		likenesses[home] = map[int]likeness{}
	}
	alike := likenesses[home][first]
	if alike.count == 0 {
		alike.days.from = day
	}
	alike.days.to = day + 1
	alike.count++
	likenesses[home][first] = alike
}

// hashed counts the days with a hash among some.
func (p Print) hashed(days span) (count int) {
	for day, hash := range p.Days {
		if hash != 0 && p.FirstDay+day >= days.from && p.FirstDay+day < days.to {
			count++
		}
	}
	return count
}

func duplicateOf(copied, original Print, alike likeness) (f Finding, found bool) {
	const (
		fewestDays = 2
		// Gaps and rounding make some days of a true copy differ.
		leastShare = 0.25
		// wholeShare of a home's days makes it a copy altogether.
		wholeShare = 0.75
	)
	between := copied.hashed(alike.days)
	if alike.count < fewestDays || float64(alike.count) < leastShare*float64(min(between, original.hashed(alike.days))) {
		return f, false
	}
	all := span{from: copied.FirstDay, to: copied.FirstDay + len(copied.Days)}
	fix := data.Correction{Household: copied.Home, Verb: data.Exclude}
	if float64(between) >= wholeShare*float64(copied.hashed(all)) {
		alike.days = all
	}
	midnight := func(day int) data.Stamp { return data.Stamp(time.Duration(day) * data.Day) }
	period := data.Period{
		First: max(midnight(alike.days.from).Add(copied.Grid.Step), copied.Grid.Start),
		Last:  min(midnight(alike.days.to), copied.Grid.Last()),
	}
	if alike.days != all {
		fix = data.Correction{Household: copied.Home, Verb: data.Blank, Period: period}
	}
	return Finding{
		Project: copied.Project,
		Homes:   []int64{copied.Home},
		Kind:    data.Duplicate,
		Period:  period,
		KWh:     copied.PerDay * float64(alike.days.len()),
		Share:   float64(alike.days.len()) / float64(all.len()),
		State:   Open,
		Fix:     &fix,
		Twin:    original.Home,
		Why: fmt.Sprintf("On %s, every hour has the same amount as in household %d. One of the two is a copy.",
			data.Count(alike.count, "day"), original.Home),
	}, true
}
