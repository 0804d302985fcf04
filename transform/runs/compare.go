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

const started = "started (UTC)"

// Differs reports whether the runs disagree on something that need not differ.
func (l Line) Differs() bool {
	return l.Name != started && (l.Section != "seconds" || l.Name == Total) && slices.ContainsFunc(l.Values, func(v string) bool { return v != l.Values[0] })
}

// Compare lists all that is known of one run or of several. Order puts the metrics that it names first.
func Compare(order []string, records ...*Record) (lines []Line) {
	add := func(section, name string, value func(*Record) string) {
		line := Line{Section: section, Name: name}
		for _, r := range records {
			line.Values = append(line.Values, value(r))
		}
		if cmp.Or(line.Values...) != "" {
			lines = append(lines, line)
		}
	}
	addNumbers := func(section string, of func(*Record) map[string]float64) {
		for _, name := range keys(order, records, of) {
			add(section, name, func(r *Record) string { return number(of(r), name) })
			first, hasFirst := of(records[0])[name]
			if last, hasLast := of(records[len(records)-1])[name]; hasFirst && hasLast && lines[len(lines)-1].Differs() {
				lines[len(lines)-1].Change = map[bool]string{true: "+"}[last > first] + data.Amount(last-first)
			}
		}
	}
	addTexts := func(section string, of func(*Record) map[string]string) {
		for _, name := range keys(nil, records, of) {
			add(section, name, func(r *Record) string { return of(r)[name] })
		}
	}
	add("run", "command", func(r *Record) string { return r.Command })
	add("run", started, func(r *Record) string { return r.Started.UTC().Format(time.DateTime) })
	add("run", "outcome", func(r *Record) string { return string(r.Outcome) })
	add("run", "version", func(r *Record) string { return r.Version })
	add("run", "error", func(r *Record) string { return r.Error })
	addTexts("settings", func(r *Record) map[string]string { return r.Settings })
	addNumbers("metrics", func(r *Record) map[string]float64 { return r.Metrics })
	addTexts("checks", (*Record).checks)
	addTexts("inputs", func(r *Record) map[string]string { return r.Inputs })
	for _, change := range []string{"added", "changed", "gone"} {
		add("inputs", "households "+change, func(r *Record) string { return data.Some(r.householdsSince(records[0])[change]) })
	}
	addNumbers("seconds", func(r *Record) map[string]float64 { return r.Seconds })
	return lines
}

// Metric gives one as text, or nothing if it was not measured.
func (r *Record) Metric(name string) string { return number(r.Metrics, name) }

func number(numbers map[string]float64, name string) string {
	if v, has := numbers[name]; has {
		return data.Amount(v)
	}
	return ""
}

func keys[V any](order []string, records []*Record, of func(*Record) map[string]V) (names []string) {
	for _, r := range records {
		names = slices.AppendSeq(names, maps.Keys(of(r)))
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(cmp.Compare(uint(slices.Index(order, a)), uint(slices.Index(order, b))), cmp.Compare(a, b))
	})
	return slices.Compact(names)
}

func (c Check) String() string {
	return strings.Join(append([]string{map[bool]string{true: "passed", false: "failed"}[c.Passed]}, c.Details...), "; ")
}

func (r *Record) checks() map[string]string {
	texts := map[string]string{}
	for _, c := range r.Checks {
		texts[c.Name] = c.String()
	}
	return texts
}

func (r *Record) householdsSince(earlier *Record) map[string][]int64 {
	changes := map[string][]int64{}
	if r.Households == nil || earlier.Households == nil {
		return changes
	}
	both := maps.Clone(earlier.Households)
	maps.Copy(both, r.Households)
	for _, id := range slices.Sorted(maps.Keys(both)) {
		switch was, is := earlier.Households[id], r.Households[id]; {
		case was == "":
			changes["added"] = append(changes["added"], id)
		case is == "":
			changes["gone"] = append(changes["gone"], id)
		case was != is:
			changes["changed"] = append(changes["changed"], id)
		}
	}
	return changes
}
