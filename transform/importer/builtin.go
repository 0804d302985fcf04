package importer

import (
	_ "embed"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
)

// ownFormat is the built-in import of tables with the ETD's own names.
const ownFormat = "ETD"

// What a supplier calls its own ids.
const (
	supplierHome    = "HuisId"
	supplierProject = "ProjectId"
)

//go:embed builtin.yaml
var builtInText []byte

// builtIn returns the imports that need no configuration, in the order in which they are tried.
// To add a supplier's export, write its import in builtin.yaml as a user would in the pipeline file.
var builtIn = sync.OnceValue(func() (imports []Import) {
	if _, err := component.Load(builtInText, "", &imports); err != nil {
		panic(err) // the file is part of the program
	}
	imports = append(imports, ownImport())
	for i := range imports {
		imports[i].builtIn = true
	}
	return imports
})

func ownImport() Import {
	own := Import{
		Name:    ownFormat,
		Time:    timeKeys{Column: []string{data.ReadingDate}},
		Home:    idSource{Column: []string{data.SupplierHouseholdID, supplierHome, data.HouseholdID}},
		Project: idSource{Column: []string{data.SupplierProjectID, supplierProject, data.ProjectID}},
	}
	for _, name := range homeColumns() {
		own.Variables = append(own.Variables, variable{Name: name})
	}
	return own
}

func (i *Import) isOwnFormat() bool { return i.builtIn && i.Name == ownFormat }

// etdVariables are the meters' readings, and then the momentary variables.
func etdVariables() (names []string) {
	for _, m := range data.Meters() {
		names = append(names, m.String())
	}
	return append(names, data.Power, data.SolarPower, data.RoomTemperature, data.RoomSetpoint,
		data.HotWaterTemperature, data.CO2, data.IndoorHumidity, data.AirFlow)
}

// homeColumns are those that the ETD defines for a home's table, beside its time.
func homeColumns() []string {
	names := etdVariables()
	for _, m := range data.Meters() {
		names = append(names, m.Diff())
	}
	return names
}
