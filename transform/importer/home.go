package importer

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// home is one that the files have rows for. Each phase adds what it finds out.
type home struct {
	// Reading gives these.
	supplier, name, project string
	// isExact says that letter case and spaces count in the name.
	isExact   bool
	spellings []spelling
	tracks    []*track
	values    int
	// idOf has, by variable, the id in the rows that --home made this home's.
	idOf map[string]string

	// The index gives these.
	id                        int64
	isNew                     bool
	listedName, listedProject string

	// Staging its table gives these.
	grid    data.Grid
	changed bool
	// inConflict says that a conflict keeps it from being staged.
	inConflict bool
	// wasEmpty says that it had no rows before, and so no step to choose its project by.
	wasEmpty bool
	// wasCoarser says that it had a longer step.
	wasCoarser bool
	history    history
	leftOut    map[data.Meter][]leftOut
}

func (h *home) String() string {
	if h.isNew {
		return fmt.Sprintf("home %q", h.name)
	}
	return fmt.Sprintf("household %d", h.id)
}

// homeKey is who a home is to its supplier. Both are in lower case, but for an exact name.
type homeKey struct{ supplier, name string }

// fold takes out of an id what people write in more than one way.
func fold(id string) string { return strings.ToLower(strings.Join(strings.Fields(id), " ")) }

func keyOf(supplier, name string) homeKey { return exactKey(supplier, fold(name)) }

func exactKey(supplier, name string) homeKey {
	return homeKey{supplier: strings.ToLower(supplier), name: name}
}

// stageHome is phases 3 to 6. It stages a home's table, unless the delivery changes nothing in it.
func (j *job) stageHome(h *home) error {
	all, err := j.loadPoints(h)
	if err != nil || len(all) == 0 && !h.isNew {
		return err
	}
	remembered, err := j.readHistory(h)
	if err != nil {
		return err
	}
	t, err := j.openTable(h)
	if err != nil {
		return err
	}
	defer t.close()

	err = j.extend(t, all)
	if _, isRespelled := h.otherSpelling(); isRespelled && errors.Is(err, ErrConflict) {
		return fmt.Errorf("%w, and else --on-conflict", h.foldingError(strings.TrimPrefix(err.Error(), "conflict: ")))
	}
	if err != nil || !h.changed {
		return err
	}
	return j.writeHistory(h, remembered)
}

// extend lays a delivery over a home's table, and stages the result if that differs.
func (j *job) extend(t *homeTable, all []*points) error {
	all, err := j.interpret(t, all)
	if err != nil {
		return err
	}
	path := j.staging.Mapped().HouseholdPath(t.id)
	if len(all) == 0 && t.isNew {
		// It has a place in the index, so that a run counts it as a home without values.
		t.changed = true
		noRows := store.NamedColumn{Name: data.ReadingDate, Column: store.Ints(store.Time, []data.Stamp{})}
		return store.WriteFile(path, []store.NamedColumn{noRows})
	}
	if len(all) == 0 {
		return nil
	}

	if err := j.stageFine(t, all); err != nil {
		return err
	}
	columns, err := j.putOnGrid(t, all)
	if err != nil {
		return cmp.Or(t.conflict, err)
	}
	findings, err := j.control(t, columns)
	if err != nil {
		return cmp.Or(t.conflict, err)
	}
	if err := cmp.Or(j.reportChanges(t, columns), t.conflict); err != nil {
		return err
	}
	t.countRemoved(columns, j.Limits)
	if err := j.compareRegisters(t, columns); err != nil {
		return err
	}

	if differs, err := t.differs(); err != nil || !differs {
		return err // its fine table may have changed all the same
	}
	t.changed = true
	j.report.addColumns(t.home, columns, findings, j.Limits)
	return t.write(path)
}

// interpret makes sure that the points are this home's, and settles which meter each is of.
// Repeats go only after that, since two homes' rows would show as conflicts.
func (j *job) interpret(t *homeTable, all []*points) ([]*points, error) {
	if len(all) == 0 {
		return nil, nil
	}
	if err := t.checkGuessedDates(all); err != nil {
		return nil, err
	}
	if err := j.nameTariffs(t, all); err != nil {
		return nil, err
	}
	if err := t.dropSums(all); err != nil {
		return nil, err
	}
	if err := j.checkOneHome(t, all); err != nil {
		return nil, err
	}
	all, err := j.tidy(all)
	if err != nil {
		return nil, err
	}
	backward, err := j.splitAmounts(t, all)
	return append(all, backward...), err
}

// putOnGrid returns each variable as it was delivered, now and before.
func (j *job) putOnGrid(t *homeTable, all []*points) ([]*column, error) {
	variables, err := j.placeAll(t, all)
	if err != nil {
		return nil, err
	}
	variables = append(variables, j.restTariffs(variables, t.grid)...)
	columns, err := j.merge(t, variables)
	if err != nil {
		return nil, err
	}
	backward, err := j.splitColumns(t, columns, all)
	return append(columns, backward...), err
}
