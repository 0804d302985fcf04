package analysis

import (
	"slices"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/export"
)

// cell is null in files for the group without a value.
func (g homeGroup) cell() any { return export.Cell{Value: g.value, Text: g.name()} }

// mergeTables puts the groups' tables of one name below each other, after a column with the group.
func (j *job) mergeTables(answers []groupAnswer) {
	merged := map[string]*Table{}
	for _, a := range answers {
		for _, own := range a.job.Tables {
			if merged[own.Name] == nil {
				merged[own.Name] = j.table(own.Name, groupColumn)
				merged[own.Name].Title = own.Title
				merged[own.Name].IsCurve = own.IsCurve
			}
			all := merged[own.Name]
			for _, column := range own.Columns {
				if !slices.Contains(all.Names(), column.Name) {
					all.Columns = append(all.Columns, column)
				}
			}
		}
	}
	for _, a := range answers {
		for _, own := range a.job.Tables {
			merged[own.Name].addGroup(a.cell(), own)
		}
	}
}

func (t *Table) addGroup(group any, own *Table) {
	places := make([]int, len(own.Columns))
	for i, column := range own.Columns {
		places[i] = slices.Index(t.Names(), column.Name)
	}
	if len(t.Links) == len(t.Rows) {
		t.Links = append(t.Links, own.Links...)
	}
	for _, row := range own.Rows {
		cells := make([]any, len(t.Columns))
		cells[0] = group
		for i, cell := range row {
			cells[places[i]] = cell
		}
		t.Add(cells...)
	}
}

// listGroups adds the table with each group's facts, and what those rest on.
func (j *job) listGroups(answers []groupAnswer) error {
	var facts []string
	for _, a := range answers {
		if a.err == nil {
			facts = append(facts, a.job.factNames()...)
		}
	}
	facts = unique(facts)
	basis := []string{"rows_" + ImputedColumn, "step", "first_day", "last_day", "remark"}
	table := j.table(GroupsTable, slices.Concat([]string{groupColumn, "homes"}, facts, basis)...)
	for i, name := range facts {
		if name == groupColumn || name == "homes" || slices.Contains(basis, name) {
			table.Columns[2+i].Name = "fact_" + name
		}
	}
	for _, a := range answers {
		cells := []any{a.cell(), len(a.job.used)}
		if a.err != nil {
			cells = append([]any{a.cell(), 0}, make([]any, len(facts)+len(basis)-1)...)
			table.Add(append(cells, a.err.Error())...)
			continue
		}
		own := a.job
		if err := own.conclude(); err != nil {
			return err
		}
		for _, name := range facts {
			value, has := own.Facts[name]
			if !has {
				value = data.Null()
			}
			cells = append(cells, value)
		}
		firstDay := own.local(own.chosenSpan().From).Format(time.DateOnly)
		lastDay := own.local(own.chosenSpan().To - 1).Format(time.DateOnly)
		table.Add(append(cells, 100*own.Imputed, own.describeSteps(), firstDay, lastDay, nil)...)
	}
	return nil
}

// unique keeps the first of equal names.
func unique(names []string) (kept []string) {
	for _, name := range names {
		if !slices.Contains(kept, name) {
			kept = append(kept, name)
		}
	}
	return kept
}
