package component

import (
	"encoding"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
)

// place is a node with the type that it decodes to.
type place struct {
	*yaml.Node
	of reflect.Type
	// key is the nearest above it, and class that of the component that it is in.
	key, class string
}

// child returns the place of a node within this one.
func (p place) child(node *yaml.Node, of reflect.Type) place {
	return place{Node: node, of: of, key: p.key, class: p.class}
}

func is[T any](p place) bool { return p.of == reflect.TypeFor[T]() }

// The tags that YAML gives a node.
const (
	nullTag  = "!!null"
	textTag  = "!!str"
	mergeTag = "!!merge" // the key <<
)

// walker goes through a document along a Go type. It gives keys their own spelling, and gathers what does not fit.
type walker struct {
	// scalar is called before a scalar is looked at, and done after a mapping's entries have been.
	scalar, done func(place) error
	problems     []error
}

// run walks a node along the type of a value, and returns a line for each fault.
func (w *walker) run(node *yaml.Node, value any) error {
	w.walk(place{Node: node, of: reflect.TypeOf(value)})
	return errors.Join(w.problems...)
}

// fail notes an error, unless it is nil.
func (w *walker) fail(node *yaml.Node, key string, err error) {
	if err == nil {
		return
	}
	if key != "" {
		err = fmt.Errorf("%s: %w", key, err)
	}
	w.problems = append(w.problems, fmt.Errorf("line %d: %w", node.Line, err))
}

func implements[I any](t reflect.Type) bool {
	return reflect.PointerTo(t).Implements(reflect.TypeFor[I]())
}

func (w *walker) walk(p place) {
	for p.of.Kind() == reflect.Pointer {
		p.of = p.of.Elem()
	}
	kind := p.of.Kind()
	isNull := p.Tag == nullTag && (!is[Word](p) || p.Value != "null")
	isScalar := p.Kind == yaml.ScalarNode
	readsText := implements[encoding.TextUnmarshaler](p.of)
	readsItself := implements[yaml.Unmarshaler](p.of)
	wantsKeys := !readsText && (kind == reflect.Map || kind == reflect.Struct)
	wantsList := !readsText && kind == reflect.Slice
	takesScalar := !wantsKeys && !wantsList || readsItself && kind != reflect.Map

	switch {
	case isNull || p.Kind == yaml.AliasNode || is[yaml.Node](p):
	case implements[classed](p.of):
		w.walkSpec(p)
	case kind == reflect.Interface || kind == reflect.Struct && readsItself && !isScalar:
		w.walkUntyped(p)
	case p.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for _, item := range p.Content {
			w.walk(p.child(item, p.of.Elem()))
		}
	case implements[interface{ isList() }](p.of):
		w.walk(p.child(p.Node, p.of.Elem()))
	case p.Kind == yaml.MappingNode && wantsKeys:
		w.walkMapping(p)
	case isScalar && takesScalar:
		w.fail(p.Node, p.key, w.scalar(p))
	case wantsList:
		w.fail(p.Node, p.key, errors.New("a list is needed here, as in [a, b]"))
	case wantsKeys:
		w.fail(p.Node, p.key, errors.New("keys are needed here, each as 'key: value' on an indented line"))
	default:
		w.fail(p.Node, p.key, errors.New("one value is needed here"))
	}
}

func (w *walker) walkUntyped(p place) {
	if p.Kind == yaml.ScalarNode {
		w.fail(p.Node, p.key, w.scalar(p))
	}
	for _, child := range p.Content {
		w.walkUntyped(p.child(child, reflect.TypeFor[any]()))
	}
}

