//go:build unix

package main

import (
	"encoding/json"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/etd-explorer/etd/data/store/storetest"
)

// startMLflow serves a real one on an address of loopback.
func startMLflow(t *testing.T, address string) {
	host, port, _ := net.SplitHostPort(address)
	server := exec.CommandContext(t.Context(), "mlflow", "server", "--host", host, "--port", port, "--workers", "1",
		"--backend-store-uri", "sqlite:///mlflow.db", "--artifacts-destination", "artifacts")
	server.Dir = t.TempDir()
	server.Env = append(os.Environ(),
		"MLFLOW_DISABLE_TELEMETRY=true", "DO_NOT_TRACK=true", "MLFLOW_SERVER_ENABLE_JOB_EXECUTION=false")
	// It starts further processes, which must end with it.
	server.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	server.Cancel = func() error { return syscall.Kill(-server.Process.Pid, syscall.SIGKILL) }
	storetest.Must(t, server.Start())
	t.Cleanup(func() { _ = server.Wait() })
	// The loop ends with the test's own deadline if the server never answers.
	for askMLflow(t, address, "experiments/search", `{"max_results": 1}`) == "" {
		time.Sleep(200 * time.Millisecond)
	}
}

// askMLflow posts a body, or gets without one. It returns nothing if the server is not there.
func askMLflow(t *testing.T, address, endpoint, body string) string {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	url := "http://" + address + "/api/2.0/mlflow/" + endpoint
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	storetest.Must(t, err)
	request.Header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return ""
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return strings.Join(strings.Fields(string(answer)), " ")
}

func TestAnMLflowServerThatIsDownFailsNothing(t *testing.T) {
	enterCase(t, "reference")
	writeFile(t, "pipeline.yaml", "mlflow: {url: 'http://"+freeAddress(t)+"'}")
	says(t, 0, "run", "not logged to MLflow: it cannot be reached", "wrote 19")
	says(t, 0, "runs promote 1 --env production", "pinned the settings", "MLflow has no alias")
	writeFile(t, "pipeline.yaml", "mlflow: {url: localhost}")
	says(t, exitFailure, "check", "line 1", "as in http://localhost:5000")
}

func TestRunsAndPromotionsReachMLflow(t *testing.T) {
	storetest.Long(t)
	if _, err := exec.LookPath("mlflow"); err != nil {
		t.Skip("mlflow is not installed")
	}
	enterCase(t, "reference")
	address := freeAddress(t)
	settings := "mlflow: {url: 'http://" + address + "', experiment: homes}\n"
	writeFile(t, "pipeline.yaml", settings)
	says(t, 0, "run --method etd", "not logged")
	startMLflow(t, address)

	writeFile(t, "secret-review.csv", "HuisIdBSV,Meenemen\n1,nee\n")
	says(t, 0, "run --method analog --review secret-review.csv --limit Gasgebruik=2")
	says(t, 0, "run", "up to date")
	says(t, 0, "run --where HuisIdBSV!=987654")
	writeFile(t, "pipeline.yaml", settings+"assertions: [imputed < 0]\n")
	says(t, exitFailure, "run --force", "rejected")

	all := askMLflow(t, address, "runs/search", `{"experiment_ids": ["1"], "order_by": ["start_time"]}`)
	var found struct {
		Runs []struct {
			Info struct {
				ID     string `json:"run_id"`
				Name   string `json:"run_name"`
				Status string
			}
		}
	}
	storetest.Must(t, json.Unmarshal([]byte(all), &found))
	var listed []string
	for _, run := range found.Runs {
		listed = append(listed, run.Info.Name+" "+run.Info.Status)
	}
	if got := strings.Join(listed, ", "); got != "run 1 FINISHED, run 2 FINISHED, run 1 FINISHED, run 3 FAILED" {
		t.Fatalf("the server has %s", got)
	}
	var status struct{ Fingerprint string }
	storetest.Must(t, json.Unmarshal([]byte(says(t, 0, "status --json")), &status))
	wantText(t, all, `"key": "method", "value": "etd"`, `"key": "limit Gasgebruik", "value": "2"`,
		`"key": "homes", "value": 8.0`, `"digest": "`+status.Fingerprint[:16])
	for _, private := range []string{"secret-review", "987654", "household"} {
		if strings.Contains(all, private) {
			t.Errorf("the server has %q in %s", private, all)
		}
	}

	for run, id := range []string{"1", "2"} {
		says(t, 0, "runs promote "+id+" --env production", "MLflow has the alias")
		aliased := askMLflow(t, address, "registered-models/alias?name=homes&alias=production", "")
		wantText(t, aliased, `"run_id": "`+found.Runs[run].Info.ID)
	}
}
