// Package notify tells a webhook or a command what needs a look, once for as long as it lasts.
package notify

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
)

// Config is the key notify of a pipeline file.
type Config struct {
	// Webhook is a secret, since its path often is the key to a chat room.
	Webhook component.Secret `yaml:"webhook,omitempty"`
	// Command is a program with its arguments. No shell reads them.
	Command component.List[string] `yaml:"command,omitempty"`
	// SilentAfter is how long a home may bring nothing new. Zero leaves that to the watch.
	SilentAfter data.Duration `yaml:"silent_after,omitempty"`
}

// Validate implements the loader's check.
func (c *Config) Validate() error {
	address, unset := c.Webhook.Reveal()
	if unset != nil || address == "" {
		return nil //nolint:nilerr // The variable of a secret need only be set when it is used.
	}
	parsed, err := url.Parse(address)
	if err != nil || parsed.Host == "" || parsed.Scheme != "http" && parsed.Scheme != "https" {
		return errors.New("the webhook is not an http or https URL")
	}
	return nil
}

// Event is the kind of a notification.
type Event string

// The events.
const (
	RunFailed       Event = "run_failed"
	AssertionFailed Event = "assertion_failed"
	ImportFailed    Event = "import_failed"
	SetAside        Event = "set_aside"
	HomeSilent      Event = "home_silent"
	FaultProven     Event = "fault_proven"
)

// Message leaves the building. So it has no reading, no supplier's id, no file's name, and no error that may quote one.
type Message struct {
	// ID is the same in each try, so that a receiver can tell a repeat.
	ID          string    `json:"id"`
	Event       Event     `json:"event"`
	Time        time.Time `json:"time"`
	Text        string    `json:"text"`
	Households  []int64   `json:"households,omitempty"`
	Environment string    `json:"environment,omitempty"`
	// Run is the id of the record that tells more.
	Run string `json:"run,omitempty"`
}

// channel is one of the two ways out.
type channel string

const (
	byWebhook channel = "webhook"
	byCommand channel = "command"
)

func (c Config) channels() (channels []channel) {
	if c.Webhook != "" {
		channels = append(channels, byWebhook)
	}
	if len(c.Command) > 0 {
		channels = append(channels, byCommand)
	}
	return channels
}

// timeout is for one try.
const timeout = 30 * time.Second

// send runs a command in a folder.
func (c Config) send(ctx context.Context, via channel, folder string, message Message) error {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var body bytes.Buffer
	encoder := json.NewEncoder(&body)
	encoder.SetEscapeHTML(false) // assertions have < and >
	if err := encoder.Encode(message); err != nil {
		return err
	}
	if via == byWebhook {
		return c.post(ctx, &body)
	}
	command := exec.CommandContext(ctx, c.Command[0], c.Command[1:]...)
	command.Dir = folder
	command.Stdin = &body
	command.Env = append(os.Environ(), "ETD_EVENT="+string(message.Event), "ETD_TEXT="+message.Text)
	command.WaitDelay = time.Second
	return command.Run()
}

// post never has the address in its error.
func (c Config) post(ctx context.Context, body *bytes.Buffer) error {
	address, err := c.Webhook.Reveal()
	if err != nil {
		return err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, body)
	if err != nil {
		return errors.New("its address is not a URL")
	}
	request.Header.Set("Content-Type", "application/json")
	// A redirect would turn the POST into a GET, which succeeds without the message.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if failure, is := errors.AsType[*url.Error](err); is {
		return failure.Err
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		return fmt.Errorf("it answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	return nil
}
