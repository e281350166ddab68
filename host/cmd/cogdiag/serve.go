package main

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"cogdiag/host/internal/api"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store"
)

type serveCommand struct {
	address   string
	storeDir  string
	stateless bool
	loads     []string
}

func newServeCommand(app *app) *cobra.Command {
	var c serveCommand
	command := &cobra.Command{
		Use:   "serve",
		Short: "Serve models over HTTP",
		Long: "Serves the stored models and those given by --load; /openapi.json describes the routes. Requests need the key in " +
			auth.KeyVariable + ". Without that variable, the first start makes a key and shows it once.",
		Args: operands(),
		RunE: func(command *cobra.Command, _ []string) error { return c.run(command.Context(), app) },
	}
	flags := command.Flags()
	flags.StringVar(&c.address, "addr", "127.0.0.1:8080", "the `HOST:PORT` to listen on")
	flags.StringVar(&c.storeDir, "store", "cogdiag-store", "the `folder` that keeps models and keys")
	flags.BoolVar(&c.stateless, "stateless", false, "keep nothing on disk; needs --load and "+auth.KeyVariable)
	flags.StringArrayVar(&c.loads, "load", nil, "serve a model file under a name, as `NAME=MODEL` (repeatable)")
	command.MarkFlagsMutuallyExclusive("store", "stateless")
	return command
}

func (c *serveCommand) run(ctx context.Context, app *app) (err error) {
	key := strings.TrimSpace(os.Getenv(auth.KeyVariable))
	switch {
	case c.stateless && key == "":
		return fmt.Errorf("--stateless has nowhere to keep a key; set %s", auth.KeyVariable)
	case c.stateless && len(c.loads) == 0:
		return errors.New("--stateless has no models of its own; add --load NAME=MODEL")
	}
	loads, err := readLoads(c.loads)
	if err != nil {
		return err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", c.address)
	if err != nil {
		return fmt.Errorf("%w; choose another --addr", err)
	}
	defer listener.Close()

	var kept *store.Store
	if c.stateless {
		app.config.Cache = ""
	} else {
		if kept, err = store.Open(c.storeDir); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, kept.Close()) }()
	}
	app.logger = slog.New(slog.NewTextHandler(os.Stderr, nil))
	models := service.New(app.runtime(), kept)
	for _, load := range loads {
		if err := models.Load(ctx, load.name, load.model); err != nil {
			return err
		}
	}
	if err := models.Restore(); err != nil {
		return err
	}
	keys, err := keyring(key, kept)
	if err != nil {
		return err
	}
	for _, served := range models.Models() {
		app.logger.Info("serving", "model", served.Name, "version", served.Version)
	}
	app.logger.Info("listening", "url", "http://"+listener.Addr().String())
	return api.Serve(ctx, listener, api.New(models, keys, app.logger), app.logger)
}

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
		if err := service.CheckName(name); err != nil {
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

// keyring returns the given key alone or, with none, the store's keys.
func keyring(key string, kept *store.Store) (*auth.Keyring, error) {
	if key != "" {
		return auth.Single(key), nil
	}
	keys, made, err := auth.Stored(kept)
	if made != "" {
		fmt.Fprintf(os.Stderr, "This store's API key, which is shown only now: %s\n", made)
	}
	return keys, err
}
