package publish

import (
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/data/query"
	"github.com/etd-explorer/etd/data/store"
)

const (
	pseudonymColumn = "pseudonym"
	metadataFile    = "households.csv"
)

// resolveColumns spells the named columns as the index does.
func (p *publication) resolveColumns() error {
	var names []string
	for _, typed := range p.Columns {
		name, err := data.Resolve(strings.TrimSpace(typed), p.audit.AttributeNames())
		if err != nil {
			return fmt.Errorf("the columns of the index: %w", err)
		}
		if name != data.ProjectID && !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	p.Columns = names
	return nil
}

// alias is a home under its pseudonym.
type alias struct {
	data.Household
	pseudonym string
}

// aliases are drawn at random and kept nowhere. Within a project they are in their own order,
// since that of the homes would give the ids away.
func (p *publication) aliases() (all []alias) {
	const letters = 9 // with the h before them, no spreadsheet takes one for a number or a date
	taken := map[string]bool{}
	for _, project := range p.audit.ProjectIDs {
		first := len(all)
		for _, h := range p.audit.Included(project) {
			var pseudonym string
			for pseudonym == "" || taken[pseudonym] {
				pseudonym = "h" + strings.ToLower(rand.Text()[:letters])
			}
			taken[pseudonym] = true
			all = append(all, alias{Household: h, pseudonym: pseudonym})
		}
		slices.SortFunc(all[first:], func(a, b alias) int { return strings.Compare(a.pseudonym, b.pseudonym) })
	}
	return all
}

func (p *publication) writeHouseholdTables() error {
	aliases := p.aliases()
	fields := slices.Concat([]store.Field{
		{Name: data.ProjectID, Kind: store.Int},
		{Name: pseudonymColumn, Kind: store.Text},
		{Name: data.ReadingDate, Kind: store.Time},
	}, p.columns.fields())
	for _, interval := range p.intervals {
		table := interval.Households()
		rowsOf := func(i int) ([]*store.Column, error) { return p.householdRows(aliases[i], table) }
		if err := p.writeTable(table.File(), fields, len(aliases), rowsOf); err != nil {
			return err
		}
	}
	if len(p.Columns) == 0 {
		return nil
	}

	metadata := export.NewResultTable("households", append([]string{data.ProjectID, pseudonymColumn}, p.Columns...)...)
	for _, h := range aliases {
		cells := []any{h.Project, h.pseudonym}
		for _, name := range p.Columns {
			cells = append(cells, query.Attribute(h.Household, name))
		}
		metadata.Add(cells...)
	}
	return metadata.Write(p.ctx, p.path(metadataFile), nil)
}

func (p *publication) householdRows(h alias, table data.Table) ([]*store.Column, error) {
	held, err := p.audit.Holds(table, h.ID)
	if err != nil || !held {
		return nil, err
	}
	rows, err := p.audit.Select(table, h.ID)
	if err != nil {
		return nil, err
	}
	stamps := make([]data.Stamp, rows.Grid.Len)
	for row := range stamps {
		stamps[row] = rows.Grid.At(row)
	}
	var pseudonyms store.Column
	pseudonyms.Repeat(store.Text, h.pseudonym, len(stamps))
	projects := slices.Repeat([]int64{h.Project}, len(stamps))
	columns := []*store.Column{store.Ints(store.Int, projects), &pseudonyms, store.Ints(store.Time, stamps)}
	for _, field := range p.columns.fields() {
		values, err := rows.Series(field.Name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, store.Floats(values))
	}
	return columns, nil
}
