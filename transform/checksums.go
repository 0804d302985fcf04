package transform

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/parallel"
	"github.com/etd-explorer/etd/data/store"
)

// VerifyChecksums holds each output against the manifest. It returns how many
// files it checked, which is 0 without a manifest, and an error for each that differs.
func VerifyChecksums(ctx context.Context, folders store.Folders) (checked int, problems []error, err error) {
	m, err := parseManifest(folders)
	if err != nil {
		return 0, nil, err
	}
	maps.DeleteFunc(m.Outputs, func(_ data.Table, r record) bool { return r.Bytes == 0 })
	tables := slices.Sorted(maps.Keys(m.Outputs))
	problems = make([]error, len(tables))
	err = parallel.Each(ctx, len(tables), func(i int) error {
		path, _ := folders.TablePath(tables[i])
		if sum, err := store.Checksum(path); err != nil {
			problems[i] = fmt.Errorf("%s is in the manifest but cannot be read: %w", tables[i].File(), err)
		} else if sum != m.Outputs[tables[i]].Checksum {
			problems[i] = fmt.Errorf("%s: its checksum is not the manifest's, so it was damaged or replaced", path)
		}
		return nil
	})
	return len(tables), slices.DeleteFunc(problems, func(err error) bool { return err == nil }), err
}
