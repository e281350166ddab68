package cache_test

import (
	"fmt"
	"testing"

	"cogdiag/host/internal/store/bolt"
	"cogdiag/host/internal/store/cache"
)

func TestServersThatShareACacheAgreeOnTheFirstValue(t *testing.T) {
	kept, err := bolt.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer kept.Close()
	one, other := cache.Shared{Store: kept}, cache.Shared{Store: kept}
	keys, later := [][]byte{{1}, {2}, {3}}, [][]byte{[]byte("late"), []byte("new")}
	if err := one.Add("b", keys[:1], [][]byte{[]byte("first")}); err != nil {
		t.Fatal(err)
	}
	if err := other.Add("b", keys[:2], later); err != nil {
		t.Fatal(err)
	}
	found, err := one.Get("b", keys)
	if got := fmt.Sprintf("%s %s %v", later, found, err); got != "[first new] [first new ] <nil>" {
		t.Error("got", got)
	}
}
