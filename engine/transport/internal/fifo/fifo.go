// Package fifo has the bounded queue that keeps a slow member from holding up others.
package fifo

import (
	"context"
	"sync"
)

// itemOverhead is charged for each item, so that a byte limit also bounds their number.
const itemOverhead = 256

// Queue carries items from any number of producers, which never block, to one consumer.
type Queue[T any] struct {
	limit int
	wake  chan struct{}

	mu     sync.Mutex
	items  []T
	size   int
	closed bool
}

// New returns a queue that refuses items while it holds limit bytes or more.
func New[T any](limit int) *Queue[T] {
	return &Queue[T]{limit: limit, wake: make(chan struct{}, 1)}
}

// Push adds an item of the given size, or drops it if the queue is full or closed.
func (q *Queue[T]) Push(item T, size int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.closed || q.size >= q.limit {
		return
	}
	q.items = append(q.items, item)
	q.size += size + itemOverhead
	q.signal()
}

// Close refuses further items. Those already queued can still be taken.
func (q *Queue[T]) Close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.signal()
}

func (q *Queue[T]) signal() {
	select {
	case q.wake <- struct{}{}:
	default:
	}
}

// Take waits for items and removes them all. It returns nil once ctx has ended
// or the queue is closed and empty.
func (q *Queue[T]) Take(ctx context.Context) []T {
	for ctx.Err() == nil {
		q.mu.Lock()
		items, closed := q.items, q.closed
		q.items, q.size = nil, 0
		q.mu.Unlock()
		if len(items) > 0 || closed {
			return items
		}
		select {
		case <-q.wake:
		case <-ctx.Done():
		}
	}
	return nil
}

// Each hands items to use, in order, until ctx ends or the queue is closed and empty.
func (q *Queue[T]) Each(ctx context.Context, use func(T)) {
	for items := q.Take(ctx); items != nil; items = q.Take(ctx) {
		for _, item := range items {
			if ctx.Err() != nil {
				return
			}
			use(item)
		}
	}
}
