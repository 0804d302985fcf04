package importer

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/check"
)

// Adjustment counts what was dropped, changed or flagged for one reason.
type Adjustment struct {
	// Effect is "dropped", "changed" or "flagged", and Why completes that: "dropped", "without a time".
	Effect string `json:"effect"`
	Why    string `json:"why"`
	// Rows counts the files' rows. It is 0 for what was done on the grid.
	Rows   int `json:"rows"`
	Values int `json:"values"`
	// Amounts has the energy or volume that was lost, by meter. It is below 0 for what interpolation added.
	Amounts map[string]float64 `json:"amounts,omitempty"`
	// First says where it happened first.
	First string `json:"first"`

	reason reason
	lines  map[*input]*lineSet
}

// effect is what an adjustment did. They are reported in this order.
type effect int

const (
	dropped effect = iota
	changed
	flagged
)

var effectNames = [...]string{dropped: "dropped", changed: "changed", flagged: "flagged"}

type reason struct {
	effect effect
	why    string
}

func (e effect) because(why string) reason { return reason{effect: e, why: why} }

var (
	untimed     = dropped.because("without a time")
	damaged     = dropped.because("in a telegram that is cut off or fails its checksum")
	lacksAddend = dropped.because("at a time for which another column of their sum has no value")
	unselected  = dropped.because("of no variable of the import")
	skippedHour = dropped.because("in the hour that the clock skips in spring")
	stray       = dropped.because("stamped months away from the rest")
	repeated    = dropped.because("repeated")
	outvoted    = dropped.because("in conflict with another row")
	incomplete  = dropped.because("in a step that the rows do not cover")
	kept        = dropped.because("in conflict with an earlier import")
	outdated    = dropped.because("estimated, where another row has the measured value")
	unknownHome = dropped.because("about a home that has no data yet, or is another supplier's")

	replaced    = changed.because("in the place of an earlier import's")
	madeZero    = changed.because("from empty to 0, as their status says")
	measured    = changed.because("from the supplier's estimate to what was measured")
	finer       = changed.because("from an equal share of a longer step to what was measured")
	unrounded   = changed.because("from a whole number to the exact reading")
	idleTariff  = changed.because("from empty to 0, as the other tariff ran")
	asleep      = changed.because("from empty to 0, as an inverter logs nothing at night")
	secondPass  = changed.because("in the hour that autumn repeats, and by their rise its second pass")
	bothPasses  = changed.because("in the hour that autumn repeats, and by their size shared between both passes")
	guessedHour = changed.because("in the hour that autumn repeats, and taken as its first pass")
	secondsBack = changed.because("spread over their minute, since the stamps have lost their seconds")
	moved       = changed.because("moved to the nearest stamp")
	regridded   = changed.because("put on the grid")

	estimated = flagged.because("that the supplier estimated, and that a run counts as imputed")
	shared    = flagged.because("shared among the steps of a longer time, which a run counts as imputed")
	silence   = flagged.because("next to a silence that is too long to hold, and stays a gap")
)

const byRule = "removed or replaced by "

func changedByRule(f check.Finding) reason { return changed.because(byRule + f.Manager) }

func failedRule(f check.Finding) reason { return dropped.because("failed " + f.Manager) }

// losesAmounts reports a reason for which the energy is told.
func (r reason) losesAmounts() bool { return r.effect == dropped || strings.HasPrefix(r.why, byRule) }

// lineSet has a bit for each line of a file.
type lineSet []uint64

const wordBits = 64

func (s *lineSet) add(line int32) {
	word := int(line / wordBits)
	if lacking := word + 1 - len(*s); lacking > 0 {
		*s = append(*s, make([]uint64, lacking)...)
	}
	(*s)[word] |= 1 << (line % wordBits)
}

func (s *lineSet) has(line int32) bool {
	word := int(line / wordBits)
	return word < len(*s) && (*s)[word]&(1<<(line%wordBits)) != 0
}

func (s *lineSet) count() (lines int) {
	for _, word := range *s {
		lines += bits.OnesCount64(word)
	}
	return lines
}

// first needs a set that is not empty.
func (s *lineSet) first() int32 {
	word := slices.IndexFunc(*s, func(word uint64) bool { return word != 0 })
	return int32(wordBits*word + bits.TrailingZeros64((*s)[word]))
}

// adjustment returns the one for a reason, which may be new. The caller holds the lock.
func (r *Report) adjustment(why reason) *Adjustment {
	for _, a := range r.Adjustments {
		if a.reason == why {
			return a
		}
	}
	a := &Adjustment{
		Effect:  effectNames[why.effect],
		Why:     why.why,
		Amounts: map[string]float64{},
		reason:  why,
		lines:   map[*input]*lineSet{},
	}
	r.Adjustments = append(r.Adjustments, a)
	return a
}

func (a *Adjustment) addLine(in *input, line int32) {
	if a.lines[in] == nil {
		a.lines[in] = &lineSet{}
	}
	a.lines[in].add(line)
}

// addValues counts some with their amount. Of is nil if they have none.
func (a *Adjustment) addValues(of *target, values int, amount float64) {
	a.Values += values
	if of != nil && of.isAmounts() && a.reason.losesAmounts() {
		a.Amounts[of.name] += amount
	}
}

// adjustRow counts a line of a file.
func (r *Report) adjustRow(why reason, in *input, line int32) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.adjustment(why).addLine(in, line)
}

// adjustValue counts a line of a file, and the value of a feed in it.
func (r *Report) adjustValue(why reason, in *input, line int32, f *feed, amount float64) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.adjustment(why)
	a.addLine(in, line)
	a.addValues(&f.target, 1, amount)
}

// adjustCells counts values on the grid. The homes come in any order, so the least of their examples is kept.
func (r *Report) adjustCells(why reason, of *target, values int, amount float64, example string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	a := r.adjustment(why)
	a.addValues(of, values, amount)
	if a.First == "" || example < a.First {
		a.First = example
	}
}

// addFinding counts what a rule changed and what it only flagged. The rows that it dropped are counted by their lines.
func (r *Report) addFinding(f check.Finding, where string) {
	example := fmt.Sprintf("%s, %s, %s", where, f.Variable, f.First)
	if f.Changed > 0 {
		var of *target
		if v := data.Describe(f.Variable); v.Role == data.RoleDiff {
			of = &target{name: v.Meter.String(), kind: kindEnergy}
		}
		r.adjustCells(changedByRule(f), of, f.Changed, f.Lost, example)
	}
	if left := f.Failed - f.Changed - len(f.Dropped); left > 0 {
		r.adjustCells(flagged.because("by "+f.Manager), nil, left, 0, example)
	}
}

// addLostEnds gives what readings have lost at their ends to the last rule that removed any.
func (r *Report) addLostEnds(c *column, findings []check.Finding, limit float64) {
	lost := c.lostToRules(limit)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, f := range slices.Backward(findings) {
		if lost > 0 && f.Variable == c.name && f.Changed > 0 {
			r.adjustment(changedByRule(f)).Amounts[c.name] += lost
			return
		}
	}
}

// finish counts the rows, and names the first of them.
func (a *Adjustment) finish() {
	for name, amount := range a.Amounts {
		a.Amounts[name] = round6(amount)
	}
	var first *input
	for in, lines := range a.lines {
		a.Rows += lines.count()
		if first == nil || in.name < first.name {
			first = in
		}
	}
	if first != nil {
		a.First = first.where(a.lines[first].first())
	}
}
