package postgres

import (
	"context"
	"errors"
	"log/slog"
	"net/url"
	"strings"
	"testing"
	"time"

	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/store"
	"cogdiag/host/internal/store/postgres/pgtest"
)

func TestCallsFailWhileTheDatabaseIsAwayAndWorkAfterwards(t *testing.T) {
	t.Parallel()
	for name, state := range map[string]pgtest.State{"refusing": pgtest.Refusing, "hanging": pgtest.Hanging} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			proxy, ctx := pgtest.NewProxy(t, pgtest.URL(t)), t.Context()
			s := openAt(t, proxy.URL)
			must(0, answer(ctx, s, 1))

			proxy.Set(state)
			_, readErr := responsesIn(ctx, s)
			for _, err := range []error{readErr, answer(ctx, s, 1), s.Check(ctx)} {
				if !errors.Is(err, store.ErrUnavailable) {
					t.Errorf("while it is away, a call gives %v", err)
				}
			}
			proxy.Set(pgtest.Working)
			waitUntil(t, "the store recovers", func() bool { return answer(ctx, s, 1) == nil })
			if stored := must(responsesIn(ctx, s)); len(stored) != 2 {
				t.Errorf("two batches were acknowledged, and there are %v", stored)
			}
		})
	}
}

func TestConnectionsThatEndedWhileIdleFailNoCall(t *testing.T) {
	t.Parallel()
	direct, ctx := pgtest.URL(t), t.Context()
	for _, call := range []func(*Store) error{
		func(s *Store) error { return answer(ctx, s, 1) },
		func(s *Store) error { return s.AddEvent(ctx, store.Event{}) },
		func(s *Store) error { return s.Check(ctx) },
	} {
		// Each has a store of its own. A second cut could meet one that is connecting again, which is a real outage.
		proxy := pgtest.NewProxy(t, direct)
		s := openAt(t, proxy.URL)
		must(0, s.Check(ctx))
		proxy.Set(pgtest.Working)
		if err := call(s); err != nil {
			t.Error(err)
		}
	}
}

func TestAServerThatFreezesWhileItOffersAJobDoesNotKeepItFromOthers(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	frozen, other := openAt(t, url), openAt(t, url)
	must(0, frozen.Dispatcher().Offer(t.Context(), "lane", 7))
	offering := must(frozen.link.Load().sidePool.Begin(t.Context()))
	defer func() { _ = offering.Rollback(t.Context()) }()                // The database has ended it.
	must(offering.Exec(t.Context(), `UPDATE river_job SET kind = kind`)) // This is what a second offer does.

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	var ran int
	run := func(_ context.Context, id int) error {
		ran = id
		cancel()
		return nil
	}
	must(0, other.Dispatcher().Work(ctx, []string{"lane"}, run, slog.New(slog.DiscardHandler)))
	if ran != 7 {
		t.Error("the job is never run")
	}
}

func TestALostCommitIsReportedAsItEnded(t *testing.T) {
	t.Parallel()
	const beforeCommit, afterCommit = "INSERT INTO commits", "C\x00\x00\x00\x0bCOMMIT"
	for name, c := range map[string]struct {
		cutAt  string
		then   pgtest.State
		want   error
		stored int
	}{
		"the answer is lost":       {afterCommit, pgtest.Working, nil, 1},
		"the request is lost":      {beforeCommit, pgtest.Working, store.ErrUnavailable, 0},
		"the database is lost too": {afterCommit, pgtest.Refusing, store.ErrOutcomeUnknown, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			direct, ctx := pgtest.URL(t), t.Context()
			proxy, other := pgtest.NewProxy(t, direct), openAt(t, direct)
			s := openAt(t, proxy.URL)
			must(0, answer(ctx, other, 0))
			proxy.CutAt(c.cutAt, c.then)
			err := answer(ctx, s, 1)
			if stored := must(responsesIn(ctx, other)); !errors.Is(err, c.want) || len(stored) != c.stored {
				t.Errorf("got %v, and %d responses", err, len(stored))
			}
		})
	}
}

func TestAStoreFollowsAFailoverToAnotherHost(t *testing.T) {
	t.Parallel()
	direct, ctx := pgtest.URL(t), t.Context()
	first, second := pgtest.NewProxy(t, direct), pgtest.NewProxy(t, direct)
	second.Set(pgtest.Refusing)
	s := openAt(t, strings.Replace(first.URL, first.Address, second.Address+","+first.Address, 1))
	must(0, answer(ctx, s, 1))
	first.Set(pgtest.Hanging)
	second.Set(pgtest.Working)
	waitUntil(t, "the store moves", func() bool { return answer(ctx, s, 1) == nil })
	if stored := must(responsesIn(ctx, s)); len(stored) != 2 {
		t.Errorf("two batches were acknowledged, and there are %v", stored)
	}
}

func TestCommitsWaitForTheDiskWhateverTheDefaultIs(t *testing.T) {
	t.Parallel()
	s := openAt(t, pgtest.Changed(t, pgtest.URL(t), func(u *url.URL) { u.RawQuery += "&synchronous_commit=off" }))
	must(0, s.use(t.Context(), func(db *session) error {
		if setting := must(one[string](db, `SHOW synchronous_commit`)); setting != "on" {
			t.Errorf("synchronous_commit is %s", setting)
		}
		return nil
	}))
}

