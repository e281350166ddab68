package lti

import (
	"log/slog"
	"strings"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/config"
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
	service  *service.Service
	sessions *auth.Sessions
	logger   *slog.Logger
	keySets  keySets
	// rosterWait is how long a launch waits for its roster.
	rosterWait time.Duration
}

// New returns a tool, which calls no platform until one is used.
func New(
	settings config.LTI, kept store.Store, keys *auth.Keyring, svc *service.Service, logger *slog.Logger,
) *Tool {
	return &Tool{
		root:       strings.TrimSuffix(settings.ConsoleURL, "/console/"),
		store:      kept,
		keys:       keys,
		service:    svc,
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
