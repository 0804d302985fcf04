// Package publish writes what may leave the building, and what a colleague needs to repeat the run.
//
// Nothing is copied from the workspace. Each file is made from named columns and ids,
// so a note or a column that this package does not know of cannot go out.
package publish

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/audit"
)

const (
	// DefaultMinHomes is the number that a value must rest on, unless another is chosen.
	DefaultMinHomes = 10
	// leastMinHomes is the smallest group that is not simply a home.
	leastMinHomes = 2
)

// Options say what goes out. Only Folder is needed.
type Options struct {
	// Folder must be new or empty.
	Folder string
	// MinHomes is the fewest that any value may rest on. Zero means [DefaultMinHomes].
	MinHomes int
	// HouseholdTables adds each home's own series, under a fresh pseudonym. Those remain personal data.
	HouseholdTables bool
	// Columns names those of the index that go out with the household tables.
	Columns []string

	OnProgress func(transform.Progress)
}

// Validate reports options that no dataset could be published with.
func (o Options) Validate() error {
	switch {
	case o.Folder == "" || o.Folder == "-":
		return errors.New("a publication needs a folder")
	case o.MinHomes != 0 && o.MinHomes < leastMinHomes:
		return fmt.Errorf("a value must rest on at least %d homes; single homes go out as household tables", leastMinHomes)
	case len(o.Columns) > 0 && !o.HouseholdTables:
		return errors.New("columns of the index are about single homes, so they go out only with the household tables")
	}
	return nil
}

// Outcome tells what went out.
type Outcome struct {
	// Files are relative to the folder, with slashes.
	Files []string
	// Summary says what the folder holds, and Warnings what its sender must know.
	Summary  string
	Warnings []string
}

// publication is a folder in the making.
type publication struct {
	Options
	ctx    context.Context
	audit  *audit.Audit
	status transform.Status
	// into is the temporary folder, and files lists what has been written there.
	into  string
	files []string

	// intervals are those that the run has made tables of, shortest first.
	intervals []data.Interval
	columns   columns
	projects  []*project
}

// Write publishes the outputs of the last run, which must be up to date. The folder appears whole or not at all.
func Write(ctx context.Context, a *audit.Audit, options Options) (*Outcome, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	if err := a.Folders.CheckExport(options.Folder, a.Options.Review); err != nil {
		return nil, err
	}
	options.MinHomes = cmp.Or(options.MinHomes, DefaultMinHomes)
	p := &publication{Options: options, ctx: ctx, audit: a}
	if err := p.resolveColumns(); err != nil {
		return nil, err
	}
	if err := p.checkOutputs(); err != nil {
		return nil, err
	}
	if err := store.CreateFolder(options.Folder, p.writeAll); err != nil {
		return nil, err
	}
	return &Outcome{Files: p.files, Summary: p.summary(), Warnings: p.warnings()}, nil
}

// checkOutputs refuses those that a colleague with the same input and settings would not get.
func (p *publication) checkOutputs() (err error) {
	const runFirst = "run the pipeline first ('etd run' with the same settings, or r in the explorer)"
	a := p.audit
	if a.Options.Sample != "" {
		return errors.New("a colleague's run would not give the outputs of a sample; publish a run of all homes")
	}
	if a.Index == nil {
		return errors.New("a publication needs the mapped folder, for the fingerprints of its input")
	}
	if p.status, err = transform.CheckStatus(a.Options, a.Index); err != nil {
		return err
	}
	needed := []data.Table{data.Calculated}
	for _, interval := range data.Intervals() {
		if a.Has(interval.Projects()) && p.status.Tables[interval.Projects()] != transform.NotRun {
			p.intervals = append(p.intervals, interval)
			needed = append(needed, interval.Projects())
		}
	}
	if len(p.intervals) == 0 {
		return errors.New("there are no project tables; " + runFirst)
	}
	if p.HouseholdTables {
		for _, interval := range p.intervals {
			needed = append(needed, interval.Households())
		}
	}
	for _, table := range needed {
		if state := p.status.Tables[table]; state != transform.UpToDate {
			why := slices.Concat([]string{fmt.Sprintf("%s is %v", table.File(), state)}, p.status.Reasons)
			return fmt.Errorf("%s; %s", strings.Join(why, "; "), runFirst)
		}
	}
	return nil
}

func (p *publication) writeAll(into string) error {
	p.into = into
	steps := []func() error{p.judgeProjects, p.writeProjectTables, p.writeReport, p.writeDictionary, p.writeRepeat}
	if p.HouseholdTables {
		steps = append(steps, p.writeHouseholdTables)
	}
	steps = append(steps, p.writeReadme, p.writeRecord) // the record has the checksums of all others
	for done, step := range steps {
		if p.OnProgress != nil {
			p.OnProgress(transform.Progress{Fraction: float64(done) / float64(len(steps)), Activity: "publishing"})
		}
		if err := cmp.Or(step(), p.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// path returns where to write a file of the publication, and lists it.
func (p *publication) path(name string) string {
	p.files = append(p.files, name)
	return filepath.Join(p.into, filepath.FromSlash(name))
}

func (p *publication) write(name string, content []byte) error {
	path := p.path(name)
	if err := store.MakeFolder(filepath.Dir(path)); err != nil {
		return err
	}
	return store.ReplaceWith(path, content)
}

func (p *publication) summary() string {
	var homes, values, withheld int
	for _, project := range p.projects {
		homes += len(project.homes)
		for _, count := range project.counts {
			values += count.values
			withheld += count.withheld
		}
	}
	if len(p.projects) == 0 {
		return "There are no means, only the settings, corrections and fingerprints of the run."
	}
	summary := fmt.Sprintf("These are the means of %s with %s. None rests on fewer than %d homes, "+
		"nor does what follows from subtracting them.",
		data.Count(len(p.projects), "project"), data.Count(homes, "home"), p.MinHomes)
	if withheld > 0 {
		summary += fmt.Sprintf(" For that, %s of the values is withheld.", data.Percent(float64(withheld)/float64(values)))
	}
	return summary
}

// caveats are for whoever reads the publication.
func (p *publication) caveats() (caveats []string) {
	if p.audit.Synthetic {
		caveats = append(caveats, "This data is synthetic.")
	}
	var small []int64
	for _, id := range p.audit.ProjectIDs {
		if homes := len(p.audit.Included(id)); homes > 0 && homes < p.MinHomes {
			small = append(small, id)
		}
	}
	switch {
	case len(p.projects) == 0:
		caveats = append(caveats, fmt.Sprintf("No project has %d homes, so the project tables are empty.", p.MinHomes))
	case len(small) > 0:
		caveats = append(caveats, fmt.Sprintf("Left out for having fewer than %d homes: %s (%s).",
			p.MinHomes, data.Count(len(small), "project"), data.List(small)))
	}
	return caveats
}

func (p *publication) warnings() []string {
	warnings := p.caveats()
	if p.HouseholdTables {
		warnings = append(warnings, "The household tables remain personal data: a home can be recognised by its readings, "+
			"whatever it is called. They also hold what the project tables withhold. Share this folder only with "+
			"those who may have the homes' own data.")
	}
	if len(p.Columns) > 0 {
		warnings = append(warnings, fmt.Sprintf("%s has each home's %s, as you asked.", metadataFile, data.List(p.Columns)))
	}
	return warnings
}
