package main

import (
	"os"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"

	"cogdiag/host/internal/report"
	"cogdiag/sdk"
)

// showProgress returns a function that draws a bar for each stage on standard error, if that is a terminal,
// and one to call when the work has ended.
func showProgress() (update func(sdk.Progress), stop func()) {
	if !isTerminal(os.Stderr) {
		return nil, func() {}
	}
	const width = 40
	var (
		bars  = mpb.New(mpb.WithOutput(os.Stderr), mpb.WithWidth(width))
		bar   *mpb.Bar
		stage string
	)
	endStage := func() {
		if bar != nil {
			bar.Abort(false)
		}
	}
	update = func(progress sdk.Progress) {
		if bar == nil || progress.Stage != stage {
			endStage()
			stage = progress.Stage
			bar = bars.AddBar(int64(progress.Total),
				mpb.PrependDecorators(decor.Name(report.Printable(stage), decor.WCSyncSpaceR)),
				mpb.AppendDecorators(decor.Percentage()))
		}
		bar.SetCurrent(int64(progress.Done))
	}
	return update, func() {
		endStage()
		bars.Wait()
	}
}
