package component

import (
	"bytes"
	"errors"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data/internal/textfile"
)

// Append returns a file's content with an item added to the list under some keys, which it adds if need be.
// The file's own bytes all stay, but for a "null" in the list's way. Paths in the item start from a folder.
//
// The YAML library says where a node starts and not where it ends. So this
// tries the likely places, and takes the first that reads back as intended.
func Append(content []byte, dir string, keys []string, item any) ([]byte, error) {
	file, err := textfile.Read(content)
	if err != nil {
		return nil, err
	}
	e := &editor{File: file}
	if e.item, err = encode(item, dir, false); err != nil {
		return nil, err
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(e.text()), &document); err != nil {
		return nil, err
	}
	intended, err := e.intended(keys)
	if err != nil {
		return nil, err
	}
	e.walk(&document)
	for text := range e.attempts(&document, keys) {
		var got any
		if yaml.Unmarshal([]byte(text), &got) == nil && reflect.DeepEqual(got, intended) {
			return file.Encode(text)
		}
	}
	return nil, errors.New("there is no way to add to " + strings.Join(keys, ": ") + " that leaves the rest as it is; " +
		"add this entry by hand: " + inFlow(e.item))
}

type editor struct {
	textfile.File
	item *yaml.Node
	// list is what the list has to become, with any items that it gets through an alias.
	list []any
	// nodes are the file's, in the order of its text.
	nodes []*yaml.Node
}

func (e *editor) text() string { return strings.Join(e.Lines, "") }

func (e *editor) walk(node *yaml.Node) {
	e.nodes = append(e.nodes, node)
	for _, child := range node.Content {
		e.walk(child)
	}
}

// intended is what the file has to read as afterwards.
func (e *editor) intended(keys []string) (any, error) {
	var file, item any
	if err := yaml.Unmarshal([]byte(e.text()), &file); err != nil {
		return nil, err
	}
	if err := e.item.Decode(&item); err != nil {
		return nil, err
	}
	return e.withItem(file, keys, item), nil
}

func (e *editor) withItem(value any, keys []string, item any) any {
	if len(keys) == 0 {
		list, _ := value.([]any)
		e.list = slices.Concat(list, []any{item})
		return e.list
	}
	mapping, isMapping := value.(map[string]any)
	if !isMapping {
		mapping = map[string]any{}
	}
	key := keys[0]
	for written := range mapping {
		if strings.EqualFold(written, key) {
			key = written
		}
	}
	mapping[key] = e.withItem(mapping[key], keys[1:], item)
	return mapping
}

// attempts gives texts that may be right, the neatest first.
func (e *editor) attempts(document *yaml.Node, keys []string) iter.Seq[string] {
	return func(yield func(string) bool) {
		if len(document.Content) == 0 {
			yield(e.withLines(len(e.Lines), 0, e.nested(keys)))
			return
		}
		parent := document
		key := document
		node := document.Content[0]
		for len(keys) > 0 && node.Kind == yaml.MappingNode {
			at := findKey(node, keys[0])
			if at < 0 {
				break
			}
			parent = node
			key = parent.Content[at]
			node = parent.Content[at+1]
			keys = keys[1:]
		}
		for text := range e.additionsTo(parent, key, node, keys) {
			if !yield(text) {
				return
			}
		}
		if len(keys) == 1 && (node.Kind == yaml.AliasNode || node.Anchor != "") {
			e.wrap(key, node, keys, yield)
		}
	}
}

func findKey(mapping *yaml.Node, key string) int {
	for at := 0; at < len(mapping.Content); at += 2 {
		if strings.EqualFold(mapping.Content[at].Value, key) {
			return at
		}
	}
	return -1
}

// nested is what has to be added where some keys are still lacking.
func (e *editor) nested(keys []string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.SequenceNode}
	if len(keys) > 0 {
		for _, inherited := range e.list[:len(e.list)-1] {
			earlier := &yaml.Node{}
			_ = earlier.Encode(inherited) // it came from YAML
			node.Content = append(node.Content, earlier)
		}
	}
	node.Content = append(node.Content, e.item)
	for _, name := range slices.Backward(keys) {
		key := &yaml.Node{}
		key.SetString(name)
		node = &yaml.Node{Kind: yaml.MappingNode, Content: []*yaml.Node{key, node}}
	}
	return node
}

const indentStep = 2

// additionsTo tries the places at the end of a node, which is a key's value in a parent.
func (e *editor) additionsTo(parent, key, node *yaml.Node, keys []string) iter.Seq[string] {
	added := e.nested(keys)
	isNull := node.Tag == nullTag
	return func(yield func(string) bool) {
		switch {
		case isNull && (node.Value != "" || parent.Style == yaml.FlowStyle):
			at := e.offset(node)
			yield(e.text()[:at] + inFlow(added) + strings.TrimPrefix(e.text()[at:], node.Value))
		case isNull && parent.Kind == yaml.DocumentNode:
			yield(e.withLines(len(e.Lines), 0, added))
		case isNull:
			yield(e.withLines(key.Line, key.Column-1+indentStep, added))
		case node.Style == yaml.FlowStyle:
			e.beforeBracket(node, added, yield)
		case len(node.Content) > 0:
			first := e.Lines[min(node.Content[0].Line, len(e.Lines))-1]
			indent := len(first) - len(strings.TrimLeft(first, " "))
			for _, line := range e.endsOf(node, parent.Kind == yaml.DocumentNode) {
				if !yield(e.withLines(line, indent, added)) {
					return
				}
			}
		}
	}
}

