package watch

import (
	"strings"
	"testing"
)

// The address goes to the log and the status, so it must be free of a user, and mean the same when it is read again.
func FuzzBroker(f *testing.F) {
	f.Add("mqtt://localhost", "")
	f.Add("ssl://anna@[::1]:8884/", "dsmr/+/raw")
	f.Add("mqtts://anna:secret@example.org", "dsmr/#/raw")
	f.Fuzz(func(t *testing.T, url, topics string) {
		address, _, err := (&Broker{URL: url, Topics: topics}).parse()
		if err != nil {
			return
		}
		again, user, err := (&Broker{URL: address}).parse()
		if err != nil || again != address || user != "" || strings.Contains(address, "@") {
			t.Errorf("%q gives %q, and that %q with the user %q: %v", url, address, again, user, err)
		}
	})
}
