package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	json "github.com/go-json-experiment/json/v1"

	"cogdiag/internal/plugintest"
	"cogdiag/internal/providertest"
)

const termPupils, termConcepts = 30, 4

// termSchool sends a made-up school's work to a server, as a learning platform would.
type termSchool struct {
	*process
	random    *rand.Rand
	exercises int
}

func (s *termSchool) get(route string, answer any) {
	s.t.Helper()
	s.check(json.Unmarshal(s.ask("key", "GET "+route, ""), answer))
}

// setWork adds exercises with text, and everybody's answers to them in some week.
func (s *termSchool) setWork(week, count int) {
	s.t.Helper()
	var exercises, answers []string
	day := time.Date(2026, time.September, 7*week, 9, 0, 0, 0, time.UTC).Format(time.RFC3339)
	for range count {
		s.exercises++
		concept, ease := s.exercises%termConcepts, s.random.NormFloat64()
		exercises = append(exercises, fmt.Sprintf(`{"id": "q%d", "concepts": ["c%d"], "text": "Work out %d times %d."}`,
			s.exercises, concept, s.exercises, week))
		for pupil := range termPupils {
			level, score := float64(pupil%5-2)/2+float64((pupil+concept)%3-1), 0
			if s.random.Float64() < 1/(1+math.Exp(-level-ease)) {
				score = 1
			}
			answers = append(answers, fmt.Sprintf(`{"student": "p%d", "exercise": "q%d", "score": %d, "time": %q}`,
				pupil, s.exercises, score, day))
		}
	}
	s.ask("key", "PATCH /v1/datasets/maths", `{"exercises": [`+strings.Join(exercises, ",")+`]}`)
	s.ask("key", "POST /v1/datasets/maths/responses", `{"responses": [`+strings.Join(answers, ",")+`]}`)
}

// await returns the version that is in use once the model has come to a state.
func (s *termSchool) await(state string) int {
	s.t.Helper()
	var status struct {
		State, Message string
		Version        int
	}
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if s.get("/v1/datasets/maths/model", &status); status.State == state {
			return status.Version
		}
	}
	s.t.Fatalf("the model never became %s: %+v", state, status)
	return 0
}

// evidence returns how many answers count in a pupil's diagnosis, by concept and in all.
func (s *termSchool) evidence() (byConcept map[string]int, total int) {
	s.t.Helper()
	var diagnosis struct {
		Students []struct {
			Concepts []struct {
				Concept  string
				Evidence int
			}
		}
	}
	s.get("/v1/datasets/maths/students/p0/diagnosis", &diagnosis)
	byConcept = map[string]int{}
	for _, row := range diagnosis.Students[0].Concepts {
		byConcept[row.Concept], total = row.Evidence, total+row.Evidence
	}
	return byConcept, total
}

// keepDiagnosing asks about one pupil after another until the function that it returns is called.
func (s *termSchool) keepDiagnosing() (stop func() (asked int)) {
	var stopped atomic.Bool
	var asking sync.WaitGroup
	var asked int
	asking.Go(func() {
		for ; !stopped.Load(); asked++ {
			route := fmt.Sprintf("GET /v1/datasets/maths/students/p%d/diagnosis", asked%termPupils)
			if _, _, err := exchange(s.url, "key", route, ""); err != nil {
				s.t.Error(err)
			}
			time.Sleep(20 * time.Millisecond)
		}
	})
	return func() int {
		stopped.Store(true)
		asking.Wait()
		return asked
	}
}

func TestATermRunsWithNoCallToTrainAndNoFailedDiagnosis(t *testing.T) {
	t.Parallel()
	const providerKey = "made-up"
	provider := providertest.Start(t, providertest.Quirks{Key: providerKey})
	sh := shell{t, plugintest.Host(t, "simplecd", "embedder"), t.TempDir()}
	sh.write("config.toml", fmt.Appendf(nil, "text_profile = \"ours\"\ncache = \"cache.db\"\n[profiles.ours]\n"+
		"provider = \"openai\"\nkey_file = \"provider.key\"\nmodel = \"small\"\nurl = \"%s/v1\"\n", provider.URL))
	sh.write("provider.key", []byte(providerKey))
	school := &termSchool{process: sh.start("key", "--config config.toml"), random: rand.New(rand.NewPCG(1, 1))}
	defer school.kill()
	school.ask("key", "PUT /v1/datasets/maths", "")
	school.setWork(1, 66)
	stop := school.keepDiagnosing()
	defer stop()

	var beforeOutage int
	for week := 2; week <= 12; week++ {
		school.setWork(week, 4)
		if _, total := school.evidence(); total != school.exercises {
			t.Errorf("in week %d, %d of a pupil's %d answers count", week, total, school.exercises)
		}
		switch week {
		case 2:
			school.await("current")
		case 4:
			beforeOutage = school.await("current")
			provider.Reset(providertest.Quirks{Down: &providertest.Refusal{Status: http.StatusUnauthorized}})
		case 6:
			school.ask("key", "PATCH /v1/datasets/maths", `{"exercises": [{"id": "q1", "concepts": ["fresh"]}]}`)
			if byConcept, _ := school.evidence(); byConcept["fresh"] != 1 {
				t.Errorf("a tag that was changed during the outage gave %v", byConcept)
			}
		case 7:
			if version := school.await("failing"); version != beforeOutage {
				t.Errorf("version %d was trained without its provider", version)
			}
			provider.Reset(providertest.Quirks{Key: providerKey})
		case 9:
			school.await("current")
			plugins := sh.plugins()
			if len(plugins) == 0 {
				t.Error("there is no plugin to kill")
			}
			for _, pid := range plugins {
				_ = syscall.Kill(pid, syscall.SIGKILL) // It may have just ended.
			}
		}
	}
	last := school.await("current")
	t.Logf("%d diagnoses, and %d versions", stop(), last)

	var list struct {
		Versions []struct {
			Version int
			Live    struct{ Responses int }
		}
	}
	school.get("/v1/models/maths/versions", &list)
	var predictedLive int
	for _, version := range list.Versions {
		var details struct{ Card struct{ Embedder string } }
		school.get(fmt.Sprint("/v1/models/maths/versions/", version.Version), &details)
		if !strings.Contains(details.Card.Embedder, "small") {
			t.Errorf("version %d reads its text with %q", version.Version, details.Card.Embedder)
		}
		predictedLive += version.Live.Responses
	}
	var jobs struct{ Total int }
	school.get("/v1/jobs", &jobs)
	if jobs.Total > 0 || last < beforeOutage+2 || predictedLive == 0 {
		t.Errorf("the term ends with version %d, %d jobs and %d answers predicted live",
			last, jobs.Total, predictedLive)
	}
}
