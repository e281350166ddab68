package packed

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"cogdiag/host/internal/dataset"
)

func TestARunIsTheSameAfterItIsCondensed(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for trial := range 500 {
		response := dataset.Response{ID: 100 + random.Int64N(200), Sitting: "week1@1", Time: random.Int64N(2) * 1e12}
		response.Arrival = random.Int64N(2) * 7
		hasFullMarks, isRow := trial%2 == 0, trial%3 > 0
		var run []byte
		for len(run) < RunBytes {
			response.ID++
			response.Score = float32(random.IntN(3)) / 2
			if hasFullMarks {
				response.MaxScore = float32(2 + random.IntN(2))
			}
			odd := response
			if !isRow && random.IntN(20) == 0 {
				*[]*int64{&odd.Time, &odd.Arrival, &odd.Order, &response.ID}[random.IntN(4)]++
			}
			run = pack(run, &odd, random.Int32N(60), 0)
		}
		stored := Condense(run)
		if !bytes.Equal(Expand(stored), run) || isRow && len(stored) > len(run)/5 {
			t.Fatalf("trial %d: %d bytes were stored as %d, and came back as %d",
				trial, len(run), len(stored), len(Expand(stored)))
		}
	}
}
