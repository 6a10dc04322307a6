//go:build !linux && !darwin

package jsonc

import "errors"

func exchange(_, _ string) error { return errors.ErrUnsupported }
