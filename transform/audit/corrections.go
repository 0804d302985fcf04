package audit

import (
	"errors"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/dataset"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/correct"
)

// Correct adds corrections to the decisions file, all or none, and returns what takes them out again.
// The audit stays as it was, so open another to see their effect.
func (a *Audit) Correct(corrections ...data.Correction) (undo func() error, err error) {
	if a.Index == nil {
		return nil, errors.New("corrections need the mapped folder")
	}
	homes := map[int64]data.Household{}
	for _, c := range corrections {
		h, isKnown := homes[c.Household]
		if !isKnown {
			h, isKnown = a.byID[c.Household]
		}
		if !isKnown {
			return nil, fmt.Errorf("there is no household %d; 'etd summary' lists them", c.Household)
		}
		if c.Verb == data.Exclude {
			continue
		}
		homes[h.ID] = with(h, c)
		if err := a.checkCorrection(homes[h.ID], c); err != nil {
			return nil, fmt.Errorf("%q: %w", c.String(), err)
		}
	}
	return dataset.Correct(a.Folders, corrections...)
}

// with returns a home that has one more correction, unless it has that already.
func with(h data.Household, c data.Correction) data.Household {
	if !slices.Contains(data.Texts(h.Corrections), c.String()) {
		h.Corrections = append(slices.Clone(h.Corrections), c)
	}
	return h
}

// checkCorrection refuses one that would do nothing, which is a slip. The home has it among its own.
func (a *Audit) checkCorrection(h data.Household, c data.Correction) error {
	rows, err := a.Select(query.Mapped, h.ID)
	if err != nil {
		return err
	}
	if _, err := correct.Grid(rows.Grid, h.Corrections); err != nil {
		return err
	}
	if c.Verb == data.Trust && c.Fault != "" {
		return nil // it may be of the time before a home starts
	}
	if from, to := c.Period.Rows(rows.Grid); from == to {
		return fmt.Errorf("the home has no rows then; it runs from %v to %v", rows.Grid.Start, rows.Grid.Last())
	}
	has := func(m data.Meter) bool {
		isSwapped := func(other data.Correction) bool {
			return other.Verb == data.Swap && other.IsAbout(m) && other.String() != c.String()
		}
		return !rows.AllNull(m.String()) || !rows.AllNull(m.Diff()) || slices.ContainsFunc(h.Corrections, isSwapped)
	}
	if len(c.Meters) > 0 && !slices.ContainsFunc(c.Meters, has) {
		own := slices.DeleteFunc(data.Meters(), func(m data.Meter) bool { return !has(m) })
		return fmt.Errorf("the home has no such meter; it has %s", data.ShortNames(own))
	}
	return nil
}

// AsDelivered takes a correction whose period was seen in a view of the home, which may be shifted already.
func (v *View) AsDelivered(c data.Correction) data.Correction {
	if v.Table == query.Mapped {
		return c
	}
	return correct.AsDelivered(c, v.audit.byID[v.ID].Corrections)
}

// AsSeen returns where the period of one of the home's corrections lies in the view.
func (v *View) AsSeen(c data.Correction) data.Period {
	if v.Table == query.Mapped {
		return c.Period
	}
	return correct.AsSeen(c, v.audit.byID[v.ID].Corrections)
}
