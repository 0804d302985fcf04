package component

import (
	"bytes"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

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
		if is[Path](p) && p.Value != "" {
			p.Value = relative(p.Value, dir)
		}
		if withSecrets {
			return nil
		}
		return hideSecret(p)
	}}
	return node, w.run(node, value)
}

// Paths lists each [Path] in some values, those in their components too.
// It goes by the types of their fields, so it finds none in a field of type any.
func Paths(values ...any) (paths []string, err error) {
	w := walker{scalar: func(p place) error {
		if is[Path](p) && p.Value != "" {
			paths = append(paths, p.Value)
		}
		return nil
	}}
	for _, value := range values {
		node := &yaml.Node{}
		if err := node.Encode(value); err != nil {
			return nil, err
		}
		if err := w.run(node, value); err != nil {
			return nil, err
		}
	}
	return paths, nil
}

// relative returns a path from a folder, but keeps an absolute one that lies outside it.
func relative(path, dir string) string {
	from, errFrom := filepath.Abs(dir)
	to, errTo := filepath.Abs(path)
	if errFrom != nil || errTo != nil {
		return filepath.ToSlash(path)
	}
	fromDir, err := filepath.Rel(from, to)
	if err != nil || filepath.IsAbs(path) && !filepath.IsLocal(fromDir) {
		return filepath.ToSlash(path)
	}
	return filepath.ToSlash(fromDir)
}

// hideSecret puts a reference in the place of one, unless it is that already.
// It names the variable after the class and the key: EntsoeSource's api_key is ENTSOE_API_KEY.
func hideSecret(p place) error {
	if !is[Secret](p) || p.Value == "" || reference.FindString(p.Value) == p.Value {
		return nil
	}
	class := strings.TrimSuffix(withoutModule(p.class), "Source")
	p.Value = "${" + strings.ToUpper(strings.TrimPrefix(class+"_"+p.key, "_")) + "}"
	p.Tag = textTag
	p.Style = 0
	return nil
}

// Save returns the content of a file in a folder. What has not changed since loading stays as it was written.
func (d Document) Save(value any, dir string, withSecrets bool) ([]byte, error) {
	node, err := encode(value, dir, withSecrets)
	if err != nil {
		return nil, err
	}
	if d.written != nil {
		budget := maxNodes
		file := flatten(d.written, 0, &budget)
		if !withSecrets {
			// What does not fit the type was reported by loading, or is a reference that is not yet a value.
			_ = (&walker{scalar: hideSecret}).run(file.Content[0], value)
		}
		file.Content[0] = merge(file.Content[0], d.loaded, node)
		node = file
	}
	return textOf(node)
}

// Edit returns the content that was loaded, with the changes to its value since. Unlike [Document.Save],
// it leaves each secret as it was written, whether in full or as a reference.
func (d Document) Edit(content []byte, value any, dir string) ([]byte, error) {
	node, err := encode(value, dir, false)
	if err != nil {
		return nil, err
	}
	if d.written == nil { // the file has at most comments
		added, err := textOf(node)
		return bytes.TrimLeft(slices.Concat(content, []byte("\n"), added), "\n"), err
	}
	budget := maxNodes
	file := flatten(d.written, 0, &budget)
	file.Content[0] = merge(file.Content[0], d.loaded, node)
	return textOf(file)
}

func textOf(node *yaml.Node) ([]byte, error) {
	var content bytes.Buffer
	encoder := yaml.NewEncoder(&content)
	encoder.SetIndent(indentStep)
	if err := encoder.Encode(node); err != nil {
		return nil, err
	}
	err := encoder.Close()
	return content.Bytes(), err
}

// OneLine gives a node without its comments and its layout.
func OneLine(node *yaml.Node) string {
	var parts []string
	switch node.Kind {
	case yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			parts = append(parts, OneLine(node.Content[i])+": "+OneLine(node.Content[i+1]))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	case yaml.SequenceNode:
		for _, item := range node.Content {
			parts = append(parts, OneLine(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case yaml.AliasNode:
		return "*" + node.Value
	default:
		return node.Value
	}
}

func same(a, b *yaml.Node) bool {
	if a == nil || b == nil {
		return false
	}
	return a.Kind == b.Kind && a.Value == b.Value && slices.EqualFunc(a.Content, b.Content, same)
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
	case written.Kind == yaml.SequenceNode && now.Kind == yaml.SequenceNode:
		mergeItems(written, loaded, now)
	case reference.MatchString(written.Value) && loaded.Value != "" && strings.HasSuffix(now.Value, "/"+loaded.Value):
		// It is a relative path, saved in another folder.
		now.Value = strings.TrimSuffix(now.Value, loaded.Value) + written.Value
	}
	now.HeadComment = written.HeadComment
	now.LineComment = written.LineComment
	now.FootComment = written.FootComment
	return now
}

// mergeItems pairs each item of a list with the one that it was: an equal one, or else the one in its place.
func mergeItems(written, loaded, now *yaml.Node) {
	if len(written.Content) != len(loaded.Content) {
		return
	}
	for i, item := range now.Content {
		at := slices.IndexFunc(loaded.Content, func(old *yaml.Node) bool { return same(old, item) })
		if at < 0 && len(now.Content) == len(loaded.Content) {
			at = i
		}
		if at >= 0 {
			now.Content[i] = merge(written.Content[at], loaded.Content[at], item)
		}
	}
}

// mergeMapping keeps the order of the written keys, and adds the new ones after them.
func mergeMapping(written, loaded, now *yaml.Node) *yaml.Node {
	merged := *written
	merged.Content = nil
	if len(written.Content) == 0 {
		merged.Style = 0
	}
	for i := 0; i < len(written.Content); i += 2 {
		key := written.Content[i]
		value := written.Content[i+1]
		before := valueOf(loaded, key.Value)
		after := valueOf(now, key.Value)
		switch {
		case after != nil:
			merged.Content = append(merged.Content, key, merge(value, before, after))
		case before == nil: // it spells out a default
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
