package postgres

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net"
	neturl "net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
)

const (
	defaultConnections = 16
	// patience is how long a host may take to accept a connection, or to answer the watch.
	patience = 3 * time.Second
)

// These errors quote nothing, since any part of a malformed URL may be a part of the password.
var (
	errBadURL = errors.New("the database's URL cannot be read; " +
		"write it as postgres://USER:PASSWORD@HOST:PORT/DATABASE, " +
		"and check any options after the ? and the files that they name")
	errUnescapedURL = errors.New("the database's URL has a user or a password with a space or one of @ / ? # %; " +
		"write those as %20 %40 %2F %3F %23 %25")
)

// IsURL reports whether a store's location names a PostgreSQL database.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "postgres://") || strings.HasPrefix(location, "postgresql://")
}

// parseURL returns the settings of a pool for each host that a URL names, in its order.
func parseURL(url string) ([]*pgxpool.Config, error) {
	if !IsURL(url) {
		return nil, errBadURL
	}
	_, rest, _ := strings.Cut(url, "://")
	if end := strings.LastIndex(rest, "@"); end >= 0 && !isEscaped(rest[:end]) {
		return nil, errUnescapedURL
	}
	config, err := pgxpool.ParseConfig(url)
	if unread, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("a file that the database's URL names cannot be read: %w; correct its path", unread)
	}
	if err != nil {
		return nil, errBadURL
	}
	if !strings.Contains(rest, "pool_max_conns=") {
		config.MaxConns = defaultConnections
	}
	config.PingTimeout = patience

	each := config.ConnConfig
	each.ConnectTimeout = cmp.Or(each.ConnectTimeout, patience)
	each.ValidateConnect = pgconn.ValidateConnectTargetSessionAttrsReadWrite
	each.RuntimeParams["application_name"] = cmp.Or(each.RuntimeParams["application_name"], "cogdiag")
	// The probes end a wait on one connection that a firewall has dropped.
	probes := net.KeepAliveConfig{Enable: true, Idle: 5 * time.Second, Interval: 2 * time.Second, Count: 3}
	each.DialFunc = (&net.Dialer{KeepAliveConfig: probes}).DialContext
	return splitByHost(config), nil
}

// isEscaped reports whether the user and password of a URL are written so that they can be read in only one way.
func isEscaped(userAndPassword string) bool {
	_, err := neturl.PathUnescape(userAndPassword)
	return err == nil && !strings.ContainsAny(userAndPassword, " @/?#")
}

// Describe returns the hosts, the database and any schema that a URL names, without the password or other options.
func Describe(url string) string {
	hosts, err := parseURL(url)
	if err != nil {
		return "a database"
	}
	var addresses []string
	for _, host := range hosts {
		addresses = append(addresses, addressOf(host.ConnConfig))
	}
	first := hosts[0].ConnConfig
	description := "postgres://" + strings.Join(addresses, ",") + "/" + first.Database
	if schema := first.RuntimeParams["search_path"]; schema != "" {
		description += "?search_path=" + schema
	}
	return description
}

// splitByHost lets a pool stay with one host, and so not wait for a dead one at each new connection.
func splitByHost(config *pgxpool.Config) (hosts []*pgxpool.Config) {
	all := config.Copy().ConnConfig
	first := &pgconn.FallbackConfig{Host: all.Host, Port: all.Port, TLSConfig: all.TLSConfig}
	for _, way := range append([]*pgconn.FallbackConfig{first}, all.Fallbacks...) {
		// A host is listed twice when it is to be tried with TLS and without.
		place := slices.IndexFunc(hosts, func(host *pgxpool.Config) bool {
			return host.ConnConfig.Host == way.Host && host.ConnConfig.Port == way.Port
		})
		if place >= 0 {
			hosts[place].ConnConfig.Fallbacks = append(hosts[place].ConnConfig.Fallbacks, way)
			continue
		}
		host := config.Copy()
		own := host.ConnConfig
		own.Host, own.Port, own.TLSConfig, own.Fallbacks = way.Host, way.Port, way.TLSConfig, nil
		hosts = append(hosts, host)
	}
	return hosts
}

func addressOf(config *pgx.ConnConfig) string {
	return net.JoinHostPort(config.Host, strconv.Itoa(int(config.Port)))
}
