// Package integration tests whole members together: in one process over the
// in-memory transport, and as ddolt processes on loopback and in network namespaces.
package integration
