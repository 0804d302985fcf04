package source

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/ingest"
	"github.com/etd-explorer/etd/data/store"
)

// rowSet is the rows of one key.
type rowSet struct {
	*rowReader
	key frame.Key
	// issues is nil unless the rows are forecasts.
	stamps, issues []data.Stamp
	values         [][]float64
	texts          []words
	files          []string
	origins        [][2]int32 // an index of files, and a line
}

func (r *rowReader) newSet(key frame.Key) *rowSet {
	return &rowSet{rowReader: r, key: key, values: make([][]float64, len(r.own)), texts: make([]words, len(r.own))}
}

func (s *rowSet) add(rows *ingest.Rows, row int) {
	s.stamps = append(s.stamps, rows.Stamps[0][row])
	s.origins = append(s.origins, [2]int32{int32(len(s.files) - 1), rows.Lines[row]})
	if len(rows.Stamps) > 1 {
		s.issues = append(s.issues, rows.Stamps[1][row])
	}
	numbers := rows.Numbers
	texts := rows.Texts
	for i, field := range s.own {
		if field.Kind == store.Text {
			s.values[i] = append(s.values[i], s.texts[i].number(texts[0][row]))
			texts = texts[1:]
		} else {
			s.values[i] = append(s.values[i], numbers[0][row])
			numbers = numbers[1:]
		}
	}
}

func (s *rowSet) where(row int) string {
	return fmt.Sprintf("%s, line %d", s.files[s.origins[row][0]], s.origins[row][1])
}

func (s *rowSet) compare(a, b int) int {
	if s.issues != nil && s.issues[a] != s.issues[b] {
		return cmp.Compare(s.issues[a], s.issues[b])
	}
	return cmp.Compare(s.stamps[a], s.stamps[b])
}

// settle sorts the rows by issue and time, and makes one of those that have both in common.
func (s *rowSet) settle(how frame.Stat, note func(string)) error {
	order := make([]int, 0, len(s.stamps))
	tidy := true
	for row, stamp := range s.stamps {
		if stamp != data.NoStamp && (s.issues == nil || s.issues[row] != data.NoStamp) {
			order = append(order, row)
			tidy = tidy && (row == 0 || s.compare(row-1, row) < 0)
		}
	}
	if left := len(s.stamps) - len(order); left > 0 {
		note(fmt.Sprintf("%s: left out %s in the hour that spring skips, or without an issue time", s.files[0], data.Count(left, "row")))
	} else if tidy {
		return nil
	}
	slices.SortStableFunc(order, s.compare)
	var stamps, issues []data.Stamp
	values := make([][]float64, len(s.values))
	for from, to := 0, 0; from < len(order); from = to {
		for to = from + 1; to < len(order) && s.compare(order[from], order[to]) == 0; {
			to++
		}
		stamps = append(stamps, s.stamps[order[from]])
		if s.issues != nil {
			issues = append(issues, s.issues[order[from]])
		}
		for i := range values {
			v, err := s.unite(i, order[from:to], how)
			values[i] = append(values[i], v)
			if err != nil {
				return err
			}
		}
	}
	s.stamps = stamps
	s.issues = issues
	s.values = values
	return nil
}

func (s *rowSet) unite(field int, rows []int, how frame.Stat) (float64, error) {
	first := s.values[field][rows[0]]
	values := s.values[field]
	if len(rows) == 1 {
		return first, nil
	}
	rows = slices.DeleteFunc(slices.Clone(rows), func(row int) bool { return data.IsNull(values[row]) })
	other := slices.IndexFunc(rows, func(row int) bool { return values[row] != values[rows[0]] })
	switch {
	case len(rows) == 0:
		return first, nil
	case other < 0:
		return values[rows[0]], nil
	case how == "":
		return 0, fmt.Errorf("%s has two values at %v UTC, in %s and %s; by tells series apart, timezone names a local clock, and duplicates: mean, first or last settles it",
			s.own[field].Name, s.stamps[rows[0]], s.where(rows[0]), s.where(rows[other]))
	}
	c := *s.fields[field]
	for i, row := range rows {
		c.Stamps = append(c.Stamps, data.Stamp(i))
		c.Values = append(c.Values, values[row])
		c.Step = 1
	}
	return frame.Binning{Edges: []data.Stamp{0, data.Stamp(len(rows))}}.Bin(&c, c.Fitting(how))[0][0], nil
}

func (s *rowSet) columns() (columns []*frame.Column) {
	for i, field := range s.fields {
		c := *field
		c.Stamps = s.stamps
		c.Values = s.values[i]
		c.Words = s.texts[i].list
		columns = append(columns, &c)
	}
	return columns
}
