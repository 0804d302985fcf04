// Package synth makes a synthetic mapped folder: homes with heat pumps and PV
// under simulated weather, whose meters have every fault that the pipeline handles.
package synth

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"runtime"
	"strconv"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// Supplier is what the index gives as the source of every synthetic household.
const Supplier = "Synthetic (etd demo)"

// maxDays is ten years.
const maxDays = 3660

// Size describes a dataset. The same Size always gives the same values.
type Size struct {
	Households, Projects, Days int
	Seed                       uint64
}

// DefaultSize takes about a second to make and run.
var DefaultSize = Size{Households: 12, Projects: 3, Days: 365, Seed: 1}

// Validate reports a size that cannot be made.
func (s Size) Validate() error {
	switch {
	case s.Households < 1 || s.Households > store.MaxHouseholds:
		return fmt.Errorf("the number of households must be from 1 to %d", store.MaxHouseholds)
	case s.Projects < 1 || s.Projects > s.Households:
		return errors.New("the number of projects must be from 1 to the number of households")
	case s.Days < 1 || s.Days > maxDays:
		return fmt.Errorf("the number of days must be from 1 to %d", maxDays)
	}
	return nil
}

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
	if err := clearEarlier(folders); err != nil {
		return err
	}
	if err := os.MkdirAll(folders.Mapped, 0o777); err != nil {
		return err
	}
	start := data.StampOf(time.Date(2023, time.January, 1, 0, 0, 0, 0, time.UTC))
	sky := makeWeather(size.random(weatherStream, 0), data.Grid{Start: start, Step: data.BaseStep, Len: size.Days * stepsPerDay})
	homes := make([]*home, size.Households)
	for i := range homes {
		homes[i] = newHome(size, i)
	}
	// The index goes first: it is what marks the folder as synthetic.
	if err := writeIndex(folders, homes); err != nil {
		return err
	}
	if err := sky.write(size.random(weatherStream, 1), folders.Weather); err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(runtime.GOMAXPROCS(0))
	for _, h := range homes {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return store.WriteFile(folders.HouseholdPath(int64(h.id)), h.table(sky))
		})
	}
	return group.Wait()
}

func clearEarlier(folders store.Folders) error {
	index, err := folders.ReadIndex("")
	if errors.Is(err, fs.ErrNotExist) {
		for _, folder := range []string{folders.Mapped, folders.Aggregate, folders.Weather} {
			if entries, _ := os.ReadDir(folder); len(entries) > 0 {
				return fmt.Errorf("%s is not empty; give the demo a folder of its own", folder)
			}
		}
		return nil
	}
	if err != nil {
		return err
	}
	for _, h := range index.Households {
		if h.Metadata[data.Supplier] != Supplier {
			return fmt.Errorf("%s holds data that the demo did not make; give the demo a folder of its own", folders.Mapped)
		}
	}
	for _, h := range index.Households {
		if err := os.Remove(folders.HouseholdPath(h.ID)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func writeIndex(folders store.Folders, homes []*home) error {
	ints := func(name string, kind store.Kind, value func(*home) int) store.NamedColumn {
		values := make([]int64, len(homes))
		for i, h := range homes {
			values[i] = int64(value(h))
		}
		return store.NamedColumn{Name: name, Column: store.Ints(kind, values)}
	}
	texts := func(name string, value func(*home) string) store.NamedColumn {
		values := make([]string, len(homes))
		for i, h := range homes {
			values[i] = value(h)
		}
		return store.NamedColumn{Name: name, Column: store.Texts(values)}
	}
	return store.WriteFile(folders.IndexPath(), []store.NamedColumn{
		ints(data.HouseholdID, store.Int, func(h *home) int { return h.id }),
		ints(data.ProjectID, store.Int, func(h *home) int { return h.project }),
		ints(data.Include, store.Bool, func(*home) int { return 1 }),
		texts(data.Notes, (*home).notes),
		ints(data.FloorArea, store.Int, func(h *home) int { return h.floorArea }),
		ints(data.BuildYear, store.Int, func(h *home) int { return h.built }),
		ints(data.SolarPanels, store.Int, func(h *home) int { return h.panels }),
		ints(data.PanelPower, store.Int, func(*home) int { return panelWatts }),
		texts(data.HouseType, func(h *home) string { return h.kind }),
		texts(data.Station, func(*home) string { return "De Bilt" }),
		texts(data.Supplier, func(*home) string { return Supplier }),
		texts(data.SupplierHouseholdID, func(h *home) string { return "SYN-H" + strconv.Itoa(h.id) }),
		texts(data.SupplierProjectID, func(h *home) string { return "SYN-P" + strconv.Itoa(h.project) }),
	})
}
