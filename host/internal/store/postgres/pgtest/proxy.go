package pgtest

import (
	"bytes"
	"net"
	"net/url"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
)

// State is what a [Proxy] does with connections.
type State int

// The states.
const (
	Working State = iota
	// Refusing ends every connection at once, and Hanging leaves each open and passes nothing on.
	Refusing
	Hanging
)

// Proxy stands between a store and the database for tests, and fails as a network or a machine would.
type Proxy struct {
	// URL is the store's location by way of the proxy, which listens at Address.
	URL, Address string

	mu    sync.Mutex
	state State
	open  []net.Conn
	// cutAt ends the next connection that is about to pass on these bytes. The proxy then goes into afterCut.
	cutAt    []byte
	afterCut State
}

// NewProxy starts a proxy to the store at a URL.
func NewProxy(tb testing.TB, location string) *Proxy {
	tb.Helper()
	config, err := pgconn.ParseConfig(location)
	if err != nil {
		tb.Fatal(err)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		tb.Fatal(err)
	}
	p := &Proxy{Address: listener.Addr().String()}
	p.URL = Changed(tb, location, func(location *url.URL) {
		options := location.Query()
		options.Del("host")
		options.Del("port")
		options.Set("sslmode", "disable")
		location.Host, location.RawQuery = p.Address, options.Encode()
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		p.Set(Refusing)
	})
	network, address := pgconn.NetworkAddress(config.Host, config.Port)
	go func() {
		for client, err := listener.Accept(); err == nil; client, err = listener.Accept() {
			server, err := net.Dial(network, address)
			if err != nil {
				_ = client.Close()
				continue
			}
			p.mu.Lock()
			p.open = append(p.open, client, server)
			p.mu.Unlock()
			go p.pass(client, server)
			go p.pass(server, client)
		}
	}()
	return p
}

// Set changes the state. Unless that is to Hanging, it ends the connections that are open.
func (p *Proxy) Set(state State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.state = state
	if state != Hanging {
		for _, conn := range p.open {
			_ = conn.Close()
		}
		p.open = nil
	}
}

// CutAt ends the next connection that is about to pass on some text, in either direction, and then goes into a state.
func (p *Proxy) CutAt(text string, then State) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.cutAt, p.afterCut = []byte(text), then
}

func (p *Proxy) pass(from, to net.Conn) {
	defer from.Close()
	defer to.Close()
	buffer := make([]byte, 64<<10)
	for {
		size, err := from.Read(buffer)
		if err != nil {
			return
		}
		switch p.stateFor(buffer[:size]) {
		case Refusing:
			return
		case Working:
			_, _ = to.Write(buffer[:size]) // The other direction finds out if it has ended.
		case Hanging:
		}
	}
}

func (p *Proxy) stateFor(passing []byte) State {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.cutAt != nil && bytes.Contains(passing, p.cutAt) {
		p.cutAt, p.state = nil, p.afterCut
		return Refusing
	}
	return p.state
}
