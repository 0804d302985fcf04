package report

import (
	"github.com/etd-explorer/etd/data/export"
	"github.com/etd-explorer/etd/transform/analysis"
	"github.com/etd-explorer/etd/transform/carpet"
)

// Digest is a report that reads no dataset, and so has nothing but what it is given.
type Digest struct {
	Title, Summary string
	Warnings       []string
	Tables         []*export.ResultTable
	Carpets        []*carpet.Picture
	Results        []*analysis.Result
}

// HTML returns one self-contained page, which looks like that of [HTML].
func (d Digest) HTML() ([]byte, error) {
	p := page{Title: d.Title, Subtitle: d.Summary, Warnings: d.Warnings}
	for _, table := range d.Tables {
		if shown := pageTableOf(table); shown != nil {
			p.OpenTables = append(p.OpenTables, shown)
		}
	}
	for _, picture := range d.Carpets {
		if err := p.addCarpet(picture.Carpet, answer{Caption: picture.Caption, RestsOn: picture.RestsOn}); err != nil {
			return nil, err
		}
	}
	for _, result := range d.Results {
		if err := p.addResult(result, result.Notes, nil); err != nil {
			return nil, err
		}
	}
	return p.render()
}
