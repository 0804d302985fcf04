package analysis

import (
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/expr"
)

// Layer is the figures of one result, under the name that they have beside others.
type Layer struct {
	Name    string
	Figures []Figure
}

// Overlay draws the figures of several results in one wherever they have the same axes.
// It keeps the main line of each, since the long bands, marks and helping lines of several would hide each other.
func Overlay(layers ...Layer) []Figure {
	var figures []Figure
	for _, layer := range layers {
		taken := map[int]bool{}
		for _, own := range layer.Figures {
			if own.standsAlone {
				continue
			}
			place := 0
			for place < len(figures) && (taken[place] || !figures[place].hasAxesOf(own)) {
				place++
			}
			if place == len(figures) {
				figures = append(figures, Figure{Axis: own.Axis, XLabel: own.XLabel, YLabel: own.YLabel, isOverlay: true})
			}
			taken[place] = true
			figures[place].addLayer(layer.Name, own)
		}
	}
	for i := range figures {
		figures[i].sortCategories()
	}
	return figures
}

// CanOverlay reports whether two results have figures with the same axes.
func CanOverlay(some, others []Figure) bool {
	return slices.ContainsFunc(some, func(f Figure) bool {
		return !f.standsAlone && slices.ContainsFunc(others, f.hasAxesOf)
	})
}

func (f *Figure) hasAxesOf(other Figure) bool {
	return f.Axis == other.Axis && f.XLabel == other.XLabel && f.YLabel == other.YLabel
}

// mainLines has one, unless the figure is an overlay or has bars side by side, which are all of one rank.
func (f *Figure) mainLines() []Line {
	if f.isOverlay {
		return f.Lines
	}
	for _, style := range []Style{Bars, Solid, Points} {
		lines := slices.DeleteFunc(slices.Clone(f.Lines), func(l Line) bool { return l.Style != style })
		if len(lines) > 0 && style == Bars {
			return lines
		}
		if len(lines) > 0 {
			return lines[:1]
		}
	}
	return nil
}

func (f *Figure) addLayer(name string, own Figure) {
	lines := own.mainLines()
	for _, line := range lines {
		// A figure of several things must still say which of them is drawn.
		if len(lines) == 1 && !line.needsName {
			line.Name = ""
		}
		line.Name = strings.TrimSuffix(name+": "+line.Name, ": ")
		if f.Axis == Category {
			line.X = f.placesOf(line.X, own.Categories)
		} else if line.Style == Solid {
			line.Low = nil
			line.High = nil
		}
		f.Lines = append(f.Lines, line)
	}
}

// sortCategories puts those in order that have one, as numbers and months do. Layers may each have had only some.
func (f *Figure) sortCategories() {
	isWords := func(name string) bool { return strings.Trim(name, "0123456789-.") != "" }
	if f.Axis != Category || slices.ContainsFunc(f.Categories, isWords) {
		return
	}
	unsorted := f.Categories
	f.Categories = slices.SortedFunc(slices.Values(unsorted), expr.Compare)
	for i := range f.Lines {
		f.Lines[i].X = f.placesOf(f.Lines[i].X, unsorted)
	}
}

// placesOf moves places among some categories to the figure's own, and adds those that it lacks.
func (f *Figure) placesOf(places []float64, categories []string) []float64 {
	known := map[string]int{}
	for place, name := range f.Categories {
		known[name] = place
	}
	moved := data.Nulls(len(places))
	for i, place := range places {
		name := categories[int(place)]
		if _, has := known[name]; !has {
			known[name] = len(f.Categories)
			f.Categories = append(f.Categories, name)
		}
		moved[i] = float64(known[name])
	}
	return moved
}
