package service

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"time"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/change"
	"cogdiag/host/internal/config"
	"cogdiag/host/internal/connect"
	"cogdiag/host/internal/connect/moodle"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/store"
	"cogdiag/sdk"
)

// withheldCode is that of a note which holds only until the next sync, and is then said again if it is still so.
const withheldCode = "sync_course_withheld"

// siteSync is one sync of one site. Each class list and each quiz is a change of its own, so no transaction waits for
// Moodle, and a failure costs only what had not been read.
type siteSync struct {
	*Service
	SyncRequest
	who        auth.Identity
	connection config.Moodle
	progress   func(sdk.Progress)

	site     *moodle.Site
	tags     map[string][]string
	state    syncState
	outcome  SyncOutcome
	failures message.Faults
}

// runAndRecord returns an error only if the outcome could not be kept. Moodle's are in failures.
func (r *siteSync) runAndRecord(ctx context.Context) (err error) {
	if r.state, err = r.syncState(ctx, r.connection); err != nil {
		return err
	}
	if r.state.Tried, err = r.coursesOf(ctx, r.connection); err != nil {
		return err
	}
	r.outcome.Site = r.connection.Source()
	if err := r.run(ctx); err != nil {
		r.failures = append(r.failures, err)
	}
	if ctx.Err() != nil {
		if r.lifetime.Err() != nil {
			return ctx.Err() // The next start takes it up at once.
		}
		// A sync that somebody has stopped must not start again within the minute.
		r.failures = message.Faults{message.Unavailable("sync_stopped", "the sync was stopped before its end")}
	}
	if err := r.dropOutdatedNotes(context.WithoutCancel(ctx)); err != nil {
		return err
	}
	r.outcome.Ended = time.Now().UTC()
	for _, failure := range r.failures {
		r.outcome.Errors = append(r.outcome.Errors, message.Of(failure))
	}
	r.state.record(r.outcome)
	return cmp.Or(r.putSyncState(context.WithoutCancel(ctx), r.connection, r.state), ctx.Err())
}

// dropOutdatedNotes takes back the advice to delete an upload that has gone, or that a quiz has since taken over.
// Following it would delete that quiz's marks.
func (r *siteSync) dropOutdatedNotes(ctx context.Context) error {
	var uploads map[string]bool
	err := r.store.Read(ctx, r.connection.Dataset, func(reader store.Reader) (err error) {
		uploads, err = unlinkedQuizNames(reader)
		return err
	})
	if err != nil && !errors.Is(err, message.ErrNotFound) {
		return err
	}
	isOutdated := func(note message.Message) bool {
		upload, isSuggested := change.UploadToDelete(note)
		return isSuggested && !uploads[upload]
	}
	r.outcome.Notes = slices.DeleteFunc(r.outcome.Notes, isOutdated)
	r.state.Notes = slices.DeleteFunc(r.state.Notes, func(note SyncNote) bool { return isOutdated(note.Text) })
	return nil
}

func (r *siteSync) run(ctx context.Context) error {
	token, err := r.connection.Key()
	if err = cmp.Or(err, CheckName("dataset", r.connection.Dataset)); err != nil {
		return err
	}
	if r.site, err = moodle.Open(ctx, r.connection.URL, token, r.patience); err != nil {
		return err
	}
	if r.tags, err = r.site.Tags(ctx, r.connection.TagsFrom); err != nil {
		r.failures = append(r.failures, fmt.Errorf("tags: %w", err)) // The marks are still wanted.
	}
	if r.connection.FollowsLaunches() { // No course can be opened until there is a dataset.
		if _, err := r.Enrol(ctx, r.who, r.connection.Dataset, connect.Enrolment{Source: r.site.Source}); err != nil {
			return err
		}
	}
	r.state.Refused = nil
	r.state.Notes = slices.DeleteFunc(r.state.Notes, func(note SyncNote) bool { return note.Text.Code == withheldCode })
	for _, course := range r.state.Tried {
		if err := r.goOnAfter("course "+strconv.Itoa(course), r.syncCourse(ctx, course)); err != nil {
			return err
		}
	}
	return nil
}

// goOnAfter notes a failure that is about one course or quiz alone. It returns any other, such as that Moodle is down.
func (r *siteSync) goOnAfter(place string, err error) error {
	const mostFailures = 20
	if !moodle.IsRefusal(err) {
		return err
	}
	if len(r.failures) < mostFailures {
		r.failures = append(r.failures, fmt.Errorf("%s: %w", place, err))
	}
	return nil
}

