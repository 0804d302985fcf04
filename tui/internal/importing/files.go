package importing

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/etd-explorer/etd/data/store"
)

// typedPath does what a shell would: a terminal puts quotes around a file that is dropped on it.
func typedPath(text string) string {
	path := strings.Trim(text, `"'`)
	if below, found := strings.CutPrefix(path, "~/"); found {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, below)
		}
	}
	return path
}

func findFiles(text string) ([]string, error) {
	path := typedPath(text)
	if _, err := os.Stat(path); err == nil {
		return []string{path}, nil
	}
	if files, _ := filepath.Glob(path); files != nil {
		return files, nil
	}
	return nil, fmt.Errorf("there is no file %q", path)
}

// completePath goes on as far as the names that start with a text agree, and lists them if there are several.
func completePath(text string) (completed string, candidates []string) {
	const mostListed = 30
	folder, start := filepath.Split(text)
	names := namesIn(filepath.Clean(typedPath(folder)), start)
	switch {
	case names == nil:
		return text, []string{"No name starts like that."}
	case len(names) == 1:
		return folder + names[0], nil
	}
	completed = folder + commonStart(names[0], names[len(names)-1])
	if more := len(names) - mostListed; more > 0 {
		names = append(names[:mostListed], fmt.Sprintf("and %d more", more))
	}
	return completed, names
}

// namesIn lists in order those of a folder that have a start. A folder's ends in a separator.
func namesIn(folder, start string) (names []string) {
	entries, _ := os.ReadDir(folder) // a folder that cannot be read has nothing to offer
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, start) || start == "" && strings.HasPrefix(name, ".") {
			continue
		}
		if store.IsFolder(filepath.Join(folder, name)) {
			name += string(filepath.Separator)
		}
		names = append(names, name)
	}
	return names
}

func commonStart(a, b string) string {
	for !strings.HasPrefix(b, a) {
		_, size := utf8.DecodeLastRuneInString(a)
		a = a[:len(a)-size]
	}
	return a
}
