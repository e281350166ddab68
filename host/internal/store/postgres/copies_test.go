package postgres

import (
	"bytes"
	"testing"

	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/bolt"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/storetest"
)

func backupOf(t *testing.T, s store.Store) []byte {
	var backup bytes.Buffer
	must(0, s.Backup(t.Context(), &backup))
	return backup.Bytes()
}

func TestAWholeStoreMovesToTheDatabaseAndBack(t *testing.T) {
	t.Parallel()
	url, home := pgtest.URL(t), t.TempDir()
	storetest.RunMoves(t, must(bolt.Open(t.TempDir())),
		func(backup []byte) store.Store {
			must(0, Restore(t.Context(), url, bytes.NewReader(backup)))
			return must(Open(t.Context(), url))
		},
		func(backup []byte) store.Store {
			must(0, bolt.Restore(home, bytes.NewReader(backup)))
			return must(bolt.Open(home))
		})
}

func TestOnlyASoundBackupIsRestoredWholeAndNeverOverAStore(t *testing.T) {
	t.Parallel()
	used, fresh, ctx := pgtest.URL(t), pgtest.URL(t), t.Context()
	s := openAt(t, used)
	must(0, answer(ctx, s, 5))
	sound := backupOf(t, s)
	flipped := bytes.Clone(sound)
	flipped[len(flipped)/2] ^= 1
	for _, damaged := range [][]byte{nil, sound[:len(sound)-1], flipped} {
		wantError(t, Restore(ctx, fresh, bytes.NewReader(damaged)), "backup")
	}
	wantError(t, Restore(ctx, used, bytes.NewReader(sound)), "holds a store already")

	proxy := pgtest.NewProxy(t, fresh)
	proxy.CutAt("INSERT INTO journal VALUES", pgtest.Working)
	wantError(t, Restore(ctx, proxy.URL, bytes.NewReader(sound)), "not available")
	must(0, Restore(ctx, fresh, bytes.NewReader(sound)))
	if stored := must(responsesIn(ctx, openAt(t, fresh))); len(stored) != 5 {
		t.Errorf("the restored store has %v", stored)
	}
}

func TestNothingIsRestoredUnderAServerThatHasOutlivedItsStore(t *testing.T) {
	t.Parallel()
	url, ctx := pgtest.URL(t), t.Context()
	s := openAt(t, url)
	must(0, answer(ctx, s, 5))
	backup := backupOf(t, s)
	pgtest.Exec(t, url, `DROP SCHEMA `+pgtest.Value[string](t, url, `SELECT current_schema()`)+` CASCADE`)

	wantError(t, Restore(ctx, url, bytes.NewReader(backup)), "a server is running")
	must(0, s.Close())
	must(0, Restore(ctx, url, bytes.NewReader(backup)))
}
