// Package scaffold writes a new plugin's project.
//
// A project is the files in templates/LANGUAGE and templates/LANGUAGE/KIND, and a copy of the sdk. The templates'
// models are real programs, compiled and linted with the rest, in which the word "yourmodel" stands for the name.
package scaffold

import (
	"embed"
	"errors"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"cogdiag/host/internal/message"
	"cogdiag/sdk/client"
)

// sdkFolder is the project's copy of the sdk. The templates name it too.
const sdkFolder = "cogdiag-sdk"

//go:embed templates/*/*.* templates/*/*/*.*
var templates embed.FS

var validName = regexp.MustCompile(`^[a-z]([a-z0-9-]{0,38}[a-z0-9])?$`)

// Kinds lists the values of [Project.Kind].
var Kinds = []string{client.Interaction, client.Estimator, client.Text}

// Project says what to write.
type Project struct{ Name, Language, Kind string }

// Write makes the folder dir, which must not exist, and fills it.
func (p Project) Write(dir string) error {
	if err := p.check(); err != nil {
		return err
	}
	project, err := p.files()
	if err != nil {
		return err
	}
	err = os.Mkdir(dir, 0o755)
	if errors.Is(err, fs.ErrExist) {
		return message.Conflict("plugin_folder_exists",
			"{folder} is there already; remove it, or choose another name", dir)
	}
	if err != nil {
		return err
	}
	if err := project.write(dir); err != nil {
		return errors.Join(err, os.RemoveAll(dir))
	}
	return nil
}

func (p Project) check() error {
	switch {
	case !validName.MatchString(p.Name):
		return message.Invalid("", "plugin_name_invalid",
			"the name {name:q} is not up to 40 lower-case letters, digits and inner hyphens, beginning with a letter",
			p.Name)
	case p.Language != "go" && p.Language != "python":
		return message.Invalid("", "plugin_language_unknown",
			"{option} must be go or python", message.Option{Name: "lang"})
	case !slices.Contains(Kinds, p.Kind):
		return message.Invalid("", "plugin_kind_unknown", "{option} {kind:q} is not one of: {kinds}",
			message.Option{Name: "kind"}, p.Kind, strings.Join(Kinds, ", "))
	}
	return nil
}

// files returns all that the project has: the language's templates, the kind's, and the sdk.
func (p Project) files() (files, error) {
	project := files{}
	for _, folder := range []string{p.Language, path.Join(p.Language, p.Kind)} {
		if err := p.addTemplates(project, folder); err != nil {
			return nil, err
		}
	}
	if p.Language == "go" {
		return project, p.addGo(project)
	}
	return project, p.addPython(project)
}

// addTemplates adds the files of one folder, in place of any of the same name.
func (p Project) addTemplates(project files, folder string) error {
	fill := strings.NewReplacer("yourmodel_plugin", strings.ReplaceAll(p.Name, "-", "_")+"_plugin", "yourmodel", p.Name)
	names, err := fs.Glob(templates, path.Join("templates", folder, "*.*"))
	for _, name := range names {
		content, err := templates.ReadFile(name)
		if err != nil {
			return err
		}
		project[fill.Replace(path.Base(name))] = []byte(fill.Replace(string(content)))
	}
	return err
}

// files maps slash-separated paths to contents.
type files map[string][]byte

func (f files) addSDK(sources fs.FS, root string) error {
	return fs.WalkDir(sources, root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && !strings.HasSuffix(name, "_test.go") {
			f[path.Join(sdkFolder, strings.TrimPrefix(name, root+"/"))], err = fs.ReadFile(sources, name)
		}
		return err
	})
}

func (f files) write(dir string) error {
	for name, content := range f {
		target := filepath.Join(dir, filepath.FromSlash(name))
		if err := os.MkdirAll(filepath.Dir(target), 0o755); err != nil {
			return err
		}
		if err := os.WriteFile(target, content, 0o644); err != nil {
			return err
		}
	}
	return nil
}
