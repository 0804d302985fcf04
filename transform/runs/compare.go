package runs

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
)

// Line is one fact of some runs, side by side.
type Line struct {
	Section, Name string
	// Values has a text for each run, which is empty if the run lacks the fact.
	Values []string
	// Change is the last run's number less the first's, if both have one and they differ.
	Change string
}

const (
	started        = "started (UTC)"
	secondsSection = "seconds"
)

// Differs reports whether the runs disagree on something that need not differ.
func (l Line) Differs() bool {
	alwaysDiffers := l.Name == started || l.Section == secondsSection && l.Name != Total
	isOther := func(value string) bool { return value != l.Values[0] }
	return !alwaysDiffers && slices.ContainsFunc(l.Values, isOther)
}

// Compare lists all that is known of one run or of several. Order puts the metrics that it names first.
func Compare(order []string, records ...*Record) []Line {
	c := comparison{order: order, records: records}
	c.add("run", "command", func(r *Record) string { return r.Command })
	c.add("run", started, func(r *Record) string { return r.Started.UTC().Format(time.DateTime) })
	c.add("run", "outcome", func(r *Record) string { return string(r.Outcome) })
	c.add("run", "version", func(r *Record) string { return r.Version })
	c.add("run", "error", func(r *Record) string { return r.Error })
	c.addTexts("settings", func(r *Record) map[string]string { return r.Settings })
	c.addNumbers("metrics", func(r *Record) map[string]float64 { return r.Metrics })
	c.addTexts("checks", (*Record).verdicts)
	c.addTexts("inputs", func(r *Record) map[string]string { return r.Inputs })
	for _, change := range []string{"added", "changed", "gone"} {
		c.add("inputs", "households "+change, func(r *Record) string {
			return data.Some(r.homesSince(records[0])[change])
		})
	}
	c.addNumbers(secondsSection, func(r *Record) map[string]float64 { return r.Seconds })
	return c.lines
}

type comparison struct {
	order   []string
	records []*Record
	lines   []Line
}

// add leaves out a fact that no run has.
func (c *comparison) add(section, name string, value func(*Record) string) {
	line := Line{Section: section, Name: name}
	for _, r := range c.records {
		line.Values = append(line.Values, value(r))
	}
	if cmp.Or(line.Values...) != "" {
		c.lines = append(c.lines, line)
	}
}

func (c *comparison) addTexts(section string, of func(*Record) map[string]string) {
	for _, name := range namesIn(c.records, of) {
		c.add(section, name, func(r *Record) string { return of(r)[name] })
	}
}

func (c *comparison) addNumbers(section string, of func(*Record) map[string]float64) {
	names := namesIn(c.records, of)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(c.rank(a), c.rank(b)) })
	for _, name := range names {
		c.add(section, name, func(r *Record) string { return numberText(of(r), name) })
		line := &c.lines[len(c.lines)-1]
		first, hasFirst := of(c.records[0])[name]
		last, hasLast := of(c.records[len(c.records)-1])[name]
		if !hasFirst || !hasLast || !line.Differs() {
			continue
		}
		line.Change = data.Amount(last - first)
		if last > first {
			line.Change = "+" + line.Change
		}
	}
}

// rank is a name's place in the order. Those that it lacks share the last.
func (c *comparison) rank(name string) int {
	if at := slices.Index(c.order, name); at >= 0 {
		return at
	}
	return len(c.order)
}

// namesIn lists the keys that any record has, sorted.
func namesIn[V any](records []*Record, of func(*Record) map[string]V) (names []string) {
	for _, r := range records {
		names = slices.AppendSeq(names, maps.Keys(of(r)))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func numberText(numbers map[string]float64, name string) string {
	if v, has := numbers[name]; has {
		return data.Amount(v)
	}
	return ""
}

// verdicts spells out each check, by its name.
func (r *Record) verdicts() map[string]string {
	verdicts := map[string]string{}
	for _, check := range r.Checks {
		verdict := "failed"
		if check.Passed {
			verdict = "passed"
		}
		verdicts[check.Name] = strings.Join(slices.Concat([]string{verdict}, check.Details), "; ")
	}
	return verdicts
}

// homesSince lists the homes that were added, changed or are gone.
// Records of different formats have different kinds of fingerprints, which do not tell of a change.
func (r *Record) homesSince(earlier *Record) map[string][]int64 {
	changes := map[string][]int64{}
	if r.Households == nil || earlier.Households == nil {
		return changes
	}
	both := maps.Clone(earlier.Households)
	maps.Copy(both, r.Households)
	for _, id := range slices.Sorted(maps.Keys(both)) {
		was := earlier.Households[id]
		is := r.Households[id]
		switch {
		case was == "":
			changes["added"] = append(changes["added"], id)
		case is == "":
			changes["gone"] = append(changes["gone"], id)
		case was != is && r.Format == earlier.Format:
			changes["changed"] = append(changes["changed"], id)
		}
	}
	return changes
}
