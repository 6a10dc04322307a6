//go:build unix && !soak

package approval_test

const hugeFolder = 51_000
