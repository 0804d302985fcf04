// Package fingerprint identifies inputs by their content, so that a copy of a
// workspace is the same as the original, on any machine and at any time.
package fingerprint

import (
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"io"
	"os"
)

// shortLength is in hexadecimal digits. With 64 bits, two inputs are never alike by accident.
const shortLength = 16

// Short abbreviates a fingerprint for people to compare.
func Short(fingerprint string) string {
	return fingerprint[:min(len(fingerprint), shortLength)]
}

// Of returns the fingerprint of a list of lines, such as other fingerprints.
func Of(lines ...string) string {
	hash := sha256.New()
	for _, line := range lines {
		fmt.Fprintln(hash, line)
	}
	return hex.EncodeToString(hash.Sum(nil))
}

// OfFiles returns the fingerprint of some files. Their order counts, and their names do not.
// That of a single file is its SHA-256, as sha256sum prints it.
func OfFiles(paths ...string) (string, error) {
	each := make([]string, len(paths))
	for i, path := range paths {
		sum, err := ofFile(path)
		if err != nil {
			return "", err
		}
		each[i] = sum
	}
	if len(each) == 1 {
		return each[0], nil
	}
	return Of(each...), nil
}

func ofFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	if _, err := io.Copy(hash, file); err != nil {
		return "", err
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
