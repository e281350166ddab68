package change

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"cogdiag/host/internal/dataset"
)

// student is a student as the change leaves them so far.
type student struct {
	dataset.Student
	isStored bool
	// isAltered is set if their description is new or differs from the stored one.
	isAltered  bool
	isInUpload bool
	// isReadmitted is set once the user has agreed to the upload of one who returned after an erasure.
	isReadmitted bool
	// isListed is set if the upload has their id outside its sheets, as in a list of students.
	isListed bool
	// sittings has those in which the upload's sheets have put marks of theirs, each with the last such sheet.
	sittings []sittingFrom
	edits    []edit
	// hasCorrections is set if one of the edits corrects or removes a mark.
	hasCorrections bool
	// plainNames has each of their names, once the roster has indexed those.
	plainNames []plainName
}

func (s *student) mayHaveResponses() bool { return s.isStored || len(s.edits) > 0 }

// shownName is what a message calls a student.
func shownName(s dataset.Student) string { return cmp.Or(s.Name, s.ID) }

// describe tells a student from others of the same name.
func describe(s dataset.Student) string {
	text := shownName(s)
	details := slices.Clone(s.Groups)
	if s.Name != "" && !strings.HasPrefix(s.ID, s.Name) {
		details = append(details, "id "+s.ID)
	} else if s.Name != "" && len(details) == 0 {
		return s.ID
	}
	if len(details) > 0 {
		text += " (" + strings.Join(details, ", ") + ")"
	}
	return text
}

// namesOf returns what a student has been called. An id is one of them if it looks like a name, as it is where
// a sheet has no ids.
func namesOf(s dataset.Student) []string {
	var names []string
	if s.Name != "" {
		names = append(names, s.Name)
	}
	looksLikeName := !isEmail(s.ID) && (!hasDigit(s.ID) || strings.Contains(s.ID, " "))
	if s.Name == "" && looksLikeName && !hasUsualID(s) {
		names = append(names, s.ID)
	}
	for _, alias := range s.Aliases {
		if alias.Source == dataset.NameSource {
			names = append(names, alias.ID)
		}
	}
	return names
}

func isEmail(text string) bool { return strings.Index(text, "@") > 0 && !strings.Contains(text, " ") }

func emailAlias(email string) dataset.Alias {
	return dataset.Alias{Source: dataset.EmailSource, ID: strings.ToLower(email)}
}

func nameAlias(name string) dataset.Alias {
	return dataset.Alias{Source: dataset.NameSource, ID: nameKey(name)}
}

// Identifiers returns everything by which an upload could name a student.
func Identifiers(s dataset.Student) []dataset.Alias {
	identifiers := []dataset.Alias{{Source: dataset.OwnSource, ID: s.ID}}
	if isEmail(s.ID) {
		identifiers = append(identifiers, emailAlias(s.ID))
	}
	for _, alias := range s.Aliases {
		if alias.Source != dataset.NameSource {
			identifiers = append(identifiers, alias)
		}
	}
	for _, name := range namesOf(s) {
		identifiers = append(identifiers, nameAlias(name))
	}
	if s.Name == "" && hasUsualID(s) { // It is no name, but it is shown as one, so a teacher's sheet may have it.
		identifiers = append(identifiers, nameAlias(s.ID))
	}
	return identifiers
}

// addAlias gives a student an alias, unless they have it.
func (s *student) addAlias(alias dataset.Alias) {
	if !slices.Contains(s.Aliases, alias) {
		s.Aliases = append(slices.Clone(s.Aliases), alias)
		s.isAltered = true
	}
}

// roster finds students by what a sheet may call them.
type roster struct {
	students []*student
	byID     map[string]*student
	// isWhole is set once it has every stored student.
	isWhole bool
	// byIdentifier has the students by each of their [Identifiers] but their own id. It lacks those in unindexed,
	// so that an upload of one sheet does not pay to index its own rows.
	byIdentifier map[dataset.Alias][]*student
	unindexed    []*student
	// before is how many students there were before the present sheet.
	before int
	// byWord has them by the words of their names. It is made when a name is first not found.
	byWord map[string][]*student
	// groups has a spelling of each class by its key, and spellings has them all.
	groups    map[string]string
	spellings map[string]bool
	// lastNumber has the last that was put after each id which several students wanted.
	lastNumber map[string]int
}

