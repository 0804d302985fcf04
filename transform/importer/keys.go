package importer

import (
	"fmt"
	"slices"
)

// checkKeys refuses a key that would do nothing. That waits until the import takes a file, so that the pipeline file still opens.
func (i *Import) checkKeys() error {
	type key struct {
		name  string
		given bool
	}
	idle := []key{{"values", i.Values != ""}, {"input_units", i.InputUnits != ""}}
	why := "it is the default of meters, and there is none"
	if i.Table != "" {
		why = "a plain table has its rows as they are, and only its variables have units"
		idle = append(idle,
			key{"home", !i.Home.isEmpty()}, key{"project", !i.Project.isEmpty()}, key{"supplier", i.Supplier != ""},
			key{"step", i.Step != 0}, key{"zero_when", i.ZeroWhen != nil}, key{"estimated_when", i.EstimatedWhen != nil})
	} else if slices.ContainsFunc(i.Variables, func(v Variable) bool { return i.target(&v).kind != sensor }) {
		idle = nil
	}
	if at := slices.IndexFunc(idle, func(k key) bool { return k.given }); at >= 0 {
		return fmt.Errorf("import %s: the key %s does nothing: %s", i.Name, idle[at].name, why)
	}
	for _, v := range i.Variables {
		if v.DType == "text" && (v.FillValue != nil || v.Converters != nil || v.InputUnits != "" || v.Attrs != nil) {
			return fmt.Errorf("import %s: %s is text, so fill_value, converters, input_units and attrs do nothing", i.Name, v.Name)
		}
	}
	return nil
}

// idleBounds notes the attrs that no checker can go by.
func (i *Import) idleBounds() (notes []string) {
	for _, v := range i.Variables {
		if v.Attrs != nil && i.Quality.Managers == nil {
			notes = append(notes, fmt.Sprintf("the attrs of %s check nothing until quality has a manager, "+
				"such as one with CheckValidRange", v.Name))
		}
	}
	return notes
}

// checkFlags refuses options that no file has a use for.
func (j *job) checkFlags() error {
	if j.staging == nil && j.Home+j.Project+j.Supplier != "" {
		return fmt.Errorf("--home, --project and --supplier do nothing, since import %s writes a plain table", j.tables[0].Name)
	}
	if j.LowTariff != "" && !slices.ContainsFunc(j.deliveries, func(d *delivery) bool { return d.numbersTariffs }) {
		return fmt.Errorf("--%s does nothing, since no file is read as HomeWizard or DSMR-reader", LowTariffFlag)
	}
	return nil
}
