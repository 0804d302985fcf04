// Package web asks outside services, within their limits and with retries, and keeps their answers by range of time.
package web

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"time"

	"github.com/hashicorp/go-retryablehttp"
	"golang.org/x/time/rate"
)

const (
	timeout       = 5 * time.Minute
	maxReplyBytes = 128 << 20
	retries       = 4
	// longestWait lets a limit per minute pass, and no longer one.
	longestWait = 70 * time.Second
)

// FirstWait is the pause before the first retry. Each next one is twice as long.
var FirstWait = time.Second

// Service is a server that etd asks for data. Its limits hold for the whole process.
type Service struct {
	Name   string
	Limits []*rate.Limiter
	// Wait, if set, tells from a refusal how long it lasts, where the service does not use Retry-After.
	Wait func(Reply) time.Duration
}

// Limit allows a number of requests in any window of a length: half at once, and half over the window.
func Limit(requests int, window time.Duration) *rate.Limiter {
	return rate.NewLimiter(rate.Every(window/time.Duration(requests/2)), requests/2)
}

// Request is a GET, or with Post set a form.
type Request struct {
	Address string
	Values  url.Values
	Post    bool
	// Weight is what it counts as against the limits, if that is over 1.
	Weight int
}

// Reply is an answer of any status.
type Reply struct {
	Status int
	Body   []byte
}

// Ask retries after a broken connection, a 429 or a 5xx, unless the service asks for a wait of well over a minute.
// Its error never has the address' query, which may hold a key.
func (s *Service) Ask(ctx context.Context, r Request) (Reply, error) {
	request, err := r.build(ctx)
	if err != nil {
		return Reply{}, fmt.Errorf("the address of %s is not an http or https URL", s.Name)
	}
	last := &attempt{service: s}
	client := last.newClient()
	defer client.HTTPClient.CloseIdleConnections()
	client.PrepareRetry = func(*http.Request) error { return s.pace(ctx, r.Weight) }

	if err := s.pace(ctx, r.Weight); err != nil {
		return Reply{}, err
	}
	// The last attempt has the outcome, and its error is without the address.
	if response, _ := client.Do(request); response != nil {
		defer response.Body.Close()
	}
	if failure, is := errors.AsType[*url.Error](last.broken); is {
		last.broken = failure.Err
	}
	if ctx.Err() == nil && last.broken != nil {
		return last.reply, fmt.Errorf("%s cannot be reached: %w", s.Name, last.broken)
	}
	return last.reply, ctx.Err()
}

// attempt is how the latest try of a request went.
type attempt struct {
	service *Service
	number  int
	reply   Reply
	broken  error
	// wait is the pause before the next one.
	wait time.Duration
}

func (a *attempt) newClient() *retryablehttp.Client {
	client := retryablehttp.NewClient()
	client.Logger = nil
	client.RetryMax = retries
	client.ErrorHandler = retryablehttp.PassthroughErrorHandler
	client.CheckRetry = a.judge
	client.Backoff = func(time.Duration, time.Duration, int, *http.Response) time.Duration { return a.wait }
	client.HTTPClient.Timeout = timeout
	// A redirect would pass the key on, as the referrer.
	client.HTTPClient.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return client
}

// judge reads the whole answer, so that a connection that breaks halfway is retried too.
func (a *attempt) judge(ctx context.Context, response *http.Response, err error) (retry bool, _ error) {
	a.reply = Reply{}
	a.broken = err
	if err == nil {
		a.reply.Status = response.StatusCode
		a.reply.Body, a.broken = io.ReadAll(http.MaxBytesReader(nil, response.Body, maxReplyBytes))
	}
	if _, tooLarge := errors.AsType[*http.MaxBytesError](a.broken); tooLarge {
		return false, nil
	}

	a.wait = retryablehttp.DefaultBackoff(FirstWait, longestWait, a.number, response)
	a.number++
	if a.service.Wait != nil {
		a.wait = max(a.wait, a.service.Wait(a.reply))
	}
	retry, _ = retryablehttp.DefaultRetryPolicy(ctx, response, a.broken)
	return retry && a.wait <= longestWait, nil
}

func (r Request) build(ctx context.Context) (*retryablehttp.Request, error) {
	address, err := url.Parse(r.Address)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.ErrUnsupported
	}
	if !r.Post {
		query := address.Query()
		for name, values := range r.Values {
			query[name] = values
		}
		address.RawQuery = query.Encode()
		return retryablehttp.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	}
	request, err := retryablehttp.NewRequestWithContext(ctx, http.MethodPost, r.Address, []byte(r.Values.Encode()))
	if err == nil {
		request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	}
	return request, err
}

func (s *Service) pace(ctx context.Context, weight int) error {
	for _, limit := range s.Limits {
		if err := limit.WaitN(ctx, min(max(weight, 1), limit.Burst())); err != nil {
			return errors.Join(ctx.Err(), err)
		}
	}
	return nil
}

// Refusal describes a reply that has no reason of its own.
func (s *Service) Refusal(reply Reply) error {
	advice := ""
	if reply.Status >= 500 || reply.Status == http.StatusTooManyRequests {
		advice = "; try again later"
	}
	return fmt.Errorf("%s answered %d %s%s", s.Name, reply.Status, http.StatusText(reply.Status), advice)
}
