// Package component reads and writes the pipeline file's YAML, and is how Go
// programs add their own classes to it.
//
// A component is a struct whose fields, with yaml tags, are its params. [Register]
// gives it a class name for one kind, which is an interface such as a reader's or a checker's.
package component

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data"
)

var registry = struct {
	sync.RWMutex
	kinds map[reflect.Type]map[string]func() any
}{kinds: map[reflect.Type]map[string]func() any{}}

// Register adds a class of kind K, or replaces one. Create returns a pointer to a
// new component with its defaults. If that has a method Validate() error, loading calls it.
func Register[K any](class string, create func() K) {
	registry.Lock()
	defer registry.Unlock()
	kind := reflect.TypeFor[K]()
	if registry.kinds[kind] == nil {
		registry.kinds[kind] = map[string]func() any{}
	}
	registry.kinds[kind][class] = func() any { return create() }
}

// Classes lists those of kind K in order.
func Classes[K any]() []string {
	registry.RLock()
	defer registry.RUnlock()
	return slices.Sorted(maps.Keys(registry.kinds[reflect.TypeFor[K]()]))
}

// Spec is a component as the file has it: a class with its params.
type Spec[K any] struct {
	Class string
	Value K
}

// New makes a component by its class, in any letter case. A Python module path before the name is ignored.
func New[K any](class string) (Spec[K], error) {
	kind := reflect.TypeFor[K]()
	name := withoutModule(class)
	classes := Classes[K]()
	at := slices.IndexFunc(classes, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) })
	if at < 0 {
		return Spec[K]{}, fmt.Errorf("unknown %s class: %w", strings.ToLower(kind.Name()), data.Unknown(name, classes))
	}
	registry.RLock()
	defer registry.RUnlock()
	value, _ := registry.kinds[kind][classes[at]]().(K)
	return Spec[K]{Class: classes[at], Value: value}, nil
}

func withoutModule(class string) string { return class[strings.LastIndex(class, ".")+1:] }

// specKeys is a Spec's own mapping. The aliases are tsdat's.
type specKeys struct {
	Class  string    `yaml:"class" alias:"classname"`
	Params yaml.Node `yaml:"params,omitempty" alias:"parameters"`
}

// classed lets the walk over a document see through a Spec of any kind.
type classed interface {
	paramsType(class string) (reflect.Type, error)
}

func (Spec[K]) paramsType(class string) (reflect.Type, error) {
	made, err := New[K](class)
	return reflect.TypeOf(made.Value), err
}

// UnmarshalYAML also takes a class's name alone.
func (s *Spec[K]) UnmarshalYAML(node *yaml.Node) (err error) {
	keys := specKeys{Class: node.Value}
	if node.Kind == yaml.MappingNode {
		if err := node.Decode(&keys); err != nil {
			return err
		}
	}
	*s, err = New[K](keys.Class)
	if err != nil || keys.Params.IsZero() {
		return err
	}
	return keys.Params.Decode(s.Value)
}

// MarshalYAML implements yaml.Marshaler.
func (s Spec[K]) MarshalYAML() (any, error) {
	keys := specKeys{Class: s.Class}
	if err := keys.Params.Encode(s.Value); err != nil {
		return nil, err
	}
	if len(keys.Params.Content) == 0 {
		return specKeys{Class: s.Class}, nil
	}
	return keys, nil
}

// IsZero lets a Spec be left out of a file.
func (s Spec[K]) IsZero() bool { return s.Class == "" }
