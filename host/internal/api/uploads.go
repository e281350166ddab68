package api

import (
	"archive/zip"
	"bytes"
	"context"
	"errors"
	"io"
	"io/fs"
	"mime"
	"net/http"
	"path"
	"strings"
	"testing/fstest"

	"github.com/danielgtaylor/huma/v2"

	"cogdiag/host/internal/auth"
	"cogdiag/host/internal/memory"
	"cogdiag/host/internal/service"
)

const (
	zipType   = "application/zip"
	formType  = "multipart/form-data"
	filesPart = "body.files"
	maxFiles  = 1000
)

type uploadInput struct {
	DatasetPath
	Replace bool `query:"replace" doc:"Empty the dataset first. This needs the role admin."`
	DryRun  bool `query:"dry_run" doc:"Say what would change and what is still open, and store nothing."`
	FormatQuery
}

func uploadBodies() map[string]*huma.MediaType {
	files := &huma.Schema{
		Type:        huma.TypeArray,
		Items:       binary(),
		Description: "Each with its file name. A .zip is unpacked.",
	}
	form := &huma.Schema{
		Type:       huma.TypeObject,
		Required:   []string{"files"},
		Properties: map[string]*huma.Schema{"files": files},
	}
	return map[string]*huma.MediaType{formType: {Schema: form}, zipType: {Schema: binary()}}
}

func (s *server) uploadFiles(ctx context.Context, in *uploadInput, body *upload) (reading service.Reading, err error) {
	who := identityOf(ctx)
	if err := who.CheckRole(auth.Admin); err != nil && in.Replace {
		return reading, err
	}
	if err := service.CheckName("dataset", in.Dataset); err != nil {
		return reading, err
	}
	options, err := in.options()
	if err != nil {
		return reading, err
	}
	received := folder{files: fstest.MapFS{}, room: maxFileBytes}
	if err := received.receive(ctx, body.Request); err != nil {
		return reading, err
	}
	files, err := admitFiles(ctx, received.files)
	if err != nil {
		return reading, err
	}
	reading, err = s.service.Import(ctx, who, service.Upload{
		Dataset: in.Dataset, Files: files, Options: options, Replace: in.Replace, DryRun: in.DryRun,
	})
	if !in.DryRun && err == nil {
		s.meters.responses.Add(float64(reading.Added))
	}
	return reading, err
}

// folder holds an upload in memory, so that no original ever reaches the disk.
type folder struct {
	files fstest.MapFS
	// room is how many more bytes it takes, counted unpacked.
	room int64
}

func (f *folder) receive(ctx context.Context, request *http.Request) error {
	if contentType, _, _ := mime.ParseMediaType(request.Header.Get("Content-Type")); contentType == zipType {
		return f.unpack(ctx, "the body", request.Body)
	}
	parts, err := request.MultipartReader()
	if err != nil {
		return refuse(http.StatusUnsupportedMediaType, "header.Content-Type", "upload_wrong_type",
			"send the files as "+formType+", or one archive as "+zipType)
	}
	for {
		part, err := parts.NextPart()
		switch {
		case errors.Is(err, io.EOF) && len(f.files) == 0:
			return invalidAt(filesPart, "upload_has_no_files", "there are none; attach the files")
		case errors.Is(err, io.EOF):
			// Only after the end of the body does the server notice a client who leaves.
			_, _ = io.Copy(io.Discard, request.Body)
			return nil
		case err != nil:
			return unreadable(err)
		case strings.EqualFold(path.Ext(part.FileName()), ".zip"):
			err = f.unpack(ctx, part.FileName(), part)
		default:
			err = f.add(part.FileName(), part)
		}
		if err != nil {
			return err
		}
	}
}

func (f *folder) unpack(ctx context.Context, name string, packed io.Reader) error {
	content, err := io.ReadAll(packed)
	if err != nil {
		return unreadable(err)
	}
	if err := memory.Reserve(ctx, bytesToList(content)); err != nil {
		return err
	}
	archive, err := zip.NewReader(bytes.NewReader(content), int64(len(content)))
	if err != nil {
		return invalidAt(filesPart, "zip_unreadable",
			"{file} cannot be read as a zip archive; pack it again, or send its files", name)
	}
	for _, entry := range archive.File {
		// A Mac adds a hidden file for each that it packs.
		if entry.FileInfo().IsDir() || strings.HasPrefix(path.Base(entry.Name), ".") {
			continue
		}
		if entry.UncompressedSize64 > uint64(f.room) {
			return errUnpacksLong
		}
		if err := memory.Reserve(ctx, copiesOfUpload*int(entry.UncompressedSize64)); err != nil {
			return err
		}
		content, err := entry.Open()
		if err != nil {
			return unreadable(err)
		}
		if err := f.add(entry.Name, content); err != nil {
			return err
		}
	}
	return nil
}

var errUnpacksLong = refuse(http.StatusRequestEntityTooLarge, filesPart, "upload_unpacks_too_long",
	"unpacked, they have more than {mebibytes} MiB; send them in parts", maxFileBytes>>20)

// add keeps a file under the last part of its name.
func (f *folder) add(name string, from io.Reader) error {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	switch {
	case name == "." || !fs.ValidPath(name):
		return invalidAt(filesPart, "upload_file_unnamed",
			"a part has no usable file name; send each file with its name, such as responses.csv")
	case f.files[name] != nil:
		return invalidAt(filesPart, "upload_name_repeated",
			"two are named {file:q}; rename one, or send them one after the other", name)
	case len(f.files) == maxFiles:
		return invalidAt(filesPart, "upload_has_too_many_files",
			"there are more than {limit}; send them in parts", maxFiles)
	}
	content, err := io.ReadAll(io.LimitReader(from, f.room+1))
	if err != nil {
		return unreadable(err)
	}
	f.room -= int64(len(content))
	if f.room < 0 {
		return errUnpacksLong
	}
	f.files[name] = &fstest.MapFile{Data: content}
	return nil
}
