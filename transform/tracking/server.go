// Package tracking logs the records of runs to an MLflow tracking server, and marks promotions in its model registry.
// It sends settings, fingerprints and metrics of a whole dataset, and never a reading, an id or a path.
package tracking

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/component"
)

const (
	// patience is the longest that a server can hold up a run or a promotion.
	patience = 10 * time.Second
	// mostReplyBytes is far above an answer about one run.
	mostReplyBytes = 4 << 20
)

// Server is the section mlflow of a pipeline file.
type Server struct {
	URL string `yaml:"url"`
	// Experiment holds the runs, and names the registered model that has the promotions. The default is etd.
	Experiment string           `yaml:"experiment,omitempty"`
	Token      component.Secret `yaml:"token,omitempty"`
}

// Validate implements the loader's check.
func (s *Server) Validate() error {
	address, err := url.Parse(s.URL)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return errors.New("url must be the server's address, as in http://localhost:5000")
	}
	return nil
}

func (s *Server) experiment() string { return cmp.Or(s.Experiment, "etd") }

// refusal is how MLflow says no.
type refusal struct {
	Code    string `json:"error_code"`
	Message string `json:"message"`
}

func (r *refusal) Error() string { return "it answers " + data.Printable(cmp.Or(r.Message, r.Code)) }

func isRefusal(err error, code string) bool {
	r, is := errors.AsType[*refusal](err)
	return is && r.Code == code
}

// object is the body of a request.
type object = map[string]any

// client follows no redirect, which would take the token elsewhere.
var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (s *Server) get(ctx context.Context, endpoint string, query url.Values, answer any) error {
	return s.ask(ctx, http.MethodGet, endpoint, query, nil, answer)
}

func (s *Server) post(ctx context.Context, endpoint string, body object, answer any) error {
	content, err := json.Marshal(body)
	if err != nil {
		return err
	}
	return s.ask(ctx, http.MethodPost, endpoint, nil, content, answer)
}

// ask calls an endpoint of the REST API. The answer may be nil.
func (s *Server) ask(ctx context.Context, method, endpoint string, query url.Values, body []byte, answer any) error {
	address, err := url.JoinPath(s.URL, "api/2.0/mlflow", endpoint)
	if err != nil {
		return s.Validate()
	}
	request, err := http.NewRequestWithContext(ctx, method, address, bytes.NewReader(body))
	if err != nil {
		return s.Validate()
	}
	request.URL.RawQuery = query.Encode()
	request.Header.Set("Content-Type", "application/json")
	token, err := s.Token.Reveal()
	if err != nil {
		return err
	}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}

	response, err := client.Do(request)
	if failure, is := errors.AsType[*url.Error](err); is {
		return fmt.Errorf("it cannot be reached: %w", failure.Err)
	}
	if err != nil {
		return err
	}
	defer response.Body.Close()
	reply := json.NewDecoder(io.LimitReader(response.Body, mostReplyBytes))
	if response.StatusCode != http.StatusOK {
		r := &refusal{Code: response.Status}
		_ = reply.Decode(r) // a proxy's page has only its status
		return r
	}
	if answer != nil && reply.Decode(answer) != nil {
		return errors.New("its answer is not MLflow's")
	}
	return nil
}
