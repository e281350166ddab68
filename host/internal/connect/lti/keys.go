package lti

import (
	"context"
	"crypto/rand"
	"crypto/rsa"
	"sync"
	"time"

	"cogdiag/host/internal/items"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/go-jose/go-jose/v4"
	"github.com/go-jose/go-jose/v4/jwt"
)

const keyKind = "lti-key"

// ownKey returns one of the tool's keys, which is made at its first use. If two servers make one, the first counts.
func (t *Tool) ownKey(
	ctx context.Context, name string, create func() (jose.JSONWebKey, error),
) (jose.JSONWebKey, error) {
	key, found, err := items.Get[jose.JSONWebKey](ctx, t.store, keyKind, name)
	if found || err != nil {
		return key, err
	}
	if key, err = create(); err != nil {
		return key, err
	}
	item, err := items.Of(keyKind, name, key, items.Never)
	if err != nil {
		return key, err
	}
	if _, err := t.store.AddItem(ctx, item); err != nil {
		return key, err
	}
	key, _, err = items.Get[jose.JSONWebKey](ctx, t.store, keyKind, name)
	return key, err
}

const signingKeyName = "signing"

// signingKey proves to platforms that a request is the tool's.
func (t *Tool) signingKey(ctx context.Context) (jose.JSONWebKey, error) {
	return t.ownKey(ctx, signingKeyName, newSigningKey)
}

func newSigningKey() (jose.JSONWebKey, error) {
	const bits = 2048
	private, err := rsa.GenerateKey(rand.Reader, bits)
	return jose.JSONWebKey{Key: private, KeyID: rand.Text(), Algorithm: string(jose.RS256), Use: "sig"}, err
}

// stateKey proves to the tool that a state is its own.
func (t *Tool) stateKey(ctx context.Context) (jose.JSONWebKey, error) {
	return t.ownKey(ctx, "state", func() (jose.JSONWebKey, error) {
		const bytes = 32
		secret := make([]byte, bytes)
		_, err := rand.Read(secret)
		return jose.JSONWebKey{Key: secret, Algorithm: string(jose.HS256)}, err
	})
}

// KeySet returns the tool's public key.
func (t *Tool) KeySet(ctx context.Context) (jose.JSONWebKeySet, error) {
	key, err := t.signingKey(ctx)
	if err != nil {
		return jose.JSONWebKeySet{}, err
	}
	return jose.JSONWebKeySet{Keys: []jose.JSONWebKey{key.Public()}}, nil
}

func sign(key jose.JSONWebKey, claims jwt.Claims) (string, error) {
	signingKey := jose.SigningKey{Algorithm: jose.SignatureAlgorithm(key.Algorithm), Key: key}
	signer, err := jose.NewSigner(signingKey, new(jose.SignerOptions).WithType("JWT"))
	if err != nil {
		return "", err
	}
	return jwt.Signed(signer).Claims(claims).Serialize()
}

// keySetLifetime is how long a key is still trusted after its platform has withdrawn it. A new key counts at once.
const keySetLifetime = 10 * time.Minute

// keySets is a cache of platforms' public keys. Its zero value is ready to use.
type keySets struct {
	mu        sync.Mutex
	byAddress map[string]*oidc.RemoteKeySet
	emptied   time.Time
}

func (k *keySets) at(address string) *oidc.RemoteKeySet {
	k.mu.Lock()
	defer k.mu.Unlock()
	if time.Since(k.emptied) > keySetLifetime {
		k.byAddress, k.emptied = map[string]*oidc.RemoteKeySet{}, time.Now()
	}
	if k.byAddress[address] == nil {
		ctx := oidc.ClientContext(context.Background(), clientFor(originsOf(address)))
		k.byAddress[address] = oidc.NewRemoteKeySet(ctx, address)
	}
	return k.byAddress[address]
}
