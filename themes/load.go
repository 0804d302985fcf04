package themes

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

//go:embed *.yaml
var builtIn embed.FS

// Names lists the built-in themes, the default first.
func Names() []string {
	return []string{"default", "light", "high-contrast", "colour-blind", "monochrome"}
}

// BuiltIn returns the themes of [Names].
func BuiltIn() []Theme {
	var all []Theme
	for _, name := range Names() {
		theme, err := Find(name)
		if err != nil {
			panic(err) // the files are part of the program
		}
		all = append(all, theme)
	}
	return all
}

// Find returns a built-in theme by name, or reads a theme file. Without a name
// it returns the user's etd/theme.yaml in their configuration folder, or else the default.
func Find(name string) (Theme, error) {
	if name == "" {
		name = Names()[0]
		if folder, err := os.UserConfigDir(); err == nil {
			path := filepath.Join(folder, "etd", "theme.yaml")
			if _, err := os.Stat(path); err == nil {
				name = path
			}
		}
	}
	content, err := builtIn.ReadFile(strings.ToLower(name) + ".yaml")
	if err != nil {
		content, err = os.ReadFile(name)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return Theme{}, fmt.Errorf("%q is neither a theme file nor one of %s", name, strings.Join(Names(), ", "))
	}
	if err != nil {
		return Theme{}, err
	}
	theme, err := parse(name, content)
	if err != nil {
		return Theme{}, fmt.Errorf("%s: %w", name, err)
	}
	return theme, nil
}

// parse lays a file's roles over its base, which is the default theme unless it names another.
func parse(name string, content []byte) (theme Theme, err error) {
	var entries map[string]yaml.Node
	if err := yaml.Unmarshal(content, &entries); err != nil {
		return Theme{}, err
	}
	base := Names()[0]
	if node, found := entries["base"]; found {
		base = node.Value
		if !slices.Contains(Names(), base) {
			return Theme{}, fmt.Errorf("line %d: the base must be one of %s", node.Line, strings.Join(Names(), ", "))
		}
		delete(entries, "base")
	}
	if !strings.EqualFold(name, base) {
		if theme, err = Find(base); err != nil {
			return Theme{}, err
		}
	}
	theme.Name = filepath.Base(name)
	for key, node := range entries {
		role := slices.Index(roleNames, strings.ToLower(key))
		switch {
		case role < 0:
			err = fmt.Errorf("%q is not a role; the roles are %s", key, strings.Join(roleNames, ", "))
		case node.Value == "" || node.LineComment != "" && hexColour.MatchString(strings.ToLower(strings.Fields(node.LineComment)[0])):
			err = fmt.Errorf(`%s needs its style in quotes, as in "bold #d75f00", since # starts a comment`, key)
		default:
			theme.Styles[role], err = parseStyle(node.Value)
		}
		if err != nil {
			return Theme{}, fmt.Errorf("line %d: %w", node.Line, err)
		}
	}
	return theme, nil
}
