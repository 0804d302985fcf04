package watch

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	mqtt "github.com/eclipse/paho.mqtt.golang"
	"github.com/eclipse/paho.mqtt.golang/packets"

	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/transform/internal/tlsfiles"
)

const (
	atLeastOnce = 1 // MQTT's quality of service
	// refusedFilter is a broker's answer in the place of a quality.
	refusedFilter = 0x80
	mqtt311       = 4

	answerTimeout = 15 * time.Second
	// The pause before the next connection doubles from the first to the longest.
	firstReconnect   = 250 * time.Millisecond
	longestReconnect = 10 * time.Second
	// messagesAtOnce share one wait for the disk.
	messagesAtOnce = 1024
	// longestMessage is far over a telegram, which has a kilobyte or two.
	longestMessage = 1 << 20
)

// refusedError is a broker's refusal at the start, which trying again will not mend.
type refusedError struct{ error }

// receiver stays connected to a broker, and acknowledges each message once its telegram is in the spool.
type receiver struct {
	address, filter string
	// staleFilters are those of earlier watches, which the session may still have.
	staleFilters []string
	options      *mqtt.ClientOptions
	messages     chan mqtt.Message
	spool        *spool
	status       *statusFile
	log          func(string)
	hasConnected bool
}

func (w *watcher) newReceiver(spool *spool) (*receiver, error) {
	b := w.Broker
	address, user, err := b.parse()
	if err != nil {
		return nil, err
	}
	secure, err := tlsfiles.Config(b.CA, b.Certificate, b.Key)
	if err != nil {
		return nil, err
	}
	session := &w.memory.Session
	session.claim(w.folder)
	stale := slices.DeleteFunc(slices.Clone(session.Filters), func(filter string) bool { return filter == b.filter() })
	session.Filters = append(slices.Clone(stale), b.filter())

	options := mqtt.NewClientOptions().AddBroker(address).SetTLSConfig(secure).SetProtocolVersion(mqtt311)
	options.SetUsername(user).SetPassword(string(b.Password)).SetConnectTimeout(answerTimeout)
	options.SetClientID(session.ClientID).SetCleanSession(false).SetAutoAckDisabled(true).SetAutoReconnect(false)
	w.status.change(func(s *Status) { s.Broker = address })
	return &receiver{
		address:      address,
		filter:       b.filter(),
		staleFilters: stale,
		options:      options,
		messages:     make(chan mqtt.Message, messagesAtOnce),
		spool:        spool,
		status:       w.status,
		log:          w.log,
	}, nil
}

// run ends with the context, or with a refusedError.
func (r *receiver) run(ctx context.Context) error {
	var storing sync.WaitGroup
	defer storing.Wait()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	storing.Go(func() { r.storeAll(ctx) })

	pause := firstReconnect
	told := ""
	for {
		err := r.listen(ctx)
		if ctx.Err() != nil {
			return nil
		}
		if !r.hasConnected && isRefusal(err) {
			return refusedError{error: fmt.Errorf("%s: %w", r.address, err)}
		}
		wasConnected := r.status.change(func(s *Status) { s.IsConnected = false })
		if wasConnected {
			pause = firstReconnect
		}
		if wasConnected || err.Error() != told {
			told = err.Error()
			r.log(fmt.Sprintf("no connection to %s, trying again: %v", r.address, err))
		}
		if !sleep(ctx, pause) {
			return nil
		}
		pause = min(2*pause, longestReconnect)
	}
}

var errFilterRefused = errors.New("the broker refuses a subscription to these topics")

func isRefusal(err error) bool {
	_, isUntrusted := errors.AsType[*tls.CertificateVerificationError](err)
	return isUntrusted || errors.Is(err, errFilterRefused) ||
		errors.Is(err, packets.ErrorRefusedNotAuthorised) || errors.Is(err, packets.ErrorRefusedBadUsernameOrPassword)
}

// listen makes one connection, and returns why it ended.
func (r *receiver) listen(ctx context.Context) error {
	lost := make(chan error, 1)
	r.options.SetConnectionLostHandler(func(_ mqtt.Client, err error) { lost <- err })
	// What the broker has kept comes before any subscription, so this handler takes all.
	r.options.SetDefaultPublishHandler(func(_ mqtt.Client, message mqtt.Message) {
		select {
		case r.messages <- message:
		case <-ctx.Done():
		}
	})
	client := mqtt.NewClient(r.options)
	if err := await(ctx, client.Connect()); err != nil {
		return err
	}
	const farewell = 250 // milliseconds
	defer client.Disconnect(farewell)
	if err := r.subscribe(ctx, client); err != nil {
		return err
	}
	r.hasConnected = true
	r.status.change(func(s *Status) { s.IsConnected = true })
	r.log(fmt.Sprintf("watching %s on %s", r.filter, r.address))
	select {
	case err := <-lost:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

func (r *receiver) subscribe(ctx context.Context, client mqtt.Client) error {
	token := client.Subscribe(r.filter, atLeastOnce, nil)
	if err := await(ctx, token); err != nil {
		return err
	}
	if granted, is := token.(*mqtt.SubscribeToken); is && granted.Result()[r.filter] == refusedFilter {
		return errFilterRefused
	}
	if len(r.staleFilters) == 0 {
		return nil
	}
	return await(ctx, client.Unsubscribe(r.staleFilters...))
}

func await(ctx context.Context, token mqtt.Token) error {
	select {
	case <-token.Done():
		return token.Error()
	case <-time.After(2 * answerTimeout):
		return errors.New("the broker does not answer")
	case <-ctx.Done():
		return ctx.Err()
	}
}

// storeAll acknowledges in the order of arrival. What it has not acknowledged, the broker sends again.
func (r *receiver) storeAll(ctx context.Context) {
	for {
		var messages []mqtt.Message
		select {
		case first := <-r.messages:
			messages = append(messages, first)
		case <-ctx.Done():
			return
		}
		for range len(r.messages) {
			messages = append(messages, <-r.messages)
		}
		if !r.store(ctx, messages) {
			return
		}
		for _, message := range messages {
			message.Ack()
		}
	}
}

// store passes over what is no telegram, such as DSMR-reader's JSON. It tries until it succeeds or is stopped.
func (r *receiver) store(ctx context.Context, messages []mqtt.Message) (isStored bool) {
	byTopic := map[string][]sheet.Telegram{}
	for _, message := range messages {
		if len(message.Payload()) > longestMessage {
			continue
		}
		whole, damaged := sheet.SplitTelegrams(string(message.Payload()))
		r.spool.countDamaged(damaged)
		if len(whole) > 0 {
			byTopic[message.Topic()] = append(byTopic[message.Topic()], whole...)
		}
	}
	for topic, telegrams := range byTopic {
		for err := r.spool.add(topic, telegrams); err != nil; err = r.spool.add(topic, telegrams) {
			r.log("telegrams cannot be stored, so they stay with the broker: " + err.Error())
			if !sleep(ctx, retryAfter) {
				return false
			}
		}
	}
	return true
}

// sleep reports whether all the time has passed.
func sleep(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
		return true
	case <-ctx.Done():
		return false
	}
}
