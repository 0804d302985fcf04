package ingest

// Split tells the rows of a batch apart by a key that follows from some of its Texts, such as the id of a home.
// It returns the keys in the order in which they first come, and the rows of each, where nil stands for all.
// The rows of a key mostly follow each other, so keyOf is asked only where those texts change.
func Split[K comparable](rows *Rows, texts []int, keyOf func(row int) (K, error)) ([]K, map[K][]int32, error) {
	var keys []K
	rowsOf := map[K][]int32{}
	for row := 0; row < len(rows.Lines); {
		key, err := keyOf(row)
		if err != nil {
			return nil, nil, err
		}
		end := rows.nextChange(row, texts)
		if end-row == len(rows.Lines) {
			return []K{key}, nil, nil
		}
		own, seen := rowsOf[key]
		if !seen {
			keys = append(keys, key)
		}
		for ; row < end; row++ {
			own = append(own, int32(row))
		}
		rowsOf[key] = own
	}
	return keys, rowsOf, nil
}

// nextChange returns the first row after one that differs from it in some texts, or the number of rows.
func (r *Rows) nextChange(from int, texts []int) int {
	if len(texts) == 0 {
		return len(r.Lines)
	}
	for row := from + 1; row < len(r.Lines); row++ {
		for _, i := range texts {
			if r.Texts[i][row] != r.Texts[i][from] {
				return row
			}
		}
	}
	return len(r.Lines)
}
