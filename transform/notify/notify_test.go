package notify_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/etd-explorer/etd/data/component"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/notify"
)

// deliverUntil opens an outbox, raises a condition, and returns the log up to a line that starts with some text.
func deliverUntil(t *testing.T, folder string, config notify.Config, key, start string) (log string) {
	lines := make(chan string, 100)
	outbox, err := notify.Open(filepath.Join(folder, "outbox.json"), func(line string) { lines <- line })
	storetest.Must(t, err)
	outbox.Configure(config, folder)
	outbox.Update(notify.RunFailed, []string{key}, func([]string) notify.Message { return notify.Message{Text: key} })
	ctx, stop := context.WithCancel(t.Context())
	var sending sync.WaitGroup
	sending.Go(func() { outbox.Deliver(ctx) })
	for line := range lines {
		log += line + "\n"
		if strings.HasPrefix(line, start) {
			break
		}
	}
	stop()
	sending.Wait()
	return log
}

func TestAMessageWaitsForItsWebhookAcrossRestartsAndComesOnce(t *testing.T) {
	received := make(chan notify.Message, 10)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var message notify.Message
		_ = json.NewDecoder(r.Body).Decode(&message)
		received <- message
		if len(received) <= 2 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	config := notify.Config{Webhook: component.Secret(server.URL + "/the-key")}
	folder := t.TempDir()
	log := deliverUntil(t, folder, config, "first", "the notify webhook failed")
	log += deliverUntil(t, folder, config, "first", "notified by webhook: first")
	log += deliverUntil(t, folder, config, "second", "notified by webhook: second")
	server.Close()
	log += deliverUntil(t, folder, config, "third", "the notify webhook failed")

	close(received)
	var texts []string
	ids := map[string]bool{}
	for message := range received {
		texts = append(texts, message.Text)
		ids[message.ID] = true
	}
	if got := strings.Join(texts, " "); got != "first first first second" || len(ids) != 2 {
		t.Errorf("the webhook got %q with the ids %v", got, ids)
	}
	if strings.Contains(log, "the-key") {
		t.Errorf("the log has the address:\n%s", log)
	}
}

func TestACommandGetsItsMessageAsText(t *testing.T) {
	if _, err := exec.LookPath("tee"); err != nil {
		t.Skip("tee is not installed")
	}
	folder := t.TempDir()
	deliverUntil(t, folder, notify.Config{Command: []string{"tee", "$ETD_EVENT; a"}}, "a < $(b)", "notified")
	got, err := os.ReadFile(filepath.Join(folder, "$ETD_EVENT; a"))
	storetest.Must(t, err)
	if !strings.Contains(string(got), `"event":"run_failed"`) || !strings.Contains(string(got), `"a < $(b)"`) {
		t.Errorf("the command read %s", got)
	}
}
