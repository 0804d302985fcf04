package watch

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strings"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store"
)

const (
	// DefaultTopics has DSMR-reader's own dsmr/raw, and such topics as dsmr/anna/raw.
	DefaultTopics = "dsmr/#"
	// PasswordVariable is where the command finds the password. A flag would show it in the list of processes.
	PasswordVariable = "ETD_MQTT_PASSWORD"
)

// Broker says how to reach an MQTT broker.
type Broker struct {
	// URL is mqtt://HOST or mqtts://HOST, with a user and a port if need be.
	URL      string
	Password component.Secret
	// Topics is a filter, or empty for DefaultTopics.
	Topics string
	// These are PEM files: the authorities to trust, and a certificate to show with its key.
	CA, Certificate, Key string
}

// Validate never quotes the URL, in case it has a password.
func (b *Broker) Validate() error {
	_, _, err := b.parse()
	return err
}

// parse returns the address with its port, and without the user.
func (b *Broker) parse() (address, user string, err error) {
	schemes := map[string]string{"mqtt": "mqtt", "tcp": "mqtt", "mqtts": "mqtts", "ssl": "mqtts", "tls": "mqtts"}
	ports := map[string]string{"mqtt": "1883", "mqtts": "8883"}
	parsed, err := url.Parse(b.URL)
	if err != nil || schemes[parsed.Scheme] == "" || parsed.Hostname() == "" {
		return "", "", errors.New("write the broker as mqtt://HOST or mqtts://USER@HOST:PORT")
	}
	scheme := schemes[parsed.Scheme]
	user = parsed.User.Username()
	switch _, hasPassword := parsed.User.Password(); {
	case hasPassword:
		err = fmt.Errorf("a password in the URL shows in the list of processes; put it in $%s", PasswordVariable)
	case b.Password != "" && user == "":
		err = fmt.Errorf("$%s needs a user, as in mqtts://USER@HOST", PasswordVariable)
	case strings.Trim(parsed.Path, "/")+parsed.RawQuery+parsed.Fragment != "":
		err = errors.New("the URL ends at the port; give the topics with --topics")
	case b.CA+b.Certificate+b.Key != "" && scheme != "mqtts":
		err = errors.New("certificates need a URL that starts with mqtts://")
	case (b.Certificate == "") != (b.Key == ""):
		err = errors.New("a certificate and its key go together")
	default:
		err = checkFilter(b.filter())
	}
	return scheme + "://" + net.JoinHostPort(parsed.Hostname(), cmp.Or(parsed.Port(), ports[scheme])), user, err
}

func (b *Broker) filter() string { return cmp.Or(b.Topics, DefaultTopics) }

func checkFilter(filter string) error {
	levels := strings.Split(filter, "/")
	for i, level := range levels {
		isWildcard := level == "+" || level == "#" && i == len(levels)-1
		if !isWildcard && strings.ContainsAny(level, "+#") {
			return fmt.Errorf("%q is no filter of topics: + stands for one whole level, and # for all that follow", filter)
		}
	}
	return nil
}

// session is the name under which a broker keeps messages for this workspace while it is away.
type session struct {
	ClientID string `json:"client_id"`
	// Folder is that of the watch that has the name.
	Folder string `json:"folder"`
	// Filters are all that it may have subscribed to.
	Filters []string `json:"filters"`
}

// claim keeps the name for a workspace that has moved. A copy gets its own, or the two would split the messages.
func (s *session) claim(folder string) {
	_, err := os.Stat(s.Folder)
	isCopy := err == nil && !store.Within(folder, s.Folder)
	if s.ClientID == "" || isCopy {
		const longestID = 23 // that every broker takes
		*s = session{ClientID: ("etd" + rand.Text())[:longestID]}
	}
	s.Folder = folder
}
