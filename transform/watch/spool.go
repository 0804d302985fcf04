package watch

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/etd-explorer/etd/data"
	"github.com/etd-explorer/etd/data/sheet"
	"github.com/etd-explorer/etd/data/store"
)

const (
	// A home's tail is its last telegrams, and those of some time before them. That is what the next ones need:
	// a reading is interpolated over up to one and a half steps, also of gas, which comes a step late.
	tailTelegrams = 16
	tailTime      = 4 * data.BaseStep
	// tailLife is how long the tail of a silent home stays.
	tailLife = 7 * data.Day
)

// spool has a file for each topic: a line of JSON, the tail that was imported, and then the telegrams that wait.
// The receiver appends to those while the main loop imports.
type spool struct {
	folder string

	mu     sync.Mutex
	topics map[string]*topicState
	// firstWaiting and lastWaiting are when the telegrams came that no import has looked at. They are zero without any.
	firstWaiting, lastWaiting time.Time
	// damaged counts the telegrams that were dropped since the last import.
	damaged int
}

type topicState struct {
	isWaiting bool
	// latest is the meter's time in its last telegram, and heard is when that came.
	latest, heard time.Time
}

type spoolHeader struct {
	Format int    `json:"format"`
	Topic  string `json:"topic"`
	// Imported counts the telegrams of the tail.
	Imported int `json:"imported"`
}

// batch is a topic's file as it was at one moment.
type batch struct {
	topic string
	// size is that of the file, in bytes.
	size int
	// Tail and fresh are each in order of time. No time is there twice.
	tail, fresh []sheet.Telegram
}

// fileNameOf has nothing of the topic, which is anyone's text and may name a resident.
func fileNameOf(topic string) string {
	sum := sha256.Sum256([]byte(topic))
	return fmt.Sprintf("%x.txt", sum[:12])
}

func (s *spool) pathOf(topic string) string { return filepath.Join(s.folder, fileNameOf(topic)) }

func openSpool(folder string) (*spool, error) {
	s := &spool{folder: folder, topics: map[string]*topicState{}}
	if err := store.MakeFolder(folder); err != nil {
		return nil, err
	}
	removeLeftovers(folder)
	entries, err := os.ReadDir(folder)
	if err != nil {
		return nil, err
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != ".txt" {
			continue
		}
		b, err := readBatch(filepath.Join(folder, entry.Name()))
		if err != nil {
			return nil, err
		}
		state := &topicState{}
		s.topics[b.topic] = state
		if all := b.all(); len(all) > 0 {
			state.latest = all[len(all)-1].Time
		}
		if len(b.fresh) > 0 {
			s.markWaiting(state)
		}
	}
	return s, store.SyncFolder(filepath.Dir(folder))
}

func (s *spool) markWaiting(state *topicState) {
	state.isWaiting = true
	s.lastWaiting = time.Now()
	if s.firstWaiting.IsZero() {
		s.firstWaiting = s.lastWaiting
	}
}

// add returns once the telegrams are on disk.
func (s *spool) add(topic string, telegrams []sheet.Telegram) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The first line end parts these from one that a crash has cut off.
	text := append([]byte("\n"), joinTelegrams(telegrams)...)
	err := appendSynced(s.pathOf(topic), text)
	if errors.Is(err, fs.ErrNotExist) {
		err = s.write(topic, nil, text)
	}
	if err != nil {
		return err
	}
	if s.topics[topic] == nil {
		s.topics[topic] = &topicState{}
	}
	state := s.topics[topic]
	s.markWaiting(state)
	for _, telegram := range telegrams {
		if !telegram.Time.Equal(state.latest) { // a retained one comes again with each connection
			state.latest = telegram.Time
			state.heard = time.Now()
		}
	}
	return nil
}

func appendSynced(path string, text []byte) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Sync(), file.Close())
}

