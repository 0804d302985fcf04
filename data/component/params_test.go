package component_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/etd-explorer/etd/data/component"
)

func TestASecretIsNeverPrinted(t *testing.T) {
	params := struct{ Key component.Secret }{Key: "sesame"}
	for _, verb := range []string{"%v", "%+v", "%#v", "%s", "%q", "%x", "%d"} {
		if got := fmt.Sprintf(verb, params); !strings.Contains(got, "***") || strings.Contains(got, "sesame") {
			t.Errorf("%s prints %s", verb, got)
		}
	}
}
