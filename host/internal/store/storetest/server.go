package storetest

import (
	"bytes"
	"errors"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/jobs"
	"cogdiag/host/internal/store"
)

func testModels(s *subject) {
	ctx := s.Context()
	small, large := []byte("small"), bytes.Repeat([]byte("0123456"), 100_000)
	put := func(name string, file []byte) {
		check(s.store.EditModel(ctx, name, func(e *store.ModelEdit) error {
			e.LastNumber++
			version := store.Version{Name: name, Number: e.LastNumber, Checksum: store.FileChecksum(file)}
			e.Versions = append(e.Versions, version)
			e.Served = append(e.Served, e.LastNumber)
			e.File, e.Events = file, []store.Event{{Action: "add-version"}}
			return nil
		}))
	}
	keep := func(name string, count int) {
		check(s.store.EditModel(ctx, name, func(e *store.ModelEdit) error {
			e.Versions, e.Served = e.Versions[:count], e.Served[:count]
			return nil
		}))
	}
	has := func(file []byte) bool {
		stored, err := s.store.ModelFile(ctx, store.FileChecksum(file))
		return err == nil && bytes.Equal(stored, file)
	}
	put(maths, small)
	put(maths, large)
	put("art", small)
	s.restart()
	models := must(s.store.Models(ctx))
	s.want("2 art [1 2] true true 3", len(models), models[0].Name, models[1].Served, has(small), has(large),
		len(must(s.store.Events(ctx, 0, 10))))

	keep(maths, 1)
	s.want("2 false true", must(s.store.Model(ctx, maths)).LastNumber, has(large), must(s.store.HasResidue(ctx)))
	keep(maths, 0)
	s.want("1 [] true", len(must(s.store.Models(ctx))), must(s.store.Model(ctx, maths)).Versions, has(small))
}

func testKeysAndJobs(s *subject) {
	ctx := s.Context()
	check(s.store.PutKey(ctx, "admin", auth.Hash{1}, auth.Key{ID: "revoked"}))
	check(s.store.PutKey(ctx, "admin", auth.Hash{2}, auth.Key{ID: "kept"}))
	check(s.store.PutKey(ctx, "admin", auth.Hash{2}, auth.Key{ID: "kept", Grant: auth.Grant{Name: "edited"}}))
	check(s.store.RemoveKey(ctx, "admin", auth.Hash{1}))
	putJob := func(by string, id int, state jobs.State) (before jobs.Edit) {
		const keep = 2
		check(s.store.EditJobs(ctx, keep, func(e *jobs.Edit) error {
			before = *e
			e.Put(by, jobs.Record{Job: jobs.Job{ID: id, State: state}, Request: []byte(`"request"`)})
			return nil
		}))
		return before
	}
	s.want("0", putJob("admin", 1, jobs.Queued).LastID)
	putJob("", 2, jobs.Queued)
	putJob("", 2, jobs.Failed)
	before := putJob("", 3, jobs.Running)
	s.want("2 1", before.LastID, len(before.Waiting))
	s.restart()
	keys, records := must(s.store.Keys(ctx)), must(s.store.Jobs(ctx))
	s.want(`1 edited 2 "request"`, len(keys), keys[auth.Hash{2}].Name, len(records), string(records[0].Request))
	_, forgotten := s.store.Job(ctx, 2)
	s.want("true running", errors.Is(forgotten, jobs.ErrNoJob), must(s.store.Job(ctx, 3)).State)
	putJob("", 1, jobs.Succeeded)
	waiting := must(s.store.WaitingJobs(ctx))
	s.want("1 3", len(waiting), waiting[0].ID)
	check(s.store.EditJobs(ctx, 10, func(e *jobs.Edit) error {
		e.Forgotten = []int{1}
		return nil
	}))
	s.want("1", len(must(s.store.Jobs(ctx))))
	var actions []string
	for _, event := range must(s.store.Events(ctx, 0, 10)) {
		actions = append(actions, event.Action)
	}
	s.want("[issue-key issue-key edit-key revoke-key start-job]", actions)
}
