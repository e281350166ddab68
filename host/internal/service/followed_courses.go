package service

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/items"
)

// followedKind is the items that have the dataset in which a teacher last opened a course, under the platform's source
// and the course's id. A connection that lists no courses follows those.
const followedKind = "followed-course"

// followedFor is how long after that a course is taken to be over.
const followedFor = 365 * 24 * time.Hour

// FollowCourse notes that a teacher has opened a platform's course in a dataset.
func (s *Service) FollowCourse(ctx context.Context, dataset, source, courseID string) error {
	return s.store.PutItem(ctx, items.Item{
		Kind: followedKind, Key: platformKey(source, courseID), Value: []byte(dataset),
		Expires: time.Now().Add(followedFor),
	})
}

// coursesOf returns the ids of the courses that a connection is to read, in order.
func (s *Service) coursesOf(ctx context.Context, connection config.Moodle) ([]int, error) {
	if !connection.FollowsLaunches() {
		return connection.Courses, nil
	}
	prefix := platformKey(connection.Source(), "")
	followed, err := s.store.Items(ctx, followedKind, prefix)
	var courses []int
	for _, item := range followed {
		id, err := strconv.Atoi(strings.TrimPrefix(item.Key, prefix))
		if err == nil && string(item.Value) == connection.Dataset {
			courses = append(courses, id)
		}
	}
	slices.Sort(courses)
	return courses, err
}

// SyncedDataset returns the dataset of the connection that lists a platform's course, or "" if none does.
func (s *Service) SyncedDataset(source, courseID string) string {
	configured, _ := s.connections() // A fault is told by the list of connections.
	isIt := func(course int) bool { return strconv.Itoa(course) == courseID }
	for _, connection := range configured {
		if connection.Source() == source && slices.ContainsFunc(connection.Courses, isIt) {
			return connection.Dataset
		}
	}
	return ""
}

// IsSynced reports whether a connection fills a dataset with a platform's course, or will once a teacher opens it.
func (s *Service) IsSynced(ctx context.Context, dataset, source, courseID string) (bool, error) {
	id, err := strconv.Atoi(courseID)
	if err != nil {
		return false, nil //nolint:nilerr // It is no course of Moodle's.
	}
	configured, _ := s.connections()
	for _, connection := range configured {
		if connection.Source() != source || connection.Dataset != dataset {
			continue
		}
		if !connection.FollowsLaunches() {
			return slices.Contains(connection.Courses, id), nil
		}
		state, err := s.syncState(ctx, connection)
		return !slices.Contains(state.Refused, id), err
	}
	return false, nil
}
