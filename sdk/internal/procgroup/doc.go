// Package procgroup ties a plugin, and every process that it starts, to the life of the host.
package procgroup
