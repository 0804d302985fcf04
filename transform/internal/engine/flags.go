package engine

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const rowsPerWord = 64

// flags is the memory for the two columns that say how a meter's rows were filled.
type flags struct {
	hasType, isImputed []uint64 // a bit per row
	types              []int64  // of the rows that have one
}

// encode passes over the rows that are far from any that were touched.
func (f *flags) encode(series *impute.Series, touched []impute.Gap) (types, isImputed *store.Chunk) {
	rows := len(series.Methods)
	words := (rows + rowsPerWord - 1) / rowsPerWord
	f.hasType = data.Resize(f.hasType, words)
	f.isImputed = data.Resize(f.isImputed, words)
	f.types = data.Resize(f.types, rows)[:0]
	clear(f.hasType)
	clear(f.isImputed)

	word := 0
	for i := range touched {
		for word = max(word, touched[i].From/rowsPerWord); word*rowsPerWord < touched[i].To; word++ {
			f.addWord(series, word)
		}
	}
	return store.EncodeSparse(f.hasType, f.types, rows), store.EncodeBits(f.isImputed, rows)
}

// addWord has no branch on a row's flags, since those of a meter with many gaps cannot be foreseen.
func (f *flags) addWord(series *impute.Series, word int) {
	from := word * rowsPerWord
	methods := series.Methods[from:min(from+rowsPerWord, len(series.Methods))]
	filled := series.Filled[from:][:len(methods)]
	count := len(f.types)
	types := f.types[:count+len(methods)]
	var hasType, isImputed uint64
	for i, method := range methods {
		types[count] = int64(method)
		count += data.OneIf(method != 0)
		hasType |= uint64(data.OneIf(method != 0)) << (i % rowsPerWord)
		isImputed |= uint64(impute.OneIfImputed(method, filled[i])) << (i % rowsPerWord)
	}
	f.types = types[:count]
	f.hasType[word] = hasType
	f.isImputed[word] = isImputed
}
