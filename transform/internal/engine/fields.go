package engine

import (
	"cmp"
	"fmt"
	"strconv"
	"sync"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
)

// maxFields leaves room in a file for the columns that the stages add.
const maxFields = store.MaxColumns / 2

// fixedKind returns the kind that a known column has in every table.
func fixedKind(name string) (store.Kind, bool) {
	v := data.Describe(name)
	switch {
	case v.Name != name:
		return store.Empty, false
	case name == data.ReadingDate:
		return store.Time, true
	case name == data.HouseholdID || name == data.ProjectID:
		return store.Int, true
	default:
		return store.Float, v.Role != data.RoleOther && v.Role != data.RoleFlag
	}
}

// surveyedColumn is what a footer says of a column.
type surveyedColumn struct {
	store.Field
	isAllNull  bool
	unreadable error
}

// shapes lets homes that have the same columns share the list of them. It is safe for concurrent use.
type shapes struct{ known sync.Map }

func (s *shapes) of(rows store.Rows) []surveyedColumn {
	var columns []surveyedColumn
	var key []byte
	for _, field := range rows.Fields() {
		c := surveyedColumn{Field: field, isAllNull: rows.AllNull(field.Name), unreadable: rows.Unreadable(field.Name)}
		columns = append(columns, c)
		key = append(key, field.Name...)
		key = append(key, 0, byte(field.Kind))
		key = strconv.AppendBool(key, c.isAllNull)
		if c.unreadable != nil {
			key = append(key, c.unreadable.Error()...)
		}
	}
	shared, _ := s.known.LoadOrStore(string(key), columns)
	return shared.([]surveyedColumn)
}

// unitedField is a column as the homes so far have it.
type unitedField struct {
	store.Field
	// voter is the first home that has values in it.
	voter *surveyedHome
}

// uniteFields gives each column the kind that holds all its values, and marks a home as bad if there is none.
func (s *survey) uniteFields() {
	disputed := s.disputedFields()
	unreadable := s.unreadableFields()
	byName := map[string]*unitedField{}
	var inOrder []*unitedField
	for _, h := range s.homes {
		if !h.isUsable() {
			continue
		}
		for _, field := range h.columns {
			_, isFixed := fixedKind(field.Name)
			if data.IsScratch(field.Name) || !isFixed && unreadable[field.Name] != nil {
				continue
			}
			if byName[field.Name] == nil {
				byName[field.Name] = &unitedField{Field: field.Field}
				inOrder = append(inOrder, byName[field.Name])
			}
			clash := byName[field.Name].add(h, field, disputed[field.Name])
			h.err = cmp.Or(h.err, clash)
		}
	}

	for _, united := range inOrder {
		s.fields = append(s.fields, united.Field)
	}
	if len(s.fields) > maxFields {
		s.problems = append(s.problems,
			fmt.Errorf("the tables have %d different columns, which is over the limit of %d", len(s.fields), maxFields))
	}
}

// add takes in one home's column. One without values has no say, since pandas stores those as whatever it likes.
func (u *unitedField) add(h *surveyedHome, field surveyedColumn, isDisputed bool) error {
	if fixed, isFixed := fixedKind(field.Name); isFixed {
		u.Kind = fixed // reading checks it
		return nil
	}
	if field.isAllNull || isDisputed && h.readsAsNull(field.Field) {
		u.Kind = cmp.Or(u.Kind, field.Kind)
		return nil
	}
	if u.voter == nil {
		u.Kind = field.Kind
		u.voter = h
		return nil
	}
	united, ok := u.Kind.Unite(field.Kind)
	if !ok {
		return fmt.Errorf("%s: column %s holds %v, but household %d has %v there",
			h.path, field.Name, field.Kind, u.voter.ID, u.Kind)
	}
	u.Kind = united
	return nil
}

func (h *surveyedHome) readsAsNull(field store.Field) bool {
	rows, err := h.rows()
	return err == nil && rows.ReadsAsNull(field)
}

// unreadableFields has the reason for each column that some home stores in a way that we cannot read.
// Unless the pipeline needs such a column, the outputs go without it.
func (s *survey) unreadableFields() map[string]error {
	reasons := map[string]error{}
	for _, h := range s.homes {
		for _, field := range h.columns {
			if field.unreadable != nil && reasons[field.Name] == nil {
				reasons[field.Name] = field.unreadable
			}
		}
	}
	return reasons
}

// disputedFields names the columns whose kind is not the same in all homes.
func (s *survey) disputedFields() map[string]bool {
	kinds := map[string]store.Kind{}
	disputed := map[string]bool{}
	for _, h := range s.homes {
		for _, field := range h.columns {
			if kind, seen := kinds[field.Name]; seen && kind != field.Kind {
				disputed[field.Name] = true
			}
			kinds[field.Name] = field.Kind
		}
	}
	return disputed
}
