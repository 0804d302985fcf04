package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
)

// explainFlags adds the rules of an import that failed the delivered values behind a row.
func (v *View) explainFlags(ctx context.Context, e *Explanation, name string, row int) error {
	if v.audit.Index == nil || v.OfProject {
		return nil
	}
	stored, err := v.audit.Folders.MappedRows(v.ID)
	if err != nil {
		return nil //nolint:nilerr // The outputs can be explained without their inputs.
	}
	tests := stored.Tests()
	if len(tests) == 0 {
		return nil
	}
	mapped, err := v.audit.openView(query.Mapped, v.ID)
	if err != nil {
		return err
	}

	for _, source := range v.deliveredBehind(name) {
		flagsName := data.FlagsPrefix + source
		if tests[flagsName] == nil {
			continue
		}
		flags, err := mapped.Series(ctx, flagsName)
		if err != nil {
			return err
		}
		from, to := v.rowsBehind(row, mapped.Grid)
		if data.Describe(source).Role == data.RoleReading && data.Describe(name).Role != data.RoleReading {
			from = max(from-1, 0) // a rise also rests on the reading before it
		}
		for _, test := range tests[flagsName] {
			fails := func(flag float64) bool { return !data.IsNull(flag) && int64(flag)&test.Mask != 0 }
			first := slices.IndexFunc(flags[from:to], fails)
			if first < 0 {
				continue
			}
			at := from + first
			e.fact("flagged by", "%s (%s): %s; %s at %v",
				test.Rule, test.Assessment, test.Meaning, source, e.wall.Text(mapped.Grid.At(at)))
			if err := mapped.explainRaw(ctx, e, source, at); err != nil {
				return err
			}
		}
	}
	return nil
}

// explainRaw adds a value of the mapped table as it was before the import's rules, if that was kept.
func (v *View) explainRaw(ctx context.Context, e *Explanation, name string, row int) error {
	if !v.Has(data.RawPrefix + name) {
		return nil
	}
	values, err := v.Series(ctx, data.RawPrefix+name)
	if err != nil {
		return err
	}
	e.amount("as delivered", values[row], data.Describe(name).Unit)
	return nil
}

// deliveredBehind names the columns of the mapped table that a column stems from.
func (v *View) deliveredBehind(name string) []string {
	name = strings.TrimPrefix(name, data.FlagsPrefix)
	name = strings.TrimPrefix(name, data.RawPrefix)
	meters := v.metersBehind(name)
	if variable := data.Describe(name); variable.OfMeter() {
		meters = []data.Meter{variable.Meter}
	}
	if meters == nil {
		return []string{name}
	}
	var sources []string
	for _, m := range meters {
		sources = append(sources, m.String(), m.Diff())
	}
	return sources
}
