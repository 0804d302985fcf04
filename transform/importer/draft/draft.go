// Package draft guesses the import for files that none describes, from their words, their units and their values.
// What a file cannot show becomes a question, and a draft with one cannot be used until it has its answer.
//
// A sheet goes through these files in turn: layout.go, read.go, split.go, flows.go, kinds.go, roles.go, meters.go
// and clock.go. The words of all languages are in words.go.
package draft

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/transform/importer"
)

// Options says what to draft imports for.
type Options struct {
	// Files may also be folders and archives.
	Files []string
	// Imports are those that the pipeline file has.
	Imports []importer.Import
	// OnlyUnknown passes over the files that those or the built-in imports take.
	OnlyUnknown bool
	// Zone is taken for stamps that show none. By default it is the Dutch one.
	Zone data.Zone
}

// Draft is the guess for one kind of sheet.
type Draft struct {
	// File is the one that it was made from.
	File    string
	Time    Time
	Columns []*Column

	name string
	// supplier is set for a second sheet of one file, whose rows are of the same home.
	supplier string
	header   []string
	sheet    string
	rows     int
	decimal  string
	// homeColumn has the homes' ids, or homeColumns is a pattern for a column per home. Both may be empty.
	homeColumn, homeColumns string
	estimates               []label
	hasOutdoorTemperature   bool
	// isForOneName says that the columns do not tell the meter, so that the draft is only for files with a like name.
	isForOneName bool
	// replaced are the file's other sheets, which have the same meters in other steps.
	replaced []string
}

// Drafts has one for each kind of sheet in some files.
type Drafts []*Draft

// Make reads the files. It goes on after a bad one, so that one try names them all.
func Make(ctx context.Context, options Options) (drafts Drafts, err error) {
	addFile := func(file sheet.File) error {
		ofFile, err := options.draftFile(ctx, file)
		for _, d := range ofFile.best() {
			drafts = drafts.with(d)
		}
		return sheet.Blame(file.Name, err)
	}
	for _, path := range options.Files {
		err = errors.Join(err, sheet.Walk(ctx, []string{path}, addFile))
	}
	if err == nil && drafts == nil {
		err = fmt.Errorf("found no table with a column of dates and one of numbers in %s; etd reads %s",
			strings.Join(options.Files, ", "), ingest.Extensions)
	}
	if err != nil {
		return nil, err
	}
	drafts.name(options.Imports)
	return drafts, nil
}

func (o Options) zone() *time.Location {
	if o.Zone.IsZero() {
		return data.Dutch()
	}
	return o.Zone.Location
}

// draftFile reads a file again if only all of its rows showed the order of its dates.
func (o Options) draftFile(ctx context.Context, file sheet.File) (Drafts, error) {
	dates := map[string]*ingest.Dates{}
	drafts, err := o.draftSheets(ctx, file, dates)
	for _, ofSheet := range dates {
		if err == nil && ofSheet.Misread {
			return o.draftSheets(ctx, file, dates)
		}
	}
	return drafts, err
}

func (o Options) draftSheets(ctx context.Context, file sheet.File, dates map[string]*ingest.Dates) (Drafts, error) {
	reader := ingest.ReaderFor(file.Name)
	if reader == nil {
		return nil, nil
	}
	var drafts Drafts
	isKnown := false
	err := ingest.EachTable(ctx, reader, file, func(table *ingest.Table) error {
		isKnown = isKnown || o.OnlyUnknown && importer.Takes(o.Imports, file, table)
		l := findLayout(table)
		if isKnown || l == nil {
			return ctx.Err()
		}
		if l.hasColumnPerTime() {
			return errors.New("it has a column for each time of day, and an import needs a row for each")
		}
		if dates[table.Name] == nil {
			dates[table.Name] = &ingest.Dates{European: table.DecimalComma || data.Zone{Location: o.zone()}.IsEuropean()}
		}
		c, err := l.read(ctx, dates[table.Name])
		if err != nil || c.stamps == nil {
			return err
		}
		ingest.SettleDates([]*ingest.Dates{dates[table.Name]})
		if d := newDraft(file.Name, c, o.zone()); d.Columns != nil {
			drafts = append(drafts, d)
		}
		return nil
	})
	if isKnown {
		return nil, err
	}
	return drafts, err
}

