package parquet

// carryBooleans joins a chunk's pages into one, as bits and without a cell for each row.
// R's nanoparquet 0.4.3 silently misreads booleans in several pages, which is how pyarrow stores over 20,000.
func (d *decoder) carryBooleans(l *leaf) (*Chunk, error) {
	var err error
	chunk := encodeWith(Bool, int(d.chunk.values), func(e *encoder) {
		if err = d.readBooleans(l, &e.booleans, &e.present); err == nil {
			e.addBits(&e.booleans)
		}
	})
	if err != nil {
		return nil, err
	}
	return chunk, nil
}

// readBooleans sets the values of a whole chunk, and the rows that have one.
func (d *decoder) readBooleans(l *leaf, values, present *bitmap) error {
	values.reset()
	present.reset()
	rows := int(d.chunk.values)
	err := d.eachPage(span{0, rows}, func(h *pageHeader, body []byte, _ span) error {
		if h.kind == dictionaryPage {
			return errNotCopied
		}
		page, err := d.openDataPage(h, body, l, span{0, h.values}, present)
		if err != nil {
			return err
		}
		return eachBooleanRun(page, func(run hybridRun) { values.addRun(run, span{0, run.count}) })
	})
	if err != nil {
		return err
	}
	if present.len != rows {
		return damaged("the pages hold %d rows and the footer says %d", present.len, rows)
	}
	return d.checkNulls(rows - values.len)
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
	values := bitmap{words: make([]uint64, 0, (f.Len()+wordBits-1)/wordBits)}
	err := d.readBooleans(file.leaf(field.Name), &values, &d.present)
	return values.words, err == nil && values.len == f.Len()
}
