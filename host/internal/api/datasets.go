package api

import (
	"context"
	"net/http"
	"slices"

	"cogdiag/host/internal/analysis"
	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/service"
)

// DatasetList is the datasets that a key reaches.
type DatasetList struct {
	Datasets []service.DatasetSummary `json:"datasets"`
}

// ExercisePage is some exercises, in order of id.
type ExercisePage struct {
	service.Page
	Exercises []ExerciseDescription `json:"exercises"`
}

// ConceptPage is some concepts, in order of id.
type ConceptPage struct {
	service.Page
	Concepts []dataset.Concept `json:"concepts"`
}

// SuggestionList has an entry for each untagged exercise.
type SuggestionList struct {
	Suggestions []analysis.TagSuggestion `json:"suggestions"`
}

// ConceptMerge names the concept that is merged into another.
type ConceptMerge struct {
	Concept string `json:"concept" minLength:"1" doc:"The id of the concept that goes."`
}

type exercisesInput struct {
	DatasetPath
	PageQuery
	IDs      []string `query:"exercise,explode" doc:"Only these exercises."`
	Concept  string   `query:"concept" doc:"Only those that are tagged with this concept."`
	Untagged bool     `query:"untagged" doc:"Only those that have no concept."`
	Taggable bool     `query:"taggable" doc:"For a teacher, only those that their students have been set."`
}

type conceptsInput struct {
	DatasetPath
	PageQuery
}

// ExercisePath names an exercise of a dataset.
type ExercisePath struct {
	DatasetPath
	Exercise string `path:"exercise" doc:"The exercise's id."`
}

// ConceptPath names a concept of a dataset.
type ConceptPath struct {
	DatasetPath
	Concept string `path:"concept" doc:"The concept's id."`
}

func (s *server) addDatasets() {
	r := s.section("Datasets")
	add(r, auth.Read, "GET /v1/datasets", "list-datasets", "List the datasets",
		func(ctx context.Context, _, _ *none) (list DatasetList, err error) {
			list.Datasets, err = s.service.Datasets(ctx, identityOf(ctx))
			return list, err
		})
	add(r, auth.Read, "GET /v1/datasets/{dataset}", "get-dataset", "Get a dataset's size and groups",
		func(ctx context.Context, path *DatasetPath, _ *none) (service.DatasetSummary, error) {
			return s.service.Dataset(ctx, identityOf(ctx), path.Dataset)
		})
	add(r, auth.Write, "PUT /v1/datasets/{dataset}", "create-dataset", "Make an empty dataset, unless there is one",
		func(ctx context.Context, path *DatasetPath, _ *none) (service.DatasetSummary, error) {
			if err := s.service.CreateDataset(ctx, identityOf(ctx), path.Dataset); err != nil {
				return service.DatasetSummary{}, err
			}
			return s.service.Dataset(ctx, identityOf(ctx), path.Dataset)
		})
	add(r.noting("The changes are made whole or not at all. A field that is left out keeps its value."),
		auth.Write, "PATCH /v1/datasets/{dataset}", "edit-dataset",
		"Add and edit students, exercises, tags and concepts", s.editDataset)
	const uploadNote = "Makes the dataset if there is none. " +
		"The files are read as a folder is, and merged in whole or not at all. " +
		"A response that the dataset already has is not added again. The files themselves are not kept."
	add(r.inBulk().taking(uploadBodies()).noting(uploadNote),
		auth.Write, "POST /v1/datasets/{dataset}/files", "upload-files", "Upload files", s.uploadFiles)
	add(r.inBulk().giving(zipType), auth.Read, "GET /v1/datasets/{dataset}/files", "export-dataset",
		"Export a dataset as a zip of the standard folder", s.exportDataset)
	add(r.answering(http.StatusAccepted), auth.Admin, "DELETE /v1/datasets/{dataset}", "delete-dataset",
		"Erase a dataset",
		func(ctx context.Context, path *DatasetPath, _ *none) (service.Erasure, error) {
			return s.service.DeleteDataset(ctx, identityOf(ctx), path.Dataset)
		})
	s.addBank(r)
}

