package pipeline

import (
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/etd-explorer/etd/data/store"
)

//go:embed template.yaml
var template []byte

// Init writes a commented pipeline file in a folder that has none, and returns its path.
func Init(dir string) (string, error) {
	path := filepath.Join(dir, FileName)
	if err := store.MakeFolder(dir); err != nil {
		return "", err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return "", fmt.Errorf("%s exists already; 'etd check' validates it", path)
	}
	if err != nil {
		return "", err
	}
	_, err = file.Write(template)
	return path, errors.Join(err, file.Close())
}
