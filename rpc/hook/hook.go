// Package hook answers the events that coding agents send to their hooks.
package hook

import "errors"

// MaxEvent is the size past which an event is not read.
const MaxEvent = 64 << 20

// ErrNoEditor says that no editor took a request.
var ErrNoEditor = errors.New("no editor has this workspace open")
