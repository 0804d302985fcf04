package transform

import (
	"cmp"
	"fmt"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/internal/stage"
)

// Origin is how a stored table was made.
type Origin struct {
	// Filled is false for the tables from before the impute stage, which no method has touched.
	Filled bool
	// Method is empty if another program filled the gaps.
	Method Method
	// Bins is empty unless the table is resampled.
	Bins data.Bins

	table data.Table
}

// OriginOf goes by the manifest, and for a table that has no record there by its own footer.
func OriginOf(dataset *query.Dataset, status Status, table data.Table) (Origin, error) {
	origin := Origin{table: table, Filled: stage.Of(table) >= Impute}
	if !origin.Filled {
		return origin, nil
	}
	origin.Method = status.Methods[table]
	for first, err := range dataset.Units(table) {
		if err != nil {
			return origin, err
		}
		origin.Method = cmp.Or(origin.Method, Method(first.Method()))
		if stage.Of(table) >= Resample {
			origin.Bins = first.Bins()
		}
		break
	}
	return origin, nil
}

// Check refuses a table that was filled by another method than the one chosen in resolved options, or resampled
// into other bins than they were given. Another program's tables pass for the published method's.
func (o Origin) Check(options Options) error {
	const remedy = "run the pipeline with the same settings first"
	if o.Filled && options.ChoosesMethod() && cmp.Or(o.Method, ETD) != options.Method {
		return fmt.Errorf("%s has %v, and method %s is asked for; %s", o.table, o, options.Method, remedy)
	}
	if o.Bins != "" && o.Bins != options.Bins && options.isChosen(settings.Bins) {
		return fmt.Errorf("%s has %v, and bins %s are asked for; %s", o.table, o, options.Bins, remedy)
	}
	return nil
}

// Notes tells whoever reads the table how it was made, if any method had a part in that.
func (o Origin) Notes() []string {
	if !o.Filled {
		return nil
	}
	return []string{fmt.Sprintf("%s has %v", o.table, o)}
}

func (o Origin) String() string {
	text := "gaps filled by " + o.Method.Describe()
	if o.Bins != "" {
		text += ", in " + string(o.Bins) + " bins"
	}
	return text
}
