package text

import (
	"cmp"
	"context"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"math"
	"sync/atomic"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store/cache"
	"cogdiag/sdk"
	"cogdiag/sdk/tensor"
)

const (
	// maxBatch bounds what an interruption can lose.
	maxBatch     = 256
	probesBucket = "probes"
	// lastProbesBucket has the probe that each provider gave last.
	lastProbesBucket = "last probes"
)

// embedder gets vectors from a provider, through the cache.
type embedder struct {
	*provider
	// current is the fingerprint of the vectors as they are now.
	current fingerprint
	entries []Entry
	cache   *cache.Cache
	// bucket holds the cached vectors of the provider's model, whichever server or profile they came through.
	bucket string
	// trained is the fingerprint that the provider has yet to be checked against, if there is one.
	trained *fingerprint
	// down is why the provider cannot be asked, if it cannot.
	down   error
	unread []Reason
	meter  *meter
	// sent counts the texts that the provider has embedded.
	sent atomic.Int64
}

func (s *Source) openEmbedder(
	ctx context.Context, profile *config.Profile, request Request, trained *fingerprint,
) (*embedder, error) {
	opened, err := s.openProvider(ctx, profile)
	if err != nil {
		return nil, err
	}
	e := &embedder{
		provider: opened, cache: s.Cache, meter: newMeter("embedding", request.len(), request.Progress),
		current: fingerprint{Profile: profile.Name, Identity: opened.Info().Identity, Wording: wordingOf(profile)},
	}
	if err := e.identify(ctx, trained); err != nil {
		return nil, inProfile(profile, err)
	}
	if e.entries, err = s.refine(ctx, profile, request); err != nil {
		return nil, err
	}
	e.unread = make([]Reason, len(e.entries))
	for row, entry := range e.entries {
		if entry.Declined {
			e.unread[row] = Unrefined
		}
	}
	return e, nil
}

// identify finds the model's place in the cache by its probe. That of a trained model is known already, so its
// provider is left alone until the cache lacks a text.
func (e *embedder) identify(ctx context.Context, trained *fingerprint) error {
	if trained != nil && !e.Info().Cheap {
		e.current.Probe, e.trained = trained.Probe, trained
	} else if err := e.askForProbe(ctx); err != nil {
		return err
	}
	if err := e.current.check(trained, e.Info().Cheap); err != nil || e.Info().Cheap {
		return err
	}
	// A probe's last digits vary from call to call. Keeping the first one seen makes training repeatable.
	first, err := e.cache.Intern(probesBucket, encodeVector(e.current.Probe), func(earlier []byte) bool {
		return sameDirection(e.current.Probe, decodeVector(nil, earlier))
	})
	e.current.Probe = decodeVector(nil, first)
	e.bucket = "vectors/" + hex.EncodeToString(digest(hex.EncodeToString(first)))
	if err != nil || trained != nil {
		return err
	}
	return e.cache.Put(lastProbesBucket, e.providerKey(), first)
}

// askForProbe makes do with the last probe of a provider that is down, so that texts which are cached need none.
func (e *embedder) askForProbe(ctx context.Context) error {
	probe, err := e.call(ctx, []string{probeText})
	if err == nil {
		e.current.Probe = probe.Row(0)
		return nil
	}
	last, _ := e.cache.Get(lastProbesBucket, [][]byte{e.providerKey()})
	if sdk.CodeOf(err) != sdk.CodeUnavailable || last[0] == nil {
		return err
	}
	e.current.Probe = decodeVector(nil, last[0])
	e.down = inProfile(e.profile, err)
	return nil
}

// providerKey changes with any line of the profile that could change its model.
func (e *embedder) providerKey() []byte {
	return digest(e.profile.Plugin, fmt.Sprintf("%q", e.profile.Settings))
}

// checkProvider makes sure, before any text is sent, that the provider still has the trained model.
func (e *embedder) checkProvider(ctx context.Context) error {
	if e.trained == nil || e.down != nil {
		return e.down
	}
	probe, err := e.Embed(ctx, []string{probeText})
	if err == nil {
		now := e.current
		now.Probe = probe.Data
		err = now.check(e.trained, false)
	}
	e.trained = nil
	return inProfile(e.profile, err)
}

func (e *embedder) reasons() []Reason { return e.unread }

func (e *embedder) fingerprint() fingerprint { return e.current }

func (e *embedder) vectors(ctx context.Context, rows []int32) (tensor.Matrix, error) {
	texts := make([]string, len(rows))
	for i, row := range rows {
		texts[i] = e.entries[row].input(e.profile.Prefix, e.Info().MaxRunes)
	}
	all := tensor.New(len(rows), len(e.current.Probe))
	if e.Info().Cheap {
		e.down = e.each(ctx, len(texts), e.batchSize(), func(lo, hi int) error {
			vectors, err := e.call(ctx, texts[lo:hi])
			if err == nil {
				all.RowRange(lo, hi).CopyFrom(vectors)
				e.sent.Add(int64(hi - lo))
			}
			return err
		})
		if e.down != nil {
			for _, row := range rows {
				e.unread[row] = Pending
			}
		}
		return all, e.down
	}
	found, err := e.cached(ctx, texts)
	for i, text := range texts {
		switch encoded := found[text]; {
		case len(encoded) > 0 || text == "":
			decodeVector(all.Row(i)[:0], encoded)
		case encoded != nil:
			e.unread[rows[i]] = Refused
		default:
			e.unread[rows[i]] = reasonOf(err)
		}
	}
	return all, err
}

