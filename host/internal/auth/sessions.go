package auth

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"cogdiag/host/internal/items"
)

const (
	// maxSessions is how many one person may have. The oldest gives way to a new one.
	maxSessions = 20

	sessionKind   = "session"
	sessionPrefix = "cogdiag_session_"
	// holderTagLength is the characters after the prefix that all the secrets of one person share.
	holderTagLength = 16
)

// Sessions is the people who have signed in. A session's secret is sent like a key, so no other site can make a browser
// send it. Only its hash is stored. It is safe for concurrent use.
type Sessions struct {
	keys     *Keyring
	store    items.Store
	lifetime time.Duration
}

// session is what is stored of one.
type session struct {
	// Holder is the id of the identity.
	Holder string `json:"holder"`
	// Grant is nil if the session acts under the keyring's grant with the holder's id, as that is at each request.
	Grant     *Grant `json:"grant,omitzero"`
	VouchedBy string `json:"vouched_by,omitzero"`
}

// NewSessions returns sessions that are kept in store and last for lifetime, under the grants in keys.
func NewSessions(keys *Keyring, store items.Store, lifetime time.Duration) *Sessions {
	return &Sessions{keys: keys, store: store, lifetime: lifetime}
}

// Begin returns the secret of a new session for someone whose grant is on the keyring, and when the session ends.
func (s *Sessions) Begin(ctx context.Context, who Identity) (secret string, ends time.Time, err error) {
	return s.begin(ctx, session{Holder: who.ID})
}

// BeginAlone is [Sessions.Begin] for an identity whose grant is on no keyring, and goes with the session.
// vouchedBy names whoever said who they are, for [Sessions.EndAll].
func (s *Sessions) BeginAlone(ctx context.Context, who Identity, vouchedBy string) (string, time.Time, error) {
	return s.begin(ctx, session{Holder: who.ID, Grant: &who.Grant, VouchedBy: vouchedBy})
}

func (s *Sessions) begin(ctx context.Context, begun session) (secret string, ends time.Time, err error) {
	holder := begun.Holder
	if begun.Grant != nil {
		holder += "\n" + begun.Grant.Student // Students may share an id, so that the audit trail names none.
	}
	holderHash := hash(holder)
	holderTag := hex.EncodeToString(holderHash[:])[:holderTagLength]
	if err := s.makeRoom(ctx, holderTag); err != nil {
		return "", ends, err
	}
	secret = sessionPrefix + holderTag + rand.Text()
	key, _ := sessionKey(secret)
	ends = time.Now().Add(s.lifetime)
	if err := items.Put(ctx, s.store, sessionKind, key, begun, ends); err != nil {
		return "", ends, fmt.Errorf("storing a session: %w", err)
	}
	return secret, ends, nil
}

// HolderOf returns what the secrets of one person's sessions have in common, and those of nobody else.
func HolderOf(secret string) string {
	key, _ := sessionKey(secret)
	return key[:min(len(key), holderTagLength)]
}

// sessionKey returns what a session is stored under, and false if the secret is not a session's.
// It starts with the holder's tag, so one person's sessions can be listed.
func sessionKey(secret string) (key string, isSession bool) {
	rest, hasPrefix := strings.CutPrefix(secret, sessionPrefix)
	if !hasPrefix || len(rest) < holderTagLength {
		return "", false
	}
	holderTag := rest[:holderTagLength]
	if _, err := hex.DecodeString(holderTag); err != nil {
		return "", false
	}
	sum := hash(secret)
	return holderTag + hex.EncodeToString(sum[:]), true
}

// makeRoom ends a person's oldest sessions until they may have one more.
func (s *Sessions) makeRoom(ctx context.Context, holderTag string) error {
	open, err := s.store.Items(ctx, sessionKind, holderTag)
	if err != nil {
		return err
	}
	slices.SortFunc(open, func(a, b items.Item) int { return a.Expires.Compare(b.Expires) })
	for ; len(open) >= maxSessions; open = open[1:] {
		if _, err := s.store.TakeItem(ctx, sessionKind, open[0].Key); err != nil {
			return err
		}
	}
	return nil
}

// End ends the session that has this secret, if there is one.
func (s *Sessions) End(ctx context.Context, secret string) error {
	key, isSession := sessionKey(secret)
	if !isSession {
		return nil
	}
	_, err := s.store.TakeItem(ctx, sessionKind, key)
	return err
}

// EndAll ends the sessions that were begun on the word of vouchedBy.
func (s *Sessions) EndAll(ctx context.Context, vouchedBy string) error {
	return endSessions(ctx, s.store, func(open session) bool { return open.VouchedBy == vouchedBy })
}

// EndSessionsWhose ends each session that carries its own grant, if that is picked. It is for when what a grant names
// is deleted, since something else may take the name.
func EndSessionsWhose(ctx context.Context, store items.Store, picks func(Grant) bool) error {
	return endSessions(ctx, store, func(open session) bool { return picks(*open.Grant) })
}

func endSessions(ctx context.Context, store items.Store, picks func(session) bool) error {
	stored, err := store.Items(ctx, sessionKind, "")
	if err != nil {
		return err
	}
	for _, item := range stored {
		var open session
		if err := json.Unmarshal(item.Value, &open); err != nil {
			return err
		}
		if open.Grant == nil || !picks(open) {
			continue
		}
		if _, err := store.TakeItem(ctx, sessionKind, item.Key); err != nil {
			return err
		}
	}
	return nil
}

// Authenticate finds the session, or else the key, that a request sends as its bearer token.
func (s *Sessions) Authenticate(request *http.Request) (Identity, bool, error) {
	key, isSession := sessionKey(bearerToken(request))
	if !isSession {
		return s.keys.Authenticate(request)
	}
	found, isOpen, err := items.Get[session](request.Context(), s.store, sessionKind, key)
	if !isOpen {
		return Identity{}, false, err
	}
	if found.Grant != nil {
		return Identity{ID: found.Holder, Grant: *found.Grant}, true, nil
	}
	return s.keys.IdentifyNow(request.Context(), found.Holder)
}
