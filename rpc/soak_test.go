//go:build soak

package rpc_test

import "testing"

func TestSoak(t *testing.T) { stress(t, 100_096) }
