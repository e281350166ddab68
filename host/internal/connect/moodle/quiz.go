package moodle

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"cogdiag/host/internal/connect"
)

// Request says what to read of a quiz.
type Request struct {
	Quiz Quiz
	// Members has the ids of the students whose attempts are wanted.
	Members []string
	// Seen has the stamp of each attempt that has been read before, by member and by the attempt's id.
	Seen map[string]map[string]string
	// SawMarks has the members whom Moodle showed their marks when it was last asked.
	SawMarks map[string]bool
	Cursor   Cursor
	// Again reads every attempt, whether or not it has been seen.
	Again bool
	// Progress is told how many of the attempts that must be read have been.
	Progress func(done, total int)
}

// quizReader gathers what is new in a quiz.
type quizReader struct {
	*Site
	Request
	// mu guards the rest while reviews are read.
	mu   sync.Mutex
	news connect.Quiz
	done int
	// refused is the first refusal of a single attempt. The others are still read.
	refused error
	broken  int
}

// mostBroken is how many reviews may fail before it is the site that has. One attempt that Moodle cannot show must not
// hold up all that come after it.
const mostBroken = 5

// ReadQuiz returns what is new in a quiz, and the cursor for next time. With an error it returns the attempts that it
// did read, each of them whole, and the cursor that it was given.
func (s *Site) ReadQuiz(ctx context.Context, request Request) (connect.Quiz, Cursor, error) {
	quiz := request.Quiz
	r := &quizReader{Site: s, Request: request, news: connect.Quiz{
		Source: s.Source, ID: decimal(quiz.ID), Name: quiz.Name, ReportScale: 1,
		Texts: map[string]string{}, Deleted: map[string][]string{}, SeesMarks: map[string]bool{},
	}}
	if quiz.Marks > 0 {
		r.news.ReportScale = quiz.Grade / quiz.Marks
	}
	next, mayHaveChanged, err := s.checkForChanges(ctx, quiz, request.Members, request.Cursor)
	if err == nil && (mayHaveChanged || request.Again) {
		err = r.read(ctx)
	}
	if err != nil {
		r.news.IsPartial, next = !IsRefusal(err), request.Cursor
	}
	if !r.news.IsPartial {
		err = cmp.Or(r.askWhoSeesMarks(ctx), err)
	}
	return r.news, next, err
}

func (r *quizReader) read(ctx context.Context) error {
	lists, err := r.listAttempts(ctx, r.Quiz, r.Members)
	if err != nil {
		return err
	}
	var wanted, missing []connect.Attempt
	for i, member := range r.Members {
		if lists[i].Attempts == nil {
			continue
		}
		unlisted := maps.Clone(r.Seen[member])
		finished := slices.DeleteFunc(lists[i].Attempts, func(a attempt) bool { return !a.isFinished() })
		for place, a := range finished {
			id := decimal(a.ID)
			if r.Again || unlisted[id] != a.stamp() {
				wanted = append(wanted, connect.Attempt{Member: member, ID: id, Number: place + 1})
			}
			delete(unlisted, id)
		}
		for id := range unlisted {
			missing = append(missing, connect.Attempt{Member: member, ID: id})
		}
	}
	return r.readReviews(ctx, slices.Concat(wanted, missing))
}

// readReviews asks for the attempts that are no longer listed too, since only that shows them to be deleted.
func (r *quizReader) readReviews(ctx context.Context, attempts []connect.Attempt) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(callsAtOnce)
	for i := range attempts {
		group.Go(func() error {
			if err := ctx.Err(); err != nil {
				return err
			}
			return r.readReview(ctx, &attempts[i], len(attempts))
		})
	}
	err := group.Wait()
	r.news.Attempts = slices.DeleteFunc(attempts, func(a connect.Attempt) bool { return a.Stamp == "" })
	if err != nil {
		return err
	}
	return r.refused
}

func (r *quizReader) readReview(ctx context.Context, a *connect.Attempt, total int) error {
	reviewed, err := r.review(ctx, a.ID)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.done++
	r.Progress(r.done, total)
	isUnlisted := a.Number == 0 // Only a listed attempt has been given its number.
	switch {
	case isUnlisted && isMissingRecord(refusalCode(err)):
		r.news.Deleted[a.Member] = append(r.news.Deleted[a.Member], a.ID)
	case IsRefusal(err):
		r.refused = cmp.Or(r.refused, err)
	case isBroken(err) && r.broken < mostBroken:
		r.broken++
		r.refused = cmp.Or[error](r.refused, refusal{error: err, code: "broken"})
	case err != nil:
		return err
	case reviewed.isFinished() && decimal(reviewed.User) == a.Member:
		a.Stamp, a.Time, a.Answers = reviewed.stamp(), 1000*reviewed.Finished, reviewed.answers
		maps.Copy(r.news.Texts, reviewed.texts)
	}
	return nil
}

func isMissingRecord(code string) bool {
	return code == "invalidrecord" || code == "invalidrecordunknown"
}
