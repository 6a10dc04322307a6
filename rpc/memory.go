package rpc

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const (
	// largeMessage is the size from which a message leaves enough garbage to show in the resident size.
	largeMessage = 1 << 20
	// trimDelay lets the reply go out first, and a burst of large messages share one collection.
	trimDelay = 100 * time.Millisecond
)

// trimmer hands memory back after a large message. The runtime of an idle process would keep it for minutes.
type trimmer struct{ due atomic.Bool }

func (t *trimmer) after(messageSize int) {
	if messageSize < largeMessage || t.due.Swap(true) {
		return
	}
	time.AfterFunc(trimDelay, func() {
		t.due.Store(false)
		runtime.GC() // Pooled buffers survive one collection.
		debug.FreeOSMemory()
	})
}
