package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/auth/openid"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect/lti"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/peers"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/cache"
	"cogdiag/host/internal/store/stores"
)

type serveCommand struct {
	address   string
	store     storeFlag
	stateless bool
	loads     []string
	datasets  []string
	rate      int
	mebibytes uint

	runsJobs  bool
	autoTrain bool
	keepDays  uint

	certificate, privateKey string
	logLevel, logFormat     string
}

func newServeCommand(app *app) *cobra.Command {
	c := serveCommand{logLevel: "info", logFormat: "text"}
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve the console and the HTTP API",
		Long: `Serves a store of datasets and models, and the model files given by --load.
Its address opens the console in a browser, and /docs describes the routes.

The admin key is the one in ` + auth.KeyVariable + `. Without that variable, the first
start makes a key and shows it once.`,
		Example: "  cogdiag serve --load school=school.model --dataset school=school",
		Args:    operands(),
		RunE:    func(command *cobra.Command, _ []string) error { return c.run(command.Context(), app) },
	}
	flags := command.Flags()
	flags.StringVar(&c.address, "addr", "127.0.0.1:8080", "the `HOST:PORT` to listen on")
	c.store.addTo(command)
	flags.BoolVar(&c.stateless, "stateless", false, "keep nothing on disk; needs --load and "+auth.KeyVariable)
	flags.StringArrayVar(&c.loads, "load", nil, "serve a model file under a name, as `NAME=MODEL` (repeatable)")
	flags.StringArrayVar(&c.datasets, "dataset", nil,
		"store a dataset folder under a name, as `NAME=DIR`, unless the store has had that name (repeatable)")
	flags.IntVar(&c.rate, "rate", 5000, "let one key make `N` requests a second, or any number if 0")
	flags.UintVar(&c.mebibytes, "memory", 0,
		"use at most `N` MiB, plugins and jobs included (default all of the machine or container)")
	flags.BoolVar(&c.runsJobs, "jobs", true,
		"run jobs, automatic trainings and syncs; with =false, leave them to the other servers of the database")
	flags.BoolVar(&c.autoTrain, "auto-train", true,
		"keep each dataset's model current; with =false, train only when asked")
	flags.UintVar(&c.keepDays, "keep-versions", 120, "keep an automatic version for `N` days after its last use")
	flags.StringVar(&c.certificate, "tls-cert", "", "speak HTTPS, with the certificate chain in this PEM `FILE`")
	flags.StringVar(&c.privateKey, "tls-key", "", "the PEM `FILE` with the certificate's private key")
	choiceFlag(command, &c.logLevel, "log-level", "the least that is logged, where a request is info",
		"debug", "info", "warn", "error")
	choiceFlag(command, &c.logFormat, "log-format", "how to write the log", "text", "json")
	command.MarkFlagsRequiredTogether("tls-cert", "tls-key")
	command.MarkFlagsMutuallyExclusive("store", "stateless")
	command.MarkFlagsMutuallyExclusive("dataset", "stateless")
	return command
}

func (c *serveCommand) run(ctx context.Context, app *app) (err error) {
	key := strings.TrimSpace(os.Getenv(auth.KeyVariable))
	if err := c.check(key); err != nil {
		return err
	}
	loads, err := readLoads(c.loads)
	if err != nil {
		return err
	}
	app.logger = c.logger()
	listener, url, err := c.listen(ctx, app.logger)
	if err != nil {
		return err
	}
	defer listener.Close()

	budget := memory.New(cmp.Or(int64(c.mebibytes)<<20, memory.Available()))
	go budget.Guard(ctx, app.logger)

	var kept store.Store
	keys := auth.Single(key)
	if c.stateless {
		app.config.Cache = ""
	} else {
		if kept, err = stores.Open(ctx, c.store.location()); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, kept.Close()) }()
		if !c.runsJobs && !peers.Of(kept).IsShared() {
			return errors.New("--jobs=false leaves jobs to other servers, so it needs a PostgreSQL store")
		}
		if keys, err = auth.Open(ctx, kept, key); err != nil {
			return err
		}
	}
	if peers.Of(kept).IsShared() {
		app.runtime().Text.Shared = cache.Shared{Store: kept}
	}
	svc, err := service.New(app.runtime(), kept, keys, app.logger,
		service.WithWorker(c.worker(app, budget), budget), service.RunningJobs(c.runsJobs),
		service.WithConnections(app.config, moodle.DefaultPatience))
	if err != nil {
		return err
	}
	defer svc.Close()
	if err := c.fill(ctx, svc, loads); err != nil {
		return err
	}
	if err := svc.KeepCurrent(c.upkeep()); err != nil {
		return err
	}

	routes := api.Config{Service: svc, Authenticator: keys, Logger: app.logger, Rate: c.rate, Memory: budget}
	if !c.stateless {
		if err := addSignIn(&routes, app.config, kept, keys); err != nil {
			return err
		}
	}
	// This comes last, so that a start which fails shows no key.
	made, err := keys.EnsureAdmin(ctx)
	if err != nil {
		return err
	}
	if made != "" {
		fmt.Fprintf(os.Stderr, "This store's API key, which is shown only now: %s\n", made)
	}
	if !c.stateless {
		app.logger.Info("using a store", "location", stores.Describe(c.store.location()))
	}
	for _, served := range svc.Models(auth.Operator) {
		app.logger.Info("serving", "model", served.Name, "version", served.Version)
	}
	app.logger.Info("listening", "url", url)
	return serveUntilDone(ctx, listener, routes)
}

