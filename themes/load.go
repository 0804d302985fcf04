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

const defaultName = "default"

// Names lists the built-in themes, the default first.
func Names() []string {
	return []string{defaultName, "light", "high-contrast", "colour-blind", "monochrome"}
}

// Find returns a built-in theme by name, or reads a theme file. Without a name
// it returns the user's etd/theme.yaml in their configuration folder, or else the default.
func Find(name string) (Theme, error) {
	if name == "" {
		name = usersTheme()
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

// usersTheme is the path of the user's theme file if they have one, and else the name of the default.
func usersTheme() string {
	folder, err := os.UserConfigDir()
	if err != nil {
		return defaultName
	}
	path := filepath.Join(folder, "etd", "theme.yaml")
	if _, err := os.Stat(path); err != nil {
		return defaultName
	}
	return path
}

// parse lays a file's roles over its base, which is the default theme unless it names another.
func parse(name string, content []byte) (theme Theme, err error) {
	var entries map[string]yaml.Node
	if err := yaml.Unmarshal(content, &entries); err != nil {
		return Theme{}, err
	}
	base := defaultName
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
	ramps := map[string]*Ramp{"sequential": &theme.Sequential, "diverging": &theme.Diverging}
	for key, node := range entries {
		role := slices.Index(roleNames, strings.ToLower(key))
		ramp := ramps[strings.ToLower(key)]
		switch {
		case role < 0 && ramp == nil:
			const format = "%q is not a role; the roles are %s, and the ramps sequential and diverging"
			err = fmt.Errorf(format, key, strings.Join(roleNames, ", "))
		case node.Value == "" || startsWithColour(node.LineComment):
			err = fmt.Errorf(`%s needs its style in quotes, as in "bold #d75f00", since # starts a comment`, key)
		case ramp != nil:
			*ramp, err = parseRamp(node.Value)
		default:
			theme.Styles[role], err = parseStyle(node.Value)
		}
		if err != nil {
			return Theme{}, fmt.Errorf("line %d: %w", node.Line, err)
		}
	}
	return theme, nil
}

// startsWithColour reports whether a YAML comment is really a colour that lacks its quotes.
func startsWithColour(comment string) bool {
	words := strings.Fields(strings.ToLower(comment))
	return len(words) > 0 && hexColour.MatchString(words[0])
}