func TestTheDatabasesOwnTimeoutsAreLifted(t *testing.T) {
	t.Parallel()
	timeouts := []string{
		"statement_timeout", "lock_timeout", "idle_session_timeout", "idle_in_transaction_session_timeout",
	}
	s := openAt(t, pgtest.URL(t)+"&"+strings.Join(timeouts, "=60000&")+"=60000")
	l := s.link.Load()
	locked := must(l.lock(t.Context(), "any", true))
	conn := locked.Conn()
	l.unlock(locked) // Nothing else uses its pool.
	for _, timeout := range timeouts {
		show := `SHOW ` + timeout
		var forRequests, forLocks string
		must(0, l.pool.QueryRow(t.Context(), show).Scan(&forRequests))
		must(0, conn.QueryRow(t.Context(), show).Scan(&forLocks))
		wantForLocks := "0"
		if timeout == "idle_in_transaction_session_timeout" {
			wantForLocks = databasesPatience
		}
		if forRequests != "0" || forLocks != wantForLocks {
			t.Errorf("%s is %s for requests, and %s for locks", timeout, forRequests, forLocks)
		}
	}
}

func TestCallsNameWhatKeepsTheDatabaseAwayNow(t *testing.T) {
	t.Parallel()
	admin, user := pgtest.URL(t), pgtest.NewName()
	pgtest.Exec(t, admin, `CREATE USER `+user+` SUPERUSER PASSWORD 'secret'`)
	defer pgtest.Exec(t, admin, `DROP OWNED BY `+user+` CASCADE; DROP USER `+user)
	asUser := pgtest.Changed(t, admin, func(u *url.URL) { u.User = url.UserPassword(user, "secret") })
	proxy := pgtest.NewProxy(t, asUser)
	s := openAt(t, proxy.URL)
	defer s.Close()

	proxy.Set(pgtest.Refusing)
	<-s.link.Load().ctx.Done()
	pgtest.Exec(t, admin, `ALTER USER `+user+` NOLOGIN`)
	proxy.Set(pgtest.Working)
	waitUntil(t, "the new cause is named", func() bool {
		return strings.Contains(s.Check(t.Context()).Error(), "not permitted to log in")
	})
}

// twoFutures returns a server that has read Ben's answer, and the store as it would be with Ada's in its place, under
// the same revision and id.
func twoFutures(t *testing.T, direct, url string) (*Store, pgtest.Saved) {
	t.Helper()
	ctx := t.Context()
	answerBy := func(s *Store, student string) {
		must(0, s.Edit(ctx, store.Edit{Dataset: "maths"}, func(e store.Editor) error {
			must(0, e.ChangeBank(store.BankChange{Exercises: []dataset.Exercise{{ID: "for " + student}}}))
			must(0, e.AddMissingStudents([]string{student}))
			response := dataset.Response{ID: e.NewResponseIDs(1), Student: student, Exercise: "for " + student}
			return e.AddResponses([]dataset.Response{response})
		}))
	}
	first := openAt(t, direct)
	must(0, answer(ctx, first, 0))
	start := pgtest.Save(t, direct)
	answerBy(first, "Ada")
	withAda := pgtest.Save(t, direct)
	start.PutBack(pgtest.Truncating)

	s := openAt(t, url)
	answerBy(s, "Ben")
	must(responsesIn(ctx, s))
	return s, withAda
}

func hasOnlyAdasAnswer(ctx context.Context, s *Store) bool {
	stored, _ := responsesIn(ctx, s) // There are none while the database is away.
	return len(stored) == 1 && stored[0].Student == "Ada" && stored[0].Exercise == "for Ada"
}

func TestARestoreUnderARunningServerShowsInItsNextRead(t *testing.T) {
	t.Parallel()
	url := pgtest.URL(t)
	s, withAda := twoFutures(t, url, url)
	withAda.PutBack(pgtest.Truncating)
	if !hasOnlyAdasAnswer(t.Context(), s) {
		t.Errorf("the server reads %+v", must(responsesIn(t.Context(), s)))
	}
}

func TestAServerThatHasLostItsConnectionsTrustsNoRevisionOrStamp(t *testing.T) {
	t.Parallel()
	direct, ctx := pgtest.URL(t), t.Context()
	proxy := pgtest.NewProxy(t, direct)
	s, withAda := twoFutures(t, direct, proxy.URL)
	before := must(sharing{s}.Stamps(ctx))
	withAda.PutBack(pgtest.Deleting)
	proxy.Set(pgtest.Working)
	waitUntil(t, "the server reads what is there", func() bool { return hasOnlyAdasAnswer(ctx, s) })
	for topic, after := range must(sharing{s}.Stamps(ctx)) {
		for name, stamp := range after {
			if stamp == before[topic][name] {
				t.Errorf("the stamp of %s %q is the same", topic, name)
			}
		}
	}
}
