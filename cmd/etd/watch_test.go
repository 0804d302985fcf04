//go:build unix

package main

import (
	"bufio"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"math"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"

	"github.com/etd-explorer/etd/data/store"
	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform/watch"
)

func someTelegrams(seed uint64, count int) []string {
	return storetest.Telegrams(seed, time.Date(2024, time.January, 8, 9, 1, 3, 0, time.UTC), 10*time.Second, count)
}

func (p process) kill(t *testing.T) {
	p.signal(t, syscall.SIGKILL)
	_ = p.Wait()
}

// stop expects a clean end, and returns the rest of the log.
func (p process) stop(t *testing.T) (log string) {
	p.signal(t, syscall.SIGTERM)
	for p.lines.Scan() {
		log += p.lines.Text() + "\n"
	}
	storetest.Must(t, p.Wait())
	return log
}

// wantAsBatch compares the current workspace with one that has been given a log of telegrams for each home.
func wantAsBatch(t *testing.T, logs map[string][]string) {
	t.Helper()
	batch := t.TempDir()
	says(t, 0, "init "+batch)
	for _, home := range slices.Sorted(maps.Keys(logs)) {
		log := filepath.Join(batch, "log.txt")
		writeFile(t, log, strings.Join(logs[home], ""))
		etd(t, 0, "import", batch, log, "--home", home)
	}
	says(t, 0, "run "+batch)
	for _, folder := range []string{"mapped", "aggregate"} {
		want := storetest.Checksums(t, filepath.Join(batch, folder), "*.parquet")
		if got := storetest.Checksums(t, folder, "*.parquet"); len(want) == 0 || !maps.Equal(got, want) {
			t.Errorf("%s has %v, and that of a batch %v", folder, got, want)
		}
	}
}

func TestAWatchOnAnInboxSurvivesAKillAndNotifiesOnce(t *testing.T) {
	storetest.Long(t)
	t.Chdir(t.TempDir())
	calls := make(chan string, 10)
	hook := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		calls <- string(body)
	}))
	defer hook.Close()
	writeFile(t, "pipeline.yaml", "notify: {webhook: '"+hook.URL+"'}")
	storetest.Must(t, os.Mkdir("inbox", 0o777))
	logs := map[string][]string{"anna": someTelegrams(1, 500), "bert": someTelegrams(2, 500)}
	writeFile(t, "inbox/anna.txt", strings.Join(logs["anna"], ""))
	writeFile(t, "inbox/junk.csv", "a,b\n1,2\n")

	watcher := start(t, "watch --inbox inbox")
	watcher.await(t, "notified by webhook")
	says(t, 0, "watch --status", "watching", "set aside junk.csv: no import fits")
	says(t, exitFailure, "watch --inbox inbox", "another watch is running")
	writeFile(t, "inbox/bert.txt", strings.Join(logs["bert"], ""))
	watcher.await(t, "imported bert.txt")
	watcher.kill(t) // as it notes that, or runs
	says(t, 0, "watch --status", "no watch is running", "junk.csv")

	watcher = start(t, "watch --inbox inbox")
	watcher.await(t, "set aside junk.csv")
	watcher.stop(t)
	wantAsBatch(t, logs)
	if len(calls) != 1 {
		t.Fatalf("the webhook had %d calls", len(calls))
	}
	wantText(t, <-calls, `"event":"set_aside"`)
}

func TestAWatchRefusesWrongUse(t *testing.T) {
	t.Chdir(t.TempDir())
	says(t, exitWrongUse, "watch", "needs --inbox")
	says(t, exitFailure, "watch --inbox nowhere", "no folder nowhere")
	says(t, exitFailure, "watch --inbox .", "must be apart")
	says(t, exitWrongUse, "watch --mqtt mqtt://127.0.0.1:1 --topics a/#/b", "no filter")
	for _, url := range []string{"mqtt://me:hunter2@127.0.0.1:1", "mqtt://me:hunter2%@127.0.0.1:1"} {
		if stdout, stderr := etd(t, exitWrongUse, "watch", "--mqtt", url); strings.Contains(stdout+stderr, "hunter2") {
			t.Errorf("the password is in %s%s", stdout, stderr)
		}
	}
}

// mqttServer is a real Mosquitto on loopback, whose sessions survive a stop.
type mqttServer struct {
	address, config string
	process         *exec.Cmd
}

// startMosquitto enters a new workspace.
func startMosquitto(t *testing.T, settings string) *mqttServer {
	storetest.Long(t)
	if _, err := exec.LookPath("mosquitto"); err != nil {
		t.Skip("mosquitto is not installed")
	}
	free, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	storetest.Must(t, err)
	folder := t.TempDir()
	m := &mqttServer{address: free.Addr().String(), config: filepath.Join(folder, "mosquitto.conf")}
	storetest.Must(t, free.Close())
	_, port, _ := net.SplitHostPort(m.address)
	// Only root heeds the user, and would else become one who cannot read the test's folders.
	const common = "user root\npersistence true\npersistence_location %s/\nlistener %s 127.0.0.1\n"
	writeFile(t, m.config, fmt.Sprintf(common, folder, port)+settings)
	m.start(t)
	t.Chdir(t.TempDir())
	return m
}

