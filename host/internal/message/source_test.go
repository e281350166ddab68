package message

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// source is the host's code, without its tests.
type source struct {
	positions *token.FileSet
	files     []*ast.File
	// constants has each constant's expression, by package.name.
	constants map[string]ast.Expr
	// makers has each function that makes a message, by package.name.
	makers map[string]maker
}

func readSource(t *testing.T) *source {
	s := &source{positions: token.NewFileSet(), constants: map[string]ast.Expr{}, makers: map[string]maker{}}
	err := filepath.WalkDir("../..", func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.Name() == "testdata" || entry.Name() == "templates":
			return filepath.SkipDir
		case !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go"):
			return nil
		}
		file, err := parser.ParseFile(s.positions, path, nil, parser.SkipObjectResolution)
		s.files = append(s.files, file)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	s.inspect(func(pkg string, node ast.Node) {
		switch node := node.(type) {
		case *ast.FuncDecl:
			if found, ok := asMaker(node); ok {
				s.makers[pkg+"."+node.Name.Name] = found
			}
		case *ast.GenDecl:
			s.noteConstants(pkg, node)
		}
	})
	return s
}

func (s *source) inspect(visit func(pkg string, node ast.Node)) {
	for _, file := range s.files {
		ast.Inspect(file, func(node ast.Node) bool {
			visit(file.Name.Name, node)
			return true
		})
	}
}

// maker has the places of the code and the text among a function's parameters.
type maker struct{ code, text int }

// asMaker recognises a function whose parameters end with text and its values, after a code or a kind that is one.
func asMaker(function *ast.FuncDecl) (maker, bool) {
	var names []string
	for _, field := range function.Type.Params.List {
		for _, name := range field.Names {
			names = append(names, name.Name)
		}
	}
	found := maker{code: max(slices.Index(names, "code"), slices.Index(names, "kind")), text: len(names) - 2}
	hasCode := found.code >= 0 && found.code < found.text
	return found, hasCode && names[found.text] == "text" && names[found.text+1] == "values"
}

func (s *source) noteConstants(pkg string, declaration *ast.GenDecl) {
	if declaration.Tok != token.CONST {
		return
	}
	for _, spec := range declaration.Specs {
		constant := spec.(*ast.ValueSpec)
		for i, value := range constant.Values {
			s.constants[pkg+"."+constant.Names[i].Name] = value
		}
	}
}

// nameOf gives a function, method or constant as package.name. It takes a method to be of the package that calls it.
func (s *source) nameOf(pkg string, expression ast.Expr) string {
	switch expression := expression.(type) {
	case *ast.Ident:
		return pkg + "." + expression.Name
	case *ast.SelectorExpr:
		if owner, ok := expression.X.(*ast.Ident); ok && expression.Sel.IsExported() {
			return owner.Name + "." + expression.Sel.Name
		}
		return pkg + "." + expression.Sel.Name
	}
	return ""
}

// stringOf returns the value of a constant string.
func (s *source) stringOf(pkg string, expression ast.Expr) (string, bool) {
	switch expression := expression.(type) {
	case *ast.BasicLit:
		value, err := strconv.Unquote(expression.Value)
		return value, err == nil
	case *ast.BinaryExpr:
		left, leftIsConstant := s.stringOf(pkg, expression.X)
		right, rightIsConstant := s.stringOf(pkg, expression.Y)
		return left + right, leftIsConstant && rightIsConstant
	}
	name := s.nameOf(pkg, expression)
	if value, ok := s.constants[name]; ok {
		owner, _, _ := strings.Cut(name, ".")
		return s.stringOf(owner, value)
	}
	return "", false
}

// use is one place where a message is made.
type use struct {
	place      token.Position
	code, text string
	values     []ast.Expr
	pkg        string
}

func (s *source) uses(t *testing.T) (all []use) {
	s.inspect(func(pkg string, node ast.Node) {
		call, ok := node.(*ast.CallExpr)
		if !ok {
			return
		}
		name, place := s.nameOf(pkg, call.Fun), s.positions.Position(call.Pos())
		if name == "message.Quote" {
			if code, ok := s.stringOf(pkg, call.Args[0]); ok {
				all = append(all, use{place, code, "{text}", call.Args[1:], pkg})
			}
		}
		places, makes := s.makers[name]
		if !makes || len(call.Args) <= places.text {
			return
		}
		text := s.nameOf(pkg, call.Args[places.text])
		if text == pkg+".text" || s.nameOf(pkg, call.Args[places.code]) == "message.code" {
			return // This function passes on what it was given.
		}
		code, codeIsConstant := s.stringOf(pkg, call.Args[places.code])
		text, textIsConstant := s.stringOf(pkg, call.Args[places.text])
		if !codeIsConstant || !textIsConstant || call.Ellipsis.IsValid() {
			t.Errorf("%s: the code and the text must be constants, and the values be listed", place)
			return
		}
		all = append(all, use{place, code, text, call.Args[places.text+1:], pkg})
	})
	return all
}

