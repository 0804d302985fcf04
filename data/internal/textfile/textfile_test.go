package textfile

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"
)

func FuzzTextIsWrittenBackAsItWas(f *testing.F) {
	for _, seed := range []string{"a\r\nb\rc\n\nd", "\xef\xbb\xbfa\n", "\xff\xfea\x00\n\x00", "\xfe\xff\x00a"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, content []byte) {
		file, err := Read(content)
		text := strings.Join(file.Lines, "")
		// UTF-16 that is broken has been mended.
		if err != nil || strings.ContainsRune(text, utf8.RuneError) {
			return
		}
		if written, err := file.Encode(text); err != nil || !bytes.Equal(written, content) {
			t.Errorf("%q is written back as %q: %v", content, written, err)
		}
	})
}
