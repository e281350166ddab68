package peers

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// silentDatabase has stamps, and never sends a notice. The tests of package api use a real one.
type silentDatabase struct {
	Database
	mu      sync.Mutex
	models  map[string]string
	failure error
}

func (d *silentDatabase) set(models map[string]string, failure error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.models, d.failure = models, failure
}

func (d *silentDatabase) Stamps(context.Context) (map[Topic]map[string]string, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	return map[Topic]map[string]string{Models: maps.Clone(d.models)}, d.failure
}

func (*silentDatabase) Listen(ctx context.Context, _ func()) error {
	<-ctx.Done()
	return nil
}

func TestAServerHearsOfEveryChangeWithinASecondOrRefusesToAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		database := &silentDatabase{models: map[string]string{"kept": "1", "changed": "1", "deleted": "1"}}
		group := Join(database)
		defer group.Close()
		heard := make(chan string, 10)
		_, err := group.On(t.Context(), Models, func(_ context.Context, name string) error {
			heard <- name
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		afterASecond := func(want string, failure error) {
			t.Helper()
			time.Sleep(time.Second)
			synctest.Wait()
			var names []string
			for len(heard) > 0 {
				names = append(names, <-heard)
			}
			slices.Sort(names)
			if err := group.Fresh(t.Context()); fmt.Sprint(names) != want || !errors.Is(err, failure) {
				t.Errorf("heard of %v with %v, want %s with %v", names, err, want, failure)
			}
		}
		database.set(map[string]string{"kept": "1", "changed": "2", "added": "1"}, nil)
		afterASecond("[added changed deleted]", nil)
		database.set(nil, ErrUnavailable)
		afterASecond("[]", ErrUnavailable)
		database.set(map[string]string{"kept": "1", "changed": "3", "added": "1"}, nil)
		afterASecond("[changed]", nil)
	})
}
