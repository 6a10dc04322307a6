package rpc

import (
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"
)

const (
	// largeMessage is the size from which a message can leave enough garbage to show in the resident size.
	largeMessage = 128 << 10
	// trimDelay lets a burst of large messages, such as keystrokes in a large file, share one collection.
	trimDelay = 500 * time.Millisecond
)

// trimmer hands memory back after a large message. The runtime of an idle process would keep it for minutes.
type trimmer struct{ due atomic.Pointer[time.Timer] }

func (t *trimmer) after(messageSize int) {
	if messageSize < largeMessage {
		return
	}
	earlier := t.due.Swap(time.AfterFunc(trimDelay, func() {
		runtime.GC() // Pooled buffers survive one collection.
		debug.FreeOSMemory()
	}))
	if earlier != nil {
		earlier.Stop()
	}
}
