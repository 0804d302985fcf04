package component

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A pipeline file has a few hundred lines. The limits count what its aliases stand for.
const (
	MaxBytes = 1 << 20
	maxNodes = 200_000
	maxDepth = 32
)

var reference = regexp.MustCompile(`\$\{([A-Za-z_]\w*)\}`)

func unsetError(name string) error { return fmt.Errorf("the environment variable %s is not set", name) }

// Document remembers how a file was written, so that saving keeps its comments and references.
// The zero Document is that of no file.
type Document struct {
	written *yaml.Node
	// loaded is what saving would have made of the value, had there been no file.
	loaded *yaml.Node
}

// Load decodes a file's content into a struct. It expands ${VAR}, and resolves
// each [Path] from a folder. Its error has a line for each fault.
func Load(content []byte, dir string, into any) (Document, error) {
	if len(content) > MaxBytes {
		return Document{}, errors.New("the file is over the limit of 1 MiB")
	}
	var file, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	if err := decoder.Decode(&file); errors.Is(err, io.EOF) || err == nil && file.Content[0].Tag == "!!null" {
		return Document{}, nil
	} else if err != nil {
		return Document{}, syntaxError(content, err)
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != "!!null" {
		return Document{}, fmt.Errorf("line %d: a second document starts here; remove the ---", second.Line)
	}
	budget := maxNodes
	written := flatten(&file, 0, &budget)
	expanded := flatten(&file, 0, &budget)
	if budget < 0 {
		return Document{}, fmt.Errorf("the file nests over %d deep, or has over %d values", maxDepth, maxNodes/2)
	}
	w := walker{done: validate, scalar: func(p place) error { return expand(p, dir) }}
	w.walk(place{Node: expanded.Content[0], of: reflect.TypeOf(into)})
	if len(w.problems) > 0 {
		return Document{}, errors.Join(w.problems...)
	}
	if err := expanded.Decode(into); err != nil {
		return Document{}, err
	}
	loaded, err := encode(into, dir, false)
	return Document{written, loaded}, err
}

func syntaxError(content []byte, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, cause := range [][2]string{{"\n\t", "indent with spaces, and not with tabs"}, {"```", "remove the lines with ```"}, {"\u00a0", "replace the no-break spaces"}} {
		if bytes.Contains(content, []byte(cause[0])) {
			return fmt.Errorf("%s; %s", text, cause[1])
		}
	}
	return errors.New(text)
}

// flatten copies a node, with a copy in the place of each alias.
func flatten(node *yaml.Node, depth int, budget *int) *yaml.Node {
	*budget--
	if depth > maxDepth {
		*budget = -1
	}
	if node.Kind == yaml.AliasNode {
		node = node.Alias
	}
	copied := *node
	copied.Anchor = ""
	copied.Content = nil
	for i := 0; i < len(node.Content) && *budget >= 0; i++ {
		copied.Content = append(copied.Content, flatten(node.Content[i], depth+1, budget))
	}
	return &copied
}

func expand(p place, dir string) (err error) {
	isSecret := p.of == reflect.TypeFor[Secret]()
	expanded := reference.ReplaceAllStringFunc(p.Value, func(found string) string {
		name := found[2 : len(found)-1]
		value, set := os.LookupEnv(name)
		if !set && isSecret {
			return found // most commands have no use for it
		} else if !set {
			err = unsetError(name)
		}
		return value
	})
	// A number is a number, also from a variable or in quotes. Text stays text, also if it reads as null.
	if expanded != p.Value || p.of.Kind() != reflect.Interface {
		p.Value = expanded
		p.Tag = ""
		p.Style = 0
	}
	if p.of.Kind() == reflect.String {
		p.Tag = "!!str"
	}
	if p.of == reflect.TypeFor[Path]() && p.Value != "" {
		p.Value = filepath.FromSlash(p.Value)
		if !filepath.IsAbs(p.Value) {
			p.Value = filepath.Join(dir, p.Value)
		}
	}
	if err != nil {
		return err
	}
	return decodeScalar(p)
}

// validate lets a struct or a component that has a Validate method report at its own line.
func validate(p place) error {
	type validator interface{ Validate() error }
	if !implements[validator](p.of) && !implements[classed](p.of) {
		return nil
	}
	value := reflect.New(p.of)
	if err := p.Decode(value.Interface()); err != nil {
		return err
	}
	if implements[classed](p.of) {
		value = value.Elem().FieldByName("Value")
	}
	if v, has := value.Interface().(validator); has {
		return v.Validate()
	}
	return nil
}

// encode writes paths from a folder, and secrets as references unless they are asked for.
func encode(value any, dir string, withSecrets bool) (node *yaml.Node, err error) {
	defer func() {
		// The YAML library panics on a function or a channel.
		if p := recover(); p != nil {
			err = fmt.Errorf("a param cannot be saved: %v", p)
		}
	}()
	node = &yaml.Node{}
	if err := node.Encode(value); err != nil {
		return nil, err
	}
	w := walker{scalar: func(p place) error {
		if p.of == reflect.TypeFor[Path]() && p.Value != "" {
			p.Value = relative(p.Value, dir)
		}
		return hideSecret(p, withSecrets)
	}}
	w.walk(place{Node: node, of: reflect.TypeOf(value)})
	return node, errors.Join(w.problems...)
}

// Paths lists each [Path] in a value, those in its components too.
func Paths(value any) (paths []string, err error) {
	node := &yaml.Node{}
	if err := node.Encode(value); err != nil {
		return nil, err
	}
	w := walker{scalar: func(p place) error {
		if p.of == reflect.TypeFor[Path]() && p.Value != "" {
			paths = append(paths, p.Value)
		}
		return nil
	}}
	w.walk(place{Node: node, of: reflect.TypeOf(value)})
	return paths, errors.Join(w.problems...)
}

// relative keeps an absolute path that lies outside the folder.
func relative(path, dir string) string {
	from, errFrom := filepath.Abs(dir)
	to, errTo := filepath.Abs(path)
	if found, err := filepath.Rel(from, to); cmp.Or(errFrom, errTo, err) == nil && (filepath.IsLocal(found) || !filepath.IsAbs(path)) {
		path = found
	}
	return filepath.ToSlash(path)
}

// hideSecret names the variable after the class and the key: EntsoeSource's api_key is ENTSOE_API_KEY.
func hideSecret(p place, keep bool) error {
	if p.of == reflect.TypeFor[Secret]() && !keep && p.Value != "" && reference.FindString(p.Value) != p.Value {
		class := strings.TrimSuffix(p.class[strings.LastIndex(p.class, ".")+1:], "Source")
		p.Value = "${" + strings.ToUpper(strings.TrimPrefix(class+"_"+p.key, "_")) + "}"
		p.Tag = "!!str"
		p.Style = 0
	}
	return nil
}

// Save returns the content of a file in a folder. What has not changed since loading stays as it was written.
func (d Document) Save(value any, dir string, withSecrets bool) ([]byte, error) {
	node, err := encode(value, dir, withSecrets)
	if err != nil {
		return nil, err
	}
	if budget := maxNodes; d.written != nil {
		file := flatten(d.written, 0, &budget)
		(&walker{scalar: func(p place) error { return hideSecret(p, withSecrets) }}).walk(place{Node: file.Content[0], of: reflect.TypeOf(value)})
		file.Content[0], node = merge(file.Content[0], d.loaded, node), file
	}
	var content bytes.Buffer
	encoder := yaml.NewEncoder(&content)
	encoder.SetIndent(2)
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err = encoder.Close()
	return content.Bytes(), err
}

// OneLine gives a node without its comments and its layout.
func OneLine(node *yaml.Node) string {
	parts := make([]string, len(node.Content))
	for i, child := range node.Content {
		parts[i] = OneLine(child)
		if i > 0 {
			parts[i] = map[bool]string{true: ": ", false: ", "}[node.Kind == yaml.MappingNode && i%2 == 1] + parts[i]
		}
	}
	return fmt.Sprintf(map[yaml.Kind]string{yaml.MappingNode: "{%s%s}", yaml.SequenceNode: "[%s%s]", yaml.ScalarNode: "%s%s", yaml.AliasNode: "*%s%s"}[node.Kind], node.Value, strings.Join(parts, ""))
}

func same(a, b *yaml.Node) bool {
	return a != nil && b != nil && a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
}

// merge applies the change from loaded to now to what was written.
func merge(written, loaded, now *yaml.Node) *yaml.Node {
	switch {
	case written == nil || loaded == nil:
		return now
	case same(loaded, now):
		return written
	case written.Kind == yaml.MappingNode && now.Kind == yaml.MappingNode:
		return mergeMapping(written, loaded, now)
	case written.Kind == yaml.SequenceNode && now.Kind == yaml.SequenceNode && len(written.Content) == len(loaded.Content):
		for i, item := range now.Content {
			at := slices.IndexFunc(loaded.Content, func(old *yaml.Node) bool { return same(old, item) })
			if at < 0 && len(now.Content) == len(loaded.Content) {
				at = i
			}
			if at >= 0 {
				now.Content[i] = merge(written.Content[at], loaded.Content[at], item)
			}
		}
	case reference.MatchString(written.Value) && loaded.Value != "" && strings.HasSuffix(now.Value, "/"+loaded.Value):
		now.Value = strings.TrimSuffix(now.Value, loaded.Value) + written.Value // a relative path, saved in another folder
	}
	now.HeadComment = written.HeadComment
	now.LineComment = written.LineComment
	now.FootComment = written.FootComment
	return now
}

func mergeMapping(written, loaded, now *yaml.Node) *yaml.Node {
	merged := *written
	merged.Content = nil
	if len(written.Content) == 0 {
		merged.Style = 0
	}
	for i := 0; i < len(written.Content); i += 2 {
		key := written.Content[i]
		value := written.Content[i+1]
		switch was, is := valueOf(loaded, key.Value), valueOf(now, key.Value); {
		case is != nil:
			merged.Content = append(merged.Content, key, merge(value, was, is))
		case was == nil: // it spells out a default
			merged.Content = append(merged.Content, key, value)
		}
	}
	for i := 0; i < len(now.Content); i += 2 {
		if valueOf(&merged, now.Content[i].Value) == nil {
			merged.Content = append(merged.Content, now.Content[i], now.Content[i+1])
		}
	}
	return &merged
}
