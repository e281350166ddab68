package client

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"github.com/hashicorp/go-plugin/runner"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/wire"
)

const (
	// exitGrace is how long a plugin has to exit by itself, once asked to or once its connection is lost.
	exitGrace = time.Second
	// maxTempDir keeps a socket's path within the hundred or so bytes that the system allows.
	maxTempDir = 60
)

// StartTimeout is long enough for Python to import PyTorch from a cold disk on a busy machine.
const StartTimeout = 2 * time.Minute

// Command says how to start a plugin.
type Command struct {
	Path string
	// Env is the plugin's whole environment.
	Env []string
	// Log, if set, receives each line that the plugin prints. It is called concurrently.
	Log func(line string)
}

// Process is one run of a plugin. It is safe for concurrent use.
type Process struct {
	name    string
	child   *child
	plugin  *plugin.Client
	conn    *grpc.ClientConn
	models  []Model
	reason  atomic.Pointer[string] // Why the host killed it, if it did.
	release sync.Once
}

// Start runs a plugin and asks what it serves. ctx bounds the start alone; the caller must Stop the process.
func Start(ctx context.Context, command Command) (*Process, error) {
	if command.Log == nil {
		command.Log = func(string) {}
	}
	cmd := &exec.Cmd{Path: command.Path, Args: []string{command.Path}}
	p := &Process{
		name:  filepath.Base(command.Path),
		child: &child{cmd: cmd, output: newOutput(command.Log), abandon: ctx.Done(), exited: make(chan struct{})},
	}
	p.plugin = plugin.NewClient(&plugin.ClientConfig{
		HandshakeConfig:  wire.Handshake,
		Plugins:          plugin.PluginSet{},
		AllowedProtocols: []plugin.Protocol{plugin.ProtocolGRPC},
		GRPCDialOptions:  wire.DialOptions(),
		Logger:           hclog.NewNullLogger(),
		SkipHostEnv:      true,
		UnixSocketConfig: &plugin.UnixSocketConfig{TempDir: socketParent()},
		RunnerFunc: func(_ hclog.Logger, spec *exec.Cmd, socketDir string) (runner.Runner, error) {
			cmd.Env = slices.Concat(command.Env, spec.Env)
			p.child.socketDir = socketDir
			return p.child, nil
		},
	})
	err := p.connect(ctx)
	// With the socket gone nobody else can connect, and a killed host leaves no file behind.
	_ = os.RemoveAll(p.child.socketDir)
	if err == nil {
		return p, nil
	}
	if cmd.Process != nil {
		p.Kill("failed to start")
	}
	if errors.Is(err, errExited) {
		err = errors.New(cmd.ProcessState.String())
	}
	cause := p.child.output.withLastWords(wire.OneLine(err.Error()))
	return nil, sdk.Unavailable("plugin %s did not start: %s", p.name, cause)
}

func socketParent() string {
	if dir := os.TempDir(); len(dir) <= maxTempDir {
		return dir
	}
	return "/tmp"
}

// connect ends with a real call, as go-plugin reports success even for a plugin that is not serving.
func (p *Process) connect(ctx context.Context) error {
	if _, err := p.plugin.Start(); err != nil {
		return err
	}
	// go-plugin opens its own streams with no deadline.
	stopWatching := context.AfterFunc(ctx, func() { _ = p.child.Kill(ctx) })
	defer stopWatching()
	protocol, err := p.plugin.Client()
	if err != nil {
		return err
	}
	p.conn = protocol.(*plugin.GRPCClient).Conn // The only protocol allowed.
	reply, err := pb.NewPluginClient(p.conn).Describe(ctx, &pb.Empty{})
	if err != nil {
		return fmt.Errorf("it did not describe its models: %s", status.Convert(err).Message())
	}
	p.models, err = decodeModels(reply)
	return err
}

// Models returns what the plugin serves. The caller must not change it.
func (p *Process) Models() []Model { return p.models }

// PID returns the process's id.
func (p *Process) PID() int { return p.child.cmd.Process.Pid }

// Exited is closed once the process has ended, for whatever reason.
func (p *Process) Exited() <-chan struct{} { return p.child.exited }

// Err is nil while the process runs. Afterwards it says in one line how it ended, with its last words.
func (p *Process) Err() error {
	select {
	case <-p.Exited():
	default:
		return nil
	}
	how := "died (" + p.child.cmd.ProcessState.String() + ")"
	if reason := p.reason.Load(); reason != nil {
		how = *reason
	}
	return sdk.Unavailable("plugin %s %s", p.name, p.child.output.withLastWords(how))
}

// Ping returns an error unless the plugin answers a health check, which it does even when busy.
func (p *Process) Ping(ctx context.Context) error {
	request := &grpc_health_v1.HealthCheckRequest{Service: plugin.GRPCServiceName}
	_, err := grpc_health_v1.NewHealthClient(p.conn).Check(ctx, request)
	return err
}

// Stop asks the plugin to exit, kills it if it does not, and returns once it is gone.
func (p *Process) Stop() {
	reason := "was stopped"
	if p.Err() == nil {
		p.reason.CompareAndSwap(nil, &reason)
	}
	_ = p.child.stdin.Close()
	p.awaitExit(reason)
}

// Kill ends the plugin and its children at once. reason completes the sentence "plugin NAME ..." in [Process.Err].
func (p *Process) Kill(reason string) {
	if p.Err() == nil {
		p.reason.CompareAndSwap(nil, &reason)
		_ = p.child.Kill(context.Background())
		<-p.Exited()
	}
	p.release.Do(p.plugin.Kill)
}

func (p *Process) awaitExit(reasonIfKilled string) {
	select {
	case <-p.Exited():
	case <-time.After(exitGrace):
	}
	p.Kill(reasonIfKilled)
}

// Run makes a Process the [Runner] that neither restarts nor sets deadlines.
func (p *Process) Run(ctx context.Context, call Call) error { return call.Do(ctx, p) }

// invoke makes one unary call.
func invoke(ctx context.Context, p *Process, method string, request, reply any) error {
	var trailer metadata.MD
	if err := p.conn.Invoke(ctx, method, request, reply, grpc.Trailer(&trailer)); err != nil {
		return p.failure(ctx, err, trailer)
	}
	return nil
}

// failure explains a failed call. If the connection is lost, the process has ended by the time it returns.
func (p *Process) failure(ctx context.Context, err error, trailer metadata.MD) error {
	if ctx.Err() != nil {
		return ctx.Err()
	}
	// The plugin's copy of a deadline may pass before ours does.
	if deadline, ok := ctx.Deadline(); ok && !time.Now().Before(deadline) {
		<-ctx.Done()
		return ctx.Err()
	}
	if status.Code(err) == codes.Unavailable {
		p.awaitExit("closed its connection")
	}
	if ended := p.Err(); ended != nil {
		return ended
	}
	err = wire.DecodeError(status.Convert(err), trailer)
	if sdk.CodeOf(err) == sdk.CodeInternal {
		return fmt.Errorf("plugin %s: %w", p.name, err)
	}
	return err
}
