// Package e2e runs the real agents, set up only by `connect`, against scripted models.
// Its tests have the build tag e2e; `make e2e` installs the agents and runs them with only loopback.
package e2e