func (r *siteSync) syncCourse(ctx context.Context, id int) error {
	access, err := r.accessTo(ctx, auth.CourseKey(r.site.Source, strconv.Itoa(id)))
	if err != nil {
		return err
	}
	course, err := r.site.Course(ctx, id)
	if moodle.IsRefusal(err) && r.connection.FollowsLaunches() {
		// Any teacher can add the link, and the course may have been deleted since, so this is no failure.
		r.state.Refused = append(r.state.Refused, id)
		r.outcome.Notes = append(r.outcome.Notes, message.New(withheldCode,
			"a teacher has opened course {course}, but Moodle does not show it to the connection's account; "+
				"to have its marks, enrol that account as a teacher there", strconv.Itoa(id)))
		return nil
	}
	if err != nil {
		return err
	}
	if err := r.goOnAfter("course "+strconv.Itoa(id), r.endLeaversSessions(ctx, access, course)); err != nil {
		return err
	}
	enrolment := course.Enrolment
	enrolment.LinkBy = r.connection.LinkBy
	var enrolled Enrolled
	err = r.inBackground(ctx, func(ctx context.Context) (err error) {
		enrolled, err = r.Enrol(ctx, r.who, r.connection.Dataset, enrolment)
		return err
	})
	if err != nil {
		return err
	}
	if enrolled.Change != 0 {
		r.outcome.Changes = append(r.outcome.Changes, enrolled.Change)
	}
	defer r.noteEnrolled(&enrolled) // The quizzes may show who the namesakes are.
	quizzes, err := r.site.Quizzes(ctx, id)
	if err != nil {
		return err
	}
	quizzes = slices.DeleteFunc(quizzes, func(quiz moodle.Quiz) bool {
		return slices.Contains(r.connection.SkipQuizzes, quiz.Module)
	})
	r.outcome.Courses = append(r.outcome.Courses, SyncedCourse{
		ID: id, Title: enrolment.Course.Title, Group: enrolled.Group,
		Students: len(enrolled.Students), Joined: enrolled.Added, Left: enrolled.Left, Quizzes: len(quizzes),
	})
	for _, quiz := range quizzes {
		err := r.inBackground(ctx, func(ctx context.Context) error { return r.syncQuiz(ctx, quiz, &enrolled) })
		if err := r.goOnAfter(enrolled.Group+", "+quiz.Name, err); err != nil {
			return err
		}
	}
	return nil
}

func (r *siteSync) noteEnrolled(enrolled *Enrolled) {
	if enrolled.Erased > 0 {
		r.outcome.Notes = append(r.outcome.Notes, message.New("sync_left_erased_out",
			"students who are left out, as they have the id, the address or the name of one who was erased: {count}",
			enrolled.Erased).About(enrolled.Group))
	}
	if enrolled.Namesakes > 0 {
		r.outcome.Notes = append(r.outcome.Notes, message.New("sync_added_namesakes",
			"new students who have the name or the address of one from elsewhere: {count}; merge any who are the same",
			enrolled.Namesakes).About(enrolled.Group))
	}
}

// syncQuiz stores what it has read before it tells of any failure to read the rest.
func (r *siteSync) syncQuiz(ctx context.Context, quiz moodle.Quiz, enrolled *Enrolled) error {
	id := strconv.FormatInt(quiz.ID, 10)
	past, err := r.pastOfQuiz(ctx, r.who, r.connection.Dataset, r.site.Source, id)
	if err != nil {
		return err
	}
	request := moodle.Request{
		Quiz: quiz, Members: slices.Sorted(maps.Keys(enrolled.Students)),
		Seen: stampsOf(past), SawMarks: whoSawMarks(past), Again: r.Overwrite,
		Progress: func(done, total int) { r.progress(sdk.Progress{Stage: quiz.Name, Done: done, Total: total}) },
	}
	if cursor := r.state.Cursors[id]; cursor.Attempts == countSeen(past.Attempts) {
		request.Cursor = cursor.Cursor
	}
	news, cursor, readErr := r.site.ReadQuiz(ctx, request)
	news.Course, news.Tags = enrolled.Group, r.tags
	r.outcome.Read += len(news.Attempts)

	sync := change.Sync{Quiz: news, Past: past, Students: enrolled.Students, Overwrite: r.Overwrite}
	merged, err := r.mergeReported(ctx, r.who, r.connection.Dataset, sync)
	if err != nil {
		return err
	}
	enrolled.Namesakes -= merged
	stored, err := r.storeSync(ctx, r.who, r.connection.Dataset, sync)
	if err != nil {
		return err
	}
	if stored.change != 0 {
		r.outcome.Changes = append(r.outcome.Changes, stored.change)
	}
	r.outcome.Added += stored.added
	r.outcome.Changed += stored.changed
	r.outcome.Removed += stored.removed
	r.outcome.Notes = append(r.outcome.Notes, stored.notes...)
	if readErr == nil {
		r.state.Cursors[id] = quizCursor{Cursor: cursor, Attempts: stored.attempts}
	}
	return readErr
}

func stampsOf(past change.Past) map[string]map[string]string {
	stamps := map[string]map[string]string{}
	for member, attempts := range past.Attempts {
		stamps[member] = map[string]string{}
		for _, attempt := range attempts {
			stamps[member][attempt.ID] = attempt.Stamp
		}
	}
	return stamps
}

func whoSawMarks(past change.Past) map[string]bool {
	saw := map[string]bool{}
	for member, attempts := range past.Attempts {
		saw[member] = change.AreShown(attempts)
	}
	return saw
}
