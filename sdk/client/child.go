package client

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os/exec"
	"runtime"
	"strconv"
	"strings"
	"time"

	"cogdiag/sdk/internal/procgroup"
)

// pipeGrace is how long a dead plugin's children may hold its output open.
const pipeGrace = 100 * time.Millisecond

// child runs the executable on go-plugin's behalf. It keeps the plugin's output to itself and passes on only a
// handshake that it has checked, because go-plugin panics on some handshakes and on some lines of standard error.
type child struct {
	cmd       *exec.Cmd
	output    *output
	abandon   <-chan struct{} // Ends the wait for a handshake.
	socketDir string
	stdin     io.Closer // It closes when the host dies, and the plugin then exits.
	handshake string
	exited    chan struct{}
}

var errExited = errors.New("the process exited")

// Start returns once the plugin has printed its handshake.
func (c *child) Start(context.Context) (err error) {
	c.cmd.SysProcAttr = procgroup.Attr()
	c.cmd.WaitDelay = pipeGrace
	c.cmd.Stdout, c.cmd.Stderr = c.output.streams()
	if c.stdin, err = c.cmd.StdinPipe(); err != nil {
		return err
	}
	started := make(chan error)
	go c.run(started)
	if err := <-started; err != nil {
		const remedy = "check that it is a program for this machine, and that any interpreter it names exists"
		return fmt.Errorf("%w; %s", err, remedy)
	}
	select {
	case line := <-c.output.handshake:
		c.handshake = line
		return checkHandshake(line)
	case <-c.exited:
		return errExited
	case <-c.abandon:
		return errors.New("it printed no handshake in time; check that it is a cogdiag plugin")
	}
}

// run starts the process and waits for its end. It stays on one thread, because Linux sends the signal of
// procgroup.Attr when the thread that started the process ends.
func (c *child) run(started chan<- error) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(c.exited)
	err := c.cmd.Start()
	started <- err
	if err == nil {
		_ = c.cmd.Wait() // ProcessState has the outcome.
		procgroup.Kill(c.cmd.Process.Pid)
		c.output.flush()
	}
}

// checkHandshake reads CORE|VERSION|NETWORK|ADDRESS|PROTOCOL|CERTIFICATE.
func checkHandshake(line string) error {
	fields := strings.Split(line, "|")
	version, _ := strconv.Atoi(fields[1])
	network, address := fields[2], fields[3]
	mismatch := fmt.Sprintf("it speaks protocol version %d and cogdiag speaks version %d", version, ProtocolVersion)
	switch {
	case version < ProtocolVersion:
		return fmt.Errorf("%s; update the plugin, or rebuild it with this sdk", mismatch)
	case version > ProtocolVersion:
		return fmt.Errorf("%s; update cogdiag, or rebuild the plugin with this sdk", mismatch)
	case len(fields) > 5 && fields[5] != "":
		return errors.New("it offers a TLS certificate; serve the socket without TLS")
	case network != "unix" && !strings.HasPrefix(address, "127.0.0.1:"):
		return errors.New("it does not listen on this machine alone; serve on a unix socket")
	}
	return nil
}

func (c *child) Wait(context.Context) error {
	<-c.exited
	return nil
}

// Kill works on a frozen plugin too.
func (c *child) Kill(context.Context) error {
	select {
	case <-c.exited:
		return nil
	default:
		procgroup.Kill(c.cmd.Process.Pid)
		return c.cmd.Process.Kill()
	}
}

func (c *child) ID() string {
	if c.cmd.Process == nil {
		return ""
	}
	return strconv.Itoa(c.cmd.Process.Pid)
}

func (c *child) Name() string                  { return c.cmd.Path }
func (c *child) Stdout() io.ReadCloser         { return io.NopCloser(strings.NewReader(c.handshake)) }
func (*child) Stderr() io.ReadCloser           { return io.NopCloser(strings.NewReader("")) }
func (*child) Diagnose(context.Context) string { return "" }

func (*child) PluginToHost(network, address string) (string, string, error) {
	return network, address, nil
}

func (*child) HostToPlugin(network, address string) (string, string, error) {
	return network, address, nil
}
