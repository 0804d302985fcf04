package features

import (
	"cmp"
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/frame"
)

var (
	hourly = data.Length{Count: 1, Unit: data.Hours}
	oneDay = data.Length{Count: 1, Unit: data.Days}
)

// The names and the defaults are those of epftoolbox2, where that has the class.
func init() {
	component.Register("ResampleTransformer", func() Transformer { return &resample{Freq: hourly, MinCoverage: 1} })
	component.Register("LagTransformer", func() Transformer { return &lag{Lags: []int{1}, Freq: hourly} })
	component.Register("RollingStatsTransformer", func() Transformer {
		return &rollingStats{WindowDays: 365, Stat: frame.Max, LagDays: 1}
	})
	component.Register("DailyStatsTransformer", func() Transformer {
		return &dailyStats{Stats: []string{"min", "max", "mean", "last"}, PeakHours: []int{8, 20}}
	})
	component.Register("ImputeTransformer", func() Transformer { return &impute{Method: forwardFill, Flag: true} })
	component.Register("TimezoneTransformer", func() Transformer { return &timezone{} })
	component.Register("SelectTransformer", func() Transformer { return &selection{} })
	component.Register("ExpressionTransformer", func() Transformer { return &expression{} })
	component.Register("LambdaTransformer", func() Transformer { return &expression{} })

	component.Register("CoverageValidator", func() Validator { return &coverage{MinCoverage: 1} })
	component.Register("PlausibilityValidator", func() Validator { return &plausibility{MaxConstantRun: 24} })
	component.Register("NullCheckValidator", func() Validator { return &nullCheck{} })
	component.Register("ContinuityValidator", func() Validator { return &continuity{Freq: hourly} })
}

// The lists of steps have these names in the pipeline file, and in the record.
const (
	sourcesList          = "sources"
	sourceValidatorsList = "source_validators"
	transformersList     = "transformers"
	validatorsList       = "validators"
)

// labels names components by their list and class, and numbers the second of a class.
func labels[K any](list string, specs []component.Spec[K]) (names []string) {
	counts := map[string]int{}
	for _, spec := range specs {
		name := list + "." + cmp.Or(spec.Class, fmt.Sprintf("%T", spec.Value))
		counts[name]++
		if counts[name] > 1 {
			name += fmt.Sprint("#", counts[name])
		}
		names = append(names, name)
	}
	return names
}