func newRoster() roster {
	return roster{
		byID:         map[string]*student{},
		byIdentifier: map[dataset.Alias][]*student{},
		groups:       map[string]string{},
		spellings:    map[string]bool{},
		lastNumber:   map[string]int{},
	}
}

func (r *roster) add(s *student) *student {
	r.students = append(r.students, s)
	r.unindexed = append(r.unindexed, s)
	r.byID[s.ID] = s
	return s
}

// loadRoster adds every stored student.
func (p *planner) loadRoster() {
	if p.roster.isWhole {
		return
	}
	stored, err := p.known.Students()
	p.fail(err)
	for _, s := range stored {
		if p.roster.byID[s.ID] == nil {
			p.roster.add(&student{Student: s, isStored: true})
		}
	}
	p.roster.isWhole = true
}

// index makes every student so far one that can be found.
func (r *roster) index() {
	for _, s := range r.unindexed {
		for _, identifier := range Identifiers(s.Student)[1:] {
			r.byIdentifier[identifier] = appendOnce(r.byIdentifier[identifier], s)
		}
		for _, group := range s.Groups {
			r.noteGroup(group)
		}
		if r.byWord != nil {
			r.indexWords(s)
		}
	}
	r.unindexed, r.before = nil, len(r.students)
}

// maxAlike bounds the students who are looked at for one name or word, so that matching takes linear time.
const maxAlike = 200

func appendOnce(students []*student, s *student) []*student {
	if len(students) > maxAlike || slices.Contains(students, s) {
		return students
	}
	return append(students, s)
}

func (r *roster) noteGroup(group string) {
	if !r.spellings[group] {
		r.spellings[group] = true
		r.groups[groupKey(group)] = cmp.Or(r.groups[groupKey(group)], group)
	}
}

// spell returns a class as the dataset spells it, since a teacher's key names it exactly.
func (r *roster) spell(group string) string {
	if known := r.groups[groupKey(group)]; known != "" && !r.spellings[group] {
		return known
	}
	r.noteGroup(group)
	return group
}

// wordKeys returns the keys under which a name is indexed, or under which to look for those near it. A slip leaves the
// other words whole. Where either name is one word, it leaves the start or the end.
func wordKeys(name plainName, isSought bool) []string {
	keys := slices.Clone(name.words)
	if len(name.letters) < 4 {
		return keys
	}
	start, end := string(name.letters[:2])+"<", ">"+string(name.letters[len(name.letters)-2:])
	isOneWord := len(name.words) == 1
	if isOneWord || !isSought {
		keys = append(keys, start, end)
	}
	if isOneWord != isSought {
		keys = append(keys, "one "+start, "one "+end)
	}
	return keys
}

func (r *roster) indexWords(s *student) {
	s.plainNames = nil
	for _, name := range namesOf(s.Student) {
		parts := plainNameOf(name)
		s.plainNames = append(s.plainNames, parts)
		for _, key := range wordKeys(parts, false) {
			r.byWord[key] = appendOnce(r.byWord[key], s)
		}
	}
}

// near returns the students whose names are nearly this one, among those that consider accepts.
func (r *roster) near(name string, consider func(*student) bool) []*student {
	if r.byWord == nil {
		r.byWord = map[string][]*student{}
		for _, s := range r.students[:r.before] {
			r.indexWords(s)
		}
	}
	var found []*student
	parts := plainNameOf(name)
	for _, key := range wordKeys(parts, true) {
		if len(r.byWord[key]) > maxAlike {
			continue
		}
		for _, s := range r.byWord[key] {
			isNear := func(other plainName) bool { return areNear(parts, other) }
			if consider(s) && slices.ContainsFunc(s.plainNames, isNear) {
				found = appendOnce(found, s)
			}
		}
	}
	return found
}

// freeID returns the wanted id or, if somebody has that, one with a detail or a number after it.
func (r *roster) freeID(wanted, detail string) string {
	isTaken := func(id string) bool {
		return r.byID[id] != nil || len(r.byIdentifier[dataset.Alias{Source: dataset.OwnSource, ID: id}]) > 0
	}
	if !isTaken(wanted) {
		return wanted
	}
	if id := wanted + " (" + detail + ")"; detail != "" && !isTaken(id) {
		return id
	}
	for {
		r.lastNumber[wanted] = max(r.lastNumber[wanted], 1) + 1
		if id := fmt.Sprintf("%s (%d)", wanted, r.lastNumber[wanted]); !isTaken(id) {
			return id
		}
	}
}
