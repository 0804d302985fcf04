package parquet

// carryBooleans joins a chunk's pages into one, as bits and without a cell for each row.
// R's nanoparquet 0.4.3 silently misreads booleans in several pages, which is how pyarrow stores over 20,000.
func (d *decoder) carryBooleans(l *leaf) (*Chunk, error) {
	rows := int(d.chunk.values)
	var err error
	chunk := encodeWith(Bool, rows, func(e *encoder) {
		e.present = e.present[:0]
		values := bitWriter{words: e.dense[:0]}
		firstRow := 0
		err = d.eachPage(span{0, rows}, func(h *pageHeader, body []byte, _ span) error {
			if h.kind == dictionaryPage {
				return errNotCopied
			}
			page, err := d.openDataPage(h, body, l)
			if err != nil {
				return err
			}
			for _, s := range d.present {
				e.present = addSpan(e.present, firstRow+s.from, firstRow+s.to)
			}
			firstRow += h.values
			return eachBooleanRun(page, values.addRun)
		})
		if err == nil && firstRow != rows {
			err = damaged("the pages hold %d rows and the footer says %d", firstRow, rows)
		}
		if err != nil {
			return
		}
		e.dense = values.words
		e.addBits(values.words, values.count)
	})
	if err != nil {
		return nil, err
	}
	return chunk, d.checkNulls(int(chunk.nulls))
}

// bitWriter collects bits, the first in the lowest place.
type bitWriter struct {
	words []uint64
	count int
}

func (w *bitWriter) addRun(run hybridRun) {
	for base := 0; base < run.count; base += 64 {
		n := min(run.count-base, 64)
		word := run.value * (1<<n - 1)
		if run.packed != nil {
			word = bitsFrom(run.packed, base, run.count)
		}
		used := w.count % 64
		if used > 0 {
			w.words[len(w.words)-1] |= word << used
		}
		if used == 0 || used+n > 64 {
			w.words = append(w.words, word>>((64-used)%64))
		}
		w.count += n
	}
}
