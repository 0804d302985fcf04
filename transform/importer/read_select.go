package importer

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/etd-explorer/etd/data/ingest"
)

// selection is a selector on the indexes of Texts.
type selection map[int][]wantedText

// wantedText is plain.
type wantedText struct {
	text     string
	isPrefix bool
	// fraction is the value of a text such as 0.001, which a spreadsheet may save as 1E-03. It is 0 for any other.
	fraction float64
}

// fractionIn is 0 for a text that is no number between 0 and 1. Larger ones may be ids, which must match as text.
func fractionIn(text string) float64 {
	v, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	if err == nil && 0 < v && v < 1 {
		return v
	}
	return 0
}

func isWanted(wanted []wantedText, cell string) bool {
	plain := ingest.Plain(cell)
	return slices.ContainsFunc(wanted, func(w wantedText) bool {
		if w.fraction != 0 {
			return fractionIn(cell) == w.fraction
		}
		return plain == w.text || w.isPrefix && strings.HasPrefix(plain, w.text)
	})
}

// matches tells for each row whether a selection holds. It is nil for an empty selection.
func (s selection) matches(rows *ingest.Rows) []bool {
	if len(s) == 0 {
		return nil
	}
	holds := slices.Repeat([]bool{true}, len(rows.Lines))
	for at, wanted := range s {
		verdicts := map[string]bool{}
		for row, text := range rows.Texts[at] {
			is, seen := verdicts[text]
			if !seen {
				is = isWanted(wanted, text)
				verdicts[text] = is
			}
			holds[row] = holds[row] && is
		}
	}
	return holds
}

func (b *binder) selection(s selector) selection {
	bound := selection{}
	for _, name := range slices.Sorted(maps.Keys(s)) {
		at := b.text(name)
		for _, text := range s[name] {
			wanted := wantedText{text: ingest.Plain(text), fraction: fractionIn(text)}
			wanted.isPrefix = wanted.text != "" && strings.HasSuffix(text, "*") // alone, a star is a supplier's mark
			bound[at] = append(bound[at], wanted)
		}
	}
	return bound
}

// status is a selection whose columns the files of a built-in import may lack.
func (b *binder) status(s selector) selection {
	for name := range s {
		if b.from.builtIn && !b.table.Has(name) {
			return nil
		}
	}
	return b.selection(s)
}

// selectsAtTop reports a feed that has one of the table's top rows.
func (b *binder) selectsAtTop(f feed) bool {
	return len(f.when) == 0 || slices.ContainsFunc(b.table.Top, func(row []string) bool {
		for at, wanted := range f.when {
			if column := b.Texts[at]; column >= len(row) || !isWanted(wanted, row[column]) {
				return false
			}
		}
		return true
	})
}
