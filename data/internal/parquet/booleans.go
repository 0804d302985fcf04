package parquet

// carryBooleans joins a chunk's pages into one, as bits and without a cell for each row.
// R's nanoparquet 0.4.3 silently misreads booleans in several pages, which is how pyarrow stores over 20,000.
func (d *decoder) carryBooleans(l *leaf) (*Chunk, error) {
	var err error
	chunk := encodeWith(Bool, int(d.chunk.values), func(e *encoder) {
		values := bitWriter{words: e.dense[:0]}
		if e.present, err = d.readBooleans(l, &values, e.present[:0]); err != nil {
			return
		}
		e.dense = values.words
		e.addBits(values.words, values.count)
	})
	if err != nil {
		return nil, err
	}
	return chunk, nil
}

// readBooleans writes the values of a whole chunk, and appends the rows that have one to present.
func (d *decoder) readBooleans(l *leaf, values *bitWriter, present []span) ([]span, error) {
	rows := int(d.chunk.values)
	firstRow := 0
	err := d.eachPage(span{0, rows}, func(h *pageHeader, body []byte, _ span) error {
		if h.kind == dictionaryPage {
			return errNotCopied
		}
		page, err := d.openDataPage(h, body, l)
		if err != nil {
			return err
		}
		for _, s := range d.present {
			present = addSpan(present, firstRow+s.from, firstRow+s.to)
		}
		firstRow += h.values
		return eachBooleanRun(page, values.addRun)
	})
	if err != nil {
		return present, err
	}
	if firstRow != rows {
		return present, damaged("the pages hold %d rows and the footer says %d", firstRow, rows)
	}
	return present, d.checkNulls(rows - values.count)
}

// ReadBits reads a boolean column as a bit per row of the grid, which is set where it is true.
func (f *GridReader) ReadBits(name string) ([]uint64, error) {
	field := Field{Name: name, Kind: Bool}
	if words, found := f.storedBits(field); found {
		return words, nil
	}
	column := spareColumns.Get().(*Column)
	defer spareColumns.Put(column)
	if err := f.Read(field, column); err != nil {
		return nil, err
	}
	return packBits(nil, column.cells), nil // a null is even
}

// storedBits takes those of a chunk that has a value for each row of the grid, which spares a cell for each.
// It leaves a chunk with a fault to [GridReader.Read], which names that.
func (f *GridReader) storedBits(field Field) (words []uint64, found bool) {
	stored := f.unchanged(field)
	if stored == nil || stored.nulls > 0 {
		return nil, false
	}
	file := f.parts[0].file
	d := decoders.Get().(*decoder)
	defer decoders.Put(d)
	d.start(f.handles[file], stored)
	values := bitWriter{words: make([]uint64, 0, (f.Len()+63)/64)}
	_, err := d.readBooleans(file.leaf(field.Name), &values, nil)
	return values.words, err == nil && values.count == f.Len()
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