func (s *spool) write(topic string, tail []sheet.Telegram, waiting []byte) error {
	header, err := json.Marshal(spoolHeader{Format: format, Topic: topic, Imported: len(tail)})
	if err != nil {
		return err
	}
	return store.ReplaceWith(s.pathOf(topic), slices.Concat(header, []byte("\n"), joinTelegrams(tail), waiting))
}

func joinTelegrams(telegrams []sheet.Telegram) []byte {
	var text bytes.Buffer
	for _, telegram := range telegrams {
		text.WriteString(telegram.Text)
	}
	return text.Bytes()
}

func (s *spool) countDamaged(n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.damaged += n
}

// takeDamaged returns the count, and starts it again.
func (s *spool) takeDamaged() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	n := s.damaged
	s.damaged = 0
	return n
}

// waitingSince returns when the first and the last of the telegrams came that wait.
func (s *spool) waitingSince() (first, last time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.firstWaiting, s.lastWaiting
}

// takeWaiting returns the topics with telegrams that wait. If their import is put off, give them to putBack.
func (s *spool) takeWaiting() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	var topics []string
	for _, topic := range slices.Sorted(maps.Keys(s.topics)) {
		if s.topics[topic].isWaiting {
			s.topics[topic].isWaiting = false
			topics = append(topics, topic)
		}
	}
	s.firstWaiting = time.Time{}
	s.lastWaiting = time.Time{}
	return topics
}

func (s *spool) putBack(topics []string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, topic := range topics {
		s.markWaiting(s.topics[topic])
	}
}

// lastHeard is zero for a topic that has had nothing new since the watch started.
func (s *spool) lastHeard(topic string) (at time.Time, isKnown bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if state := s.topics[topic]; state != nil {
		return state.heard, true
	}
	return at, false
}

func (s *spool) read(topic string) (*batch, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return readBatch(s.pathOf(topic))
}

// readBatch takes the first of the telegrams that have the same time.
func readBatch(path string) (*batch, error) {
	content, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	line, rest, _ := strings.Cut(string(content), "\n")
	var header spoolHeader
	if err := store.DecodeState(path, []byte(line), format, &header); err != nil {
		return nil, err
	}
	b := &batch{topic: header.Topic, size: len(content)}
	telegrams, _ := sheet.SplitTelegrams(rest) // one that a crash has cut off was not acknowledged, and comes again
	isSeen := map[time.Time]bool{}
	for i, telegram := range telegrams {
		if i < header.Imported {
			b.tail = append(b.tail, telegram)
		} else if !isSeen[telegram.Time] {
			b.fresh = append(b.fresh, telegram)
		}
		isSeen[telegram.Time] = true
	}
	slices.SortFunc(b.fresh, byTime)
	return b, nil
}

func byTime(a, b sheet.Telegram) int { return a.Time.Compare(b.Time) }

func (b *batch) all() []sheet.Telegram {
	return slices.SortedFunc(slices.Values(slices.Concat(b.tail, b.fresh)), byTime)
}

// tailOf counts back from a telegram that is not the very last, since that one may be of a clock gone astray.
func tailOf(all []sheet.Telegram) []sheet.Telegram {
	if len(all) <= tailTelegrams {
		return all
	}
	from := sheet.Telegram{Time: all[len(all)-tailTelegrams].Time.Add(-tailTime)}
	first, _ := slices.BinarySearchFunc(all, from, byTime)
	return all[first:]
}

// settle leaves a tail in the place of a batch, and keeps what has come since.
func (s *spool) settle(b *batch, tail []sheet.Telegram) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	content, err := os.ReadFile(s.pathOf(b.topic))
	if err != nil {
		return err
	}
	return s.write(b.topic, tail, content[min(b.size, len(content)):])
}

// dropOldTails deletes the files of topics that have long been silent, and have nothing that waits.
func (s *spool) dropOldTails() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for topic := range s.topics {
		path := s.pathOf(topic)
		if info, err := os.Stat(path); err != nil || time.Since(info.ModTime()) < tailLife {
			continue
		}
		if b, err := readBatch(path); err == nil && len(b.fresh) == 0 {
			_ = os.Remove(path) // the next import tries again
		}
	}
}