// table returns the sentences, by code, of the variable that has this name.
func (s *source) table(t *testing.T, name string) map[string]string {
	var texts map[string]string
	s.inspect(func(pkg string, node ast.Node) {
		variable, ok := node.(*ast.ValueSpec)
		if !ok || variable.Names[0].Name != name {
			return
		}
		texts = map[string]string{}
		for _, element := range variable.Values[0].(*ast.CompositeLit).Elts {
			entry := element.(*ast.KeyValueExpr)
			code, _ := s.stringOf(pkg, entry.Key)
			texts[code], _ = s.stringOf(pkg, entry.Value)
		}
	})
	if texts == nil {
		t.Fatalf("there is no table %s", name)
	}
	return texts
}

// commandPattern matches a command as it is typed, but not a noun such as "a cogdiag backup".
func (s *source) commandPattern() *regexp.Regexp {
	var commands []string
	s.inspect(func(pkg string, node ast.Node) {
		if field, ok := node.(*ast.KeyValueExpr); ok && s.nameOf(pkg, field.Key) == "main.Use" {
			usage, _ := s.stringOf(pkg, field.Value)
			command, _, _ := strings.Cut(usage, " ")
			commands = append(commands, regexp.QuoteMeta(command))
		}
	})
	return regexp.MustCompile(`(^|[^a] |\wa )cogdiag (` + strings.Join(commands, "|") + `)\b`)
}

func blanksOf(text string) []string {
	names := map[string]bool{}
	for _, found := range blank.FindAllStringSubmatch(text, -1) {
		names[found[1]] = true
	}
	return slices.Sorted(maps.Keys(names))
}

var (
	codePattern  = regexp.MustCompile(`^[a-z][a-z0-9]*(_[a-z0-9]+)*$`)
	flagPattern  = regexp.MustCompile(`(^|\W)--[a-z]`)
	routePattern = regexp.MustCompile(`(^|\s)/(v1|docs|openapi|readyz|healthz|metrics)\b|` +
		`\b(GET|POST|PUT|PATCH|DELETE) `)
	// strayPattern matches what was meant to be filled in, once the blanks are gone.
	strayPattern = regexp.MustCompile(`%[.\d]*[sdqvwgf]\b|\{[\w:.]+\}`)
)

func TestEveryMessageInTheHostIsWellMade(t *testing.T) {
	s := readSource(t)
	commandPattern := s.commandPattern()
	forbid := func(where any, text string, patterns ...*regexp.Regexp) {
		for _, pattern := range patterns {
			if found := pattern.FindString(text); found != "" {
				t.Errorf("%v: %q does not belong in %q", where, found, text)
			}
		}
	}

	byCode := map[string]use{}
	for _, u := range s.uses(t) {
		if !codePattern.MatchString(u.code) {
			t.Errorf("%s: the code %q is not lower-case words joined by underscores", u.place, u.code)
		}
		if blanks := blanksOf(u.text); len(blanks) != len(u.values) {
			t.Errorf("%s: there are %d values for the blanks %v", u.place, len(u.values), blanks)
		}
		if first, seen := byCode[u.code]; seen && first.text != u.text {
			t.Errorf("%s: the code %s has another sentence at %s", u.place, u.code, first.place)
		}
		byCode[u.code] = u
		forbid(u.place, blank.ReplaceAllString(u.text, "_"), flagPattern, routePattern, commandPattern, strayPattern)
		for _, value := range u.values {
			constant, _ := s.stringOf(u.pkg, value)
			forbid(u.place, constant, flagPattern, routePattern, commandPattern)
		}
	}
	if len(byCode) < 30 {
		t.Fatalf("only %d codes were found", len(byCode))
	}

	// Only the commands' own errors have one reader.
	s.inspect(func(pkg string, node ast.Node) {
		if call, ok := node.(*ast.CallExpr); ok && pkg != "main" {
			if name := s.nameOf(pkg, call.Fun); name == "errors.New" || name == "fmt.Errorf" {
				text, _ := s.stringOf(pkg, call.Args[0])
				forbid(s.positions.Position(call.Pos()), text, flagPattern, routePattern, commandPattern)
			}
		}
	})

	for table, forbidden := range map[string][]*regexp.Regexp{
		"commandTexts": nil,
		"routeTexts":   {flagPattern},
		"teacherTexts": {flagPattern, routePattern, commandPattern},
	} {
		for code, text := range s.table(t, table) {
			own, exists := byCode[code]
			if !exists {
				t.Errorf("%s: no message has the code %s", table, code)
			}
			for _, name := range blanksOf(text) {
				if exists && !slices.Contains(blanksOf(own.text), name) {
					t.Errorf("%s: the message %s has no blank {%s}", table, code, name)
				}
			}
			forbid(table, text, forbidden...)
		}
	}
}
