package auth

import (
	"cmp"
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
	// maxSessions is how many one person may have from one course, or from none. The oldest gives way to a new one.
	maxSessions = 20

	sessionKind   = "session"
	sessionPrefix = "cogdiag_session_"
	// A secret goes on with a tag for its course and one for its holder, each of tagLength characters.
	tagLength = 16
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
	Grant *Grant `json:"grant,omitzero"`
	// Number is higher than that of any earlier session with the same tags. Expiries cannot say which came first: two
	// may fall in one millisecond, and the lifetime may have been shortened since.
	Number int `json:"number"`
	Origin
}

// Origin is where the holder of a session came from.
type Origin struct {
	// VouchedBy names whoever said who they are, for [Sessions.EndAll].
	VouchedBy string `json:"vouched_by,omitzero"`
	// Course is the one that they launched from, if any, and Member is who they are there.
	Course string `json:"course,omitzero"`
	Member string `json:"member,omitzero"`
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
func (s *Sessions) BeginAlone(ctx context.Context, who Identity, from Origin) (string, time.Time, error) {
	return s.begin(ctx, session{Holder: who.ID, Grant: &who.Grant, Origin: from})
}

func (s *Sessions) begin(ctx context.Context, begun session) (secret string, ends time.Time, err error) {
	holder := begun.Holder
	if begun.Grant != nil {
		holder += "\n" + begun.Grant.Student // Students may share an id, so that the audit trail names none.
	}
	tags := tagOf(begun.Course) + tagOf(holder)
	begun.Number, err = s.makeRoom(ctx, tags)
	if err != nil {
		return "", ends, err
	}
	secret = sessionPrefix + tags + rand.Text()
	key, _ := sessionKey(secret)
	ends = time.Now().Add(s.lifetime)
	if err := items.Put(ctx, s.store, sessionKind, key, begun, ends); err != nil {
		return "", ends, fmt.Errorf("storing a session: %w", err)
	}
	return secret, ends, nil
}

func tagOf(name string) string {
	sum := hash(name)
	return hex.EncodeToString(sum[:])[:tagLength]
}

// HolderOf returns what the secrets of one person's sessions have in common, and those of nobody else.
func HolderOf(secret string) string {
	key, isSession := sessionKey(secret)
	if !isSession {
		return ""
	}
	return key[tagLength : 2*tagLength]
}

// sessionKey returns what a session is stored under, and false if the secret is not a session's.
// It starts with the secret's tags, so the sessions of one course, or of one person in it, can be listed.
func sessionKey(secret string) (key string, isSession bool) {
	rest, hasPrefix := strings.CutPrefix(secret, sessionPrefix)
	if !hasPrefix || len(rest) < 2*tagLength {
		return "", false
	}
	tags := rest[:2*tagLength]
	if _, err := hex.DecodeString(tags); err != nil {
		return "", false
	}
	sum := hash(secret)
	return tags + hex.EncodeToString(sum[:]), true
}

// makeRoom ends a person's oldest sessions until they may have one more, and returns the number for that one.
func (s *Sessions) makeRoom(ctx context.Context, tags string) (number int, err error) {
	open, err := readSessions(ctx, s.store, tags)
	if err != nil || len(open) == 0 {
		return 1, err
	}
	slices.SortFunc(open, func(a, b storedSession) int { return cmp.Compare(a.Number, b.Number) })
	newest := open[len(open)-1]
	for ; len(open) >= maxSessions; open = open[1:] {
		if _, err := s.store.TakeItem(ctx, sessionKind, open[0].key); err != nil {
			return 0, err
		}
	}
	return newest.Number + 1, nil
}

// storedSession is a session with the key that it is stored under.
type storedSession struct {
	session
	key string
}

// readSessions returns the open sessions whose keys start with prefix.
func readSessions(ctx context.Context, store items.Store, prefix string) ([]storedSession, error) {
	stored, err := store.Items(ctx, sessionKind, prefix)
	if err != nil {
		return nil, err
	}
	open := make([]storedSession, len(stored))
	for i, item := range stored {
		open[i].key = item.Key
		if err := json.Unmarshal(item.Value, &open[i].session); err != nil {
			return nil, err
		}
	}
	return open, nil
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
