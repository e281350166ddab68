package wire

import (
	"math"
	"runtime"

	"github.com/hashicorp/go-plugin"
	"google.golang.org/grpc"

	"cogdiag/sdk/internal/pb"
)

// Handshake is what both sides tell go-plugin.
var Handshake = plugin.HandshakeConfig{
	ProtocolVersion:  uint(pb.Protocol_PROTOCOL_VERSION),
	MagicCookieKey:   "COGDIAG_PLUGIN",
	MagicCookieValue: "cognitive-diagnosis",
}

const (
	// window lets a whole training step through without a wait. A static one also turns off the pings with which
	// gRPC measures bandwidth, which would add a round trip to small calls.
	window = 64 << 20
	// socketBuffer is how much one system call may move.
	socketBuffer = 256 << 10
)

// ServerOptions tunes a plugin's end of the socket.
func ServerOptions() []grpc.ServerOption {
	return []grpc.ServerOption{
		grpc.MaxRecvMsgSize(math.MaxInt32),
		// Workers keep their grown stacks between calls. go-plugin's own two streams each hold one for good.
		grpc.NumStreamWorkers(uint32(runtime.GOMAXPROCS(0) + 2)),
		grpc.StaticStreamWindowSize(window), grpc.StaticConnWindowSize(window),
		grpc.ReadBufferSize(socketBuffer), grpc.WriteBufferSize(socketBuffer),
	}
}

// DialOptions tunes the host's end of the socket. The connection never idles, as it cannot be made again.
func DialOptions() []grpc.DialOption {
	return []grpc.DialOption{
		grpc.WithIdleTimeout(0), grpc.WithDisableRetry(),
		grpc.WithStaticStreamWindowSize(window), grpc.WithStaticConnWindowSize(window),
		grpc.WithReadBufferSize(socketBuffer), grpc.WithWriteBufferSize(socketBuffer),
	}
}
