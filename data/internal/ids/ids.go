// Package ids has the rules for the numbers of homes, projects and batches.
//
// The index of etdmap's 2026 line has a row for each batch of a home, with a project and a Meenemen of its own.
// The included batches of a home that share a project are one household here. A home with batches in a further
// project is a further household, with an id that [OfPart] makes.
package ids

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
)

const (
	// Max is above every id, so that ids stay exact when they are stored as floats.
	Max = 1 << 53

	// BatchColumn identifies a batch. In a household's metadata it lists the batches that are read.
	BatchColumn = "HuisBatchIdBSV"
	// NoBatch stands for a row or a file that is about a whole home.
	NoBatch = -1

	// PartOfColumn is metadata of a household that has the batches of a home in a further project: that home's id.
	PartOfColumn = "PartOfHuisIdBSV"
	// partFactor leaves room for a batch's id after that of its home, so that both can be read off the result.
	partFactor = 1_000_000
	// MaxWithParts is above every id that [OfPart] has room for.
	MaxWithParts = Max / partFactor
)

// Parse reads an id, also as a spreadsheet or pandas may write it, such as 12.0.
func Parse(text string) (int64, error) {
	v, err := strconv.ParseFloat(text, 64)
	if err != nil || v != math.Trunc(v) || v < 0 || v >= Max {
		return 0, fmt.Errorf("%q is not an id, which is a whole number from 0 on", text)
	}
	return int64(v), nil
}

// OfPart is the id of a home in a further project. It stays the same when other homes come and go.
func OfPart(home, firstBatch int64) int64 { return home*partFactor + firstBatch }

// HomeOf returns the id of the home that a household is a part of, which is mostly its own.
func HomeOf(h data.Household) int64 {
	if text := h.Metadata[PartOfColumn]; text != "" {
		if home, err := Parse(text); err == nil {
			return home
		}
	}
	return h.ID
}

// RecordPaths returns the files in which etd notes which homes the ids stood for: those in the decisions, and those
// in a review or a stations file. They lie beside the decisions, since they have to outlive the mapped folder.
func RecordPaths(decisionsPath string) (ofDecisions, ofOthers string) {
	ofDecisions = strings.TrimSuffix(decisionsPath, ".txt") + "-homes.txt"
	ofOthers = strings.TrimSuffix(decisionsPath, "decisions.txt") + "etd-numbers.txt"
	return ofDecisions, ofOthers
}
