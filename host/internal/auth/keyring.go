package auth

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/peers"
)

// KeyVariable is the environment variable that supplies an admin key.
const KeyVariable = "COGDIAG_API_KEY"

// The ids of the two keys that no request made.
const (
	environmentID = "environment"
	firstID       = "first"
)

// Key describes a key. It has no secret.
type Key struct {
	ID string `json:"id"`
	Grant
	Created time.Time `json:"created,omitzero" required:"false"`
}

// Hash is the checksum of a secret.
type Hash = [sha256.Size]byte

func hash(secret string) Hash { return sha256.Sum256([]byte(secret)) }

// Store keeps keys by the hash of their secret. by is the id of whoever makes the change.
type Store interface {
	PutKey(ctx context.Context, by string, hash Hash, key Key) error
	RemoveKey(ctx context.Context, by string, hash Hash) error
	Keys(ctx context.Context) (map[Hash]Key, error)
}

// Keyring is the keys that have not been revoked. It keeps them in memory, and reads them again when another server
// has changed one. It is safe for concurrent use.
type Keyring struct {
	store Store
	peers *peers.Group
	// environmentSecret is the value of [KeyVariable], or empty.
	environmentSecret string

	// loading keeps a slow read of the keys from undoing a later change.
	loading sync.Mutex
	mu      sync.RWMutex
	keys    map[Hash]Key
	// hashes goes by the keys' ids.
	hashes map[string]Hash
}

// replace takes the stored keys in place of those that it had.
func (k *Keyring) replace(keys map[Hash]Key) {
	if k.environmentSecret != "" {
		keys[hash(k.environmentSecret)] = Key{ID: environmentID, Grant: Grant{Name: KeyVariable, Role: Admin}}
	}
	hashes := make(map[string]Hash, len(keys))
	for sum, key := range keys {
		hashes[key.ID] = sum
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.keys, k.hashes = keys, hashes
}

func (k *Keyring) load(ctx context.Context) error {
	k.loading.Lock()
	defer k.loading.Unlock()
	keys, err := k.store.Keys(ctx)
	if err != nil {
		return fmt.Errorf("reading the keys: %w", err)
	}
	k.replace(keys)
	return nil
}

// Single returns a keyring that has only an admin key with this secret, and cannot be changed.
func Single(secret string) *Keyring {
	k := &Keyring{peers: peers.Alone(), environmentSecret: secret}
	k.replace(map[Hash]Key{})
	return k
}

// Open returns the store's keys. If secret is given, it stands in for the key that the first start made.
func Open(ctx context.Context, store Store, secret string) (*Keyring, error) {
	k := &Keyring{store: store, peers: peers.Of(store), environmentSecret: secret}
	// The keyring follows the store for as long as that is open.
	_, err := k.peers.On(ctx, peers.Keys, func(ctx context.Context, _ string) error { return k.load(ctx) })
	if err != nil {
		return nil, err
	}
	return k, k.load(ctx)
}

// CatchUp takes in every change that other servers have made to the keys so far.
func (k *Keyring) CatchUp(ctx context.Context) error { return k.peers.CatchUp(ctx) }

// change calls do with the keys as they are stored, while nobody else on any server changes one.
// Requests are checked meanwhile.
func (k *Keyring) change(ctx context.Context, do func(context.Context) error) error {
	return k.peers.Exclusively(ctx, "keys", func(ctx context.Context) error {
		if err := k.CatchUp(ctx); err != nil {
			return err
		}
		return do(ctx)
	})
}

// EnsureAdmin makes a key for the whole server if there is none, and returns its secret, which is never seen again.
// Of servers that start together, only one makes it.
func (k *Keyring) EnsureAdmin(ctx context.Context) (secret string, err error) {
	err = k.change(ctx, func(ctx context.Context) error {
		if slices.ContainsFunc(k.List(), func(key Key) bool { return key.runsTheServer() }) {
			return nil
		}
		if _, err := k.Key(firstID); err == nil { // It has expired, or has been limited.
			if err := k.remove(ctx, Operator.ID, firstID); err != nil {
				return err
			}
		}
		_, secret, err = k.add(ctx, firstID, firstID, Grant{Name: "the key of the first start", Role: Admin})
		return err
	})
	return secret, err
}

// Authenticate finds the key that a request sends as its bearer token.
func (k *Keyring) Authenticate(request *http.Request) (Identity, bool, error) {
	secret := bearerToken(request)
	if secret == "" {
		return Identity{}, false, nil
	}
	sum := hash(secret)
	key := k.withHash(sum)
	if key.ID != environmentID { // That one is not stored, so it can read the metrics while the database is away.
		if err := k.refresh(request.Context(), key.ID); err != nil {
			return Identity{}, false, err
		}
		key = k.withHash(sum)
	}
	if key.HasExpired() {
		return Identity{}, false, ErrExpired
	}
	who, ok := k.Identify(key.ID)
	return who, ok, nil
}

func (k *Keyring) withHash(sum Hash) Key {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.keys[sum]
}

// refresh makes sure that what is known of a key is under a second old. Before one is refused it looks again, since
// another server may have issued it this moment.
func (k *Keyring) refresh(ctx context.Context, id string) error {
	if _, works := k.Identify(id); !works {
		return k.peers.CatchUp(ctx)
	}
	return k.peers.Fresh(ctx)
}

// IdentifyNow is [Keyring.Identify] for a request. It fails if it cannot be sure what other servers have done.
func (k *Keyring) IdentifyNow(ctx context.Context, id string) (Identity, bool, error) {
	if err := k.refresh(ctx, id); err != nil {
		return Identity{}, false, err
	}
	who, ok := k.Identify(id)
	return who, ok, nil
}

// bearerToken is empty if the request has none, and no secret is.
func bearerToken(request *http.Request) string {
	scheme, secret, _ := strings.Cut(request.Header.Get("Authorization"), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return ""
	}
	return strings.TrimSpace(secret)
}

// Identify returns what the key with an id may do, as far as this server knows, and false if it no longer works.
func (k *Keyring) Identify(id string) (Identity, bool) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	sum, found := k.hashes[id]
	key := k.keys[sum]
	_, hasEnvironment := k.hashes[environmentID]
	isSuperseded := id == firstID && hasEnvironment
	if !found || key.HasExpired() || isSuperseded {
		return Identity{}, false
	}
	return Identity{ID: key.ID, Grant: key.Grant}, true
}

