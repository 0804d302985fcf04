package parallel_test

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/etd-explorer/etd/data/parallel"
)

func TestStepsAndResultsComeInOrderWhateverTheLanes(t *testing.T) {
	const tasks = 200
	skips := func(task, sum int) bool { return (task+sum)%7 == 0 }
	for lanes := 1; lanes <= 5; lanes++ {
		var terms [3][]int
		var taken []int
		task := func(_ context.Context, turn parallel.Turn) (int, error) {
			random := rand.New(rand.NewPCG(1, uint64(turn.Task)))
			for sum := range terms {
				for range random.IntN(20) {
					runtime.Gosched()
				}
				if !skips(turn.Task, sum) {
					turn.Do(sum, func() { terms[sum] = append(terms[sum], turn.Task) })
				}
			}
			return turn.Task, nil
		}
		err := parallel.InOrder(t.Context(), lanes, tasks, task, func(_, result int) error {
			taken = append(taken, result)
			return nil
		})
		if err != nil || len(taken) != tasks || !slices.IsSorted(taken) {
			t.Fatalf("%d lanes took %v, %v", lanes, taken, err)
		}
		for sum, got := range terms {
			want := slices.DeleteFunc(slices.Clone(taken), func(task int) bool { return skips(task, sum) })
			if !slices.Equal(got, want) {
				t.Errorf("%d lanes gave sum %d the terms %v", lanes, sum, got)
			}
		}
	}
}

func TestATaskThatFailsFreesThoseThatWaitForIt(t *testing.T) {
	failure := errors.New("task 2 fails")
	task := func(_ context.Context, turn parallel.Turn) (int, error) {
		if turn.Task == 2 {
			return 0, failure
		}
		turn.Do("sum", func() {})
		return 0, nil
	}
	taken := 0
	err := parallel.InOrder(t.Context(), 4, 10, task, func(int, int) error {
		taken++
		return nil
	})
	if !errors.Is(err, failure) || taken != 2 {
		t.Errorf("%d were taken, and then came %v", taken, err)
	}
}
