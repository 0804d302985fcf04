package notify

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data/store"
)

const (
	outboxFormat = 1
	// mostWaiting bounds the file while a receiver is away. The oldest messages go first.
	mostWaiting = 1000
	// The pause after a failure doubles from the first to the longest.
	firstPause   = time.Second
	longestPause = 5 * time.Minute
	// lastChance is how long a try may go on once the watch is stopped. Cut short, it would be repeated.
	lastChance = 3 * time.Second
)

// Outbox knows which conditions have been told, and keeps the messages until they are delivered.
// Both are in one file, so that a kill loses no message and makes none twice.
type Outbox struct {
	path string
	log  func(string)
	wake map[channel]chan struct{}

	mu     sync.Mutex
	state  outboxState
	config Config
	folder string
}

type outboxState struct {
	Format int `json:"format"`
	// Standing has the keys of the conditions that hold, in order.
	Standing map[Event][]string `json:"standing"`
	Waiting  []letter           `json:"waiting"`
}

type letter struct {
	Via     channel `json:"via"`
	Message Message `json:"message"`
}

// Open reads an outbox, or starts one. Log hears how each try went.
func Open(path string, log func(string)) (*Outbox, error) {
	o := &Outbox{path: path, log: log}
	o.wake = map[channel]chan struct{}{byWebhook: make(chan struct{}, 1), byCommand: make(chan struct{}, 1)}
	o.state = outboxState{Format: outboxFormat, Standing: map[Event][]string{}}
	if err := store.ReadState(path, outboxFormat, &o.state); err != nil {
		return nil, err
	}
	if o.state.Standing == nil {
		return nil, fmt.Errorf("%s is damaged: it has null in the place of the conditions", path)
	}
	return o, nil
}

// Configure says where messages go from now on, and in which folder a command runs.
func (o *Outbox) Configure(config Config, folder string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.config = config
	o.folder = folder
	o.wakeAll()
}

func (o *Outbox) wakeAll() {
	for _, wake := range o.wake {
		select {
		case wake <- struct{}{}:
		default:
		}
	}
}

// Standing returns the keys of an event's conditions that hold.
func (o *Outbox) Standing(event Event) []string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return slices.Clone(o.state.Standing[event])
}

// Update takes the keys of all of an event's conditions that hold now. Any others have cleared.
// Those that are new get one message from describe, unless that is nil.
func (o *Outbox) Update(event Event, keys []string, describe func(fresh []string) Message) {
	o.mu.Lock()
	defer o.mu.Unlock()
	keys = slices.Compact(slices.Sorted(slices.Values(keys)))
	told := o.state.Standing[event]
	if slices.Equal(keys, told) {
		return
	}
	fresh := slices.DeleteFunc(slices.Clone(keys), func(key string) bool {
		_, isTold := slices.BinarySearch(told, key)
		return isTold
	})

	o.state.Standing[event] = keys
	if len(fresh) > 0 && describe != nil {
		message := describe(fresh)
		message.ID = rand.Text()
		message.Event = event
		message.Time = time.Now().UTC().Truncate(time.Second)
		for _, via := range o.config.channels() {
			o.state.Waiting = append(o.state.Waiting, letter{Via: via, Message: message})
		}
		o.state.Waiting = o.state.Waiting[max(len(o.state.Waiting)-mostWaiting, 0):]
	}
	o.save()
	o.wakeAll()
}

// Deliver sends what waits, in order, until the context ends. A channel that fails does not hold up the other.
func (o *Outbox) Deliver(ctx context.Context) {
	sending, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	context.AfterFunc(ctx, func() { time.AfterFunc(lastChance, cancel) })
	var senders sync.WaitGroup
	for via := range o.wake {
		senders.Go(func() { o.deliverBy(ctx, sending, via) })
	}
	senders.Wait()
}

func (o *Outbox) deliverBy(ctx, sending context.Context, via channel) {
	pause := firstPause
	for {
		var again <-chan time.Time
		if err := o.sendWaiting(sending, via); err != nil {
			o.log(fmt.Sprintf("the notify %s failed, and is tried again in %v: %v", via, pause, err))
			again = time.After(pause)
			pause = min(2*pause, longestPause)
		} else {
			pause = firstPause
		}
		select {
		case <-ctx.Done():
			return
		case <-again:
		case <-o.wake[via]:
		}
	}
}

func (o *Outbox) sendWaiting(ctx context.Context, via channel) error {
	for {
		o.mu.Lock()
		config := o.config
		folder := o.folder
		at := slices.IndexFunc(o.state.Waiting, func(l letter) bool { return l.Via == via })
		if at < 0 || !slices.Contains(config.channels(), via) {
			o.mu.Unlock()
			return nil
		}
		message := o.state.Waiting[at].Message
		o.mu.Unlock()

		if err := config.send(ctx, via, folder, message); err != nil {
			return err
		}
		o.remove(via, message.ID)
		o.log(fmt.Sprintf("notified by %s: %s", via, message.Text))
	}
}

func (o *Outbox) remove(via channel, id string) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.state.Waiting = slices.DeleteFunc(o.state.Waiting, func(l letter) bool { return l.Via == via && l.Message.ID == id })
	o.save()
}

// save may fail without harm to this process. A full disk is worth a message too, which then goes from memory.
func (o *Outbox) save() {
	if err := store.WriteState(o.path, o.state); err != nil {
		o.log("the notifications cannot be stored: " + err.Error())
	}
}
