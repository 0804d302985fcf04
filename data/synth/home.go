package synth

import (
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// panelWatts is the peak power of each PV panel.
const panelWatts = 400

// waste is something wrong with a home itself, and not with its meters.
type waste string

const (
	highStandby waste = "high standby load"
	busyBooster waste = "booster runs too often"
	poorCOP     waste = "poor COP"
	summerHeat  waste = "heats in summer"
	shadedRoof  waste = "shaded PV"
)

// wastes are by a home's position, so that the waste analysis has one of each to find in the default dataset.
var wastes = map[int]waste{1: busyBooster, 2: poorCOP, 4: summerHeat, 8: highStandby, 9: shadedRoof}

// home is a synthetic home before its readings are made.
type home struct {
	size        Size
	id, project int
	floorArea   int // m²
	built       int // the year
	kind        string
	panels      int
	waste       waste
	hasCar      bool
	faults      []fault
	// hasLegionellaRun says that its booster runs at a fixed hour each week.
	hasLegionellaRun bool
	// isBroken says that it is of the project with the hidden faults, and original is the home that it copies.
	isBroken bool
	original *home
}

// isBare reports a home of every third project, which is delivered per quarter of an hour, as bare readings.
func (h *home) isBare() bool { return h.project%3 == 0 && !h.isBroken }

// newHome returns the home at a position, which counts from 0.
func newHome(size Size, i int) *home {
	random := size.random(homeStream, i)
	h := &home{size: size, id: i + 1, project: i*size.Projects/size.Households + 1}
	h.floorArea = 75 + random.IntN(65)
	h.built = 1955 + 7*(h.project%5) + random.IntN(4) // a project's homes are about as old
	h.panels = 10 + random.IntN(8)
	h.kind = []string{"EGW", "EGW", "MGW"}[random.IntN(3)] // two in three are single-family homes

	// Faults go round, so that a dataset of any size has each. In a large one, most homes have none.
	for f := i; f < len(faults); f += size.Households {
		h.faults = append(h.faults, faults[f])
	}
	if i >= len(faults) && random.IntN(3) == 0 {
		h.faults = append(h.faults, faults[random.IntN(len(faults))])
	}

	h.hasCar = i%12 == 4 // one in each dozen
	h.waste = wastes[i]
	return h
}

// guaranteeColumn is the index's column with each home's guarantee.
const guaranteeColumn = "Garantie_kWh"

// guarantee is the most that the home should take from the grid in a normal year, less what it gives back, in kWh.
func (h *home) guarantee() int {
	const (
		usePerSquareMetre = 60
		yieldPerPanel     = 400
	)
	return usePerSquareMetre*h.floorArea - yieldPerPanel*h.panels
}

func (h *home) notes() string {
	var notes []string
	for _, f := range h.faults {
		notes = append(notes, f.note)
	}
	if h.waste != "" {
		notes = append(notes, string(h.waste))
	}
	if h.hasLegionellaRun {
		notes = append(notes, "legionella run on Sundays")
	}
	if h.hasCar {
		notes = append(notes, "22 kW car charger")
	}
	return strings.Join(append([]string{"synthetic"}, notes...), "; ")
}

// commonMeters are in every home.
var commonMeters = []data.Meter{
	data.ImportHigh, data.ImportLow, data.ExportHigh, data.ExportLow, data.HeatPump, data.Ventilation, data.Solar,
}

// projectMeters are those that the homes of a project have besides. Projects take them in turn.
var projectMeters = [][]data.Meter{
	{data.Gas},
	{data.Booster, data.HeatDelivered, data.HotWater},
	{data.Boiler, data.Radiator, data.HeatDelivered},
}

func (h *home) meters() []data.Meter {
	if h.isBroken {
		return slices.Concat(commonMeters, []data.Meter{data.Booster, data.HeatDelivered})
	}
	return slices.Concat(commonMeters, projectMeters[h.project%len(projectMeters)])
}
