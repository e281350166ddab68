// Package server turns implementations of the sdk's interfaces into a plugin. A plugin's whole main function is
//
//	func main() { server.Serve(myModel{}) }
//
// The server checks the indexes and shapes of each request before an implementation sees it, keeps the most recently
// used models loaded, reports a panic as an internal error, and exits when the host does. What a plugin prints goes
// to the host's debug log, and its last line is shown to the user if it dies.
package server

import (
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"sync"
	"syscall"

	"github.com/hashicorp/go-hclog"
	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"cogdiag/sdk"
	"cogdiag/sdk/internal/pb"
	"cogdiag/sdk/internal/procgroup"
	"cogdiag/sdk/internal/wire"
)

// heapFloor is allocated but never touched, so it takes no memory. A plugin holds so little between calls that it
// would otherwise collect garbage, and give pages back to the system, at every training step.
const heapFloor = 32 << 20

// Serve answers the host's calls until the host stops it or dies. Each implementation is an [sdk.Interaction], an
// [sdk.Estimator] or an [sdk.Text], with a name of its own.
func Serve(implementations ...sdk.Describer) {
	services, err := newServices(implementations)
	if err != nil {
		exit(err.Error())
	}
	if os.Getenv(wire.Handshake.MagicCookieKey) != wire.Handshake.MagicCookieValue {
		exit("This is a plugin, which cogdiag starts by itself. " +
			"Put it beside cogdiag, or name its folder with --plugin-dir.")
	}
	go exitWithHost()
	defer runtime.KeepAlive(make([]byte, heapFloor))
	plugin.Serve(&plugin.ServeConfig{
		HandshakeConfig: wire.Handshake,
		Plugins:         plugin.PluginSet{"cogdiag": services},
		Logger:          hclog.New(&hclog.LoggerOptions{Level: hclog.Error}),
		GRPCServer: func(options []grpc.ServerOption) *grpc.Server {
			options = append(options, grpc.UnaryInterceptor(guardUnary))
			return grpc.NewServer(append(options, wire.ServerOptions()...)...)
		},
	})
}

func exit(message string) {
	fmt.Fprintln(os.Stderr, message)
	os.Exit(1)
}

// exitWithHost ends the plugin and its children once the host's end of standard input closes, however the host went.
func exitWithHost() {
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	go func() {
		_, _ = io.Copy(io.Discard, os.Stdin)
		stop()
	}()
	<-ctx.Done()
	procgroup.Kill(os.Getpid())
	os.Exit(0)
}

// services is everything that one plugin serves.
type services struct {
	plugin.NetRPCUnsupportedPlugin
	pb.UnimplementedPluginServer
	descriptions pb.Descriptions
	interactions interactionService
	estimators   estimatorService
	texts        textService
	reclaimStdio func()
}

func newServices(implementations []sdk.Describer) (*services, error) {
	stdout, stderr := os.Stdout, os.Stderr
	// go-plugin reroutes both streams through gRPC, which would lose a dying plugin's last words.
	s := &services{reclaimStdio: sync.OnceFunc(func() { os.Stdout, os.Stderr = stdout, stderr })}
	for _, implementation := range implementations {
		description := implementation.Describe()
		var implements string
		switch model := implementation.(type) {
		case sdk.Interaction:
			implements = wire.Interaction
			s.interactions.add(description.Name, model)
		case sdk.Estimator:
			implements = wire.Estimator
			s.estimators.add(description.Name, model)
		case sdk.Text:
			implements = wire.Text
			s.texts.add(description.Name, model)
		default:
			const interfaces = "sdk.Interaction, sdk.Estimator or sdk.Text"
			return nil, fmt.Errorf("%T is not an %s; check its methods", implementation, interfaces)
		}
		s.descriptions.Models = append(s.descriptions.Models, wire.EncodeDescription(description, implements))
	}
	return s, nil
}

// GRPCServer implements [plugin.GRPCPlugin].
func (s *services) GRPCServer(_ *plugin.GRPCBroker, server *grpc.Server) error {
	pb.RegisterPluginServer(server, s)
	pb.RegisterInteractionServer(server, &s.interactions)
	pb.RegisterEstimatorServer(server, &s.estimators)
	pb.RegisterTextServer(server, &s.texts)
	return nil
}

// GRPCClient implements [plugin.GRPCPlugin].
func (*services) GRPCClient(_ context.Context, _ *plugin.GRPCBroker, conn *grpc.ClientConn) (any, error) {
	return conn, nil
}

// Describe is the host's first call.
func (s *services) Describe(context.Context, *pb.Empty) (*pb.Descriptions, error) {
	s.reclaimStdio()
	return &s.descriptions, nil
}

func guardUnary(
	ctx context.Context, request any, _ *grpc.UnaryServerInfo, handle grpc.UnaryHandler,
) (reply any, err error) {
	defer guard(ctx, &err)
	return handle(ctx, request)
}

// guard, when deferred, turns a call's error or panic into a status.
func guard(ctx context.Context, err *error) {
	if cause := recover(); cause != nil {
		fmt.Fprintf(os.Stderr, "recovered from a panic: %v\n%s", cause, debug.Stack())
		*err = fmt.Errorf("panic: %v", cause)
	}
	if *err != nil {
		*err = wire.EncodeError(ctx, *err)
	}
}
