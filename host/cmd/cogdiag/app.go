package main

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"

	"golang.org/x/term"

	"cogdiag/host/internal/config"
	"cogdiag/host/internal/dataset"
	"cogdiag/host/internal/ingest"
	"cogdiag/host/internal/message"
	"cogdiag/host/internal/model"
	"cogdiag/host/internal/report"
	"cogdiag/host/internal/store/cache"
	"cogdiag/host/internal/supervisor"
	"cogdiag/host/internal/text"
)

// app holds what the commands share.
type app struct {
	pluginDirs []string
	threads    int
	configPath string
	config     *config.Config
	// format is how the command's dataset is written.
	format ingest.Format
	// logger is nil except in a server: a command's own error says what went wrong.
	logger  *slog.Logger
	plugins *supervisor.Supervisor
	text    *text.Source
}

// runtime gives access to the plugins, each of which starts when it is first needed.
func (a *app) runtime() model.Runtime {
	if a.plugins == nil {
		a.plugins = supervisor.New(supervisor.Config{Dirs: a.pluginDirs, Logger: a.logger})
		a.text = a.newTextSource()
	}
	return model.Runtime{Plugins: a.plugins, Text: a.text}
}

// newTextSource returns what turns text into vectors. A command shows its failures, and a server logs them.
func (a *app) newTextSource() *text.Source {
	source := text.NewSource(a.plugins)
	source.Config = a.config
	if a.config.Cache != "" {
		source.Cache = cache.New(a.config.Cache)
	}
	if a.logger == nil {
		source.Failed = func(err error) { tell("warning", []string{voice.Say(message.Of(err))}) }
		return source
	}
	source.Patience = text.ServerPatience
	source.Failed = func(err error) { a.logger.Warn("the text of new exercises is not read", "error", err) }
	return source
}

// close stops the plugins.
func (a *app) close() {
	if a.plugins != nil {
		a.text.Close()
		a.plugins.Close()
	}
}

// open makes a model file ready to score.
func (a *app) open(ctx context.Context, modelPath string) (*model.Snapshot, error) {
	trained, err := model.Load(modelPath)
	if err != nil {
		return nil, err
	}
	snapshot, err := trained.Open(ctx, a.runtime())
	if err != nil {
		return nil, fmt.Errorf("%s: %w", modelPath, err)
	}
	return snapshot, nil
}

// openWithData opens a model file and reads the dataset to score with it, and shows any warnings.
func (a *app) openWithData(ctx context.Context, modelPath, dir string) (*model.Snapshot, *dataset.Dataset, error) {
	snapshot, err := a.open(ctx, modelPath)
	if err != nil {
		return nil, nil, err
	}
	data, err := a.readDataset(dir, ingest.Options{Known: snapshot.HasMet})
	if err != nil {
		return nil, nil, err
	}
	extended, err := snapshot.Extend(ctx, data)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", dir, err)
	}
	tell("warning", voice.SayEach(extended.Review(data)))
	return extended, data, nil
}

// tell writes sentences to standard error, a line each.
func tell(kind string, sentences []string) {
	for _, sentence := range sentences {
		fmt.Fprintf(os.Stderr, "%s: %s\n", kind, report.Printable(sentence))
	}
}

func isTerminal(file *os.File) bool { return term.IsTerminal(int(file.Fd())) }

// results returns standard output, with control characters removed if it is a terminal.
func results() io.Writer {
	if isTerminal(os.Stdout) {
		return report.ForTerminal(os.Stdout)
	}
	return os.Stdout
}
