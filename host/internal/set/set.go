// Package set holds ids or names, so that a long list of them costs no more to search than a short one.
package set

// Set has true for each of its members. An empty one is written Set[T]{}.
type Set[T comparable] map[T]bool

// Of returns the set of some items.
func Of[T comparable](items []T) Set[T] {
	members := make(Set[T], len(items))
	for _, item := range items {
		members[item] = true
	}
	return members
}

// Has reports whether an item is a member.
func (s Set[T]) Has(item T) bool { return s[item] }

// Lacks is the opposite of Has, to pass to a function such as slices.DeleteFunc.
func (s Set[T]) Lacks(item T) bool { return !s[item] }
