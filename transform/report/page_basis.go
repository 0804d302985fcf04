package report

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
	"github.com/etd-explorer/etd/transform/internal/settings"
	"github.com/etd-explorer/etd/transform/runs"
)

// methodsInWords are for a reader who does not have the manual.
var methodsInWords = map[transform.Method]string{
	transform.Analog: "It fills a gap with values that the home itself has had at like times.",
	transform.ETD:    "It is the ETD's published one, which fills a gap from the average of the home's project.",
}

// addBasis says what the page rests on: the method, the run and its input, the clock, and who is left out.
func (p *page) addBasis(a *audit.Audit, cohort audit.Cohort, homes []*audit.Triage) {
	p.Basis = []fact{
		{Name: "Homes", Text: describeCohort(cohort, len(homes), len(a.Households))},
		{Name: "Method", Text: describeMethods(a, homes)},
	}
	switch record := a.RunOf(data.Calculated); {
	case record != nil:
		p.Basis = append(p.Basis, factsOfRun(record)...)
	case a.Has(data.Calculated):
		p.Basis = append(p.Basis, fact{Name: "Run", Text: "There is no record of the run that made the outputs."})
	default:
		p.Basis = append(p.Basis, fact{Name: "Run", Text: "There has been none, so the tables are a preview."})
	}
	clock := fmt.Sprintf("Times are those of %v. The stamps in the files, and in corrections, are %v.",
		a.WallClock(), a.Clock)
	p.Basis = append(p.Basis, fact{Name: "Clock", Text: clock})
	p.Exclusions = pageTableOf(exclusionsOf(homes, a.Folders))
}

// describeCohort does not quote a condition, which may name a tenant.
func describeCohort(cohort audit.Cohort, chosen, all int) string {
	var by []string
	if len(cohort.Projects) > 0 {
		by = append(by, "by project")
	}
	if len(cohort.Households) > 0 {
		by = append(by, "by number")
	}
	if strings.TrimSpace(cohort.Where) != "" {
		by = append(by, "by a condition")
	}
	if len(by) == 0 {
		return fmt.Sprintf("All of the dataset's %s.", data.Count(all, "home"))
	}
	return fmt.Sprintf("%d of the dataset's %s, chosen %s.", chosen, data.Count(all, "home"), strings.Join(by, " and "))
}

func describeMethods(a *audit.Audit, homes []*audit.Triage) string {
	var methods []transform.Method
	for _, t := range homes {
		method := a.Status.Methods[data.Imputed]
		if t.Preview {
			method = a.Options.Method
		}
		if !slices.Contains(methods, method) {
			methods = append(methods, method)
		}
	}
	names := make([]string, len(methods))
	for i, method := range methods {
		names[i] = method.Describe()
	}
	text := "The coverage and the tables are of " + strings.Join(names, " and ") + "."
	if len(methods) > 1 {
		return text
	}
	return strings.TrimSpace(text + " " + methodsInWords[methods[0]])
}

func factsOfRun(record *runs.Record) []fact {
	chosen := maps.Clone(record.Settings)
	delete(chosen, settings.Review)  // a path; its content is among the inputs
	delete(chosen, settings.Workers) // changes no value
	started := record.Started.UTC().Format("2 January 2006 at 15:04 UTC")
	facts := []fact{
		{Name: "Run", Text: fmt.Sprintf("Run %s of %s, by etd %s.", record.ID(), started, record.Version)},
		{Name: "Settings", Text: listPairs(chosen) + "."},
	}
	if len(record.Inputs) > 0 {
		text := "Whoever has the same files gets the same fingerprints: " + listPairs(record.Inputs) + "."
		facts = append(facts, fact{Name: "Input", Text: text})
	}
	return facts
}

func listPairs(values map[string]string) string {
	var pairs []string
	for _, name := range slices.Sorted(maps.Keys(values)) {
		pairs = append(pairs, name+" "+values[name])
	}
	return strings.Join(pairs, "; ")
}

// exclusionsOf says where each home was left out, but not why: those are the user's own words.
func exclusionsOf(homes []*audit.Triage, folders store.Folders) *export.ResultTable {
	table := export.NewResultTable("exclusions", "household", "project", "status", "by")
	for _, t := range homes {
		if t.Status == data.Included {
			continue
		}
		var project any
		if t.Project != data.NoProject {
			project = t.Project
		}
		table.Add(t.ID, project, t.Status.String(), deciderOf(t.DecidedIn, folders))
	}
	return table
}

// deciderOf does not give the name of a review's file, which is the user's own.
func deciderOf(file string, folders store.Folders) string {
	switch file {
	case filepath.Base(folders.IndexPath()):
		return "the index"
	case filepath.Base(folders.DecisionsPath()):
		return "a decision"
	}
	return "the review"
}
