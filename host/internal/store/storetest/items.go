package storetest

import (
	"sync"
	"sync/atomic"
	"time"

	"cogdiag/host/internal/items"
)

func testItems(s *subject) {
	ctx := s.Context()
	past, future := time.Now().Add(-time.Second), time.Now().Add(time.Hour)
	put := func(kind, key, value string, expires time.Time) {
		check(s.store.PutItem(ctx, items.Item{Kind: kind, Key: key, Value: []byte(value), Expires: expires}))
	}
	list := func(prefix string) (found []string) {
		for _, item := range must(s.store.Items(ctx, "note", prefix)) {
			found = append(found, item.Key+"="+string(item.Value))
		}
		return found
	}
	put("note", "a/2", "replaced", past)
	put("note", "a/2", "two", future)
	put("note", "a/1", "one", time.Time{})
	put("note", "B%", "other", future)
	put("notes", "a/3", "another kind", future)
	put("note", "a/4", "expired", past)
	s.restart()
	s.want("[B%=other a/1=one a/2=two] [a/1=one a/2=two] []", list(""), list("a/"), list("%"))
	s.want("one true", string(must(s.store.Item(ctx, "note", "a/1"))), must(s.store.Item(ctx, "note", "a/4")) == nil)
	s.want("true", must(s.store.Items(ctx, "note", "a/2"))[0].Expires.UnixMilli() == future.UnixMilli())
	s.want("true", must(s.store.TakeItem(ctx, "note", "a/4")) == nil)

	put("note", "once", "expired", past)
	count := func(succeeds func() bool) int32 {
		var callers sync.WaitGroup
		var successes atomic.Int32
		for range 8 {
			callers.Go(func() {
				if succeeds() {
					successes.Add(1)
				}
			})
		}
		callers.Wait()
		return successes.Load()
	}
	once := items.Item{Kind: "note", Key: "once", Value: []byte("new")}
	added := count(func() bool { return must(s.store.AddItem(ctx, once)) })
	taken := count(func() bool { return string(must(s.store.TakeItem(ctx, "note", "once"))) == "new" })
	s.want("1 1 []", added, taken, list("once"))

	check(s.store.RemoveItems(ctx, "note", []string{"B%", "a/2", "a/3", "never there"}))
	s.want("[a/1=one] another kind", list(""), string(must(s.store.Item(ctx, "notes", "a/3"))))
}
