// Package synth makes a synthetic mapped folder: homes with heat pumps and PV
// under simulated weather, whose meters have every fault that the pipeline handles.
//
// All homes share one sky (weather.go). Each gets a size, devices and perhaps something wasteful (home.go), and is
// simulated per five minutes (simulate.go). Its true readings are then damaged (faults.go), and written as a
// supplier would deliver them (table.go).
//
// The numbers here are made up to look like a renovated Dutch home, and are fitted to no data. The tests and the
// manual show what they give, so a change to one, or to the order in which random numbers are drawn, changes those.
package synth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/internal/disk"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// supplier is what the index gives as the source of every synthetic home.
const supplier = "Synthetic (etd demo)"

// maxDays is ten years.
const maxDays = 3660

// Size describes a dataset. The same Size always gives the same values.
type Size struct {
	Households, Projects, Days int
	Seed                       uint64
	// WithBroken adds a project in which each home has a fault that looks like data.
	WithBroken bool
}

// DefaultSize takes a few seconds to make and run.
var DefaultSize = Size{Households: 12, Projects: 3, Days: 365, Seed: 1, WithBroken: true}

// Validate reports a size that cannot be made.
func (s Size) Validate() error {
	switch {
	case s.Households < 1 || s.Households > dataset.MaxHouseholds:
		return fmt.Errorf("the number of homes must be from 1 to %d", dataset.MaxHouseholds)
	case s.Projects < 1 || s.Projects > s.Households:
		return errors.New("the number of projects must be from 1 to the number of homes")
	case s.Days < 1 || s.Days > maxDays:
		return fmt.Errorf("the number of days must be from 1 to %d", maxDays)
	}
	return nil
}

// Homes is how many there are in all.
func (s Size) Homes() int {
	if s.WithBroken {
		return s.Households + len(hiddenFaults)
	}
	return s.Households
}

// random returns the numbers of one stream for one home or project, which depend on nothing else.
func (s Size) random(stream, id int) *rand.Rand {
	return rand.New(rand.NewPCG(s.Seed, uint64(stream)<<32|uint64(id)))
}

// The independent streams of random numbers.
const (
	weatherStream = iota
	projectStream
	homeStream
	meterStream
)

// Write makes the mapped folder. It replaces an earlier synthetic dataset, and refuses any other.
func Write(ctx context.Context, folders store.Folders, size Size) error {
	if err := size.Validate(); err != nil {
		return err
	}
	homes := make([]*home, size.Households)
	for i := range homes {
		homes[i] = newHome(size, i)
	}
	if size.WithBroken {
		homes = append(homes, brokenHomes(size)...)
	}
	sky, err := prepare(folders, size, homes)
	if err != nil {
		return err
	}
	return parallel.Each(ctx, len(homes), func(i int) error {
		return store.WriteFile(folders.HouseholdPath(int64(homes[i].id)), homes[i].table(sky))
	})
}

// prepare writes all but the homes' tables, and returns their sky.
func prepare(folders store.Folders, size Size, homes []*home) (*weather, error) {
	if err := clearEarlier(folders); err != nil {
		return nil, err
	}
	if err := disk.MakeFolder(folders.Mapped); err != nil {
		return nil, err
	}
	// The index goes first: it is what marks the folder as synthetic.
	if err := writeIndex(folders, homes); err != nil {
		return nil, err
	}
	start := data.StampOf(time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC))
	grid := data.Grid{Start: start, Step: data.BaseStep, Len: size.Days * stepsPerDay}
	sky := makeWeather(size.random(weatherStream, 0), grid)
	if err := sky.write(size.random(weatherStream, 1), folders.Weather); err != nil {
		return nil, err
	}
	return sky, sky.writePrices(size.random(weatherStream, 2), PricesPath(folders))
}

// clearEarlier removes the tables of an earlier synthetic dataset. It fails if the folders hold anything else.
func clearEarlier(folders store.Folders) error {
	const advice = "give the demo a folder of its own"
	index, err := dataset.ReadIndex(folders, "")
	if errors.Is(err, fs.ErrNotExist) {
		for _, folder := range []string{folders.Mapped, folders.Aggregate, folders.Weather} {
			if entries, _ := os.ReadDir(folder); len(entries) > 0 {
				return fmt.Errorf("%s is not empty; %s", folder, advice)
			}
		}
		return nil
	}
	if err != nil {
		return err
	}
	for _, h := range index.Households {
		if h.Metadata[data.Supplier] != supplier {
			return fmt.Errorf("%s holds data that the demo did not make; %s", folders.Mapped, advice)
		}
	}
	for _, h := range index.Households {
		for _, path := range []string{folders.HouseholdPath(h.ID), folders.FinePath(h.ID)} {
			if err := disk.Remove(path); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	return nil
}