// addBank adds the routes of a dataset's exercises and concepts.
func (s *server) addBank(r route) {
	add(r, auth.Read, "GET /v1/datasets/{dataset}/exercises", "list-exercises", "List exercises", s.listExercises)
	add(r, auth.Write, "DELETE /v1/datasets/{dataset}/exercises/{exercise}", "delete-exercise",
		"Delete an exercise that nobody has answered",
		func(ctx context.Context, path *ExercisePath, _ *none) (none, error) {
			return none{}, s.service.DeleteExercise(ctx, identityOf(ctx), path.Dataset, path.Exercise)
		})
	add(r.orTaggers(), auth.Write, "POST /v1/datasets/{dataset}/tags", "tag-exercises",
		"Replace the tags of some exercises",
		func(ctx context.Context, path *DatasetPath, tagging *service.Tagging) (none, error) {
			return none{}, s.service.Tag(ctx, identityOf(ctx), path.Dataset, *tagging)
		})
	add(r.inBulk().orTaggers(), auth.Write, "GET /v1/datasets/{dataset}/tag-suggestions", "suggest-tags",
		"Suggest concepts for the untagged exercises",
		func(ctx context.Context, path *DatasetPath, _ *none) (list SuggestionList, err error) {
			list.Suggestions, err = s.service.SuggestTags(ctx, identityOf(ctx), path.Dataset)
			return list, err
		})
	add(r, auth.Read, "GET /v1/datasets/{dataset}/concepts", "list-concepts", "List concepts", s.listConcepts)
	const mergeNote = "The concept in the path is kept, and takes over the other's exercises and children. " +
		"This can be undone."
	add(r.noting(mergeNote), auth.Write, "POST /v1/datasets/{dataset}/concepts/{concept}/merge", "merge-concepts",
		"Make two concepts one",
		func(ctx context.Context, path *ConceptPath, body *ConceptMerge) (none, error) {
			return none{}, s.service.MergeConcepts(ctx, identityOf(ctx), path.Dataset, path.Concept, body.Concept)
		})
	add(r, auth.Write, "DELETE /v1/datasets/{dataset}/concepts/{concept}", "delete-concept",
		"Delete a concept that nothing names",
		func(ctx context.Context, path *ConceptPath, _ *none) (none, error) {
			return none{}, s.service.DeleteConcept(ctx, identityOf(ctx), path.Dataset, path.Concept)
		})
}

func (s *server) editDataset(
	ctx context.Context, path *DatasetPath, changes *service.Changes,
) (service.DatasetSummary, error) {
	warnings, err := s.service.Change(ctx, identityOf(ctx), path.Dataset, *changes)
	if err != nil {
		return service.DatasetSummary{}, err
	}
	summary, err := s.service.Dataset(ctx, identityOf(ctx), path.Dataset)
	summary.Warnings = warnings
	return summary, err
}

// bankWith returns a dataset's bank, which must have the concept that a request filters by, if there is one.
func (s *server) bankWith(ctx context.Context, path DatasetPath, concept string) (*dataset.Dataset, error) {
	bank, err := s.service.Bank(ctx, identityOf(ctx), path.Dataset)
	if err != nil {
		return nil, err
	}
	return bank, service.CheckConcept(bank, concept)
}

func (s *server) listExercises(ctx context.Context, in *exercisesInput, _ *none) (page ExercisePage, err error) {
	bank, err := s.bankWith(ctx, in.DatasetPath, in.Concept)
	if err != nil {
		return page, err
	}
	exercises := bank.Exercises
	if in.Untagged || in.Concept != "" || in.IDs != nil {
		slices.Sort(in.IDs)
		exercises = slices.DeleteFunc(slices.Clone(exercises), in.leavesOut)
	}
	if in.Taggable {
		isTaggable, err := s.service.Taggable(ctx, identityOf(ctx), in.Dataset)
		if err != nil {
			return page, err
		}
		isOthers := func(e dataset.Exercise) bool { return !isTaggable(e.ID) }
		exercises = slices.DeleteFunc(slices.Clone(exercises), isOthers)
	}
	exercises, page.Page = pageByID(exercises, in.PageQuery, func(e dataset.Exercise) string { return e.ID })
	for _, e := range exercises {
		kind := "objective"
		if e.Subjective {
			kind = "subjective"
		}
		page.Exercises = append(page.Exercises, ExerciseDescription{e.ID, e.Concepts, e.Text, kind, e.Strategies})
	}
	return page, nil
}

// leavesOut reports whether a filter of the request excludes an exercise. The ids must be sorted.
func (in *exercisesInput) leavesOut(exercise dataset.Exercise) bool {
	if in.Untagged && len(exercise.Concepts) > 0 {
		return true
	}
	if in.Concept != "" && !slices.Contains(exercise.Concepts, in.Concept) {
		return true
	}
	_, isListed := slices.BinarySearch(in.IDs, exercise.ID)
	return in.IDs != nil && !isListed
}

func (s *server) listConcepts(ctx context.Context, in *conceptsInput, _ *none) (page ConceptPage, err error) {
	bank, err := s.service.Bank(ctx, identityOf(ctx), in.Dataset)
	if err == nil {
		page.Concepts, page.Page = pageByID(bank.Concepts, in.PageQuery, func(c dataset.Concept) string { return c.ID })
	}
	return page, err
}