func (e *embedder) batchSize() int { return min(cmp.Or(e.Info().MaxTexts, maxBatch), maxBatch) }

// cached returns the encoded vector of each text that is not blank, and asks only for those that the cache lacks.
// That of a text which the provider refuses is empty, and that of one which an error has left unread is nil.
func (e *embedder) cached(ctx context.Context, texts []string) (map[string][]byte, error) {
	found, missing, err := lookUp(e.cache, e.bucket, texts)
	if err != nil {
		return nil, err
	}
	e.meter.add(len(texts)-len(missing), false)
	if len(missing) == 0 {
		return found, nil
	}
	if e.down = e.checkProvider(ctx); e.down != nil {
		return found, e.down
	}
	fetched := make([][]byte, len(missing))
	e.down = e.each(ctx, len(missing), max(e.batchSize()-1, 1), func(lo, hi int) error {
		return e.fetch(ctx, fetched[lo:hi], missing[lo:hi])
	})
	for i, text := range missing {
		found[text] = fetched[i]
	}
	return found, e.down
}

// fetch sets dst to the texts' encoded vectors, and caches them. A provider refuses a whole batch for one text, and
// seldom says which, so a refused batch is halved until that text stands alone.
func (e *embedder) fetch(ctx context.Context, dst [][]byte, texts []string) error {
	vectors, err := e.callProbed(ctx, texts)
	if err == nil {
		for i := range dst {
			dst[i] = encodeVector(vectors.Row(i))
		}
		e.sent.Add(int64(len(texts)))
		e.meter.add(len(texts), true)
		return e.cache.Add(e.bucket, keysOf(texts), dst)
	}
	if !isRefusal(err) {
		return err
	}
	// A wrong key or an empty account is a refusal too, but of the probe as well.
	if _, err := e.call(ctx, []string{probeText}); err != nil {
		return err
	}
	if len(texts) == 1 {
		dst[0] = []byte{}
		e.meter.add(1, true)
		return nil
	}
	half := len(texts) / 2
	if err := e.fetch(ctx, dst[:half], texts[:half]); err != nil {
		return err
	}
	return e.fetch(ctx, dst[half:], texts[half:])
}

// callProbed sends the probe ahead of the texts. Where it does not come back first, the reply is out of order or
// the server has changed its model, and nothing in it may be kept.
func (e *embedder) callProbed(ctx context.Context, texts []string) (tensor.Matrix, error) {
	vectors, err := e.call(ctx, append([]string{probeText}, texts...))
	if err != nil {
		return tensor.Matrix{}, err
	}
	if !sameDirection(vectors.Row(0), e.current.Probe) {
		return tensor.Matrix{}, message.Unavailable("provider_inconsistent",
			"{provider} gave another vector for a text that it had just embedded, "+
				"so it reorders its replies or has changed its model; check the server", e.current.Identity)
	}
	return vectors.RowRange(1, vectors.Rows), nil
}

// call asks the provider once, and checks its answer.
func (e *embedder) call(ctx context.Context, texts []string) (tensor.Matrix, error) {
	vectors, err := e.Embed(ctx, texts)
	switch width := cmp.Or(len(e.current.Probe), vectors.Cols); {
	case err != nil:
		return tensor.Matrix{}, err
	case vectors.Empty() || vectors.Rows != len(texts) || vectors.Cols != width:
		return tensor.Matrix{}, message.Unavailable("provider_wrong_shape",
			"{provider} gave {count} vectors of width {width} where {count_due} of width {width_due} were due; "+
				"check the provider",
			e.current.Identity, vectors.Rows, vectors.Cols, len(texts), width)
	case !finite(vectors):
		return tensor.Matrix{}, message.Unavailable("provider_not_finite",
			"{provider} gave a vector that is not finite; check the provider", e.current.Identity)
	}
	return vectors, nil
}

// lookUp returns the cached values of the texts that are not blank, and lists once each of those that have none.
func lookUp(cache *cache.Cache, bucket string, texts []string) (found map[string][]byte, missing []string, err error) {
	values, err := cache.Get(bucket, keysOf(texts))
	found = make(map[string][]byte, len(texts))
	for i, text := range texts {
		if _, seen := found[text]; !seen && text != "" {
			found[text] = values[i]
			if values[i] == nil {
				missing = append(missing, text)
			}
		}
	}
	return found, missing, err
}

func keysOf(texts []string) [][]byte {
	keys := make([][]byte, len(texts))
	for i, text := range texts {
		keys[i] = digest(text)
	}
	return keys
}

func encodeVector(vector []float32) []byte {
	encoded, _ := binary.Append(nil, binary.LittleEndian, vector) // Numbers always encode.
	return encoded
}

// decodeVector appends to dst.
func decodeVector(dst []float32, encoded []byte) []float32 {
	for ; len(encoded) >= 4; encoded = encoded[4:] {
		dst = append(dst, math.Float32frombits(binary.LittleEndian.Uint32(encoded)))
	}
	return dst
}