// bounds returns the last node within one, and the first after it, if any.
func (e *editor) bounds(node *yaml.Node) (last, next *yaml.Node) {
	for last = node; len(last.Content) > 0; {
		last = last.Content[len(last.Content)-1]
	}
	if at := slices.Index(e.nodes, last) + 1; at < len(e.nodes) {
		next = e.nodes[at]
	}
	return last, next
}

// mostAttempts bounds the work on a file with pages of comments.
const mostAttempts = 50

// endsOf lists the lines after which a block may end. Comments below it are mostly about what follows.
func (e *editor) endsOf(block *yaml.Node, isWholeFile bool) (lines []int) {
	last, next := e.bounds(block)
	end := len(e.Lines)
	if next != nil {
		end = min(next.Line-1, end)
	}
	if isWholeFile {
		lines = append(lines, end)
	}
	for line := min(last.Line, end); line <= end && len(lines) < mostAttempts; line++ {
		lines = append(lines, line)
	}
	return append(lines, end)
}

// closingBrackets lists the offsets at which a node in flow style may end.
func (e *editor) closingBrackets(node *yaml.Node) (offsets []int) {
	text := e.text()
	last, _ := e.bounds(node)
	for at := e.offset(last); at < len(text) && len(offsets) < mostAttempts; at++ {
		if text[at] == ']' || text[at] == '}' {
			offsets = append(offsets, at)
		}
	}
	return offsets
}

func (e *editor) beforeBracket(node, added *yaml.Node, yield func(string) bool) {
	text := e.text()
	entry := entryInFlow(added)
	for _, at := range e.closingBrackets(node) {
		// There is no need of a comma in an empty list, or after one.
		for _, comma := range []string{", ", ""} {
			if !yield(text[:at] + comma + entry + text[at:]) {
				return
			}
		}
	}
}

// wrap merges a mapping that is shared through an anchor into a new one, so that the others do not get the item.
func (e *editor) wrap(key, node *yaml.Node, keys []string, yield func(string) bool) {
	text := e.text()
	start := e.offset(node)
	if node.Kind == yaml.MappingNode && node.Style != yaml.FlowStyle {
		indent := strings.Repeat(" ", key.Column) // between the key's and that of the mapping's own keys
		yield(text[:start] + e.Newline + indent + entryInFlow(e.nested(keys)) + e.Newline + indent + "<<: " + text[start:])
		return
	}
	lastBytes := e.closingBrackets(node)
	if node.Kind == yaml.AliasNode {
		lastBytes = []int{start + len(node.Value)}
	}
	for _, last := range lastBytes {
		end := min(last+1, len(text))
		if !yield(text[:start] + "{<<: " + text[start:end] + ", " + entryInFlow(e.nested(keys)) + "}" + text[end:]) {
			return
		}
	}
}

// offset is that of a node's first byte. The library counts columns in characters.
func (e *editor) offset(node *yaml.Node) int {
	if node.Line > len(e.Lines) {
		return len(e.text())
	}
	line := []rune(e.Lines[node.Line-1])
	return len(strings.Join(e.Lines[:node.Line-1], "")) + len(string(line[:min(node.Column-1, len(line))]))
}

// withLines inserts a node in block style after a number of lines.
func (e *editor) withLines(after, indent int, added *yaml.Node) string {
	var text strings.Builder
	before := strings.Join(e.Lines[:min(after, len(e.Lines))], "")
	text.WriteString(before)
	if before != "" && textfile.LineEnd(before) == "" {
		text.WriteString(e.Newline)
	}
	for line := range strings.SplitSeq(render(added), "\n") {
		fmt.Fprint(&text, strings.Repeat(" ", indent), line, e.Newline)
	}
	return text.String() + e.text()[len(before):]
}

func inFlow(node *yaml.Node) string {
	flow := *node
	flow.Style = yaml.FlowStyle
	return render(&flow)
}

// entryInFlow is inFlow without the outer brackets.
func entryInFlow(node *yaml.Node) string {
	text := inFlow(node)
	return text[1 : len(text)-1]
}

func render(node *yaml.Node) string {
	var text bytes.Buffer
	encoder := yaml.NewEncoder(&text)
	encoder.SetIndent(indentStep)
	_ = encoder.Encode(node) // the library made the nodes, and a buffer takes all
	_ = encoder.Close()
	return strings.TrimSuffix(text.String(), "\n")
}
