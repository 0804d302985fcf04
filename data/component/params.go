package component

import (
	"fmt"
	"io"

	"go.yaml.in/yaml/v3"
)

// This file has the types of params that loading and saving treat in a way of their own.

// Path is a file or a folder. In a file, a relative one starts from that file's folder.
type Path string

// Word is a choice among words of which one is "null", which YAML would take for no value.
type Word string

// Secret is a key or a password. It is saved as a reference to an environment
// variable, and prints as stars. [Secret.Reveal] gives it where it is used.
type Secret string

const hidden = "***"

// Format hides it from package fmt, whatever the verb.
func (Secret) Format(out fmt.State, _ rune) { _, _ = io.WriteString(out, hidden) }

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
		isMerged := node.Content[i].Tag == mergeTag
		for name, value := range entries {
			if _, taken := (*m)[name]; !taken || !isMerged {
				(*m)[name] = value
			}
		}
	}
	return nil
}