// Key returns the key with an id.
func (k *Keyring) Key(id string) (Key, error) {
	k.mu.RLock()
	defer k.mu.RUnlock()
	sum, found := k.hashes[id]
	if !found {
		return Key{}, message.NotFound("no_key", "there is no such key")
	}
	return k.keys[sum], nil
}

// List returns every key, oldest first.
func (k *Keyring) List() []Key {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return slices.SortedFunc(maps.Values(k.keys), func(a, b Key) int {
		return cmp.Or(a.Created.Compare(b.Created), cmp.Compare(a.ID, b.ID))
	})
}

// Issue makes a key, and returns its secret, which is never seen again.
// Nobody is told the secret of an account's grant.
func (k *Keyring) Issue(ctx context.Context, by string, grant Grant) (key Key, secret string, err error) {
	const idLength = 12
	err = k.change(ctx, func(ctx context.Context) error {
		key, secret, err = k.add(ctx, by, strings.ToLower(rand.Text()[:idLength]), grant)
		return err
	})
	return key, secret, err
}

// add, put and remove are called within [Keyring.change].
func (k *Keyring) add(ctx context.Context, by, id string, grant Grant) (Key, string, error) {
	if _, isTaken := k.Account(grant.Account); isTaken {
		return Key{}, "", message.Conflict("account_has_access",
			"{account} has access already; edit that", grant.Account)
	}
	key := Key{ID: id, Grant: grant, Created: time.Now().UTC()}
	secret := "cogdiag_" + rand.Text()
	if err := k.put(ctx, by, hash(secret), key); err != nil {
		return Key{}, "", err
	}
	if grant.Account != "" {
		return key, "", nil
	}
	return key, secret, nil
}

func (k *Keyring) put(ctx context.Context, by string, sum Hash, key Key) error {
	k.loading.Lock()
	defer k.loading.Unlock()
	if err := k.store.PutKey(ctx, by, sum, key); err != nil {
		return fmt.Errorf("storing a key: %w", err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	k.keys[sum], k.hashes[key.ID] = key, sum
	return nil
}

func (k *Keyring) remove(ctx context.Context, by, id string) error {
	sum := k.hashOf(id)
	k.loading.Lock()
	defer k.loading.Unlock()
	if err := k.store.RemoveKey(ctx, by, sum); err != nil {
		return fmt.Errorf("revoking a key: %w", err)
	}
	k.mu.Lock()
	defer k.mu.Unlock()
	delete(k.keys, sum)
	delete(k.hashes, id)
	return nil
}

func (k *Keyring) hashOf(id string) Hash {
	k.mu.RLock()
	defer k.mu.RUnlock()
	return k.hashes[id]
}

// Edit gives a stored key the grant that change makes of its present one. Its secret stays.
func (k *Keyring) Edit(ctx context.Context, by, id string, change func(Grant) (Grant, error)) (key Key, err error) {
	err = k.change(ctx, func(ctx context.Context) error {
		if key, err = k.stored(id); err != nil {
			return err
		}
		if key.Grant, err = change(key.Grant); err != nil {
			return err
		}
		return k.put(ctx, by, k.hashOf(id), key)
	})
	return key, err
}

// Revoke ends a stored key at once.
func (k *Keyring) Revoke(ctx context.Context, by, id string) error {
	return k.change(ctx, func(ctx context.Context) error {
		if _, err := k.stored(id); err != nil {
			return err
		}
		return k.remove(ctx, by, id)
	})
}

func (k *Keyring) stored(id string) (Key, error) {
	if id == environmentID {
		return Key{}, message.Forbidden("key_from_environment",
			"this key may not change or revoke the key in {variable}; change the variable and restart", KeyVariable)
	}
	return k.Key(id)
}
