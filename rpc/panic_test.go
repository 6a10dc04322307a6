package rpc

import (
	"testing"

	"automode-ls/approval"
)

// No input is known to make the real binary panic, so this takes a server that lacks its parts.
func TestAPanicNeverAllows(t *testing.T) {
	for ask, want := range map[asker]approval.Decision{askCaller: approval.Ask, askEditor: approval.Deny, askNobody: approval.Deny} {
		reply, err := new(server).settle(&request{ctx: t.Context()}, &approveParams{Ask: ask})
		if err != nil || reply.Decision != want || reply.Via != approval.ViaInternalError {
			t.Errorf("got %+v, %v; want %s", reply, err, want)
		}
	}
}
