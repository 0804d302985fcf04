package sheet

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// maxJSONBytes has room for ten years of one home at a minute. All of such a file is in memory.
	maxJSONBytes   = 512 << 20
	maxJSONNesting = 32
	maxJSONColumns = 1000
	maxJSONSheets  = 1000
)

// NewJSON returns the reader of JSON, and of JSON with a record on each line. Each list of records is a sheet,
// named by the keys that lead to it. Its rows also have the plain values around the list, such as a unit.
func NewJSON() Reader { return &jsonReader{} }

type jsonReader struct{}

// jsonValue is a plain value, a list or an object. Unlike a map, it keeps the order of the keys.
type jsonValue struct {
	// opener is [ or {, and 0 for a plain value.
	opener json.Delim
	text   string
	keys   []string
	items  []jsonValue
}

func (v jsonValue) isPlain() bool { return v.opener == 0 }

func (v jsonValue) isPlainList() bool {
	return v.opener == '[' && !slices.ContainsFunc(v.items, func(item jsonValue) bool { return !item.isPlain() })
}

// Read implements Reader.
func (*jsonReader) Read(ctx context.Context, file File, visit func(*Sheet) error) error {
	all, err := loadJSON(ctx, file.Path)
	if err != nil {
		return err
	}
	var found jsonSheets
	if err := found.gather(all, "", nil); err != nil {
		return err
	}
	for _, table := range found {
		s := Of(append([][]string{table.header}, table.rows...))
		s.Name = table.path
		s.Typed = true
		if err := visit(s); err != nil {
			return err
		}
	}
	return nil
}

// loadJSON returns a list of the values in a file.
func loadJSON(ctx context.Context, path string) (jsonValue, error) {
	all := jsonValue{opener: '['}
	handle, err := os.Open(path)
	if err != nil {
		return all, err
	}
	defer handle.Close()
	if info, err := handle.Stat(); err == nil && info.Size() > maxJSONBytes {
		return all, fmt.Errorf("JSON is limited to %d MiB; split it, or save it as CSV", maxJSONBytes>>20)
	}
	in := json.NewDecoder(transform.NewReader(handle, unicode.BOMOverride(transform.Nop)))
	in.UseNumber()
	for {
		v, err := decodeJSON(ctx, in, 0)
		if errors.Is(err, io.EOF) {
			return all, nil
		}
		if err != nil {
			return all, fmt.Errorf("it cannot be read as JSON after %d bytes: %w", in.InputOffset(), err)
		}
		all.items = append(all.items, v)
	}
}

// decodeJSON returns io.EOF only before a value at the top.
func decodeJSON(ctx context.Context, in *json.Decoder, depth int) (v jsonValue, err error) {
	next := func() (json.Token, error) {
		token, err := in.Token()
		if errors.Is(err, io.EOF) && (depth > 0 || !v.isPlain()) {
			err = io.ErrUnexpectedEOF
		}
		return token, err
	}
	token, err := next()
	switch token := token.(type) {
	case nil:
		return v, err
	case json.Number:
		return jsonValue{text: Number(token.String())}, nil
	case json.Delim:
		v.opener = token
	default:
		return jsonValue{text: fmt.Sprint(token)}, nil
	}
	if depth == maxJSONNesting {
		return v, fmt.Errorf("it nests over %d deep", maxJSONNesting)
	}
	for in.More() {
		if v.opener == '{' {
			key, err := next()
			if err != nil {
				return v, err
			}
			v.keys = append(v.keys, fmt.Sprint(key))
		}
		item, err := decodeJSON(ctx, in, depth+1)
		if err != nil {
			return v, err
		}
		v.items = append(v.items, item)
	}
	_, err = next()
	return v, errors.Join(err, ctx.Err())
}

// jsonField is a cell with the name of its column.
type jsonField struct{ name, text string }

// jsonSheet has the records that some keys lead to.
type jsonSheet struct {
	path     string
	header   []string
	columnOf map[string]int
	rows     [][]string
}

type jsonSheets []*jsonSheet

