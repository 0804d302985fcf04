package features

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// resample puts every column on one step, longer or shorter than its own.
type resample struct {
	Freq data.Length `yaml:"freq"`
	Agg  agg         `yaml:"agg,omitempty"`
	// Fill is "null" to give a longer value only to its first step. By default it is repeated, or as a sum shared.
	Fill component.Word `yaml:"fill,omitempty"`
	// MinCoverage is the share of a step that its values must cover.
	MinCoverage float64 `yaml:"min_coverage"`
}

// agg has the stats by a column's name or pattern, and under "default" those of the other columns.
// In a file, that entry may stand alone. Without any, energy and rain are summed and all else is averaged.
// Several stats make a column each, as in price_min.
type agg struct {
	ByColumn map[string]component.List[frame.Stat]
}

const otherColumns = "default"

// UnmarshalYAML implements yaml.Unmarshaler.
func (a *agg) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.MappingNode {
		return node.Decode(&a.ByColumn)
	}
	var stats component.List[frame.Stat]
	err := node.Decode(&stats)
	a.ByColumn = map[string]component.List[frame.Stat]{otherColumns: stats}
	return err
}

// MarshalYAML implements yaml.Marshaler.
func (a agg) MarshalYAML() (any, error) { return a.ByColumn, nil }

// Validate implements the loader's check.
func (t *resample) Validate() error {
	switch {
	case !slices.Contains([]component.Word{"", "ffill", "null"}, t.Fill):
		return errors.New("fill is ffill or null")
	case !(t.MinCoverage >= 0 && t.MinCoverage <= 1):
		return errors.New("min_coverage is a share from 0 to 1")
	}
	return nil
}

// statsOf has the longest name or pattern that fits a column decide.
func (t *resample) statsOf(f *frame.Frame) (map[*frame.Column][]frame.Stat, error) {
	stats := map[*frame.Column][]frame.Stat{}
	for _, c := range f.Columns {
		stats[c] = t.Agg.ByColumn[otherColumns]
		if len(stats[c]) == 0 || !c.IsNumber() {
			stats[c] = []frame.Stat{c.UsualStat()}
		}
	}
	shorterFirst := func(a, b string) int { return cmp.Or(len(a)-len(b), cmp.Compare(a, b)) }
	for _, pattern := range slices.SortedFunc(maps.Keys(t.Agg.ByColumn), shorterFirst) {
		if pattern == otherColumns {
			continue
		}
		columns, err := f.Pick([]string{pattern})
		if err != nil {
			return nil, fmt.Errorf("agg: %w", err)
		}
		if len(t.Agg.ByColumn[pattern]) == 0 {
			return nil, fmt.Errorf("agg: %s has no stat", pattern)
		}
		for _, c := range columns {
			stats[c] = t.Agg.ByColumn[pattern]
		}
	}
	return stats, nil
}

// edgesAround returns those of the steps that cover some time,
// as a part of those of the whole span, which frames share.
func edgesAround(f *frame.Frame, freq data.Length, first, last data.Stamp) ([]data.Stamp, error) {
	edges, err := cache.Get(f.Cache, [2]any{freq, f.Span}, func() ([]data.Stamp, int, error) {
		edges, err := f.Edges(freq)
		return edges, 8 * len(edges), err
	})
	if err != nil {
		return nil, err
	}
	from, _ := slices.BinarySearch(edges, first+1)
	to, _ := slices.BinarySearch(edges, last+1)
	return edges[max(from-1, 0):min(to+1, len(edges))], nil
}

// Transform implements Transformer.
func (t *resample) Transform(f *frame.Frame) error {
	first := f.Rows[0]
	end := f.Rows[len(f.Rows)-1] + 1
	for _, c := range f.Columns {
		if len(c.Stamps) > 0 {
			first = min(first, max(c.Stamps[0], f.Start))
			end = max(end, c.End())
		}
	}
	stats, err := t.statsOf(f)
	if err != nil {
		return err
	}
	edges, err := edgesAround(f, t.Freq, first, end-1)
	if err != nil {
		return err
	}
	if err := frame.CheckSize(len(edges), len(f.Columns)); err != nil {
		return err
	}

	old := f.Columns
	binning := frame.Binning{Edges: edges, Coverage: t.MinCoverage, OnlyStarts: t.Fill == "null"}
	f.Rows = edges[:len(edges)-1]
	f.Columns = nil
	var made []*frame.Column
	for _, c := range old {
		binned := f.Derive(t, c, edges, func() []*frame.Column { return t.bin(c, binning, stats[c]) })
		made = append(made, binned...)
	}
	return f.Add(made...)
}

// bin makes a column for each stat.
func (t *resample) bin(c *frame.Column, binning frame.Binning, stats []frame.Stat) (columns []*frame.Column) {
	fitting := make([]frame.Stat, len(stats))
	for i, stat := range stats {
		fitting[i] = c.Fitting(stat)
	}
	for i, values := range binning.Bin(c, fitting...) {
		made := *c
		made.Stamps = binning.Edges[:len(values)]
		made.Ends = binning.Edges[1:]
		made.Step = t.Freq.Duration()
		made.Values = values
		if own := c.UsualStep(); own > made.Step {
			made.Grain = max(c.Grain, own)
		}
		if len(stats) > 1 {
			made.Name += "_" + string(stats[i])
		}
		// Whole numbers stay so where each step lies within one value of a calendar or a forecast.
		picks := slices.Contains([]frame.Stat{frame.Min, frame.Max, frame.First, frame.Last}, fitting[i])
		if c.Kind == store.Int && !picks && (fitting[i] == frame.Sum || c.Ends == nil || c.Step%made.Step != 0) {
			made.Kind = store.Float
		}
		switch {
		case fitting[i] == frame.Sum:
			made.Nature = frame.Amount
		case fitting[i] == frame.Direction:
			made.Nature = frame.Angle
		case c.Nature == frame.Amount:
			made.Nature = frame.Level
		}
		columns = append(columns, &made)
	}
	return columns
}
