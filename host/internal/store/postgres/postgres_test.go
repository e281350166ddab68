package postgres

import (
	"testing"

	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/postgres/pgtest"
	"cogdiag/host/internal/store/storetest"
)

func TestTheSuiteOfEveryStore(t *testing.T) {
	storetest.Run(t, func(t *testing.T) storetest.Opener {
		url := pgtest.URL(t)
		return func() store.Store { return must(Open(t.Context(), url)) }
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
