package console

import (
	"fmt"
	"io/fs"
	"path"
	"sync"

	esbuild "github.com/evanw/esbuild/pkg/api"
)

const consoleEntry = "console.js"

// consoleScript is served in place of the entry, since fetching its modules one by one takes longer than most pages.
var consoleScript = sync.OnceValues(func() ([]byte, error) { return bundle(consoleEntry) })

// bundles is a report's code in two pieces, since a page that is opened from disk cannot import any.
type bundles struct{ script, style []byte }

var reportCode = sync.OnceValues(func() (code bundles, err error) {
	if code.script, err = bundle("report.js"); err == nil {
		code.style, err = bundle("report.css")
	}
	return code, err
})

// bundle joins one of the console's files with all that it imports. esbuild escapes whatever would end the element
// that the result is put in.
func bundle(entry string) ([]byte, error) {
	result := esbuild.Build(esbuild.BuildOptions{
		EntryPoints: []string{entry},
		Bundle:      true,
		Format:      esbuild.FormatESModule,
		Charset:     esbuild.CharsetUTF8,
		// This keeps the working folder, which may be gone or unreadable, out of it.
		AbsWorkingDir: "/",
		Plugins:       []esbuild.Plugin{{Name: "embedded", Setup: readEmbedded}},
	})
	if len(result.Errors) > 0 {
		return nil, fmt.Errorf("bundling %s: %s", entry, result.Errors[0].Text)
	}
	return result.OutputFiles[0].Contents, nil
}

// readEmbedded has esbuild take every file from the executable, and none from the disk.
func readEmbedded(build esbuild.PluginBuild) {
	const namespace = "console"
	loaders := map[string]esbuild.Loader{".js": esbuild.LoaderJS, ".css": esbuild.LoaderCSS}
	build.OnResolve(esbuild.OnResolveOptions{Filter: "."},
		func(args esbuild.OnResolveArgs) (esbuild.OnResolveResult, error) {
			resolved := path.Join(path.Dir(args.Importer), args.Path)
			return esbuild.OnResolveResult{Path: resolved, Namespace: namespace}, nil
		})
	build.OnLoad(esbuild.OnLoadOptions{Filter: ".", Namespace: namespace},
		func(args esbuild.OnLoadArgs) (esbuild.OnLoadResult, error) {
			content, err := fs.ReadFile(static, args.Path)
			return esbuild.OnLoadResult{Contents: new(string(content)), Loader: loaders[path.Ext(args.Path)]}, err
		})
}
