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
	name := class[strings.LastIndex(class, ".")+1:]
	classes := Classes[K]()
	at := slices.IndexFunc(classes, func(other string) bool { return strings.EqualFold(other, strings.TrimSpace(name)) })
	if at < 0 {
		return Spec[K]{}, fmt.Errorf("unknown %s class: %w", strings.ToLower(reflect.TypeFor[K]().Name()), data.Unknown(name, classes))
	}
	registry.RLock()
	defer registry.RUnlock()
	value, _ := registry.kinds[reflect.TypeFor[K]()][classes[at]]().(K)
	return Spec[K]{classes[at], value}, nil
}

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
	if *s, err = New[K](keys.Class); err != nil || keys.Params.IsZero() {
		return err
	}
	return keys.Params.Decode(s.Value)
}

// MarshalYAML implements yaml.Marshaler.
func (s Spec[K]) MarshalYAML() (any, error) {
	keys := specKeys{Class: s.Class}
	if err := keys.Params.Encode(s.Value); err != nil || len(keys.Params.Content) > 0 {
		return keys, err
	}
	return specKeys{Class: s.Class}, nil
}

// IsZero lets a Spec be left out of a file.
func (s Spec[K]) IsZero() bool { return s.Class == "" }

// Path is a file or a folder. In a file, a relative one starts from that file's folder.
type Path string

// Word is a choice among words of which one is "null", which YAML would take for no value.
type Word string

// Secret is a key or a password. It is saved as a reference to an environment
// variable, and prints as stars. Convert it to a string where it is used.
type Secret string

const hidden = "***"

func (Secret) String() string { return hidden }

// GoString hides it from %#v.
func (Secret) GoString() string { return hidden }

// MarshalJSON hides it from records.
func (Secret) MarshalJSON() ([]byte, error) { return []byte(`"` + hidden + `"`), nil }

// Reveal returns the secret. It fails for a reference to a variable that was not set, which loading lets pass.
func (s Secret) Reveal() (string, error) {
	if found := reference.FindStringSubmatch(string(s)); found != nil {
		return "", unsetError(found[1])
	}
	return string(s), nil
}

// List is one value or several.
type List[T any] []T

func (List[T]) isList() {}

// UnmarshalYAML implements yaml.Unmarshaler.
func (l *List[T]) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.SequenceNode {
		return node.Decode((*[]T)(l))
	}
	*l = make([]T, 1)
	return node.Decode(&(*l)[0])
}

// Map is values by name. It loads in linear time, where the YAML library compares each key with every other.
type Map[T any] map[string]T

// UnmarshalYAML implements yaml.Unmarshaler.
func (m *Map[T]) UnmarshalYAML(node *yaml.Node) error {
	*m = Map[T]{}
	for i := 0; i < len(node.Content); i += 2 {
		var entries map[string]T
		pair := yaml.Node{Kind: yaml.MappingNode, Content: node.Content[i : i+2]}
		if err := pair.Decode(&entries); err != nil {
			return err
		}
		isMerged := node.Content[i].Tag == "!!merge"
		for name, value := range entries {
			if _, taken := (*m)[name]; !taken || !isMerged {
				(*m)[name] = value
			}
		}
	}
	return nil
}
