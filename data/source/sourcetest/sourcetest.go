// Package sourcetest stands in for the web services, in tests of what is built on package source.
package sourcetest

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/etd-explorer/etd/data/internal/web"
)

// Serve has a handler on this machine answer for ENTSOE, OPENMETEO or KNMI until the test ends.
// Meanwhile, a request that fails is retried without a pause.
func Serve(t *testing.T, service string, handler http.HandlerFunc) {
	server := httptest.NewServer(handler)
	t.Setenv("ETD_"+service+"_URL", server.URL)
	usualWait := web.FirstWait
	web.FirstWait = 0
	t.Cleanup(func() {
		server.Close()
		web.FirstWait = usualWait
	})
}