// add makes a row of a record's own fields and of those around it, which give way to its own.
func (all *jsonSheets) add(path string, own, around []jsonField) error {
	at := slices.IndexFunc(*all, func(s *jsonSheet) bool { return s.path == path })
	if at < 0 {
		at = len(*all)
		*all = append(*all, &jsonSheet{path: path, columnOf: map[string]int{}})
	}
	s := (*all)[at]
	for _, field := range slices.Concat(own, around) {
		if _, known := s.columnOf[field.name]; !known {
			s.columnOf[field.name] = len(s.header)
			s.header = append(s.header, field.name)
		}
	}
	if len(s.header) > maxJSONColumns || len(*all) > maxJSONSheets {
		return fmt.Errorf("JSON is limited to %d lists of %d keys", maxJSONSheets, maxJSONColumns)
	}
	row := make([]string, len(s.header))
	for _, field := range slices.Concat(around, own) {
		row[s.columnOf[field.name]] = field.text
	}
	s.rows = append(s.rows, row)
	return nil
}

// gather finds the records in a value.
func (all *jsonSheets) gather(v jsonValue, path string, around []jsonField) error {
	switch {
	case v.isPlain() || len(v.items) == 0:
		return nil
	case v.isPlainList():
		var own []jsonField
		for i, item := range v.items {
			own = append(own, jsonField{name: NumberedColumn(i), text: item.text})
		}
		return all.add(path, own, around)
	case v.opener == '{' && !slices.ContainsFunc(v.keys, isNoMomentKey):
		return all.gatherByMoment(v, path, around)
	case v.opener == '{':
		return all.gatherObject(v, path, around)
	}
	for _, item := range v.items {
		if err := all.gather(item, path, around); err != nil {
			return err
		}
	}
	return nil
}

// isNoMomentKey goes by the shortest way to write one, which is 20240601.
func isNoMomentKey(key string) bool {
	return len(key) < len("20240601") || key[0] < '0' || key[0] > '9'
}

// gatherByMoment takes an object that has a key for each moment.
func (all *jsonSheets) gatherByMoment(v jsonValue, path string, around []jsonField) error {
	for i, item := range v.items {
		withTime := append(slices.Clip(around), jsonField{name: "time", text: v.keys[i]})
		if item.isPlain() {
			item = jsonValue{opener: '{', keys: []string{"value"}, items: []jsonValue{item}}
		}
		if err := all.gather(item, path, withTime); err != nil {
			return err
		}
	}
	return nil
}

// flatten sorts an object's members, and those of the objects in it, into plain ones and others.
func (v jsonValue) flatten(prefix string, others *jsonValue) (fields []jsonField) {
	for i, item := range v.items {
		name := prefix + v.keys[i]
		switch {
		case item.isPlain():
			fields = append(fields, jsonField{name: name, text: item.text})
		case item.opener == '{' && slices.ContainsFunc(item.keys, isNoMomentKey) && !item.hasList():
			fields = append(fields, item.flatten(name+".", others)...)
		case len(item.items) > 0:
			others.keys = append(others.keys, name)
			others.items = append(others.items, item)
		}
	}
	return fields
}

func (v jsonValue) hasList() bool {
	return v.opener == '[' && len(v.items) > 0 || slices.ContainsFunc(v.items, jsonValue.hasList)
}

// gatherObject takes a record, an object with lists of records, or one with a list for each column.
func (all *jsonSheets) gatherObject(v jsonValue, path string, around []jsonField) error {
	var others, columns jsonValue
	own := v.flatten("", &others)
	if others.items == nil {
		return all.add(path, own, around)
	}
	around = slices.Concat(around, own)
	rows := 0
	for i, item := range others.items {
		if item.isPlainList() {
			columns.keys = append(columns.keys, others.keys[i])
			columns.items = append(columns.items, item)
			rows = max(rows, len(item.items))
		} else if err := all.gather(item, strings.TrimPrefix(path+"."+others.keys[i], "."), around); err != nil {
			return err
		}
	}
	for row := range rows {
		var fields []jsonField
		for i, column := range columns.items {
			if len(column.items) == rows { // a shorter list is about something else
				fields = append(fields, jsonField{name: columns.keys[i], text: column.items[row].text})
			}
		}
		if err := all.add(path, fields, around); err != nil {
			return err
		}
	}
	return nil
}
