package parquet

import (
	"bytes"
	"errors"
	"slices"
	"testing"
)

func TestAChunkThatLacksARequiredFieldIsRefused(t *testing.T) {
	// In the compact protocol, this form of a field is its type, and then its id and its value in zigzag.
	const (
		stop   = 0
		i32    = 5
		i64    = 6
		list   = 9
		object = 12
		// A list starts with its length and the type of its elements.
		oneI32    = 1<<4 | i32
		oneObject = 1<<4 | object
	)
	required := map[string][]byte{
		"type":                  {i32, 2 * 1, 2 * 5},
		"encodings":             {list, 2 * 2, oneI32, 0},
		"codec":                 {i32, 2 * 4, 0},
		"num_values":            {i64, 2 * 5, 2 * 3},
		"total_compressed_size": {i64, 2 * 7, 2 * 40},
		"data_page_offset":      {i64, 2 * 9, 2 * 4},
	}
	without := func(lacking string) (rowGroup, error) {
		var fields []byte
		for name, field := range required {
			if name != lacking {
				fields = append(fields, field...)
			}
		}
		chunk := slices.Concat([]byte{i64, 2 * 2, 0, object, 2 * 3}, fields, []byte{stop, stop})
		group := slices.Concat([]byte{list, 2 * 1, oneObject}, chunk, []byte{i64, 2 * 3, 2 * 3, stop})
		r := groupReader{structReader: structReader{in: compactProtocol(bytes.NewBuffer(group))}}
		return r.read()
	}

	group, err := without("")
	if err != nil || group.rows != 3 || group.chunks[0].size != 40 || group.chunks[0].offset != 4 {
		t.Fatalf("a whole group reads as %+v, %v", group, err)
	}
	for name := range required {
		if _, err := without(name); !errors.Is(err, ErrDamaged) {
			t.Errorf("without %s the error is %v", name, err)
		}
	}
}