// check refuses flags that cannot work together. key is the admin key from the environment, or empty.
func (c *serveCommand) check(key string) error {
	switch {
	case c.rate < 0:
		return errors.New("--rate must be 1 or more, or 0 for any number")
	case c.stateless && key == "":
		return fmt.Errorf("--stateless has nowhere to keep a key; set %s", auth.KeyVariable)
	case c.stateless && len(c.loads) == 0:
		return errors.New("--stateless has no models of its own; add --load NAME=MODEL")
	}
	return nil
}

// fill gives the service the models of --load and the datasets of --dataset.
func (c *serveCommand) fill(ctx context.Context, svc *service.Service, loads []load) error {
	for _, load := range loads {
		if err := svc.Load(ctx, load.name, load.model); err != nil {
			return err
		}
	}
	for _, flag := range c.datasets {
		// Of servers that start together, one stores it and the others find it there.
		storeOnce := func(ctx context.Context) error { return storeDataset(ctx, svc, flag) }
		if err := svc.Exclusively(ctx, "start", storeOnce); err != nil {
			return fmt.Errorf("--dataset %s: %w", flag, err)
		}
	}
	return nil
}

// addSignIn adds the configured ways in that need no key: a provider of sign-in, and launches from a platform.
func addSignIn(routes *api.Config, settings *config.Config, kept store.Store, keys *auth.Keyring) (err error) {
	if settings.SignIn == nil && settings.LTI == nil {
		return nil
	}
	routes.Sessions = auth.NewSessions(keys, kept, settings.SignIn.SessionLifetime())
	if settings.SignIn != nil {
		if routes.SignIn, err = openid.New(*settings.SignIn); err != nil {
			return err
		}
	}
	if settings.LTI != nil {
		routes.Tool = lti.New(*settings.LTI, kept, keys, routes.Service, routes.Logger)
	}
	return nil
}

// serveUntilDone answers requests. When ctx ends, the service leaves its peers first, and then the listener stops.
func serveUntilDone(ctx context.Context, listener net.Listener, routes api.Config) error {
	// A server's heap is small, so the collector would run many times a second. It counts this block, which is never
	// touched and so takes no memory itself.
	const headroom = 32 << 20
	defer runtime.KeepAlive(make([]byte, headroom))

	serving, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	stopWatching := context.AfterFunc(ctx, func() {
		routes.Service.Leave()
		stop()
	})
	defer stopWatching()
	return api.Serve(serving, listener, api.New(routes), routes.Logger)
}

func (c *serveCommand) upkeep() service.Upkeep {
	const day, century = 24 * time.Hour, 36_500 // A duration cannot hold many more days.
	keepFor := time.Duration(min(c.keepDays, century)) * day
	return service.Upkeep{Train: c.autoTrain, KeepFor: keepFor, Settle: time.Second}
}

func (c *serveCommand) logger() *slog.Logger {
	var level slog.Level
	_ = level.UnmarshalText([]byte(c.logLevel)) // The flag takes only its names.
	options := &slog.HandlerOptions{Level: level}
	if c.logFormat == "json" {
		return slog.New(slog.NewJSONHandler(os.Stderr, options))
	}
	return slog.New(slog.NewTextHandler(os.Stderr, options))
}

// load is a model file that --load names.
type load struct {
	name  string
	model *model.Model
}

func readLoads(flags []string) ([]load, error) {
	var loads []load
	for _, flag := range flags {
		name, path, ok := strings.Cut(flag, "=")
		switch {
		case !ok:
			return nil, fmt.Errorf("--load %s: write it as NAME=MODEL", flag)
		case slices.ContainsFunc(loads, func(earlier load) bool { return earlier.name == name }):
			return nil, fmt.Errorf("--load: the name %q is given twice; give each model its own", name)
		}
		if err := service.CheckName("name", name); err != nil {
			return nil, fmt.Errorf("--load %w", err)
		}
		trained, err := model.Load(path)
		if err != nil {
			return nil, err
		}
		loads = append(loads, load{name, trained})
	}
	return loads, nil
}

// storeDataset leaves alone a name that the store has or has had, so that a restart undoes no edit, erasure or
// deletion.
func storeDataset(ctx context.Context, to *service.Service, flag string) error {
	name, dir, ok := strings.Cut(flag, "=")
	if !ok {
		return errors.New("write it as NAME=DIR")
	}
	if known, err := to.HasHadDataset(ctx, name); known || err != nil {
		return err
	}
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return errors.New("there is no such folder; give the one that holds the answers")
	}
	reading, err := to.Import(ctx, auth.Operator, service.Upload{Dataset: name, Files: os.DirFS(dir)})
	tell("note", voice.SayEach(reading.Notes))
	return err
}

// listen returns a listener, which speaks TLS if there is a certificate, and its URL.
func (c *serveCommand) listen(ctx context.Context, logger *slog.Logger) (net.Listener, string, error) {
	var secure *tls.Config
	if c.certificate != "" {
		pair, err := tls.LoadX509KeyPair(c.certificate, c.privateKey)
		if err != nil {
			return nil, "", fmt.Errorf("--tls-cert and --tls-key: %w; give two PEM files that belong together", err)
		}
		secure = &tls.Config{
			Certificates: []tls.Certificate{pair},
			MinVersion:   tls.VersionTLS12,
			NextProtos:   []string{"h2", "http/1.1"},
		}
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.address)
	switch {
	case err != nil:
		return nil, "", fmt.Errorf("%w; choose another --addr", err)
	case secure != nil:
		return tls.NewListener(listener, secure), "https://" + listener.Addr().String(), nil
	case !listener.Addr().(*net.TCPAddr).IP.IsLoopback():
		logger.Warn("keys and students' data cross the network unencrypted; " +
			"add --tls-cert and --tls-key, unless a proxy does TLS")
	}
	return listener, "http://" + listener.Addr().String(), nil
}
