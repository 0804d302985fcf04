package importer

import (
	"cmp"
	"os"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// stageFine keeps the points that are under five minutes apart, in a table beside the home's.
// It stages nothing unless they change that table.
func (j *job) stageFine(t *homeTable, all []*points) error {
	delivered := finePointsOf(all)
	if len(delivered) == 0 {
		return nil
	}
	stored, err := j.Folders.OpenFine(t.id)
	if err != nil {
		return err
	}
	m := fineMerge{stored: stored.Days, delivered: delivered, policy: j.policyOf(t.id)}
	m.isStream = j.streamOf(t.home) != nil
	m.variables = slices.Clone(stored.Variables)
	for _, p := range delivered {
		m.variables = append(m.variables, p.variable)
	}
	// The order of the columns must not depend on that of the deliveries.
	slices.Sort(m.variables)
	m.variables = slices.Compact(m.variables)
	m.values = make([]data.FineValues, len(m.variables))

	path := j.staging.Mapped().FinePath(t.id)
	if err := m.write(path); err != nil {
		return err
	}
	if !m.changed {
		return os.Remove(path)
	}
	t.changed = true
	j.report.note(t.home, "the values under 5 minutes apart are also kept as they are, in the table fine")
	return nil
}

// fineMerge lays a delivery over a fine table, with one day in memory.
type fineMerge struct {
	variables []string
	// These have what is not written yet.
	stored    []store.FineDay
	delivered []*finePoints

	policy Policy
	// isStream says that the delivery is from the same meter, so that its values fit between any others.
	isStream bool
	changed  bool

	// Each day reuses these, since garbage beside a year of points would double an import's memory.
	reader        store.FineReader
	values        []data.FineValues // per variable
	taken, merged data.FineValues
}

func (m *fineMerge) write(path string) error {
	w, err := store.CreateFine(path, m.variables)
	if err != nil {
		return err
	}
	defer w.Abandon()
	for len(m.delivered) > 0 {
		day := slices.MinFunc(m.delivered, func(a, b *finePoints) int { return cmp.Compare(a.day(), b.day()) }).day()
		for len(m.stored) > 0 && m.stored[0].Start < day {
			if err := w.CopyDay(m.stored[0]); err != nil {
				return err
			}
			m.stored = m.stored[1:]
		}
		if err := m.mergeDay(day); err != nil {
			return err
		}
		if err := w.AddDay(m.values); err != nil {
			return err
		}
	}
	for _, day := range m.stored {
		if err := w.CopyDay(day); err != nil {
			return err
		}
	}
	return w.Close()
}

// mergeDay takes the earliest day that is left, and puts it in the values.
func (m *fineMerge) mergeDay(day data.Stamp) error {
	for i := range m.values {
		m.values[i].Truncate(0)
	}
	if len(m.stored) > 0 && m.stored[0].Start == day {
		for i, name := range m.variables {
			if err := m.reader.Read(m.stored[0], name, &m.values[i]); err != nil {
				return err
			}
		}
		m.stored = m.stored[1:]
	}
	for _, p := range m.delivered {
		values := &m.values[slices.Index(m.variables, p.variable)]
		p.takeDay(day, &m.taken)
		if m.isStream {
			m.merged.Truncate(0)
			fillFine(values, 0, &m.taken, &m.merged)
		} else {
			overlayFine(values, &m.taken, m.policy, &m.merged)
		}
		m.changed = m.changed || !m.merged.Equal(values)
		*values, m.merged = m.merged, *values
	}
	m.delivered = slices.DeleteFunc(m.delivered, (*finePoints).isDone)
	return nil
}
