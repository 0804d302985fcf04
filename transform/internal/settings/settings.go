// Package settings has the choices that decide what a run's outputs hold. Plans, manifests and
// the options of a run all carry the same [Settings], and records and remembered choices their [Text].
package settings

import (
	"encoding"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/transform/internal/fill"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Settings decide what the outputs hold. The same inputs with the same settings give the same files.
type Settings struct {
	// Review is the path of a file that overrides the index.
	Review string `json:"review,omitempty"`
	// Sample is a condition on the index. The homes for which it does not hold are not in the dataset.
	Sample string `json:"sample,omitempty"`
	// Limits replaces the default limits of some meters.
	Limits data.Limits `json:"limits,omitempty"`
	// Meters are those to average and impute. None means all.
	Meters []data.Meter `json:"meters,omitempty"`
	Method fill.Method  `json:"method,omitempty"`
	Bins   data.Bins    `json:"bins,omitempty"`

	// Tables are the outputs to write. None means all. They and the Layout change no value.
	Tables []data.Table `json:"tables,omitempty"`
	Layout data.Layout  `json:"layout,omitempty"`
}

// Validate reports settings that no dataset could be run with. One that is not set is fine.
func (s Settings) Validate() error {
	isUnknown := func(m data.Meter) bool { return m < 0 || m >= data.NumMeters }
	for m, limit := range s.Limits {
		if isUnknown(m) {
			return errors.New("a limit is for an unknown meter")
		}
		if limit <= 0 || !data.IsFinite(limit) {
			return fmt.Errorf("the limit of %v must be a number above 0", m)
		}
	}
	switch {
	case slices.ContainsFunc(s.Meters, isUnknown):
		return errors.New("an unknown meter is selected")
	case s.Method != "" && s.Method != fill.ETD && s.Method != fill.Analog:
		return errors.New("an unknown method is selected")
	case s.Bins != "" && s.Bins != data.ExactBins && s.Bins != data.FloorBins:
		return errors.New("unknown bins are selected")
	case s.Layout != "" && s.Layout != data.SingleFiles && s.Layout != data.Parts:
		return errors.New("an unknown layout is selected")
	case slices.ContainsFunc(s.Tables, func(t data.Table) bool { return !slices.Contains(stage.AllTables(), t) }):
		return errors.New("an unknown table is selected")
	}
	return nil
}

// Rules returns the settings that a fill needs.
func (s Settings) Rules(workers int) fill.Rules {
	return fill.Rules{Method: s.Method, Limits: s.Limits, Meters: s.Meters, Workers: workers}
}

// Imputed lists the meters that are averaged and imputed, in the order of the files.
func (s Settings) Imputed() []data.Meter { return Selected(data.Meters(), s.Meters) }

// Selection is Imputed, or nil if those are all the meters.
func (s Settings) Selection() []data.Meter {
	if meters := s.Imputed(); len(meters) < data.NumMeters {
		return meters
	}
	return nil
}

// Wants reports whether an output is among the Tables.
func (s Settings) Wants(table data.Table) bool {
	return len(s.Tables) == 0 || slices.Contains(s.Tables, table)
}

// Selected returns those of all values that are chosen, in their own order. Choosing none is choosing all.
func Selected[T comparable](all, chosen []T) []T {
	return slices.DeleteFunc(slices.Clone(all), func(v T) bool {
		return len(chosen) > 0 && !slices.Contains(chosen, v)
	})
}

// Text is settings by the names that the manifest and the records use. One that is not set is not there.
type Text map[string]string

// The names of the settings. Each meter's limit is a setting of its own.
const (
	Method = "method"
	Bins   = "bins"
	Review = "review"
	Sample = "sample"
	Meters = "columns"
	Tables = "tables"
	Layout = "layout"

	limitPrefix = "limit "
)

// A run's record has these beside its settings. They decide which outputs are made and how fast, not what they hold.
const (
	Stages    = "stages"
	Intervals = "intervals"
	Workers   = "workers"
)

// Text spells the settings out.
func (s Settings) Text() Text {
	text := Text{Method: string(s.Method), Bins: string(s.Bins), Layout: string(s.Layout), Sample: s.Sample}
	// Later commands may run in other folders.
	text[Review] = s.Review
	if absolute, err := filepath.Abs(s.Review); err == nil && s.Review != "" {
		text[Review] = absolute
	}
	if len(s.Meters) > 0 {
		text[Meters] = data.List(s.Imputed())
	}
	if len(s.Tables) > 0 {
		text[Tables] = data.List(Selected(stage.AllTables(), s.Tables))
	}
	for m, limit := range s.Limits {
		text[limitPrefix+m.String()] = strconv.FormatFloat(limit, 'f', -1, 64)
	}
	maps.DeleteFunc(text, func(_, value string) bool { return value == "" })
	return text
}

// Parse is the reverse of [Settings.Text]. It passes over names that are not those of a setting.
func (text Text) Parse() (Settings, error) {
	var s Settings
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(text)) {
		problems = append(problems, s.set(name, text[name]))
	}
	return s, errors.Join(problems...)
}

func (s *Settings) set(name, value string) (err error) {
	switch name {
	case Method:
		return s.Method.UnmarshalText([]byte(value))
	case Bins:
		return s.Bins.UnmarshalText([]byte(value))
	case Layout:
		return s.Layout.UnmarshalText([]byte(value))
	case Tables:
		s.Tables, err = stage.FindTables(strings.Split(value, ", "))
		return err
	case Review:
		s.Review = value
		return nil
	case Sample:
		s.Sample = value
		return nil
	case Meters:
		s.Meters, err = ParseList[data.Meter](value)
		return err
	}
	meter, isLimit := strings.CutPrefix(name, limitPrefix)
	if !isLimit {
		return nil
	}
	m, err := data.ParseMeter(meter)
	if err != nil {
		return err
	}
	limit, err := strconv.ParseFloat(value, 64)
	s.Limits = s.Limits.With(data.Limits{m: limit})
	return err
}

type textValue[T any] interface {
	*T
	encoding.TextUnmarshaler
}

// ParseList is the reverse of [data.List].
func ParseList[T any, P textValue[T]](text string) ([]T, error) {
	if text == "" {
		return nil, nil
	}
	words := strings.Split(text, ", ")
	values := make([]T, len(words))
	for i, word := range words {
		if err := P(&values[i]).UnmarshalText([]byte(word)); err != nil {
			return nil, err
		}
	}
	return values, nil
}
