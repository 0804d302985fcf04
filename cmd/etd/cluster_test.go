//go:build unix

package main

import (
	"bufio"
	"encoding/pem"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
	"github.com/etd-explorer/etd/transform"
	"github.com/etd-explorer/etd/transform/cluster"
)

// temporalServer is a real one on loopback, whose state survives a kill.
type temporalServer struct {
	address, database string
	process           *exec.Cmd
}

func startTemporal(t *testing.T) *temporalServer {
	storetest.Long(t)
	if _, err := exec.LookPath("temporal"); err != nil {
		t.Skip("temporal is not installed")
	}
	s := &temporalServer{address: freeAddress(t), database: filepath.Join(t.TempDir(), "temporal.db")}
	s.start(t)
	return s
}

func (s *temporalServer) start(t *testing.T) {
	host, port, _ := net.SplitHostPort(s.address)
	process := exec.CommandContext(t.Context(), "temporal", "server", "start-dev", "--headless",
		"--ip", host, "--port", port, "--db-filename", s.database,
		"--dynamic-config-value", "frontend.enableServerVersionCheck=false")
	process.Env = append(os.Environ(), "TEMPORAL_VERSION_CHECK_DISABLED=1")
	storetest.Must(t, process.Start())
	t.Cleanup(func() { _ = process.Wait() })
	s.process = process
	// The loop ends with the test's own deadline if the server never answers.
	for s.ask(t, "workflow", "count") == "" {
		time.Sleep(200 * time.Millisecond)
	}
}

// ask returns nothing if the command fails.
func (s *temporalServer) ask(t *testing.T, args ...string) string {
	answer, _ := exec.CommandContext(t.Context(), "temporal", append(args, "--address", s.address)...).Output()
	return string(answer)
}

// process is etd in the background.
type process struct {
	*exec.Cmd
	lines *bufio.Scanner
}

func start(t *testing.T, line string) process {
	command := exec.CommandContext(t.Context(), os.Args[0], strings.Fields(line)...)
	command.Env = append(os.Environ(), asCommand+"=1")
	out, err := command.StdoutPipe()
	storetest.Must(t, err)
	command.Stderr = command.Stdout
	storetest.Must(t, command.Start())
	t.Cleanup(func() { _ = command.Wait() })
	return process{Cmd: command, lines: bufio.NewScanner(out)}
}

func (p process) await(t *testing.T, text string) {
	t.Helper()
	var seen []string
	for p.lines.Scan() {
		if strings.Contains(p.lines.Text(), text) {
			return
		}
		seen = append(seen, p.lines.Text())
	}
	t.Fatalf("%v ended without %q: %v", p.Args[1:], text, seen)
}

func (p process) signal(t *testing.T, signal syscall.Signal) {
	storetest.Must(t, p.Process.Signal(signal))
}

// threeBatches enters a workspace whose outputs, from a local run, are in the folder "local".
func threeBatches(t *testing.T) (want map[string]string) {
	t.Chdir(t.TempDir())
	says(t, 0, "demo . --no-ui --households 12 --projects 3")
	storetest.Must(t, os.Rename("aggregate", "local"))
	return storetest.Checksums(t, "local", "*.parquet")
}

func wantOutputs(t *testing.T, want map[string]string) {
	t.Helper()
	if got := storetest.Checksums(t, "aggregate", "*.parquet"); len(want) == 0 || !maps.Equal(got, want) {
		t.Errorf("the folder has %v, want %v", got, want)
	}
}

