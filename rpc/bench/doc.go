// Package bench times the real binary, as its users meet it. Run it with
//
//	go test -run '^$' -bench . ./rpc/bench
//
// Each benchmark reports percentiles of whole operations, in microseconds.
package bench
