// Package advise turns data and models into things for a teacher to do. It changes nothing itself.
//
// [SuggestTags] proposes concepts for untagged exercises, and needs no trained model.
// An [Adviser] picks a student's next exercises, to learn most about them or for them to practise.
package advise