func (m *mqttServer) start(t *testing.T) {
	m.process = exec.CommandContext(t.Context(), "mosquitto", "-c", m.config)
	log, err := m.process.StderrPipe()
	storetest.Must(t, err)
	storetest.Must(t, m.process.Start())
	started := process{Cmd: m.process, lines: bufio.NewScanner(log)}
	t.Cleanup(func() { _ = started.Wait() })
	started.await(t, "running")
}

// publish retains each message, as DSMR-reader does.
func (m *mqttServer) publish(t *testing.T, topic string, messages ...string) {
	client := mqtt.NewClient(mqtt.NewClientOptions().AddBroker(m.address))
	finish := func(token mqtt.Token) {
		token.Wait()
		storetest.Must(t, token.Error())
	}
	finish(client.Connect())
	defer client.Disconnect(0)
	for _, message := range messages {
		finish(client.Publish(topic, 1, true, message))
	}
}

// awaitFineRows waits until a home's fine table has some rows.
func awaitFineRows(home, rows int) {
	path := fmt.Sprintf("mapped/household_%d_fine.parquet", home)
	// The loop ends with the test's own deadline if they never come.
	for {
		if file, err := store.Open(path); err == nil && file.Rows().Len() >= rows {
			return
		}
		time.Sleep(50 * time.Millisecond)
	}
}

func TestAStreamFromMosquittoGivesTheTablesOfABatchThroughKills(t *testing.T) {
	broker := startMosquitto(t, "allow_anonymous true\n")
	const (
		anna = "dsmr/../anna/raw"
		bert = "dsmr/bert/raw"
	)
	logs := map[string][]string{anna: someTelegrams(1, 900), bert: someTelegrams(2, 100)}
	logs[anna] = slices.Delete(logs[anna], 600, 780) // half an hour
	logs[anna][50] = strings.Replace(logs[anna][50], "002000.000", "002900.000", 1)
	command := "watch --every 1s --mqtt mqtt://" + broker.address

	broker.publish(t, anna, logs[anna][0])
	watcher := start(t, command)
	watcher.await(t, "watching dsmr/#")
	broker.publish(t, "dsmr/json", `{"electricity_delivered_1": "2000.000"}`)
	broker.publish(t, anna, logs[anna][1:100]...)
	watcher.await(t, "dropped 1 telegram")
	for from := 100; from < 500; from += 200 {
		broker.publish(t, anna, logs[anna][from-5:from+100]...)
		watcher.kill(t) // with telegrams on their way
		broker.publish(t, anna, logs[anna][from+100:from+200]...)
		watcher = start(t, command)
		watcher.await(t, "watching dsmr/#")
	}

	storetest.Must(t, broker.process.Process.Signal(syscall.SIGTERM))
	_ = broker.process.Wait()
	watcher.await(t, "no connection")
	broker.start(t)
	broker.publish(t, anna, logs[anna][500:]...)
	broker.publish(t, bert, logs[bert]...)
	awaitFineRows(2, len(logs[bert]))
	watcher.stop(t)
	says(t, 0, "run")
	wantAsBatch(t, logs)

	readings := storetest.Read(t, "mapped/household_1_table.parquet").Floats("ElektriciteitNetgebruikHoog")
	// The telegrams stop after 10:40:53 and go on at 11:11:03, which leaves 10:50 to 11:05.
	if gaps := len(slices.DeleteFunc(readings, func(v float64) bool { return !math.IsNaN(v) })); gaps != 4 {
		t.Errorf("the hole is %d steps", gaps)
	}
}

func TestAWatchReachesMosquittoByTLSWithAPassword(t *testing.T) {
	if _, err := exec.LookPath("mosquitto_passwd"); err != nil {
		t.Skip("mosquitto is not installed")
	}
	// Package httptest has a certificate for loopback.
	donor := httptest.NewTLSServer(nil)
	donor.Close()
	key, err := x509.MarshalPKCS8PrivateKey(donor.TLS.Certificates[0].PrivateKey)
	storetest.Must(t, err)
	files := t.TempDir()
	writeFile(t, files+"/key", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
	writeFile(t, files+"/ca", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: donor.Certificate().Raw})))
	addUser := exec.CommandContext(t.Context(), "mosquitto_passwd", "-c", "-b", files+"/users", "etd", "hunter2")
	storetest.Must(t, addUser.Run())
	broker := startMosquitto(t, fmt.Sprintf("certfile %s/ca\nkeyfile %[1]s/key\npassword_file %[1]s/users\n", files))

	command := "watch --mqtt mqtts://etd@" + broker.address
	says(t, exitFailure, command, "certificate")
	command += " --mqtt-ca " + files + "/ca"
	t.Setenv(watch.PasswordVariable, "wrong")
	says(t, exitFailure, command, "not Authorized")
	t.Setenv(watch.PasswordVariable, "hunter2")
	watcher := start(t, command)
	watcher.await(t, "watching dsmr/# on mqtts://"+broker.address)
	written := watcher.stop(t) + readText(t, ".mapped-watch/memory.json") + readText(t, ".mapped-watch/status.json")
	if strings.Contains(written, "hunter2") {
		t.Errorf("the password is in:\n%s", written)
	}
}
