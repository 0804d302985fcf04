package importer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

// This file adds up the columns of a variable that is their sum, such as the phases of one connection.

// phaseMark is what tells the phases apart in the name of a column or a file.
var phaseMark = regexp.MustCompile(`(?i)(?:phase|fase)[-_ ]?(?:L?[123]|[ABC])\b|\([ABC]\)|(?:\b|_)L[123](?:\b|_)`)

func withoutPhase(name string) string {
	return strings.Trim(phaseMark.ReplaceAllString(name, ""), "-_ ")
}

// addends returns the columns that a variable is the sum of. Names that differ only in their phase
// are no other spellings of one column.
func (v *variable) addends() []string {
	if v.Sum != nil {
		return v.Sum
	}
	phases := map[string]bool{}
	rests := map[string]bool{}
	for _, name := range v.Column {
		phases[strings.ToLower(phaseMark.FindString(name))] = true
		rests[ingest.Plain(withoutPhase(name))] = true
	}
	if len(v.Column) < 2 || len(phases) < len(v.Column) || phases[""] || len(rests) > 1 {
		return nil
	}
	return v.Column
}

// addUp makes one series of those of a variable's addends.
func (j *job) addUp(addends []*points) (*points, error) {
	total := addends[0]
	if given := len(total.addends()); len(addends) < given {
		j.report.note(total.home, fmt.Sprintf("%s has only %d of the %d columns that it is the sum of",
			total.name, len(addends), given))
	}
	if len(addends) == 1 {
		return total, nil
	}
	for _, p := range addends {
		if err := j.dropRepeats(p); err != nil {
			return nil, err
		}
		if p.kind != total.kind || p.held && !slices.Equal(p.Stamps, total.Stamps) {
			return nil, fmt.Errorf("%s: the columns of %s have rows at different times, so they cannot be added",
				p.parts[0].name, total.name)
		}
	}
	total = concat(addends)
	return total, j.addAtEachStamp(total, len(addends))
}

// addAtEachStamp leaves a gap where an addend is missing. Amounts that are never all there at once
// would leave nothing, so those count as a single addend does: for what they are.
func (j *job) addAtEachStamp(p *points, addends int) error {
	isEverWhole := false
	for i := addends - 1; i < len(p.Stamps) && !isEverWhole; i++ {
		isEverWhole = p.Stamps[i] == p.Stamps[i+1-addends]
	}
	switch {
	case isEverWhole:
	case p.kind == kindEnergy:
		j.report.note(p.home, "the columns of "+p.name+" have no moment in common, so each step has only a part of it")
	default:
		return fmt.Errorf("%s: the columns of %s have no moment in common, so they cannot be added", p.parts[0].name, p.name)
	}

	values := p.values()
	isSum := make([]bool, len(values))
	for from := 0; from < len(values); {
		to := from + 1
		for to < len(values) && p.Stamps[to] == p.Stamps[from] {
			to++
		}
		isSum[from] = to-from == addends || !isEverWhole
		for i := from; i < to; i++ {
			if !isSum[from] {
				j.adjustPoint(lacksAddend, p, i)
			} else if i > from {
				values[from] = data.Round10(values[from] + values[i])
			}
		}
		from = to
	}
	p.Keep(func(i int) bool { return isSum[i] })
	return nil
}
