package audit

import (
	"context"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/cache"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/internal/correct"
	"github.com/etd-explorer/etd/transform/internal/derive"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/group"
)

// Evidence shows a finding: the meter as it was delivered, beside what contradicts it.
type Evidence struct {
	// Lines starts with the home's own meter. Their values are per hour, and labelled by the start of their step.
	Lines []EvidenceLine
	Unit  string
	// ByTimeOfDay says that it shows best in the mean working day of the finding's period.
	ByTimeOfDay bool
}

// EvidenceLine is a named series.
type EvidenceLine struct {
	Name string
	frame.Series
}

// shownNeighbours is enough for a mean that one home does not decide.
const shownNeighbours = 6

// shownMeters are those of a finding that one line can show: of its first channel, or else import.
func shownMeters(f *transform.Finding) (meters []data.Meter, name string) {
	switch {
	case f.Kind == data.SwappedTariffs:
		return f.Meters[:1], f.Meters[0].Label()
	case f.Kind == data.WrongClock:
		return f.Witnesses, f.Witnesses[0].Label()
	case f.Kind == data.SwappedDirection:
		return derive.Meters(data.ExportTotal), "export"
	case len(f.Meters) > 0:
		return channelOf(f.Meters[0])
	}
	return channelOf(data.ImportHigh)
}

func channelOf(m data.Meter) (meters []data.Meter, name string) {
	switch {
	case m.IsImport():
		return derive.Meters(data.ImportTotal), "import"
	case m.IsExport():
		return derive.Meters(data.ExportTotal), "export"
	}
	return []data.Meter{m}, m.Label()
}

// VariableOf names the column in which a finding shows.
func VariableOf(f *transform.Finding) string {
	switch meters, name := shownMeters(f); {
	case len(meters) == 1:
		return meters[0].CalculatedDiff()
	case name == "export":
		return data.ExportTotal.String()
	}
	return data.ImportTotal.String()
}

// Evidence reads a finding's meter, and its witness, its twin or some neighbours.
func (a *Audit) Evidence(ctx context.Context, f *transform.Finding) (*Evidence, error) {
	home := a.byID[f.Homes[0]]
	meters, name := shownMeters(f)
	own, err := a.counted(home, meters)
	if err != nil {
		return nil, err
	}
	byTime := f.Kind == data.WrongClock || f.Kind == data.SwappedTariffs || f.Kind == data.SwappedDirection
	e := &Evidence{Unit: meters[0].Unit(), ByTimeOfDay: byTime}
	e.add(name, own, 1)

	switch {
	case f.Kind == data.Duplicate:
		twin, err := a.counted(a.byID[f.Twin], meters)
		e.add(fmt.Sprintf("home %d", f.Twin), twin, 1)
		return e, err
	case len(f.Witnesses) > 0 && f.Kind != data.WrongClock:
		return e, a.addWitness(e, home, f.Witnesses[0])
	}
	if neighbours := a.neighboursOf(ctx, home, f, meters, own.Grid); len(data.SkipNulls(neighbours.Values)) > 0 {
		e.add("neighbours", neighbours, 1)
	}
	return e, ctx.Err()
}

func (e *Evidence) add(name string, amounts frame.Series, factor float64) {
	values := slices.Clone(amounts.Values)
	for i := range values {
		values[i] *= factor / amounts.Grid.Step.Hours()
	}
	e.Lines = append(e.Lines, EvidenceLine{Name: name, Series: frame.Series{Values: values, Grid: amounts.Grid}})
}

// addWitness brings one of another unit to the level of the home's own meter, since only its course matters.
func (a *Audit) addWitness(e *Evidence, home data.Household, witness data.Meter) error {
	meters, name := channelOf(witness)
	amounts, err := a.counted(home, meters)
	if err != nil {
		return err
	}
	factor := 1.0
	if witness.Unit() != e.Unit {
		own, _ := data.Sum(e.Lines[0].Values)
		theirs, _ := data.Sum(amounts.Values)
		factor = max(own*amounts.Grid.Step.Hours(), 1) / theirs
		name += ", scaled"
	}
	e.add(name, amounts, factor)
	return nil
}

// neighboursOf is the mean of some homes of the project that do not share the finding.
func (a *Audit) neighboursOf(
	ctx context.Context, home data.Household, f *transform.Finding, meters []data.Meter, own data.Grid,
) frame.Series {
	const reach = 30 * data.Day // as much as is ever shown around a finding
	wanted := data.Grid{Start: f.Period.First.Add(-reach).Floor(own.Step), Step: own.Step}
	wanted.Len = wanted.Row(f.Period.Last.Add(reach))
	mean := group.NewMean(wanted)
	found := 0
	for tried, h := range a.included[home.Project] {
		if found == shownNeighbours || tried > 4*shownNeighbours || ctx.Err() != nil {
			break
		}
		hasChoice := len(a.included[home.Project]) > shownNeighbours
		if slices.Contains(f.Homes, h.ID) || hasChoice && a.isFaultyAsDelivered(h.ID) {
			continue
		}
		theirs, err := a.counted(h, meters)
		if err == nil && theirs.Grid.Step == own.Step && mean.Add(h.ID, theirs.Grid.Start, theirs.Values) {
			found++
		}
	}
	return frame.Series{Values: mean.Values(nil, group.Anyone{}), Grid: wanted}
}

// isFaultyAsDelivered includes a home that is repaired, since the evidence is read without repairs.
func (a *Audit) isFaultyAsDelivered(id int64) bool {
	all := a.found.Load()
	return all != nil && slices.ContainsFunc(all.byHome[id], func(f *transform.Finding) bool {
		return f.State != transform.Mended
	})
}

// counted adds up what some meters of a home counted, with the home's corrections and without any fill.
// It is shared, and labelled by the start of each step.
func (a *Audit) counted(h data.Household, meters []data.Meter) (frame.Series, error) {
	type countedKey struct{ text string }
	key := countedKey{text: fmt.Sprint(h.ID, meters, h.Corrections)}
	return cache.Get(a.Cache, key, func() (frame.Series, int, error) {
		amounts, err := a.readCounted(h, meters)
		return amounts, floatBytes * len(amounts.Values), err
	})
}

func (a *Audit) readCounted(h data.Household, meters []data.Meter) (frame.Series, error) {
	rows, err := a.correctedRows(h)
	if err != nil {
		return frame.Series{}, err
	}
	reader, err := rows.Open()
	if err != nil {
		return frame.Series{}, err
	}
	defer reader.Close()
	table := correct.Table{GridReader: reader, Corrections: h.Corrections}
	sums, err := fill.Counted(table, meters, a.Options.Settings().Rules(1))
	return byStart(sums, table.Grid), err
}