func (w *walker) walkMapping(p place) {
	before := len(w.problems)
	seen := map[string]int{}
	for i := 0; i < len(p.Content); i += 2 {
		key := p.Content[i]
		value := p.Content[i+1]
		if key.Tag == mergeTag {
			// What is merged in need not be whole by itself.
			part := walker{scalar: w.scalar}
			part.walk(p.child(value, p.of))
			w.problems = append(w.problems, part.problems...)
			continue
		}
		var of reflect.Type
		var err error
		if p.of.Kind() == reflect.Map {
			of = p.of.Elem()
			err = respell(key, p.of.Key())
		} else {
			key.Value, of, err = findField(p.of, key.Value)
		}
		if line, twice := seen[key.Value]; twice {
			err = fmt.Errorf("%s is also on line %d", key.Value, line)
		}
		seen[key.Value] = key.Line
		if err != nil {
			w.fail(key, p.key, err)
			continue
		}
		w.walk(place{Node: value, of: of, key: key.Value, class: p.class})
	}
	if len(w.problems) == before && w.done != nil {
		w.fail(p.Node, p.key, w.done(p))
	}
}

func (w *walker) walkSpec(p place) {
	class := p.Node
	params := &yaml.Node{Kind: yaml.MappingNode, Line: p.Line}
	before := len(w.problems)
	if p.Kind != yaml.ScalarNode {
		w.walk(p.child(p.Node, reflect.TypeFor[specKeys]()))
		class = valueOf(p.Node, "class")
		if given := valueOf(p.Node, "params"); given != nil && given.Tag != nullTag {
			params = given
		}
	}
	if len(w.problems) > before {
		return
	}
	if class == nil {
		w.fail(p.Node, p.key, errors.New("a class is needed"))
		return
	}
	spec, _ := reflect.Zero(p.of).Interface().(classed)
	of, err := spec.paramsType(class.Value)
	if err != nil {
		w.fail(class, p.key, err)
		return
	}

	inner := walker{scalar: w.scalar}
	if w.done != nil {
		inner.done = func(done place) error {
			// A component is checked with its defaults, so it is decoded as the Spec that it is in.
			if done.Node == params {
				done.Node = p.Node
				done.of = p.of
			}
			return w.done(done)
		}
	}
	inner.walk(place{Node: params, of: of, key: class.Value, class: class.Value})
	w.problems = append(w.problems, inner.problems...)
}

// valueOf returns that of a key, or nil.
func valueOf(mapping *yaml.Node, key string) *yaml.Node {
	if mapping == nil || mapping.Kind != yaml.MappingNode {
		return nil
	}
	for i := 0; i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == key {
			return mapping.Content[i+1]
		}
	}
	return nil
}

// findField takes a key in any letter case, with hyphens for underscores, or by its alias.
func findField(of reflect.Type, key string) (string, reflect.Type, error) {
	var names []string
	typed := strings.ReplaceAll(strings.ToLower(strings.TrimSpace(key)), "-", "_")
	for _, field := range reflect.VisibleFields(of) {
		name, _, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		if name == "" {
			name = strings.ToLower(field.Name)
		}
		if !field.IsExported() || field.Anonymous || name == "-" {
			continue
		}
		if name == typed || slices.Contains(strings.Fields(field.Tag.Get("alias")), typed) {
			return name, field.Type, nil
		}
		names = append(names, name)
	}
	if len(names) == 0 {
		return key, nil, fmt.Errorf("unknown key %q; there are none here", key)
	}
	return key, nil, fmt.Errorf("unknown key: %w", data.Unknown(key, names))
}

// respell gives a map's key the text that its type writes for it.
func respell(key *yaml.Node, of reflect.Type) error {
	value := reflect.New(of).Interface()
	err := key.Decode(value)
	if marshaler, has := value.(encoding.TextMarshaler); has && err == nil {
		text, _ := marshaler.MarshalText()
		key.Value = string(text)
	}
	return err
}

// decodeScalar tries a scalar, so that a fault has its line and is told in a user's words.
func decodeScalar(p place) error {
	err := p.Decode(reflect.New(p.of).Interface())
	if _, mismatch := errors.AsType[*yaml.TypeError](err); !mismatch {
		return err
	}
	switch zero := reflect.Zero(p.of); {
	case zero.CanInt() || zero.CanUint():
		return fmt.Errorf("%q is not a whole number", p.Value)
	case zero.CanFloat():
		return fmt.Errorf("%q is not a number with a decimal point", p.Value)
	case zero.Kind() == reflect.Bool:
		return fmt.Errorf("%q is neither true nor false", p.Value)
	}
	return fmt.Errorf("%q does not fit here", p.Value)
}
