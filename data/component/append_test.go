package component_test

import (
	"fmt"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"github.com/etd-explorer/etd/data/component"
)

// In each text, what is between « and » is what has to be added.
func TestAppendLeavesEveryOtherByte(t *testing.T) {
	for _, marked := range []string{
		"«e:\n  p:\n    l:\n      - run: x\n»",
		"# only a comment«\ne:\n  p:\n    l:\n      - run: x\n»",
		"---\n«e:\n  p:\n    l:\n      - run: x\n»",
		"key:   'secret'  # mine\n\n\nb: &b [1,2]\nc: *b\n\n# end\n«e:\n  p:\n    l:\n      - run: x\n»",
		"a: 1\n«e:\n  p:\n    l:\n      - run: x\n»...\n",
		"e:  # none yet\n«  p:\n    l:\n      - run: x\n»\nb: 1\n",
		"E:\n    q: {a: 1}\n«    p:\n      l:\n        - run: x\n»\n# about b\nb: 1\n",
		"e:\n  p:\n«    l:\n      - run: x\n»  q:\n",
		"e:\n  p:\n    a: |\n      text\n      # no comment\n«    l:\n      - run: x\n»b: 1\n",
		"e:\n  p:\n    a: [1,\n      2\n      ]\n«    l:\n      - run: x\n»",
		"e:\n  p:\n    l:\n    - run: w\n      at: 1\n«    - run: x\n»    a: 1\n",
		"e:\n  p:\n    l: [«{run: x}»]\n",
		"e:\n  p: {a: 'é}', b: {c: 1}«, l: [{run: x}]»} # {}\n",
		"e: {«p: {l: [{run: x}]}»}\n",
		`{"e": {"p": {"l": [{"run": "w"},«{run: x}»]}}}`,
		"e:\n  q: &q {a: 1}\n  p: «{<<: »*q«, l: [{run: x}]}»\n",
		"e:\n  p: «{<<: »&p {a: 1}«, l: [{run: x}]}»\n  q: *p\n",
		"e:\n  p: «\n   l: [{run: x}]\n   <<: »&p\n    a: 1\n  q:\n    <<: *p\n",
		"e:\n  p: &p\n    a: 1\n«    l:\n      - run: x\n»",
		"e:\n  q: &q {l: [{run: w}]}\n  p:\n    <<: *q\n«    l:\n      - run: w\n      - run: x\n»",
	} {
		for _, end := range []string{"\n", "\r\n", "\r"} {
			var before, want string
			for i, part := range strings.FieldsFunc("\ufeff"+marked, func(r rune) bool { return r == '«' || r == '»' }) {
				part = strings.ReplaceAll(part, "\n", end)
				want += part
				if i%2 == 0 {
					before += part
				}
			}
			if !strings.Contains(before, end) && end != "\n" {
				continue
			}
			got, err := component.Append([]byte(before), ".", []string{"e", "p", "l"}, map[string]string{"run": "x"})
			if err != nil || string(got) != want {
				t.Errorf("got %q and %v, want %q", got, err, want)
			}
		}
	}
}

func TestAppendReplacesANullAndRefusesASharedList(t *testing.T) {
	keys := []string{"e", "l"}
	item := map[string]int{"run": 1}
	got, err := component.Append([]byte("e: ~ # none\n"), ".", keys, item)
	if string(got) != "e: {l: [{run: 1}]} # none\n" {
		t.Errorf("got %q and %v", got, err)
	}
	_, err = component.Append([]byte("e: {l: &l [{run: 0}]}\nf: *l\n"), ".", keys, item)
	if err == nil || !strings.Contains(err.Error(), "by hand: {run: 1}") {
		t.Errorf("got %v", err)
	}
}

// Whatever a file has, what Append makes of it has the item.
func FuzzAppend(f *testing.F) {
	f.Add("e:\n  l: [{run: w}] # mine\n")
	f.Add("b: &b {a: 1}\ne: *b\n")
	f.Fuzz(func(t *testing.T, text string) {
		const marker = "appended by the test"
		got, err := component.Append([]byte(text), ".", []string{"e", "l"}, marker)
		if err != nil {
			return
		}
		var loaded any
		if err := yaml.Unmarshal(got, &loaded); err != nil || !strings.Contains(fmt.Sprint(loaded), marker) {
			t.Errorf("%q became %q, which reads as %v, %v", text, got, loaded, err)
		}
	})
}
