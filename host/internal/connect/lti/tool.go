package lti

import (
	"context"
	"log/slog"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/items"
	"cogdiag/host/internal/service"
	"cogdiag/host/internal/store"
)

// The paths that platforms and browsers use, from the server's root.
const (
	LoginPath    = "/lti/login"
	LaunchPath   = "/lti/launch"
	KeysPath     = "/lti/keys"
	RegisterPath = "/lti/register"
)

// Tool is this server as platforms know it. It is safe for concurrent use.
type Tool struct {
	// root is the server's public address, without a last slash.
	root     string
	store    store.Store
	keys     *auth.Keyring
	school   *service.Service
	sessions *auth.Sessions
	logger   *slog.Logger
	keySets  keySets
	// rosterWait is how long a launch waits for its roster.
	rosterWait time.Duration
}

// New returns a tool, which calls no platform until one is used.
func New(
	settings config.LTI, kept store.Store, keys *auth.Keyring, school *service.Service, logger *slog.Logger,
) *Tool {
	return &Tool{
		root:       strings.TrimSuffix(settings.ConsoleURL, "/console/"),
		store:      kept,
		keys:       keys,
		school:     school,
		sessions:   auth.NewSessions(keys, kept, settings.SessionLifetime()),
		logger:     logger,
		rosterWait: 5 * time.Second,
	}
}

// ToolAddresses is what a platform asks for when a tool is added by hand.
type ToolAddresses struct {
	LaunchURL string `json:"launch_url" doc:"The tool's address, and its only redirection URI."`
	LoginURL  string `json:"login_url" doc:"Where a login is initiated."`
	KeysURL   string `json:"keys_url" doc:"The tool's public key set."`
}

// Addresses returns those of the tool.
func (t *Tool) Addresses() ToolAddresses {
	return ToolAddresses{LaunchURL: t.root + LaunchPath, LoginURL: t.root + LoginPath, KeysURL: t.root + KeysPath}
}

// itemOf returns an item that holds a value as JSON.
func itemOf(kind, key string, value any, expires time.Time) (items.Item, error) {
	encoded, err := json.Marshal(value)
	return items.Item{Kind: kind, Key: key, Value: encoded, Expires: expires}, err
}

func (t *Tool) put(ctx context.Context, kind, key string, value any, expires time.Time) error {
	item, err := itemOf(kind, key, value, expires)
	if err != nil {
		return err
	}
	return t.store.PutItem(ctx, item)
}

func read[T any](ctx context.Context, from items.Store, kind, key string) (value T, found bool, err error) {
	encoded, err := from.Item(ctx, kind, key)
	if encoded == nil {
		return value, false, err
	}
	err = json.Unmarshal(encoded, &value)
	return value, err == nil, err
}

func readAll[T any](ctx context.Context, from items.Store, kind, prefix string) ([]T, error) {
	stored, err := from.Items(ctx, kind, prefix)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(stored))
	for i, item := range stored {
		if err := json.Unmarshal(item.Value, &values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}
