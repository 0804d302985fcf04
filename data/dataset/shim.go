// Package dataset says who is in a dataset.
package dataset

import (
	"errors"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// SHIM: the code moves here from package store once its users have switched.

type (
	Index    = store.Index
	Decision = store.Decision
)

const MaxHouseholds = store.MaxHouseholds

func ReadIndex(f store.Folders, review string) (*Index, error) { return f.ReadIndex(review) }

func Decide(f store.Folders, d Decision) (Decision, error) { return f.Decide(d) }

func RecordDecisions(f store.Folders) error { return f.RecordDecisions() }

func Record(f store.Folders, review string) error {
	return errors.Join(f.RecordDecisions(), f.RecordNumbers(review))
}

func Clock(f store.Folders) (*data.Clock, error) { return f.Clock() }

func CheckClock(f store.Folders, given data.Clock) error { return f.CheckClock(given) }

func SetClock(s *store.Staging, clock data.Clock) error { return s.SetClock(clock) }

func ParseID(text string) (int64, error) { return store.ParseID(text) }

var parseStatus = store.ParseStatus

func ReadStations(f store.Folders) ([]string, map[int64]map[string]string, error) {
	columns, projects, err := store.ReadStations(f.Stations)
	if err != nil {
		return nil, nil, err
	}
	return columns, projects, f.CheckStations(slices.Sorted(maps.Keys(projects)))
}
