package audit

import (
	"fmt"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
)

// Cohort picks homes by project, by id and by a condition, all of which must hold.
// The zero Cohort has every home.
type Cohort struct {
	Projects, Households []int64
	Where                string
}

// Condition says the same as one expression.
func (c Cohort) Condition() string {
	var terms []string
	if len(c.Projects) > 0 {
		terms = append(terms, isAnyOf(data.ProjectID, c.Projects))
	}
	if len(c.Households) > 0 {
		terms = append(terms, isAnyOf(data.HouseholdID, c.Households))
	}
	if len(terms) == 0 {
		return c.Where
	}
	if strings.TrimSpace(c.Where) != "" {
		terms = append(terms, "("+c.Where+")")
	}
	return strings.Join(terms, " && ")
}

func isAnyOf(column string, ids []int64) string {
	terms := make([]string, len(ids))
	for i, id := range ids {
		terms[i] = fmt.Sprintf("%s == %d", column, id)
	}
	if len(terms) == 1 {
		return terms[0]
	}
	return "(" + strings.Join(terms, " || ") + ")"
}

// Check reports an id that picks no home, which among others would pass unnoticed.
func (c Cohort) Check(a *Audit) error { return c.CheckAmong(a.Households) }

// CheckAmong is [Cohort.Check] for some homes, in order of project.
func (c Cohort) CheckAmong(homes []data.Household) error {
	var projects []int64
	for _, h := range homes {
		projects = append(projects, h.Project)
	}
	projects = slices.Compact(projects)
	for _, id := range c.Projects {
		if !slices.Contains(projects, id) {
			return fmt.Errorf("there is no project %d; the projects are %s", id, data.Some(projects))
		}
	}
	for _, id := range c.Households {
		at := slices.IndexFunc(homes, func(h data.Household) bool { return h.ID == id })
		if at < 0 {
			return fmt.Errorf("there is no household %d; 'etd summary' lists them", id)
		}
		h := homes[at]
		if len(c.Projects) > 0 && !slices.Contains(c.Projects, h.Project) {
			return fmt.Errorf("household %d is in project %d, which --project leaves out", id, h.Project)
		}
	}
	return nil
}
