package text

import (
	"sync"

	"cogdiag/host/internal/store/cache"
)

// reading is the outcome of reading one text under one basis. It never changes.
type reading struct {
	// features is nil if the text was refused.
	features []float32
	reason   Reason
}

// FeatureCache is where the features of newcomers are kept. Its methods are those of a [cache.Cache].
type FeatureCache interface {
	Get(bucket string, keys [][]byte) ([][]byte, error)
	Add(bucket string, keys, values [][]byte) error
}

// featureCache returns a cache that keeps nothing if the basis needs none.
func (s *Source) featureCache(basis *Basis) FeatureCache {
	switch {
	case basis.isLocal():
		return (*cache.Cache)(nil)
	case s.Shared != nil:
		return s.Shared
	default:
		return s.Cache
	}
}

// maxReadingBytes bounds the readings in memory. At the usual width it holds about 80,000.
const maxReadingBytes = 32 << 20

// readings keeps newcomers' features in memory, which is all that a server without a cache has, and in the cache.
// With those a version gives the same figures after its provider, and even its profile, has gone.
type readings struct {
	mu    sync.Mutex
	byKey map[string]*reading
	bytes int
}

// find returns the reading of each key, or nil. A cache that cannot be read has none.
func (r *readings) find(file FeatureCache, bucket string, keys []string) []*reading {
	found := make([]*reading, len(keys))
	r.fill(found, keys)
	var places []int
	var missing []string
	for i, key := range keys {
		if found[i] == nil {
			places, missing = append(places, i), append(missing, key)
		}
	}
	if len(missing) == 0 {
		return found
	}
	values, _ := file.Get(bucket, keysOf(missing))
	for i, value := range values {
		if value != nil {
			found[places[i]] = &reading{features: decodeVector(nil, value)}
			r.remember(missing[i], found[places[i]])
		}
	}
	return found
}

// fill sets the nil entries of found that are in memory.
func (r *readings) fill(found []*reading, keys []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for i, key := range keys {
		if found[i] == nil {
			found[i] = r.byKey[key]
		}
	}
}

// keep stores readings. Those with a reason stay out of the file, so that the provider is asked again after a restart.
func (r *readings) keep(file FeatureCache, bucket string, byKey map[string]*reading) error {
	var keys []string
	var values [][]byte
	for key, read := range byKey {
		if read.reason != "" {
			r.remember(key, read)
			continue
		}
		keys = append(keys, key)
		values = append(values, encodeVector(read.features))
	}
	if len(keys) == 0 {
		return nil
	}
	// A provider may not give the same vector twice, so where another process got there first, its reading counts.
	err := file.Add(bucket, keysOf(keys), values)
	for i, key := range keys {
		r.remember(key, &reading{features: decodeVector(nil, values[i])})
	}
	return err
}

func (r *readings) remember(key string, read *reading) {
	const bytesPerEntry, bytesPerFeature = 160, 4
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byKey == nil || r.bytes > maxReadingBytes {
		r.byKey, r.bytes = map[string]*reading{}, 0
	}
	r.byKey[key] = read
	r.bytes += bytesPerEntry + bytesPerFeature*len(read.features)
}
