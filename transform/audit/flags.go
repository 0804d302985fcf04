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
	mapped, err := v.audit.view(query.Mapped, v.ID, false)
	if err != nil {
		return err
	}
	to := mapped.Grid.Row(v.Grid.At(row)) + 1
	from := to - 1
	if interval, resampled := query.IntervalOf(v.Table); resampled {
		start := v.Grid.At(row).Add(v.bins().Lag(mapped.Grid.Step))
		from, to = data.Period{First: start, Last: start.Add(interval.Step() - 1)}.Rows(mapped.Grid)
	}
	for _, source := range v.deliveredBehind(name) {
		flagsName := data.FlagsPrefix + source
		first := from
		if tests[flagsName] == nil {
			continue
		}
		flags, err := mapped.Series(ctx, flagsName)
		if err != nil {
			return err
		}
		if data.Describe(source).Role == data.RoleReading && data.Describe(name).Role != data.RoleReading {
			first-- // a rise also rests on the reading before it
		}
		for _, test := range tests[flagsName] {
			at := slices.IndexFunc(flags[min(max(first, 0), len(flags)):min(max(to, 0), len(flags))], func(f float64) bool { return !data.IsNull(f) && int64(f)&test.Mask != 0 })
			if at < 0 {
				continue
			}
			at += max(first, 0)
			e.fact("flagged by", "%s (%s): %s; %s at %v", test.Rule, test.Assessment, test.Meaning, source, mapped.Grid.At(at))
			if raw := data.RawPrefix + source; mapped.Has(raw) {
				values, err := mapped.Series(ctx, raw)
				if err != nil {
					return err
				}
				e.fact("as delivered", "%s", withUnit(values[at], data.Describe(source).Unit))
			}
		}
	}
	return nil
}

// deliveredBehind names the columns of the mapped table that a column stems from.
func (v *View) deliveredBehind(name string) (sources []string) {
	name = strings.TrimPrefix(strings.TrimPrefix(name, data.FlagsPrefix), data.RawPrefix)
	meters := v.metersBehind(name)
	if variable := data.Describe(name); variable.OfMeter() {
		meters = []data.Meter{variable.Meter}
	} else if meters == nil {
		return []string{name}
	}
	for _, m := range meters {
		sources = append(sources, m.String(), m.Diff())
	}
	return sources
}
