//go:build unix && soak

package approval_test

const hugeFolder = 200_000
