package draft

import (
	"context"
	"strings"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/ingest"
)

const (
	// mostTexts are told apart in a column. Any others share a code.
	mostTexts = 10_000
	// mostCells bound the memory. Beyond them, only the rows with a label that has had few are kept.
	mostCells   = 2_000_000
	rowsOfLabel = 20_000
	// mostLabels is the number of registers or sensors that a column can name.
	mostLabels = 64
)

// textColumn has a code for each row's text.
type textColumn struct {
	name  string
	codes []int32
	// texts and counts are by code.
	texts  []string
	counts []int
	byText map[string]int32
}

func (c *textColumn) codeOf(text string) int32 {
	code, found := c.byText[text]
	if found || len(c.texts) == mostTexts {
		return code
	}
	code = int32(len(c.texts))
	text = strings.Clone(text)
	c.byText[text] = code
	c.texts = append(c.texts, text)
	c.counts = append(c.counts, 0)
	return code
}

// contents is a sheet's rows.
type contents struct {
	*layout
	// stamps are in UTC if zoned, and else as they were written.
	stamps []data.Stamp
	zoned  bool
	// values has a slice for each of the numbers, and labels one for each of the texts.
	values [][]float64
	labels []*textColumn
}

func (l *layout) read(ctx context.Context, dates *ingest.Dates) (*contents, error) {
	c := &contents{layout: l, values: make([][]float64, len(l.numbers))}
	for _, column := range l.texts {
		c.labels = append(c.labels, &textColumn{name: l.Header[column], byText: map[string]int32{}})
	}
	columns := ingest.Columns{
		Times:   []ingest.TimeColumn{{Date: l.date, Clock: l.clock}},
		Numbers: l.numbers,
		Texts:   l.texts,
		Dates:   dates,
		Decimal: l.decimal(),
	}
	return c, l.Parse(ctx, columns, c.add)
}

func (c *contents) add(rows *ingest.Rows) error {
	c.zoned = rows.Zoned[0]
	codes := make([]int32, len(c.labels))
	for row, stamp := range rows.Stamps[0] {
		isWanted := len(c.stamps)*(1+len(c.values)+len(c.labels)) < mostCells
		for i, label := range c.labels {
			codes[i] = label.codeOf(rows.Texts[i][row])
			isWanted = isWanted || len(label.texts) <= mostLabels && label.counts[codes[i]] < rowsOfLabel
		}
		if !isWanted || stamp == data.NoStamp {
			continue
		}
		c.stamps = append(c.stamps, stamp)
		for i := range c.values {
			c.values[i] = append(c.values[i], rows.Numbers[i][row])
		}
		for i, label := range c.labels {
			label.codes = append(label.codes, codes[i])
			label.counts[codes[i]]++
		}
	}
	return nil
}
