package main

import (
	"context"
	"fmt"
	"io"
	"os"
	"strings"

	"cogdiag/host/internal/model"
	"cogdiag/sdk"
)

// maxSettingFile bounds a file that is given as a setting, since the model stores its text.
const maxSettingFile = 16 << 20

// readSettings parses --set flags for a model.
func readSettings(ctx context.Context, rt model.Runtime, modelName string, flags []string) (sdk.Options, error) {
	declared, err := rt.Options(ctx, modelName)
	if err != nil {
		return nil, err
	}
	return parseSettings(declared, flags)
}

// parseSettings is the only place where a setting's path becomes the file's text, so no route can read a file.
func parseSettings(declared []sdk.Option, flags []string) (settings sdk.Options, err error) {
	settings = sdk.Options{}
	for _, flag := range flags {
		name, value, ok := strings.Cut(flag, "=")
		if !ok {
			return nil, fmt.Errorf("--set %s: write it as KEY=VALUE", flag)
		}
		settings[name] = value
	}
	for _, option := range declared {
		if path := settings[option.Name]; option.Kind == sdk.KindFile && path != "" {
			if settings[option.Name], err = readSettingFile(path); err != nil {
				return nil, fmt.Errorf("--set %s: %w", option.Name, err)
			}
		}
	}
	if _, err := sdk.ResolveOptions(declared, settings); err != nil {
		return nil, fmt.Errorf("--set %w", err)
	}
	return settings, nil
}

func readSettingFile(path string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxSettingFile+1))
	if len(content) > maxSettingFile {
		return "", fmt.Errorf("%s is larger than %d bytes; check the path", path, maxSettingFile)
	}
	return string(content), err
}
