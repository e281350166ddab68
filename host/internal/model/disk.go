package model

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/renameio/v2/maybe"

	"cogdiag/host/internal/message"
	"cogdiag/host/internal/private"
)

// Load reads the model at path.
func Load(path string) (*Model, error) {
	file, err := readModelFile(path)
	if err != nil {
		return nil, message.Invalid("", "model_file_unreadable", "{cause}; give a file that training wrote", err)
	}
	m, err := Decode(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// readModelFile returns a model's whole file, and only the start of any other, which may be of any size.
func readModelFile(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	start, err := readStart(file)
	if err != nil || !startsLikeModel(start) {
		return start, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	whole := bytes.NewBuffer(slices.Grow(start, int(info.Size())+bytes.MinRead))
	_, err = whole.ReadFrom(file)
	return whole.Bytes(), err
}

// readStart returns as much of a file as tells a model from anything else.
func readStart(file io.Reader) ([]byte, error) {
	return io.ReadAll(io.LimitReader(file, int64(len(magic))))
}

// Save writes the model to path, whole or not at all. It replaces only what [CheckDestination] allows.
func (m *Model) Save(path string) error {
	if err := CheckDestination(path); err != nil {
		return err
	}
	write := private.WriteFile
	if !m.Card.HoldsStudents {
		write = func(path string, content []byte) error { return maybe.WriteFile(path, content, 0o644) }
	}
	if err := write(path, m.encoded); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

// CheckDestination refuses a path whose folder is missing, or where something other than a model would be lost.
func CheckDestination(path string) error {
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		if _, err := os.Stat(filepath.Dir(path)); err != nil {
			return message.Invalid(path, "no_folder_for_model",
				"there is no folder {folder}; create it first", filepath.Dir(path))
		}
		return nil
	case err != nil:
		return err
	case !info.Mode().IsRegular():
		return message.Invalid("", "destination_not_a_file", "{path} is not a file; name the model file to write", path)
	}
	existing, err := os.Open(path)
	if err != nil {
		return err
	}
	defer existing.Close()
	start, err := readStart(existing)
	if err == nil && !startsLikeModel(start) {
		return message.Invalid("", "destination_not_a_model",
			"{path} exists and is not a model; choose another name, or remove it", path)
	}
	return err
}
