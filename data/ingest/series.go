package ingest

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/frame"
	"github.com/etd-explorer/etd/data/store"
)

// Series is columns of package frame in the making. Its rows may be in any order, share a moment or lack one, and
// each knows where it came from. It owns its slices, and changes them in place.
// After [Series.Settle] the columns are done.
type Series struct {
	Stamps []data.Stamp
	// Issues is nil unless the rows have a second time, as a forecast has that of its issue.
	// Rows are then in order of their issue first, and two are of one moment only if both times are the same.
	Issues  []data.Stamp
	Origins []Origin
	// Columns have a value for each row. They get their stamps from Settle.
	Columns []*frame.Column

	// isShared says that another series may have the same Stamps and Origins.
	isShared bool
	// words has, by column, the index of each text in its Words.
	words map[*frame.Column]map[string]float64
}

// Origin is where a row came from: a line of a part of the input. The caller numbers the parts, such as by file.
type Origin struct{ Part, Line int32 }

// Add appends some rows of a batch, where nil picks all. The columns of text take the batch's Texts in order, and the
// others its Numbers. A column whose slice in the batch is nil gets nulls.
func (s *Series) Add(rows *Rows, picked []int32, part int) {
	s.Stamps = appendPicked(s.Stamps, rows.Stamps[0], picked)
	if len(rows.Stamps) > 1 {
		s.Issues = appendPicked(s.Issues, rows.Stamps[1], picked)
	}
	s.Origins = slices.Grow(s.Origins, len(s.Stamps)-len(s.Origins))
	for line := range eachPicked(rows.Lines, picked) {
		s.Origins = append(s.Origins, Origin{Part: int32(part), Line: line})
	}

	numbers := rows.Numbers
	texts := rows.Texts
	for _, c := range s.Columns {
		if c.Kind == store.Text {
			s.addTexts(c, texts[0], picked)
			texts = texts[1:]
		} else {
			c.Values = appendPicked(c.Values, numbers[0], picked)
			numbers = numbers[1:]
		}
		if lacking := len(s.Stamps) - len(c.Values); lacking > 0 {
			c.Values = append(c.Values, data.Nulls(lacking)...)
		}
	}
}

func eachPicked[T any](cells []T, picked []int32) iter.Seq[T] {
	if picked == nil || cells == nil {
		return slices.Values(cells)
	}
	return func(yield func(T) bool) {
		for _, row := range picked {
			if !yield(cells[row]) {
				return
			}
		}
	}
}

func appendPicked[T any](to, cells []T, picked []int32) []T {
	if picked == nil || cells == nil {
		return append(to, cells...)
	}
	to = slices.Grow(to, len(picked))
	for _, row := range picked {
		to = append(to, cells[row])
	}
	return to
}

func (s *Series) addTexts(c *frame.Column, texts []string, picked []int32) {
	if s.words == nil {
		s.words = map[*frame.Column]map[string]float64{}
	}
	if s.words[c] == nil {
		s.words[c] = map[string]float64{"": data.Null()}
	}
	indexes := s.words[c]
	for text := range eachPicked(texts, picked) {
		index, known := indexes[text]
		if !known {
			text = strings.Clone(text)
			index = float64(len(c.Words))
			indexes[text] = index
			c.Words = append(c.Words, text)
		}
		c.Values = append(c.Values, index)
	}
}

// Keep leaves the rows for which a test holds. It asks in order, and a row is as it was when it is asked about.
func (s *Series) Keep(holds func(row int) bool) {
	kept := 0
	for row := range s.Stamps {
		if !holds(row) {
			continue
		}
		if kept < row {
			s.move(row, kept)
		}
		kept++
	}
	s.truncate(kept)
}

// ShareRows takes another series' stamps and origins in the place of its own, if they are the same, as those of
// one file's columns mostly are. Whoever changes either in place must call [Series.Own] first.
func (s *Series) ShareRows(other *Series) bool {
	if !slices.Equal(s.Stamps, other.Stamps) || !slices.Equal(s.Origins, other.Origins) {
		return false
	}
	other.Stamps = slices.Clip(other.Stamps) // so that appending copies
	other.Origins = slices.Clip(other.Origins)
	other.isShared = true
	s.Stamps = other.Stamps
	s.Origins = other.Origins
	s.isShared = true
	for _, c := range s.Columns {
		if c.Stamps != nil {
			c.Stamps = s.Stamps
		}
	}
	return true
}

// Own gives the series stamps and origins that it shares with no other.
func (s *Series) Own() {
	if s.isShared {
		s.Stamps = slices.Clone(s.Stamps)
		s.Origins = slices.Clone(s.Origins)
		s.isShared = false
	}
}

func (s *Series) move(from, to int) {
	s.Own()
	s.Stamps[to] = s.Stamps[from]
	s.Origins[to] = s.Origins[from]
	if s.Issues != nil {
		s.Issues[to] = s.Issues[from]
	}
	for _, c := range s.Columns {
		c.Values[to] = c.Values[from]
	}
}

func (s *Series) truncate(rows int) {
	s.Stamps = s.Stamps[:rows:rows]
	s.Origins = s.Origins[:rows:rows]
	if s.Issues != nil {
		s.Issues = s.Issues[:rows]
	}
	for _, c := range s.Columns {
		c.Values = c.Values[:rows]
	}
}

// compare orders two rows by their moment.
func (s *Series) compare(a, b int) int {
	if s.Issues != nil && s.Issues[a] != s.Issues[b] {
		return cmp.Compare(s.Issues[a], s.Issues[b])
	}
	return cmp.Compare(s.Stamps[a], s.Stamps[b])
}

func (s *Series) isSorted() bool {
	if s.Issues == nil {
		return slices.IsSorted(s.Stamps)
	}
	for row := 1; row < len(s.Stamps); row++ {
		if s.compare(row-1, row) > 0 {
			return false
		}
	}
	return true
}

// Sort puts the rows in order of time. Those of one moment keep the order in which they came.
func (s *Series) Sort() {
	if s.isSorted() {
		return
	}
	order := make([]int32, len(s.Stamps))
	for row := range order {
		order[row] = int32(row)
	}
	// A stable sort would take several times as long.
	slices.SortFunc(order, func(a, b int32) int { return cmp.Or(s.compare(int(a), int(b)), cmp.Compare(a, b)) })

	s.Stamps = appendPicked(nil, s.Stamps, order)
	s.Issues = appendPicked(nil, s.Issues, order)
	s.Origins = appendPicked(nil, s.Origins, order)
	for _, c := range s.Columns {
		c.Values = appendPicked(nil, c.Values, order)
	}
}

// Settle sorts the rows, leaves one for each moment, and gives the columns their stamps. Where the rows from one up
// to another share a moment, it calls unite, which has to leave the values that count in the first of them.
func (s *Series) Settle(unite func(from, to int) error) error {
	s.Sort()
	kept := 0
	for from := 0; from < len(s.Stamps); kept++ {
		to := from + 1
		for to < len(s.Stamps) && s.Stamps[to] == s.Stamps[from] && s.compare(from, to) == 0 {
			to++
		}
		if to-from > 1 {
			if err := unite(from, to); err != nil {
				return err
			}
		}
		if kept < from {
			s.move(from, kept)
		}
		from = to
	}
	s.truncate(kept)
	for _, c := range s.Columns {
		c.Stamps = s.Stamps
	}
	return nil
}
