package component

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"
)

// A pipeline file has a few hundred lines. The limits count what its aliases stand for.
const (
	MaxBytes = 1 << 20
	maxNodes = 200_000 // in the two copies that loading makes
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
	file, err := parse(content)
	if err != nil || file == nil {
		return Document{}, err
	}
	budget := maxNodes
	written := flatten(file, 0, &budget)
	expanded := flatten(file, 0, &budget)
	if budget < 0 {
		return Document{}, fmt.Errorf("the file nests over %d deep, or has over %d values", maxDepth, maxNodes/2)
	}

	w := walker{done: validate, scalar: func(p place) error { return expand(p, dir) }}
	if err := w.run(expanded.Content[0], into); err != nil {
		return Document{}, err
	}
	if err := expanded.Decode(into); err != nil {
		return Document{}, err
	}
	loaded, err := encode(into, dir, false)
	return Document{written: written, loaded: loaded}, err
}

// parse returns a file's one document, or nil if it is empty.
func parse(content []byte) (*yaml.Node, error) {
	if len(content) > MaxBytes {
		return nil, errors.New("the file is over the limit of 1 MiB")
	}
	var file, second yaml.Node
	decoder := yaml.NewDecoder(bytes.NewReader(content))
	err := decoder.Decode(&file)
	if errors.Is(err, io.EOF) || err == nil && file.Content[0].Tag == nullTag {
		return nil, nil //nolint:nilnil // An empty file is no fault.
	}
	if err != nil {
		return nil, syntaxError(content, err)
	}
	if err := decoder.Decode(&second); err == nil && second.Content[0].Tag != nullTag {
		return nil, fmt.Errorf("line %d: a second document starts here; remove the ---", second.Line)
	}
	return &file, nil
}

// pastingFaults are what text picks up on its way from a web page or an editor.
var pastingFaults = []struct{ sign, advice string }{
	{sign: "\n\t", advice: "indent with spaces, and not with tabs"},
	{sign: "```", advice: "remove the lines with ```"},
	{sign: "\u00a0", advice: "replace the no-break spaces"},
}

func syntaxError(content []byte, err error) error {
	text := strings.TrimPrefix(err.Error(), "yaml: ")
	for _, fault := range pastingFaults {
		if bytes.Contains(content, []byte(fault.sign)) {
			return fmt.Errorf("%s; %s", text, fault.advice)
		}
	}
	return errors.New(text)
}

// flatten copies a node, with a copy in the place of each alias. It stops once it has taken the budget below 0.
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

// expand gives a scalar the values of the variables that it refers to, and makes a path start from a folder.
func expand(p place, dir string) error {
	var unset error
	expanded := reference.ReplaceAllStringFunc(p.Value, func(found string) string {
		name := reference.FindStringSubmatch(found)[1]
		value, isSet := os.LookupEnv(name)
		if !isSet && is[Secret](p) {
			return found // most commands have no use for it
		}
		if !isSet {
			unset = unsetError(name)
		}
		return value
	})
	if unset != nil {
		return unset
	}

	// A number is a number, also from a variable or in quotes. Text stays text, also if it reads as null.
	if expanded != p.Value || p.of.Kind() != reflect.Interface {
		p.Value = expanded
		p.Tag = ""
		p.Style = 0
	}
	if p.of.Kind() == reflect.String {
		p.Tag = textTag
	}
	if is[Path](p) && p.Value != "" {
		p.Value = filepath.FromSlash(p.Value)
		if !filepath.IsAbs(p.Value) {
			p.Value = filepath.Join(dir, p.Value)
		}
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
