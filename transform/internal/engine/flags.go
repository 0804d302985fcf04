package engine

import (
	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/transform/internal/impute"
)

const (
	rowsPerWord = 64
	// rowsPerBlock are looked at together. They fill two lines of the cache in each series.
	rowsPerBlock = 16
)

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

	block := 0
	for i := range touched {
		for block = max(block, touched[i].From/rowsPerBlock); block*rowsPerBlock < touched[i].To; block++ {
			f.addBlock(series, block*rowsPerBlock)
		}
	}
	return store.EncodeSparse(f.hasType, f.types, rows), store.EncodeBits(f.isImputed, rows)
}

// addBlock has no branch on a row's flags, since those of a meter with many gaps cannot be foreseen.
func (f *flags) addBlock(series *impute.Series, from int) {
	methods := series.Methods[from:min(from+rowsPerBlock, len(series.Methods))]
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
	f.hasType[from/rowsPerWord] |= hasType << (from % rowsPerWord)
	f.isImputed[from/rowsPerWord] |= isImputed << (from % rowsPerWord)
}