func TestAClusterSurvivesTheLossOfEachOfItsProcesses(t *testing.T) {
	server := startTemporal(t)
	want := threeBatches(t)
	via := " --temporal " + server.address

	client := start(t, "run"+via)
	late := start(t, "worker --workers 1"+via)
	late.await(t, "started")
	late.signal(t, syscall.SIGSTOP)
	killed := start(t, "worker --workers 1"+via)
	killed.await(t, "started")
	killed.signal(t, syscall.SIGKILL)
	client.signal(t, syscall.SIGKILL)
	_ = client.Wait()

	client = start(t, "run"+via)
	first := start(t, "worker --workers 1"+via)
	first.await(t, "started")
	storetest.Must(t, server.process.Process.Kill())
	_ = server.process.Wait()
	server.start(t)
	start(t, "worker --workers 1"+via)
	client.await(t, "wrote 19")
	storetest.Must(t, client.Wait())
	wantOutputs(t, want)

	late.signal(t, syscall.SIGCONT)
	late.await(t, "batch")
	wantOutputs(t, want)
	says(t, 0, "verify")
}

func TestCancellingARunOnAClusterLeavesTheOldOutputs(t *testing.T) {
	server := startTemporal(t)
	want := threeBatches(t)
	storetest.Must(t, os.Rename("local", "aggregate"))
	via := " --temporal " + server.address

	client := start(t, "run --method etd"+via)
	worker := start(t, "worker --workers 1"+via)
	worker.await(t, "started")
	worker.signal(t, syscall.SIGSTOP)
	client.signal(t, syscall.SIGINT)
	client.await(t, "cancelled")
	worker.signal(t, syscall.SIGCONT)
	worker.await(t, "batch")
	wantOutputs(t, want)
	for !strings.Contains(server.ask(t, "workflow", "list"), "Terminated") {
		time.Sleep(200 * time.Millisecond) // the list lags a little
	}
}

func TestAWorkerRefusesAnotherVersionAndOtherFolders(t *testing.T) {
	server := startTemporal(t)
	enterCase(t, "reference")
	start(t, fmt.Sprintf("worker %s --temporal %s", t.TempDir(), server.address))
	says(t, exitFailure, "run --temporal "+server.address, "refuses", "outside the worker's folder")

	order := transform.Order{ID: "old", Version: "v0.0.1", Folder: t.TempDir(), Batches: []int{0}}
	err := cluster.Server{Address: server.address}.Compute(t.Context(), order, func(string) {})
	wantText(t, fmt.Sprint(err), "refuses", "from etd v0.0.1")
}

func TestTheExplorerLeavesARunOnAClusterAndTakesItUp(t *testing.T) {
	server := startTemporal(t)
	enterCase(t, "reference")
	explorer := startInTerminal(t, nil, "--temporal", server.address)
	explorer.after("", "Browse")
	explorer.after("r", "waiting for a worker")
	explorer.after("q", "leave it to the cluster")
	explorer.after("y", "\x1b[?1049l")
	storetest.Must(t, explorer.command.Wait())

	start(t, "worker --temporal "+server.address).await(t, "done in")
	explorer = startInTerminal(t, nil, "--temporal", server.address)
	explorer.after("", "r takes it up")
	explorer.after("r", "the run is done")
	says(t, 0, "verify")
}

// The server for development has neither TLS nor keys, so a proxy in front of it asks for both.
func TestAClusterWorksByTLSWithAnAPIKey(t *testing.T) {
	server := startTemporal(t)
	enterCase(t, "reference")
	var plain http.Protocols
	plain.SetUnencryptedHTTP2(true)
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: server.address})
	proxy.Transport = &http.Transport{Protocols: &plain}
	proxy.ErrorHandler = func(http.ResponseWriter, *http.Request, error) {} // polls that are cut off at the end
	gate := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Authorization") != "Bearer the-key" {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	gate.EnableHTTP2 = true
	gate.StartTLS()
	t.Cleanup(gate.Close)
	writeFile(t, "ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: gate.Certificate().Raw})))
	via := " --temporal " + gate.Listener.Addr().String()

	says(t, exitFailure, "run --temporal-ca ca.pem"+via, "401")
	t.Setenv(apiKeyVariable, "the-key")
	says(t, exitFailure, "run"+via, "certificate")
	start(t, "worker --temporal-ca ca.pem"+via)
	says(t, 0, "run --temporal-ca ca.pem"+via, "wrote 19")
}