func newDraft(file string, c *contents, zone *time.Location) *Draft {
	d := &Draft{
		File:      file,
		Time:      Time{Title: c.dateName, ofDay: cellOf(c.Header, c.clock)},
		header:    c.Header,
		sheet:     strings.TrimPrefix(c.Name, "sheet "),
		rows:      len(c.stamps),
		estimates: c.estimates(),
		decimal:   c.decimal(),
	}
	d.hasOutdoorTemperature = outdoorWord.MatchString(plainWords(strings.Join(c.Header, " ")))
	walls := c.walls(zone)
	d.addColumns(c, walls)
	d.addUpFlows()
	d.Time.guessMarks(c, walls)
	d.guessKinds()
	d.guessRoles(surroundingsOf(append(slices.Concat(c.titles...), path.Base(file), c.Name)))
	d.nameMeters()
	d.guessZone(c, zone)
	d.review()
	return d
}

// review brings the questions up to date. Unknown columns are asked about only while there is no meter to import.
func (d *Draft) review() {
	d.settleUnits()
	hasMeter := d.has(func(c *Column) bool {
		_, isMeter := c.meter()
		return isMeter || c.meterDoubt != "" && !c.isUnknown
	})
	for _, c := range d.Columns {
		if !c.isUnknown {
			continue
		}
		c.meterDoubt = ""
		if !hasMeter && !c.isIdle() {
			c.meterDoubt = c.hint()
		}
	}
}

// hint says what the values of an unknown column show.
func (c *Column) hint() string {
	switch c.amounts().runsAtNight() {
	case no:
		return "The file does not say. It stops at night, as PV and export do"
	case yes:
		return "The file does not say. It runs at night, so it is not PV"
	}
	return "The file does not say"
}

// best leaves out the sheets of a workbook that have a better one's meters in other steps.
func (drafts Drafts) best() (kept Drafts) {
	for _, d := range drafts {
		if slices.ContainsFunc(drafts, func(other *Draft) bool { return other.replaces(d) }) {
			continue
		}
		for _, other := range drafts {
			if d.replaces(other) {
				d.replaced = append(d.replaced, other.sheet)
			}
		}
		kept = append(kept, d)
	}
	return kept
}

// replaces prefers hours to days, and then the longer period.
func (d *Draft) replaces(other *Draft) bool {
	merit := func(c *Column) []int {
		return []int{data.OneIf(tellsHours(c.step)), data.OneIf(c.step < 2*data.Day), len(c.values) * int(c.step.Seconds())}
	}
	for _, m := range data.Meters() {
		own := d.usedAs(m.String())
		its := other.usedAs(m.String())
		if own != nil && its != nil {
			const longer = 2 // times, since months differ a little
			hasOtherStep := max(own[0].step, its[0].step) >= longer*min(own[0].step, its[0].step)
			return hasOtherStep && slices.Compare(merit(own[0]), merit(its[0])) > 0
		}
	}
	return false
}

// with adds a draft, unless one is for the same kind of sheet. That one then gets any registers that it lacked.
func (drafts Drafts) with(d *Draft) Drafts {
	at := slices.IndexFunc(drafts, func(other *Draft) bool {
		return slices.Equal(other.header, d.header) && other.trigger() == d.trigger()
	})
	if at < 0 {
		return append(drafts, d)
	}
	lesser := drafts[at]
	if lesser.rows >= d.rows {
		lesser, d = d, lesser
	}
	for _, c := range lesser.Columns {
		isSame := func(other *Column) bool { return other.source() == c.source() }
		if d.has(isSame) {
			continue
		}
		if c.IsUsed() && d.usedAs(c.variable) != nil {
			c.ask("Other rows have the meter that its name says")
		}
		d.Columns = append(d.Columns, c)
	}
	d.review()
	drafts[at] = d
	return drafts
}

// name numbers the drafts. A name becomes the supplier's, which exports can have, and a file's may be a home's id.
func (drafts Drafts) name(existing []importer.Import) {
	number := 0
	isTaken := func(i importer.Import) bool {
		return strings.EqualFold(i.Name, importer.DraftName+strconv.Itoa(number))
	}
	for i, d := range drafts {
		number++
		for slices.ContainsFunc(existing, isTaken) {
			number++
		}
		d.name = importer.DraftName + strconv.Itoa(number)
		if at := slices.IndexFunc(drafts, func(other *Draft) bool { return other.File == d.File }); at < i {
			d.supplier = drafts[at].name
		}
	}
}
