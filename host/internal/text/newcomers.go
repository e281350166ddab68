package text

import (
	"context"
	"time"

	"cogdiag/host/internal/config"
	"cogdiag/sdk/tensor"
)

// Patience is how long a question waits for a provider.
type Patience struct {
	// Silence counts from the provider's last reply, and Total from the question. A Total of 0 is no limit.
	Silence, Total time.Duration
}

var (
	// CommandPatience waits for a slow provider as long as it keeps answering, since a command gets no second chance.
	CommandPatience = Patience{Silence: 10 * time.Second}
	// ServerPatience is short, since a server's next answer can have the text.
	ServerPatience = Patience{Silence: 2 * time.Second, Total: 2 * time.Second}
)

// Arrival tells when some of the text that a question went without can be had. The zero value never does.
type Arrival struct{ settled <-chan struct{} }

// HasCome reports whether it is worth asking again.
func (a Arrival) HasCome() bool {
	select {
	case <-a.settled:
		return true
	default:
		return false
	}
}

// Newcomers returns the features of items that a trained model meets for the first time, as far as they can be had
// within the source's patience. The rest are gaps, which it goes on asking for in the background.
// It fails only if ctx ends.
func (s *Source) Newcomers(ctx context.Context, basis *Basis, items Items) (Features, Arrival, error) {
	if basis.isLocal() || items.len() == 0 {
		features, err := s.Features(ctx, basis, items)
		if ctx.Err() != nil {
			return Features{}, Arrival{}, ctx.Err()
		}
		if err == nil && len(features.Gaps) == 0 {
			return features, Arrival{}, nil
		}
	}
	b := s.backlogOf(basis)
	keys := b.keysOf(items)
	readings := s.readings.find(s.featureCache(basis), b.bucket, keys)
	reason, arrival := b.await(ctx, items, keys, readings)
	if err := ctx.Err(); err != nil {
		return Features{}, Arrival{}, err
	}

	rows, reasons := tensor.New(items.len(), basis.Components()), make([]Reason, items.len())
	for row, found := range readings {
		if found == nil {
			reasons[row] = reason
			continue
		}
		reasons[row] = found.reason
		copy(rows.Row(row), found.features)
	}
	return items.features(rows, reasons), arrival, nil
}

// isLocal reports whether vectors come from this machine at no cost, so that they are worth neither keeping nor
// going without.
func (b *Basis) isLocal() bool { return b.source.Profile == config.Builtin || b.isFromFile() }

func (b *Basis) isFromFile() bool { return b.source.Identity == fileIdentity }
