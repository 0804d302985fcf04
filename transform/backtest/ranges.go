package backtest

import (
	"math"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/plausible"
)

// The figures whose ranges are held against the truth.
const (
	homePeak = iota
	homePeakInDoubt
	gapPeak
	projectDayPeak
	halfGapTotal
	openGapTotal
	openHomeTotal

	numFigures
)

// tally counts the ranges of a figure, and those that the truth is under or over. It sums their widths and truths.
type tally struct {
	cases, under, over int
	width, truth       float64
}

// tallyOf is that of one range. Fills have seven digits, so a truth that near is held.
func tallyOf(r plausible.Range, truth float64) tally {
	if data.IsNull(truth) {
		return tally{}
	}
	t := tally{cases: 1, width: r.Width(), truth: math.Abs(truth)}
	rounding := 1e-6*t.truth + data.Epsilon
	switch {
	case truth < r.Low-rounding:
		t.under = 1
	case truth > r.High+rounding:
		t.over = 1
	}
	return t
}

// addUnlessTrivial passes over a range that has no width and is right, such as that of a night without PV,
// since it would flatter the score.
func (t *tally) addUnlessTrivial(one tally) {
	if one.width > 0 || one.under+one.over > 0 {
		t.add(one)
	}
}

func (t *tally) add(other tally) {
	t.cases += other.cases
	t.under += other.under
	t.over += other.over
	t.width += other.width
	t.truth += other.truth
}

// tallies has each figure's.
type tallies [numFigures]tally

// recordRanges counts tallies in under a key, and under all that pool it.
func (r *Result) recordRanges(k key, more *tallies) {
	for _, of := range slices.Compact([][2]int64{{k.project, k.home}, {k.project, pooled}, {pooled, pooled}}) {
		for _, class := range slices.Compact([]int{k.class, pooled}) {
			at := key{project: of[0], home: of[1], variable: k.variable, class: class}
			if r.ranges[at] == nil {
				r.ranges[at] = &tallies{}
			}
			for figure := range more {
				r.ranges[at][figure].add(more[figure])
			}
		}
	}
}
