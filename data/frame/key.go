package frame

import (
	"slices"
	"strings"
)

// KeyPart is one of the values that tell a frame from the others, such as a home's id.
type KeyPart struct{ Name, Value string }

// Key is empty for a frame that stands alone.
type Key []KeyPart

// String gives each part as name=value.
func (k Key) String() string {
	parts := make([]string, len(k))
	for i, part := range k {
		parts[i] = part.Name + "=" + part.Value
	}
	return strings.Join(parts, ", ")
}

// Get returns the value of a name, or nothing.
func (k Key) Get(name string) string {
	if at := slices.IndexFunc(k, func(part KeyPart) bool { return part.Name == name }); at >= 0 {
		return k[at].Value
	}
	return ""
}
