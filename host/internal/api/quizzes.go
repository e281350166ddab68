package api

import (
	"context"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/service"
)

// QuizList is a dataset's quizzes, in order of id.
type QuizList struct {
	Quizzes []service.ListedQuiz `json:"quizzes"`
}

// QuizPath names a quiz of a dataset.
type QuizPath struct {
	DatasetPath
	Quiz string `path:"quiz" doc:"The quiz's id."`
}

type deleteQuizInput struct {
	QuizPath
	Sitting string `query:"sitting" doc:"Delete only this sitting. The quiz goes with its last."`
}

// ChangePage is some of a dataset's changes, newest first.
type ChangePage struct {
	Changes []service.StoredChange `json:"changes"`
	Next    int                    `json:"next,omitzero" required:"false" doc:"Send this as after to get the next page. The last page has none."`
}

type changesInput struct {
	DatasetPath
	After int `query:"after" minimum:"0" doc:"The next of the page before."`
	Limit int `query:"limit" minimum:"1" maximum:"1000" default:"100"`
}

type undoInput struct {
	DatasetPath
	Change int  `path:"change" minimum:"1" doc:"The change's id."`
	DryRun bool `query:"dry_run" doc:"Say what would be reverted and what left, and store nothing."`
}

type mergeInput struct {
	StudentPath
	DryRun bool `query:"dry_run" doc:"Say what would happen, and store nothing."`
}

func (s *server) addQuizzes() {
	const dataset = "/v1/datasets/{dataset}"
	r := s.section("Quizzes and changes")
	add(r, auth.Read, "GET "+dataset+"/quizzes", "list-quizzes", "List the quizzes and their sittings",
		func(ctx context.Context, path *DatasetPath, _ *none) (list QuizList, err error) {
			list.Quizzes, err = s.service.Quizzes(ctx, identityOf(ctx), path.Dataset)
			return list, err
		})
	add(r, auth.Write, "PATCH "+dataset+"/quizzes/{quiz}", "edit-quiz", "Rename a quiz, or date its sittings",
		func(ctx context.Context, path *QuizPath, edit *service.QuizEdit) (service.ListedQuiz, error) {
			return s.service.EditQuiz(ctx, identityOf(ctx), path.Dataset, path.Quiz, *edit)
		})
	add(r.noting("Its marks go, and so do the exercises that nothing else has. The students stay. This can be undone."),
		auth.Write, "DELETE "+dataset+"/quizzes/{quiz}", "delete-quiz", "Delete a quiz, or one of its sittings",
		func(ctx context.Context, in *deleteQuizInput, _ *none) (service.QuizDeletion, error) {
			return s.service.DeleteQuiz(ctx, identityOf(ctx), in.Dataset, in.Quiz, in.Sitting)
		})
	const mergeNote = "The student in the path is kept, and gains the other's marks, groups, ids and names. " +
		"This can be undone."
	add(r.noting(mergeNote), auth.Write, "POST "+dataset+"/students/{student}/merge", "merge-students",
		"Make two students one",
		func(ctx context.Context, in *mergeInput, request *service.MergeRequest) (service.Merging, error) {
			return s.service.MergeStudents(ctx, identityOf(ctx), in.Dataset, in.Student, *request, in.DryRun)
		})
	add(r, auth.Write, "GET "+dataset+"/changes", "list-changes",
		"List the uploads and edits, newest first", s.listChanges)
	add(r.noting("What has changed again since is left as it is, and listed. An erased student never comes back."),
		auth.Write, "POST "+dataset+"/changes/{change}/undo", "undo-change", "Undo a change",
		func(ctx context.Context, in *undoInput, _ *none) (service.Undoing, error) {
			return s.service.Undo(ctx, identityOf(ctx), in.Dataset, in.Change, in.DryRun)
		})
}

func (s *server) listChanges(ctx context.Context, in *changesInput, _ *none) (ChangePage, error) {
	changes, more, err := s.service.ListChanges(ctx, identityOf(ctx), in.Dataset, in.After, in.Limit)
	page := ChangePage{Changes: changes}
	if more {
		page.Next = changes[len(changes)-1].ID
	}
	return page, err
}
