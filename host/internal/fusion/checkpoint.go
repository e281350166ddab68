package fusion

import (
	"context"

	"cogdiag/internal/kernel"
)

// checkpoint is the parameters that have predicted the held-out answers best.
type checkpoint struct {
	loss   float64
	values []kernel.Matrix
}

// consider keeps the present parameters if they are the best so far.
func (c *checkpoint) consider(ctx context.Context, t *trainer) error {
	predicted, err := t.predictHeld(ctx)
	if err != nil {
		return err
	}
	var loss float64
	for i, p := range predicted.Model {
		miss := float64(p - t.session.Held.Score[i])
		loss += miss * miss
	}
	if loss < c.loss {
		c.loss, c.values = loss, nil
		for _, param := range t.all() {
			c.values = append(c.values, param.Value.Clone())
		}
	}
	return nil
}

func (c *checkpoint) restore(t *trainer) {
	for i, param := range t.all()[:len(c.values)] {
		param.Value.CopyFrom(c.values[i])
	}
}
